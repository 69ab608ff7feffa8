#include "experiments/report/sinks/post.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/choices.h"
#include "base/interrupt.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/utf8.h"

enum {
    MAX_TRIES = 4,
    LONGEST_WAIT_S = 30,
    CONNECT_TIMEOUT_S = 10,
    REQUEST_TIMEOUT_S = 60,
    KEPT_REPLY_BYTES = 16 * 1024,
    SHOWN_REPLY_BYTES = 300,
};

/* "" if the URL has no such part. */
static const char *url_part(struct post *post, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(post->url, which, &part, 0);
    const char *copy = arena_text(&post->arena, part ? part : "");
    curl_free(part);
    return copy;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal(host, "localhost") || text_equal(host, "[::1]");
}

static void add_secret(struct post *post, const char *text)
{
    char *decoded = curl_easy_unescape(post->curl, text, 0, NULL);
    *ARENA_PUSH(&post->arena, post->secrets, post->secret_count) = text;
    *ARENA_PUSH(&post->arena, post->secrets, post->secret_count) = arena_text(&post->arena, decoded ? decoded : "");
    curl_free(decoded);
}

/* Any value of the query may be a password, but for those that say where the lines go. */
static void find_secrets(struct post *post)
{
    add_secret(post, url_part(post, CURLUPART_PASSWORD));
    if (post->token)
        add_secret(post, post->token);
    for (char **part = text_split(&post->arena, url_part(post, CURLUPART_QUERY), "&", NULL); *part; part++) {
        const char *name = strsep(part, "=");
        if (*part &&
            !choices_have(CHOICES("db", "rp", "org", "orgID", "bucket", "precision", "consistency", "u"), name))
            add_secret(post, *part);
    }
}

static bool read_url(struct post *post, const char *typed, struct error *err)
{
    const struct sink *sink = post->sink;
    bool parsed = typed && curl_url_set(post->url, CURLUPART_URL, typed, 0) == CURLUE_OK;
    const char *scheme = url_part(post, CURLUPART_SCHEME), *port = url_part(post, CURLUPART_PORT);
    bool pathless = text_equal(url_part(post, CURLUPART_PATH), "/");
    if (!parsed || !(text_equal(scheme, "http") || text_equal(scheme, "https")) || (pathless && !sink->usual_path))
        return error_input(err, "--url must be where the server takes writes, such as %s", sink->example_url);
    const char *objection = sink->check_query ? sink->check_query(url_part(post, CURLUPART_QUERY)) : NULL;
    if (objection)
        return error_input(err, "--url cannot be used: %s", objection);
    if (pathless && curl_url_set(post->url, CURLUPART_PATH, sink->usual_path, 0) != CURLUE_OK)
        memory_exhausted();
    const char *host = url_part(post, CURLUPART_HOST);
    post->place = arena_printf(&post->arena, "%s://%s%s%s%s", scheme, host, *port ? ":" : "", port,
                               url_part(post, CURLUPART_PATH));
    find_secrets(post);
    post->token_exposed = post->token && text_equal(scheme, "http") && !is_loopback(host);
    return true;
}

static bool read_token(struct post *post, struct error *err)
{
    const char *variable = post->sink->token_variable, *value = getenv(variable);
    const char *token = text_trim(arena_text(&post->arena, value ? value : ""));
    for (const char *byte = token; *byte; byte++)
        if (iscntrl((unsigned char)*byte))
            return error_input(err, "%s holds a line end or another control character; set it to the token alone",
                               variable);
    post->token = *token ? token : NULL;
    return post->token || !post->sink->needs_token ||
           error_input(err, "%s is not set; put a write token in it", variable);
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;
    buffer_add(reply, bytes, MIN(size * count, KEPT_REPLY_BYTES - reply->length));
    return size * count;
}

static void add_header(struct post *post, const char *header)
{
    post->headers = curl_slist_append(post->headers, header);
    if (!post->headers)
        memory_exhausted();
}

