#include "experiments/run/worker.h"

#include <poll.h>

#include "experiments/run/message.h"
#include "experiments/trial/profile/profiler.h"
#include "experiments/trial/trial.h"

enum {
    IDLE_POLL_MS = 50
};

struct worker_process {
    int socket;
    struct arena arena;
    struct station station;
    struct node *recalled; /* what the run has found once and for all */
};

/* A coordinator that has gone takes its workers with it, so a failure to send needs no handling. */
static void send_texts(void *context, enum message_kind kind, const char *first, const char *second, const char *third)
{
    message_send(((struct worker_process *)context)->socket,
                 &(struct message){kind, {{.text = first}, {.text = second}, {.text = third}}});
}

static void send_status(void *context, const char *text)
{
    send_texts(context, MESSAGE_STATUS, text, NULL, NULL);
}

static void send_note(void *context, const char *text)
{
    send_texts(context, MESSAGE_NOTE, text, NULL, NULL);
}

static void send_fact(void *context, const char *host, const char *name, const char *value)
{
    send_texts(context, MESSAGE_FACT, host, name, value);
}

static void send_remember(void *context, const char *key, const char *value)
{
    send_texts(context, MESSAGE_REMEMBER, key, value, NULL);
}

static void send_build(void *context, const struct store_build *build)
{
    const char *texts[] = {build->host,  build->key,  build->role,  build->cell, build->compiler,
                           build->flags, build->hash, build->cause, build->log};
    struct message message = {.kind = MESSAGE_BUILD};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        message.fields[i].text = texts[i];
    message_send(((struct worker_process *)context)->socket, &message);
}

static void send_outcome(struct worker_process *worker, enum message_kind kind, const struct error *err)
{
    message_send(worker->socket, &(struct message){kind, {{(const char *)err, sizeof *err}}});
}

static const char *recall(void *context, const char *key)
{
    struct worker_process *worker = context;
    if (!node_get(worker->recalled, key)) {
        struct message reply;
        send_texts(worker, MESSAGE_RECALL, key, NULL, NULL);
        if (message_receive(worker->socket, &worker->arena, &reply) && reply.fields[0].text)
            node_add(&worker->arena, worker->recalled, arena_text(&worker->arena, key),
                     node_scalar(&worker->arena, reply.fields[0].text, (struct place){0}));
    }
    return node_text(worker->recalled, key, NULL);
}

/* The wait can be long, while other workers finish, and the hosts' leases must not lapse meanwhile. */
static bool await_message(struct worker_process *worker, struct arena *arena, struct message *message,
                          struct error *err)
{
    while (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, IDLE_POLL_MS) <= 0)
        if (!host_sleep(worker->station.testbed.server, 0.001, err))
            return false;
    return message_receive(worker->socket, arena, message) || error_set(err, "the run's coordinator has gone");
}

static bool run_ordered(struct worker_process *worker, const struct trial_order *order, struct arena *arena,
                        struct error *err)
{
    struct trial trial;
    const struct trial_observer *observer = order->purpose == STORE_PROFILE ? profiler_observer(arena) : NULL;
    if (!trial_run(&trial, &worker->station, order, observer, arena, err))
        return false;
    struct buffer packed = {0};
    store_trial_pack(&trial.record, &packed);
    message_send(worker->socket, &(struct message){MESSAGE_TRIAL, {{packed.data, packed.length}}});
    buffer_release(&packed);
    return true;
}

static bool obey(struct worker_process *worker, const struct message *message, struct arena *arena, struct error *err)
{
    const void *bytes = message->fields[0].text;
    if (message->kind == MESSAGE_ORDER)
        return run_ordered(worker, bytes, arena, err);
    if (message->kind == MESSAGE_DISMISS) {
        station_note_idle_factors(&worker->station);
        return true;
    }
    if (!station_prepare(&worker->station, bytes, message->fields[0].length / sizeof(struct cell), err))
        return false;
    send_texts(worker, MESSAGE_PREPARED, NULL, NULL, NULL);
    return true;
}

static bool serve_orders(struct worker_process *worker, struct error *err)
{
    struct message message = {0};
    bool ok = true;
    send_texts(worker, MESSAGE_OPENED, NULL, NULL, NULL);
    while (ok && message.kind != MESSAGE_DISMISS) {
        struct arena arena = {0};
        ok = await_message(worker, &arena, &message, err) && obey(worker, &message, &arena, err);
        arena_release(&arena);
    }
    return ok;
}

void worker_serve(int socket, const struct station_request *request)
{
    struct worker_process worker = {.socket = socket};
    worker.recalled = node_new(&worker.arena, NODE_MAP, (struct place){0});
    struct station_request own = *request;
    own.listener =
        (struct station_listener){send_status, send_note, send_fact, send_build, recall, send_remember, &worker};
    struct error err = {0};
    bool opened = station_open(&worker.station, &own, &err);
    if (!opened || !serve_orders(&worker, &err))
        send_outcome(&worker, MESSAGE_FAILED, &err);
    send_outcome(&worker, MESSAGE_CLOSED, !opened || station_close(&worker.station, &err) ? NULL : &err);
    arena_release(&worker.arena);
}
