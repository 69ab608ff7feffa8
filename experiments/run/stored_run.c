#include "experiments/run/stored_run.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "experiments/builds/layouts.h"
#include "experiments/design/coverage.h"
#include "experiments/matrix/secrets.h"
#include "remote/testbeds/testbed.h"

enum {
    MAX_NOTES = 100,
    MAX_CHOSEN_ROUNDS = 1000000, /* as a matrix's; a finished run has its own count */
    RECENT_RUNS = 20
};

/* A trial on a host that differs in one of these cannot be compared with the run's others. */
static const struct {
    const char *name, *words;
} defining_facts[] = {
    {"cpu_model", "CPU"}, {"cpu_count", "CPU count"}, {"kernel", "kernel"}, {"instance_type", "instance type"}};

static struct store_run describe_run(const struct run_request *request, const char *identity, struct arena *arena)
{
    const struct matrix *matrix = request->plan->matrix;
    struct buffer resolved = {0};
    node_write(&resolved, matrix->resolved, false);
    struct store_run run = {
        .identity = identity,
        .shard = request->shard,
        .shards = request->shards,
        .design = request->plan->design,
        .seed = matrix->seed,
        .factors = plan_dataset(matrix, arena)->factors,
        .factor_count = matrix->factor_count,
        .name = matrix->name,
        .label = request->label,
        .about = matrix->about,
        .command = request->command,
        .matrix_path = matrix->path,
        .matrix_text = matrix->text,
        .matrix_resolved = buffer_finish(&resolved, arena),
        .sets = matrix->sets,
        .set_count = matrix->set_count,
        .withouts = matrix->withouts,
        .without_count = matrix->without_count,
        .rounds = matrix->rounds,
        .auto_rounds = matrix->auto_rounds,
        .metric = matrix->metric,
        .better = matrix->better,
        .scale = matrix->scale,
        .margin = matrix->margin,
        .alpha = matrix->alpha,
    };
    run.layouts = layouts_survey(matrix, run.factors);
    if (request->chooser)
        run.design = request->chooser->design;
    if (request->chooser || request->plan->goal) {
        run.rounds = MAX_CHOSEN_ROUNDS;
        run.auto_rounds = true;
    }
    for (size_t i = 0; i < matrix->exclusion_count; i++)
        *ARENA_PUSH(arena, run.exclusions, run.exclusion_count) =
            (struct store_exclusion){matrix->exclusions[i].terms, matrix->exclusions[i].count};
    return run;
}

bool stored_run_identity(const struct matrix *matrix, struct builder *builder, struct arena *arena,
                         const char **identity, struct error *err)
{
    struct testbed_outline outline = testbed_outline(matrix->testbeds[0]);
    const char *pins = arena_printf(arena, "%s %zu\n%s", outline.kind, outline.clients, builder_identity(builder));
    return matrix_identity(matrix, pins, arena, identity, err);
}

static bool budget_is_raised(const struct matrix *matrix, const struct store_run *past)
{
    json_t *resolved = json_loads(past->matrix_resolved, 0, NULL);
    const char *text = json_string_value(json_object_get(resolved, "budget"));
    struct matrix_budget then = {0};
    if (text)
        matrix_parse_budget(text, &then);
    json_decref(resolved);
    return matrix->budget.trials > then.trials || matrix->budget.seconds > then.seconds;
}

/* Whether the request goes on with PAST, the latest run of the same identity. */
static bool continues(const struct run_request *request, const struct store_run *past, size_t failed)
{
    const struct matrix *matrix = request->plan->matrix;
    bool only_profiles = !request->measure && !request->pilot && !request->chooser;
    bool extends = request->measure && (request->plan->goal ? budget_is_raised(matrix, past)
                                                            : !matrix->auto_rounds && matrix->rounds > past->rounds);
    return !past->finished || only_profiles || extends || (request->retry_failed && failed > 0);
}

