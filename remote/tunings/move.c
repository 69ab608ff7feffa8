/* Moving hosts from one cell's settings to another's: one script each, which undoes, applies and reads back. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/text.h"
#include "remote/tunings/tuner.h"
#include "remote/tunings/values.h"

enum {
    CONFIRM_TIMEOUT_S = 30,          /* how long a host waits for a risky change to be confirmed */
    EMULATED_CONFIRM_TIMEOUT_S = 90, /* there, a login alone can take that long */
    RETURN_S = 180,                  /* how much longer it may take to undo it and answer again */
    PROBLEMS_SHOWN = 3,              /* in an error; the listener hears of all */
    FIRST_GROUP = 100,               /* of the journal's entries: a kind's is this plus its place in the table */
};

struct move {
    struct applied *next[TUNING_KIND_COUNT]; /* for the kinds that are undone and applied anew; else NULL */
    uint64_t risk;                           /* the hash of the risky settings, if they must be confirmed; else 0 */
    struct buffer risky;                     /* their names */
    bool cut_off;                            /* no new login got through after them */
};

/* The failed settings of a step, on all its hosts. */
struct failures {
    const struct tuning_listener *listener;
    struct buffer problems;
    size_t count;
};

static void discard(struct applied *applied)
{
    if (applied)
        applied_release(applied);
    free(applied);
}

static double confirm_timeout_s(const struct tuner *tuner)
{
    return fmin(tuner->host->traits.emulated ? EMULATED_CONFIRM_TIMEOUT_S : CONFIRM_TIMEOUT_S,
                journal_lease_s(tuner->journal));
}

static const struct applied *applied_after(const struct tuner *tuner, const struct move *move, size_t kind)
{
    return move && move->next[kind] ? move->next[kind] : tuner->kinds[kind];
}

/* ---- Planning ---- */

static void choose_kinds(struct move *move, const struct tuner *tuner, const struct node *tune)
{
    bool any = false, all_reset = false;
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        const struct tuning_kind *kind = tuning_kinds[i];
        const struct applied *current = tuner->kinds[i];
        const struct node *node = node_get(tune, kind->row.name);
        if (!node && !current->recipe.count && !current->stale)
            continue;
        struct applied *next = memory_new(1, sizeof *next);
        applied_init(next, kind, node, tuner->host->cpus);
        bool reset = all_reset || (any && !kind->stays);
        bool same = next->recipe.count ? text_equal(next->identity, current->identity) : !current->recipe.count;
        if (same && !current->stale && (!reset || !next->recipe.count)) {
            discard(next);
            continue;
        }
        move->next[i] = next;
        any = true;
        all_reset |= kind->resets_all;
    }
}

/* Settings that have let a new login through once will do so again, which spares most trials a login. In the lab, SSH
 * does not cross the network at all. */
static void assess_risk(struct move *move, const struct tuner *tuner)
{
    struct buffer risky = {0};
    for (size_t i = 0; !tuner->host->traits.confined && i < TUNING_KIND_COUNT; i++) {
        const struct recipe *recipe = &applied_after(tuner, move, i)->recipe;
        for (size_t j = 0; j < recipe->count; j++) {
            const struct setting *setting = &recipe->settings[j];
            if (!setting->cuts_ssh)
                continue;
            buffer_printf(&risky, "%s %s\n", setting->name, setting->asked);
            buffer_printf(&move->risky, "%s%s", move->risky.length ? ", " : "", setting->name);
        }
    }
    move->risk = risky.length ? hash_text(risky.data) : 0;
    for (size_t i = 0; i < tuner->confirmed_count; i++)
        if (tuner->confirmed[i] == move->risk)
            move->risk = 0;
    buffer_release(&risky);
}

static bool drops_a_setting(const struct applied *current, const struct applied *next)
{
    for (size_t i = 0; i < current->recipe.count; i++)
        if (!applied_find(next, current->recipe.settings[i].name))
            return true;
    return false;
}

