/* One worker: a listener, an event loop, and the connections that it accepts. */
#ifndef SERVER_HTTPD_WORKER_H
#define SERVER_HTTPD_WORKER_H

#include <stdatomic.h>

#include "server/httpd/answer.h"
#include "server/httpd/settings.h"
#include "server/net/loop.h"

/* Only the worker writes these. The first worker reads them all at the end, while the others still run. */
struct worker_counts {
    _Atomic uint64_t connections, requests, on_own_cpu, through_napi;
    _Atomic uint64_t handshakes, resumed, failed_handshakes;
};

struct worker {
    const struct server_settings *settings;
    int listener;
    size_t cpu;
    struct worker_counts counts;
    bool complained;
    struct site site;
    struct loop loop;
};

/* Call both on the worker's own thread, with the first three members set. */
bool worker_open(struct worker *worker, struct error *err);
/* Serves until system_stop. */
bool worker_loop(struct worker *worker, struct error *err);

#endif
