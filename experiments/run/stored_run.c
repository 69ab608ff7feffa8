#include "experiments/run/stored_run.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "experiments/matrix/secrets.h"
#include "experiments/validate/validate.h"
#include "remote/testbeds/testbed.h"

enum {
    MOST_NOTES = 100
};

/* A trial on a host that differs in one of these cannot be compared with the run's others. */
static const struct {
    const char *name, *words;
} defining_facts[] = {
    {"cpu_model", "CPU"}, {"cpu_count", "CPU count"}, {"kernel", "kernel"}, {"instance_type", "instance type"}};

static struct store_factor describe_factor(const struct matrix_factor *factor, struct arena *arena)
{
    const char **levels = ARENA_NEW(arena, const char *, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        levels[i] = factor->levels[i].name;
    return (struct store_factor){.name = factor->name,
                                 .about = factor->about,
                                 .cost = factor->cost,
                                 .context = factor->context,
                                 .levels = levels,
                                 .level_count = factor->level_count,
                                 .target = factor->target,
                                 .overrides = factor->overrides};
}

static struct store_exclusion describe_exclusion(const struct matrix_exclusion *exclusion, struct arena *arena)
{
    struct store_term *terms = ARENA_NEW(arena, struct store_term, exclusion->count);
    for (size_t i = 0; i < exclusion->count; i++)
        terms[i] =
            (struct store_term){exclusion->terms[i].factor, exclusion->terms[i].level, exclusion->terms[i].negated};
    return (struct store_exclusion){terms, exclusion->count};
}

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
    for (size_t i = 0; i < matrix->factor_count; i++)
        *ARENA_PUSH(arena, run.factors, run.factor_count) = describe_factor(&matrix->factors[i], arena);
    for (size_t i = 0; i < matrix->exclusion_count; i++)
        *ARENA_PUSH(arena, run.exclusions, run.exclusion_count) = describe_exclusion(&matrix->exclusions[i], arena);
    return run;
}

/* What is measured beyond the matrix's own text. Of the test bed only its shape counts, and not its addresses. */
static const char *pins(const struct matrix *matrix, struct builder *builder, struct arena *arena)
{
    struct testbed_outline outline = testbed_outline(matrix->testbeds[0]);
    return arena_printf(arena, "%s %zu\n%s", outline.kind, outline.clients, builder_identity(builder));
}

/* Whether the request goes on with PAST, the latest run of the same identity. */
static bool continues(const struct run_request *request, const struct store_run *past, size_t failed)
{
    const struct matrix *matrix = request->plan->matrix;
    bool only_profiles = !request->measure && !request->pilot;
    bool extends = request->measure && !matrix->auto_rounds && matrix->rounds > past->rounds;
    return !past->finished || only_profiles || extends || (request->retry_failed && failed > 0);
}

static bool find_past(struct ledger *ledger, struct error *err)
{
    const struct run_request *request = ledger->request;
    int64_t id = 0;
    if (!request->fresh &&
        !store_latest_run(ledger->store, ledger->run.identity, request->shard, request->shards, &id, err))
        return false;
    if (id == 0)
        return true;
    struct store_run *past = ARENA_NEW(ledger->arena, struct store_run, 1);
    struct store_totals totals;
    if (!store_get_run(ledger->store, id, ledger->arena, past, err) ||
        !store_get_totals(ledger->store, id, &totals, err))
        return false;
    if (!continues(request, past, totals.failed))
        return true;
    ledger->past = past;
    ledger->run.id = id;
    /* With no number yet, there is nothing that other hosts could spoil. */
    return totals.trials == totals.failed ||
           store_get_facts(ledger->store, id, ledger->arena, &ledger->past_facts, &ledger->past_fact_count, err);
}

bool ledger_open(struct ledger *ledger, const struct run_request *request, struct builder *builder, struct arena *arena,
                 struct error *err)
{
    *ledger = (struct ledger){.request = request, .arena = arena};
    const struct matrix *matrix = request->plan->matrix;
    const char *identity;
    if ((request->label && !store_check_label(request->label, err)) || !sections_pin(request->plan, builder, err) ||
        !matrix_identity(matrix, pins(matrix, builder, arena), arena, &identity, err) ||
        !store_open(request->db, STORE_WRITE, &ledger->store, err))
        return false;
    for (size_t i = 0; i < matrix->secret_count; i++)
        store_mask(ledger->store, secrets_value(matrix, i));
    ledger->run = describe_run(request, identity, arena);
    return store_claim(ledger->store, identity, request->shard, err) && find_past(ledger, err);
}

