/* `run --slurm N`. */
#ifndef CMD_CLUSTER_H
#define CMD_CLUSTER_H

#include "cmd/command.h"

/* --slurm and --slurm-arg. */
extern const struct flag cluster_flags[];

/* Runs the matrix as shards on Slurm, merges them into --db, and prints the findings. */
bool cluster_run(const struct invocation *call, struct error *err);

#endif
