/* Which cells the trials' flags touch, and which gains rest on those cells. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

static void doubt_changes(const struct analysis *analysis, struct flagged *flagged, size_t cell)
{
    const struct dataset *data = analysis->data;
    const uint16_t *own = data->cells[cell].levels;
    uint16_t other[DATASET_MAX_FACTORS];
    memcpy(other, own, data->factor_count * sizeof *other);
    for (size_t i = 0; i < analysis->change_count; i++) {
        const struct change *change = &analysis->changes[i];
        size_t f = change->factor, baseline = data->factors[f].baseline;
        if (flagged->doubted[i] || (own[f] != baseline && own[f] != change->level))
            continue;
        other[f] = (uint16_t)(own[f] == baseline ? change->level : baseline);
        /* A change without plain comparisons has a gain that rests on every cell. */
        flagged->doubted[i] =
            !change->conditions.root || change->companion_count || engine_place(analysis, other) != DATASET_NONE;
        other[f] = own[f];
    }
}

static void describe(const struct analysis *analysis, struct flagged *flagged, const double *shares)
{
    const struct dataset *data = analysis->data;
    flagged->cells = ARENA_NEW(data->arena, size_t, data->cell_count);
    sample_order_falling(shares, data->cell_count, flagged->cells);
    while (flagged->cell_count < data->cell_count && shares[flagged->cells[flagged->cell_count]] > 0)
        flagged->cell_count++;
    flagged->doubted = ARENA_NEW(data->arena, bool, analysis->change_count);
    const struct recommendation *recommended = analysis->recommended;
    for (size_t i = 0; i < flagged->cell_count && shares[flagged->cells[i]] > 1.0 / 3 - 1e-9; i++) {
        size_t cell = flagged->cells[i];
        flagged->mostly_count++;
        doubt_changes(analysis, flagged, cell);
        flagged->doubts_recommendation |= recommended && (cell == dataset_find_cell(data, recommended->cell.levels) ||
                                                          cell == dataset_find_cell(data, analysis->reference.levels));
    }
}

void flagged_find(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    for (size_t flag = 0; flag < data->flag_count; flag++) {
        struct flagged flagged = {.name = data->flags[flag]};
        double *shares = memory_new(data->cell_count, sizeof *shares);
        for (size_t r = 0; r < data->row_count; r++) {
            const struct dataset_row *row = &data->rows[r];
            if (!set_has(row->flags, flag) || !isfinite(analysis->metric->values[r]))
                continue;
            flagged.trials++;
            shares[row->cell] += 1 / (double)analysis->summaries[row->cell].trials;
        }
        if (flagged.trials) {
            describe(analysis, &flagged, shares);
            *ARENA_PUSH(data->arena, analysis->flagged, analysis->flagged_count) = flagged;
        }
        free(shares);
    }
}
