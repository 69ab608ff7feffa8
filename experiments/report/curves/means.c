#include "experiments/report/curves/means.h"

#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/sample.h"

static int by_round(const void *left, const void *right)
{
    const struct round_value *a = left, *b = right;
    return (a->round > b->round) - (a->round < b->round);
}

/* Rounds that ran the same layout are one repeat, and without rounds each trial is one. */
static size_t number_repeats(const struct dataset *data, struct round_value *seen, size_t count)
{
    size_t kept = 0, layouts = data->settings.layouts;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(seen[i].value))
            continue;
        size_t round = !seen[i].round ? kept : layouts ? (seen[i].round - 1) % layouts : seen[i].round;
        seen[kept++] = (struct round_value){round, seen[i].value};
    }
    if (kept)
        qsort(seen, kept, sizeof *seen, by_round);
    return kept;
}

struct interval means_of(const struct dataset *data, struct round_value *seen, size_t count, bool geometric)
{
    count = number_repeats(data, seen, count);
    if (!count)
        return (struct interval){NAN, NAN, NAN};
    for (size_t i = 0; i < count; i++)
        geometric &= seen[i].value > 0;
    double *means = memory_new(count, sizeof *means);
    size_t repeats = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && seen[end].round == seen[start].round; end++)
            means[repeats] += geometric ? log(seen[end].value) : seen[end].value;
        means[repeats++] /= (double)(end - start);
    }
    double n = (double)repeats, mean = sample_mean(means, repeats), reach = NAN;
    if (repeats > 1)
        reach =
            distribution_t_above(data->settings.alpha / 2, n - 1) * sqrt(sample_squares(means, repeats) / n / (n - 1));
    free(means);
    return geometric ? (struct interval){exp(mean), exp(mean - reach), exp(mean + reach)}
                     : (struct interval){mean, mean - reach, mean + reach};
}

struct interval *means_of_cells(const struct dataset *data, const double *values)
{
    size_t *ends = memory_new(data->cell_count + 1, sizeof *ends);
    struct round_value *seen = memory_new(data->row_count, sizeof *seen);
    for (size_t r = 0; r < data->row_count; r++)
        ends[data->rows[r].cell + 1]++;
    for (size_t cell = 1; cell < data->cell_count; cell++)
        ends[cell] += ends[cell - 1];
    for (size_t r = 0; r < data->row_count; r++)
        seen[ends[data->rows[r].cell]++] = (struct round_value){data->rows[r].round, values[r]};
    struct interval *means = ARENA_NEW(data->arena, struct interval, data->cell_count);
    for (size_t cell = 0, start = 0; cell < data->cell_count; start = ends[cell++])
        means[cell] = means_of(data, seen + start, ends[cell] - start, !data->settings.linear);
    free(seen);
    free(ends);
    return means;
}

struct column {
    size_t position;
    double *values;
};

static void take_value(void *context, size_t row, const struct record_trial *trial)
{
    struct column *column = context;
    column->values[row] = trial->values[column->position];
}

bool means_of_metric(const struct writeup *writeup, const char *metric, struct interval **means, struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    size_t own = dataset_find_metric(data, metric);
    struct column column = {record_find_metric(writeup->record, metric),
                            memory_new(data->row_count, sizeof *column.values)};
    for (size_t r = 0; r < data->row_count; r++)
        column.values[r] = own == DATASET_NONE ? NAN : data->metrics[own].values[r];
    bool ok = own != DATASET_NONE || column.position == DATASET_NONE ||
              record_each_row(writeup->record, data, (struct record_query){0}, take_value, &column, err);
    *means = means_of_cells(data, column.values);
    free(column.values);
    return ok;
}

const char *means_basis(const struct writeup *writeup)
{
    const struct analysis *part = writeup->analyses->parts;
    if (!part->rounds && part->trials == part->cells)
        return "no cell is repeated, so there are no intervals";
    return arena_printf(writeup->arena, "%.4g%% intervals from each cell's own %s",
                        100 * (1 - part->data->settings.alpha), part->rounds ? "rounds" : "trials");
}

void means_note(const struct writeup *writeup, struct table *table)
{
    table_note(table, "Means; %s.", means_basis(writeup));
}
