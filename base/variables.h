/* The variables of a command. `struct variables variables = {0}` is empty, and all that it holds lives in an arena. */
#ifndef BASE_VARIABLES_H
#define BASE_VARIABLES_H

#include "base/names.h"

struct variables {
    struct variable {
        const char *name, *value;
    } * items;
    size_t count;
    struct names names; /* of the items */
};

/* Adds the variable, or replaces its value. The texts are not copied. */
void variables_set(struct arena *arena, struct variables *variables, const char *name, const char *value);
/* Or NULL. */
const char *variables_get(const struct variables *variables, const char *name);
/* Only such a copy may be set apart from the original. */
struct variables variables_copy(struct arena *arena, const struct variables *variables);
/* TEXT with the value of each $NAME and ${NAME}, and a $ for each $$. If a name is none of VARIABLES, the result is
 * NULL and *UNKNOWN is that name. */
char *variables_expand(struct arena *arena, const struct variables *variables, const char *text, const char **unknown);

#endif
