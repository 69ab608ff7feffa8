/* Compares HTTP servers, or load generators, in requests per CPU-second. bench/http.sh supplies the commands.
 *
 *     http_speed server ROUNDS LOAD_COMMAND NAME=COMMAND...
 *     http_speed load|tls-load|handshakes ROUNDS CONNECTIONS NAME=COMMAND...
 *
 * Servers run on the first allowed CPU and loads on the last. Each round starts every contender afresh, in a shuffled
 * order, and measures a window in its steady state, so that starting and connecting cost nobody anything. Commands
 * find the port in $PORT. Loads are measured against perfexp-server's workers running inside this program, which is how
 * their requests can be counted at any moment without trusting them. For TLS they take $TLS_CERT and $TLS_KEY, allow
 * one cipher and one group, and resume no session. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "server/contract/load.h"
#include "server/httpd/pool.h"

enum {
    MAX_CONTENDERS = 8,
    MAX_ROUNDS = 1000,
    WARMUP_US = 20000,
    WINDOW_US = 80000,
    HANDSHAKE_SLOWNESS = 5, /* how much longer both are when handshakes are counted */
    PATIENCE_S = 10,
};

struct bench {
    size_t server_cpu, load_cpu;
    uint16_t port;
    const char *load_command; /* when servers are compared */
    uint64_t connections;     /* when loads are */
    bool tls, handshakes;     /* whether the loads use TLS, and whether its handshakes are what is counted */
    struct pool pool;
};

struct contender {
    const char *name, *command;
    double per_cpu_second[MAX_ROUNDS], per_second[MAX_ROUNDS];
};

struct reading {
    double wall_s, cpu_s;
};

static void pin(size_t cpu)
{
    struct error error;
    if (!system_pin(cpu, &error))
        errx(1, "%s", error.message);
}

/* OUTPUT is a descriptor, or -1 to discard it. */
static pid_t start(const char *command, size_t cpu, int output)
{
    char line[4096];
    snprintf(line, sizeof line, "exec %s", command);
    pid_t pid = fork();
    if (pid < 0)
        err(1, "fork");
    if (pid > 0)
        return pid;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pin(cpu);
    dup2(output >= 0 ? output : open("/dev/null", O_WRONLY), STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", line, (char *)NULL);
    _exit(127);
}

static void stop(pid_t pid, int signal_number)
{
    kill(-pid, signal_number);
    waitpid(pid, NULL, 0);
}

/* Counts the processes that PID has forked too. */
static double cpu_of_s(pid_t pid)
{
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) != 0)
        errx(1, "process %d has gone", (int)pid);
    double cpu_s = clock_read_s(clock);
    char text[64];
    snprintf(text, sizeof text, "/proc/%d/task/%d/children", (int)pid, (int)pid);
    FILE *children = fopen(text, "re");
    for (int64_t child; children && fscanf(children, "%63s", text) == 1 && units_parse_integer(text, &child);)
        cpu_s += cpu_of_s((pid_t)child);
    if (children)
        fclose(children);
    return cpu_s;
}

static struct reading read_clocks(pid_t pid)
{
    return (struct reading){clock_now_s(), cpu_of_s(pid)};
}

static void record(struct contender *contender, size_t round, double rps, struct reading from, struct reading to)
{
    double cpu_share = (to.cpu_s - from.cpu_s) / (to.wall_s - from.wall_s);
    if (!(rps > 0 && cpu_share > 0))
        errx(1, "%s did no work in round %zu", contender->name, round + 1);
    contender->per_second[round] = rps;
    contender->per_cpu_second[round] = rps / cpu_share;
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static uint16_t free_port(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t length = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (struct sockaddr *)&address, length) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) != 0)
        err(1, "cannot find a free port");
    close(fd);
    return ntohs(address.sin_port);
}

static bool listening(uint16_t port)
{
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool connected = connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return connected;
}

static void use_port(struct bench *bench, uint16_t port)
{
    bench->port = port;
    setenv("PORT", units_exact(port).text, 1);
}

static void wait_a_little(double since_s, const char *name)
{
    if (clock_now_s() - since_s > PATIENCE_S)
        errx(1, "%s did not start", name);
    usleep(1000);
}

static void measure_server(struct bench *bench, struct contender *contender, size_t round)
{
    use_port(bench, free_port());
    pid_t server = start(contender->command, bench->server_cpu, -1);
    for (double since_s = clock_now_s(); !listening(bench->port);)
        wait_a_little(since_s, contender->name);
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0)
        err(1, "pipe");
    pid_t load = start(bench->load_command, bench->load_cpu, pipe_fds[1]);
    close(pipe_fds[1]);
    FILE *output = fdopen(pipe_fds[0], "r");
    struct reading from = {0}, to = {0};
    double rps = 0;
    for (char line[256]; fgets(line, sizeof line, output);) {
        const char *clean = strstr(line, "\"errors\":0,\"rps\":");
        if (text_starts(line, LOAD_START_LINE))
            from = read_clocks(server);
        else if (text_starts(line, LOAD_END_LINE))
            to = read_clocks(server);
        else if (clean)
            rps = strtod(clean + strlen("\"errors\":0,\"rps\":"), NULL);
    }
    fclose(output);
    waitpid(load, NULL, 0);
    stop(server, SIGTERM);
    record(contender, round, rps, from, to);
}

