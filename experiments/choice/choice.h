/* The designs that look at the results: which cells to run next, given the trials so far. All that they know is in the
 * data set, so a run that is resumed needs nothing else. */
#ifndef EXPERIMENTS_CHOICE_CHOICE_H
#define EXPERIMENTS_CHOICE_CHOICE_H

#include "experiments/analysis/dataset.h"

enum choice_goal {
    CHOICE_NONE, /* the design's cells are fixed */
    CHOICE_ADAPTIVE,
    CHOICE_SEARCH,
};

/* Cells that one test bed runs one after another. Their levels are of all the data set's factors. */
struct batch {
    const uint16_t **cells; /* none if there is nothing to run, for now or for good */
    size_t count;
    bool confirming;
    const char *progress; /* for people, or NULL */
};

struct choice_request {
    enum choice_goal goal;
    const struct dataset *data;
    size_t budget;               /* trials in all, but those that were reused */
    const struct batch *running; /* what is left of other test beds' batches */
    size_t running_count;
    uint64_t costly; /* factors whose change takes a reboot or a build, which a batch therefore keeps to one level */
    uint64_t seed;
};

/* What saves time from one choice to the next. It starts as {0}, and ends with choice_release. */
struct choice_memory {
    struct context_memory *contexts;
    size_t count;
};

/* The batch lives in the data set's arena. */
bool choice_next(const struct choice_request *request, struct choice_memory *memory, struct batch *batch,
                 struct error *err);
void choice_release(struct choice_memory *memory);

/* The fewest trials with which the design can say anything of DATA's factors, in all of its contexts. */
size_t choice_least_budget(enum choice_goal goal, const struct dataset *data);
/* About as many as it took to answer well on the tables that docs/figures.md names. */
size_t choice_ample_budget(enum choice_goal goal, const struct dataset *data);
/* The trials with which a search of one context confirms its choice. */
size_t choice_confirming_trials(size_t budget);
/* About how often so many TRIALS change the levels of the COSTLY factors. */
size_t choice_costly_batches(enum choice_goal goal, const struct dataset *data, uint64_t costly, size_t trials);
/* How many combinations of the context factors' levels are allowed. */
size_t choice_context_count(const struct dataset *data);

#endif
