/* A cell's `load` section with its defaults filled in. */
#ifndef EXPERIMENTS_LOAD_SETTINGS_H
#define EXPERIMENTS_LOAD_SETTINGS_H

#include "base/problems.h"

struct load_settings {
    const struct node *typed; /* the section, or NULL */
    const struct tool *tool;
    bool own_server; /* the load goes to perfexp-server */
    bool https;
    bool brief;          /* cut short, to see only that it works */
    int64_t connections; /* these three are over all clients */
    int64_t requests;    /* 0 to run for duration_s */
    double rate;         /* 0 for a closed loop */
    int64_t threads;     /* on each client; 0 for one on each CPU */
    int64_t pipeline;
    double warmup_s, duration_s;
    double warmup_limit_s;           /* of `warmup: auto`, for which warmup_s is the least that it takes; else 0 */
    double timeout_s;                /* 0 for the tool's own */
    int64_t requests_per_connection; /* or 0 */
    bool pin, poisson;
    const char *method, *path;
    const char *cpus, *backend;                                   /* or NULL */
    const struct node *body, *headers, *mix, *tests, *slo, *args; /* or NULL */
};

/* The result shares CELL's memory. */
struct load_settings load_settings_of(const struct node *cell);
/* Where KEY was typed, or else where the section is. */
struct place load_place(const struct load_settings *settings, const char *key);
/* The index in `args` of the word that gives FLAG, alone or with a value joined to it; -1 if there is none. */
int load_argument_index(const struct load_settings *settings, const char *flag);
/* For a tool that counts in whole seconds: refuses any other `duration` or `timeout`. */
void load_check_whole_seconds(const struct load_settings *settings, struct problems *problems);

#endif
