/* One trial, as a run hands it in and readers get it back. Arrays may be grown with ARENA_PUSH. */
#ifndef STORE_ROWS_TRIAL_H
#define STORE_ROWS_TRIAL_H

#include <stdint.h>

#include "base/artefact.h"
#include "base/buffer.h"
#include "store/rows/series.h"

enum store_purpose {
    STORE_MEASURE, /* only these reach the view `results` and the analysis */
    STORE_PILOT,
    STORE_PROFILE,
};

struct store_cell {
    const char *name;       /* "o3=on,reno=off"; it identifies the cell within its run */
    const uint16_t *levels; /* for each of the run's factors, an index into its levels */
    size_t level_count;
};

struct store_metric {
    const char *name;
    double value; /* finite */
    /* A host's counter, or what a hook or a service printed. A pattern takes it only if it matches no other kind. */
    bool secondary;
};

/* The phase of a tuning that the trial before had and this one lacks, and what is added to its name. */
#define EVIDENCE_UNDONE "undone"
#define EVIDENCE_NOT_SET " (not set)"

struct store_evidence {
    const char *host;  /* "server", "client", "client-2" */
    const char *phase; /* such as "apply", "before" and "after" */
    const char *setting;
    const char *wanted, *observed; /* either may be NULL */
    const char *status;
};

/* A doubt about a trial that changes no number, such as "client-bound" or "throttled". */
struct store_flag {
    const char *name;
    const char *detail; /* or NULL */
};

struct store_boot {
    const char *host, *id;
};

struct store_artefact {
    const char *name; /* see base/artefact.h */
    const char *bytes;
    size_t length;
};

/* A trial's slot is its purpose, round, cell and repeat. A later trial in a slot is the next attempt, and replaces
 * the one before it. Of two metrics, flags, boots or artefacts with one name, the later is kept. */
struct store_trial {
    enum store_purpose purpose;
    size_t round; /* from 1; 0 for a trial outside any round */
    struct store_cell cell;
    size_t repeat;       /* usually 0; tells apart trials of one cell in one round, such as a pilot's two labels */
    const char *testbed; /* which test bed ran it, by the name under which its facts are stored; NULL is "" */
    double started_s;    /* clock_wall_s, or 0 if unknown */
    double duration_s;
    const char *cause; /* why it failed, or NULL. A failed trial's metrics and series are not stored */

    struct store_metric *metrics;
    struct store_evidence *evidence;
    struct store_flag *flags;
    struct store_boot *boots;
    struct store_artefact *artefacts;
    struct store_series *series;
    size_t metric_count, evidence_count, flag_count, boot_count, artefact_count, series_count;

    /* Set by the store. */
    int64_t id;     /* unique in the file */
    size_t attempt; /* from 1 */
    bool replaced;
};

#endif
