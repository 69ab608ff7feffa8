/* All that one cell sets on one host, as a flat list: tunings, variables, files, build flags, and whatever else. */
#ifndef EXPERIMENTS_PRODUCTION_SETTINGS_H
#define EXPERIMENTS_PRODUCTION_SETTINGS_H

#include "base/variables.h"
#include "base/word_list.h"
#include "experiments/roles/role.h"
#include "remote/tunings/items.h"

/* Where an export's own files lie on a host. Each role has a folder in it. */
#define SETTINGS_FOLDER "/etc/perfexp"

enum setting_sort {
    SETTING_TUNING,
    SETTING_VARIABLE,
    SETTING_FILE,
    SETTING_BUILD_VARIABLE,
    SETTING_OTHER,   /* such as a command or a hook, for which no format has a place */
    SETTING_DROPPED, /* the baseline has it, and the cell does not */
};

struct cell_setting {
    enum setting_sort sort;
    const char *name;  /* "sysctl.vm.swappiness", "env.WORKERS", "services.db.files.my.cnf" */
    const char *value; /* for people; of a variable, its exact value */
    const char *asked; /* equal for settings of one name that ask for the same */
    const struct tuning_item *tuning;
    const struct role *role; /* of all but a tuning */
    const char *variable;    /* of either sort of variable */
    const struct node *file;
    bool drops_rules; /* it is dropped, and was a table of the firewall */
    uint64_t factors; /* whose levels bring it about; none if the baseline has it too */

    /* For an export. */
    struct word_list remarks; /* sentences: its gain, and any warning */
    const char *written_to;   /* a file of the folder; NULL while it is left out */
    const char *left_out;     /* why, if there is more to say than that the format has no place for it */
};

struct host_role {
    const struct role *role;
    /* Those that hold outside a trial too: no secret, no address, and none of the trial's folders but FILES_DIR. */
    struct variables variables;
};

struct cell_settings {
    struct roles all_roles;
    struct host_role *roles; /* those on this host; none if the cell lacks the role that was asked for */
    size_t role_count;
    const struct node *tune;
    struct cell_setting *items;
    size_t count;
};

/* Those of the host on which the role NAME runs. */
struct cell_settings cell_settings_of(const struct matrix *matrix, const struct cell *cell, const char *name,
                                      struct arena *arena);
/* Likewise with their `factors`, and with what the cell drops from the baseline. */
struct cell_settings cell_settings_traced(const struct matrix *matrix, const struct cell *cell, const char *name,
                                          struct arena *arena);
bool cell_setting_may_lower_security(const struct cell_setting *setting);
/* Or NULL. */
const struct cell_setting *cell_settings_find(const struct cell_settings *settings, const char *name);

#endif