static void add_reading(struct buffer *script, const struct tuner *tuner, const struct move *move)
{
    buffer_add_text(script, "now=now\n");
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        buffer_add_text(script, buffer_text(&applied_after(tuner, move, i)->recipe.read));
    buffer_add_text(script, "files_read\n");
}

static bool has_work(const struct tuner *tuner, const struct move *move)
{
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        if (tuner->kinds[i]->recipe.count || (move && move->next[i]))
            return true;
    return false;
}

/* A setting that stays is proved by its new value. One that goes is read straight after its undo, while the earlier
 * kinds are still as they were when it was saved; what that reading says of failures is not wanted. */
static const char *move_script(const struct tuner *tuner, const struct move *move, struct arena *arena)
{
    struct buffer script = {0};
    for (size_t i = TUNING_KIND_COUNT; i-- > 0;) {
        const struct applied *current = tuner->kinds[i];
        if (!move->next[i] || (!current->recipe.count && !current->stale))
            continue;
        buffer_printf(&script, "tuning_undo %zu &&\n", FIRST_GROUP + i);
        if (drops_a_setting(current, move->next[i]))
            buffer_printf(&script, "{\nnow=undone\n%sfiles_read\ntrue\n} &&\n", buffer_text(&current->recipe.read));
    }
    buffer_printf(&script, "{\nsay applying - -\ntuning_own_cmdline=%s\n",
                  shell_quote(arena, tuner->own_cmdline ? tuner->own_cmdline : ""));
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        if (move->next[i] && move->next[i]->recipe.count)
            buffer_printf(&script, "tuning_begin %zu\n%sfiles_apply\n", FIRST_GROUP + i,
                          buffer_text(&move->next[i]->recipe.apply));
    add_reading(&script, tuner, move);
    if (move->risk)
        buffer_printf(&script, "journal_confirm_within %.0f\n}", confirm_timeout_s(tuner));
    else
        buffer_add_text(&script, "true\n}");
    return buffer_finish(&script, arena);
}

/* ---- Judging ---- */

static void report_evidence(struct failures *failures, struct tuner *tuner, size_t kind,
                            struct tuning_evidence evidence)
{
    evidence.host = tuner->host;
    if (failures->listener)
        failures->listener->evidence(failures->listener->context, &evidence);
    if (!evidence.problem)
        return;
    tuner->kinds[kind]->stale = true;
    tuner_forget_confirmed(tuner); /* a login that worked says nothing of a setting that was not in force */
    if (failures->count++ < PROBLEMS_SHOWN)
        buffer_printf(&failures->problems, "%s%s: %s", failures->problems.length ? ". " : "", tuner->host->name,
                      evidence.problem);
}

static bool conclude(struct failures *failures, bool ok, struct error *err)
{
    if (failures->count > PROBLEMS_SHOWN)
        buffer_printf(&failures->problems, ". And %zu more", failures->count - PROBLEMS_SHOWN);
    if (ok && failures->count)
        ok = error_set(err, "%s", failures->problems.data);
    buffer_release(&failures->problems);
    return ok;
}

static void recheck(struct failures *failures, struct tuner *tuner, size_t kind, const struct readbacks *readbacks,
                    struct arena *arena)
{
    const struct applied *applied = tuner->kinds[kind];
    for (size_t i = 0; applied->proofs && i < applied->recipe.count; i++)
        report_evidence(failures, tuner, kind, applied_recheck(applied, i, readbacks, arena));
}

/* Splits the readbacks where the undoing ends. */
static struct readbacks take_undone(struct readbacks *readbacks)
{
    struct readbacks undone = {.items = readbacks->items};
    while (undone.count < readbacks->count && !text_equal(readbacks->items[undone.count].tag, "applying"))
        undone.count++;
    if (undone.count) {
        readbacks->items += undone.count;
        readbacks->count -= undone.count;
    }
    return undone;
}

