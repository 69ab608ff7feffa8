/* What the data show: the total, interactions, gains that depend on the order, and each change's effect. */
#include <stdlib.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/findings/words.h"

#define INTERACTING (VERDICTS(VERDICT_SYNERGY) | VERDICTS(VERDICT_OVERLAP))

/* A part that shares the screen with others leaves the lesser findings to the tables. */
static bool is_brief(const struct speaker *speaker)
{
    return speaker->most == 1;
}

static const char *journey(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (part->baseline.tier == TIER_UNKNOWN || part->all_on.tier == TIER_UNKNOWN)
        return "";
    return arena_printf(speaker->arena, ", taking %s%s from %s to %s", part->geometric_mean ? "the " : "",
                        part->metric->name, words_amount(speaker, part->baseline), words_amount(speaker, part->all_on));
}

static void say_only_value(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct digits value = digits_value(writeup_amount(part->baseline));
    const char *range = part->baseline.lo < part->baseline.hi ? arena_printf(speaker->arena, " (%s)", value.range) : "";
    say(speaker, FINDING_RESULT, "%s is %s%s.", part->metric->name, value.value, range);
}

static void say_only_change(const struct speaker *speaker)
{
    const struct change *change = speaker->part->changes;
    const struct dataset_factor *factor = speaker->part->data->factors;
    const char *estimate = words_estimate(speaker, &change->effect), *baseline = factor->levels[factor->baseline];
    const char *name = arena_printf(speaker->arena, "%s=%s", factor->name, factor->levels[change->level]);
    if (change->effect.verdict == VERDICT_EQUIVALENT)
        say(speaker, FINDING_RESULT, "%s is equivalent to %s, to within %s: %s%s.", name, baseline,
            words_margin(speaker), estimate, journey(speaker));
    else if (change->effect.verdict == VERDICT_UNDECIDED)
        say(speaker, FINDING_RESULT, "%s against %s is undecided: %s%s.", name, baseline, estimate, journey(speaker));
    else if (number_known(&change->effect))
        say(speaker, FINDING_RESULT, "%s is %s than %s: %s%s.", name, verdict_name(change->effect.verdict), baseline,
            estimate, journey(speaker));
}

static void say_total(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    size_t count = part->data->factor_count;
    if (!number_known(&part->total) || !analysis_allows(part, analysis_all(part)))
        return;
    const char *subject = count == 2 || (count <= 4 && part->change_count > count)
                              ? words_set(speaker, analysis_all(part))
                              : arena_printf(speaker->arena, "All %zu changes", count);
    say(speaker, FINDING_RESULT, "%s together %s %s%s%s.", subject,
        part->total.tier == TIER_MEASURED ? "give" : "would give", words_estimate(speaker, &part->total),
        journey(speaker), analysis_fails(part, analysis_all(part)) ? ", but that combination always failed" : "");
}

static void say_interaction(const struct speaker *speaker, const struct pair *pair)
{
    const char *expected = words_gain(speaker, &pair->expected), *observed = words_gain(speaker, &pair->observed);
    const char *figures = "";
    if (pair->interaction.tier == TIER_MEASURED)
        figures = arena_printf(speaker->arena, ": predicted %s, observed %s", expected, observed);
    else if (number_known(&pair->expected) && number_known(&pair->observed))
        figures = arena_printf(speaker->arena, ": %s if independent, %s together", expected, observed);
    say(speaker, FINDING_RESULT, "Together %s and %s do %s %s than their separate gains predict%s%s.%s", pair->a->name,
        pair->b->name, words_size(speaker, &pair->interaction),
        pair->interaction.verdict == VERDICT_SYNERGY ? "better" : "worse", figures, words_mark(pair->interaction.tier),
        pair->by_construction ? " They overlap by construction: one overrides a setting of the other." : "");
}

static void say_interactions(const struct speaker *speaker)
{
    struct ranking pairs = rank_pairs(speaker, INTERACTING);
    struct word_list rest = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pair *pair = &speaker->part->pairs[pairs.items[i].index];
        if (i < speaker->most)
            say_interaction(speaker, pair);
        else
            words_add(speaker->arena, &rest, "%s %s%s", pair->name, words_gain(speaker, &pair->interaction),
                      words_mark(pair->interaction.tier));
    }
    if (rest.count)
        say(speaker, FINDING_RESULT, "Smaller interactions: %s.", words_join(speaker->arena, rest, speaker->most));
}

