/* Rows that say what a settings tree may hold. Checking, spelling hints, help, the man page and the JSON Schema all
 * read the same rows. A table of rows ends with {0}. */
#ifndef BASE_SCHEMA_H
#define BASE_SCHEMA_H

#include "base/problems.h"

enum schema_type {
    SCHEMA_END,
    SCHEMA_TEXT,
    SCHEMA_PATH,     /* a local path, relative to the file that holds it (file_beside) */
    SCHEMA_CHOICE,   /* one of `choices` */
    SCHEMA_SWITCH,   /* units_parse_switch */
    SCHEMA_INTEGER,  /* node_integer */
    SCHEMA_NUMBER,   /* units_parse_number */
    SCHEMA_DURATION, /* units_parse_duration; bounds in seconds */
    SCHEMA_PERCENT,  /* units_parse_percent; bounds as shares */
    SCHEMA_CPUS,     /* cpus_parse */
    SCHEMA_LIST,     /* of `each` */
    SCHEMA_MAP,      /* with the keys that `rows` names */
    SCHEMA_NAMED,    /* a mapping from names of the user's choice to `each` */
    SCHEMA_EITHER,   /* the first of `rows` that fits */
    SCHEMA_ANY,      /* left to `check` */
};

struct schema {
    const char *name; /* its key, in a mapping's rows */
    enum schema_type type;
    const char *help;           /* one sentence */
    const char *fallback;       /* the default, as a user would type it, for help */
    double min, max;            /* inclusive; both 0 for no bounds */
    const char *const *choices; /* ends with NULL */
    const struct schema *rows;
    const struct schema *each;
    bool required; /* once the patches are applied */
    /* Further checks of a node that has the right shape. It may be a patch's part of the whole. */
    void (*check)(const struct node *node, struct problems *problems);
};

#endif