/* A host that cannot be put back would spoil every later trial, so for the run it is as good as lost. */
static bool check_undone(const struct tuner_step *step, const struct move *move, const struct readbacks *undone,
                         struct error *err)
{
    bool ok = journal_succeeded(&step->call, err);
    for (size_t i = 0; ok && i < TUNING_KIND_COUNT; i++)
        if (move->next[i] && !applied_check_undone(step->tuner->kinds[i], undone, err))
            ok = error_wrap(err, "%s", step->tuner->host->name);
    if (!ok)
        err->kind = ERROR_HOST_LOST;
    return ok;
}

static void tell_undone(const struct tuning_listener *listener, const struct tuner *tuner,
                        const struct applied *current, const struct applied *next, const struct readbacks *undone,
                        struct arena *arena)
{
    for (size_t i = 0; listener && listener->undone && i < current->recipe.count; i++) {
        const struct setting *setting = &current->recipe.settings[i];
        const char *observed = applied_undone_value(setting, undone, arena);
        if (observed && !applied_find(next, setting->name))
            listener->undone(listener->context, tuner->host, setting->name, observed);
    }
}

static void add_boot_failures(struct readbacks *readbacks, const struct applied *arguments, const char *problem,
                              struct arena *arena)
{
    struct readbacks all = {0};
    for (size_t i = 0; i < arguments->recipe.count; i++)
        *ARENA_PUSH(arena, all.items, all.count) =
            (struct readback){"unsupported", arguments->recipe.settings[i].name, "", problem};
    for (size_t i = 0; i < readbacks->count; i++)
        *ARENA_PUSH(arena, all.items, all.count) = readbacks->items[i];
    *readbacks = all;
}

static bool record_move(struct tuner_step *step, struct move *move, struct failures *failures, struct arena *arena,
                        struct error *err)
{
    struct tuner *tuner = step->tuner;
    struct readbacks readbacks = readbacks_parse(arena, buffer_text(&step->call.out)), undone = take_undone(&readbacks);
    if (!check_undone(step, move, &undone, err))
        return false;
    if (step->boot_problem)
        add_boot_failures(&readbacks, applied_after(tuner, move, 0), step->boot_problem, arena);
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        struct applied *next = move->next[i];
        if (!next) {
            recheck(failures, tuner, i, &readbacks, arena);
            continue;
        }
        tell_undone(failures->listener, tuner, tuner->kinds[i], next, &undone, arena);
        discard(tuner->kinds[i]);
        tuner->kinds[i] = next;
        move->next[i] = NULL;
        applied_prove(next, &readbacks);
        outcomes_add(&tuner->outcomes, next);
        for (size_t j = 0; j < next->recipe.count; j++)
            report_evidence(failures, tuner, i, next->proofs[j].evidence);
    }
    return true;
}

/* ---- Changes that can cut SSH ---- */

/* The host undoes everything when the confirmation is overdue, or sooner if it hears the connection close.
 * ERR says whether it has. */
static void recover(struct tuner *tuner, const struct move *move, struct error *err)
{
    const char *risky = buffer_text(&move->risky);
    tuner_forget(tuner);
    if (!journal_start_over(tuner->journal, confirm_timeout_s(tuner) + RETURN_S, err)) {
        err->kind = ERROR_HOST_LOST;
        error_prefix(err, "after setting %.500s", risky);
        return;
    }
    error_fill(err, ERROR_FAILED,
               "%s: SSH stopped working after setting %.500s, so the host undid the change; let SSH through, or "
               "leave that setting out",
               tuner->host->name, risky);
}

