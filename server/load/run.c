#include "server/load/run.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/text.h"
#include "server/contract/load.h"
#include "server/load/driver.h"

enum {
    SPARE_DESCRIPTORS = 16
};

/* Where the threads wait for each other, between connecting and sending. */
struct gate {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t arrived;
    bool open;
    uint64_t origin_ns; /* 0 if the load is called off */
    uint64_t seed;
};

struct thread {
    const struct run *run;
    struct gate *gate;
    size_t index;
    pthread_t id;
    bool opened, ok;
    struct error failure;
    struct driver driver;
};

static void prepare(struct thread *thread)
{
    const struct load_settings *settings = thread->run->settings;
    struct driver *driver = &thread->driver;
    driver->settings = settings;
    driver->address = &thread->run->address;
    driver->connection_count =
        settings->connections / settings->threads + (thread->index < settings->connections % settings->threads);
    thread->opened = (!settings->pin || system_pin(cpus_nth(&settings->cpus, thread->index), &thread->failure)) &&
                     driver_open(driver, &thread->failure);
    thread->ok = thread->opened && driver_connect(driver, &thread->failure);
}

static void drive(struct thread *thread)
{
    struct pace pace = {thread->run->rate, thread->gate->origin_ns, thread->gate->seed};
    if (pace.origin_ns)
        thread->ok = driver_run(&thread->driver, thread->index, pace, &thread->failure);
    if (thread->opened)
        driver_close(&thread->driver);
}

static void *follow(void *argument)
{
    struct thread *thread = argument;
    struct gate *gate = thread->gate;
    prepare(thread);
    pthread_mutex_lock(&gate->lock);
    gate->arrived++;
    pthread_cond_broadcast(&gate->changed);
    while (!gate->open)
        pthread_cond_wait(&gate->changed, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
    drive(thread);
    return NULL;
}

static void await_arrivals(struct gate *gate, size_t count)
{
    pthread_mutex_lock(&gate->lock);
    while (gate->arrived < count)
        pthread_cond_wait(&gate->changed, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
}

static void open_gate(struct gate *gate, bool go)
{
    pthread_mutex_lock(&gate->lock);
    gate->open = true;
    gate->origin_ns = go ? system_now_ns() : 0;
    pthread_cond_broadcast(&gate->changed);
    pthread_mutex_unlock(&gate->lock);
}

static sigset_t start_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    return signals;
}

static bool await_start(const struct load_settings *settings, struct error *err)
{
    if (settings->wait_signal) {
        sigset_t signals = start_signal();
        int fd = signalfd(-1, &signals, SFD_CLOEXEC);
        if (fd < 0)
            return error_set(err, "cannot wait for a signal: %s", strerror(errno));
        meter_announce(LOAD_READY_LINE);
        system_await(fd, POLLIN, NEVER_NS);
        close(fd);
    } else if (settings->start_at_s > 0) {
        double wait_s = MAX(0, settings->start_at_s - clock_wall_s());
        system_await(-1, 0, system_now_ns() + (uint64_t)(wait_s * 1e9));
    }
    return !system_stopped() || error_as(err, ERROR_INTERRUPTED, "interrupted");
}

static bool all_ok(const struct thread *threads, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!threads[i].ok) {
            *err = threads[i].failure;
            return false;
        }
    }
    return true;
}

static bool may_begin(struct run *run, const struct thread *threads, struct tally *tally, struct error *err)
{
    const struct load_settings *settings = run->settings;
    if (!all_ok(threads, settings->threads, err))
        return false;
    run->backend = loop_backend_name(&threads[0].driver.loop);
    size_t unreached = 0;
    for (size_t i = 0; i < settings->threads; i++) {
        if (!text_equal(run->backend, loop_backend_name(&threads[i].driver.loop)))
            return error_set(err, "io_uring works for only some of the threads; raise ulimit -l, or choose epoll");
        const uint64_t *errors = threads[i].driver.meter.before.errors;
        unreached += errors[LOAD_ERROR_CONNECT] + errors[LOAD_ERROR_TLS];
    }
    if (unreached < settings->connections)
        return !run->first || await_start(settings, err);
    for (size_t i = 0; i < settings->threads; i++)
        tally_merge(tally, &threads[i].driver.meter.before);
    return error_set(err, "%s: %s", settings->url.text, tally->first_error);
}

