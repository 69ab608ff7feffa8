/* What limits the cells, and which changes that keeps from paying. */
#include <math.h>
#include <string.h>

#include "base/counter_names.h"
#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/report/findings/words.h"

static bool surely_gains(const struct analysis *part, const struct number *gain)
{
    return (part->sign > 0 ? gain->lo : -gain->hi) > 0 && fabs(gain->est) > part->margin;
}

static bool gains_nothing(const struct analysis *part, const struct number *gain)
{
    return gain->lo <= 0 && gain->hi >= 0 && fabs(gain->est) < part->margin;
}

static const struct bottleneck_gain *best_bottleneck_gain(const struct analysis *part, const struct change *change)
{
    const struct bottleneck_gain *best = NULL;
    for (const struct bottleneck_gain *each = part->bottleneck_gains;
         each < part->bottleneck_gains + part->bottleneck_gain_count; each++)
        if (each->change == change && surely_gains(part, &each->gain) &&
            (!best || fabs(each->gain.est) > fabs(best->gain.est)))
            best = each;
    return best;
}

/* A change that does nothing for a busy server has had its chance, and a load of a fixed rate is meant to be the limit
 * of all but that rate. */
static bool hides_gains(const struct analysis *part, const char *bottleneck)
{
    return text_equal(bottleneck, "rate")
               ? part->metric->kind.sort == METRIC_RATE
               : !text_equal(bottleneck, "server-cpu") && !text_equal(bottleneck, "one-cpu") &&
                     !text_equal(bottleneck, "waiting");
}

/* A limit bounds how fast requests go. A saving in what each one costs shows whatever the limit is. */
static bool can_be_held_back(const struct dataset_metric *metric)
{
    return metric->kind.sort != METRIC_COST && metric->kind.sort != METRIC_CPU_USE &&
           !strstr(metric->name, COUNTER_PER_REQUEST);
}

void say_held_back(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (!can_be_held_back(part->metric))
        return;
    struct arena *arena = speaker->arena;
    for (size_t i = 0, said = 0; i < part->bottleneck_gain_count && said < speaker->most; i++) {
        const struct bottleneck_gain *held = &part->bottleneck_gains[i];
        if (!text_equal(held->before, held->after) || !gains_nothing(part, &held->gain))
            continue;
        const struct bottleneck_gain *best = best_bottleneck_gain(part, held->change);
        if (best ? text_equal(best->before, held->before) : !hides_gains(part, held->before))
            continue;
        bool surely = fmax(-held->gain.lo, held->gain.hi) < part->margin;
        say(speaker, TOPIC_HELD_BACK, "%s %s while %s is the limit (%s)%s.", held->change->title,
            surely ? "gains nothing" : "shows no gain", bottleneck_words(arena, held->before),
            words_range(speaker, &held->gain),
            best ? arena_printf(arena, ", but gives %s where %s is", words_estimate(speaker, &best->gain),
                                bottleneck_words(arena, best->before))
                 : "");
        said++;
    }
}

static const char *bottleneck_of(const struct analysis *part, const uint16_t *levels)
{
    size_t cell = levels ? dataset_find_cell(part->data, levels) : DATASET_NONE;
    return cell == DATASET_NONE ? NULL : part->summaries[cell].bottleneck;
}

static void say_move(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const uint16_t *best = part->recommended ? part->recommended->cell.levels : NULL;
    const char *before = bottleneck_of(part, part->reference.levels), *after = bottleneck_of(part, best);
    if (before && after && !text_equal(before, after))
        say(speaker, TOPIC_BOTTLENECK, "The limit moves from %s in %s to %s with %s; `perfexp why` has the evidence.",
            bottleneck_words(speaker->arena, before), words_levels(speaker, part->reference.levels),
            bottleneck_words(speaker->arena, after), words_levels(speaker, best));
}

void say_bottlenecks(const struct speaker *speaker)
{
    if (!speaker->part->bottleneck_gain_count)
        return;
    say_held_back(speaker);
    say_move(speaker);
}
