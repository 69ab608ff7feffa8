#include "server/load/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "server/net/http.h"

enum {
    LARGEST_BATCH_BYTES = 256 << 20
};

struct draft {
    struct buffer fields, body;
    bool has_host, has_framing;
};

static bool add_field(struct draft *draft, const char *name, const char *value, struct error *err)
{
    if (!http_is_token(span_of(name)))
        return error_input(err, "'%s' cannot be a header's name", name);
    if (strpbrk(value, "\r\n"))
        return error_input(err, "the value of the header '%s' holds a line break; remove it", name);
    draft->has_host |= strcasecmp(name, "Host") == 0;
    draft->has_framing |= strcasecmp(name, "Content-Length") == 0 || strcasecmp(name, "Transfer-Encoding") == 0;
    buffer_printf(&draft->fields, "%s: %s\r\n", name, value + strspn(value, " \t"));
    return true;
}

static bool add_fields(struct draft *draft, const struct flags *flags, struct arena *arena, struct error *err)
{
    const char *text;
    for (size_t position = 0; (text = flags_next(flags, "header", &position));) {
        size_t length = strcspn(text, ":");
        if (!text[length])
            return error_input(err, "a header has no colon; write -H 'Name: value'");
        if (!add_field(draft, arena_copy(arena, text, length), text + length + 1, err))
            return false;
    }
    for (size_t position = 0; (text = flags_next(flags, "secret_header", &position));) {
        size_t length = strcspn(text, "=");
        if (!text[length])
            return error_input(err, "a secret header names no variable; write --secret-header Name=VARIABLE");
        const char *name = arena_copy(arena, text, length), *value = getenv(text + length + 1);
        if (!value)
            return error_input(err, "the variable for the secret header '%s' is not set; export it", name);
        if (!add_field(draft, name, value, err))
            return false;
    }
    return true;
}

static bool read_body(struct buffer *body, const char *path, struct error *err)
{
    FILE *file = fopen(path, "rbe");
    char block[16384];
    while (file && !feof(file) && !ferror(file) && body->length <= LARGEST_BATCH_BYTES)
        buffer_add(body, block, fread(block, 1, sizeof block, file));
    bool ok = (file && !ferror(file)) || error_input(err, "cannot read '%s': %s", path, strerror(errno));
    if (file)
        fclose(file);
    return ok;
}

static bool add_body(struct draft *draft, const struct flags *flags, struct error *err)
{
    const char *text = flags_text(flags, "body"), *path = flags_text(flags, "body_file");
    const char *method = flags_text(flags, "method");
    if (text)
        buffer_add_text(&draft->body, text);
    if (path && !read_body(&draft->body, path, err))
        return false;
    if (!draft->has_framing && (text || path || text_equal(method, "POST") || text_equal(method, "PUT")))
        buffer_printf(&draft->fields, "Content-Length: %zu\r\n", draft->body.length);
    return true;
}

static bool is_idempotent(const char *method)
{
    static const char *const methods[] = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (text_equal(method, methods[i]))
            return true;
    }
    return false;
}

static bool repeat(struct request *request, struct span head, struct span body, size_t pipeline, struct arena *arena,
                   struct error *err)
{
    request->length = head.length + body.length;
    if (request->length > LARGEST_BATCH_BYTES / pipeline)
        return error_input(err, "a pipeline of requests is over %d MiB; shorten the body or the pipeline",
                           LARGEST_BATCH_BYTES >> 20);
    char *out = arena_alloc(arena, pipeline, request->length);
    request->bytes = (struct span){out, pipeline * request->length};
    for (size_t i = 0; i < pipeline; i++)
        out = span_put(span_put(out, head), body);
    return true;
}

bool request_build(const struct flags *flags, const struct url *url, size_t pipeline, struct request *request,
                   struct arena *arena, struct error *err)
{
    const char *method = flags_text(flags, "method");
    if (!http_is_token(span_of(method)))
        return error_input(err, "--method cannot be '%s'; give one word, such as POST", method);
    request->repeatable = is_idempotent(method);
    struct draft draft = {0};
    bool ok = add_fields(&draft, flags, arena, err) && add_body(&draft, flags, err);
    if (ok) {
        const char *host = draft.has_host ? "" : arena_printf(arena, "Host: %s\r\n", url->authority);
        const char *head =
            arena_printf(arena, "%s %s HTTP/1.1\r\n%s%s\r\n", method, url->target, host, buffer_text(&draft.fields));
        ok = repeat(request, span_of(head), (struct span){buffer_text(&draft.body), draft.body.length}, pipeline, arena,
                    err);
    }
    buffer_release(&draft.fields);
    buffer_release(&draft.body);
    return ok;
}
