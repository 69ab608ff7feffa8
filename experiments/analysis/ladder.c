/* One order, priced step by step. */
#include <math.h>

#include "base/text.h"
#include "experiments/analysis/engine.h"

double orders_cost(const struct analysis *analysis, size_t factor)
{
    double cost = analysis->data->factors[factor].cost;
    return cost > 0 ? cost : 1;
}

/* Whether, after DONE, A before B surely collects the gain earlier than B before A. */
static bool is_firm(const struct analysis *analysis, uint64_t done, size_t a, size_t b)
{
    if (!analysis_allows(analysis, done | set_of(b)))
        return true;
    double cost_a = orders_cost(analysis, a), cost_b = orders_cost(analysis, b), both = cost_a + cost_b;
    struct set_weight terms[] = {
        {done | set_of(a), cost_b / both}, {done | set_of(b), -cost_a / both}, {done, (cost_a - cost_b) / both}};
    struct number lead = weights_of_sets(analysis, terms, COUNT_OF(terms), TIER_PREDICTED);
    return lead.p < analysis->alpha && analysis->sign * lead.est > 0;
}

static struct ladder_step price_step(const struct analysis *analysis, uint64_t done, size_t factor)
{
    uint64_t next = done | set_of(factor);
    struct ladder_step step = {.factor = factor, .gain = number_unknown(), .cumulative = number_unknown()};
    step.value = amount_of(analysis, &step.gain);
    step.ruled_out = !analysis_allows(analysis, next);
    if (step.ruled_out)
        return step;
    step.fails = analysis_fails(analysis, next);
    step.value = analysis_value(analysis, next);
    step.cumulative = analysis_gain(analysis, 0, next);
    if (analysis_allows(analysis, done))
        step.gain = analysis_gain(analysis, done, next);
    return step;
}

const struct ladder *analysis_ladder(const struct analysis *analysis, const size_t *sequence, size_t count)
{
    struct ladder *ladder = ARENA_NEW(analysis->data->arena, struct ladder, 1);
    ladder->steps = ARENA_NEW(analysis->data->arena, struct ladder_step, count);
    ladder->step_count = count;
    uint64_t done = 0;
    double in_hand = 0, collected = 0, effort = 0;
    for (size_t i = 0; i < count; i++) {
        struct ladder_step *step = &ladder->steps[i];
        *step = price_step(analysis, done, sequence[i]);
        step->firm = i + 1 < count && !step->ruled_out && is_firm(analysis, done, sequence[i], sequence[i + 1]);
        if (step->gain.tier > ladder->tier)
            ladder->tier = step->gain.tier;
        collected += orders_cost(analysis, sequence[i]) * in_hand;
        effort += orders_cost(analysis, sequence[i]);
        in_hand = step->cumulative.est;
        done |= set_of(sequence[i]);
    }
    ladder->score = count ? collected / effort : 0;
    if (!analysis_allows(analysis, done))
        ladder->score = NAN;
    ladder->score_pct = analysis_pct(analysis, ladder->score);
    return ladder;
}

bool ladder_fails(const struct ladder *ladder)
{
    for (size_t i = 0; i < ladder->step_count; i++)
        if (ladder->steps[i].fails)
            return true;
    return false;
}

static bool find_named(const struct analysis *analysis, const char *name, size_t *factor, struct error *err)
{
    const struct dataset *data = analysis->data;
    for (*factor = 0; *factor < data->factor_count; ++*factor)
        if (text_equal(analysis->credits[*factor].target->name, name))
            return true;
    return dataset_typed_factor(data, name, factor, err);
}

bool analysis_parse_order(const struct analysis *analysis, const char *text, const struct ladder **out,
                          struct error *err)
{
    size_t sequence[DATASET_MAX_FACTORS], count;
    char **names = text_split(analysis->data->arena, text, ",", &count);
    if (!count)
        return error_input(err, "the order names no factor; write it as a,b,c");
    uint64_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = text_trim(names[i]);
        size_t factor;
        if (!find_named(analysis, name, &factor, err))
            return false;
        if (set_has(done, factor))
            return error_input(err, "'%s' comes twice; name each factor once", name);
        if (!set_has(analysis_all(analysis), factor))
            return error_input(err, "no trial with '%s' worked; leave it out of the order", name);
        done |= set_of(factor);
        if (!analysis_allows(analysis, done))
            return error_input(err, "a constraint forbids '%s' at step %zu; put what it needs before it", name, i + 1);
        sequence[i] = factor;
    }
    rules_finish_order(&analysis->engine->rules, sequence, count);
    *out = analysis_ladder(analysis, sequence, set_size(analysis_all(analysis)));
    return true;
}
