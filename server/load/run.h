/* One load, on all its threads: connect, wait for the start, warm up, measure, and add up. */
#ifndef SERVER_LOAD_RUN_H
#define SERVER_LOAD_RUN_H

#include "server/load/settings.h"
#include "server/load/tally.h"

struct run {
    const struct load_settings *settings;
    struct address address;
    double rate;          /* 0 for a closed loop */
    bool first, last;     /* of this process's loads: the first waits for the start, and each announces its edge */
    const char *backend;  /* in force, once a load has begun */
    struct tls_facts tls; /* likewise */
    struct random seeds;  /* gives each load its own */
};

/* Fills TALLY, which starts empty, as far as the load got. Fails if it could not begin, or was interrupted; the
 * server's errors are only counted. */
bool run_load(struct run *run, struct tally *tally, struct error *err);
/* Fails if no answer was right, or there were more errors than the settings allow. */
bool run_judge(const struct load_settings *settings, const struct tally *tally, struct error *err);

#endif