void say_order_dependence(const struct speaker *speaker)
{
    struct ranking gaps = rank_gaps(speaker, INTERACTING);
    struct word_list rest = {0};
    for (size_t i = 0; i < gaps.count; i++) {
        const struct credit *credit = &speaker->part->credits[gaps.items[i].index];
        if (gaps.count > speaker->most && i > 0 && i + 1 >= speaker->most) {
            words_add(speaker->arena, &rest, "%s", credit->target->name);
            continue;
        }
        const char *average = !number_known(&credit->shapley)
                                  ? ""
                                  : arena_printf(speaker->arena, "; over all orders it is worth %s",
                                                 words_estimate(speaker, &credit->shapley));
        say(speaker, FINDING_RESULT, "%s gives %s%s first and %s%s last%s.", credit->target->name,
            words_gain(speaker, &credit->first), words_mark(credit->first.tier), words_gain(speaker, &credit->last),
            words_mark(credit->last.tier), average);
    }
    if (rest.count && !is_brief(speaker))
        say(speaker, FINDING_RESULT, "The order also changes the gain of %s.",
            words_join(speaker->arena, rest, 2 * speaker->most));
}

static void say_group(const struct speaker *speaker, const char *heading, struct ranking effects)
{
    /* A mark that all of them would carry goes on the heading. */
    enum tier shared = effects.items->number->tier;
    for (size_t i = 1; i < effects.count; i++)
        shared = effects.items[i].number->tier == shared ? shared : TIER_MEASURED;
    struct word_list list = {0};
    for (const struct ranked *item = effects.items; list.count < effects.count; item++) {
        struct number effect = *item->number;
        effect.tier = effect.tier == shared ? TIER_MEASURED : effect.tier;
        words_add(speaker->arena, &list, "%s %s", speaker->part->changes[item->index].name,
                  words_estimate(speaker, &effect));
    }
    say(speaker, FINDING_RESULT, "%s%s: %s.", heading, words_mark(shared),
        words_join(speaker->arena, list, speaker->most));
}

static void say_effects(const struct speaker *speaker)
{
    const struct {
        enum verdict verdict;
        const char *heading;
    } groups[] = {
        {VERDICT_BETTER, "Changes for the better"},
        {VERDICT_WORSE, "Changes for the worse"},
        {VERDICT_EQUIVALENT,
         arena_printf(speaker->arena, "Equivalent with and without, to within %s", words_margin(speaker))},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        struct ranking effects = rank_effects(speaker, VERDICTS(groups[i].verdict));
        if (effects.count && !(is_brief(speaker) && groups[i].verdict == VERDICT_EQUIVALENT))
            say_group(speaker, groups[i].heading, effects);
    }
}

static int by_merit(const void *left, const void *right, void *sign)
{
    const struct ranked *a = left, *b = right;
    double difference = *(double *)sign * (b->number->est - a->number->est);
    return difference != 0 ? (difference > 0) - (difference < 0) : (a->index > b->index) - (a->index < b->index);
}

static void say_levels_ranked(const struct speaker *speaker, size_t f)
{
    const struct analysis *part = speaker->part;
    const struct dataset_factor *factor = &part->data->factors[f];
    const struct number nothing = {0};
    struct ranking levels = {0};
    *ARENA_PUSH(speaker->arena, levels.items, levels.count) = (struct ranked){&nothing, factor->baseline};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (change->factor == f && number_known(&change->effect))
            *ARENA_PUSH(speaker->arena, levels.items, levels.count) = (struct ranked){&change->effect, change->level};
    if (levels.count < 3)
        return;
    qsort_r(levels.items, levels.count, sizeof *levels.items, by_merit, &(double){part->sign});
    struct word_list list = {0};
    for (const struct ranked *item = levels.items; list.count < levels.count; item++) {
        if (item->number == &nothing)
            words_add(speaker->arena, &list, "%s (the baseline)", factor->levels[item->index]);
        else
            words_add(speaker->arena, &list, "%s (%s%s)", factor->levels[item->index],
                      words_gain(speaker, item->number), words_mark(item->number->tier));
    }
    say(speaker, FINDING_RESULT, "%s from best to worst, as estimated: %s.", factor->name,
        words_join(speaker->arena, list, 2 * speaker->most));
}

static const struct number *step_of(const struct credit *credit)
{
    return &credit->step;
}

static const struct number *first_of(const struct credit *credit)
{
    return &credit->first;
}

