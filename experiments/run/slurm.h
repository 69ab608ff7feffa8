/* A run's shards as a Slurm job array, with the nodes of one test bed for each. */
#ifndef EXPERIMENTS_RUN_SLURM_H
#define EXPERIMENTS_RUN_SLURM_H

#include "experiments/run/run.h"

struct slurm_request {
    const struct matrix *matrix;
    const char *db; /* absolute, in a folder that every node sees */
    size_t shards;
    const char *allowed;          /* the test bed's `allow`, parted by commas */
    const struct node *services;  /* its keys name those that need a node each */
    const char *const *command;   /* perfexp run MATRIX and its flags, ending with NULL */
    const char *const *arguments; /* for sbatch, ending with NULL */
    struct run_listener listener; /* `progress` is not called */

    /* Set by slurm_run. */
    const char *name;   /* the job's; a job of this name that is still there is followed, not repeated */
    const char *folder; /* for the shards' databases and logs */
};

/* Submits the unfinished shards and follows them, again and again until all are finished, and merges them. It gives up
 * on a shard that has ended three times without storing a trial. An interrupt cancels the job. Call interrupt_catch
 * first. */
bool slurm_run(struct slurm_request *request, struct run_outcome *outcome, struct error *err);

#endif
