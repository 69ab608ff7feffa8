/* A bed is one test bed in a worker's hands: its hosts are reached, locked, tuned from cell to cell, and given back as
 * they were found. */
#ifndef EXPERIMENTS_BED_BED_H
#define EXPERIMENTS_BED_BED_H

#include "experiments/bed/files.h"
#include "experiments/builds/build.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"

struct bed_request {
    const struct plan *plan;
    const struct node *testbed;
    size_t index;            /* which of that test bed's `count` */
    const char *purpose;     /* what another run is told of who has the hosts */
    struct builder *builder; /* with every source pinned */
    struct listener listener;
};

struct bed_host {
    struct host *host;
    struct journal *journal;
    bool reboots;             /* at the start of each boot group */
    const char *folder;       /* holds TRIAL_DIR and each role's FILES_DIR */
    const char *trial_folder; /* TRIAL_DIR */
    struct placed_files files;
};

struct bed {
    const struct plan *plan;
    struct builder *builder;
    struct listener listener;
    struct arena arena;
    struct testbed testbed;
    struct bed_host *hosts; /* one for each of the test bed's */
    struct tuner **tuners;  /* one for each of those */
    size_t host_count;
    struct local_files local_files;
    struct certificates certificates;
    const char *left_units; /* those that a trial started and that still run, as "a.service on 'server'"; or NULL */
};

/* ---- bed.c ---- */

/* Reaches and locks the hosts, and reports their facts. After true, call bed_close. */
bool bed_open(struct bed *bed, const struct bed_request *request, struct error *err);
/* Restores and lets go of the hosts, whatever it returns. */
bool bed_close(struct bed *bed, struct error *err);
/* The roles of a resolved cell, with this test bed's clients. */
struct roles bed_roles(const struct bed *bed, const struct node *settings, struct arena *arena);
/* NULL only for a service in a cell that is not planned. */
struct bed_host *bed_host_of(const struct bed *bed, const struct role *role);
/* Empties TRIAL_DIR on every host, and brings each role's FILES_DIR to what the cell wants. */
bool bed_place_files(struct bed *bed, const struct deployments *deployments, struct arena *arena, struct error *err);

/* ---- prepare.c ---- */

/* Carries out each role's `setup`. */
bool bed_set_up(struct bed *bed, struct error *err);
/* Reports the round-trip time between the server's host and each other one. Fails if a port is blocked. */
bool bed_measure_network(struct bed *bed, struct error *err);
/* Puts each role of a cell on its host, with its build, which costs nothing once it is made. The variables are left to
 * the caller. *FAILURE says why the first build that failed did, or is NULL. */
bool bed_deploy(struct bed *bed, const struct cell *cell, const struct node *settings, size_t round,
                struct arena *arena, struct deployments *deployments, const char **failure, struct error *err);
/* Makes a cell's builds, as bed_deploy does, and looks for its load tool. */
bool bed_prepare_cell(struct bed *bed, const struct cell *cell, const char **failure, struct error *err);
/* All of the above, for CELLS, or with none for the whole plan. A failed build is left to fail its own trials. */
bool bed_prepare(struct bed *bed, const struct cell *cells, size_t count, struct error *err);

/* ---- units.c ---- */

/* What systemd runs on each host now. */
bool bed_list_units(struct bed *bed, struct arena *arena, const char ***units, struct error *err);
/* Notes each unit that has started since BEFORE was listed, and brings `left_units` up to date. */
bool bed_find_left_units(struct bed *bed, const char *const *before, struct arena *arena, struct error *err);

/* ---- tune.c ---- */

/* Boots afresh, into the cell's kernel arguments, those hosts that the plan reboots. */
bool bed_boot(struct bed *bed, const struct node *settings, struct error *err);
/* Brings every host to the tunings of all its roles. A clash between those is ERROR_INPUT. */
bool bed_tune(struct bed *bed, const struct node *settings, const struct tuning_listener *listener, struct error *err);
/* Notes each factor that, by the evidence so far, changes nothing on these hosts. */
void bed_note_idle_factors(struct bed *bed);

#endif
