#include <stdlib.h>

#include "experiments/analysis/constraints.h"
#include "experiments/analysis/rules.h"

static bool baseline_always_fails(const struct dataset *data, const bool *worked, size_t factor)
{
    bool tried = false;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (data->cells[cell].levels[factor] != data->factors[factor].baseline)
            continue;
        if (worked[cell])
            return false;
        tried = true;
    }
    return tried;
}

static bool must_move(const struct dataset *data, const bool *worked, bool by_constraints)
{
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t f = 0; f < data->factor_count; f++) {
        levels[f] = (uint16_t)data->factors[f].baseline;
        if (!data->factors[f].context && baseline_always_fails(data, worked, f))
            return true;
    }
    return by_constraints && dataset_excluded(data->exclusions, data->exclusion_count, levels);
}

static size_t choose_cell(const struct dataset *data, bool by_constraints)
{
    bool *usable = memory_new(data->cell_count, sizeof *usable);
    for (size_t r = 0; r < data->row_count; r++)
        usable[data->rows[r].cell] |= dataset_row_worked(data, r);
    size_t chosen = DATASET_NONE;
    if (must_move(data, usable, by_constraints)) {
        for (size_t f = 0; f < data->factor_count; f++)
            for (size_t cell = 0; data->factors[f].baseline_fixed && cell < data->cell_count; cell++)
                usable[cell] &= data->cells[cell].levels[f] == data->factors[f].baseline;
        chosen = dataset_nearest_to_baseline(data, usable);
    }
    free(usable);
    return chosen;
}

uint64_t baseline_settle(struct dataset *data, bool by_constraints)
{
    size_t cell = choose_cell(data, by_constraints);
    if (cell == DATASET_NONE)
        return 0;
    uint64_t moved = 0;
    data->factors = arena_copy(data->arena, data->factors, data->factor_count * sizeof *data->factors);
    for (size_t f = 0; f < data->factor_count; f++) {
        struct factor *factor = &data->factors[f];
        if (factor->context || factor->baseline == data->cells[cell].levels[f])
            continue;
        factor->baseline = data->cells[cell].levels[f];
        moved |= set_of(f);
    }
    return moved;
}
