/* The views of `perfexp show`. */
#ifndef CMD_SHOW_SHOW_H
#define CMD_SHOW_SHOW_H

#include "cmd/listing.h"

struct show {
    struct arena *arena;
    struct listing listing;
    struct store *store;
    struct store_run run;
    const char *cell; /* the name of the one that was asked for, or NULL */
    int64_t trial;    /* likewise, or 0 */
    size_t trials_shown;
};

/* The run as a whole, or with `cell` that cell's trials and evidence. */
bool show_run(struct show *show, struct error *err);
/* The run's hosts, builds and warnings. */
bool show_setup(struct show *show, struct error *err);
/* All that is stored of `trial`. */
bool show_trial(struct show *show, struct error *err);
/* The logs of the builds and of the trials. */
bool show_logs(struct show *show, struct error *err);
/* The shell commands that give HOST, "server", "client" or a service's, the tunings of `cell`. */
bool show_script(struct show *show, const char *host, struct error *err);

/* "good", "failed" or "replaced". */
const char *show_outcome(const struct store_trial *trial);
/* For the views: the columns of a row of evidence, without its phase, and their cells. */
void show_evidence_columns(struct table *table);
void show_evidence_cells(struct table *table, const struct store_evidence *evidence);

#endif
