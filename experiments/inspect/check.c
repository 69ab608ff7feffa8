#include "experiments/inspect/check.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/dataset.h"
#include "experiments/inspect/unused.h"
#include "experiments/matrix/secrets.h"
#include "experiments/trial/trial.h"

/* A planned cell that shows one level at work, with as little else as the plan allows. */
struct rehearsal {
    struct cell cell;
    size_t factor;
    const char *subject;
    const char *without; /* NULL for the baseline */
    bool failed;
};

struct checker {
    const struct plan *plan;
    const struct check_listener *listener;
    struct arena arena;
    struct bed bed;
    struct facts facts; /* named "HOST NAME" */
    const char **said;  /* each obstacle and warning is told once */
    size_t said_count;
    struct rehearsal *current;
    bool baseline_unbuilt;
};

static void report(struct checker *self, enum check_verdict verdict, const char *subject, const char *text)
{
    text = arena_text(&self->arena, secrets_mask(self->plan->matrix, text, &self->arena));
    for (size_t i = 0; i < self->said_count; i++)
        if (text_equal(self->said[i], text))
            return;
    if (verdict != CHECK_PASSED)
        *ARENA_PUSH(&self->arena, self->said, self->said_count) = text;
    const char *without = verdict == CHECK_FAILED && self->current ? self->current->without : NULL;
    self->listener->item(self->listener->context, &(struct check_item){verdict, subject, text, without});
}

/* Reports a step that failed as an obstacle. False only if the check cannot go on. */
static bool can_go_on(struct checker *self, bool ok, const char *subject, struct error *err)
{
    if (ok || err->kind == ERROR_HOST_LOST || err->kind == ERROR_INTERRUPTED)
        return ok;
    report(self, CHECK_FAILED, subject, err->message);
    if (self->current)
        self->current->failed = true;
    return true;
}

static void on_status(void *context, const char *text)
{
    const struct check_listener *listener = ((struct checker *)context)->listener;
    listener->status(listener->context, text);
}

static void on_note(void *context, const char *text)
{
    report(context, CHECK_WARNED, "note", text);
}

static void on_fact(void *context, const char *host, const char *name, const char *value)
{
    struct checker *self = context;
    facts_add(&self->facts, &self->arena, arena_printf(&self->arena, "%s %s", host, name), value);
}

static const char *fact(struct checker *self, const struct host *host, const char *name, const char *fallback)
{
    const char *value = facts_get(&self->facts, arena_printf(&self->arena, "%s %s", host->name, name));
    return value ? value : fallback;
}

static void describe_hosts(struct checker *self)
{
    for (size_t i = 0; i < self->bed.testbed.host_count; i++) {
        const struct host *host = self->bed.testbed.hosts[i];
        const char *zone =
            host->traits.local ? "" : arena_printf(&self->arena, ", zone %s", fact(self, host, "zone", "unknown"));
        report(self, CHECK_PASSED, host->name,
               arena_printf(&self->arena, "%s: %s, Linux %s, %zu CPU%s%s", host->target,
                            fact(self, host, "os", "unknown system"), fact(self, host, "kernel", "?"), host->cpu_count,
                            text_plural(host->cpu_count), zone));
    }
}

static bool check_network(struct checker *self, bool *open, struct error *err)
{
    *open = bed_measure_network(&self->bed, err);
    for (size_t i = 1; i < self->bed.testbed.host_count; i++) {
        const struct host *host = self->bed.testbed.hosts[i], *server = self->bed.testbed.server;
        const char *round_trip = fact(self, host, "round_trip_us", NULL);
        bool client = testbed_client_number(host->name) > 0;
        if (round_trip)
            report(self, CHECK_PASSED, "network",
                   arena_printf(&self->arena, "%s reaches %s, with a round trip of %s us",
                                (client ? host : server)->name, (client ? server : host)->address, round_trip));
    }
    return can_go_on(self, *open, "network", err);
}

