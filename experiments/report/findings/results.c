/* What each change gives, where no sentence on its conditions has said so. */
#include <math.h>
#include <stdlib.h>

#include "experiments/report/findings/words.h"

static const char *from_and_to(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (part->baseline.tier == TIER_UNKNOWN || part->all_on.tier == TIER_UNKNOWN)
        return "";
    return arena_printf(speaker->arena, ", taking %s from %s to %s", words_metric(speaker),
                        words_amount(speaker, part->baseline), words_amount(speaker, part->all_on));
}

static void say_only_value(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct digits value = digits_value(writeup_amount(part->baseline));
    const char *range = part->baseline.lo < part->baseline.hi ? arena_printf(speaker->arena, " (%s)", value.range) : "";
    say(speaker, TOPIC_VALUE, "%s is %s%s.", part->metric->name, value.value, range);
}

static void say_only_change(const struct speaker *speaker)
{
    const struct change *change = speaker->part->changes;
    const struct factor *factor = speaker->part->data->factors;
    const char *estimate = words_estimate(speaker, &change->effect), *baseline = factor->levels[factor->baseline];
    const char *name = arena_printf(speaker->arena, "%s=%s", factor->name, factor->levels[change->level]);
    if (change->effect.verdict == VERDICT_EQUIVALENT)
        say(speaker, TOPIC_TOTAL, "%s is equivalent to %s, to within %s: %s%s.", name, baseline, words_margin(speaker),
            estimate, from_and_to(speaker));
    else if (change->effect.verdict == VERDICT_UNDECIDED)
        say(speaker, TOPIC_TOTAL, "%s against %s is undecided: %s%s.", name, baseline, estimate, from_and_to(speaker));
    else if (number_known(&change->effect))
        say(speaker, TOPIC_TOTAL, "%s is %s than %s: %s%s.", name, verdict_name(change->effect.verdict), baseline,
            estimate, from_and_to(speaker));
}

/* Its average gain or, where the constraints leave it none, the gain in its comparisons. */
static const struct number *gain_of(const struct change *change)
{
    const struct condition *root = change->conditions.root;
    bool judged = change->effect.verdict != VERDICT_UNKNOWN && number_has_interval(&change->effect);
    return judged || !root ? &change->effect : &root->gain;
}

/* Its effect's verdict or, where that has no interval, whether its comparisons agree on a gain or a loss. */
static enum verdict verdict_of(const struct analysis *part, const struct change *change)
{
    const struct number *gain = gain_of(change);
    if (gain == &change->effect || part->metric->undirected)
        return change->effect.verdict;
    if (part->method == METHOD_NONE && change_has_many_comparisons(change) && !change->conditions.main &&
        fabs(gain->est) <= part->margin)
        return VERDICT_EQUIVALENT;
    if (!(change->conditions.root->p * (double)part->change_count < part->alpha && fabs(gain->est) > part->margin))
        return VERDICT_UNDECIDED;
    return part->sign * gain->est > 0 ? VERDICT_BETTER : VERDICT_WORSE;
}

static bool surely_helps(const struct analysis *part, const struct change *change)
{
    return !change->repeats_earlier && !change->unreliable && verdict_of(part, change) == VERDICT_BETTER;
}

struct ranking rank_helpers(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking ranking = {0};
    for (size_t i = 0; i < part->change_count; i++) {
        const struct change *change = &part->changes[i];
        if (!surely_helps(part, change))
            continue;
        struct ranked item = {gain_of(change), i}, *last = ranking.count ? &ranking.items[ranking.count - 1] : NULL;
        if (!last || part->changes[last->index].factor != change->factor)
            *ARENA_PUSH(speaker->arena, ranking.items, ranking.count) = item;
        else if (fabs(item.number->est) > fabs(last->number->est))
            *last = item;
    }
    ranking_sort(&ranking);
    return ranking;
}

static bool leads(const struct analysis *part, struct ranking helpers, const struct change *change)
{
    if (helpers.count < 2 || change != &part->changes[helpers.items->index])
        return false;
    const struct number *first = helpers.items[0].number, *second = helpers.items[1].number;
    return !(fabs(first->est - second->est) <= hypot(first->hi - first->est, second->hi - second->est));
}

bool rank_leads(const struct speaker *speaker, const struct change *change)
{
    return leads(speaker->part, rank_helpers(speaker), change);
}

static void say_helpers(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking helpers = rank_helpers(speaker);
    struct word_list list = {0};
    const char *leader = "";
    for (size_t i = 0; i < helpers.count; i++) {
        const struct change *change = &part->changes[helpers.items[i].index];
        if (told_before(speaker, change))
            continue;
        double choices = (double)part->data->factors[change->factor].level_count - 1;
        struct number gain = analysis_picked(part, *helpers.items[i].number, choices);
        if (leads(part, helpers, change))
            leader = arena_printf(speaker->arena, "%s helps most: %s%s", words_change(speaker, change),
                                  words_estimate(speaker, &gain), words_average(speaker, 1));
        else
            words_add(speaker->arena, &list, "%s %s", words_change(speaker, change),
                      (*leader ? words_marked : words_estimate)(speaker, &gain));
    }
    const char *rest = words_join(speaker->arena, list, speaker->most);
    if (*leader)
        say(speaker, TOPIC_HELPS, "%s%s%s.", leader, list.count ? "; then " : "", rest);
    else if (list.count)
        say(speaker, TOPIC_HELPS, "%s%s: %s.",
            said_already(speaker, TOPIC_LEADING_CONDITION) ? "Also better" : "Better", words_average(speaker, 1), rest);
}