static bool say_measured(const struct speaker *speaker, const char *heading,
                         const struct number *(*number_of)(const struct credit *))
{
    const struct analysis *part = speaker->part;
    struct ranking gains = {0};
    for (size_t f = 0; f < part->data->factor_count; f++) {
        if (number_of(&part->credits[f])->tier != TIER_MEASURED)
            return false;
        *ARENA_PUSH(speaker->arena, gains.items, gains.count) = (struct ranked){number_of(&part->credits[f]), f};
    }
    ranking_sort(&gains);
    struct word_list list = {0};
    for (const struct ranked *item = gains.items; list.count < gains.count; item++)
        words_add(speaker->arena, &list, "%s %s", part->credits[item->index].target->name,
                  words_estimate(speaker, item->number));
    say(speaker, FINDING_RESULT, "%s: %s.", heading, words_join(speaker->arena, list, speaker->most + 1));
    return true;
}

/* Where no effect can have a verdict, what the design did measure is the finding. */
static void say_what_was_measured(const struct speaker *speaker)
{
    for (size_t i = 0; i < speaker->part->change_count; i++)
        if (number_has_interval(&speaker->part->changes[i].effect))
            return;
    if (!say_measured(speaker, "The largest gains or losses when made first", first_of))
        say_measured(speaker, "The largest steps in the declared order", step_of);
}

static enum tier weakest_of(struct ranking ranking)
{
    enum tier tier = TIER_MEASURED;
    for (size_t i = 0; i < ranking.count; i++)
        tier = ranking.items[i].number->tier > tier ? ranking.items[i].number->tier : tier;
    return tier;
}

static const char *within_margin(const struct speaker *speaker, struct ranking ranking)
{
    return arena_printf(speaker->arena, "to within %s%s", words_margin(speaker), words_mark(weakest_of(ranking)));
}

static void say_steady_gains(const struct speaker *speaker)
{
    struct ranking gaps = rank_gaps(speaker, VERDICTS(VERDICT_INDEPENDENT));
    uint64_t set = 0;
    for (size_t i = 0; i < gaps.count; i++)
        set |= set_of(gaps.items[i].index);
    const char *subject = gaps.count <= speaker->most ? words_set(speaker, set)
                                                      : arena_printf(speaker->arena, "%zu of the %zu changes",
                                                                     gaps.count, speaker->part->data->factor_count);
    if (gaps.count)
        say(speaker, FINDING_RESULT, "%s %s the same gain first and last, %s.", subject,
            gaps.count == 1 ? "gives" : "give", within_margin(speaker, gaps));
}

static void say_independence(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking pairs = rank_pairs(speaker, VERDICTS(VERDICT_INDEPENDENT));
    const char *within = within_margin(speaker, pairs);
    if (!pairs.count) {
        say_steady_gains(speaker);
    } else if (pairs.count == 1) {
        const struct pair *pair = &part->pairs[pairs.items[0].index];
        say(speaker, FINDING_RESULT, "%s and %s are independent %s.", pair->a->name, pair->b->name, within);
    } else if (pairs.count == part->pair_count) {
        say(speaker, FINDING_RESULT, "All %zu pairs of changes are independent %s: their %s.", pairs.count, within,
            part->linear ? "gains add" : "percentages multiply");
    } else if (pairs.count > speaker->most) {
        say(speaker, FINDING_RESULT, "%zu of the %zu pairs are independent %s.", pairs.count, part->pair_count, within);
    } else {
        struct word_list names = {0};
        for (size_t i = 0; i < pairs.count; i++)
            words_add(speaker->arena, &names, "%s", part->pairs[pairs.items[i].index].name);
        say(speaker, FINDING_RESULT, "The pairs %s are independent %s.", words_join(speaker->arena, names, SIZE_MAX),
            within);
    }
}

void say_results(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    size_t count = part->data->factor_count;
    if (!part->cells)
        return;
    if (part->change_count <= 1) {
        (count ? say_only_change : say_only_value)(speaker);
        return;
    }
    if (count > 1)
        say_total(speaker);
    say_interactions(speaker);
    say_order_dependence(speaker);
    for (size_t f = 0; f < count; f++)
        say_levels_ranked(speaker, f);
    say_effects(speaker);
    if (count > 1)
        say_what_was_measured(speaker);
    if (!is_brief(speaker) || !rank_pairs(speaker, INTERACTING).count)
        say_independence(speaker);
}
