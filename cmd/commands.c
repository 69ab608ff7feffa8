#include "cmd/command.h"

/* ROW(NAME) stands for NAME_command, in commands/NAME.c. */
#define COMMANDS(ROW) \
    ROW(init)         \
    ROW(plan)         \
    ROW(check)        \
    ROW(run)          \
    ROW(runs)         \
    ROW(show)         \
    ROW(analyze)      \
    ROW(orderings)    \
    ROW(compare)      \
    ROW(history)      \
    ROW(bisect)       \
    ROW(export)       \
    ROW(report)       \
    ROW(verify)       \
    ROW(profile)      \
    ROW(push)         \
    ROW(import)       \
    ROW(merge)        \
    ROW(edit)         \
    ROW(delete)       \
    ROW(tunings)      \
    ROW(hold)         \
    ROW(restore)      \
    ROW(ec2)          \
    ROW(manual)

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};