static void say_group(const struct speaker *speaker, enum topic topic, const char *heading, enum verdict verdict)
{
    const struct analysis *part = speaker->part;
    struct ranking effects = {0};
    for (size_t i = 0; i < part->change_count; i++)
        if (verdict_of(part, &part->changes[i]) == verdict)
            *ARENA_PUSH(speaker->arena, effects.items, effects.count) = (struct ranked){gain_of(&part->changes[i]), i};
    ranking_sort(&effects);
    struct word_list list = {0};
    for (size_t i = 0; i < effects.count; i++) {
        const struct change *change = &part->changes[effects.items[i].index];
        if (!told_before(speaker, change))
            words_add(speaker->arena, &list, "%s %s", words_change(speaker, change),
                      words_estimate(speaker, effects.items[i].number));
    }
    if (list.count)
        say(speaker, topic, "%s%s: %s.", heading, verdict == VERDICT_EQUIVALENT ? "" : words_average(speaker, 1),
            words_join(speaker->arena, list, speaker->most));
}

static void say_the_rest(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    say_group(speaker, TOPIC_HURTS, "Worse", VERDICT_WORSE);
    say_group(speaker, TOPIC_MOVES, "Higher", VERDICT_HIGHER);
    say_group(speaker, TOPIC_MOVES, "Lower", VERDICT_LOWER);
    if (speaker->most > 1)
        say_group(speaker, TOPIC_EQUIVALENT,
                  arena_printf(speaker->arena, "%s %s",
                               speaker->part->method == METHOD_NONE || analysis_is_scattered(part)
                                   ? "On average, less than"
                                   : "Equivalent with and without, to within",
                               words_margin(speaker)),
                  VERDICT_EQUIVALENT);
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
    const struct factor *factor = &part->data->factors[f];
    const struct number nothing = {0};
    struct ranking levels = {0};
    *ARENA_PUSH(speaker->arena, levels.items, levels.count) = (struct ranked){&nothing, factor->baseline};
    bool differ = false;
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        if (change->factor != f || !number_known(&change->effect))
            continue;
        *ARENA_PUSH(speaker->arena, levels.items, levels.count) = (struct ranked){&change->effect, change->level};
        differ |= change->effect.verdict == VERDICT_BETTER || change->effect.verdict == VERDICT_WORSE;
    }
    if (levels.count < 3 || !differ || analysis_sweeps_commits(part, f) || shape_is_told(part, f))
        return;
    qsort_r(levels.items, levels.count, sizeof *levels.items, by_merit, &(double){part->sign});
    struct word_list list = {0};
    for (const struct ranked *item = levels.items; list.count < levels.count; item++)
        words_add(speaker->arena, &list, "%s%s", factor->levels[item->index],
                  item->number == &nothing ? " (the baseline)" : "");
    say(speaker, TOPIC_LEVELS, "%s from best to worst%s, as estimated: %s.", factor->name, words_average(speaker, 1),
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
    for (const struct ranked *item = gains.items; item < gains.items + gains.count; item++)
        if (!speaker->told->changes[part->credits[item->index].target - part->changes])
            words_add(speaker->arena, &list, "%s %s", part->credits[item->index].target->title,
                      words_estimate(speaker, item->number));
    if (list.count)
        say(speaker, TOPIC_MOVES, "%s: %s.", heading, words_join(speaker->arena, list, speaker->most + 1));
    return true;
}

/* Where no effect can have a verdict, what the design did measure is the finding. */
static bool say_what_was_measured(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (number_has_interval(&change->effect) || change_has_many_comparisons(change) ||
            verdict_of(part, change) == VERDICT_BETTER || verdict_of(part, change) == VERDICT_WORSE)
            return false;
    return say_measured(speaker, "The largest gains or losses when made first", first_of) ||
           say_measured(speaker, "The largest steps in the declared order", step_of);
}

/* If a share q of trials stall, then none of n does with a chance of (1 - q)^n. */
static void say_stalls_missed(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    size_t fewest = SIZE_MAX;
    const struct change *weakest = NULL;
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        size_t trials = 0;
        for (size_t cell = 0; change->effect.verdict == VERDICT_EQUIVALENT && cell < part->data->cell_count; cell++)
            trials +=
                part->data->cells[cell].levels[change->factor] == change->level ? part->summaries[cell].trials : 0;
        weakest = trials && trials < fewest && !is_one_of_many(part, change) ? change : weakest;
        fewest = weakest == change ? trials : fewest;
    }
    double share = 1 - pow(part->data->settings.alpha, 1 / (double)fewest);
    if (weakest && share > 0.05)
        say(speaker, TOPIC_STALLS,
            "\"Equivalent\" rests on %s with %s, which could miss a stall in up to %.0f%% of trials.",
            words_count(speaker->arena, fewest, "trial"), weakest->title, 100 * share);
}

void say_results(const struct speaker *speaker)
{
    say_stalls_missed(speaker);
    const struct analysis *part = speaker->part;
    size_t count = part->data->factor_count;
    if (part->change_count <= 1) {
        (count ? say_only_change : say_only_value)(speaker);
        return;
    }
    if (count > 1 && say_what_was_measured(speaker))
        return;
    say_helpers(speaker);
    size_t enough = speaker->findings->count + speaker->most;
    for (size_t f = 0; f < count && speaker->findings->count < enough; f++)
        say_levels_ranked(speaker, f);
    say_the_rest(speaker);
}
