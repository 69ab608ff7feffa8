/* A run's shards as a Slurm job array, with the nodes of one test bed for each. */
#ifndef EXPERIMENTS_RUN_SLURM_H
#define EXPERIMENTS_RUN_SLURM_H

#include "experiments/run/run.h"

struct slurm_request {
    size_t shards;
    const char *folder;           /* absolute, and seen by every node: for the shards' databases and logs */
    const char *name;             /* the job's; a job of this name that is still there is followed, not repeated */
    const char *allowed;          /* the test bed's `allow`, parted by commas */
    const struct node *services;  /* its keys name those that need a node each */
    const char *const *command;   /* perfexp run MATRIX and its flags, ending with NULL */
    const char *const *arguments; /* for sbatch, ending with NULL */
    struct run_listener listener; /* `progress` is not called */
};

/* Submits the unfinished shards and follows them, again and again until all are finished. It gives up on a shard that
 * has ended three times without storing a trial. An interrupt cancels the job. Call interrupt_catch first. */
bool slurm_run(const struct slurm_request *request, struct error *err);
const char *slurm_shard_file(const struct slurm_request *request, size_t shard, struct arena *arena);

#endif