static size_t changes_in(const struct cell *cell)
{
    size_t count = 0;
    for (size_t i = 0; i < MATRIX_MAX_FACTORS; i++)
        count += cell->levels[i] != 0;
    return count;
}

/* The planned cell with the fewest changes that has this level; with FACTOR past the last, of all. */
static bool plainest_cell(const struct plan *plan, size_t factor, size_t level, struct cell *best)
{
    bool any = factor == plan->matrix->factor_count, found = false;
    *best = (struct cell){{0}};
    if (!any)
        best->levels[factor] = (uint16_t)level;
    if (plan_find(plan, best, NULL))
        return true;
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, i);
        if ((any || cell.levels[factor] == level) && (!found || changes_in(&cell) < changes_in(best))) {
            *best = cell;
            found = true;
        }
    }
    return found;
}

static struct rehearsal *plan_rehearsals(struct checker *self, size_t *count)
{
    const struct matrix *matrix = self->plan->matrix;
    struct rehearsal *all = NULL, next = {.subject = "baseline"};
    *count = 0;
    plainest_cell(self->plan, matrix->factor_count, 0, &next.cell);
    *ARENA_PUSH(&self->arena, all, *count) = next;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        const struct matrix_factor *factor = &matrix->factors[i];
        for (size_t level = 1; level < factor->level_count; level++) {
            next.factor = i;
            next.subject = arena_printf(&self->arena, "%s=%s", factor->name, factor->levels[level].name);
            next.without = factor->level_count == 2 ? factor->name : next.subject;
            if (plainest_cell(self->plan, i, level, &next.cell))
                *ARENA_PUSH(&self->arena, all, *count) = next;
        }
    }
    return all;
}

static void on_evidence(void *context, const struct tuning_evidence *seen)
{
    struct checker *self = context;
    if (!seen->problem)
        return;
    self->current->failed = true;
    report(self, CHECK_FAILED, self->current->subject,
           arena_printf(&self->arena, "on '%s': %s", seen->host->name, seen->problem));
}

static bool start_and_stop(struct checker *self, const struct cell *cell, struct error *err)
{
    struct trial trial;
    struct trial_order order = {.round = 1, .cell = *cell};
    return trial_end(&trial, trial_begin(&trial, &self->bed, &order, &self->arena, err), err);
}

static bool rehearse(struct checker *self, struct rehearsal *level, const struct node *baseline, bool reachable,
                     struct error *err)
{
    const struct node *settings = matrix_resolve(self->plan->matrix, &level->cell, &self->arena);
    const char *failure;
    self->current = level;
    bool built =
        bed_prepare_cell(&self->bed, &level->cell, &failure, err) && (!failure || error_set(err, "%s", failure));
    /* Leaving a level out is no cure for what the baseline cannot build either. */
    const char *without = level->without;
    self->baseline_unbuilt |= !built && !without;
    level->without = self->baseline_unbuilt ? NULL : without;
    if (!can_go_on(self, built, level->subject, err))
        return false;
    level->without = without;
    level->failed = false; /* to see whether the listener below hears of the tunings' failure */
    bool tuned = bed_tune(&self->bed, settings, &(struct tuning_listener){on_evidence, .context = self}, err);
    if (!(level->failed && err->kind == ERROR_FAILED) && !can_go_on(self, tuned, level->subject, err))
        return false;
    level->failed |= !built;
    /* Only starting them can try a level that changes the services. */
    if (!level->failed && reachable && !roles_start_alike(settings, baseline) &&
        !can_go_on(self, start_and_stop(self, &level->cell, err), level->subject, err))
        return false;
    if (!level->failed)
        report(self, CHECK_PASSED, level->subject, "can be built and applied");
    self->current = NULL;
    return true;
}

