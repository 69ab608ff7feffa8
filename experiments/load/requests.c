#include "experiments/load/requests.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "experiments/load/tool.h"
#include "server/contract/load.h"

enum {
    CHECKED_BYTES = 64 * 1024 /* of a file of paths, in each cell; perfexp-load checks the rest */
};

/* RFC 9110, section 5.6.2. */
static bool is_token(const char *text)
{
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("!#$%&'*+-.^_`|~", *c))
            return false;
    return *text != '\0';
}

void request_check_method(const struct node *node, struct problems *problems)
{
    if (!is_token(node->text))
        problems_add(problems, node->place, "'%s' is not an HTTP method; write one word, such as POST", node->text);
}

static void check_path(const struct node *node, struct problems *problems)
{
    if (node->text[0] != '/')
        problems_add(problems, node->place, "a path starts with '/'; perfexp adds the server's address and port");
    for (const unsigned char *c = (const unsigned char *)node->text; *c; c++)
        if (*c <= ' ' || *c >= 0x7f || *c == '#') {
            problems_add(problems, node->place, "a path cannot hold the byte 0x%02X; write it as %%%02X", *c, *c);
            return;
        }
}

void request_check_headers(const struct node *headers, struct problems *problems)
{
    for (size_t i = 0; i < headers->count; i++) {
        const struct node *header = headers->items[i];
        if (!is_token(header->key))
            problems_add(problems, header->key_place, "'%s' is not a header's name; leave out spaces and the colon",
                         header->key);
        if (header->type == NODE_SCALAR && header->tag != NODE_UNSET && strpbrk(header->text, "\r\n"))
            problems_add(problems, header->place, "the header '%s' holds a line break; write it on one line",
                         header->key);
    }
}

void request_check_mix(const struct node *mix, struct problems *problems)
{
    for (size_t i = 0; i < mix->count; i++)
        if (!load_is_entry_name(mix->items[i]->key))
            problems_add(problems, mix->items[i]->key_place,
                         "'%s' cannot name an entry; use up to %d letters, digits, - and _", mix->items[i]->key,
                         LOAD_MAX_ENTRY_NAME);
}

static const struct schema secret_rows[] = {
    {"secret", SCHEMA_TEXT, "The variable, listed in `secrets`, that holds the header's value.", .required = true},
    {0},
};
static const struct schema header_forms[] = {{.type = SCHEMA_TEXT}, {.type = SCHEMA_MAP, .rows = secret_rows}, {0}};
const struct schema request_header_row = {.type = SCHEMA_EITHER, .rows = header_forms};

static const struct schema file_rows[] = {{"file", SCHEMA_PATH, "A local file.", .required = true}, {0}};
const struct schema request_path_forms[] = {
    {.type = SCHEMA_TEXT, .check = check_path}, {.type = SCHEMA_MAP, .rows = file_rows}, {0}};
const struct schema request_body_forms[] = {{.type = SCHEMA_TEXT}, {.type = SCHEMA_MAP, .rows = file_rows}, {0}};

static const struct schema entry_rows[] = {
    {"weight", SCHEMA_NUMBER, "Its share of the requests, against the other entries' weights; 0 leaves it out.", "1",
     .min = 0, .max = 1e9},
    REQUEST_ROWS,
    {0},
};
const struct schema request_entry_row = {.type = SCHEMA_MAP, .rows = entry_rows, .dotless = true};

static void check_secrets(const struct matrix *matrix, const struct node *headers, struct problems *problems)
{
    for (size_t i = 0; i < node_count(headers); i++) {
        const struct node *secret = node_get(headers->items[i], "secret");
        bool listed = false;
        for (size_t s = 0; secret && s < matrix->secret_count; s++)
            listed |= text_equal(matrix->secrets[s], secret->text);
        if (secret && !listed)
            problems_add(problems, secret->place, "'%s' is not among the matrix's secrets; add `secrets: [%s]`",
                         secret->text, secret->text);
    }
}

static void check_lines(const struct node *file, struct problems *problems)
{
    char start[CHECKED_BYTES];
    FILE *stream = fopen(file->text, "rbe");
    if (!stream) /* which has been reported */
        return;
    size_t size = fread(start, 1, sizeof start, stream), length, number = load_find_bad_path(start, size);
    if (ferror(stream))
        problems_add(problems, file->place, "cannot read '%s'; name a file", file->text);
    else if (number)
        problems_add(problems, file->place, "%s:%zu: " LOAD_BAD_PATH, file->text, number);
    else if (size < sizeof start && !load_next_path(start, start + size, &length))
        problems_add(problems, file->place, "'%s' holds no path; write one on each line", file->text);
    fclose(stream);
}

static void check_request(const struct matrix *matrix, const struct node *request, struct problems *problems)
{
    const struct node *file = node_get(node_get(request, "path"), "file");
    check_secrets(matrix, node_get(request, "headers"), problems);
    if (file)
        check_lines(file, problems);
}

void requests_check(const struct matrix *matrix, const struct load_settings *settings, struct problems *problems)
{
    const struct node *mix = settings->mix;
    size_t sent = 0;
    check_request(matrix, settings->typed, problems);
    for (size_t i = 0; i < node_count(mix); i++) {
        check_request(matrix, mix->items[i], problems);
        sent += node_number(mix->items[i], "weight", 1) > 0;
    }
    if (mix && sent == 0)
        problems_add(
            problems, mix->key_place,
            "the mix has nothing to send; give it an entry, such as `browse: {path: /items}`, with a weight above 0");
    if (sent > LOAD_MAX_ENTRIES)
        problems_add(problems, mix->key_place,
                     "a mix has at most %d entries; list paths that are alike in a file, as `path: {file: FILE}`",
                     LOAD_MAX_ENTRIES);
    if (node_count(node_get(settings->typed, "path")) && !tool_honours(settings->tool, "mix"))
        problems_add(problems, load_place(settings, "path"), "%s asks for one path only; use perfexp-load",
                     settings->tool->name);
}

static const char *file_name(const char *entry, const char *key, struct arena *arena)
{
    return arena_printf(arena, ".perfexp-load-%s%s%s", entry ? entry : "", entry ? "." : "", key);
}

static void add_files_of(const struct node *request, const char *entry, struct node *files, struct arena *arena)
{
    const struct node *paths = node_get(node_get(request, "path"), "file"), *body = node_get(request, "body");
    if (paths)
        node_add(arena, files, file_name(entry, "path", arena), node_copy(arena, paths));
    if (node_get(body, "file")) {
        node_add(arena, files, file_name(entry, "body", arena), node_copy(arena, node_get(body, "file")));
    } else if (body && entry) {
        struct node *file =
            node_add(arena, files, file_name(entry, "body", arena), node_new(arena, NODE_MAP, body->place));
        node_add(arena, file, "text", node_copy(arena, body));
    }
}

void requests_add_files(const struct node *load, struct node *files, struct arena *arena)
{
    const struct node *mix = node_get(load, "mix");
    add_files_of(load, NULL, files, arena);
    for (size_t i = 0; i < node_count(mix); i++)
        add_files_of(mix->items[i], mix->items[i]->key, files, arena);
}

const char *requests_file(const struct job *job, const struct job_client *client, const char *entry, const char *key)
{
    return deployment_file(client->deployment, file_name(entry, key, job->arena), job->arena);
}