/* Sets `why_new` if the files, or with KEYS the matrix, differ from those of PAST. */
static bool compare_with(struct stored_run *self, const struct store_run *past, bool keys, struct error *err)
{
    const char *changed, *resolved = secrets_mask(self->request->plan->matrix, self->row.matrix_resolved, self->arena);
    if (!edits_since(&self->edits, self->store, past, keys ? resolved : NULL, &changed, err))
        return false;
    if (changed || keys)
        self->why_new =
            arena_printf(self->arena, "Run %" PRId64 " does not go on, as this has changed since it began: %s",
                         past->id, changed ? changed : "a source, a file or the kind of test bed");
    return true;
}

/* With no run of this identity, the latest of the same name may be one that the user meant to resume. */
static bool explain_new_identity(struct stored_run *self, struct error *err)
{
    int64_t *ids;
    size_t count;
    if (!store_list_runs(self->store, self->arena, &ids, &count, err))
        return false;
    for (size_t back = 1; back <= count && back <= RECENT_RUNS; back++) {
        struct store_run past;
        if (!store_get_run(self->store, ids[count - back], self->arena, &past, err))
            return false;
        if (text_equal(past.name, self->row.name) && past.shard == self->row.shard)
            return self->request->reuse ||
                   (past.finished && (self->row.auto_rounds || past.rounds >= self->row.rounds) &&
                    !self->request->retry_failed) ||
                   compare_with(self, &past, true, err);
    }
    return true;
}

static bool find_past(struct stored_run *self, struct error *err)
{
    const struct run_request *request = self->request;
    int64_t id = 0;
    if (!request->fresh &&
        !store_latest_run(self->store, self->row.identity, request->shard, request->shards, &id, err))
        return false;
    if (id == 0)
        return request->fresh || explain_new_identity(self, err);
    struct store_run *past = ARENA_NEW(self->arena, struct store_run, 1);
    struct store_totals totals;
    if (!store_get_run(self->store, id, self->arena, past, err) || !store_get_totals(self->store, id, &totals, err))
        return false;
    if (!continues(request, past, totals.failed))
        return true;
    if (!compare_with(self, past, false, err) || self->why_new)
        return self->why_new != NULL;
    self->past = past;
    self->row.id = id;
    /* With no number yet, there is nothing that other hosts could spoil. */
    return totals.trials == totals.failed ||
           store_get_facts(self->store, id, self->arena, &self->past_facts, &self->past_fact_count, err);
}

static bool find_reused(struct stored_run *self, struct error *err)
{
    const char *earlier;
    if (!self->request->reuse)
        return true;
    if (self->past)
        return store_get_state(self->store, self->past->id, STORE_REUSED, self->arena, &earlier, err) &&
               (earlier || error_input(err,
                                       "this would go on with run %" PRId64 ", which began without --reuse; leave "
                                       "that out, or add --fresh",
                                       self->past->id));
    self->reused = ARENA_NEW(self->arena, struct reuse_source, 1);
    return reuse_open(self->reused, self->request, self->store, &self->edits, self->arena, err);
}

bool stored_run_open(struct stored_run *self, const struct run_request *request, struct builder *builder,
                     struct arena *arena, struct error *err)
{
    *self = (struct stored_run){.request = request, .arena = arena, .builder = builder, .opened_s = clock_now_s()};
    const struct matrix *matrix = request->plan->matrix;
    const char *identity;
    if ((request->label && !store_check_label(request->label, err)) || !secrets_check(matrix, err) ||
        !builder_pin(builder, request->plan, err) || !stored_run_identity(matrix, builder, arena, &identity, err) ||
        !edits_open(&self->edits, matrix, arena, err) || !store_open(request->db, STORE_WRITE, &self->store, err))
        return false;
    for (size_t i = 0; i < matrix->secret_count; i++)
        store_mask(self->store, secrets_value(matrix, i));
    self->row = describe_run(request, identity, arena);
    const char *warning = secrets_warning(matrix, arena);
    return store_claim(self->store, identity, request->shard, err) && find_past(self, err) && find_reused(self, err) &&
           (!warning || stored_run_note(self, warning, err));
}

