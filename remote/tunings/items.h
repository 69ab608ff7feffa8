/* A `tune` as a list of its settings, each with what it takes to keep it on a host for good. */
#ifndef REMOTE_TUNINGS_ITEMS_H
#define REMOTE_TUNINGS_ITEMS_H

#include "base/tree.h"

/* What a system's own configuration files can say, with the meaning of a declaration's key and value. */
enum tuning_form {
    TUNING_KERNEL_ARGUMENT,  /* a name, and the words that take its place on the command line: "" for none */
    TUNING_MODULE,           /* a module, and "loaded" or "absent" */
    TUNING_MODULE_PARAMETER, /* a module, and NAME=VALUE */
    TUNING_SYSCTL,           /* a name, and its value */
    TUNING_SYSFS,            /* a path or glob under /sys, and its value */
    TUNING_NFTABLES,         /* a table's title, and input for `nft -f` */
};

struct tuning_declaration {
    enum tuning_form form;
    const char *key, *value;
};

struct tuning_item {
    const char *kind;
    const char *name, *wanted; /* as evidence has them */
    const char *asked;         /* equal for settings of one name that ask for the same */
    bool insecure;
    bool rule_set;      /* a firewall's table: it replaces the host's own, and reads back as a checksum */
    const char *caveat; /* a sentence on what its commands leave undone, or NULL */
    /* Its part of tuning_script. The preamble is the kind's, and comes first. Where one command serves several
     * settings, the last of them has it. */
    const char *preamble, *commands;
    const struct tuning_declaration *declarations; /* they say the same as the commands; there may be none */
    size_t declaration_count;
};

struct tuning_items {
    struct tuning_item *items; /* in the order in which they are applied */
    size_t count;
};

struct tuning_items tuning_items(struct arena *arena, const struct node *tune);

#endif
