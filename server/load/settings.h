/* What perfexp-load was asked for. */
#ifndef SERVER_LOAD_SETTINGS_H
#define SERVER_LOAD_SETTINGS_H

#include "server/load/mix.h"
#include "server/net/tls.h"

struct latency_goal {
    double percent;
    uint64_t limit_ns;
};

struct load_settings {
    struct url url;
    struct mix mix;
    struct tls_settings tls_settings;
    struct tls_context *tls; /* NULL without TLS; the reader of the settings closes it, whatever that returned */
    uint64_t timeout_ns;
    bool json;

    const char *probe; /* "tcp" or "http"; NULL for a load */
    size_t samples;

    const char *backend; /* or "auto" */
    cpu_set_t cpus;
    size_t threads, connections, pipeline;
    bool pin;
    uint64_t warmup_ns, duration_ns, step_ns;
    uint64_t requests; /* if not 0, in place of the duration */
    double rate;       /* 0 for a closed loop */
    bool poisson;
    uint64_t requests_per_connection; /* or 0 */
    uint64_t seed;
    double max_errors; /* a share of all outcomes */
    struct latency_goal *goals;
    size_t goal_count, slo_steps;

    bool announce, wait_signal;
    double start_at_s; /* since 1970, or 0 */
};

/* Ready for flags_parse. */
struct flags settings_flags(void);
bool settings_read(const struct flags *flags, struct load_settings *settings, struct arena *arena, struct error *err);

#endif
