/* The measured window as the hosts saw it, and what the trial records of it. */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_WINDOW_H
#define EXPERIMENTS_TRIAL_COUNTERS_WINDOW_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/counters/sample.h"
#include "experiments/trial/recorder.h"

struct window_role {
    const struct deployment *deployment;
    struct subject subject;
    struct samples samples; /* its host's */
    double cpu_s;           /* of a service's processes, those that nobody waited for too; NAN if unknown */
};

struct window {
    struct recorder *recorder;
    struct window_role *roles; /* one for each deployment: the services, the server last, then the clients */
    size_t role_count;
    double length_s;
    double idle_s;   /* how much longer the time between the edges' samples is */
    double requests; /* or 0 */
};

/* Records the counters as metrics and as series, and flags what they put in doubt. */
void window_record(const struct window *window);
/* Records a count of ROLE's, and its share for each request. */
void window_record_count(const struct window *window, const char *role, const char *name, double count);
/* The role's name in a metric: all clients are "client". */
const char *window_role_name(const struct window_role *role);

#endif
