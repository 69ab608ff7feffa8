/* Each cell's bottleneck, and what each change gives under each of them. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/analysis/engine.h"

static const char *bottleneck_at(const struct analysis *analysis, size_t place)
{
    return analysis->summaries[analysis->engine->fit.cells[place].cell].bottleneck;
}

/* The place of the cell that the change turns into the one at PLACE, if both have a bottleneck; or DATASET_NONE. */
static size_t place_before(const struct analysis *analysis, const struct change *change, size_t place)
{
    const struct dataset *data = analysis->data;
    const uint16_t *own = engine_levels(analysis, place);
    if (own[change->factor] != change->level || !bottleneck_at(analysis, place))
        return DATASET_NONE;
    uint16_t levels[DATASET_MAX_FACTORS];
    memcpy(levels, own, data->factor_count * sizeof *levels);
    levels[change->factor] = (uint16_t)data->factors[change->factor].baseline;
    size_t before = engine_place(analysis, levels);
    return before != DATASET_NONE && bottleneck_at(analysis, before) ? before : DATASET_NONE;
}

/* BEFORES has each place's place_before. Those of the gain that starts at FIRST are taken out of it. */
static struct bottleneck_gain take_bottleneck_gain(const struct analysis *analysis, const struct change *change,
                                                   size_t *befores, size_t first)
{
    struct bottleneck_gain found = {change, bottleneck_at(analysis, befores[first]),
                                    .after = bottleneck_at(analysis, first)};
    size_t *places = memory_new(analysis->engine->fit.count, sizeof *places);
    for (size_t place = first; place < analysis->engine->fit.count; place++)
        if (befores[place] != DATASET_NONE && text_equal(bottleneck_at(analysis, place), found.after) &&
            text_equal(bottleneck_at(analysis, befores[place]), found.before))
            places[found.comparisons++] = place;
    for (size_t i = 0; i < found.comparisons; i++) {
        weights_add_place(analysis, places[i], 1 / (double)found.comparisons);
        weights_add_place(analysis, befores[places[i]], -1 / (double)found.comparisons);
        befores[places[i]] = DATASET_NONE;
    }
    free(places);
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