/* The value that STORED hosts in the same role had of this fact, if none of them had this one. Else NULL. */
static const char *other_value(const struct store_fact *stored, size_t count, const struct store_fact *fact)
{
    const char *other = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!text_equal(stored[i].host, fact->host) || !text_equal(stored[i].name, fact->name))
            continue;
        if (text_equal(stored[i].value, fact->value))
            return NULL;
        other = stored[i].value;
    }
    return other;
}

static bool require_known(const struct stored_run *self, const struct store_fact *fact, const char *words,
                          struct error *err)
{
    const struct reuse_source *reused = self->reused;
    const char *other = reused ? other_value(reused->facts, reused->fact_count, fact)
                               : other_value(self->past_facts, self->past_fact_count, fact);
    return !other || error_input(err,
                                 "run %" PRId64 " cannot %s: the %s of '%s' was '%s' and is now '%s'; use the hosts "
                                 "that it began on, or start a new run %s",
                                 reused ? reused->run.id : self->row.id, reused ? "be reused" : "go on", words,
                                 fact->host, other, fact->value, reused ? "without --reuse" : "with --fresh");
}

static bool require_same_hosts(struct stored_run *self, const struct store_fact *facts, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < COUNT_OF(defining_facts); j++)
            if (text_equal(facts[i].name, defining_facts[j].name) &&
                !require_known(self, &facts[i], defining_facts[j].words, err))
                return false;
    return true;
}

static const char *host_names(const struct store_fact *facts, size_t count, const char *testbed, struct arena *arena)
{
    struct buffer names = {0};
    for (const struct store_fact *fact = facts; fact < facts + count; fact++)
        if (text_equal(fact->name, "hostname") && text_equal(fact->testbed, testbed))
            buffer_printf(&names, "%s%s", names.length ? ", " : "", fact->value);
    return buffer_finish(&names, arena);
}

/* The first hosts are a fact of their own, which is written with the facts that replace theirs. */
void stored_run_name_hosts(const struct stored_run *self, struct worker *worker)
{
    const char *earlier = host_names(self->past_facts, self->past_fact_count, worker->name, self->arena);
    for (const struct store_fact *fact = self->past_facts; fact < self->past_facts + self->past_fact_count; fact++)
        if (text_equal(fact->name, "first_hosts") && text_equal(fact->testbed, worker->name))
            earlier = fact->value;
    worker->hosts = host_names(worker->facts, worker->fact_count, worker->name, self->arena);
    worker->first_hosts = *earlier ? earlier : worker->hosts;
    if (!text_equal(worker->hosts, worker->first_hosts))
        *ARENA_PUSH(self->arena, worker->facts, worker->fact_count) =
            (struct store_fact){worker->name, "", "first_hosts", worker->first_hosts};
}

struct planned_cells {
    const struct plan *plan;
    struct arena arena;
    struct cell cell;
};

static struct store_cell planned_cell(void *context, size_t index)
{
    struct planned_cells *cells = context;
    const struct matrix *matrix = cells->plan->matrix;
    arena_release(&cells->arena);
    cells->cell = plan_cell(cells->plan, index);
    return (struct store_cell){cell_name(matrix, &cells->cell, &cells->arena), cells->cell.levels,
                               matrix->factor_count};
}

static bool measures(const struct stored_run *self)
{
    return self->request->measure || self->request->chooser;
}

static void announce(const struct stored_run *self)
{
    const struct store_run *past = self->past, *run = &self->row;
    const char *verb =
        !past             ? "Starting"
        : !measures(self) ? "Adding to"
        : (run->rounds > past->rounds && !run->auto_rounds) || (past->finished && self->request->plan->goal)
            ? "Extending"
            : "Resuming";
    const char *text =
        arena_printf(self->arena, "%s run %" PRId64 " (%s) in %s", verb, run->id, run->name, store_path(self->store));
    if (self->why_new)
        self->request->listener.status(self->request->listener.context, self->why_new);
    self->request->listener.status(self->request->listener.context, text);
}

