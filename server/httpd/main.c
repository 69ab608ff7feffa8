/* perfexp-server. server/contract/server.h describes its command line and what it prints. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/text.h"
#include "server/contract/server.h"
#include "server/httpd/pool.h"
#include "server/httpd/seccomp.h"
#include "server/net/flags.h"
#include "server/net/json.h"
#include "server/net/scan.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

/* The compiler tells only whether it optimises. build.sh adds the level, and whether it links with LTO. */
#if !defined(__OPTIMIZE__)
#define OPTIMIZATION "-O0"
#elif defined(PERFEXP_OPTIMIZATION)
#define OPTIMIZATION PERFEXP_OPTIMIZATION
#else
#define OPTIMIZATION "on"
#endif
#ifndef PERFEXP_LTO
#define PERFEXP_LTO "unknown"
#endif

static const struct schema own_rows[] = {
    {"port", SCHEMA_INTEGER, "The TCP port; with 0 the kernel chooses one.", "8080", .min = 0, .max = 65535},
    {"address", SCHEMA_TEXT, .help = "The one address to listen on, in place of all."},
    {"identity", SCHEMA_TEXT, "What " SERVER_IDENTITY_PATH " answers.", .fallback = "perfexp-server"},
    {"cert", SCHEMA_TEXT, .help = "With tls: the PEM file of its certificate, in place of $TLS_CERT."},
    {"key", SCHEMA_TEXT, .help = "With tls: the PEM file of its private key, in place of $TLS_KEY."},
    {"ca", SCHEMA_TEXT, .help = "With verify-client: the PEM file of the clients' CA; by default its own certificate."},
    {0},
};

static bool read_tls(const struct flags *flags, struct server_settings *settings, struct error *err)
{
    static const char *const dependent[][2] = {{"cert", "tls"}, {"key", "tls"}, {"ca", "verify_client"}};
    for (size_t i = 0; i < COUNT_OF(dependent); i++)
        if (flags_given(flags, dependent[i][0]) && !flags_switch(flags, dependent[i][1]))
            return error_input(err, "'%s' has no effect without '%s'", dependent[i][0], dependent[i][1]);
    for (const char *const *name = server_tls_options; *name; name++)
        if (flags_given(flags, *name) && !flags_switch(flags, "tls"))
            return error_input(err, "'%s' has no effect without 'tls'", *name);
    if (!flags_switch(flags, "tls"))
        return true;
    const char *cert = flags_given(flags, "cert") ? flags_text(flags, "cert") : getenv("TLS_CERT");
    settings->tls_settings = (struct tls_settings){
        .serves = true,
        .cert = cert,
        .key = flags_given(flags, "key") ? flags_text(flags, "key") : getenv("TLS_KEY"),
        .verifies = flags_switch(flags, "verify_client"),
        .ca = flags_given(flags, "ca") ? flags_text(flags, "ca") : cert,
        .resumption = flags_switch(flags, "resumption"),
        .offloads = flags_switch(flags, "ktls"),
    };
    if (!cert || !settings->tls_settings.key)
        return error_input(err, "--tls needs --cert and --key, or $TLS_CERT and $TLS_KEY; make both with: openssl req "
                                "-x509 -newkey rsa -noenc -subj /CN=localhost -out cert.pem -keyout key.pem");
    return tls_context_open(&settings->tls_settings, &settings->tls, err);
}

static bool read_settings(const struct flags *flags, struct server_settings *settings, struct error *err)
{
    *settings = (struct server_settings){
        .address = flags_text(flags, "address"),
        .identity = flags_text(flags, "identity"),
        .backend = flags_text(flags, "backend"),
        .port = (uint16_t)flags_number(flags, "port"),
        .workers = (size_t)flags_number(flags, "threads"),
        .busy_poll_us = (unsigned)ceil(flags_number(flags, "busy_poll") * 1e6 - 1e-6),
        .processes = text_equal(flags_text(flags, "model"), "processes"),
        .read_write = text_equal(flags_text(flags, "syscalls"), "read-write"),
        .idle_thread = flags_switch(flags, "idle_thread"),
        .pin = flags_switch(flags, "pin"),
        .steer = flags_switch(flags, "steer"),
        .seccomp = flags_switch(flags, "seccomp"),
    };
    if (strlen(settings->identity) > ANSWER_IDENTITY_BYTES)
        return error_input(err, "--identity is too long; give at most %d bytes", ANSWER_IDENTITY_BYTES);
    if (!system_cpus(&settings->cpus, err))
        return false;
    if (settings->workers == 0)
        settings->workers = (size_t)CPU_COUNT(&settings->cpus);
    return read_tls(flags, settings, err);
}

static const char *on_off(bool on)
{
    return on ? "on" : "off";
}

static void print_line(struct buffer *object)
{
    printf("%s}\n", object->data);
    fflush(stdout);
    buffer_release(object);
}

