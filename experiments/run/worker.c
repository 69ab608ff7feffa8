#include "experiments/run/worker.h"

#include <poll.h>

#include "experiments/run/message.h"

enum {
    IDLE_POLL_MS = 50
};

struct worker_process {
    int socket;
    struct arena arena;
    struct bed bed;
    struct variables recalled; /* what the run has found once and for all */
};

/* A coordinator that has gone takes its workers with it, so a failure to send needs no handling. */
static void tell(void *worker, struct message message)
{
    message_send(((struct worker_process *)worker)->socket, &message);
}

static void send_status(void *worker, const char *text)
{
    tell(worker, (struct message){MESSAGE_STATUS, .text = text});
}

static void send_note(void *worker, const char *text)
{
    tell(worker, (struct message){MESSAGE_NOTE, .text = text});
}

static void send_fact(void *worker, const char *host, const char *name, const char *value)
{
    tell(worker, (struct message){MESSAGE_FACT, .fact = {NULL, host, name, value}});
}

static void send_build(void *worker, const struct build *build)
{
    tell(worker, (struct message){MESSAGE_BUILD,
                                  .build = {NULL, build->host, build->key, build->role, build->cell, build->compiler,
                                            build->flags, build->hash, build->failure, build->log}});
}

static void remember(void *worker, const char *key, const char *value)
{
    tell(worker, (struct message){MESSAGE_REMEMBER, .key = key, .text = value});
}

static const char *recall(void *context, const char *key)
{
    struct worker_process *worker = context;
    struct message reply;
    if (!variables_get(&worker->recalled, key)) {
        tell(worker, (struct message){MESSAGE_RECALL, .key = key});
        if (message_receive(worker->socket, &worker->arena, &reply))
            variables_set(&worker->arena, &worker->recalled, arena_text(&worker->arena, key), reply.text);
    }
    return variables_get(&worker->recalled, key);
}

/* The wait can be long, while other workers finish, and the hosts' leases must not lapse meanwhile. */
static bool await_message(struct worker_process *worker, struct arena *arena, struct message *message,
                          struct error *err)
{
    while (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, IDLE_POLL_MS) <= 0)
        if (!host_sleep(worker->bed.testbed.server, 0.001, err))
            return false;
    return message_receive(worker->socket, arena, message) || error_set(err, "the run's coordinator has gone");
}

static bool handle_message(struct worker_process *worker, const struct message *message, struct arena *arena,
                           struct error *err)
{
    if (message->kind == MESSAGE_DISMISS) {
        bed_note_idle_factors(&worker->bed);
        return true;
    }
    struct message reply = {.kind = message->kind == MESSAGE_ORDER ? MESSAGE_TRIAL : MESSAGE_PREPARED};
    bool ok = message->kind == MESSAGE_ORDER ? trial_run(&worker->bed, &message->order, arena, &reply.trial, err)
                                             : bed_prepare(&worker->bed, message->cells, message->cell_count, err);
    if (ok)
        tell(worker, reply);
    return ok;
}

static bool serve_orders(struct worker_process *worker, struct error *err)
{
    struct message message = {0};
    bool ok = true;
    tell(worker, (struct message){.kind = MESSAGE_OPENED});
    while (ok && message.kind != MESSAGE_DISMISS) {
        struct arena arena = {0};
        ok = await_message(worker, &arena, &message, err) && handle_message(worker, &message, &arena, err);
        arena_release(&arena);
    }
    return ok;
}

void worker_serve(int socket, const struct bed_request *request)
{
    struct worker_process worker = {.socket = socket};
    struct bed_request own = *request;
    own.listener = (struct listener){NULL, send_status, send_note, send_fact, send_build, recall, remember, &worker};
    struct error err = {0};
    bool opened = bed_open(&worker.bed, &own, &err);
    if (!opened || !serve_orders(&worker, &err))
        tell(&worker, (struct message){MESSAGE_FAILED, .error = &err});
    bool restored = !opened || bed_close(&worker.bed, &err);
    tell(&worker, (struct message){MESSAGE_CLOSED, .error = restored ? NULL : &err});
    arena_release(&worker.arena);
}
