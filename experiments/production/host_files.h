/* A cell as files of a host with systemd. The formats `files` and `ansible` differ only in how they install them. */
#ifndef EXPERIMENTS_PRODUCTION_HOST_FILES_H
#define EXPERIMENTS_PRODUCTION_HOST_FILES_H

#include "experiments/production/export.h"

#define HOST_FILES_UNIT "perfexp-settings.service"

/* A file that an export has only if the cell needs it. Where it has none, that of an earlier export must go. */
struct optional_file {
    const char *path;   /* on the host */
    const char *update; /* shell to run once it has changed or gone, after which it takes a reboot; or NULL */
    bool present;
};

struct optional_files {
    struct optional_file *items;
    size_t count;
};

/* Adds each to the folder, as PREFIX followed by its absolute path on the host. */
struct optional_files host_files_add(struct config_export *export, const char *prefix);
/* Likewise for the part that is the programs' own: each role's variables, build flags and files. */
void host_files_add_roles(struct config_export *self, const char *prefix);

#endif
