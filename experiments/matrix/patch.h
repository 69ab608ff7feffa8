/* What a patch does to a tree: mappings merge by key, lists append, a scalar or !replace replaces, !unset removes. */
#ifndef EXPERIMENTS_MATRIX_PATCH_H
#define EXPERIMENTS_MATRIX_PATCH_H

#include "base/problems.h"

/* BASE, which may be NULL, with PATCH applied; NULL if nothing is left. It holds no tag, and shares the nodes that did
 * not change. */
const struct node *patch_apply(const struct node *base, const struct node *patch, struct arena *arena);

struct patch_clash {
    const struct node *a, *b; /* where each patch sets it */
    const char *key;          /* its dotted path */
};
/* Whether the order of two patches matters for more than the order of a list's items. CLASH, if not NULL, is filled
 * from ARENA. */
bool patch_clash(const struct node *a, const struct node *b, struct patch_clash *clash, struct arena *arena);

/* Reports each bare [], which would append nothing where emptying was probably meant. */
void patch_check(const struct node *patch, struct problems *problems);
/* Reports each tag in NODE, which is no patch. */
void patch_refuse_tags(const struct node *node, struct problems *problems);

#endif
