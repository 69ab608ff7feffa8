/* What both designs need: cells at random, the size of a batch, and the opening trials. */
#include "experiments/choice/turn.h"

#include <math.h>
#include <string.h>

#include "experiments/analysis/numeric.h"
#include "experiments/analysis/rules.h"

enum {
    COSTLY_BATCH = 8, /* trials that share a boot or a build */
    TRIES = 20,
    MEASURED_AGAIN = 6, /* of the cells that were reused */
    CHEAP_TO_FIT = 120, /* rows */
};

void turn_add(struct turn *turn, const uint16_t *levels)
{
    const uint16_t *kept = arena_copy(turn->arena, levels, turn->data->factor_count * sizeof *levels);
    *ARENA_PUSH(turn->arena, turn->batch.cells, turn->batch.count) = kept;
}

const uint16_t *turn_pending(const struct turn *turn, size_t index)
{
    return index < turn->running_count ? turn->running[index] : turn->batch.cells[index - turn->running_count];
}

size_t turn_size(const struct turn *turn, size_t wanted, size_t most)
{
    size_t others = 1 + 2 * (turn->data->factor_count - set_size(turn->costly));
    size_t size = !turn->costly           ? wanted
                  : others < COSTLY_BATCH ? others
                  : wanted < COSTLY_BATCH ? COSTLY_BATCH
                                          : wanted;
    return size < most ? size : most;
}

static const uint16_t *made_allowed(struct turn *turn, uint16_t *levels)
{
    uint64_t held = turn->batch.count ? turn->costly : 0;
    for (size_t f = 0; f < turn->data->factor_count; f++)
        levels[f] = set_has(held, f) ? turn->batch.cells[0][f] : levels[f];
    return allowed_repair(&turn->allowed, levels, held, &turn->random) ? levels : NULL;
}

const uint16_t *turn_random_cell(struct turn *turn)
{
    uint16_t *levels = ARENA_NEW(turn->arena, uint16_t, turn->data->factor_count);
    for (size_t f = 0; f < turn->data->factor_count; f++)
        levels[f] = (uint16_t)random_below(&turn->random, turn->data->factors[f].level_count);
    return made_allowed(turn, levels);
}

const uint16_t *turn_random_set(struct turn *turn, const uint16_t *targets)
{
    uint16_t *levels = ARENA_NEW(turn->arena, uint16_t, turn->data->factor_count);
    double share = random_unit(&turn->random);
    for (size_t f = 0; f < turn->data->factor_count; f++)
        levels[f] = random_unit(&turn->random) < share ? targets[f] : (uint16_t)turn->data->factors[f].baseline;
    return made_allowed(turn, levels);
}

const uint16_t *turn_reference(struct turn *turn)
{
    const struct dataset *data = turn->data;
    uint16_t *levels = ARENA_NEW(turn->arena, uint16_t, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++)
        levels[f] = (uint16_t)data->factors[f].baseline;
    bool *worked = ARENA_NEW(turn->arena, bool, data->cell_count);
    size_t baseline = dataset_find_cell(data, levels), tries = 0;
    for (size_t r = 0; r < data->row_count; r++) {
        worked[data->rows[r].cell] |= dataset_row_worked(data, r);
        tries += data->rows[r].cell == baseline;
    }
    if (allowed_has(&turn->allowed, levels) && (tries < 2 || worked[baseline]))
        return levels;
    size_t nearest = dataset_nearest_to_baseline(data, worked);
    return nearest != DATASET_NONE                                    ? data->cells[nearest].levels
           : allowed_repair(&turn->allowed, levels, 0, &turn->random) ? levels
                                                                      : NULL;
}

/* How much LEVELS has in common with the cells so far: squared, so that no two are much alike. */
static double likeness_to_all(const struct turn *turn, const struct level_order *orders, const uint16_t *levels)
{
    const struct dataset *data = turn->data;
    size_t known = data->cell_count, count = known + turn->running_count + turn->batch.count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint16_t *other = i < known ? data->cells[i].levels : turn_pending(turn, i - known);
        double shared = 0;
        for (size_t f = 0; f < data->factor_count; f++) {
            double apart = fabs((double)orders[f].ranks[levels[f]] - orders[f].ranks[other[f]]);
            shared += orders[f].rising ? fmax(1 - 3 * apart / (double)data->factors[f].level_count, 0) : apart == 0;
        }
        sum += shared * shared;
    }
    return sum;
}

static bool add_unlike(struct turn *turn, const struct level_order *orders)
{
    const uint16_t *best = NULL;
    double least = INFINITY;
    for (size_t try = 0; try < TRIES; try++) {
        const uint16_t *levels = turn_random_cell(turn);
        double likeness = levels ? likeness_to_all(turn, orders, levels) : INFINITY;
        best = likeness < least ? levels : best;
        least = fmin(likeness, least);
    }
    if (best)
        turn_add(turn, best);
    return best != NULL;
}

/* Only a cell that both days have can tell a shift of the day from an effect. */
static bool measure_again(struct turn *turn, size_t most)
{
    const struct dataset *data = turn->data;
    size_t *reused = NULL, count = 0;
    for (size_t r = 0; r < data->row_count; r++)
        if (data->rows[r].kind == TRIAL_REUSED && dataset_row_worked(data, r))
            *ARENA_PUSH(turn->arena, reused, count) = data->rows[r].cell;
    random_shuffle(&turn->random, reused, count);
    for (size_t i = 0; i < count && turn->spent + i < MEASURED_AGAIN && i < (turn->costly ? 1 : most); i++)
        turn_add(turn, data->cells[reused[i]].levels);
    return turn->batch.count > 0;
}

bool turn_open(struct turn *turn, size_t count, size_t most)
{
    const struct dataset *data = turn->data;
    if (measure_again(turn, most))
        return true;
    size_t worked = 0, begun = data->row_count + turn->running_count;
    for (size_t r = 0; r < data->row_count; r++)
        worked += dataset_row_worked(data, r);
    if (worked >= 3 && begun >= count)
        return false;
    struct level_order *orders = ARENA_NEW(turn->arena, struct level_order, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++)
        orders[f] = numeric_order(turn->arena, &data->factors[f]);
    const uint16_t *reference = begun ? NULL : turn_reference(turn);
    if (reference)
        turn_add(turn, reference);
    /* Shorter batches where levels are held, so that each of the costly factors' levels is seen early. */
    size_t size = turn_size(turn, 2, turn->costly && most > COSTLY_BATCH / 2 ? COSTLY_BATCH / 2 : most);
    while (turn->batch.count < size && add_unlike(turn, orders))
        continue;
    return true;
}

bool turn_fits_afresh(struct turn *turn)
{
    size_t rows = turn->data->row_count, last = turn->memory->fitted_afresh;
    bool afresh = !last || (rows <= CHEAP_TO_FIT && 4 * rows >= 5 * last);
    turn->memory->fitted_afresh = afresh ? rows : last;
    return afresh;
}

size_t turn_trials_of(const struct turn *turn, const uint16_t *levels)
{
    size_t cell = dataset_find_cell(turn->data, levels), count = 0;
    for (size_t r = 0; r < turn->data->row_count; r++)
        count += turn->data->rows[r].cell == cell;
    for (size_t i = 0; i < turn->running_count; i++)
        count += !memcmp(turn->running[i], levels, turn->data->factor_count * sizeof *levels);
    return count;
}
