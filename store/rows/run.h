/* What the store knows of a run apart from its trials. Text marked with ? may be NULL. */
#ifndef STORE_ROWS_RUN_H
#define STORE_ROWS_RUN_H

#include "base/factor.h"
#include "store/rows/trial.h"

enum {
    STORE_MAX_FACTORS = 64
};

/* A cell for which every term holds is not allowed. */
struct store_exclusion {
    struct factor_term *terms;
    size_t count;
};

struct store_run {
    /* Fixed when the run is added. */
    const char *identity; /* the hash of what is measured */
    size_t shard, shards; /* 2 and 8 for --shard 2/8; else both 0 */
    const char *design;   /* ? for people: "first-and-last + ladder" */
    uint64_t seed;
    bool imported;  /* from a CSV file */
    size_t layouts; /* that its builds rotate through, or 0 */
    struct factor *factors;
    size_t factor_count;
    struct store_exclusion *exclusions;
    size_t exclusion_count;

    /* store_update_run changes these, and each factor's `about` and `cost`. */
    const char *name;
    const char *label;           /* ? */
    const char *about;           /* ? */
    const char *command;         /* the command line, quoted for a shell; it changes only with `rounds` */
    const char *matrix_path;     /* ? as given */
    const char *matrix_text;     /* ? as typed */
    const char *matrix_resolved; /* ? as JSON */
    const char *const *sets;     /* --set, as given */
    const char *const *withouts; /* --without, as given */
    size_t set_count, without_count;
    size_t rounds;    /* of the whole run, not of one shard; with auto_rounds, the most */
    bool auto_rounds; /* `rounds: auto` */
    const char *metric;
    const char *better;   /* ? "higher" or "lower" */
    const char *scale;    /* "log" or "linear" */
    double margin, alpha; /* shares */

    /* Set by the store. */
    int64_t id;          /* its number in the file, from 1 */
    const char *uid;     /* random, so it tells runs apart across files */
    const char *version; /* of the perfexp that began it */
    bool finished;
    double started_s, ended_s; /* since 1970; ended_s is 0 until it is finished */
    size_t first_rounds;       /* less than `rounds` if the run was extended */
    size_t most_rounds;        /* that it was ever given */
    size_t extensions;         /* how often that grew */
    size_t planned_cells;
    const char *failure;   /* ? what ended it unfinished, unless that was an interrupt */
    const char *set_aside; /* ? why it is */
};

/* What a ref or an image's name stood for. */
struct store_source {
    const char *kind;    /* "git" or "image" */
    const char *name;    /* the repository, or the image */
    const char *ref;     /* "" for an image */
    const char *id;      /* the commit, or the digest */
    const char *subject; /* the commit's, or "" */
};

struct store_aside {
    int64_t trial;
    const char *reason;
};

struct store_fact {
    const char *testbed; /* NULL is "" */
    const char *host;    /* NULL or "" for a fact of the test bed, such as the round-trip time */
    const char *name, *value;
};

struct store_build {
    const char *testbed; /* NULL is "" */
    const char *host;
    const char *key;      /* the cache key */
    const char *role;     /* "server", "load", or a service's name */
    const char *cell;     /* ? the first cell that needs it */
    const char *compiler; /* ? */
    const char *flags;    /* ? */
    const char *hash;     /* ? of the binary */
    const char *cause;    /* ? why it failed */
    const char *log;      /* ? */
};

/* The trials that failed in one cell for one cause. */
struct store_failure {
    const char *cell, *cause;
    size_t count;
    int64_t first_trial;
};

/* The trials that carry one flag, with the first one's detail. */
struct store_flag_total {
    struct store_flag flag;
    size_t count;
};

#endif
