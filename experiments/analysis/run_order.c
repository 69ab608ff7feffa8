/* What the order of the rows says about how the trials were run. */
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/fit.h"

/* A round's rows, in their order. */
struct round_rows {
    const struct dataset_row *const *rows;
    size_t count;
};

static int by_round_then_place(const void *left, const void *right)
{
    const struct dataset_row *a = *(const struct dataset_row *const *)left;
    const struct dataset_row *b = *(const struct dataset_row *const *)right;
    if (a->round != b->round)
        return a->round < b->round ? -1 : 1;
    return (a > b) - (a < b);
}

/* A boot that serves a whole round is taken out with the drift, and one that serves one cell is that cell's noise. */
static bool shares_some_boots(struct round_rows round)
{
    bool shared = false, several = false;
    for (size_t i = 1; i < round.count; i++) {
        bool same_boot = round.rows[i]->boot == round.rows[i - 1]->boot;
        shared |= same_boot && round.rows[i]->cell != round.rows[i - 1]->cell;
        several |= !same_boot;
    }
    return shared && several;
}

/* Whether the round never goes back to a level of FACTOR, as it would not if each change of it took a reboot. */
static bool is_grouped_by(const struct dataset *data, struct round_rows round, size_t factor)
{
    size_t groups = 0, cells = 0;
    for (size_t i = 0; i < round.count; i++) {
        size_t cell = round.rows[i]->cell, before = i ? round.rows[i - 1]->cell : cell;
        groups += !i || data->cells[cell].levels[factor] != data->cells[before].levels[factor];
        cells += !i || cell != before;
    }
    return groups <= data->factors[factor].level_count && cells > groups;
}

/* As far as the shorter one goes, since a run may be cut short. */
static bool have_one_order(struct round_rows a, struct round_rows b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (a.rows[i]->cell != b.rows[i]->cell)
            return false;
    return true;
}

void run_order_inspect(const struct dataset *data, struct analysis_flags *flags)
{
    const struct dataset_row **rows = memory_new(data->row_count, sizeof *rows);
    bool boots_known = true, grouped[DATASET_MAX_FACTORS];
    for (size_t r = 0; r < data->row_count; r++) {
        rows[r] = &data->rows[r];
        boots_known &= data->rows[r].boot != 0;
    }
    qsort(rows, data->row_count, sizeof *rows, by_round_then_place);
    memset(grouped, true, sizeof grouped);
    flags->fixed_order = !data->stored && data->cell_count > 1;

    struct round_rows first = {0};
    for (size_t start = 0, end = 0; start < data->row_count; start = end) {
        while (end < data->row_count && rows[end]->round == rows[start]->round)
            end++;
        struct round_rows round = {rows + start, end - start};
        first = start ? first : round;
        flags->fixed_order &= have_one_order(first, round);
        flags->shared_boots |= boots_known && shares_some_boots(round);
        for (size_t f = 0; 2 * round.count > data->cell_count && f < data->factor_count; f++)
            grouped[f] = grouped[f] && is_grouped_by(data, round, f);
    }
    for (size_t f = 0; !boots_known && f < data->factor_count; f++)
        flags->boots_unknown |= grouped[f];
    free(rows);
}
