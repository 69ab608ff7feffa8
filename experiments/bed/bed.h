/* A station is one test bed in a run's hands: its hosts are reached, locked, tuned from cell to cell, and given back
 * as they were found. It knows nothing of the store: what is to be recorded goes to its listener. */
#ifndef EXPERIMENTS_BED_BED_H
#define EXPERIMENTS_BED_BED_H

#include "experiments/bed/local_files.h"
#include "experiments/builds/build.h"
#include "experiments/design/design.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"
#include "store/run.h"

/* Text lasts until the callback returns. Only `status` and `note` are required. */
struct station_listener {
    /* A slow step begins. */
    void (*status)(void *context, const char *text);
    /* A warning for the user and for the findings. It may come many times with the same words. */
    void (*note)(void *context, const char *text);
    /* HOST is "" for a fact of the test bed. */
    void (*fact)(void *context, const char *host, const char *name, const char *value);
    void (*build)(void *context, const struct store_build *build);
    /* What is found once for a whole run; NULL if KEY is unknown. The value lasts as long as the station. */
    const char *(*recall)(void *context, const char *key);
    void (*remember)(void *context, const char *key, const char *value);
    void *context;
};

/* What a host does in a trial. Where the load runs on the server's host, that host has two posts. */
struct post {
    struct host *host;
    struct journal *journal;
    const char *folder, *trial_folder, *files_folder;
    struct placement *placement; /* what its FILES_DIR holds now */
};

struct station_request {
    const struct plan *plan;
    const struct node *testbed;
    size_t pair;
    const char *purpose;     /* what another run is told of who has the hosts */
    struct builder *builder; /* with every source pinned */
    struct station_listener listener;
};

struct station {
    struct station_request request;
    struct arena arena;
    struct testbed testbed;
    const struct node *common; /* the first cell's settings, for those that no factor can change */
    /* These three go with testbed.hosts. */
    struct journal **journals;
    struct tuner **tuners;
    bool *rebooted; /* whether boot groups boot it */
    /* The server's, then each client's. */
    struct post *posts;
    size_t post_count;
    struct originals originals;
    bool one_machine; /* the load shares the server's kernel and network */
};

/* Reaches and locks the hosts, and reports their facts. After true, call station_close. */
bool station_open(struct station *station, const struct station_request *request, struct error *err);
/* For a host whose posts' folders have gone, as they do when it restores itself after a lock-out. */
bool station_remake_folders(struct station *station, const struct host *host, struct error *err);
/* Stores the round-trip time from each client to the server, and fails if the server's port is blocked. */
bool station_measure_distance(struct station *station, struct error *err);
/* Carries out `setup` and `setup_client`. */
bool station_set_up(struct station *station, struct error *err);
/* Makes the builds that a cell needs and looks for its load tool. *FAILURE is the first build that failed, or NULL. */
bool station_prepare_cell(struct station *station, const struct cell *cell, const struct build **failure,
                          struct error *err);
/* All of the above, for CELLS, or with none for the whole plan. A failed build is left to fail its own trials. */
bool station_prepare(struct station *station, const struct cell *cells, size_t count, struct error *err);
/* One build of a cell, which costs nothing once it is made. *BUILD is NULL if ROLE needs none. */
bool station_build(struct station *station, const struct post *post, const struct cell *cell,
                   const struct node *settings, enum build_role role, const struct build **build, struct error *err);

/* The key of a cell that tunes that one of testbed.hosts. */
const char *station_tune_section(size_t host_index);
/* Boots afresh, into the cell's kernel arguments, those hosts that the plan reboots. */
bool station_boot(struct station *station, const struct node *settings, struct error *err);
/* Brings every host to the cell's tunings. */
bool station_tune(struct station *station, const struct node *settings, const struct tuning_listener *listener,
                  struct error *err);
/* Notes each factor that, by the evidence so far, changes nothing on these hosts. */
void station_note_idle_factors(struct station *station);

void station_status(struct station *station, const char *format, ...) PRINTF_LIKE(2);
void station_note(struct station *station, const char *format, ...) PRINTF_LIKE(2);
/* station_status as a callback, whose context is the station. */
void station_pass_status(void *context, const char *text);
void station_report_facts(const struct station *station, const char *host, const struct facts *facts);

/* Restores and lets go of the hosts, whatever it returns. */
bool station_close(struct station *station, struct error *err);

#endif
