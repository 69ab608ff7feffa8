#include "base/text.h"
#include "remote/embedded.h"
#include "remote/tunings/tuner.h"

static bool asks_anything(const struct node *tune)
{
    for (size_t i = 0; i < node_count(tune); i++)
        if (node_count(tune->items[i]))
            return true;
    return false;
}

/* `plan` has checked the matrix against the traits that were foreseen, but a lab may have fallen back since. */
static bool check_allowed(const struct host *host, const struct node *tune, struct arena *arena, struct error *err)
{
    struct problems problems = {.arena = arena};
    tuning_check(tune, &host->traits, &problems);
    if (problems.count)
        return error_set(err, "%s: %s", host->name, problems.items[0].message);
    return true;
}

void tuner_load_libraries(struct host *host, const struct node *tune)
{
    host_load(host, remote_script("remote/tunings/tuner.sh"));
    host_load(host, remote_script("remote/tunings/files.sh"));
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        if (tuning_kinds[i]->library && node_get(tune, tuning_kinds[i]->row.name))
            host_load(host, remote_script(tuning_kinds[i]->library));
}

bool tuner_steps_make(struct tuner *const *tuners, const struct node *const *tunes, size_t *count, struct arena *arena,
                      struct tuner_step **made, struct error *err)
{
    size_t given = *count;
    struct tuner_step *steps = *made = ARENA_NEW(arena, struct tuner_step, given);
    *count = 0;
    for (size_t i = 0; i < given; i++) {
        if (!tuners[i])
            continue;
        struct tuner_step *step = steps;
        while (step->tuner && !journal_same_machine(step->tuner->journal, tuners[i]->journal))
            step++;
        if (!step->tuner) {
            step->tuner = tuners[i];
            ++*count;
        }
        if (!tunes || !asks_anything(tunes[i]))
            continue;
        struct host *host = step->tuner->host;
        if (step->tune && !node_equal(step->tune, tunes[i]))
            return error_set(err,
                             "%s and %s are one machine, which cannot be tuned in two ways; move the settings of "
                             "`tune_client` to `tune`",
                             host->name, tuners[i]->host->name);
        step->tune = tunes[i];
        if (!check_allowed(host, step->tune, arena, err))
            return false;
        tuner_load_libraries(host, step->tune);
    }
    return true;
}

void tuner_step_set(struct tuner_step *step, const char *what, const char *body, struct arena *arena)
{
    struct host *host = step->tuner->host;
    tuner_load_libraries(host, NULL);
    const char *change =
        arena_printf(arena, "tuning_enter %s %s %s\n%s\ntuning_leave", shell_quote(arena, host->address),
                     host->traits.allow_insecure ? "yes" : "no", host->traits.confined ? "yes" : "no", body);
    host_call_release(&step->call);
    step->call = (struct host_call){.host = host,
                                    .shell = HOST_ROOT,
                                    .script = journal_script(step->tuner->journal, arena, change),
                                    .what = what,
                                    .timeout_s = TUNER_TIMEOUT_S,
                                    .cap = TUNER_OUTPUT_CAP};
}

/* Waits until some are done, and keeps only the others in CALLS. */
static bool wait_for_some(struct host_call **calls, size_t *count, struct error *err)
{
    if (!host_wait_any(calls, *count, err))
        return false;
    size_t left = 0;
    for (size_t i = 0; i < *count; i++)
        if (!calls[i]->done)
            calls[left++] = calls[i];
    *count = left;
    return true;
}

bool tuner_steps_run(struct tuner_step *steps, size_t count, void (*on_done)(struct tuner_step *step),
                     struct arena *arena, struct error *err)
{
    struct host_call **calls = ARENA_NEW(arena, struct host_call *, count);
    bool *heard = ARENA_NEW(arena, bool, count), ok = true;
    size_t running = 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = !steps[i].call.script || host_become_root(steps[i].tuner->host, err);
    for (size_t i = 0; ok && i < count; i++)
        if (steps[i].call.script && (ok = host_start(&steps[i].call, err)))
            calls[running++] = &steps[i].call;
    /* Those that were started are waited for in any case: cancelling would cut them off in the middle of a change. */
    while (running) {
        struct error later;
        if (!wait_for_some(calls, &running, ok ? err : &later))
            return false;
        for (size_t i = 0; on_done && i < count; i++) {
            if (heard[i] || !steps[i].call.done)
                continue;
            heard[i] = true;
            on_done(&steps[i]);
        }
    }
    return ok;
}

void tuner_steps_release(struct tuner_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        host_call_release(&steps[i].call);
        steps[i].call = (struct host_call){0};
    }
}
