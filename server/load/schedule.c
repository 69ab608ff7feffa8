#include "server/load/schedule.h"

#include <math.h>

static double random_gap_ns(struct schedule *schedule)
{
    return -log1p(-random_unit(&schedule->random)) * schedule->interval_ns;
}

/* Even schedules interleave into one even stream, and independent Poisson streams add up to one. */
struct schedule schedule_of(double rate, size_t index, size_t threads, uint64_t origin_ns, bool poisson, uint64_t seed)
{
    struct schedule schedule = {.interval_ns = 1e9 / rate * (double)threads, .poisson = poisson, .random = {seed}};
    schedule.origin_ns = (double)origin_ns + (poisson ? random_gap_ns(&schedule) : floor(1e9 / rate * (double)index));
    schedule.due_ns = schedule.origin_ns;
    return schedule;
}

uint64_t schedule_due_by(const struct schedule *schedule, uint64_t time_ns)
{
    if (schedule->interval_ns == 0 || (double)time_ns < schedule->due_ns)
        return 0;
    return (uint64_t)(((double)time_ns - schedule->due_ns) / schedule->interval_ns) + 1;
}

/* The times are counted from the origin, since a gap of a nanosecond would be lost on adding it to a clock's time. */
void schedule_pass(struct schedule *schedule, uint64_t count)
{
    schedule->passed_ns += (double)(count - 1) * schedule->interval_ns;
    schedule->passed_ns += schedule->poisson ? random_gap_ns(schedule) : schedule->interval_ns;
    schedule->due_ns = schedule->origin_ns + schedule->passed_ns;
}
