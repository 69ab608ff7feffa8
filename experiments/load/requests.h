/* The keys that describe a request, which `load` and each entry of `load.mix` share. */
#ifndef EXPERIMENTS_LOAD_REQUESTS_H
#define EXPERIMENTS_LOAD_REQUESTS_H

#include "experiments/load/job.h"

extern const struct schema request_path_forms[], request_body_forms[], request_header_row, request_entry_row;
void request_check_method(const struct node *node, struct problems *problems);
void request_check_headers(const struct node *headers, struct problems *problems);
void request_check_mix(const struct node *mix, struct problems *problems);

#define REQUEST_ROWS                                                                                               \
    {"method", SCHEMA_TEXT, "The HTTP method; POST if there is a body.", "GET", .check = request_check_method},    \
        {"path", SCHEMA_EITHER, "The path and query that are asked for, or {file: FILE} with one on each line.",   \
         "/json", .rows = request_path_forms},                                                                     \
        {"headers", SCHEMA_NAMED, "Request headers: a name, and its text or {secret: VARIABLE}.",                  \
         .each = &request_header_row, .check = request_check_headers},                                             \
        {"body", SCHEMA_EITHER, "The request's body, or {file: FILE} that holds it.", .rows = request_body_forms}, \
        {"expect", SCHEMA_TEXT, .help = "The body that a right answer has."},                                      \
    {                                                                                                              \
        "expect_status", SCHEMA_INTEGER, "The status that a right answer has, in place of any 2xx.", .min = 200,   \
                                                                                                     .max = 999    \
    }

/* Looks at a cell's requests as a whole, at their secrets, and at the start of each file of paths. */
void requests_check(const struct matrix *matrix, const struct load_settings *settings, struct problems *problems);
/* Adds to FILES, which is a role's `files`, the paths and bodies that reach a client as files. */
void requests_add_files(const struct node *load, struct node *files, struct arena *arena);
/* Where the client has the `path` or `body` (KEY) of the entry with that name, or with NULL of `load` itself. */
const char *requests_file(const struct job *job, const struct job_client *client, const char *entry, const char *key);

#endif
