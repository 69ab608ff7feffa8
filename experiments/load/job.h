/* One trial's load while it runs: each client's part of it, and what the tools use to run and to report. */
#ifndef EXPERIMENTS_LOAD_JOB_H
#define EXPERIMENTS_LOAD_JOB_H

#include "experiments/load/reading.h"
#include "experiments/load/settings.h"
#include "remote/host/host.h"

/* Where a tool that is given `body` finds it, in its working folder. */
#define BODY_FILE ".perfexp-body"

/* One run of the tool. */
struct phase {
    bool measured;  /* otherwise it is thrown away, and has no window */
    bool in_search; /* one of several in a window, whose edges are told by the search */
    double warmup_s, duration_s;
    int64_t requests; /* over all clients, in place of the duration; or 0 */
};

struct job_client {
    const struct deployment *deployment;
    struct host *host;
    size_t index;
    const char *program; /* the tool's path there */
    size_t cpu_count;
    int64_t connections, threads;
    double rate;
    struct variables variables;

    /* Of the current phase. */
    struct buffer command;
    bool compound; /* the command is more than a program and its words */
    const struct process_run *run;
    struct reading reading;
    struct buffer output;  /* for the tool's on_line to keep more than the cap does */
    const char *complaint; /* the first fault that the tool's on_line found */
};

struct job {
    struct arena *arena;
    const struct load_request *request;
    struct load_result *result;
    struct load_settings settings;
    const char *url;
    double deadline_at_s;
    struct job_client *clients;
    size_t client_count;
    double warmed_s;  /* by `warmup: auto` */
    size_t phases;    /* that have run */
    bool gated;       /* see job_run */
    void *tool_state; /* for what the tool's `prepare` finds */
};

/* Shares the load among the clients. */
void job_init(struct job *job, struct arena *arena, const struct load_request *request, struct load_result *result);
/* Shares RATE among the clients; 0 is a closed loop. */
void job_set_rate(struct job *job, double rate);
/* The part of TOTAL that falls to CLIENT. */
int64_t job_part(const struct job *job, const struct job_client *client, int64_t total);

/* Runs each client's command to its end, releases the command, and sets the client's `run`. How a command ended is left
 * to the caller; its output replaces any earlier artefacts.
 *
 * Several clients, or one behind a slow link, start at a gate: each prints LOAD_READY_LINE and waits for SIGUSR1, which
 * all are sent once all wait. A tool that `waits_at_gate` does so itself, once it has connected; the others are held
 * back by the shell. */
bool job_run(struct job *job, const struct phase *phase, struct error *err);
/* Has the tool write each client's command, runs them, and has it read how they went. */
bool job_run_phase(struct job *job, const struct phase *phase, struct error *err);
/* The readings of all clients as one. */
struct reading job_total(const struct job *job);
/* Fails, with the tool's last words, unless the client's run exited with 0. */
bool job_exited_well(const struct job *job, const struct job_client *client, struct error *err);

/* These add to the client's command: one quoted word, which is formatted as by printf; */
void client_word(struct job_client *client, const char *format, ...) PRINTF_LIKE(2);
/* `-H 'Name: value'` for each header that is no secret; */
void client_plain_headers(const struct job *job, struct job_client *client);
/* and the words of `args`. */
void client_arguments(const struct job *job, struct job_client *client);
/* WORD with $BUILD_DIR, $FILES_DIR and $TRIAL_DIR filled in. */
const char *client_expand(const struct job *job, const struct job_client *client, const char *word);
/* Puts TEXT in the client's trial folder as the file NAME. */
bool client_place(const struct job *job, const struct job_client *client, const char *name, const char *text,
                  struct error *err);

/* A note, which should have the same words in every trial. */
void job_warn(struct job *job, const char *format, ...) PRINTF_LIKE(2);
/* A doubt about this trial, with its detail. */
void job_flag(struct job *job, const char *name, const char *format, ...) PRINTF_LIKE(3);
void job_evidence(struct job *job, const struct job_client *client, const char *setting, const char *wanted,
                  const char *observed);
void job_artefact(struct job *job, const char *name, const char *text);

#endif
