/* What to do: the recommended cell, and the order in which to get there. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/rules.h"
#include "experiments/report/findings/words.h"

static const char *name_at(const struct speaker *speaker, const struct ladder *ladder, size_t step)
{
    return speaker->part->credits[ladder->steps[step].factor].target->title;
}

static const char *sequence_of(const struct speaker *speaker, const struct ladder *ladder)
{
    struct word_list names = {0};
    for (size_t i = 0; i < ladder->step_count; i++)
        words_add(speaker->arena, &names, "%s", name_at(speaker, ladder, i));
    return text_join(speaker->arena, names.items, names.count, ", ");
}

static const char *doubts_about(const struct speaker *speaker, const struct ladder *ladder)
{
    struct word_list swaps = {0};
    for (size_t i = 0; i + 1 < ladder->step_count; i++)
        if (!ladder->steps[i].firm)
            words_add(speaker->arena, &swaps, "%s and %s", name_at(speaker, ladder, i),
                      name_at(speaker, ladder, i + 1));
    if (!swaps.count)
        return "";
    if (swaps.count > 1 && swaps.count == ladder->step_count - 1)
        return "; any two neighbours could swap";
    if (swaps.count > speaker->most)
        return arena_printf(speaker->arena, "; %zu pairs of neighbours could swap", swaps.count);
    return arena_printf(speaker->arena, "; %s could swap%s%s", swaps.items[0], swaps.count > 1 ? ", as could " : "",
                        text_join(speaker->arena, swaps.items + 1, swaps.count - 1, ", and "));
}

void say_best_order(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (part->no_order)
        say(speaker, TOPIC_BEST_ORDER, "No order makes all the changes one by one: the constraints leave none.");
    if (!part->best)
        return;
    const char *mark = words_mark(part->order_tier);
    say(speaker, TOPIC_BEST_ORDER, "The order that collects the gain soonest is %s%s%s.",
        sequence_of(speaker, part->best), mark, doubts_about(speaker, part->best));
    if (part->best_working)
        say(speaker, TOPIC_BEST_ORDER, "That order passes a cell that always failed. The best that does not is %s%s%s.",
            sequence_of(speaker, part->best_working), mark, doubts_about(speaker, part->best_working));
    else if (ladder_fails(part->best))
        say(speaker, TOPIC_BEST_ORDER, "That order passes a cell that always failed, and so does every other.");
}

static size_t firm_steps(const struct ladder *ladder)
{
    size_t count = 0;
    for (size_t i = 0; ladder && i < ladder->step_count; i++)
        count += ladder->steps[i].firm;
    return count;
}

/* "a and c, then b": a step stands apart from the next only if it is surely better made first. */
static const char *stages_of(const struct speaker *speaker, const struct ladder *order)
{
    struct word_list stages = {0}, names = {0};
    for (size_t i = 0; i < order->step_count; i++) {
        words_add(speaker->arena, &names, "%s", name_at(speaker, order, i));
        if (order->steps[i].firm || i + 1 == order->step_count) {
            words_add(speaker->arena, &stages, "%s", words_join(speaker->arena, names, SIZE_MAX));
            names = (struct word_list){0};
        }
    }
    return text_join(speaker->arena, stages.items, stages.count, ", then ");
}

static const char *changes_of(const struct speaker *speaker, const struct recommendation *recommended)
{
    enum {
        MAX_NAMED = 8
    };
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    size_t count = set_size(recommended->changed);
    if (part->change_count == part->data->factor_count && count > MAX_NAMED && part->change_count - count < count / 2) {
        for (size_t f = 0; f < part->data->factor_count; f++)
            if (!set_has(recommended->changed, f))
                words_add(speaker->arena, &names, "%s", part->changes[f].title);
        return arena_printf(speaker->arena, "every change%s%s", names.count ? " but " : "",
                            words_join(speaker->arena, names, SIZE_MAX));
    }
    const struct ladder *order = recommended->order;
    if (firm_steps(order) && order->tier == TIER_MEASURED && !ladder_fails(order))
        return stages_of(speaker, order);
    for (size_t f = 0; f < part->data->factor_count; f++)
        if (set_has(recommended->changed, f))
            words_add(speaker->arena, &names, "%s", analysis_change(part, f, recommended->cell.levels[f])->title);
    return words_join(speaker->arena, names, SIZE_MAX);
}