/* A window too short for any answer lasts until the answers came, since a rate of 0 would be false. */
static void stretch_empty_window(struct tally *tally, uint64_t step_ns)
{
    if (tally->requests || !tally->late)
        return;
    tally->requests = tally->late;
    tally->late = 0;
    for (struct tally_entry *entry = tally->entries; entry < tally->entries + tally->entry_count; entry++)
        entry->requests = entry->late;
    tally->duration_ns = tally->last_late_ns + 1;
    tally_reach_second(tally, (size_t)(tally->last_late_ns / step_ns) + 1);
    tally->by_second[tally->seconds - 1].requests = tally->requests;
}

/* Returns how many threads there are, with the caller's. */
static size_t start_threads(struct thread *threads, size_t count, struct error *err)
{
    for (size_t i = 1; i < count; i++) {
        int cause = pthread_create(&threads[i].id, NULL, follow, &threads[i]);
        if (cause) {
            error_fill(err, ERROR_FAILED, "cannot start thread %zu: %s; lower -t", i + 1, strerror(cause));
            return i;
        }
    }
    return count;
}

/* The caller's thread is the first of the load's. */
static bool lead(struct run *run, struct thread *threads, struct tally *tally, struct error *err)
{
    const struct load_settings *settings = run->settings;
    bool announces_end = settings->announce && run->last;
    threads[0].driver.meter.start_line = settings->announce && run->first ? LOAD_START_LINE : NULL;
    threads[0].driver.meter.end_line = announces_end && !settings->requests ? LOAD_END_LINE : NULL;
    size_t count = start_threads(threads, settings->threads, err);
    prepare(&threads[0]);
    await_arrivals(threads[0].gate, count - 1);
    bool go = count == settings->threads && may_begin(run, threads, tally, err);
    open_gate(threads[0].gate, go);
    drive(&threads[0]);
    for (size_t i = 1; i < count; i++)
        pthread_join(threads[i].id, NULL);
    if (!go)
        return false;
    if (announces_end && settings->requests)
        meter_announce(LOAD_END_LINE);
    for (size_t i = 0; i < count; i++) {
        tally_merge(tally, &threads[i].driver.meter.tally);
        tally->warmup_errors += tally_errors(&threads[i].driver.meter.before);
        if (!run->tls.version[0])
            run->tls = threads[i].driver.tls;
    }
    stretch_empty_window(tally, settings->step_ns);
    return all_ok(threads, count, err);
}

bool run_load(struct run *run, struct tally *tally, struct error *err)
{
    const struct load_settings *settings = run->settings;
    size_t needed = settings->connections + 2 * settings->threads + SPARE_DESCRIPTORS;
    if (needed > system_descriptor_limit())
        return error_set(err, "%zu connections need %zu descriptors, and the limit is %zu; raise ulimit -Hn",
                         settings->connections, needed, system_descriptor_limit());
    sigset_t signals = start_signal();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    struct gate gate = {
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .seed = random_next(&run->seeds)};
    struct percentiles percentiles = {.lock = PTHREAD_MUTEX_INITIALIZER, .threads = settings->threads};
    struct thread *threads = memory_new(settings->threads, sizeof *threads);
    for (size_t i = 0; i < settings->threads; i++) {
        threads[i].run = run;
        threads[i].gate = &gate;
        threads[i].index = i;
        threads[i].driver.meter.step_ns = settings->step_ns;
        threads[i].driver.meter.percentiles = &percentiles;
    }
    bool ok = lead(run, threads, tally, err);
    percentiles_finish(&percentiles, tally);
    for (size_t i = 0; i < settings->threads; i++)
        tally_release(&threads[i].driver.meter.tally);
    free(threads);
    return ok;
}

bool run_judge(const struct load_settings *settings, const struct tally *tally, struct error *err)
{
    const char *url = settings->url.text;
    if (!tally->requests && !tally->first_error[0])
        return error_set(err, "%s: no request went out within the window; lengthen it", url);
    if (!tally->requests)
        return error_set(err, "%s: no right answer; the first error was: %s", url, tally->first_error);
    if (tally_error_share(tally) > settings->max_errors)
        return error_set(err, "%s: %" PRIu64 " errors, %.3g%% where %g%% are allowed; the first was: %s", url,
                         tally_errors(tally), 100 * tally_error_share(tally), 100 * settings->max_errors,
                         tally->first_error);
    return true;
}
