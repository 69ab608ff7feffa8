/* `design: search`. Each trial is the one that is expected to raise the best belief most (the knowledge gradient),
 * which under noise is often a cell that differs from the best in many doubtful ways at once. The last trials confirm.
 */
#include <math.h>
#include <string.h>

#include "base/word_list.h"
#include "experiments/analysis/confirmation.h"
#include "experiments/analysis/points.h"
#include "experiments/analysis/rules.h"
#include "experiments/analysis/sample.h"
#include "experiments/choice/turn.h"

enum {
    CANDIDATES = 96,
    FEWEST_OPENING = 10,
    ROWS_FOR_ANOTHER_CELL = 40, /* in a batch, since choosing takes longer and one trial changes less */
    LARGEST_BATCH = 16,
    MAX_NAMED = 6,
};

static const double HOPE = 1.5; /* standard deviations that a candidate is given the benefit of */

/* Gauss and Hermite's rule for a normal variable, on one side. */
static const double DEVIATIONS[] = {0.5390798114, 1.6365190424, 2.8024858613, 4.1445471861};
static const double SHARES[] = {0.3730122577, 0.1172399077, 0.0096352201, 0.0001126145};

static const struct objective *fit(struct turn *turn, bool afresh)
{
    struct context_memory *memory = turn->memory;
    struct arena arena = {0};
    const struct objective *objective = objective_fit(&arena, turn->data, turn->data->metrics,
                                                      turn_fits_afresh(turn) || afresh ? NULL : memory->objective);
    arena_release(&memory->arena);
    memory->arena = arena;
    return memory->objective = objective;
}

/* The most hopeful cells, and then those that are being run. */
struct shortlist {
    const uint16_t **cells;
    double *chances;
    size_t count;
    struct model_belief belief;
    double floor; /* the merit of a cell that will not do */
};

static struct shortlist shortlist_of(struct turn *turn, const struct objective *objective, struct prospects all)
{
    double *hopes = ARENA_NEW(turn->arena, double, all.count);
    size_t *order = ARENA_NEW(turn->arena, size_t, all.count);
    size_t best = objective_best(objective, all, NULL), others = turn->running_count + turn->batch.count;
    struct shortlist list = {.count = all.count < CANDIDATES ? all.count : CANDIDATES,
                             .floor = all.merits[best] - objective->knee};
    for (size_t i = 0; i < all.count; i++) {
        double hope = all.merits[i] + HOPE * sqrt(all.variances[i]);
        hopes[i] = i == best ? INFINITY : (hope - list.floor) * all.chances[i];
    }
    sample_order_falling(hopes, all.count, order);
    list.cells = ARENA_NEW(turn->arena, const uint16_t *, list.count + others);
    list.chances = ARENA_NEW(turn->arena, double, list.count);
    for (size_t i = 0; i < list.count; i++) {
        list.cells[i] = all.cells[order[i]];
        list.chances[i] = all.chances[order[i]];
    }
    for (size_t i = 0; i < others; i++)
        list.cells[list.count + i] = turn_pending(turn, i);
    list.belief = model_believe(turn->arena, objective->merit, list.cells, list.count + others, NULL, 0, true);
    for (size_t i = 0; i < others; i++)
        model_belief_suppose(&list.belief, list.count + i, objective->merit->noise);
    return list;
}

static double worth_of(const struct shortlist *list, size_t cell, double merit)
{
    return list->floor + (merit - list->floor) * list->chances[cell];
}

/* The greatest worth that is expected once CELL has been measured. A trial also shows whether its own cell will do. */
static double best_after(const struct shortlist *list, size_t cell, double noise)
{
    const struct model_belief *belief = &list->belief;
    const double *covariances = belief->covariances + cell * belief->count;
    double deviation = sqrt(belief->variances[cell] + noise), expected = 0;
    for (size_t k = 0; k < 2 * COUNT_OF(DEVIATIONS); k++) {
        double step = (k % 2 ? 1 : -1) * DEVIATIONS[k / 2] / deviation, others = list->floor;
        for (size_t i = 0; i < list->count; i++) {
            double worth = worth_of(list, i, belief->values[i] + step * covariances[i]);
            others = i != cell && worth > others ? worth : others;
        }
        double own = belief->values[cell] + step * covariances[cell];
        expected += SHARES[k / 2] * (others + list->chances[cell] * fmax(own - others, 0));
    }
    return expected;
}

static double improvement(const struct shortlist *list, size_t cell, double noise)
{
    const struct model_belief *belief = &list->belief;
    double deviation = sqrt(belief->variances[cell]), z = (belief->values[cell] - belief->values[0]) / deviation;
    double expected = deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
    return list->chances[cell] * expected * (1 - sqrt(noise / (noise + belief->variances[cell])));
}

