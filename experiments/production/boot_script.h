/* A script that sets, at each boot, the tunings for which a format has no words of its own. */
#ifndef EXPERIMENTS_PRODUCTION_BOOT_SCRIPT_H
#define EXPERIMENTS_PRODUCTION_BOOT_SCRIPT_H

#include "experiments/production/export.h"

/* May hold DEV=NAME, the interface to tune in place of the default route's. */
#define BOOT_SCRIPT_DEFAULTS "/etc/default/perfexp"

/* Zero is an empty one. */
struct boot_script {
    struct buffer body;
    const char *kind; /* of the latest setting */
    bool finds_interface;
};

/* Adds a tuning with its comment and its commands, and claims it for the file PATH. */
void boot_script_add(struct boot_script *script, struct cell_setting *setting, const char *path);
/* Adds, among the commands of SETTING's kind, a line that puts into effect what another file says. */
void boot_script_add_line(struct boot_script *script, const struct cell_setting *setting, const char *line);
/* Adds the whole script to OUT, with OPENING before its first command, and leaves SCRIPT empty. */
void boot_script_finish(struct boot_script *script, const struct config_export *self, const char *opening,
                        struct buffer *out);

#endif
