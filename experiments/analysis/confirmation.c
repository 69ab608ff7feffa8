/* A search picks its cell partly for its luck, so only trials that were run after the choice can give its gain. They
 * come in pairs, one with the choice and one with the reference, close together in time. */
#include "experiments/analysis/confirmation.h"

#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

static size_t partner_of(const struct dataset *data, size_t row)
{
    for (size_t r = row; r-- > 0 && data->rows[r].kind != TRIAL_REUSED;)
        if (data->rows[r].kind == TRIAL_CONFIRMING && data->rows[r].round == data->rows[row].round)
            return r;
    return DATASET_NONE;
}

struct confirmation confirmation_of(const struct dataset *data, struct arena *arena)
{
    struct confirmation found = {0};
    uint32_t last_ordinary = 0;
    for (const struct dataset_row *row = data->rows; row < data->rows + data->row_count; row++)
        last_ordinary = row->kind == TRIAL_ORDINARY && row->round > last_ordinary ? row->round : last_ordinary;
    for (size_t r = 0; r < data->row_count; r++) {
        bool fresh = data->rows[r].kind == TRIAL_CONFIRMING && data->rows[r].round > last_ordinary;
        size_t other = fresh ? partner_of(data, r) : DATASET_NONE;
        if (other == DATASET_NONE)
            continue;
        size_t own = data->rows[r].cell, theirs = data->rows[other].cell;
        size_t own_changes = dataset_count_changes(data, data->cells[own].levels);
        size_t their_changes = dataset_count_changes(data, data->cells[theirs].levels);
        bool is_choice = own_changes != their_changes ? own_changes > their_changes : own > theirs;
        struct confirming_pair pair = {{is_choice ? other : r, is_choice ? r : other}};
        if (data->rows[pair.rows[0]].cell != found.cells[0] || data->rows[pair.rows[1]].cell != found.cells[1])
            found = (struct confirmation){{data->rows[pair.rows[0]].cell, data->rows[pair.rows[1]].cell}, .count = 0};
        *ARENA_PUSH(arena, found.pairs, found.count) = pair;
    }
    return found;
}

static struct number mean_of(const struct analysis *analysis, const double *values, size_t count)
{
    struct number mean = number_measured(sample_mean(values, count));
    if (count > 1) {
        mean.df = (double)count - 1;
        mean.se = sqrt(sample_squares(values, count) / mean.df / (double)count);
        number_infer(&mean, analysis->alpha, analysis->engine->fit.epsilon);
    }
    return mean;
}

/* Pairs that ran the same layouts of two builds share their luck, so each layout's mean is one repeat. */
static struct number gain_of(const struct analysis *analysis, struct confirmation found, const double *gains,
                             const uint32_t *rounds, size_t count)
{
    const struct dataset *data = analysis->data;
    size_t layouts = data->settings.layouts, used = 0;
    bool builds_differ = false;
    for (size_t f = 0; f < data->factor_count; f++)
        builds_differ |=
            data->factors[f].layouts && data->cells[found.cells[0]].levels[f] != data->cells[found.cells[1]].levels[f];
    double *means = ARENA_NEW(data->arena, double, layouts);
    for (size_t layout = 0; builds_differ && layout < layouts; layout++) {
        double sum = 0, pairs = 0;
        for (size_t i = 0; i < count; i++) {
            sum += rounds[i] % layouts == layout ? gains[i] : 0;
            pairs += rounds[i] % layouts == layout;
        }
        if (pairs > 0)
            means[used++] = sum / pairs;
    }
    return used > 1 ? mean_of(analysis, means, used) : mean_of(analysis, gains, count);
}

void confirmation_find(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    struct confirmation found = confirmation_of(data, data->arena);
    double *values = memory_new(3 * found.count, sizeof *values);
    double *sides[] = {values, values + found.count}, *gains = values + 2 * found.count;
    uint32_t *rounds = ARENA_NEW(data->arena, uint32_t, found.count);
    size_t count = 0;
    for (size_t i = 0; i < found.count; i++) {
        for (size_t side = 0; side < 2; side++) {
            double value = analysis->metric->values[found.pairs[i].rows[side]];
            sides[side][count] = analysis->linear ? value : log(value);
        }
        gains[count] = sides[1][count] - sides[0][count];
        rounds[count] = data->rows[found.pairs[i].rows[0]].round;
        count += isfinite(gains[count]) != 0;
    }
    if (count) {
        struct number reference = mean_of(analysis, sides[0], count), choice = mean_of(analysis, sides[1], count);
        struct priced_cell best = {data->cells[found.cells[1]].levels, amount_of(analysis, &choice),
                                   gain_of(analysis, found, gains, rounds, count)};
        number_add_percentages(&best.gain, analysis->linear, fabs(reference.est));
        analysis->reference.levels = data->cells[found.cells[0]].levels;
        analysis->reference.value = amount_of(analysis, &reference);
        analysis->reference_is_baseline = !dataset_count_changes(data, analysis->reference.levels);
        analysis->confirmed = arena_copy(data->arena, &best, sizeof best);
        analysis->confirming_pairs = count;
    }
    free(values);
}
