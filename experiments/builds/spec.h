/* What a cell asks to have built for one role, with the defaults filled in. */
#ifndef EXPERIMENTS_BUILDS_SPEC_H
#define EXPERIMENTS_BUILDS_SPEC_H

#include "experiments/builds/build.h"

struct recipe {
    bool wanted;
    const char *own;             /* "server" or "load" for perfexp's own programs; NULL for other software */
    const struct node *section;  /* as typed, or NULL. If it is not `wanted`, its keys have no effect */
    const struct node *source;   /* or NULL */
    const struct node *env;      /* or NULL */
    const char *command, *check; /* either may be NULL */
    const char *cc;
    const char *cflags, *ldflags; /* "" for none */
};

struct recipe recipe_of(struct arena *arena, const struct node *cell, enum build_role role);
/* All but the source, as text that two recipes share exactly when they build alike. */
const char *recipe_text(struct arena *arena, const struct recipe *recipe);

#endif
