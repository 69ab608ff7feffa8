#include "cmd/command.h"

/* ROW(NAME) stands for NAME_command, in commands/NAME.c. TASK is a ROW that opens a group of the help. */
#define COMMANDS(TASK, ROW)                                       \
    TASK("Prepare an experiment", init)                           \
    ROW(tunings)                                                  \
    ROW(plan)                                                     \
    ROW(check)                                                    \
    TASK("Measure", run)                                          \
    ROW(profile)                                                  \
    ROW(hold)                                                     \
    TASK("Understand the result", analyze)                        \
    ROW(why)                                                      \
    ROW(orderings)                                                \
    ROW(show)                                                     \
    TASK("Catch regressions", compare)                            \
    ROW(history)                                                  \
    ROW(bisect)                                                   \
    TASK("Publish the result, and take it to production", report) \
    ROW(export)                                                   \
    ROW(push)                                                     \
    ROW(verify)                                                   \
    TASK("Look after stored runs", runs)                          \
    ROW(import)                                                   \
    ROW(merge)                                                    \
    ROW(edit)                                                     \
    ROW(delete)                                                   \
    TASK("Look after hosts, and perfexp itself", restore)         \
    ROW(ec2)                                                      \
    ROW(manual)

#define DECLARE(name) extern const struct command name##_command;
#define DECLARE_FIRST(title, name) DECLARE(name)
COMMANDS(DECLARE_FIRST, DECLARE)

#define ADDRESS(name) &name##_command,
#define ADDRESS_FIRST(title, name) ADDRESS(name)
const struct command *const commands[] = {COMMANDS(ADDRESS_FIRST, ADDRESS) NULL};

#define TASK(title, name) {title, &name##_command},
#define NOTHING(name)
const struct command_task command_tasks[] = {COMMANDS(TASK, NOTHING){0}};
