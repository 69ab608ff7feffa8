#include "experiments/run/reuse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "experiments/design/counterpart.h"
#include "experiments/run/stored_run.h"

enum {
    FEWEST_MEASURED_AGAIN = 2, /* in each round, and else one cell in: */
    CELLS_FOR_ONE_AGAIN = 3,
};

struct reused_cell {
    const char *old_name, *name;
    struct cell cell;
};

/* As the new matrix would be read: its files are looked for beside that one, and count by what they hold. */
static bool read_matrix(const struct reuse_source *source, const struct run_request *request,
                        const struct matrix **matrix, struct error *err)
{
    const struct matrix *own = source->plan->matrix;
    const struct store_run *run = &source->run;
    struct matrix_request rows = stored_run_matrix_request(run, *request->rows);
    rows.path = own->path;
    struct problems problems = {.arena = source->arena};
    struct matrix *old = matrix_read(&rows, &problems);
    const struct plan *plan = problems.count ? NULL : plan_make(old, old->design, &problems);
    if (!plan)
        return error_input(err, "its matrix cannot be read here:\n%s", problems_text(&problems));
    old->name = run->name;
    old->testbeds = own->testbeds;
    old->testbed_count = own->testbed_count;
    *matrix = old;
    struct builder *builder = builder_open();
    const char *identity;
    bool ok = builder_pin(builder, plan, err) && stored_run_identity(old, builder, source->arena, &identity, err);
    builder_close(builder);
    if (ok && plan->goal && !source->plan->goal)
        return error_input(err,
                           "`design: %s` chose its cells as it went, so it has no whole rounds for `design: %s`; "
                           "search and adaptive can take its trials",
                           plan->design, source->plan->design);
    return ok && (text_equal(identity, run->identity) ||
                  error_input(err, "a file, a source's commit or the kind of test bed has changed since, so its trials "
                                   "measured something else; put that back, or run without --reuse"));
}

/* What passed a stricter `max_errors` passes a looser one, but the search for a rate under `slo` would end elsewhere.
 */
static bool check_max_errors(const struct reuse_source *source, const struct matrix *old, struct error *err)
{
    const struct matrix *own = source->plan->matrix;
    bool differs = own->max_errors < old->max_errors;
    for (size_t i = 0; !differs && own->max_errors > old->max_errors && i < source->cell_count; i++) {
        struct arena arena = {0};
        differs = node_get(node_get(matrix_resolve(own, &source->cells[i].cell, &arena), "load"), "slo") != NULL;
        arena_release(&arena);
    }
    return !differs || error_input(err,
                                   "`max_errors` was %g%% and is now %g%%, so its trials could have ended otherwise; "
                                   "put that back, or run without --reuse",
                                   100 * old->max_errors, 100 * own->max_errors);
}

/* A cell that ever failed is measured afresh, since its other trials alone would flatter it. */
static bool match_cells(struct reuse_source *source, const struct matrix *old, struct error *err)
{
    const struct plan *plan = source->plan;
    struct store_cell_total *totals;
    size_t count;
    if (!store_get_cells(source->store, source->run.id, NULL, plan->matrix->metric, source->arena, &totals, &count,
                         err))
        return false;
    struct counterparts counterparts = {old, plan->matrix, .tries = 0};
    for (const struct store_cell_total *total = totals; total < totals + count; total++) {
        struct cell theirs, own;
        if (!cell_parse(old, total->cell, &theirs, err))
            return false;
        if (total->trials && !total->failed && counterpart_find(&counterparts, &theirs, &own) &&
            (plan->goal ? !matrix_excludes(plan->matrix, &own) : plan_find(plan, &own, NULL)))
            *ARENA_PUSH(source->arena, source->cells, source->cell_count) =
                (struct reused_cell){total->cell, cell_name(plan->matrix, &own, source->arena), own};
    }
    return source->cell_count ||
           error_input(err, "none of its cells that worked has the settings of a cell that is planned now; "
                            "'perfexp plan --cell' prints a cell's settings. Run without --reuse");
}

static int by_old_name(const void *left, const void *right)
{
    return strcmp(((const struct reused_cell *)left)->old_name, ((const struct reused_cell *)right)->old_name);
}

