#include "experiments/run/bisect.h"

#include <math.h>

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/design/coverage.h"
#include "experiments/load/output_metrics.h"
#include "experiments/run/extra_trials.h"
#include "experiments/run/stored_run.h"

enum {
    SEARCH_BUDGET = 300, /* without `budget`, beside what confirming may take */
    CONFIRMING_ROUNDS = 10,
    TRIALS_PER_HALVING = 6, /* about */
};

static struct dataset *describe_cells(const struct plan *plan, struct arena *arena)
{
    const struct matrix *matrix = plan->matrix;
    struct dataset *data = plan_dataset(matrix, arena);
    struct dataset_metric metric = dataset_metric_of(matrix->metric, output_metrics_main_kind(matrix));
    if (matrix->better)
        dataset_set_better(&metric, text_equal(matrix->better, "lower"));
    *ARENA_PUSH(arena, data->metrics, data->metric_count) = metric;
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, i);
        dataset_add_cell(data, cell.levels);
    }
    return data;
}

static bool check_matrix(const struct matrix *matrix, const struct node *git, struct error *err)
{
    if (!git)
        return error_input(err, "%s has no repository to search; give it `build: {source: {git: REPOSITORY}}`",
                           matrix->path);
    if (matrix->factor_count == MATRIX_MAX_FACTORS)
        return error_input(err, "the commits would be one factor too many; hold one with --without");
    for (const struct matrix_factor *factor = matrix->factors; factor < matrix->factors + matrix->factor_count;
         factor++)
        for (size_t level = 0; level < factor->level_count; level++)
            if (node_get(node_get(factor->levels[level].patch, "build"), "source"))
                return error_input(err, "%s:%d: the factor '%s' sets the source itself; take it out of the matrix",
                                   factor->place.file, factor->place.line, factor->name);
    return true;
}

bool bisect_open(struct bisect *bisect, const struct plan *plan, const char *good, const char *bad, struct arena *arena,
                 struct error *err)
{
    const struct matrix *matrix = plan->matrix;
    const struct node *git = node_get(node_get(node_get(matrix->base, "build"), "source"), "git");
    if (!check_matrix(matrix, git, err))
        return false;
    if (*good == '-' || *bad == '-')
        return error_input(err, "'%s' is no ref; give a branch, a tag or a commit", *good == '-' ? good : bad);
    if (plan->goal)
        return error_input(err,
                           "bisect needs cells that are fixed, and `design: %s` chooses its own; add --set "
                           "design=ladder, or another design",
                           plan->design);
    *bisect = (struct bisect){arena, plan, git->text, .factor = "commit", .data = describe_cells(plan, arena)};
    while (node_get(node_get(matrix->resolved, "factors"), bisect->factor))
        bisect->factor = arena_printf(arena, "source-%s", bisect->factor);
    if (!git_line(arena, git_location(arena, git->place.file, git->text), good, bad, &bisect->commits,
                  &bisect->commit_count, err))
        return error_cure(err, "check --good and --bad");
    if (bisect->commit_count < 2)
        return error_input(err, "'%s' and '%s' are the same commit; --good is the older one, and --bad the newer", good,
                           bad);
    if (bisect->commit_count - 1 + plan_size_of(matrix).changes > ANALYSIS_MAX_CHANGES)
        return error_input(
            err, "%s commits lie between '%s' and '%s', and about %s can be searched; give a nearer --good",
            units_grouped((int64_t)bisect->commit_count - 1).text, good, bad, units_grouped(ANALYSIS_MAX_CHANGES).text);
    size_t least = 2 * plan->cell_count * BISECTION_FEWEST_ROUNDS;
    if (matrix->budget.trials && matrix->budget.trials < least)
        return error_input(err,
                           "a budget of %zu trials cannot even confirm the difference; give %zu or more, or hold "
                           "factors with --without",
                           matrix->budget.trials, least);
    return true;
}

/* The ladder plans only the two ends, so no other commit is fetched or built before it is wanted. */
const char *const *bisect_sets(const struct bisect *bisect)
{
    struct arena *arena = bisect->arena;
    struct buffer factor = {0};
    buffer_printf(&factor, "factors.%s={set: build.source.ref, values: [", bisect->factor);
    for (size_t i = 0; i < bisect->commit_count; i++)
        buffer_printf(&factor, "%s'%s'", i ? ", " : "", bisect->commits[i].id);
    buffer_add_text(&factor, "]}");
    const char *sets[] = {buffer_finish(&factor, arena),
                          arena_printf(arena, "name=%s-bisect", bisect->cells->matrix->name), "design=ladder", NULL};
    return arena_copy(arena, sets, sizeof sets);
}

/* The commits' factor is the last. */
struct reading {
    const struct bisect *bisect;
    struct arena *arena;
    struct bisection_trial *trials;
    size_t count, last_round;
    double seconds;
};

