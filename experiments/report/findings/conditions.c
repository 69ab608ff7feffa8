/* When a change pays. Changes that depend on each other would each say the same thing, so one says it for all. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/when.h"

struct dependence {
    const struct change *change;
    uint64_t factors; /* its own, and those of its main condition */
    bool helps;       /* in the main condition, or else in the rest */
    double size;      /* of the difference between the two */
    double contrast;  /* that size as a share of both gains: 1 if one is nil or they are opposed */
};

static struct dependence dependence_of(const struct analysis *part, const struct change *change)
{
    const struct condition *main = change->conditions.main;
    double in = part->sign * main->gain.est, out = part->sign * change->conditions.otherwise.est;
    struct dependence found = {change, set_of(change->factor), fmax(in, out) > part->margin, fabs(in - out),
                               fabs(in - out) / (fabs(in) + fabs(out))};
    for (size_t i = 0; i < main->when_count; i++)
        found.factors |= set_of(main->when[i].factor);
    return found;
}

static bool is_clearer(const struct dependence *one, const struct dependence *other)
{
    if (one->helps != other->helps)
        return one->helps;
    return fabs(one->contrast - other->contrast) > 0.05 ? one->contrast > other->contrast : one->size > other->size;
}

static int weightier_first(const void *left, const void *right)
{
    const struct dependence *a = left, *b = right;
    if (a->helps != b->helps)
        return a->helps ? -1 : 1;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->change > b->change) - (a->change < b->change);
}

static const struct pair *pair_in(const struct analysis *part, const struct dependence *dependence)
{
    const struct level_set *set = dependence->change->conditions.main->when;
    if (set_size(dependence->factors) != 2 || part->data->factors[set->factor].level_count != 2)
        return NULL;
    for (const struct pair *pair = part->pairs; pair && pair < part->pairs + part->pair_count; pair++)
        if ((pair->a == dependence->change || pair->b == dependence->change) &&
            pair_factors(pair) == dependence->factors)
            return pair;
    return NULL;
}

static const char *kind_of(const struct speaker *speaker, const struct dependence *dependence)
{
    const struct analysis *part = speaker->part;
    const struct pair *pair = pair_in(part, dependence);
    size_t together = set_size(dependence->change->conditions.group);
    if (together && together == set_size(dependence->factors))
        return arena_printf(speaker->arena, " These %s act together.", words_number(speaker->arena, together));
    if (!pair || !number_interacts(&pair->interaction) || !dependence->helps || !words_harmless(speaker, pair))
        return "";
    return arena_printf(speaker->arena, " The two %s.", words_interaction(speaker, pair));
}

static const char *the_rest(const struct speaker *speaker, const struct conditions *conditions)
{
    const struct condition *root = conditions->root, *main = conditions->main;
    const struct number *largest = &conditions->largest_otherwise->gain;
    if (fabs(largest->est) <= speaker->part->margin)
        return "little otherwise";
    if (conditions->little_otherwise && main->parent != root)
        return arena_printf(speaker->arena, "at most %s otherwise", words_gain(speaker, largest));
    const char *gain = words_gain(speaker, &conditions->otherwise);
    if (main->parent != root)
        return arena_printf(speaker->arena, "%s on average otherwise", gain);
    const struct condition *other = root->sides[root->sides[0] == main];
    const char *when = when_text(speaker->arena, speaker->part, other);
    return arena_printf(speaker->arena, "%s%s %s", gain, other->sides[0] ? " on average" : "",
                        other->when_count > 1 || other->when->count > 1 ? "otherwise" : when);
}

static void say_dependence(const struct speaker *speaker, const struct dependence *dependence)
{
    const struct change *change = dependence->change;
    const struct condition *main = change->conditions.main;
    const struct conditions *conditions = &change->conditions;
    const char *there =
        arena_printf(speaker->arena, "%s%s %s", words_estimate(speaker, &main->gain),
                     main->sides[0] ? " on average" : "", when_text(speaker->arena, speaker->part, main));
    double in = speaker->part->sign * main->gain.est, out = speaker->part->sign * conditions->otherwise.est;
    bool is_exception = main->parent != conditions->root && 2 * main->comparisons < conditions->root->comparisons &&
                        (dependence->helps ? out > in : out < in);
    const char *gains = is_exception ? arena_printf(speaker->arena, "%s on average in most cells, but %s",
                                                    words_gain(speaker, &conditions->otherwise), there)
                                     : arena_printf(speaker->arena, "%s, and %s", there, the_rest(speaker, conditions));
    bool leads = rank_leads(speaker, change);
    say(speaker, leads ? TOPIC_LEADING_CONDITION : TOPIC_CONDITION, "%s %s %s.%s", words_change(speaker, change),
        leads                                                          ? "helps most:"
        : !dependence->helps && fmin(in, out) < -speaker->part->margin ? "hurts:"
                                                                       : "gives",
        gains, kind_of(speaker, dependence));
    told_before(speaker, change);
    *ARENA_PUSH(speaker->arena, speaker->told->sets, speaker->told->set_count) = dependence->factors;
}

void say_conditions(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct dependence *all = ARENA_NEW(speaker->arena, struct dependence, part->change_count);
    size_t count = 0;
    for (size_t i = 0; i < part->change_count; i++) {
        if (!analysis_tells_condition(part, &part->changes[i]) || part->changes[i].repeats_earlier)
            continue;
        struct dependence next = dependence_of(part, &part->changes[i]);
        size_t at = 0;
        while (at < count && all[at].factors != next.factors)
            at++;
        if (at == count || is_clearer(&next, &all[at]))
            all[at] = next;
        count += at == count;
    }
    qsort(all, count, sizeof *all, weightier_first);
    struct word_list rest = {0};
    for (size_t i = 0, said = 0; i < count; i++) {
        if (told_together(speaker, all[i].factors))
            continue;
        if (said++ < speaker->most)
            say_dependence(speaker, &all[i]);
        else
            words_add(speaker->arena, &rest, "%s", all[i].change->title);
    }
    if (rest.count && speaker->most > 1)
        say(speaker, TOPIC_MORE_CONDITIONS, "The gain of %s also depends on other changes.",
            words_join(speaker->arena, rest, speaker->most));
}