/* A switch that could not be put in force, or did not read back, has stopped the server before this. */
static void print_ready(const struct pool *pool, bool seccomp_inherited, struct arena *arena)
{
    const struct server_settings *settings = pool->settings;
    const struct loop *loop = &pool->slots[0].worker.loop;
    const char *const facts[][2] = {
        {"port", arena_printf(arena, "%u", pool->port)},
        {"backend", loop_backend_name(loop)},
        {"threads", arena_printf(arena, "%zu", settings->workers)},
        {"model", settings->processes ? "processes" : "threads"},
        {"syscalls", loop->settings.read_write ? "read-write" : "recv-send"},
        {"idle_thread", on_off(settings->idle_thread)},
        {"pin", on_off(settings->pin)},
        {"steer", on_off(settings->steer)},
        {"busy_poll", arena_printf(arena, "%uus", loop->busy_poll_us)},
        {"seccomp", on_off(settings->seccomp)},
        {"tls", on_off(settings->tls)},
        {"cpus", cpus_format(arena, &settings->cpus)},
        {"seccomp_inherited", on_off(seccomp_inherited)},
        {"compiler", text_trim(arena_text(arena, COMPILER))},
        {"optimization", OPTIMIZATION},
        {"lto", PERFEXP_LTO},
        {"scanner", SCAN_NAME},
    };
    struct buffer line = {0};
    buffer_add_text(&line, SERVER_READY_PREFIX);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        json_add_text(&line, facts[i][0], facts[i][1]);
    if (settings->tls) {
        json_add_text(&line, "ktls", on_off(settings->tls_settings.offloads));
        json_add_text(&line, "resumption", on_off(settings->tls_settings.resumption));
        json_add_text(&line, "verify_client", on_off(settings->tls_settings.verifies));
        json_add_text(&line, "tls_library", tls_library());
    }
    print_line(&line);
}

static const char *share_text(struct arena *arena, uint64_t part, uint64_t whole)
{
    return arena_printf(arena, "%.3f", whole ? (double)part / (double)whole : 0);
}

static void print_stopped(const struct pool *pool, struct arena *arena)
{
    uint64_t connections = 0, requests = 0, on_own_cpu = 0, through_napi = 0, handshakes = 0, resumed = 0, failed = 0;
    for (size_t i = 0; i < pool->settings->workers; i++) {
        struct worker_counts *counts = &pool->slots[i].worker.counts;
        on_own_cpu += counts->on_own_cpu;
        through_napi += counts->through_napi;
        connections += counts->connections;
        requests += counts->requests;
        handshakes += counts->handshakes;
        resumed += counts->resumed;
        failed += counts->failed_handshakes;
    }
    struct buffer line = {0};
    buffer_add_text(&line, SERVER_STOPPED_PREFIX);
    json_add_text(&line, "connections", arena_printf(arena, "%" PRIu64, connections));
    json_add_text(&line, "requests", arena_printf(arena, "%" PRIu64, requests));
    json_add_text(&line, "incoming_cpu_share", share_text(arena, on_own_cpu, connections));
    json_add_text(&line, "napi_share", share_text(arena, through_napi, connections));
    if (pool->settings->tls) {
        json_add_text(&line, "handshakes", arena_printf(arena, "%" PRIu64, handshakes));
        json_add_text(&line, "resumed", arena_printf(arena, "%" PRIu64, resumed));
        json_add_text(&line, "failed_handshakes", arena_printf(arena, "%" PRIu64, failed));
    }
    print_line(&line);
}

static bool serve(const struct flags *flags, struct arena *arena, struct error *err)
{
    /* Other threads use these until the process ends. */
    static struct server_settings settings;
    static struct pool pool;
    bool seccomp_inherited = seccomp_active();
    if (!read_settings(flags, &settings, err) || !system_prepare(err) || (settings.seccomp && !seccomp_install(err)) ||
        !pool_launch(&pool, &settings, err))
        return false;
    print_ready(&pool, seccomp_inherited, arena);
    if (!pool_serve(&pool, err))
        return false;
    print_stopped(&pool, arena);
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct arena arena = {0};
    struct error err;
    struct flags flags = {
        .usage = "Usage: perfexp-server [FLAG]...\n"
                 "Serves /json, /plaintext and /bytes/N over HTTP/1.1, until SIGTERM or SIGINT.",
        .tables = (const struct schema *const[]){own_rows, server_option_rows, NULL},
    };
    bool ok = flags_parse(&flags, argv, &arena, &err) && (flags.answer || serve(&flags, &arena, &err));
    if (ok && flags.answer)
        fputs(flags.answer, stdout);
    fflush(stdout);
    /* Workers may still be running, so exit handlers must not. */
    _exit(ok ? 0 : system_report(&err));
}
