#include "server/httpd/answer.h"

#include <strings.h>

#include "server/contract/server.h"
#include "server/net/json.h"

#define MAX_BODY_BYTES (UINT64_C(1) << 30)
#define GREETING "Hello, World!"

void site_set_time(struct site *site, time_t now)
{
    if (now == site->second)
        return;
    struct tm parts;
    site->second = now;
    strftime(site->common_fields, sizeof site->common_fields, "Server: perfexp\r\nDate: %a, %d %b %Y %H:%M:%S GMT\r\n",
             gmtime_r(&now, &parts));
}

/* A target in absolute form, as proxies send it, has a scheme and a host before its path. */
static struct span without_origin(struct span target)
{
    struct span scheme = SPAN("http://");
    if (target.at[0] == '/' || target.length < scheme.length || strncasecmp(target.at, scheme.at, scheme.length) != 0)
        return target;
    size_t length = scheme.length;
    while (length < target.length && target.at[length] != '/' && target.at[length] != '?')
        length++;
    return span_after(target, length);
}

static inline bool has_path(struct span target, struct span path)
{
    return span_starts(target, path) && (target.length == path.length || target.at[path.length] == '?');
}

static bool has_sized_path(struct span target, uint64_t *size)
{
    struct span prefix = SPAN("/bytes/");
    if (!span_starts(target, prefix))
        return false;
    struct span digits = span_after(target, prefix.length);
    const char *query = memchr(digits.at, '?', digits.length);
    return http_parse_decimal(query ? span_between(digits.at, query) : digits, size) && *size <= MAX_BODY_BYTES;
}

static enum answer_content route(struct span target, uint64_t *size)
{
    if (has_path(target, SPAN("/json")))
        return ANSWER_JSON;
    if (has_path(target, SPAN("/plaintext")))
        return ANSWER_PLAINTEXT;
    if (has_path(target, SPAN(SERVER_IDENTITY_PATH)))
        return ANSWER_IDENTITY;
    return has_sized_path(target, size) ? ANSWER_SIZED : ANSWER_REFUSAL;
}

void answer_choose(struct answer *answer, const struct http_head *request)
{
    uint64_t size = 0;
    *answer = (struct answer){
        .content = route(without_origin(request->target), &size),
        .status = 200,
        .head_only = span_equal(request->method, SPAN("HEAD")),
        .closes = request->closes,
        .version_1_0 = request->version_1_0,
    };
    if (answer->content == ANSWER_REFUSAL) {
        answer->status = 404;
    } else if (!answer->head_only && !span_equal(request->method, SPAN("GET"))) {
        answer->content = ANSWER_REFUSAL;
        answer->status = 405;
    } else {
        answer->filler_bytes = size;
    }
}

struct answer answer_refusal(int status)
{
    return (struct answer){.content = ANSWER_REFUSAL, .status = status, .closes = true};
}

static const char *refusal_start(int status)
{
    switch (status) {
    case 404:
        return "HTTP/1.1 404 Not Found\r\n";
    case 405:
        return "HTTP/1.1 405 Method Not Allowed\r\nAllow: GET, HEAD\r\n";
    case 414:
        return "HTTP/1.1 414 URI Too Long\r\n";
    case 431:
        return "HTTP/1.1 431 Request Header Fields Too Large\r\n";
    case 505:
        return "HTTP/1.1 505 HTTP Version Not Supported\r\n";
    default:
        return "HTTP/1.1 400 Bad Request\r\n";
    }
}

static inline char *put_decimal(char *out, uint64_t value)
{
    char *end = out + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > out; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

/* START is the status line and the fields that depend on the route. */
static inline char *put_head(char *out, const struct answer *answer, const struct site *site, struct span start,
                             uint64_t content_length)
{
    out = span_put(out, start);
    out = span_put(out, (struct span){site->common_fields, sizeof site->common_fields - 1});
    if (answer->closes)
        out = span_put(out, SPAN("Connection: close\r\n"));
    else if (answer->version_1_0)
        out = span_put(out, SPAN("Connection: keep-alive\r\n"));
    out = put_decimal(span_put(out, SPAN("Content-Length: ")), content_length);
    return span_put(out, SPAN("\r\n\r\n"));
}

static inline char *put_reply(char *out, const struct answer *answer, const struct site *site, struct span start,
                              struct span body)
{
    out = put_head(out, answer, site, start, body.length);
    return answer->head_only ? out : span_put(out, body);
}

#define OK_WITH_TYPE(type) SPAN("HTTP/1.1 200 OK\r\nContent-Type: " type "\r\n")

/* TechEmpower's rule: an object is made and serialised for each request. */
static char *put_json(char *out, const struct answer *answer, const struct site *site)
{
    struct json_member object[] = {{SPAN("message"), SPAN(GREETING)}};
    char body[ANSWER_BYTES / 4];
    char *end = json_put_object(body, object, COUNT_OF(object));
    return put_reply(out, answer, site, OK_WITH_TYPE("application/json"), span_between(body, end));
}

char *answer_put(char *out, const struct answer *answer, const struct site *site)
{
    switch (answer->content) {
    case ANSWER_JSON:
        return put_json(out, answer, site);
    case ANSWER_PLAINTEXT:
        return put_reply(out, answer, site, OK_WITH_TYPE("text/plain"), SPAN(GREETING));
    case ANSWER_IDENTITY:
        return put_reply(out, answer, site, OK_WITH_TYPE("text/plain"), site->identity);
    case ANSWER_SIZED:
        return put_head(out, answer, site, OK_WITH_TYPE("application/octet-stream"), answer->filler_bytes);
    default:
        return put_head(out, answer, site, span_of(refusal_start(answer->status)), 0);
    }
}
