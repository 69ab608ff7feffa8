/* Whether a cell keeps the bounds on other metrics: by the mean of its trials. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"

double analysis_limited(const struct analysis *analysis, const uint16_t *levels, size_t limit)
{
    size_t cell = dataset_find_cell(analysis->data, levels);
    return cell == DATASET_NONE ? NAN : analysis->engine->limited[cell * analysis->data->limit_count + limit];
}

void limits_average(const struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    size_t size = data->cell_count * data->limit_count;
    double *sums = analysis->engine->limited = ARENA_NEW(data->arena, double, size);
    double *counts = memory_new(size, sizeof *counts);
    for (const struct dataset_row *row = data->rows; row < data->rows + data->row_count; row++) {
        for (size_t i = 0; i < data->limit_count; i++) {
            sums[row->cell * data->limit_count + i] += isfinite(row->limited[i]) ? row->limited[i] : 0;
            counts[row->cell * data->limit_count + i] += isfinite(row->limited[i]) != 0;
        }
    }
    for (size_t i = 0; i < size; i++)
        sums[i] = counts[i] > 0 ? sums[i] / counts[i] : NAN;
    free(counts);
}

bool limits_kept(const struct analysis *analysis, const uint16_t *levels)
{
    for (size_t i = 0; i < analysis->data->limit_count; i++) {
        double value = analysis_limited(analysis, levels, i);
        if (!(analysis->data->limits[i].min <= value && value <= analysis->data->limits[i].max))
            return false;
    }
    return true;
}