static void measure_load(struct bench *bench, struct contender *contender, size_t round)
{
    struct worker_counts *counts = &bench->pool.slots[0].worker.counts;
    const _Atomic uint64_t *ready = bench->tls ? &counts->handshakes : &counts->connections;
    const _Atomic uint64_t *done = bench->handshakes ? &counts->handshakes : &counts->requests;
    unsigned slowness = bench->handshakes ? HANDSHAKE_SLOWNESS : 1;
    uint64_t connections = *ready + bench->connections, requests = counts->requests;
    pid_t load = start(contender->command, bench->load_cpu, -1);
    for (double since_s = clock_now_s(); *ready < connections || counts->requests == requests;)
        wait_a_little(since_s, contender->name);
    usleep(WARMUP_US * slowness);
    uint64_t count = *done;
    struct reading from = read_clocks(load);
    usleep(WINDOW_US * slowness);
    count = *done - count;
    struct reading to = read_clocks(load);
    stop(load, SIGKILL);
    record(contender, round, (double)count / (to.wall_s - from.wall_s), from, to);
}

static void *serve(void *argument)
{
    static struct server_settings settings = {
        .address = "127.0.0.1", .identity = "", .backend = "io_uring", .workers = 1};
    struct bench *bench = argument;
    struct error error;
    pin(bench->server_cpu);
    settings.tls_settings = (struct tls_settings){.serves = true,
                                                  .ciphers = "TLS_AES_128_GCM_SHA256",
                                                  .groups = "X25519",
                                                  .cert = getenv("TLS_CERT"),
                                                  .key = getenv("TLS_KEY")};
    /* Only one thread may use a ring, so this one makes it. */
    if ((!bench->tls || tls_context_open(&settings.tls_settings, &settings.tls, &error)) &&
        system_cpus(&settings.cpus, &error) && pool_launch(&bench->pool, &settings, &error))
        pool_serve(&bench->pool, &error);
    errx(1, "the server stopped: %s", error.message);
}

static void start_own_server(struct bench *bench)
{
    struct error error;
    pthread_t thread;
    if (!system_prepare(&error) || pthread_create(&thread, NULL, serve, bench) != 0)
        errx(1, "cannot start the server");
    /* These would otherwise stop only the server. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    for (double since_s = clock_now_s(); !bench->pool.port;)
        wait_a_little(since_s, "the server");
    use_port(bench, bench->pool.port);
}

static double geometric_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(values[i]);
    return exp(sum / (double)count);
}

/* The geometric mean of the rounds' ratios, with Student's 95% interval. */
static void print_ratio(const struct contender *ours, const struct contender *theirs, size_t rounds)
{
    double logs[MAX_ROUNDS] = {0};
    for (size_t i = 0; i < rounds; i++)
        logs[i] = log(ours->per_cpu_second[i] / theirs->per_cpu_second[i]);
    double mean = gsl_stats_mean(logs, 1, rounds);
    double margin =
        gsl_cdf_tdist_Pinv(0.975, (double)rounds - 1) * gsl_stats_sd(logs, 1, rounds) / sqrt((double)rounds);
    printf("   %.3f [%.3f, %.3f]", exp(mean), exp(mean - margin), exp(mean + margin));
}

static void print_results(const struct contender *contenders, size_t count, size_t rounds)
{
    printf("%-22s %14s %12s %5s   %s over it, %zu rounds\n", "", "per CPU-second", "per second", "busy",
           contenders[0].name, rounds);
    for (size_t i = 0; i < count; i++) {
        double per_cpu_second = geometric_mean(contenders[i].per_cpu_second, rounds);
        double per_second = geometric_mean(contenders[i].per_second, rounds);
        printf("%-22s %14s %12s %4.0f%%", contenders[i].name, units_grouped(llround(per_cpu_second)).text,
               units_grouped(llround(per_second)).text, 100 * per_second / per_cpu_second);
        if (i > 0)
            print_ratio(&contenders[0], &contenders[i], rounds);
        putchar('\n');
    }
}

static void choose_cpus(struct bench *bench)
{
    cpu_set_t cpus;
    struct error error;
    if (!system_cpus(&cpus, &error) || CPU_COUNT(&cpus) < 2)
        errx(1, "two CPUs are needed");
    bench->server_cpu = cpus_nth(&cpus, 0);
    bench->load_cpu = cpus_nth(&cpus, (size_t)CPU_COUNT(&cpus) - 1);
}

int main(int argc, char **argv)
{
    static struct bench bench;
    static struct contender contenders[MAX_CONTENDERS];
    int64_t rounds;
    if (argc < 5 || argc - 4 > MAX_CONTENDERS || !units_parse_integer(argv[2], &rounds) || rounds < 2 ||
        rounds > MAX_ROUNDS)
        errx(2, "bad arguments; run bench/http.sh");
    size_t count = (size_t)argc - 4, order[MAX_CONTENDERS];
    for (size_t i = 0; i < count; i++) {
        char *command = argv[4 + i];
        contenders[i].name = strsep(&command, "=");
        contenders[i].command = command ? command : "false";
        order[i] = i;
    }
    choose_cpus(&bench);
    if (text_equal(argv[1], "server")) {
        bench.load_command = argv[3];
    } else {
        bench.connections = strtoull(argv[3], NULL, 10);
        bench.handshakes = text_equal(argv[1], "handshakes");
        bench.tls = bench.handshakes || text_equal(argv[1], "tls-load");
        start_own_server(&bench);
    }
    struct random random = {1};
    for (size_t round = 0; round < (size_t)rounds; round++) {
        random_shuffle(&random, order, count);
        for (size_t i = 0; i < count; i++)
            (bench.load_command ? measure_server : measure_load)(&bench, &contenders[order[i]], round);
    }
    print_results(contenders, count, (size_t)rounds);
    return 0;
}
