/* Each cell's bottleneck, and what each change gives under each of them. */
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/analysis/engine.h"

/* The place of the cell that the change turns into the one at PLACE, if both have a bottleneck; or DATASET_NONE. */
static size_t place_before(const struct analysis *analysis, const struct change *change, size_t place)
{
    const struct dataset *data = analysis->data;
    const struct fitted_cell *cells = analysis->engine->fit.cells;
    const uint16_t *own = data->cells[cells[place].cell].levels;
    if (own[change->factor] != change->level || !analysis->summaries[cells[place].cell].bottleneck)
        return DATASET_NONE;
    uint16_t levels[DATASET_MAX_FACTORS];
    memcpy(levels, own, data->factor_count * sizeof *levels);
    levels[change->factor] = (uint16_t)data->factors[change->factor].baseline;
    size_t before = engine_place(analysis, levels);
    return before != DATASET_NONE && analysis->summaries[cells[before].cell].bottleneck ? before : DATASET_NONE;
}

static const char *bottleneck_at(const struct analysis *analysis, size_t place)
{
    return analysis->summaries[analysis->engine->fit.cells[place].cell].bottleneck;
}

/* BEFORES has each place's place_before. Those of the gain that starts at FIRST are taken out of it. */
static struct bottleneck_gain take_bottleneck_gain(const struct analysis *analysis, const struct change *change,
                                                   size_t *befores, size_t first)
{
    struct bottleneck_gain found = {change, bottleneck_at(analysis, befores[first]),
                                    .after = bottleneck_at(analysis, first)};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t place = first; place < analysis->engine->fit.count; place++) {
            if (befores[place] == DATASET_NONE || !text_equal(bottleneck_at(analysis, place), found.after) ||
                !text_equal(bottleneck_at(analysis, befores[place]), found.before))
                continue;
            found.comparisons += pass == 0;
            if (pass == 0)
                continue;
            weights_add_place(analysis, place, 1 / (double)found.comparisons);
            weights_add_place(analysis, befores[place], -1 / (double)found.comparisons);
            befores[place] = DATASET_NONE;
        }
    }
    found.gain = weights_estimate(analysis, TIER_MEASURED);
    return found;
}

void bottleneck_gains_find(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    const char **names = bottleneck_of_cells(data);
    bool any = false;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        analysis->summaries[cell].bottleneck = text_equal(names[cell], BOTTLENECK_UNKNOWN) ? NULL : names[cell];
        any |= analysis->summaries[cell].bottleneck != NULL;
    }
    size_t count = any ? analysis->engine->fit.count : 0, *befores = ARENA_NEW(data->arena, size_t, count);
    for (size_t i = 0; i < analysis->change_count; i++) {
        for (size_t place = 0; place < count; place++)
            befores[place] = place_before(analysis, &analysis->changes[i], place);
        for (size_t place = 0; place < count; place++)
            if (befores[place] != DATASET_NONE)
                *ARENA_PUSH(data->arena, analysis->bottleneck_gains, analysis->bottleneck_gain_count) =
                    take_bottleneck_gain(analysis, &analysis->changes[i], befores, place);
    }
}
