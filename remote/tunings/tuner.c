#include "remote/tunings/tuner.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"

struct tuner *tuner_open(struct journal *journal, double boot_timeout_s)
{
    struct tuner *tuner = memory_new(1, sizeof *tuner);
    tuner->journal = journal;
    tuner->host = journal_host(journal);
    tuner->boot_timeout_s = boot_timeout_s;
    tuner->boot_key = "";
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        tuner->kinds[i] = memory_new(1, sizeof *tuner->kinds[i]);
    return tuner;
}

void tuner_forget(struct tuner *tuner)
{
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        applied_release(tuner->kinds[i]);
    tuner->boot_key = "";
    tuner->on_our_boot = tuner->has_boot_entries = false;
}

static void tuner_free(struct tuner *tuner)
{
    if (!tuner)
        return;
    tuner_forget(tuner);
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        free(tuner->kinds[i]);
    free(tuner->confirmed);
    arena_release(&tuner->outcomes.arena);
    arena_release(&tuner->arena);
    free(tuner);
}

bool tuner_undo(const struct tuner_step *steps, size_t count, struct error *err)
{
    struct tuner_step *bare = memory_new(count, sizeof *bare);
    for (size_t i = 0; i < count; i++)
        bare[i].tuner = steps[i].tuner;
    bool ok = tuner_apply(bare, count, NULL, err);
    free(bare);
    return ok;
}

/* Whatever is left undone here is still in the journal, which each host replays by itself. */
bool tuner_close(struct tuner *const *tuners, size_t count, struct error *err)
{
    struct arena arena = {0};
    struct tuner_step *steps;
    size_t machines = count;
    interrupt_hold(true);
    bool ok = tuner_steps_make(tuners, NULL, &machines, &arena, &steps, err) && tuner_undo(steps, machines, err) &&
              boot_back(steps, machines, err);
    interrupt_hold(false);
    for (size_t i = 0; i < count; i++)
        tuner_free(tuners[i]);
    arena_release(&arena);
    return ok;
}

bool tuner_boot(struct tuner *const *tuners, const struct node *const *tunes, size_t count, struct error *err)
{
    struct arena arena = {0};
    struct tuner_step *steps;
    if (!interrupt_check(err))
        return false;
    interrupt_hold(true);
    bool ok = tuner_steps_make(tuners, tunes, &count, &arena, &steps, err) && boot_into(steps, count, err);
    interrupt_hold(false);
    arena_release(&arena);
    return ok;
}

/* A host that cannot boot as asked still gets its other settings, so that all it lacks is found at once. */
static bool boot_if_needed(struct tuner_step *step, struct arena *arena, struct error *err)
{
    const char *key = tuning_boot_key(arena, step->tune);
    if (text_equal(key, step->tuner->boot_key) || boot_into(step, 1, err))
        return true;
    if (err->kind != ERROR_FAILED || !*key)
        return false;
    step->boot_problem = arena_text(arena, err->message);
    return true;
}

/* Interrupts wait until the move is over: it is short, and cancelling would cut a change in two. */
bool tuner_move(struct tuner *const *tuners, const struct node *const *tunes, size_t count,
                const struct tuning_listener *listener, struct error *err)
{
    struct arena arena = {0};
    struct tuner_step *steps;
    if (!interrupt_check(err))
        return false;
    interrupt_hold(true);
    bool ok = tuner_steps_make(tuners, tunes, &count, &arena, &steps, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = boot_if_needed(&steps[i], &arena, err);
    ok = ok && tuner_apply(steps, count, listener, err);
    interrupt_hold(false);
    arena_release(&arena);
    return ok;
}

const char *tuner_boot_id(const struct tuner *tuner)
{
    return journal_boot_id(tuner->journal);
}

const char *tuner_changes_nothing(const struct tuner *tuner, const struct node *from, const struct node *to,
                                  struct arena *arena)
{
    return outcomes_changes_nothing(&tuner->outcomes, from, to, arena);
}