/* "rps goes from 31,000 to 62,000, +100% (+96 to +104)" */
static const char *worth_of(const struct speaker *speaker, const struct priced_cell *cell)
{
    const struct analysis *part = speaker->part;
    const char *metric = words_metric(speaker);
    struct amount value = cell->value;
    if (!memcmp(cell->levels, part->reference.levels, part->data->factor_count * sizeof *cell->levels))
        return arena_printf(speaker->arena, "%s is %s", metric, words_amount(speaker, value));
    value.tier = TIER_MEASURED; /* the gain carries the mark */
    return arena_printf(speaker->arena, "%s %s from %s to %s, %s", metric,
                        cell->gain.tier == TIER_MEASURED ? "goes" : "would go",
                        words_amount(speaker, part->reference.value), words_amount(speaker, value),
                        words_estimate(speaker, &cell->gain));
}

static bool any_may_help(const struct analysis *part)
{
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        const struct number *gain = change->conditions.root ? &change->conditions.root->gain : &change->effect;
        double best = part->sign > 0 ? gain->hi : -gain->lo;
        bool open = change->effect.verdict == VERDICT_UNDECIDED || change->effect.verdict == VERDICT_UNKNOWN;
        if (open && !change->unreliable && best > part->margin)
            return true;
    }
    return false;
}

static void say_what_each_adds(const struct speaker *speaker, const struct recommendation *recommended)
{
    const struct analysis *part = speaker->part;
    struct ranking adds = {0};
    for (size_t f = 0; f < part->data->factor_count; f++)
        if (set_has(recommended->changed & ~recommended->needed, f) && number_known(&recommended->adds[f]))
            *ARENA_PUSH(speaker->arena, adds.items, adds.count) = (struct ranked){&recommended->adds[f], f};
    ranking_sort(&adds);
    struct word_list list = {0};
    for (const struct ranked *item = adds.items; item < adds.items + adds.count; item++) {
        const struct change *change = analysis_change(part, item->index, recommended->cell.levels[item->index]);
        struct number unmarked = *item->number;
        unmarked.tier = TIER_MEASURED; /* the sentence says it once */
        words_add(speaker->arena, &list, "%s %s", change->title, words_estimate(speaker, &unmarked));
    }
    if (list.count > 1)
        say(speaker, TOPIC_ADDS, "Beside the others, each is predicted to add: %s.",
            words_join(speaker->arena, list, 2 * speaker->most));
}

static void say_confirmed(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct priced_cell *best = part->confirmed;
    const char *afresh = arena_printf(speaker->arena, "measured afresh in %s beside %s",
                                      words_count(speaker->arena, part->confirming_pairs, "trial"),
                                      words_levels(speaker, part->reference.levels));
    size_t changes = 0, others = 0;
    for (size_t f = 0; f < part->data->factor_count; f++) {
        changes += best->levels[f] != part->data->factors[f].baseline;
        others += part->recommended && best->levels[f] != part->recommended->cell.levels[f];
    }
    if (part->recommended && !others)
        say(speaker, TOPIC_CONFIRMED, "That is the best cell that the search found, %s.", afresh);
    else if (part->recommended && part->recommended->changed)
        say(speaker, TOPIC_CONFIRMED,
            "The best cell that the search found has %s more, not shown to help; %s, it gave %s.",
            words_count(speaker->arena, others, "change"), afresh, words_estimate(speaker, &best->gain));
    else
        say(speaker, TOPIC_CONFIRMED, "The best cell that the search found %s %s; %s, it gave %s.",
            changes > 6 ? "has" : "is",
            changes > 6 ? words_count(speaker->arena, changes, "change") : words_levels(speaker, best->levels), afresh,
            words_estimate(speaker, &best->gain));
}

