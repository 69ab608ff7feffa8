/* Time, in seconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

static inline double clock_read_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Never steps back: for deadlines and durations. */
static inline double clock_now_s(void)
{
    return clock_read_s(CLOCK_MONOTONIC);
}

/* Since 1970: for records. */
static inline double clock_wall_s(void)
{
    return clock_read_s(CLOCK_REALTIME);
}

#endif