static bool run_short_trial(struct checker *self, const struct cell *cell, struct error *err)
{
    struct store_trial trial;
    struct trial_order order = {.round = 1, .cell = *cell, .brief = true};
    if (!trial_run(&self->bed, &order, &self->arena, &trial, err))
        return false;
    if (trial.cause) {
        report(self, CHECK_FAILED, "trial", trial.cause);
        return true;
    }
    for (size_t i = 0; i < trial.flag_count; i++) /* these two are no matter of the trial's being short */
        if (text_equal(trial.flags[i].name, "missing") || text_equal(trial.flags[i].name, "dropping"))
            report(self, CHECK_WARNED, "trial", trial.flags[i].detail);
    const struct store_metric *metric = trial.metrics;
    while (!recorded_metric_is_main(&trial, metric, self->plan->matrix->metric))
        metric++;
    report(self, CHECK_PASSED, "trial",
           arena_printf(&self->arena, "a short one gave %s %.6g", metric->name, metric->value));
    return true;
}

static void warn_of_unused(struct checker *self, const struct rehearsal *levels, size_t count)
{
    const struct matrix *matrix = self->plan->matrix;
    struct arena arena = {0};
    struct names words = unused_gather_words(matrix, &arena);
    for (const struct rehearsal *level = levels + 1; level < levels + count; level++) {
        const char *why = unused_explain(matrix, &level->cell, level->factor, &words, &arena);
        if (why)
            report(self, CHECK_WARNED, level->subject, why);
    }
    arena_release(&arena);
}

static bool check_bed(struct checker *self, struct error *err)
{
    bool reachable;
    describe_hosts(self);
    if (!can_go_on(self, bed_set_up(&self->bed, err), "setup", err) || !check_network(self, &reachable, err))
        return false;
    size_t count;
    struct rehearsal *levels = plan_rehearsals(self, &count);
    const struct node *baseline = matrix_resolve(self->plan->matrix, &levels[0].cell, &self->arena);
    for (size_t i = 0; i < count; i++)
        if (!rehearse(self, &levels[i], baseline, reachable, err))
            return false;
    bed_note_idle_factors(&self->bed);
    warn_of_unused(self, levels, count);
    for (size_t i = 0; reachable && i < count; i++)
        if (!levels[i].failed)
            return run_short_trial(self, &levels[i].cell, err);
    return true;
}

static bool check_testbed(struct checker *self, const struct bed_request *request, struct error *err)
{
    self->facts = (struct facts){0};
    self->baseline_unbuilt = false;
    if (!bed_open(&self->bed, request, err)) {
        if (err->kind == ERROR_INPUT || err->kind == ERROR_INTERRUPTED)
            return false;
        for (char **line = text_split(&self->arena, err->message, "\n", NULL); *line; line++)
            report(self, CHECK_FAILED, "hosts", *line);
        return true;
    }
    struct error later;
    bool ok = check_bed(self, err);
    self->current = NULL;
    const char *left = self->bed.left_units ? arena_text(&self->arena, self->bed.left_units) : NULL;
    if (!bed_close(&self->bed, &later))
        report(self, CHECK_FAILED, "restore", later.message);
    else if (left)
        report(self, CHECK_WARNED, "restore", arena_printf(&self->arena, "still running: %s", left));
    else
        report(self, CHECK_PASSED, "restore", "the hosts are as they were found");
    return ok;
}

bool check_experiment(const struct plan *plan, const struct check_listener *listener, struct error *err)
{
    const struct matrix *matrix = plan->matrix;
    struct checker self = {.plan = plan, .listener = listener};
    struct bed_request request = {
        .plan = plan,
        .purpose = arena_printf(&self.arena, "check %s", matrix->name),
        .builder = builder_open(),
        .listener = {.status = on_status, .note = on_note, .fact = on_fact, .context = &self},
    };
    bool ok = secrets_check(matrix, err) && builder_pin(request.builder, plan, err);
    const char *warning = ok ? secrets_warning(matrix, &self.arena) : NULL;
    if (warning)
        report(&self, CHECK_WARNED, "secrets", warning);
    for (size_t i = 0; ok && i < matrix->testbed_count; i++) {
        request.testbed = matrix->testbeds[i];
        ok = check_testbed(&self, &request, err);
    }
    builder_close(request.builder);
    arena_release(&self.arena);
    return ok || secrets_mask_error(matrix, err);
}
