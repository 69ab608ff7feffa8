#include "server/net/http.h"

#include <sys/param.h>

#include "server/net/scan.h"

struct cursor {
    const char *start, *at, *end;
};

/* What the fields say about framing and the connection. */
struct fields {
    uint64_t content_length;
    unsigned hosts;
    bool has_length, has_coding, chunked, close, keep_alive, expects_continue;
};

static bool is_token_byte(char byte)
{
    static const char table[256] = "................................"
                                   ".x.xxxxx..xx.xx.xxxxxxxxxx......"  /*  !"#$%&'()*+,-./0123456789:;<=>? */
                                   ".xxxxxxxxxxxxxxxxxxxxxxxxxx...xx"  /* @ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_ */
                                   "xxxxxxxxxxxxxxxxxxxxxxxxxxx.x.x."; /* `abcdefghijklmnopqrstuvwxyz{|}~  */
    return table[(unsigned char)byte] == 'x';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline const char *skip_token(const char *at, const char *end)
{
    while (at < end && is_token_byte(*at))
        at++;
    return at;
}

bool http_is_token(struct span text)
{
    return text.length && skip_token(text.at, text.at + text.length) == text.at + text.length;
}

bool http_parse_decimal(struct span text, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.at[i]) || *value >= 100000000000000000U)
            return false;
        *value = *value * 10 + (uint64_t)(text.at[i] - '0');
    }
    return text.length > 0;
}

/* LOWER holds lower-case letters, digits and dashes. Only control bytes, which scanning has refused, could pass for
 * the last two once the case bit is set. */
static inline bool is_named(struct span text, struct span lower)
{
    if (text.length != lower.length)
        return false;
    int difference = 0;
    for (size_t i = 0; i < lower.length; i++)
        difference |= (text.at[i] | 0x20) ^ lower.at[i];
    return difference == 0;
}

/* Takes the next item of a list with commas, without the blanks around it. */
static struct span take_item(struct span *list)
{
    const char *comma = memchr(list->at, ',', list->length);
    struct span item = comma ? span_between(list->at, comma) : *list;
    *list = span_after(*list, item.length + (comma != NULL));
    while (item.length && is_blank(item.at[0]))
        item = span_after(item, 1);
    while (item.length && is_blank(item.at[item.length - 1]))
        item.length--;
    return item;
}

/* A length may be repeated, in one field or several, but must not differ. */
static bool note_length(struct fields *fields, struct span value)
{
    do {
        uint64_t length;
        if (!http_parse_decimal(take_item(&value), &length) || (fields->has_length && length != fields->content_length))
            return false;
        fields->has_length = true;
        fields->content_length = length;
    } while (value.length);
    return true;
}

/* Only the last coding frames the body. */
static void note_codings(struct fields *fields, struct span value)
{
    fields->has_coding = true;
    while (value.length) {
        struct span coding = take_item(&value);
        if (coding.length)
            fields->chunked = is_named(coding, SPAN("chunked"));
    }
}

static void note_connection(struct fields *fields, struct span value)
{
    while (value.length) {
        struct span option = take_item(&value);
        fields->close |= is_named(option, SPAN("close"));
        fields->keep_alive |= is_named(option, SPAN("keep-alive"));
    }
}

static inline bool note_field(struct fields *fields, struct span name, struct span value)
{
    if (is_named(name, SPAN("host")))
        fields->hosts++;
    else if (is_named(name, SPAN("connection")))
        note_connection(fields, value);
    else if (is_named(name, SPAN("content-length")))
        return note_length(fields, value);
    else if (is_named(name, SPAN("transfer-encoding")))
        note_codings(fields, value);
    else if (is_named(name, SPAN("expect")))
        fields->expects_continue = is_named(take_item(&value), SPAN("100-continue"));
    return true;
}

/* Takes CRLF, or the bare LF that a recipient may accept. */
static inline enum http_scan take_line_end(struct cursor *cursor)
{
    const char *at = cursor->at;
    if (at < cursor->end && *at == '\r')
        at++;
    if (at == cursor->end)
        return HTTP_PARTIAL;
    cursor->at = at + 1;
    return *at == '\n' ? HTTP_COMPLETE : HTTP_MALFORMED;
}

static inline enum http_scan take_rest_of_line(struct cursor *cursor, struct span *text)
{
    const char *stop = scan_below(cursor->start, cursor->at, cursor->end, ' ');
    while (stop < cursor->end && *stop == '\t')
        stop = scan_below(cursor->start, stop + 1, cursor->end, ' ');
    *text = span_between(cursor->at, stop);
    cursor->at = stop;
    return take_line_end(cursor);
}

/* Takes the word that ends at STOP, which must not be empty, and the DELIMITER after it. */
static inline enum http_scan take_word(struct cursor *cursor, const char *stop, char delimiter, struct span *word)
{
    *word = span_between(cursor->at, stop);
    if (stop == cursor->end)
        return HTTP_PARTIAL;
    cursor->at = stop + 1;
    return word->length && *stop == delimiter ? HTTP_COMPLETE : HTTP_MALFORMED;
}

