#include "server/load/settings.h"

#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "server/contract/load.h"

#define WEEK_S (7 * 24 * 3600)

static const struct schema thread_counts[] = {
    {.type = SCHEMA_INTEGER, .min = 1, .max = LOAD_MAX_THREADS},
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"auto", NULL}},
    {0},
};

static const struct schema load_rows[] = {
    {"threads", SCHEMA_EITHER, "Threads; auto is one for each CPU, and no more than the connections.", "auto",
     .rows = thread_counts},
    {"connections", SCHEMA_INTEGER, "Connections, in all.", "64", .min = 1, .max = LOAD_MAX_CONNECTIONS},
    {"duration", SCHEMA_DURATION, "The length of the measured window.", "10s", .min = 1e-6, .max = WEEK_S},
    {"requests", SCHEMA_INTEGER, "Measure this many requests, in place of a duration.", .min = 1, .max = 1e15},
    {"warmup", SCHEMA_DURATION, "Load that comes before the window and is not counted.", "0", .max = WEEK_S},
    {"step", SCHEMA_DURATION, "The time that each value of rps_by_second and its like covers.", "1s", .min = 1,
     .max = WEEK_S},
    {"pipeline", SCHEMA_INTEGER, "Requests that a connection sends together before it waits for their answers.", "1",
     .min = 1, .max = LOAD_MAX_PIPELINE},
    {"rate", SCHEMA_NUMBER, "Requests a second, each timed from when it was due: an open loop.", .min = 0.001,
     .max = 1e9},
    {"arrivals", SCHEMA_CHOICE, "Whether an open loop's requests fall due at even intervals, or at random.", "even",
     .choices = (const char *const[]){"even", "poisson", NULL}},
    {"requests_per_connection", SCHEMA_INTEGER, "Replace each connection after this many requests.", .min = 1,
     .max = 1e15},
    {"entry", SCHEMA_TEXT, .help = "Starts an entry of a mix, by its name. The request flags that follow are its own."},
    {"seed", SCHEMA_INTEGER, "Fixes the choice of entries, the order of paths, and random arrivals.", "1", .max = 1e15},
    {"slo", SCHEMA_TEXT, .help = "Search for the highest rate that meets a goal such as p99=1ms. May be repeated."},
    {"slo_steps", SCHEMA_INTEGER, "The most rates that the search tries.", "10", .min = 1, .max = 64},
    {"max_errors", SCHEMA_PERCENT, "Fail with more errors than this. For --slo it is 0.1% unless given.", .max = 1},
    {"backend", SCHEMA_CHOICE, "How threads wait for their sockets; auto is io_uring where it works.", "auto",
     .choices = (const char *const[]){"auto", "epoll", "io_uring", NULL}},
    {"pin", SCHEMA_SWITCH, "Pin each thread to one of the allowed CPUs, in turn.", .fallback = "off"},
    {"announce", SCHEMA_SWITCH, "Print a line at each edge of the window.", .fallback = "off"},
    {"start_at", SCHEMA_NUMBER, "Connect, then wait until this many seconds since 1970.", .min = 1, .max = 1e10},
    {"wait_signal", SCHEMA_SWITCH, "Connect, print " LOAD_READY_LINE ", then wait for SIGUSR1.", .fallback = "off"},
    {0},
};

static const struct schema request_rows[] = {
    {"method", SCHEMA_TEXT, "The request's method.", .fallback = "GET"},
    {"path", SCHEMA_TEXT, .help = "The path and query, in place of the URL's."},
    {"path_file", SCHEMA_TEXT, .help = "A file with a path on each line; requests take them in turn, shuffled."},
    {"weight", SCHEMA_NUMBER, "An entry's share of the requests, against the others' weights.", "1", .min = 1e-9,
     .max = 1e9},
    {"header", SCHEMA_TEXT, .help = "A header, as 'Name: value'. May be repeated."},
    {"secret_header", SCHEMA_TEXT, .help = "A header whose value is in the environment, as Name=VARIABLE."},
    {"body", SCHEMA_TEXT, .help = "The request's body."},
    {"body_file", SCHEMA_TEXT, .help = "A file that holds the request's body."},
    {"expect", SCHEMA_TEXT, .help = "The body that a right answer has."},
    {"expect_status", SCHEMA_INTEGER, "The status that a right answer has, in place of any 2xx.", .min = 200,
     .max = 999},
    {0},
};

