/* Whether a host has a cell's tunings. It is only read. */
#ifndef EXPERIMENTS_PRODUCTION_VERIFY_H
#define EXPERIMENTS_PRODUCTION_VERIFY_H

#include "experiments/production/settings.h"
#include "experiments/record/record.h"
#include "remote/host/host.h"

enum verify_status {
    VERIFY_SAME,
    VERIFY_DIFFERS,
    VERIFY_UNKNOWN, /* a table of rules is there, but the run never read the cell's own */
};

struct verified {
    const char *setting, *wanted, *observed;
    enum verify_status status;
    const char *why; /* a sentence, where the two values do not say it all; or NULL */
};

/* What to expect of the hosts of one role. */
struct expectation {
    struct cell_settings settings;
    const char **measured; /* for each setting: how the run's trials read it back, or NULL */
};

/* ROLE is one that the cell has. RECORD is the run of MATRIX. */
bool verify_expect(const struct matrix *matrix, const struct cell *cell, const char *role, const struct record *record,
                   struct arena *arena, struct expectation *expected, struct error *err);
/* Gives one result for each tuning. */
bool verify_host(struct host *host, const struct expectation *expected, struct arena *arena, struct verified **results,
                 size_t *count, struct error *err);

#endif
