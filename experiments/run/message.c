/* One walk over a message both packs and unpacks it, so the two cannot drift apart. A struct travels as its bytes, and
 * what it points to follows it. Both ends are the same program, so layout and byte order agree. */
#include "experiments/run/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

struct packer {
    struct arena *arena;
    struct buffer *out; /* when packing */
    const char *rest;   /* when unpacking */
};

/* Returns a copy, which the walk may go on to change. When unpacking, BYTES only tells whether there are any. */
static void *carry(struct packer *packer, const void *bytes, size_t length)
{
    if (!bytes)
        return NULL;
    if (packer->out) {
        buffer_add(packer->out, bytes, length);
    } else {
        bytes = packer->rest;
        packer->rest += length;
    }
    return arena_copy(packer->arena, bytes, length);
}

#define CARRY_ARRAY(packer, items, count) ((items) = carry(packer, items, (count) * sizeof *(items)))
#define CARRY_TEXTS(packer, ...) carry_texts(packer, (const char **const[]){__VA_ARGS__, NULL})

static void carry_texts(struct packer *packer, const char **const *texts)
{
    for (; *texts; texts++)
        if (**texts)
            **texts = carry(packer, **texts, strlen(packer->out ? **texts : packer->rest) + 1);
}

static void carry_trial(struct packer *packer, struct store_trial *trial)
{
    CARRY_TEXTS(packer, &trial->cell.name, &trial->testbed, &trial->cause);
    CARRY_ARRAY(packer, trial->cell.levels, trial->cell.level_count);
    CARRY_ARRAY(packer, trial->metrics, trial->metric_count);
    CARRY_ARRAY(packer, trial->evidence, trial->evidence_count);
    CARRY_ARRAY(packer, trial->flags, trial->flag_count);
    CARRY_ARRAY(packer, trial->boots, trial->boot_count);
    CARRY_ARRAY(packer, trial->artefacts, trial->artefact_count);
    CARRY_ARRAY(packer, trial->series, trial->series_count);
    for (size_t i = 0; i < trial->series_count; i++) {
        CARRY_TEXTS(packer, &trial->series[i].host, &trial->series[i].metric);
        CARRY_ARRAY(packer, trial->series[i].values, trial->series[i].count);
    }
    for (size_t i = 0; i < trial->metric_count; i++)
        CARRY_TEXTS(packer, &trial->metrics[i].name);
    for (size_t i = 0; i < trial->evidence_count; i++) {
        struct store_evidence *row = &trial->evidence[i];
        CARRY_TEXTS(packer, &row->host, &row->phase, &row->setting, &row->wanted, &row->observed, &row->status);
    }
    for (size_t i = 0; i < trial->flag_count; i++)
        CARRY_TEXTS(packer, &trial->flags[i].name, &trial->flags[i].detail);
    for (size_t i = 0; i < trial->boot_count; i++)
        CARRY_TEXTS(packer, &trial->boots[i].host, &trial->boots[i].id);
    for (size_t i = 0; i < trial->artefact_count; i++) {
        CARRY_TEXTS(packer, &trial->artefacts[i].name);
        trial->artefacts[i].bytes = carry(packer, trial->artefacts[i].bytes, trial->artefacts[i].length);
    }
}

static struct message *carry_message(struct packer *packer, const struct message *given)
{
    struct message *message = carry(packer, given, sizeof *message);
    struct store_fact *fact = &message->fact;
    struct store_build *build = &message->build;
    CARRY_TEXTS(packer, &message->key, &message->text, &message->order.profiled, &fact->testbed, &fact->host,
                &fact->name, &fact->value);
    CARRY_TEXTS(packer, &build->testbed, &build->host, &build->key, &build->role, &build->cell, &build->compiler,
                &build->flags, &build->hash, &build->cause, &build->log);
    CARRY_ARRAY(packer, message->cells, message->cell_count);
    CARRY_ARRAY(packer, message->error, 1);
    carry_trial(packer, &message->trial);
    return message;
}

static bool transfer(int socket, void *bytes, size_t length, bool sending)
{
    for (char *at = bytes; length > 0;) {
        ssize_t moved = sending ? send(socket, at, length, MSG_NOSIGNAL) : recv(socket, at, length, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        at += moved;
        length -= (size_t)moved;
    }
    return true;
}

bool message_send(int socket, const struct message *message)
{
    struct arena copies = {0};
    struct buffer bytes = {0};
    carry_message(&(struct packer){&copies, .out = &bytes}, message);
    bool ok =
        transfer(socket, &bytes.length, sizeof bytes.length, true) && transfer(socket, bytes.data, bytes.length, true);
    buffer_release(&bytes);
    arena_release(&copies);
    return ok;
}

bool message_receive(int socket, struct arena *arena, struct message *message)
{
    size_t length;
    if (!transfer(socket, &length, sizeof length, false))
        return false;
    char *bytes = ARENA_NEW(arena, char, length);
    if (!transfer(socket, bytes, length, false))
        return false;
    *message = *carry_message(&(struct packer){arena, .rest = bytes}, message);
    return true;
}
