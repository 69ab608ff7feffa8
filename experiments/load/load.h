/* A cell's load: a tool from the table in tool.c, or the user's `load.command`, run on the clients.
 *
 * CELL is always one resolved cell, with `load` as the user gave it. The defaults are filled in here, because a key
 * that was typed must be told from one that was not. */
#ifndef EXPERIMENTS_LOAD_LOAD_H
#define EXPERIMENTS_LOAD_LOAD_H

#include "experiments/builds/build.h"
#include "store/rows/trial.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema load_rows[];

/* Refuses keys that the tool cannot honour or that contradict one another, a header's secret that `secrets` does not
 * list, a `metric` that the tool cannot report, and results from several clients that cannot be merged.
 * METRIC is as in a request. Touches no host. */
void load_check(const struct matrix *matrix, const struct node *cell, const char *metric, size_t client_count,
                struct problems *problems);
/* Warm-up and measuring together, or a negative number where that is unknown. */
double load_planned_s(const struct node *cell);
/* The measured window alone; negative unless it is one run of a known duration. */
double load_planned_window_s(const struct node *cell);
/* The default of `deadlines.load`. */
double load_default_deadline_s(const struct node *cell);

/* A copy of CELL whose load takes about a second at most and gives no warnings, to see that it works. A `load.command`
 * stays as it is. */
const struct node *load_shortened(struct arena *arena, const struct node *cell);

/* The files that the load needs on a client, as that role's `files` would name them. LOAD may be NULL. */
struct node *load_client_files(const struct node *load, struct arena *arena);
/* The URL of PATH at ADDRESS, which may be one of IPv6. */
const char *load_url(bool https, const char *address, int port, const char *path, struct arena *arena);
/* Quoted flags, each after a space, with which perfexp-load on CLIENT can probe the server or a service over TLS. */
const char *load_probe_flags(const struct deployment *client, bool of_server, struct arena *arena);

enum load_moment {
    LOAD_WARMED_UP,     /* no load runs, and none will until the callback returns */
    LOAD_WINDOW_OPENS,  /* with several clients: when the first opens its window */
    LOAD_WINDOW_CLOSES, /* ... and when the last closes it */
};

/* When the window will be, counted from half of `slow_link_s` after now: by then a script sent now has reached any
 * host. */
struct load_schedule {
    double opens_s;
    double closes_s; /* 0 if that is unknown */
};

struct load_request {
    const struct node *cell;
    const struct deployment *clients;
    size_t client_count;
    const char *address; /* the server's, as the clients reach it */
    int port;
    const char *probe;  /* perfexp-load on the first client; NULL only without TLS */
    uint64_t seed;      /* of all that the load leaves to chance */
    const char *metric; /* the matrix's, if it is the load's to report; may be a pattern such as '*.rps', or NULL */
    double max_errors;  /* as a share of the requests */
    bool rate_swept;    /* so going beyond what the server can do is meant, and its timeouts are no failure */
    double deadline_s;
    bool pause_after_warmup; /* LOAD_WARMED_UP is wanted; without it, warm-up may run straight into the window */
    /* May run scripts on any host. False ends the load with that error. */
    bool (*on_moment)(void *context, enum load_moment moment, struct error *err);
    /* Over a slow link, word of a window that opens in the middle of a load would come too late. The load then waits at
     * a gate, and this is called as it is let go. It must not wait for a host. */
    bool (*on_schedule)(void *context, struct load_schedule schedule, struct error *err);
    double slow_link_s; /* its round trip, or 0 */
    void *context;
    const struct listener *listener;
};

struct load_result {
    struct store_metric *metrics;
    size_t metric_count;
    struct store_artefact *artefacts; /* raw: the caller masks secrets */
    size_t artefact_count;
    struct store_evidence *evidence; /* what the tool says was in force, such as its backend */
    size_t evidence_count;
    struct store_flag *flags;
    size_t flag_count;
    struct store_series *series;
    size_t series_count;
    /* The trial's cause unless a hook or a service prints the request's `metric`; NULL if the load reported it. */
    const char *metric_lacking;
    double requests; /* answered inside the window, or 0 if unknown */
};

/* Warms up, measures, and leaves nothing running. RESULT, in ARENA, holds the artefacts even on false, but then no
 * metrics; ERROR_FAILED is the trial's cause. */
bool load_run(struct arena *arena, const struct load_request *request, struct load_result *result, struct error *err);

/* Whether the client has its tool, with the cure if not: for `check`, and before a run's first trial. */
bool load_find_tool(const struct deployment *client, struct error *err);

#endif
