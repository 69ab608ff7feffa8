/* What a role asks to have built, with the defaults filled in. */
#ifndef EXPERIMENTS_BUILDS_SPEC_H
#define EXPERIMENTS_BUILDS_SPEC_H

#include "experiments/builds/build.h"

struct build_spec {
    bool wanted;
    const char *own;             /* "server" or "load" for perfexp's own programs; NULL for other software */
    bool without_tls;            /* perfexp-server, where it has no use for OpenSSL, which a container may lack */
    const struct node *section;  /* as typed, or NULL. If it is not `wanted`, its keys have no effect */
    const struct node *source;   /* or NULL */
    const struct node *env;      /* or NULL */
    const char *command, *check; /* either may be NULL */
    const char *cc;
    const char *cflags, *ldflags; /* "" for none */
    size_t layouts;               /* 1 without the key */
    size_t layout;                /* the one to make, from 1; 0 without the key */
};

struct build_spec build_spec_of(struct arena *arena, const struct role *role);
/* All but the source, as text that two specs share exactly when they build alike. */
const char *build_spec_text(struct arena *arena, const struct build_spec *spec);

#endif