static void add_most_telling(struct turn *turn, const struct objective *objective, struct shortlist *list)
{
    double noise = objective->merit->noise, now = list->floor, most = -INFINITY;
    for (size_t i = 0; i < list->count; i++)
        now = fmax(now, worth_of(list, i, list->belief.values[i]));
    size_t best = 0, number = turn->spent + turn->batch.count;
    bool by_improvement = number % 4 < 2;
    for (size_t i = 0; i < list->count; i++) {
        double gain =
            by_improvement ? improvement(list, i, noise) : (best_after(list, i, noise / 2) - now) * list->chances[i];
        best = gain > most ? i : best;
        most = fmax(gain, most);
    }
    turn_add(turn, list->cells[best]);
    model_belief_suppose(&list->belief, best, noise);
}

static const char *describe_best(struct turn *turn, const struct objective *objective, struct prospects all)
{
    const struct dataset *data = turn->data;
    size_t best = objective_best(objective, all, NULL);
    struct word_list changes = {0};
    for (size_t f = 0; f < data->factor_count; f++)
        if (all.cells[best][f] != data->factors[f].baseline && objective->merit->relevance[f] > 0.01)
            words_add(turn->arena, &changes, "%s=%s", data->factors[f].name,
                      data->factors[f].levels[all.cells[best][f]]);
    double value = objective_value(objective, all.merits[best]);
    return arena_printf(turn->arena, "The best so far has %s of about %.*f, with %s", data->metrics->name,
                        (int)fmax(2 - floor(log10(fabs(data->settings.linear ? value : exp(value)) + 1e-9)), 0),
                        data->settings.linear ? value : exp(value),
                        changes.count ? words_join(turn->arena, changes, MAX_NAMED) : "no change that matters");
}

/* BEST without the changes that seem to add least, up to a random share of the margin. One trial of it tests them all
 * at once, which `recommended` needs. */
static void add_without_weakest(struct turn *turn, const struct objective *objective, const uint16_t *best)
{
    const struct dataset *data = turn->data;
    uint16_t *levels = arena_copy(turn->arena, best, data->factor_count * sizeof *best);
    double floor = model_cell_value(objective->merit, best) - objective->margin * random_unit(&turn->random);
    for (bool pruned = false;; pruned = true) {
        size_t weakest = DATASET_NONE;
        double most = floor;
        for (size_t f = 0; f < data->factor_count; f++) {
            uint16_t level = levels[f];
            levels[f] = (uint16_t)data->factors[f].baseline;
            bool may_go = level != levels[f] && !set_has(turn->costly, f) && allowed_has(&turn->allowed, levels);
            double merit = may_go ? model_cell_value(objective->merit, levels) : -INFINITY;
            weakest = merit > most ? f : weakest;
            most = fmax(merit, most);
            levels[f] = level;
        }
        if (weakest == DATASET_NONE) {
            if (pruned && objective_rate(turn->arena, objective, &(const uint16_t *){levels}, 1).chances[0] > 0.5)
                turn_add(turn, levels);
            return;
        }
        levels[weakest] = (uint16_t)data->factors[weakest].baseline;
    }
}

/* BEST without the weakest change that no good cell has lacked. */
static void add_without_untried(struct turn *turn, const struct objective *objective, const uint16_t *best)
{
    const struct dataset *data = turn->data;
    const uint16_t *weakest = NULL;
    double most = -INFINITY;
    for (size_t f = 0; f < data->factor_count; f++) {
        uint16_t *levels = arena_copy(turn->arena, best, data->factor_count * sizeof *best);
        levels[f] = (uint16_t)data->factors[f].baseline;
        if (levels[f] == best[f] || set_has(turn->costly, f) || !allowed_has(&turn->allowed, levels) ||
            objective_tried_without(objective, best, f))
            continue;
        struct prospects own = objective_rate(turn->arena, objective, &(const uint16_t *){levels}, 1);
        if (own.chances[0] > 0.5 && own.merits[0] > most) {
            most = own.merits[0];
            weakest = levels;
        }
    }
    if (weakest)
        turn_add(turn, weakest);
}

/* A second trial tells a stall from a cell that is really so bad. */
static void add_doubtful(struct turn *turn, const struct objective *objective)
{
    const struct dataset *data = turn->data;
    struct model_request trials = points_of_trials(turn->arena, data, data->metrics->values);
    for (size_t i = objective->merit->count; i-- > 0;) {
        const uint16_t *levels = trials.points[objective->merit->indexes[i]].levels;
        if (objective->merit->discounted[i] && turn_trials_of(turn, levels) == 1) {
            turn_add(turn, levels);
            return;
        }
    }
}