static bool add_run(struct stored_run *self, struct error *err)
{
    struct planned_cells cells = {.plan = self->request->plan};
    struct store_plan plan = {cells.plan->goal ? 0 : cells.plan->cell_count, planned_cell, &cells};
    bool ok = store_begin(self->store, err) && store_add_run(self->store, &self->row, &plan, err) &&
              (!self->reused || reuse_copy(self->reused, self->row.id, err));
    if (!ok)
        store_rollback(self->store);
    arena_release(&cells.arena);
    return ok && store_commit(self->store, err);
}

static bool begin(struct stored_run *self, struct error *err)
{
    self->begun = self->past ? !measures(self) || store_update_run(self->store, &self->row, err) : add_run(self, err);
    if (!self->begun)
        return false;
    announce(self);
    size_t count;
    const struct store_source *commits = builder_commits(self->builder, &count);
    for (size_t i = 0; i < count; i++)
        if (!stored_run_add_source(self, &commits[i], err))
            return false;
    const char *limits = self->request->plan->matrix->limits;
    bool sets_limits = self->past ? measures(self) : *limits != '\0';
    return (!sets_limits || store_set_state(self->store, self->row.id, STORE_LIMITS_KEY, limits, err)) &&
           edits_store(&self->edits, self->store, self->row.id, err);
}

static bool store_notes(struct stored_run *self, struct error *err)
{
    for (; self->begun && self->stored_notes < self->note_count; self->stored_notes++)
        if (!store_add_note(self->store, self->row.id, NULL, self->notes[self->stored_notes], err))
            return false;
    return true;
}

bool stored_run_admit(struct stored_run *self, const struct store_fact *facts, size_t count, struct error *err)
{
    return require_same_hosts(self, facts, count, err) && (self->begun || begin(self, err)) &&
           store_add_facts(self->store, self->row.id, facts, count, err) && store_notes(self, err);
}

bool stored_run_note(struct stored_run *self, const char *text, struct error *err)
{
    for (size_t i = 0; i < self->note_count; i++)
        if (text_equal(self->notes[i], text))
            return true;
    if (self->note_count == MAX_NOTES)
        return true;
    *ARENA_PUSH(self->arena, self->notes, self->note_count) = arena_text(self->arena, text);
    self->request->listener.warning(self->request->listener.context, text);
    return store_notes(self, err);
}

bool stored_run_add_source(struct stored_run *self, const struct store_source *source, struct error *err)
{
    const struct matrix *matrix = self->request->plan->matrix;
    const char *key = secrets_mask(matrix, store_source_key(self->arena, source), self->arena), *known;
    struct store_source masked = *source;
    masked.subject = secrets_mask(matrix, source->subject, self->arena);
    return store_get_state(self->store, self->row.id, key, self->arena, &known, err) &&
           (known || store_set_state(self->store, self->row.id, key, store_source_value(self->arena, &masked), err));
}

void stored_run_record_failure(struct stored_run *self, const char *cause)
{
    struct error reported_already; /* the store may itself be the cause */
    if (self->begun && measures(self))
        store_set_state(self->store, self->row.id, STORE_FAILURE_KEY,
                        secrets_mask(self->request->plan->matrix, cause, self->arena), &reported_already);
}

bool stored_run_watch_files(struct stored_run *self, struct error *err)
{
    for (const char *path; (path = edits_next_written(&self->edits));)
        if (!edits_store(&self->edits, self->store, self->row.id, err) ||
            !stored_run_note(self,
                             arena_printf(self->arena,
                                          "'%s', which a command names, changed during the run. Unless the run "
                                          "itself writes it, earlier and later trials measured different things.",
                                          path),
                             err))
            return false;
    return true;
}

void stored_run_close(struct stored_run *self)
{
    store_close(self->store);
}

struct matrix_request stored_run_matrix_request(const struct store_run *run, struct matrix_request rows)
{
    rows.path = run->matrix_path;
    rows.text = run->matrix_text;
    rows.sets = run->sets;
    rows.set_count = run->set_count;
    rows.withouts = run->withouts;
    rows.without_count = run->without_count;
    rows.stored = true;
    return rows;
}