static bool read_trial(void *context, const struct store_trial *trial, struct error *err)
{
    (void)err;
    struct reading *reading = context;
    const struct bisect *bisect = reading->bisect;
    struct bisection_slot slot = {trial->cell.levels[bisect->data->factor_count],
                                  dataset_find_cell(bisect->data, trial->cell.levels)};
    reading->seconds += trial->duration_s;
    reading->last_round = trial->round;
    if (slot.cell != DATASET_NONE)
        *ARENA_PUSH(reading->arena, reading->trials, reading->count) =
            (struct bisection_trial){slot, trial->round, extra_trials_value(bisect->cells->matrix, trial)};
    return true;
}

static bool fits_budget(const struct bisect *bisect, const struct reading *reading)
{
    struct matrix_budget budget = bisect->cells->matrix->budget;
    size_t trials = reading->count + bisect->result.next_count;
    if (budget.seconds > 0)
        return !reading->count || reading->seconds / (double)reading->count * (double)trials <= budget.seconds;
    return trials <=
           (budget.trials ? budget.trials : SEARCH_BUDGET + 2 * bisect->cells->cell_count * CONFIRMING_ROUNDS);
}

/* The cells in a random order, and within each the commits, which are thus measured close together. */
static void add_orders(const struct bisect *bisect, size_t round, struct extra_trials *trials)
{
    const struct bisection *result = &bisect->result;
    struct random random = {bisect->cells->matrix->seed + round};
    size_t *slots = ARENA_NEW(bisect->arena, size_t, result->next_count), cell_count = 0;
    size_t *cells = ARENA_NEW(bisect->arena, size_t, result->next_count);
    for (size_t i = 0; i < result->next_count; i++) {
        slots[i] = i;
        if (!i || result->next[i].cell != result->next[i - 1].cell)
            cells[cell_count++] = result->next[i].cell;
    }
    random_shuffle(&random, cells, cell_count);
    random_shuffle(&random, slots, result->next_count);
    bool first_round = !trials->count;
    for (size_t c = 0; c < cell_count; c++) {
        struct trial_order order = {STORE_MEASURE, round, .cell = plan_cell(bisect->cells, cells[c]), .boot = true};
        for (size_t i = 0; i < result->next_count; i++) {
            if (result->next[slots[i]].cell != cells[c])
                continue;
            order.cell.levels[bisect->data->factor_count] = (uint16_t)result->next[slots[i]].commit;
            *ARENA_PUSH(bisect->arena, trials->orders, trials->count) = order;
            if (first_round)
                *ARENA_PUSH(bisect->arena, trials->cells, trials->cell_count) = order.cell;
            order.boot = false;
        }
    }
}

static void tell_progress(struct bisect *bisect, const struct run_listener *listener)
{
    size_t suspects = bisect->result.suspects[1] - bisect->result.suspects[0] + 1;
    if (bisect->result.state != BISECTION_SEARCHING || (bisect->suspects_told && 2 * suspects > bisect->suspects_told))
        return;
    listener->status(listener->context, arena_printf(bisect->arena, "%s%zu commit%s left",
                                                     bisect->suspects_told ? "" : "The difference is confirmed; ",
                                                     suspects, text_plural(suspects)));
    bisect->suspects_told = suspects;
}

static bool store_commits(const struct bisect *bisect, struct stored_run *run, struct error *err)
{
    for (size_t i = 0; i < bisect->result.next_count; i++) {
        const struct git_commit *commit = &bisect->commits[bisect->result.next[i].commit];
        if (!stored_run_add_source(
                run, &(struct store_source){"git", bisect->repository, commit->id, commit->id, commit->subject}, err))
            return false;
    }
    return true;
}

static bool choose(void *context, struct stored_run *run, struct extra_trials *trials, struct error *err)
{
    struct bisect *bisect = context;
    struct reading reading = {bisect, .arena = bisect->arena};
    if (!store_each_trial(run->store, run->row.id, &(struct store_filter){.parts = STORE_METRICS}, read_trial, &reading,
                          err))
        return false;
    bisect->trials = reading.count;
    bisect->result = bisection_of(
        bisect->arena, &(struct bisection_request){bisect->data, bisect->commit_count, reading.trials, reading.count});
    trials->expected = 0;
    if (!bisect->result.next_count)
        return store_finish_run(run->store, run->row.id, reading.last_round, err);
    bisect->out_of_budget = !fits_budget(bisect, &reading);
    if (bisect->out_of_budget)
        return true;
    tell_progress(bisect, &run->request->listener);
    add_orders(bisect, reading.last_round + 1, trials);
    trials->expected =
        (size_t)(TRIALS_PER_HALVING * log2((double)(bisect->result.suspects[1] - bisect->result.suspects[0] + 2)));
    return store_commits(bisect, run, err);
}

struct run_chooser bisect_chooser(struct bisect *bisect)
{
    return (struct run_chooser){choose, bisect, "bisect"};
}