static const struct schema tls_rows[] = {
    {"ca", SCHEMA_TEXT, .help = "A PEM file to verify the server against, in place of the system's authorities."},
    {"insecure", SCHEMA_SWITCH, "Do not verify the server's certificate.", .fallback = "off"},
    {"tls_version", SCHEMA_CHOICE, "The one version of TLS that is offered.",
     .choices = (const char *const[]){"1.2", "1.3", NULL}},
    {"ciphers", SCHEMA_TEXT, .help = "The ciphers that are offered, by OpenSSL's names, between colons."},
    {"groups", SCHEMA_TEXT, .help = "The groups that are offered for the key exchange, such as X25519:P-256."},
    {"sni", SCHEMA_TEXT, .help = "The server's name, in place of the URL's host: for TLS, and for the Host header."},
    {"resumption", SCHEMA_SWITCH, "A new connection resumes the session of the one that it replaces.",
     .fallback = "off"},
    {"cert", SCHEMA_TEXT, .help = "A PEM file with a client certificate."},
    {"key", SCHEMA_TEXT, .help = "A PEM file with that certificate's private key."},
    {0},
};

static const struct schema common_rows[] = {
    {"timeout", SCHEMA_DURATION, "How long an answer or a connection may take; for a probe, all attempts.", "2s",
     .min = 1e-6, .max = WEEK_S},
    {"format", SCHEMA_CHOICE, "The form of the result.", "text",
     .choices = (const char *const[]){"text", "json", NULL}},
    {"probe", SCHEMA_CHOICE, "Send no load: retry until a connection is made, or a right answer comes.",
     .choices = (const char *const[]){"tcp", "http", NULL}},
    {"samples", SCHEMA_INTEGER, "Handshakes of which a probe reports the quickest.", "1", .min = 1, .max = 10000},
    {0},
};

struct flags settings_flags(void)
{
    static const struct schema *const tables[] = {load_rows, request_rows, tls_rows, common_rows, NULL};
    static const struct flag_letter letters[] = {
        {'t', "threads"}, {'c', "connections"}, {'d', "duration"}, {'H', "header"}, {'R', "rate"}, {0},
    };
    return (struct flags){
        .usage = "Usage: perfexp-load [FLAG]... URL\nLoads an HTTP/1.1 server, and reports throughput and latency.",
        .tables = tables,
        .letters = letters,
        .takes_operand = true,
    };
}

static bool refuse_rows(const struct flags *flags, const struct schema *rows, const char *mode, struct error *err)
{
    for (; rows->name; rows++) {
        if (flags_given(flags, rows->name))
            return error_input(err, "'%s' has no effect on %s; leave it out", rows->name, mode);
    }
    return true;
}