static void say_limits(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const uint16_t *levels = part->recommended ? part->recommended->cell.levels : NULL;
    struct word_list bounds = {0};
    for (size_t i = 0; i < part->data->limit_count; i++) {
        struct dataset_limit limit = part->data->limits[i];
        double value = levels ? analysis_limited(part, levels, i) : NAN;
        words_add(speaker->arena, &bounds, "%s at %s %s%s", limit.metric, isfinite(limit.max) ? "most" : "least",
                  digits_plain(isfinite(limit.max) ? limit.max : limit.min).value,
                  isnan(value) ? "" : arena_printf(speaker->arena, " (it has %s)", digits_plain(value).value));
    }
    const char *text = words_join(speaker->arena, bounds, SIZE_MAX);
    if (bounds.count && part->beyond_limits)
        say(speaker, TOPIC_BEYOND_LIMITS, "Nothing is recommended: %s to keep %s.",
            part->confirmed ? "the search found no cell" : "no cell is known", text);
    else if (bounds.count && levels)
        say(speaker, TOPIC_WITHIN_LIMITS, "That is the choice among the cells with %s%s.", text,
            isnan(analysis_limited(part, levels, 0)) ? ", by the model" : "");
}

static void say_recommended(const struct speaker *speaker, const struct recommendation *recommended)
{
    const struct analysis *part = speaker->part;
    if (!recommended->changed) {
        say(speaker, TOPIC_RECOMMENDED, "%s been shown to improve %s%s.",
            any_may_help(part) ? "No change has yet" : "Keep the baseline: no change has", words_metric(speaker),
            part->data->limit_count ? " within the limits" : "");
        return;
    }
    say(speaker, TOPIC_RECOMMENDED, "Use %s: %s.", changes_of(speaker, recommended),
        worth_of(speaker, &recommended->cell));
    struct word_list needed = {0};
    for (size_t f = 0; f < part->data->factor_count; f++) {
        if (!set_has(recommended->changed, f))
            continue;
        const struct change *change = analysis_change(part, f, recommended->cell.levels[f]);
        if (recommended->changed == set_of(f))
            told_before(speaker, change);
        if (set_has(recommended->needed, f) && !change->repeats_earlier)
            words_add(speaker->arena, &needed, "%s", change->title);
    }
    if (part->confirmed || analysis_is_scattered(part))
        say_what_each_adds(speaker, recommended);
    if (needed.count)
        say(speaker, TOPIC_NEEDED, "%s %s recommended only because the rest%s cannot be had without %s.",
            words_join(speaker->arena, needed, SIZE_MAX), needed.count == 1 ? "is" : "are",
            part->data->limit_count ? ", or a limit," : "", needed.count == 1 ? "it" : "them");
}

static void say_without_advice(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    uint64_t all = analysis_all(part);
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(part, all, levels);
    /* In a file, which of a factor's many levels is its target is an accident. */
    bool has_targets = part->data->stored || part->change_count == part->data->factor_count;
    bool has_total =
        has_targets && set_size(all) > 1 && part->total.tier == TIER_MEASURED && part->reference_is_baseline;
    if (has_total)
        say(speaker, TOPIC_TOTAL, "With %s, %s.",
            set_size(all) > 4 ? arena_printf(speaker->arena, "all %zu changes", set_size(all))
                              : words_set(speaker, all),
            worth_of(speaker, &(struct priced_cell){levels, part->all_on, part->total}));
    const struct priced_cell *best = part->best_measured;
    if (!part->metric->undirected &&
        (!has_total || memcmp(levels, best->levels, part->data->factor_count * sizeof *levels) != 0))
        say(speaker, has_total ? TOPIC_BEST_MEASURED : TOPIC_BEST_ONLY, "The top cell, perhaps by luck, is %s: %s.",
            words_levels(speaker, best->levels), worth_of(speaker, best));
}

void say_advice(const struct speaker *speaker)
{
    const struct recommendation *recommended = speaker->part->recommended;
    if (speaker->part->confirmed)
        say_confirmed(speaker);
    say_limits(speaker);
    if (speaker->part->beyond_limits || (speaker->part->change_count < 2 && !speaker->part->data->limit_count) ||
        (speaker->part->data->factor_count == 1 && analysis_sweeps_commits(speaker->part, 0)))
        return;
    if (!recommended) {
        say_without_advice(speaker);
        return;
    }
    say_recommended(speaker, recommended);
    if (recommended->surely_better)
        say(speaker, TOPIC_BEST_MEASURED,
            "One cell measured better, at %s, though not every change in it is shown to help: %s.",
            words_amount(speaker, recommended->surely_better->value),
            words_levels(speaker, recommended->surely_better->levels));
}
