#include "server/load/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/choices.h"
#include "base/random.h"
#include "base/text.h"
#include "server/contract/load.h"
#include "server/net/http.h"

enum {
    MAX_BATCH_BYTES = 256 << 20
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

static bool read_file(struct buffer *bytes, const char *path, struct error *err)
{
    FILE *file = fopen(path, "rbe");
    char block[16384];
    while (file && !feof(file) && !ferror(file) && bytes->length <= MAX_BATCH_BYTES)
        buffer_add(bytes, block, fread(block, 1, sizeof block, file));
    bool ok = (file && !ferror(file)) || error_input(err, "cannot read '%s': %s", path, strerror(errno));
    if (file)
        fclose(file);
    return ok && (bytes->length <= MAX_BATCH_BYTES ||
                  error_input(err, "'%s' is over %d MiB; shorten it", path, MAX_BATCH_BYTES >> 20));
}

static bool add_body(struct draft *draft, const struct flags *flags, struct error *err)
{
    const char *text = flags_text(flags, "body"), *path = flags_text(flags, "body_file");
    const char *method = flags_text(flags, "method");
    if (text)
        buffer_add_text(&draft->body, text);
    if (path && !read_file(&draft->body, path, err))
        return false;
    if (!draft->has_framing && (text || path || text_equal(method, "POST") || text_equal(method, "PUT")))
        buffer_printf(&draft->fields, "Content-Length: %zu\r\n", draft->body.length);
    return true;
}

static void add_target(struct request *request, const char *target, struct arena *arena)
{
    *ARENA_PUSH(arena, request->targets, request->target_count) = span_of(target);
}

static bool add_lines(struct request *request, const char *path, struct span text, struct arena *arena,
                      struct error *err)
{
    size_t number = load_find_bad_path(text.at, text.length);
    if (number)
        return error_input(err, "%s:%zu: " LOAD_BAD_PATH, path, number);
    size_t length;
    for (const char *line = text.at; (line = load_next_path(line, text.at + text.length, &length)); line += length)
        add_target(request, url_encode_target(arena, (struct span){line, length}), arena);
    return request->target_count || error_input(err, "'%s' holds no path; write one on each line", path);
}

static bool add_targets(struct request *request, const struct flags *flags, const struct request_defaults *defaults,
                        struct arena *arena, struct error *err)
{
    const char *path = flags_text(flags, "path"), *file = flags_text(flags, "path_file");
    if (path && *path != '/')
        return error_input(err, "--path cannot be '%s'; start it with /", path);
    if (!file) {
        add_target(request, path ? url_encode_target(arena, span_of(path)) : defaults->target, arena);
        return true;
    }
    struct buffer text = {0};
    bool ok = read_file(&text, file, err) &&
              add_lines(request, file, (struct span){buffer_text(&text), text.length}, arena, err);
    buffer_release(&text);
    struct random random = {defaults->seed};
    for (size_t count = request->target_count; count > 1; count--) {
        struct span *other = &request->targets[random_below(&random, count)], target = *other;
        *other = request->targets[count - 1];
        request->targets[count - 1] = target;
    }
    return ok;
}

static bool repeat(struct request *request, size_t copies, struct arena *arena, struct error *err)
{
    const struct span pieces[] = {request->method, request->targets[0], request->fields, SPAN_INIT("\r\n"),
                                  request->body};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        request->length += pieces[i].length;
    if (request->length > MAX_BATCH_BYTES / copies)
        return error_input(err, "a pipeline of requests is over %d MiB; shorten the body or the pipeline",
                           MAX_BATCH_BYTES >> 20);
    char *out = arena_alloc(arena, copies, request->length);
    request->bytes = (struct span){out, copies * request->length};
    for (size_t i = 0; i < copies * COUNT_OF(pieces); i++)
        out = span_put(out, pieces[i % COUNT_OF(pieces)]);
    request->body.at = out - request->body.length;
    return true;
}

static bool check_flags(const struct flags *flags, struct error *err)
{
    if (!flags_not_both(flags, "body", "body_file", err) || !flags_not_both(flags, "path", "path_file", err))
        return false;
    return http_is_token(span_of(flags_text(flags, "method"))) ||
           error_input(err, "--method cannot be '%s'; give one word, such as POST", flags_text(flags, "method"));
}

bool request_build(const struct flags *flags, const struct request_defaults *defaults, struct request *request,
                   struct arena *arena, struct error *err)
{
    const char *method = flags_text(flags, "method"), *expected_body = flags_text(flags, "expect");
    *request = (struct request){
        .weight = flags_number(flags, "weight"),
        .method = span_of(arena_printf(arena, "%s ", method)),
        .repeatable = choices_have(CHOICES("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"), method),
        .expected.status = (int)flags_number(flags, "expect_status"),
        .expected.body = expected_body ? span_of(expected_body) : (struct span){0},
        .expected.after_head = text_equal(method, "HEAD"),
    };
    struct draft draft = {0};
    bool ok = check_flags(flags, err) && add_targets(request, flags, defaults, arena, err) &&
              add_fields(&draft, flags, arena, err) && add_body(&draft, flags, err);
    if (ok) {
        const char *host = draft.has_host ? "" : arena_printf(arena, "Host: %s\r\n", defaults->host);
        request->fields = span_of(arena_printf(arena, " HTTP/1.1\r\n%s%s", host, buffer_text(&draft.fields)));
        request->body = (struct span){buffer_text(&draft.body), draft.body.length};
        ok = repeat(request, defaults->copies, arena, err);
    }
    buffer_release(&draft.fields);
    buffer_release(&draft.body);
    return ok;
}