/* A line that starts with a blank continues the field before it, which only a reply may do. */
static inline enum http_scan take_fields(struct cursor *cursor, bool may_fold, struct fields *fields)
{
    while (cursor->at < cursor->end && *cursor->at != '\r' && *cursor->at != '\n') {
        struct span name = {0}, value;
        enum http_scan scan = HTTP_COMPLETE;
        if (!may_fold || !is_blank(*cursor->at))
            scan = take_word(cursor, skip_token(cursor->at, cursor->end), ':', &name);
        if (scan != HTTP_COMPLETE || (scan = take_rest_of_line(cursor, &value)) != HTTP_COMPLETE)
            return scan;
        if (!note_field(fields, name, value))
            return HTTP_MALFORMED;
    }
    return take_line_end(cursor);
}

static inline enum http_scan take_version(struct cursor *cursor, struct http_head *head)
{
    struct span rest = span_between(cursor->at, cursor->end), version = SPAN("HTTP/1.1");
    if (rest.length < version.length)
        return memchr(rest.at, '\n', rest.length) ? HTTP_MALFORMED : HTTP_PARTIAL;
    cursor->at += version.length;
    if (span_starts(rest, version))
        return HTTP_COMPLETE;
    if (!span_starts(rest, SPAN("HTTP/")) || !is_digit(rest.at[5]) || rest.at[6] != '.' || !is_digit(rest.at[7]))
        return HTTP_MALFORMED;
    if (rest.at[5] != '1') {
        head->status = 505;
        return HTTP_MALFORMED;
    }
    head->version_1_0 = rest.at[7] == '0';
    return HTTP_COMPLETE;
}

static inline enum http_scan take_request_line(struct cursor *cursor, struct http_head *head)
{
    while (cursor->at < cursor->end && (*cursor->at == '\r' || *cursor->at == '\n'))
        cursor->at++;
    enum http_scan scan = take_word(cursor, skip_token(cursor->at, cursor->end), ' ', &head->method);
    if (scan == HTTP_COMPLETE)
        scan = take_word(cursor, scan_below(cursor->start, cursor->at, cursor->end, ' ' + 1), ' ', &head->target);
    if (scan == HTTP_COMPLETE)
        scan = take_version(cursor, head);
    return scan == HTTP_COMPLETE ? take_line_end(cursor) : scan;
}

static enum http_scan take_status_line(struct cursor *cursor, struct http_head *head)
{
    struct span rest;
    enum http_scan scan = take_version(cursor, head);
    if (scan != HTTP_COMPLETE || (scan = take_rest_of_line(cursor, &rest)) != HTTP_COMPLETE)
        return scan;
    uint64_t status;
    if (rest.length < 4 || rest.at[0] != ' ' || (rest.length > 4 && rest.at[4] != ' ') ||
        !http_parse_decimal((struct span){rest.at + 1, 3}, &status) || status < 100)
        return HTTP_MALFORMED;
    head->status = (int)status;
    return HTTP_COMPLETE;
}

static inline void finish_head(struct http_head *head, const struct cursor *cursor, const struct fields *fields)
{
    head->length = (size_t)(cursor->at - cursor->start);
    head->content_length = fields->content_length;
    head->framing = fields->chunked ? HTTP_CHUNKED : HTTP_BY_LENGTH;
    head->closes = fields->close || (head->version_1_0 && !fields->keep_alive);
    head->expects_continue = fields->expects_continue && !head->version_1_0;
}

enum http_scan http_scan_request(struct span input, struct http_head *head)
{
    struct cursor cursor = {input.at, input.at, input.at + MIN(input.length, HTTP_REQUEST_HEAD_BYTES)};
    struct fields fields = {0};
    *head = (struct http_head){.status = 400};
    int status_if_too_long = 414;
    enum http_scan scan = take_request_line(&cursor, head);
    if (scan == HTTP_COMPLETE) {
        status_if_too_long = 431;
        scan = take_fields(&cursor, false, &fields);
    }
    if (scan == HTTP_PARTIAL && input.length >= HTTP_REQUEST_HEAD_BYTES) {
        head->status = status_if_too_long;
        return HTTP_MALFORMED;
    }
    if (scan != HTTP_COMPLETE)
        return scan;
    if (fields.hosts > 1 || (fields.hosts == 0 && !head->version_1_0))
        return HTTP_MALFORMED;
    /* Two readers could frame these differently, which is how requests are smuggled. */
    if (fields.has_coding && (!fields.chunked || fields.has_length || head->version_1_0))
        return HTTP_MALFORMED;
    finish_head(head, &cursor, &fields);
    return HTTP_COMPLETE;
}

enum http_scan http_scan_reply(struct span input, bool after_head, struct http_head *head)
{
    struct cursor cursor = {input.at, input.at, input.at + MIN(input.length, HTTP_REPLY_HEAD_BYTES)};
    struct fields fields = {0};
    *head = (struct http_head){0};
    enum http_scan scan = take_status_line(&cursor, head);
    if (scan == HTTP_COMPLETE)
        scan = take_fields(&cursor, true, &fields);
    if (scan != HTTP_COMPLETE)
        return input.length >= HTTP_REPLY_HEAD_BYTES ? HTTP_MALFORMED : scan;
    finish_head(head, &cursor, &fields);
    if (after_head || head->status < 200 || head->status == 204 || head->status == 304) {
        head->framing = HTTP_BY_LENGTH;
        head->content_length = 0;
    } else if (!fields.chunked && (fields.has_coding || !fields.has_length)) {
        head->framing = HTTP_UNTIL_CLOSE;
        head->closes = true;
    }
    return HTTP_COMPLETE;
}
