#include "cmd/command.h"

extern const struct command init_command __attribute__((weak));
extern const struct command plan_command __attribute__((weak));
extern const struct command check_command __attribute__((weak));
extern const struct command run_command __attribute__((weak));
extern const struct command runs_command __attribute__((weak));
extern const struct command show_command __attribute__((weak));
extern const struct command analyze_command __attribute__((weak));
extern const struct command orderings_command __attribute__((weak));
extern const struct command compare_command __attribute__((weak));
extern const struct command export_command __attribute__((weak));
extern const struct command report_command __attribute__((weak));
extern const struct command profile_command __attribute__((weak));
extern const struct command push_command __attribute__((weak));
extern const struct command import_command __attribute__((weak));
extern const struct command merge_command __attribute__((weak));
extern const struct command tunings_command __attribute__((weak));
extern const struct command hold_command __attribute__((weak));
extern const struct command restore_command __attribute__((weak));
extern const struct command ec2_command __attribute__((weak));
extern const struct command manual_command __attribute__((weak));
extern const struct command slurm_command __attribute__((weak));

const struct command *const commands[] = {
    &init_command,    &plan_command,
    &check_command,   &run_command,
    &runs_command,    &show_command,
    &analyze_command, &orderings_command,
    &compare_command, &export_command,
    &report_command,  &profile_command,
    &push_command,    &import_command,
    &merge_command,   &tunings_command,
    &hold_command,    &restore_command,
    &ec2_command,     &manual_command,
    &slurm_command,   NULL,
};
