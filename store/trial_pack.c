/* One walk over a trial both packs and unpacks it, so the two cannot drift apart. A struct travels as its bytes, and
 * what it points to follows it. Both ends are the same program, so layout and byte order agree. */
#include <string.h>

#include "store/trial.h"

struct wire {
    struct buffer *out; /* NULL when unpacking */
    const char *rest;
    size_t left;
    struct arena *arena;
    bool cut_short;
};

/* Returns where the *COUNT items are. When the bytes run out, that is nowhere and *COUNT becomes 0. */
static void *carry(struct wire *wire, const void *items, size_t *count, size_t size)
{
    if (!wire->out && *count > wire->left / size) {
        wire->cut_short = true;
        *count = 0;
    }
    size_t length = *count * size;
    if (wire->out) {
        buffer_add(wire->out, length ? items : "", length);
        return arena_copy(wire->arena, items, length);
    }
    void *copy = arena_copy(wire->arena, wire->rest, length);
    wire->rest += length;
    wire->left -= length;
    return copy;
}

static void carry_text(struct wire *wire, const char **text)
{
    if (!*text)
        return;
    size_t length = wire->out ? strlen(*text) : 0, one = 1;
    const size_t *carried = carry(wire, &length, &one, sizeof length);
    length = one ? *carried : 0;
    *text = carry(wire, *text, &length, 1);
}

#define CARRY_ARRAY(wire, items, count) ((items) = carry(wire, items, &(count), sizeof *(items)))

static void carry_evidence(struct wire *wire, struct store_evidence *row)
{
    const char **texts[] = {&row->host, &row->phase, &row->setting, &row->wanted, &row->observed, &row->status};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        carry_text(wire, texts[i]);
}

static void carry_contents(struct wire *wire, struct store_trial *trial)
{
    carry_text(wire, &trial->cell.name);
    carry_text(wire, &trial->testbed);
    carry_text(wire, &trial->cause);
    CARRY_ARRAY(wire, trial->cell.levels, trial->cell.level_count);
    CARRY_ARRAY(wire, trial->metrics, trial->metric_count);
    CARRY_ARRAY(wire, trial->evidence, trial->evidence_count);
    CARRY_ARRAY(wire, trial->flags, trial->flag_count);
    CARRY_ARRAY(wire, trial->boots, trial->boot_count);
    CARRY_ARRAY(wire, trial->artefacts, trial->artefact_count);
    for (size_t i = 0; i < trial->metric_count; i++)
        carry_text(wire, &trial->metrics[i].name);
    for (size_t i = 0; i < trial->evidence_count; i++)
        carry_evidence(wire, &trial->evidence[i]);
    for (size_t i = 0; i < trial->flag_count; i++) {
        carry_text(wire, &trial->flags[i].name);
        carry_text(wire, &trial->flags[i].detail);
    }
    for (size_t i = 0; i < trial->boot_count; i++) {
        carry_text(wire, &trial->boots[i].host);
        carry_text(wire, &trial->boots[i].id);
    }
    for (size_t i = 0; i < trial->artefact_count; i++) {
        struct store_artefact *artefact = &trial->artefacts[i];
        carry_text(wire, &artefact->name);
        artefact->bytes = carry(wire, artefact->bytes, &artefact->length, 1);
    }
}

void store_trial_pack(const struct store_trial *trial, struct buffer *out)
{
    struct arena copies = {0};
    struct wire wire = {.out = out, .arena = &copies};
    size_t one = 1;
    carry_contents(&wire, carry(&wire, trial, &one, sizeof *trial));
    arena_release(&copies);
}

bool store_trial_unpack(const void *bytes, size_t length, struct arena *arena, struct store_trial *trial,
                        struct error *err)
{
    struct wire wire = {.rest = bytes, .left = length, .arena = arena};
    size_t one = 1;
    const struct store_trial *head = carry(&wire, NULL, &one, sizeof *trial);
    if (one) {
        *trial = *head;
        carry_contents(&wire, trial);
    }
    return (!wire.cut_short && !wire.left) || error_set(err, "a worker sent a trial that is not whole");
}
