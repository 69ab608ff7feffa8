/* Why the changes interact, or do not. */
#include <math.h>

#include "base/text.h"
#include "experiments/report/findings/words.h"

/* ": a gives +25% first and +40% last", of the change whose gain moves most. */
static const char *example(const struct speaker *speaker)
{
    struct ranking gaps = rank_gaps(speaker, INTERACTING);
    for (size_t i = 0; i < gaps.count; i++) {
        const struct credit *credit = &speaker->part->credits[gaps.items[i].index];
        if (!told_before(speaker, credit->target))
            return arena_printf(speaker->arena, ": %s", words_first_and_last(speaker, credit));
    }
    return "";
}

static const char *exceptions(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list pairs = {0};
    for (size_t i = 0; part->explanation.exceptions && i < part->pair_count; i++) {
        const struct pair *pair = &part->pairs[i];
        if (pair->explained_by == ACCOUNT_UNKNOWN && number_known(&pair->interaction))
            words_add(speaker->arena, &pairs, "%s and %s %s", pair->a->title, pair->b->title,
                      number_interacts(&pair->interaction) ? words_interaction(speaker, pair) : "interact");
    }
    return pairs.count ? arena_printf(speaker->arena, " Beyond that, %s.",
                                      text_join(speaker->arena, pairs.items, pairs.count, "; "))
                       : "";
}

static void say_shares(const struct speaker *speaker, double whole, const char *savings, double left)
{
    const struct analysis *part = speaker->part;
    struct arena *arena = speaker->arena;
    say(speaker, TOPIC_SAVINGS, "Of the %s%s, %s; %s is left.",
        part->explanation.in_seconds ? writeup_seconds(arena, whole) : "baseline's time", writeup_per_work(arena, part),
        savings, writeup_time(arena, part, left));
}

/* Where two changes save the same time, their savings do not add, but those of the steps of an order still do. */
static void say_savings_in_order(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct ladder *order = part->recommended ? part->recommended->order : NULL;
    if (!order || order->tier != TIER_MEASURED || ladder_fails(order))
        return;
    double whole =
        part->explanation.in_seconds ? part->metric->kind.unit_s * pow(part->baseline.value, -part->sign) : 1;
    double left = whole;
    struct word_list list = {0};
    for (const struct ladder_step *step = order->steps; list.count < order->step_count; step++) {
        double after = whole * pow(step->value.value / part->baseline.value, -part->sign);
        words_add(speaker->arena, &list, "%s %s%s", part->credits[step->factor].target->title,
                  list.count ? "" : "saves ", writeup_time(speaker->arena, part, left - after));
        left = after;
    }
    say_shares(speaker, whole, text_join(speaker->arena, list.items, list.count, ", then "), left);
}

static void say_savings(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct explanation *explanation = &part->explanation;
    struct arena *arena = speaker->arena;
    struct ranking helpers = rank_helpers(speaker);
    struct number *savings = ARENA_NEW(arena, struct number, helpers.count);
    double left = explanation->baseline_time;
    for (size_t i = 0; i < helpers.count; i++) {
        savings[i].est = explanation->savings[helpers.items[i].index];
        helpers.items[i].number = &savings[i];
        left -= savings[i].est;
    }
    if (!helpers.count || !(left > 0))
        return;
    ranking_sort(&helpers);
    struct word_list list = {0};
    for (const struct ranked *item = helpers.items; list.count < helpers.count; item++) {
        told_before(speaker, &part->changes[item->index]);
        words_add(arena, &list, "%s %s%s", part->changes[item->index].title, list.count ? "" : "saves ",
                  writeup_time(arena, part, item->number->est));
    }
    say_shares(speaker, explanation->baseline_time, words_join(arena, list, 2 * speaker->most), left);
}

static void say_time_adds(const struct speaker *speaker)
{
    const char *per = writeup_per_work(speaker->arena, speaker->part);
    if (speaker->part->linear && speaker->part->sign < 0)
        say(speaker, TOPIC_ACCOUNT, "Each change saves a fixed time, whatever else is on.%s", exceptions(speaker));
    else
        say(speaker, TOPIC_ACCOUNT, "Each change saves a fixed time%s, which counts for more the less is left%s.%s",
            per, example(speaker), exceptions(speaker));
    (speaker->part->explanation.exceptions ? say_savings_in_order : say_savings)(speaker);
}

static void say_ceiling(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct explanation *explanation = &part->explanation;
    say(speaker, TOPIC_CEILING,
        "%s stops at about %s in %zu of the %zu cells: something else, such as the client or the link, is the limit. "
        "The changes only seem to overlap, so keep them and lift that %s.%s",
        words_metric(speaker), digits_value((struct interval){explanation->ceiling, NAN, NAN}).value,
        explanation->cells_at_ceiling, part->cells, part->sign > 0 ? "ceiling" : "limit", exceptions(speaker));
}

/* Of a rule under which the analysis's scale has no interactions. */
static void say_no_interaction(const struct speaker *speaker, const char *verb)
{
    const unsigned doubts = VERDICTS(VERDICT_UNDECIDED) | VERDICTS(VERDICT_UNKNOWN) | INTERACTING;
    if (rank_pairs(speaker, doubts).count || rank_gaps(speaker, doubts).count)
        say(speaker, TOPIC_ACCOUNT, "So far as these trials can tell, no change alters much what another gives.%s",
            exceptions(speaker));
    else
        say(speaker, TOPIC_ACCOUNT, "The gains %s: each change gives the same in any order, to within %s.", verb,
            words_margin(speaker));
}

/* A change whose conditions were told may have a plain cause, though no rule fits them all. */
static void say_steady_saving(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (size_t i = 0; i < part->change_count; i++) {
        const struct conditions *conditions = &part->changes[i].conditions;
        if (!speaker->told->changes[i] || !(conditions->saving_s > 0))
            continue;
        say(speaker, TOPIC_SAVINGS, "%s saves about %s%s throughout, which counts for more the less is left.",
            part->changes[i].title, writeup_seconds(speaker->arena, conditions->saving_s),
            writeup_per_work(speaker->arena, part));
        return;
    }
}

void say_account(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    switch (part->explanation.account) {
    case ACCOUNT_MULTIPLIES:
        if (part->linear)
            say(speaker, TOPIC_ACCOUNT, "The gains multiply, so each is a share of what the others leave%s.",
                example(speaker));
        else
            say_no_interaction(speaker, "multiply");
        break;
    case ACCOUNT_UNITS_ADD:
        if (part->linear)
            say_no_interaction(speaker, "add");
        else
            say(speaker, TOPIC_ACCOUNT,
                "Each change moves %s by a fixed amount, so its percentage depends on the rest%s.%s",
                words_metric(speaker), example(speaker), exceptions(speaker));
        break;
    case ACCOUNT_TIME_ADDS:
        say_time_adds(speaker);
        break;
    case ACCOUNT_CEILING:
        say_ceiling(speaker);
        break;
    case ACCOUNT_NONE:
        say_steady_saving(speaker);
        if (speaker->most > 1)
            say(speaker, TOPIC_NO_ACCOUNT,
                "No one rule, such as savings of time that add or a ceiling, explains how all the changes interact.");
        break;
    case ACCOUNT_UNKNOWN:
        say_steady_saving(speaker);
        break;
    }
}
