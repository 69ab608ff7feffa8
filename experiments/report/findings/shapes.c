/* How the metric goes with a factor whose levels are numbers. That takes the place of a sentence for each of them. */
#include <math.h>

#include "experiments/report/findings/words.h"

bool shape_is_told(const struct analysis *part, size_t factor)
{
    for (const struct factor_shape *shape = part->shapes; shape < part->shapes + part->shape_count; shape++)
        if (shape->factor == factor)
            return shape->kind != SHAPE_UNCLEAR || analysis_has_many_numbers(part, factor);
    return false;
}

bool is_one_of_many(const struct analysis *part, const struct change *change)
{
    return analysis_sweeps_commits(part, change->factor) || analysis_has_many_numbers(part, change->factor);
}

static void say_shape(const struct speaker *speaker, const struct factor_shape *shape)
{
    struct arena *arena = speaker->arena;
    const struct factor *factor = &speaker->part->data->factors[shape->factor];
    const char **levels = factor->levels, *average = words_average(speaker, 1);
    const char *ends[] = {levels[shape->ends[0]], levels[shape->ends[1]]};
    bool rises = shape->falls[0];
    const char *gain = words_estimate(speaker, &shape->over[!rises]);
    if (shape->kind == SHAPE_PEAK) {
        const char *where = shape->from == shape->to
                                ? arena_printf(arena, "at %s", levels[shape->best])
                                : arena_printf(arena, "between %s and %s", levels[shape->from], levels[shape->to]);
        say(speaker, TOPIC_SHAPE, "%s has a peak, and is best %s: %s gives %s over %s and %s over %s%s.", factor->name,
            where, levels[shape->best], gain, ends[0], words_marked(speaker, &shape->over[1]), ends[1], average);
    } else if (shape->kind == SHAPE_PLATEAU) {
        say(speaker, TOPIC_SHAPE, "%s has a plateau, and is as good anywhere from %s to %s: %s gives %s over %s%s.",
            factor->name, levels[shape->from], levels[shape->to], levels[shape->best], gain, ends[!rises], average);
    } else {
        say(speaker, TOPIC_SHAPE,
            "%s has a slope, and is best at the %s end: %s gives %s over %s%s. %s may be better still.", factor->name,
            rises ? "high" : "low", levels[shape->best], gain, ends[!rises], average, rises ? "More" : "Less");
    }
}

void say_shapes(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking clear = {0};
    struct word_list flat = {0}, unclear = {0};
    for (const struct factor_shape *shape = part->shapes; shape < part->shapes + part->shape_count; shape++) {
        const struct factor *factor = &part->data->factors[shape->factor];
        if (!shape_is_told(part, shape->factor))
            continue;
        if (shape->kind > SHAPE_FLAT)
            *ARENA_PUSH(speaker->arena, clear.items, clear.count) = (struct ranked){
                &shape->over[fabs(shape->over[1].est) > fabs(shape->over[0].est)], (size_t)(shape - part->shapes)};
        else
            words_add(speaker->arena, shape->kind == SHAPE_FLAT ? &flat : &unclear, "%s", factor->name);
        /* Where a level's gain depends on other changes, the sentence on that is still to come. */
        for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
            if (change->factor == shape->factor &&
                !(change->conditions.main && change == part->credits[change->factor].target))
                told_before(speaker, change);
    }
    ranking_sort(&clear);
    for (size_t i = 0; i < clear.count; i++)
        say_shape(speaker, &part->shapes[clear.items[i].index]);
    if (flat.count)
        say(speaker, TOPIC_FLAT, "No value of %s is more than %s from the best%s.",
            words_join(speaker->arena, flat, 2 * speaker->most), words_margin(speaker), words_average(speaker, 1));
    if (unclear.count)
        say(speaker, TOPIC_UNDECIDED, "Cannot tell yet which values of %s are best.",
            words_join(speaker->arena, unclear, 2 * speaker->most));
}
