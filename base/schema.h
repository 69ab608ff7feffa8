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
    bool base_only; /* a section that no patch may hold */
    bool dotless;   /* of an `each`: its name holds no dot, so in a path of keys a dot ends it */
};

/* The row of ROWS with that name, or NULL. */
const struct schema *schema_find(const struct schema *rows, const char *name);
/* Reports all that is wrong with NODE, which is whole: what is `required` must be there, and no tag may. True if
 * nothing is. */
bool schema_check(const struct schema *row, const struct node *node, struct problems *problems);
/* The same for a part of the whole, such as a patch: it may lack what is `required`, and may hold tags. A row's `check`
 * never sees a key that is !unset. */
void schema_check_part(const struct schema *row, const struct node *node, struct problems *problems);
/* Calls VISIT for NODE and all below it that has a row, parents first. The row is never a SCHEMA_EITHER, but the form
 * that fits. */
void schema_walk(const struct schema *row, struct node *node,
                 void (*visit)(const struct schema *row, struct node *node, void *context), void *context);
/* Whether a node of this type can fit ROW. */
bool schema_takes(const struct schema *row, enum node_type type);
/* What ROW takes, for people: "a duration such as 10s". */
const char *schema_describe(const struct schema *row, struct arena *arena);

#endif
