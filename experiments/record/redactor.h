/* Takes what names a machine or a person out of text. Each such thing gives way to a placeholder such as HOST-1, which
 * is the same wherever it occurs, so texts that differ still do. */
#ifndef EXPERIMENTS_RECORD_REDACTOR_H
#define EXPERIMENTS_RECORD_REDACTOR_H

#include "base/arena.h"

enum private_kind {
    PRIVATE_HOST,
    PRIVATE_ADDRESS,
    PRIVATE_USER,
    PRIVATE_PATH,
    PRIVATE_URL,
    PRIVATE_ID,
    PRIVATE_KERNEL_ARGS,
    PRIVATE_KIND_COUNT
};

struct redactor *redactor_new(struct arena *arena);
/* Makes TEXT private wherever it is a whole word. Addresses, URLs, paths, UUIDs, user@host and names in the common
 * domains are known by their form. */
void redactor_add(struct redactor *redactor, enum private_kind kind, const char *text);
/* A host's NAME that is also an ordinary word, such as db, is private only as the value of `ssh` or `address`. */
void redactor_add_ordinary_host(struct redactor *redactor, const char *name);
/* Leaves the file's name of PATH, and hides only its folder. */
void redactor_add_file(struct redactor *redactor, const char *path);

/* TEXT itself if nothing in it is private, or if either is NULL; else a copy in the redactor's arena. */
const char *redact(struct redactor *redactor, const char *text);
/* Likewise for only what was added, and into ARENA: for names of functions, which have forms of their own. */
const char *redact_words(struct redactor *redactor, const char *text, struct arena *arena);

#endif