bool post_open(struct post *post, const struct sink *sink, const struct push_request *request, struct error *err)
{
    *post = (struct post){.sink = sink, .curl = curl_easy_init(), .url = curl_url()};
    if (!post->curl || !post->url)
        memory_exhausted();
    if (!read_token(post, err) || !read_url(post, request->url, err))
        return false;
    add_header(post, "Content-Type: text/plain; charset=utf-8");
    add_header(post, "Expect:");
    if (post->token)
        add_header(post, arena_printf(&post->arena, "%s%s", sink->token_header, post->token));
    curl_easy_setopt(post->curl, CURLOPT_CURLU, post->url);
    curl_easy_setopt(post->curl, CURLOPT_HTTPHEADER, post->headers);
    curl_easy_setopt(post->curl, CURLOPT_USERAGENT, "perfexp/" PERFEXP_VERSION);
    curl_easy_setopt(post->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(post->curl, CURLOPT_TIMEOUT, (long)REQUEST_TIMEOUT_S);
    curl_easy_setopt(post->curl, CURLOPT_ERRORBUFFER, post->fault);
    curl_easy_setopt(post->curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(post->curl, CURLOPT_WRITEDATA, &post->reply);
    if (request->ca_file)
        curl_easy_setopt(post->curl, CURLOPT_CAINFO, request->ca_file);
    return true;
}

/* The start of the reply, on one line. Servers quote a token that they refuse, and proxies the whole URL. */
static const char *shown_reply(struct post *post)
{
    struct buffer shown = {0};
    mask_add(&shown, buffer_text(&post->reply), post->reply.length, post->secrets, post->secret_count);
    buffer_truncate(&shown, MIN(shown.length, SHOWN_REPLY_BYTES));
    for (size_t i = 0; i < shown.length; i++)
        if (iscntrl((unsigned char)shown.data[i]))
            shown.data[i] = ' ';
    char *text = text_trim(buffer_finish(&shown, &post->arena));
    return *text ? arena_printf(&post->arena, " (%s)", utf8_repaired(&post->arena, text, strlen(text))) : "";
}

/* Both fill ERR, and return whether another try may help. */
static bool explain_fault(struct post *post, CURLcode code, struct error *err)
{
    error_fill(err, ERROR_FAILED, "cannot send to %s: %s", post->place,
               *post->fault ? post->fault : curl_easy_strerror(code));
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        error_suffix(err, "if an authority of your own signed the server's certificate, name it with --ca-file");
    return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT || code == CURLE_SEND_ERROR ||
           code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE;
}

static bool explain_status(struct post *post, long status, struct error *err)
{
    error_fill(err, ERROR_FAILED, "%s answered with status %ld%s", post->place, status, shown_reply(post));
    if (status == 401 || status == 403)
        error_suffix(err, "check the token in %s", post->sink->token_variable);
    else if (status == 404)
        error_suffix(err, "check --url, and that the database exists");
    else if (status / 100 == 2)
        error_suffix(err, "that is a page and not a receipt, as from a proxy that wants a sign-in; check --url");
    else if (status / 100 == 3)
        error_suffix(err, "redirects are not followed, so give the final address as --url");
    return status == 408 || status == 429 || (status >= 500 && status != 501);
}

static bool try_once(struct post *post, bool *may_pass, struct error *err)
{
    long status = 0;
    curl_off_t uploaded = 0;
    buffer_truncate(&post->reply, 0);
    CURLcode code = curl_easy_perform(post->curl);
    curl_easy_getinfo(post->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(post->curl, CURLINFO_SIZE_UPLOAD_T, &uploaded);
    /* Both servers answer a write with no body; some that stand in for them say a word. */
    const char *body = text_trim(arena_text(&post->arena, buffer_text(&post->reply)));
    if (code == CURLE_OK && status / 100 == 2 && choices_have(CHOICES("", "ok", "OK", "{}"), body))
        return true;
    /* Neither server is atomic, but these replies come before any line is looked at. */
    bool unread =
        (code == CURLE_OK && status / 100 == 2) || status / 100 == 3 || status == 401 || status == 403 || status == 404;
    post->sent |= uploaded > 0 && !unread;
    *may_pass = code == CURLE_OK ? explain_status(post, status, err) : explain_fault(post, code, err);
    return false;
}

bool post_send(struct post *post, const struct buffer *lines, struct error *err)
{
    curl_easy_setopt(post->curl, CURLOPT_POSTFIELDS, lines->data);
    curl_easy_setopt(post->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)lines->length);
    post->sent = false;
    bool may_pass;
    for (int tries = 1; !try_once(post, &may_pass, err); tries++) {
        if (!may_pass)
            return false;
        if (tries == MAX_TRIES)
            return error_wrap(err, "after %d tries", tries);
        curl_off_t asked_s = 0;
        curl_easy_getinfo(post->curl, CURLINFO_RETRY_AFTER, &asked_s);
        if (!interrupt_sleep(fmin(fmax((double)asked_s, ldexp(0.25, tries)), LONGEST_WAIT_S), err))
            return false;
    }
    return true;
}

void post_close(struct post *post)
{
    curl_easy_cleanup(post->curl);
    curl_url_cleanup(post->url);
    curl_slist_free_all(post->headers);
    buffer_release(&post->reply);
    arena_release(&post->arena);
}
