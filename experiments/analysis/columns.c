/* The models' columns, and a cell's row in them. */
#include "experiments/analysis/analysis.h"
#include "experiments/analysis/model.h"

struct columns columns_of(struct arena *arena, const struct dataset *data)
{
    struct columns columns = {.data = data};
    for (size_t f = 0; f < data->factor_count; f++)
        columns.first_change[f + 1] = columns.first_change[f] + data->factors[f].level_count - 1;
    columns.orders = ARENA_NEW(arena, struct level_order, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++)
        columns.orders[f] = numeric_order(arena, &data->factors[f]);
    columns.change_count = columns.first_change[data->factor_count];
    columns.first_pair = ARENA_NEW(arena, size_t, columns.change_count);
    for (size_t f = 0; f < data->factor_count; f++) {
        for (size_t change = columns.first_change[f]; change < columns.first_change[f + 1]; change++) {
            columns.first_pair[change] = 1 + columns.change_count + columns.pair_count;
            columns.pair_count += columns.change_count - columns.first_change[f + 1];
        }
    }
    columns.paired = columns.pair_count <= ANALYSIS_MAX_PAIRS;
    columns.count = 1 + columns.change_count + (columns.paired ? columns.pair_count : 0);
    return columns;
}

size_t columns_change(const struct columns *columns, size_t factor, size_t level)
{
    const uint16_t *ranks = columns->orders[factor].ranks;
    return columns->first_change[factor] + ranks[level] -
           (ranks[level] > ranks[columns->data->factors[factor].baseline]);
}

/* CHANGE is of FACTOR, and LATER of a factor declared after it. */
static size_t pair_column(const struct columns *columns, size_t factor, size_t change, size_t later)
{
    return columns->first_pair[change] + later - columns->first_change[factor + 1];
}

struct model_row columns_row(const struct columns *columns, const uint16_t *levels, uint16_t *storage)
{
    size_t factors[DATASET_MAX_FACTORS], changes[DATASET_MAX_FACTORS], on = 0, count = 0;
    storage[count++] = 0;
    for (size_t f = 0; f < columns->data->factor_count; f++) {
        if (levels[f] == columns->data->factors[f].baseline)
            continue;
        factors[on] = f;
        changes[on] = columns_change(columns, f, levels[f]);
        storage[count++] = (uint16_t)(1 + changes[on++]);
    }
    for (size_t i = 0; columns->paired && i < on; i++)
        for (size_t j = i + 1; j < on; j++)
            storage[count++] = (uint16_t)pair_column(columns, factors[i], changes[i], changes[j]);
    return (struct model_row){storage, count};
}

struct model_row columns_keep_row(struct arena *arena, const struct columns *columns, const uint16_t *levels)
{
    uint16_t storage[MODEL_LONGEST_ROW];
    size_t count = columns_row(columns, levels, storage).count;
    return (struct model_row){arena_copy(arena, storage, count * sizeof *storage), count};
}

void columns_add_mean_row(const struct columns *columns, const double *chances, double weight, double *sum)
{
    sum[0] += weight;
    for (size_t f = 0; f < columns->data->factor_count; f++) {
        size_t end = columns->first_change[f + 1];
        for (size_t change = columns->first_change[f]; change < end; change++) {
            sum[1 + change] += weight * chances[change];
            for (size_t later = end; columns->paired && later < columns->change_count; later++)
                sum[pair_column(columns, f, change, later)] += weight * chances[change] * chances[later];
        }
    }
}

double model_row_dot(struct model_row row, const double *vector, size_t size)
{
    size_t count = row.count, i = 0;
    while (count && row.columns[count - 1] >= size)
        count--;
    /* Four sums, so that no addition waits for the one before. */
    double sums[4] = {0};
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += vector[row.columns[i + lane]];
    for (; i < count; i++)
        sums[0] += vector[row.columns[i]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void model_row_add(struct model_row row, double weight, double *vector, size_t size)
{
    for (size_t i = 0; i < row.count && row.columns[i] < size; i++)
        vector[row.columns[i]] += weight;
}
