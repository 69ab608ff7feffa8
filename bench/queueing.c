/* Checks perfexp-load's Poisson arrivals against the queue M/D/1. bench/http.sh runs it, and names in $WORK the folder
 * of perfexp-load.
 *
 * A server here answers in the order of arrival, and spends a fixed time on each request. A closed loop measures that
 * time. Open loops then keep the server 70% busy. The exit status is 1 if the mean
 * or p99 is more than 10% from the theory's. */
#include <arpa/inet.h>
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cpus.h"
#include "server/net/loop.h"

#define UTILISATION 0.7
#define TOLERANCE 0.1

enum {
    SERVICE_US = 2000, /* long beside the trip to the server and back, which the theory lacks */
    CONNECTIONS = 64,  /* so many that no request waits for one */
    CALIBRATION_REQUESTS = 1000,
    POISSON_REQUESTS = 30000,
};

struct server {
    int listener;
    size_t cpu;
    uint64_t free_ns; /* when its last service ended, or it last found nothing to do */
};

struct result {
    double rps, mean_us, p99_us;
};

static void opened(struct loop *loop, struct link *link)
{
    (void)loop, (void)link;
}

/* Reading a request and answering the one before it are part of the service time, so that they do not add to it. */
static size_t received(struct loop *loop, struct link *link, struct span input)
{
    struct server *server = loop->settings.owner;
    if (!memmem(input.at, input.length, "\r\n\r\n", 4))
        return 0;
    server->free_ns += SERVICE_US * NS_PER_US;
    while (system_now_ns() < server->free_ns)
        continue;
    link_transmit(loop, link, SPAN("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"));
    return input.length;
}

/* epoll lists links in the order in which they became ready. The thread never sleeps, since waking would add to the
 * service time of only those requests that find it idle. */
static void *serve(void *argument)
{
    static const struct loop_handlers handlers = {.opened = opened, .received = received};
    struct server *server = argument;
    struct loop_settings settings = {.backend = "epoll", .handlers = &handlers, .owner = server, .receive_bytes = 4096};
    struct loop loop;
    struct error error;
    if (system_pin(server->cpu, &error) && loop_open(&loop, &settings, &error)) {
        loop_listen(&loop, server->listener);
        for (uint64_t before_ns = 0; loop_turn(&loop, 0, &error); before_ns = server->free_ns)
            if (server->free_ns == before_ns)
                server->free_ns = system_now_ns();
    }
    errx(1, "the server stopped: %s", error.message);
}

/* Returns its port. It gets the first allowed CPU, and this thread and its children the last. */
static unsigned start_server(void)
{
    static struct server server;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    server.listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(server.listener, (struct sockaddr *)&address, length) != 0 || listen(server.listener, CONNECTIONS) != 0 ||
        getsockname(server.listener, (struct sockaddr *)&address, &length) != 0)
        err(1, "cannot listen");
    cpu_set_t cpus;
    struct error error;
    if (!system_prepare(&error) || !system_cpus(&cpus, &error) || CPU_COUNT(&cpus) < 2)
        errx(1, "two CPUs are needed");
    /* These would otherwise stop only the server. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    server.cpu = cpus_nth(&cpus, 0);
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, &server) != 0 ||
        !system_pin(cpus_nth(&cpus, (size_t)CPU_COUNT(&cpus) - 1), &error))
        errx(1, "cannot start the server");
    return ntohs(address.sin_port);
}

static double field_of(const char *json, const char *name)
{
    const char *at = strstr(json, name);
    if (!at)
        errx(1, "the load's result lacks %s", name);
    return strtod(at + strlen(name), NULL);
}

/* A RATE of 0 is a closed loop. */
static struct result run_load(unsigned port, int requests, double rate, const char *arrivals)
{
    char command[512], pace[64] = "", *json = NULL;
    size_t size = 0;
    if (rate > 0)
        snprintf(pace, sizeof pace, "--rate %.3f --arrivals %s", rate, arrivals);
    snprintf(command, sizeof command,
             "\"$WORK/perfexp-load\" -t 1 -c %d --warmup 200ms --requests %d %s --max-errors 0%% --format json "
             "http://127.0.0.1:%u/",
             rate > 0 ? CONNECTIONS : 2, requests, pace, port);
    FILE *output = popen(command, "r");
    if (!output || getline(&json, &size, output) < 0 || pclose(output) != 0)
        errx(1, "the load failed");
    struct result result = {field_of(json, "\"rps\":"), field_of(json, "\"mean_us\":"), field_of(json, "\"p99_us\":")};
    free(json);
    return result;
}

/* The share of requests that wait no longer than TIME, in service times: Erlang's formula of 1909. */
static double share_within(double time)
{
    double sum = 0;
    for (int k = 0; k <= time; k++) {
        double x = UTILISATION * (k - time);
        sum += pow(x, k) / tgamma(k + 1) * exp(-x);
    }
    return (1 - UTILISATION) * sum;
}

static double p99_wait(void)
{
    int thousandths = 0;
    while (share_within(thousandths / 1e3) < 0.99)
        thousandths++;
    return thousandths / 1e3;
}

static bool compare(const char *name, double measured_us, double theory_us)
{
    double excess = measured_us / theory_us - 1;
    printf("%-14s %8.0f us   M/D/1 %6.0f us   %+6.1f%%\n", name, measured_us, theory_us, 100 * excess);
    return fabs(excess) <= TOLERANCE;
}

int main(void)
{
    unsigned port = start_server();
    double service_us = 1e6 / run_load(port, CALIBRATION_REQUESTS, 0, NULL).rps, rate = UTILISATION * 1e6 / service_us;
    double mean_us = service_us * (1 + UTILISATION / (2 * (1 - UTILISATION))), p99_us = service_us * (1 + p99_wait());
    printf("service time %.0f us; %.1f requests a second keep the server %.0f%% busy\n", service_us, rate,
           100 * UTILISATION);
    struct result even = run_load(port, CALIBRATION_REQUESTS, rate, "even");
    compare("even, mean", even.mean_us, mean_us);
    compare("even, p99", even.p99_us, p99_us);
    struct result poisson = run_load(port, POISSON_REQUESTS, rate, "poisson");
    bool mean_agrees = compare("poisson, mean", poisson.mean_us, mean_us);
    bool p99_agrees = compare("poisson, p99", poisson.p99_us, p99_us);
    printf("%d requests with Poisson arrivals %s with the theory\n", POISSON_REQUESTS,
           mean_agrees && p99_agrees ? "agree" : "do not agree");
    return !(mean_agrees && p99_agrees);
}