static void explore(struct turn *turn, size_t most)
{
    size_t opening = turn->data->factor_count > FEWEST_OPENING ? turn->data->factor_count : FEWEST_OPENING;
    if (turn_open(turn, 4 * opening < turn->budget ? opening : turn->budget / 4, most))
        return;
    const struct objective *objective = fit(turn, false);
    size_t wanted = 1 + turn->data->row_count / ROWS_FOR_ANOTHER_CELL;
    size_t size = turn_size(turn, wanted < LARGEST_BATCH ? wanted : LARGEST_BATCH, most);
    struct prospects all = objective_explore(turn->arena, objective, NULL, 0, &turn->random);
    turn->batch.progress = describe_best(turn, objective, all);
    bool late = 2 * turn->spent >= turn->budget;
    if (late)
        add_doubtful(turn, objective);
    struct shortlist list = shortlist_of(turn, objective, all);
    size_t fifth = 5 * turn->spent / turn->budget;
    if ((fifth == 1 || fifth == 2) && turn->spent % 4 < size && turn->batch.count < size)
        search_add_double_change(turn, objective, list.cells[0]);
    if (4 * turn->spent >= 3 * (turn->spent + most) && turn->batch.count < size && (size > 1 || turn->spent % 2))
        add_without_untried(turn, objective, list.cells[0]);
    if (!turn->batch.count)
        add_most_telling(turn, objective, &list);
    if (turn->costly && size > 1) {
        all = objective_explore(turn->arena, objective, turn->batch.cells[0], turn->costly, &turn->random);
        if (!all.count)
            return;
        list = shortlist_of(turn, objective, all);
    }
    /* More factors leave more doubtful changes. */
    double pruned_share = fmin(fmax((double)turn->data->factor_count / 75, 0.2), 0.4);
    if (turn->batch.count < size && late && random_unit(&turn->random) < pruned_share * (double)size)
        add_without_weakest(turn, objective, list.cells[0]);
    while (turn->batch.count < size)
        add_most_telling(turn, objective, &list);
}

/* Whether the trials that were to confirm the choice show that it fails, or breaks a limit. */
static bool will_not_do(const struct dataset *data, struct confirmation done)
{
    size_t broken = 0;
    for (size_t i = 0; i < done.count; i++) {
        const struct dataset_row *row = &data->rows[done.pairs[i].rows[1]];
        bool kept = dataset_row_worked(data, done.pairs[i].rows[1]);
        for (size_t l = 0; l < data->limit_count; l++)
            kept &= data->limits[l].min <= row->limited[l] && row->limited[l] <= data->limits[l].max;
        broken += !kept;
    }
    return broken == done.count;
}

static void confirm(struct turn *turn, struct confirmation done)
{
    const struct dataset *data = turn->data;
    const uint16_t *cells[2];
    bool chosen = done.count && (turn->budget - turn->spent < 4 || !will_not_do(data, done));
    if (chosen) {
        cells[0] = data->cells[done.cells[0]].levels;
        cells[1] = data->cells[done.cells[1]].levels;
    } else {
        /* The choice waits for all trials that it could learn from, and the first pair shows it to the other test beds.
         */
        const struct objective *objective = turn->running_count ? NULL : fit(turn, true);
        cells[0] = objective && objective->merit ? turn_reference(turn) : NULL;
        if (!cells[0])
            return;
        struct prospects all = objective_explore(turn->arena, objective, NULL, 0, &turn->random);
        size_t best = objective_best(objective, all, cells[0]);
        if (best == DATASET_NONE)
            return;
        cells[1] = all.cells[best];
    }
    size_t first = (done.count + turn->running_confirmations / 2) % 2;
    turn_add(turn, cells[first]);
    turn_add(turn, cells[!first]);
    turn->batch.confirming = true;
    turn->batch.progress = "Measuring the best cell and the baseline afresh";
}

void search_choose(struct turn *turn)
{
    struct confirmation done = confirmation_of(turn->data, turn->arena);
    size_t left = turn->budget - turn->spent, kept = choice_confirming_trials(turn->budget);
    /* Once confirming has begun, only a budget that was raised well starts the search again. */
    bool begun = done.count || turn->running_confirmations;
    if (left > kept + (begun ? kept / 2 : 0))
        explore(turn, left - kept);
    else if (left >= 2)
        confirm(turn, done);
}
