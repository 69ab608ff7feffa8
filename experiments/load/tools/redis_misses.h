/* Tests of redis-benchmark that find no data. It does not look at replies, so Redis itself is asked, with redis-cli. */
#ifndef EXPERIMENTS_LOAD_TOOLS_REDIS_MISSES_H
#define EXPERIMENTS_LOAD_TOOLS_REDIS_MISSES_H

#include "experiments/load/job.h"
#include "experiments/load/tools/redis_tests.h"

/* Before the window, for a TEST that pops COUNT times: flags the trial if nothing has filled its collection. */
bool redis_misses_before_pops(struct job *job, const struct redis_test *test, int64_t count, struct error *err);
/* How many reads have found no key since Redis started; NAN, with a note, if it cannot be asked. */
bool redis_misses_count(struct job *job, double *misses, struct error *err);

#endif