static bool check_files(const struct reuse_source *source, const struct edits *edits, struct error *err)
{
    const char *changed;
    if (!source->run.matrix_text)
        return error_input(err, "it was imported, so its settings are unknown; name a run of a matrix");
    return edits_since(edits, source->store, &source->run, NULL, &changed, err) &&
           (!changed || error_input(err,
                                    "%s has changed since, so its trials measured something else; put that back, or "
                                    "run without --reuse",
                                    changed));
}

bool reuse_open(struct reuse_source *source, const struct run_request *request, struct store *store,
                const struct edits *edits, struct arena *arena, struct error *err)
{
    *source = (struct reuse_source){request->plan, arena, .store = store};
    int64_t id;
    const struct matrix *old = NULL;
    if (!store_find_run(store, request->reuse, &id, err) || !store_get_run(store, id, arena, &source->run, err))
        return error_wrap(err, "--reuse");
    if (!check_files(source, edits, err) || !read_matrix(source, request, &old, err) ||
        !match_cells(source, old, err) || !check_max_errors(source, old, err))
        return error_wrap(err, "run %" PRId64 " cannot be reused", id);
    qsort(source->cells, source->cell_count, sizeof *source->cells, by_old_name);
    return store_get_facts(store, id, arena, &source->facts, &source->fact_count, err);
}

struct copying {
    const struct reuse_source *source;
    int64_t target;
    size_t *places; /* of each cell, in a random order */
};

/* The cells take turns from round to round. */
static bool is_measured_again(const struct copying *copying, size_t cell, size_t round)
{
    size_t count = copying->source->cell_count, again = (count + CELLS_FOR_ONE_AGAIN - 1) / CELLS_FOR_ONE_AGAIN;
    again = again < FEWEST_MEASURED_AGAIN ? FEWEST_MEASURED_AGAIN : again;
    return (copying->places[cell] + round * again) % count < again;
}

/* A trial takes its cell's slot in the round, unless that is left for measuring it again. */
static bool copy_trial(void *context, const struct store_trial *old, struct error *err)
{
    const struct copying *copying = context;
    const struct reuse_source *source = copying->source;
    const struct matrix *matrix = source->plan->matrix;
    const struct reused_cell *cell = bsearch(&(struct reused_cell){.old_name = old->cell.name}, source->cells,
                                             source->cell_count, sizeof *source->cells, by_old_name);
    if (!cell || text_equal(old->testbed, STORE_REUSED) || (!source->plan->goal && old->round > matrix->rounds))
        return true;
    struct arena arena = {0};
    struct store_trial trial = *old;
    trial.cell = (struct store_cell){cell->name, cell->cell.levels, matrix->factor_count};
    trial.testbed = STORE_REUSED;
    if (!source->plan->goal)
        trial.repeat = is_measured_again(copying, (size_t)(cell - source->cells), old->round);
    trial.flags = NULL;
    trial.flag_count = 0;
    for (size_t i = 0; i < old->flag_count; i++)
        if (!text_equal(old->flags[i].name, DATASET_CONFIRMING))
            *ARENA_PUSH(&arena, trial.flags, trial.flag_count) = old->flags[i];
    *ARENA_PUSH(&arena, trial.flags, trial.flag_count) = (struct store_flag){
        DATASET_REUSED, arena_printf(&arena, "trial %" PRId64 " of run %" PRId64, old->id, source->run.id)};
    bool ok = store_add_trial(source->store, copying->target, &trial, err);
    arena_release(&arena);
    return ok;
}

bool reuse_copy(const struct reuse_source *source, int64_t target, struct error *err)
{
    struct copying copying = {source, target, ARENA_NEW(source->arena, size_t, source->cell_count)};
    for (size_t i = 0; i < source->cell_count; i++)
        copying.places[i] = i;
    random_shuffle(&(struct random){source->plan->matrix->seed}, copying.places, source->cell_count);
    return store_each_trial(source->store, source->run.id, &(struct store_filter){.parts = STORE_ALL_PARTS}, copy_trial,
                            &copying, err) &&
           store_set_state(source->store, target, STORE_REUSED,
                           arena_printf(source->arena, "run %" PRId64, source->run.id), err);
}
