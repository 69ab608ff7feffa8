/* Trials from an earlier day. Each round has one of that day's rounds, and measures some of its cells again. What those
 * moved by is added to the others, so every round is a whole repeat with errors of its own. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

struct round_shift {
    double sum, count;
};

static bool is_reused(const struct analysis *analysis, const struct observation *item)
{
    return analysis->data->rows[item->row].kind == TRIAL_REUSED;
}

/* The trial of today in the cell of the one at INDEX, and in its round unless the design is chosen. Or NULL. */
static const struct observation *measured_again(const struct analysis *analysis, const struct observations *seen,
                                                size_t index)
{
    const struct observation *old = &seen->items[index];
    size_t at = index;
    while (at && seen->items[at - 1].cell == old->cell)
        at--;
    for (; at < seen->count && seen->items[at].cell == old->cell; at++)
        if (!is_reused(analysis, &seen->items[at]) &&
            (analysis->data->settings.chosen || seen->items[at].round == old->round))
            return &seen->items[at];
    return NULL;
}

static void describe_shift(struct analysis *analysis, const struct round_shift *shifts, size_t round_count)
{
    struct number *shift = &analysis->reuse.shift;
    double *means = memory_new(round_count, sizeof *means);
    size_t count = 0;
    for (size_t r = 0; r < round_count; r++)
        if (shifts[r].count > 0)
            means[count++] = shifts[r].sum / shifts[r].count;
    if (count) {
        shift->tier = TIER_MEASURED;
        shift->est = sample_mean(means, count);
    }
    if (count > 1 && !analysis->data->settings.chosen) {
        shift->df = (double)count - 1;
        shift->se = sqrt(sample_squares(means, count) / shift->df / (double)count);
        number_infer(shift, analysis->alpha, 0);
    }
    number_add_percentages(shift, analysis->linear, NAN);
    free(means);
}

void reuse_correct(struct analysis *analysis, struct observations *seen)
{
    struct reuse *reuse = &analysis->reuse;
    size_t round_count = 0, last_cell = DATASET_NONE, last_again = DATASET_NONE, kept = 0;
    reuse->shift = number_unknown();
    for (size_t i = 0; i < seen->count; i++)
        if (is_reused(analysis, &seen->items[i]) && seen->items[i].round >= round_count)
            round_count = seen->items[i].round + 1;
    if (!round_count)
        return;
    struct round_shift *shifts = memory_new(round_count, sizeof *shifts);
    bool *replaced = memory_new(seen->count, sizeof *replaced);
    for (size_t i = 0; i < seen->count; i++) {
        const struct observation *old = &seen->items[i];
        if (!is_reused(analysis, old))
            continue;
        const struct observation *again = measured_again(analysis, seen, i);
        reuse->trials++;
        reuse->cells += old->cell != last_cell;
        last_cell = old->cell;
        if (!again)
            continue;
        reuse->measured_again += old->cell != last_again;
        last_again = old->cell;
        replaced[i] = true;
        shifts[old->round].sum += again->z - old->z;
        shifts[old->round].count++;
    }
    describe_shift(analysis, shifts, round_count);
    /* The model of a chosen design has a term for the shift. */
    for (size_t i = 0; i < seen->count; i++) {
        struct observation item = seen->items[i];
        bool shifted = is_reused(analysis, &item) && !analysis->data->settings.chosen;
        if (shifted && (replaced[i] || shifts[item.round].count == 0))
            continue;
        item.z += shifted ? shifts[item.round].sum / shifts[item.round].count : 0;
        seen->items[kept++] = item;
    }
    seen->count = kept;
    free(replaced);
    free(shifts);
}