/* No flag is accepted and then ignored. */
static bool check_combinations(const struct flags *flags, struct error *err)
{
    static const char *const dependent[][2] = {
        {"slo_steps", "slo"}, {"samples", "probe"}, {"weight", "entry"}, {"cert", "key"}, {"key", "cert"}};
    if (!flags_not_both(flags, "duration", "requests", err) || !flags_not_both(flags, "rate", "slo", err) ||
        !flags_not_both(flags, "start_at", "wait_signal", err))
        return false;
    for (size_t i = 0; i < COUNT_OF(dependent); i++) {
        if (flags_given(flags, dependent[i][0]) && !flags_given(flags, dependent[i][1]))
            return error_input(err, "'%s' has no effect without --%s", dependent[i][0], dependent[i][1]);
    }
    if (flags_given(flags, "arrivals") && !flags_given(flags, "rate") && !flags_given(flags, "slo"))
        return error_input(err, "'arrivals' has no effect without --rate or --slo");
    const char *probe = flags_text(flags, "probe");
    return (!probe || refuse_rows(flags, load_rows, "a probe", err)) &&
           (!text_equal(probe, "tcp") || refuse_rows(flags, request_rows, "a tcp probe", err));
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

/* p999 and p9999 are the names of the metrics for 99.9 and 99.99. */
static bool parse_percentile(const char *name, double *percent)
{
    *percent = 100;
    if (text_equal(name, "max"))
        return true;
    if (name[0] != 'p' || !units_parse_number(name + 1, percent))
        return false;
    while (*percent > 100 && text_starts(name, "p99") && !strchr(name, '.'))
        *percent /= 10;
    return *percent > 0 && *percent <= 100;
}

static bool read_goals(const struct flags *flags, struct load_settings *settings, struct arena *arena,
                       struct error *err)
{
    const char *text;
    for (size_t position = 0; (text = flags_next(flags, "slo", &position));) {
        size_t length = strcspn(text, "=");
        double percent, limit_s;
        if (!text[length] || !parse_percentile(arena_copy(arena, text, length), &percent) ||
            !units_parse_duration(text + length + 1, &limit_s) || limit_s <= 0 || limit_s > WEEK_S)
            return error_input(err, "--slo cannot be '%s'; write p99=1ms, p99.9=5ms or max=20ms", text);
        *ARENA_PUSH(arena, settings->goals, settings->goal_count) =
            (struct latency_goal){percent, nanoseconds(limit_s)};
    }
    if (!flags_given(flags, "max_errors"))
        settings->max_errors = settings->goal_count ? 0.001 : 1;
    return true;
}

static bool choose_threads(struct load_settings *settings, struct error *err)
{
    if (!system_cpus(&settings->cpus, err))
        return false;
    if (settings->threads == 0)
        settings->threads = MIN((size_t)CPU_COUNT(&settings->cpus), settings->connections);
    return settings->threads <= settings->connections ||
           error_input(err, "%zu threads cannot share %zu connection%s; lower -t or raise -c", settings->threads,
                       settings->connections, text_plural(settings->connections));
}

static bool read_tls(const struct flags *flags, struct load_settings *settings, struct error *err)
{
    const struct url *url = &settings->url;
    const char *sni = flags_text(flags, "sni");
    if (!url->https)
        return refuse_rows(flags, tls_rows, "an http:// URL", err);
    if (flags_given(flags, "ca") && flags_switch(flags, "insecure"))
        return error_input(err, "'ca' and 'insecure' exclude each other; give one");
    if (sni && (!*sni || strlen(sni) > 253 || strpbrk(sni, " \t\r\n/:")))
        return error_input(err, "--sni cannot be '%s'; give a host's name, such as www.example.com", sni);
    settings->tls_settings = (struct tls_settings){
        .version = flags_text(flags, "tls_version"),
        .ciphers = flags_text(flags, "ciphers"),
        .groups = flags_text(flags, "groups"),
        .cert = flags_text(flags, "cert"),
        .key = flags_text(flags, "key"),
        .verifies = !flags_switch(flags, "insecure"),
        .ca = flags_text(flags, "ca"),
        .resumption = flags_switch(flags, "resumption"),
        .sni = sni || url_has_address(url) ? sni : url->host, /* RFC 6066 allows no address there */
        .peer_name = sni ? sni : url->host,
    };
    return tls_context_open(&settings->tls_settings, &settings->tls, err);
}

static bool read_mix(const struct flags *flags, struct load_settings *settings, struct arena *arena, struct error *err)
{
    const struct url *url = &settings->url;
    const char *sni = flags_text(flags, "sni");
    const char *host = !sni                           ? url->authority
                       : text_equal(url->port, "443") ? sni
                                                      : arena_printf(arena, "%s:%s", sni, url->port);
    struct request_defaults defaults = {host, url->target, settings->pipeline, settings->seed};
    return mix_read(flags, request_rows, defaults, &settings->mix, arena, err);
}

bool settings_read(const struct flags *flags, struct load_settings *settings, struct arena *arena, struct error *err)
{
    *settings = (struct load_settings){
        .timeout_ns = nanoseconds(flags_number(flags, "timeout")),
        .json = text_equal(flags_text(flags, "format"), "json"),
        .probe = flags_text(flags, "probe"),
        .samples = (size_t)flags_number(flags, "samples"),
        .backend = flags_text(flags, "backend"),
        .threads = (size_t)flags_number(flags, "threads"),
        .connections = (size_t)flags_number(flags, "connections"),
        .pipeline = (size_t)flags_number(flags, "pipeline"),
        .pin = flags_switch(flags, "pin"),
        .warmup_ns = nanoseconds(flags_number(flags, "warmup")),
        .duration_ns = nanoseconds(flags_number(flags, "duration")),
        .step_ns = nanoseconds(flags_number(flags, "step")),
        .requests = (uint64_t)flags_number(flags, "requests"),
        .rate = flags_number(flags, "rate"),
        .poisson = text_equal(flags_text(flags, "arrivals"), "poisson"),
        .requests_per_connection = (uint64_t)flags_number(flags, "requests_per_connection"),
        .seed = (uint64_t)flags_number(flags, "seed"),
        .max_errors = flags_number(flags, "max_errors"),
        .slo_steps = (size_t)flags_number(flags, "slo_steps"),
        .announce = flags_switch(flags, "announce"),
        .wait_signal = flags_switch(flags, "wait_signal"),
        .start_at_s = flags_number(flags, "start_at"),
    };
    if (!flags->operand)
        return error_input(err, "no URL was given; --help shows the usage");
    return check_combinations(flags, err) && url_parse(flags->operand, &settings->url, arena, err) &&
           read_goals(flags, settings, arena, err) && choose_threads(settings, err) && read_tls(flags, settings, err) &&
           read_mix(flags, settings, arena, err);
}
