/* What a thread, or a whole load, has counted. `struct tally tally = {0}` is empty. */
#ifndef SERVER_LOAD_TALLY_H
#define SERVER_LOAD_TALLY_H

#include "base/histogram.h"

enum load_error {
    LOAD_ERROR_CONNECT,
    LOAD_ERROR_CLOSED, /* the connection ended before the answer did */
    LOAD_ERROR_TIMEOUT,
    LOAD_ERROR_STATUS,
    LOAD_ERROR_BODY,
    LOAD_ERROR_MALFORMED,
    LOAD_ERROR_TLS,
    LOAD_ERROR_KINDS,
};

enum {
    TALLY_ERROR_BYTES = 256
};

extern const char *const load_error_names[LOAD_ERROR_KINDS];

/* With --step, a "second" is as long as that. */
struct tally_second {
    uint64_t requests, errors;
    uint64_t p50_ns, p99_ns; /* only in a whole load's tally; 0 if nothing was timed */
};

/* The part of a tally that one entry of a mix has. */
struct tally_entry {
    const char *name;
    uint64_t requests, late, errors;
    struct histogram latency;
};

struct tally {
    uint64_t requests; /* right answers within the window */
    uint64_t late;     /* right answers that were still owed at its end */
    uint64_t errors[LOAD_ERROR_KINDS];
    uint64_t warmup_errors, received_bytes, reconnects, resent;
    uint64_t duration_ns;
    uint64_t last_late_ns; /* when the last late answer came, from the window's start */
    uint64_t cpu_ns;
    double busiest_share; /* of one CPU, by one thread */
    struct tally_second *by_second;
    size_t seconds;
    char first_error[TALLY_ERROR_BYTES];
    bool suggests_tls;           /* an error did */
    struct histogram latency;    /* of right answers, late ones too, and of timeouts at their age */
    struct tally_entry *entries; /* of a mix */
    size_t entry_count;
    uint64_t resumed;                    /* of the handshakes */
    struct histogram connect, handshake; /* of connections made within the window: TCP's part, and the whole */
};

/* DETAIL is the errno of a failed or closed connection, the failure of TLS, or the wrong status. */
void tally_add_error(struct tally *tally, enum load_error kind, int detail, uint64_t count);
void tally_add_entry(struct tally *tally, const char *name);
/* Makes `by_second` reach at least SECONDS. */
void tally_reach_second(struct tally *tally, size_t seconds);
void tally_merge(struct tally *into, const struct tally *other);
uint64_t tally_errors(const struct tally *tally);
/* Errors as a share of all outcomes. */
double tally_error_share(const struct tally *tally);
/* COUNT for each second of its duration. */
double tally_rate(const struct tally *tally, uint64_t count);
double tally_rps(const struct tally *tally);
/* Leaves it empty. */
void tally_release(struct tally *tally);

/* Whether a TLS port might answer a plain request that way. */
bool load_error_suggests_tls(enum load_error kind, int detail);
/* Words for an error, as first_error has them. */
void load_error_describe(char *text, size_t size, enum load_error kind, int detail);

#endif
