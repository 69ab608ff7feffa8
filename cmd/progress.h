/* A run's progress on stderr: a bar that is redrawn on a terminal, and elsewhere a line for each tenth. */
#ifndef CMD_PROGRESS_H
#define CMD_PROGRESS_H

#include "experiments/run/run.h"

struct progress {
    double planned_s; /* of one trial, until some have been timed; 0 if unknown */
    bool redrawn;
    bool shown; /* the bar is on the screen */
    double began_s, drawn_s;
    size_t first_done; /* what was there before a resume */
    size_t failures_told;
    struct run_progress latest;
};

struct run_listener progress_listener(struct progress *progress);
/* Takes the bar off the screen. */
void progress_end(struct progress *progress);

#endif
