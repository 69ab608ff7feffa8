/* What perfexp-server was asked for. server/contract/server.c says what each option means. */
#ifndef SERVER_HTTPD_SETTINGS_H
#define SERVER_HTTPD_SETTINGS_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/net/tls.h"

struct server_settings {
    const char *address; /* NULL for all */
    const char *identity, *backend;
    uint16_t port;
    size_t workers;
    cpu_set_t cpus; /* worker N belongs to the Nth of these, wrapping round */
    unsigned busy_poll_us;
    bool processes, read_write, idle_thread, pin, steer, seccomp;
    struct tls_settings tls_settings;
    struct tls_context *tls; /* NULL without TLS */
};

#endif
