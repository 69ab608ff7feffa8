/* Verdicts, corrected for how many questions were asked. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/planning.h"

/* One kind of verdict: which numbers of a part get it, and its words. */
struct family {
    size_t (*count)(const struct analysis *part);
    struct number *(*member)(const struct analysis *part, size_t index);
    enum verdict nil, good, bad;
};

static size_t count_interactions(const struct analysis *part)
{
    return part->pair_count + part->data->factor_count;
}

static struct number *interaction_at(const struct analysis *part, size_t index)
{
    return index < part->pair_count ? &part->pairs[index].interaction : &part->credits[index - part->pair_count].gap;
}

static size_t count_effects(const struct analysis *part)
{
    return part->change_count;
}

static struct number *effect_at(const struct analysis *part, size_t index)
{
    return &part->changes[index].effect;
}

static const struct family families[] = {
    {count_interactions, interaction_at, VERDICT_INDEPENDENT, VERDICT_SYNERGY, VERDICT_OVERLAP},
    {count_effects, effect_at, VERDICT_EQUIVALENT, VERDICT_BETTER, VERDICT_WORSE},
};

static int by_p(const void *a, const void *b)
{
    double x = (*(struct number *const *)a)->p, y = (*(struct number *const *)b)->p;
    return (x > y) - (x < y);
}

size_t verdicts_adjust(struct number **family, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(family[i]->p))
            family[size++] = family[i];
    if (size)
        qsort(family, size, sizeof *family, by_p);
    double highest = 0;
    for (size_t i = 0; i < size; i++) {
        highest = fmax(highest, (double)(size - i) * family[i]->p);
        family[i]->p_holm = fmin(1, highest);
    }
    return size;
}

/* Either would settle it: an interval within the margin, or the value seen so far standing clear of 0. */
static size_t rounds_needed(const struct analysis *part, const struct number *number, size_t family_size)
{
    /* Rounds do not lessen what the model does not know. */
    double unknown = 2 * number->ignorance, margin = part->margin - unknown, size = fabs(number->est) - 1.5 * unknown;
    if (!(number->se > number->ignorance) || (unknown > 0 && !(margin > 0) && size <= 0))
        return 0;
    size_t so_far = analysis_repeats(part);
    double sigma = sqrt((number->se * number->se - number->ignorance * number->ignorance) * (double)so_far);
    struct dataset_settings next = part->data->settings;
    next.extensions += part->data->stored;
    size_t to_clear = planning_rounds_to_clear(sigma, 1, margin, planning_alpha(next));
    size_t to_detect = planning_rounds_to_detect(sigma, 1, size, planning_alpha(next), family_size);
    size_t needed = to_clear < to_detect ? to_clear : to_detect;
    return needed > so_far ? needed : so_far + 1;
}

size_t analysis_repeats(const struct analysis *analysis)
{
    if (analysis->rounds)
        return analysis->rounds;
    return analysis->cells ? analysis->trials / analysis->cells : 0;
}

static enum verdict judge(const struct family *family, const struct analysis *part, const struct number *number)
{
    if (!number_known(number))
        return VERDICT_UNKNOWN;
    if (-part->margin <= number->lo && number->hi <= part->margin)
        return family->nil;
    if (number->p_holm < part->alpha)
        return part->sign * number->est > 0 ? family->good : family->bad;
    return VERDICT_UNDECIDED;
}

static size_t adjust_family(const struct family *family, const struct analyses *analyses)
{
    struct arena scratch = {0};
    struct number **members = NULL;
    size_t count = 0;
    for (size_t p = 0; p < analyses->part_count; p++)
        for (size_t i = 0; i < family->count(&analyses->parts[p]); i++)
            *ARENA_PUSH(&scratch, members, count) = family->member(&analyses->parts[p], i);
    size_t size = verdicts_adjust(members, count);
    arena_release(&scratch);
    return size;
}

bool analysis_matters(const struct analysis *analysis, const struct condition *condition)
{
    bool real = condition->parent ? !(condition->p >= analysis->alpha) : condition->sure;
    return real && fabs(condition->gain.est) > quantities_margin(analysis);
}

static void judge_conditions(const struct analyses *analyses)
{
    const struct analysis *end = analyses->parts + analyses->part_count;
    size_t leaves = 0;
    for (const struct analysis *part = analyses->parts; part < end; part++)
        for (size_t i = 0; i < part->change_count; i++)
            leaves += part->changes[i].conditions.leaf_count;
    for (const struct analysis *part = analyses->parts; part < end; part++)
        for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
            for (size_t i = 0; i < change->conditions.leaf_count; i++)
                change->conditions.leaves[i]->sure = change->conditions.leaves[i]->p * (double)leaves < part->alpha;
}

/* What an average cannot show. */
static void qualify_effect(const struct analysis *part, struct change *change)
{
    enum verdict *verdict = &change->effect.verdict;
    for (size_t i = 0; *verdict == VERDICT_EQUIVALENT && i < change->conditions.leaf_count; i++)
        if (analysis_matters(part, change->conditions.leaves[i]))
            *verdict = VERDICT_DEPENDS;
    if (*verdict == VERDICT_EQUIVALENT && change->failures_follow)
        *verdict = VERDICT_UNDECIDED;
    if (part->metric->undirected && (*verdict == VERDICT_BETTER || *verdict == VERDICT_WORSE))
        *verdict = change->effect.est > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
}

void verdicts_give(struct analyses *analyses)
{
    for (const struct family *family = families; family < families + COUNT_OF(families); family++) {
        size_t size = adjust_family(family, analyses);
        for (const struct analysis *part = analyses->parts; part < analyses->parts + analyses->part_count; part++) {
            for (size_t i = 0; i < family->count(part); i++) {
                struct number *number = family->member(part, i);
                number->verdict = judge(family, part, number);
                if (number->verdict == VERDICT_UNDECIDED && part->method != METHOD_MODEL)
                    number->rounds_needed = rounds_needed(part, number, size);
            }
        }
    }
    judge_conditions(analyses);
    for (const struct analysis *part = analyses->parts; part < analyses->parts + analyses->part_count; part++)
        for (size_t i = 0; i < part->change_count; i++)
            qualify_effect(part, &part->changes[i]);
}
