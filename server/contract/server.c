#include "server/contract/server.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

static const struct schema thread_counts[] = {
    {.type = SCHEMA_INTEGER, .min = 1, .max = 1024},
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"auto", NULL}},
    {0},
};

const struct schema server_option_rows[] = {
    {"backend", SCHEMA_CHOICE, "How workers wait for their sockets.", "epoll",
     .choices = (const char *const[]){"epoll", "io_uring", NULL}},
    {"threads", SCHEMA_EITHER, "The number of workers; auto is one for each CPU that the server was given.", "auto",
     .rows = thread_counts},
    {"model", SCHEMA_CHOICE, "Whether workers are threads or forked processes.", "threads",
     .choices = (const char *const[]){"threads", "processes", NULL}},
    {"syscalls", SCHEMA_CHOICE, "The calls that move bytes; read and write go through the file layer first.",
     "recv-send", .choices = (const char *const[]){"recv-send", "read-write", NULL}},
    {"idle_thread", SCHEMA_SWITCH, "Keep a thread that does nothing in each process, as an unused pool would.",
     .fallback = "off"},
    {"pin", SCHEMA_SWITCH, "Pin each worker to one of the server's CPUs, in turn.", .fallback = "off"},
    {"steer", SCHEMA_SWITCH, "Hand each connection to the worker of the CPU that it arrived on.", .fallback = "off"},
    {"busy_poll", SCHEMA_DURATION, "How long a worker polls the network device before it sleeps (Linux 6.9).", "0",
     .min = 0, .max = 0.01},
    {"seccomp", SCHEMA_SWITCH, "Run under a system call filter like a container's.", .fallback = "off"},
    {"tls", SCHEMA_SWITCH, "Speak TLS, with the certificate $TLS_CERT and its key $TLS_KEY.", .fallback = "off"},
    {"ktls", SCHEMA_SWITCH, "With tls: the kernel encrypts what is sent.", .fallback = "off"},
    {"resumption", SCHEMA_SWITCH, "With tls: give out session tickets, and honour them.", .fallback = "on"},
    {"verify_client", SCHEMA_SWITCH, "With tls: require a client certificate.", .fallback = "off"},
    {0},
};

const char *const server_tls_options[] = {"ktls", "resumption", "verify_client", NULL};

bool server_option_agrees(const char *name, const char *wanted, const char *observed)
{
    const struct schema *row = server_option_rows;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    bool wanted_on, observed_on;
    double wanted_s, observed_s;
    int64_t wanted_count, observed_count;
    switch (row->type) {
    case SCHEMA_SWITCH:
        return units_parse_switch(wanted, &wanted_on) && units_parse_switch(observed, &observed_on) &&
               wanted_on == observed_on;
    case SCHEMA_DURATION: /* the kernel counts whole microseconds */
        return units_parse_duration(wanted, &wanted_s) && units_parse_duration(observed, &observed_s) &&
               fabs(wanted_s - observed_s) < 1e-6;
    case SCHEMA_EITHER:
        return units_parse_count(observed, &observed_count) &&
               (units_parse_count(wanted, &wanted_count) ? wanted_count == observed_count
                                                         : strcmp(wanted, "auto") == 0);
    default:
        return strcmp(wanted, observed) == 0;
    }
}
