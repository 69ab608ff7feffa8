/* Whether a rate held, from its values at even steps in time. docs/why.md states the tests. */
#ifndef EXPERIMENTS_ANALYSIS_STEADINESS_H
#define EXPERIMENTS_ANALYSIS_STEADINESS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    STEADINESS_FEWEST = 5 /* values; fewer tell nothing */
};

struct steadiness {
    enum {
        STEADY,
        UNSTEADY_RISING,
        UNSTEADY_FALLING,
        UNSTEADY_STALLED
    } state;
    double change; /* over the window as a share of the mean; of a stall, from the median */
    size_t at;     /* the stall's step */
};

/* Of a measured window. Each of RATES is for one second, and is the mean of STEP_S of them. */
struct steadiness steadiness_judge(const double *rates, size_t count, double step_s);
/* Whether a warm-up whose rates were these may end. Unlike a window, it is unsteady until it looks steady. */
bool steadiness_reached(const double *rates, size_t count);

#endif