/* Fails if the run's hosts in the same role had this fact, and none of them had this value. */
static bool require_known(const struct ledger *ledger, const struct store_fact *fact, const char *words,
                          struct error *err)
{
    const struct store_fact *stored = ledger->past_facts;
    const char *other = NULL;
    for (size_t i = 0; i < ledger->past_fact_count; i++) {
        if (!text_equal(stored[i].host, fact->host) || !text_equal(stored[i].name, fact->name))
            continue;
        if (text_equal(stored[i].value, fact->value))
            return true;
        other = stored[i].value;
    }
    return !other || error_input(err,
                                 "run %" PRId64 " cannot go on: the %s of '%s' was '%s' and is now '%s'; use the hosts "
                                 "that it began on, or start a new run with --fresh",
                                 ledger->run.id, words, fact->host, other, fact->value);
}

static bool require_same_hosts(struct ledger *ledger, const struct store_fact *facts, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < COUNT_OF(defining_facts); j++)
            if (text_equal(facts[i].name, defining_facts[j].name) &&
                !require_known(ledger, &facts[i], defining_facts[j].words, err))
                return false;
    return true;
}

bool ledger_moved(const struct ledger *ledger, const struct store_fact *facts, size_t count)
{
    for (const struct store_fact *now = facts; now < facts + count; now++) {
        for (size_t i = 0; text_equal(now->name, "hostname") && i < ledger->past_fact_count; i++) {
            const struct store_fact *then = &ledger->past_facts[i];
            if (text_equal(then->name, now->name) && text_equal(then->testbed, now->testbed) &&
                text_equal(then->host, now->host) && !text_equal(then->value, now->value))
                return true;
        }
    }
    return false;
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

static void announce(const struct ledger *ledger)
{
    const struct store_run *past = ledger->past, *run = &ledger->run;
    const char *verb = !past                                             ? "Starting"
                       : !ledger->request->measure                       ? "Adding to"
                       : run->rounds > past->rounds && !run->auto_rounds ? "Extending"
                                                                         : "Resuming";
    const char *text = arena_printf(ledger->arena, "%s run %" PRId64 " (%s) in %s", verb, run->id, run->name,
                                    store_path(ledger->store));
    ledger->request->listener.status(ledger->request->listener.context, text);
}

static bool begin(struct ledger *ledger, struct error *err)
{
    if (ledger->past) {
        ledger->begun = !ledger->request->measure || store_update_run(ledger->store, &ledger->run, err);
    } else {
        struct planned_cells cells = {.plan = ledger->request->plan};
        struct store_plan plan = {cells.plan->cell_count, planned_cell, &cells};
        ledger->begun = store_add_run(ledger->store, &ledger->run, &plan, err);
        arena_release(&cells.arena);
    }
    if (ledger->begun)
        announce(ledger);
    return ledger->begun;
}

static bool store_notes(struct ledger *ledger, struct error *err)
{
    for (; ledger->begun && ledger->stored_notes < ledger->note_count; ledger->stored_notes++)
        if (!store_add_note(ledger->store, ledger->run.id, NULL, ledger->notes[ledger->stored_notes], err))
            return false;
    return true;
}

bool ledger_admit(struct ledger *ledger, const struct store_fact *facts, size_t count, struct error *err)
{
    return require_same_hosts(ledger, facts, count, err) && (ledger->begun || begin(ledger, err)) &&
           store_add_facts(ledger->store, ledger->run.id, facts, count, err) && store_notes(ledger, err);
}

bool ledger_note(struct ledger *ledger, const char *text, struct error *err)
{
    for (size_t i = 0; i < ledger->note_count; i++)
        if (text_equal(ledger->notes[i], text))
            return true;
    if (ledger->note_count == MOST_NOTES)
        return true;
    *ARENA_PUSH(ledger->arena, ledger->notes, ledger->note_count) = arena_text(ledger->arena, text);
    ledger->request->listener.warning(ledger->request->listener.context, text);
    return store_notes(ledger, err);
}

void ledger_close(struct ledger *ledger)
{
    store_close(ledger->store);
}
