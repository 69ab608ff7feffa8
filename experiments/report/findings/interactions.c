/* Pairs of changes and the order of changes, so far as no condition and no account has explained them. */
#include "experiments/analysis/rules.h"
#include "experiments/report/findings/words.h"

static void say_pair(const struct speaker *speaker, const struct pair *pair)
{
    const char *figures = "";
    if (number_known(&pair->expected) && number_known(&pair->observed))
        figures = arena_printf(speaker->arena, ": together they give %s%s, and would give %s if independent",
                               words_gain(speaker, &pair->observed), words_average(speaker, 2),
                               words_gain(speaker, &pair->expected));
    say(speaker, TOPIC_INTERACTION, "%s and %s %s%s%s.%s", pair->a->title, pair->b->title,
        words_interaction(speaker, pair), figures, words_mark(pair->interaction.tier),
        pair->by_construction ? " One overrides a setting of the other." : "");
}

static void say_pairs(const struct speaker *speaker)
{
    struct ranking pairs = rank_pairs(speaker, INTERACTING);
    struct word_list rest = {0};
    for (size_t i = 0, said = 0; i < pairs.count; i++) {
        const struct pair *pair = &speaker->part->pairs[pairs.items[i].index];
        uint64_t both = pair_factors(pair);
        if (pair->in_group || pair->explained_by != ACCOUNT_UNKNOWN || told_together(speaker, both))
            continue;
        if (said++ < (speaker->most + 1) / 2)
            say_pair(speaker, pair);
        else
            words_add(speaker->arena, &rest, "%s", pair->name);
        *ARENA_PUSH(speaker->arena, speaker->told->sets, speaker->told->set_count) = both;
    }
    if (rest.count)
        say(speaker, TOPIC_INTERACTION, "Smaller interactions: %s.", words_join(speaker->arena, rest, speaker->most));
}

void say_order_dependence(const struct speaker *speaker)
{
    struct ranking gaps = rank_gaps(speaker, INTERACTING);
    struct word_list rest = {0};
    size_t said = 0;
    for (size_t i = 0; i < gaps.count; i++) {
        const struct credit *credit = &speaker->part->credits[gaps.items[i].index];
        if (said < speaker->most && !told_before(speaker, credit->target)) {
            say(speaker, TOPIC_ORDER_MATTERS, "%s.", words_first_and_last(speaker, credit));
            said++;
        } else if (!told_together(speaker, set_of(credit->target->factor))) {
            words_add(speaker->arena, &rest, "%s", credit->target->title);
        }
    }
    if (rest.count && speaker->most > 1)
        say(speaker, TOPIC_ORDER_MATTERS, "The order %schanges the gain of %s.", said ? "also " : "",
            words_join(speaker->arena, rest, 2 * speaker->most));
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
        say(speaker, TOPIC_INDEPENDENT, "%s %s the same gain first and last, %s.", subject,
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
        say(speaker, TOPIC_INDEPENDENT, "%s and %s are independent %s.", pair->a->title, pair->b->title, within);
    } else if (pairs.count == part->pair_count) {
        say(speaker, TOPIC_INDEPENDENT, "All %zu pairs of %s are independent %s.", pairs.count,
            part->pairs_omitted ? "the changes that matter most" : "changes", within);
    } else if (pairs.count > speaker->most) {
        say(speaker, TOPIC_INDEPENDENT, "%zu of the %zu pairs are independent %s.", pairs.count, part->pair_count,
            within);
    } else {
        struct word_list names = {0};
        for (size_t i = 0; i < pairs.count; i++)
            words_add(speaker->arena, &names, "%s", part->pairs[pairs.items[i].index].name);
        say(speaker, TOPIC_INDEPENDENT, "The pairs %s are independent %s.", words_join(speaker->arena, names, SIZE_MAX),
            within);
    }
}

void say_interactions(const struct speaker *speaker)
{
    if (speaker->part->data->factor_count < 2)
        return;

    say_pairs(speaker);
    if (analysis_has_account(speaker->part))
        return;
    say_order_dependence(speaker);
    /* A pair that is independent on average may not be so under a condition. */
    if (!speaker->told->set_count)
        say_independence(speaker);
}