/* At once, and not when the slowest host is done, since the host waits only so long for it. */
static void confirm(struct tuner_step *step)
{
    struct tuner *tuner = step->tuner;
    struct error ignored;
    if (!step->move->risk || step->call.status != 0)
        return;
    step->move->cut_off = !host_try_login(tuner->host, confirm_timeout_s(tuner), &ignored) ||
                          !journal_do(tuner->journal, HOST_ROOT, NULL, "journal_confirm", NULL, &ignored);
    if (step->move->cut_off)
        return;
    tuner->confirmed = memory_resize(tuner->confirmed, tuner->confirmed_count + 1, sizeof *tuner->confirmed);
    tuner->confirmed[tuner->confirmed_count++] = step->move->risk;
}

/* A risky change may also have cut the connection that made it, so that its script never answered. */
static bool run_and_confirm(struct tuner_step *steps, size_t count, struct arena *arena, struct error *err)
{
    bool ok = tuner_steps_run(steps, count, confirm, arena, err), lost = !ok && err->kind == ERROR_HOST_LOST;
    bool explained = !ok && !lost;
    for (size_t i = 0; i < count; i++) {
        const struct tuner_step *step = &steps[i];
        bool silent = lost && step->move->risk && step->call.done && step->call.status < 0;
        if (!silent && !step->move->cut_off)
            continue;
        struct error own;
        recover(step->tuner, step->move, &own);
        ok = false;
        if (!explained || own.kind == ERROR_HOST_LOST)
            *err = own;
        explained = true;
    }
    return ok;
}

/* ---- The steps ---- */

bool tuner_apply(struct tuner_step *steps, size_t count, const struct tuning_listener *listener, struct error *err)
{
    struct arena arena = {0};
    struct move *moves = ARENA_NEW(&arena, struct move, count);
    struct failures failures = {.listener = listener};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !steps[i].tune || host_become_root(steps[i].tuner->host, err);
    for (size_t i = 0; ok && i < count; i++) {
        struct tuner *tuner = steps[i].tuner;
        steps[i].move = &moves[i];
        choose_kinds(&moves[i], tuner, steps[i].tune);
        assess_risk(&moves[i], tuner);
        if (has_work(tuner, &moves[i]))
            tuner_step_set(&steps[i], "tuning", move_script(tuner, &moves[i], &arena), &arena);
    }
    ok = ok && run_and_confirm(steps, count, &arena, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = !steps[i].call.script || record_move(&steps[i], &moves[i], &failures, &arena, err);

    /* Of what was not recorded, any part may have been done. */
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < TUNING_KIND_COUNT; j++) {
            steps[i].tuner->kinds[j]->stale |= moves[i].next[j] != NULL;
            discard(moves[i].next[j]);
        }
        buffer_release(&moves[i].risky);
    }
    tuner_steps_release(steps, count);
    arena_release(&arena);
    return conclude(&failures, ok, err);
}

bool tuner_verify(struct tuner *const *tuners, size_t count, const struct tuning_listener *listener, struct error *err)
{
    struct arena arena = {0};
    struct failures failures = {.listener = listener};
    struct tuner_step *steps;
    bool ok = tuner_steps_make(tuners, NULL, &count, &arena, &steps, err);
    for (size_t i = 0; ok && i < count; i++) {
        if (!has_work(steps[i].tuner, NULL))
            continue;
        struct buffer script = {0};
        add_reading(&script, steps[i].tuner, NULL);
        buffer_add_text(&script, "true");
        tuner_step_set(&steps[i], "reading the settings back", buffer_finish(&script, &arena), &arena);
    }
    ok = ok && tuner_steps_run(steps, count, NULL, &arena, err);
    for (size_t i = 0; ok && i < count; i++) {
        if (!steps[i].call.script)
            continue;
        ok = journal_succeeded(&steps[i].call, err);
        struct readbacks readbacks = readbacks_parse(&arena, buffer_text(&steps[i].call.out));
        for (size_t j = 0; ok && j < TUNING_KIND_COUNT; j++)
            recheck(&failures, steps[i].tuner, j, &readbacks, &arena);
    }
    tuner_steps_release(steps, count);
    arena_release(&arena);
    return conclude(&failures, ok, err);
}
