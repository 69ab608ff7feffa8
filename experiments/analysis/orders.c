/* What needs every set of factors: the best and worst orders, and the smallest set. Each is one pass over 2^k sets
 * where there are k! orders. */
#include <math.h>

#include "experiments/analysis/lattice.h"

static const double ENOUGH_OF_THE_GAIN = 0.9;

/* For each subset of a lattice. */
struct prices {
    const struct lattice *lattice;
    double *gains; /* over the baseline */
    bool *working;
    enum tier tier; /* the weakest of the gains' */
};

static struct prices price_sets(const struct lattice *lattice)
{
    const struct analysis *analysis = lattice->analysis;
    struct prices prices = {lattice, ARENA_NEW(lattice->scratch, double, lattice->all + 1),
                            ARENA_NEW(lattice->scratch, bool, lattice->all + 1), TIER_MEASURED};
    for (size_t index = 0; index <= lattice->all; index++) {
        if (!lattice->allowed[index])
            continue;
        /* Every order starts at the baseline, so none can avoid it. */
        prices.working[index] = !index || !analysis->failed || !analysis_fails(analysis, lattice->sets[index]);
        enum tier tier;
        prices.gains[index] = analysis_quick_gain(analysis, lattice->sets[index], &tier);
        if (tier > prices.tier)
            prices.tier = tier;
    }
    return prices;
}

/* The order through OPEN sets with the greatest DIRECTION times its score, or NULL if there is none. Ties go to the
 * factor declared earlier, so a direction of 0 gives the order nearest to the declared one. */
static const struct ladder *extreme_order(const struct prices *prices, const bool *open, double direction)
{
    const struct lattice *lattice = prices->lattice;
    const struct analysis *analysis = lattice->analysis;
    double *values = ARENA_NEW(lattice->scratch, double, lattice->all + 1);
    uint8_t *choices = ARENA_NEW(lattice->scratch, uint8_t, lattice->all + 1);
    values[lattice->all] = open[lattice->all] ? 0 : -INFINITY;
    for (size_t index = lattice->all; index-- > 0;) {
        double options[ANALYSIS_MAX_FACTORS], best = -INFINITY;
        double in_hand = direction != 0 ? direction * prices->gains[index] : 0;
        for (size_t i = 0; i < lattice->count; i++) {
            bool can = open[index] && !set_has(index, i);
            options[i] =
                can ? orders_cost(analysis, lattice->members[i]) * in_hand + values[index | set_of(i)] : -INFINITY;
            best = options[i] > best ? options[i] : best;
        }
        values[index] = best;
        for (size_t i = lattice->count; i-- > 0;)
            if (options[i] >= best - 1e-9 * (1 + fabs(best)))
                choices[index] = (uint8_t)i;
    }
    if (isinf(values[0]))
        return NULL;

    size_t sequence[ANALYSIS_MAX_FACTORS], count = 0;
    for (size_t index = 0; index != lattice->all; index |= set_of(choices[index]))
        sequence[count++] = lattice->members[choices[index]];
    return analysis_ladder(analysis, sequence, count);
}

static void find_range(const struct prices *prices, struct credit *credit, size_t member)
{
    const struct lattice *lattice = prices->lattice;
    for (size_t before = 0; before <= lattice->all; before++) {
        size_t after = before | set_of(member);
        if (before == after || lattice_share(lattice, before, after) == 0)
            continue;
        double pct = analysis_pct(lattice->analysis, prices->gains[after] - prices->gains[before]);
        if (isnan(credit->least_pct) || pct < credit->least_pct) {
            credit->least_pct = pct;
            credit->before_least = lattice->sets[before];
        }
        if (isnan(credit->most_pct) || pct > credit->most_pct) {
            credit->most_pct = pct;
            credit->before_most = lattice->sets[before];
        }
    }
}

static double cost_of_set(const struct lattice *lattice, size_t index)
{
    double cost = 0;
    for (size_t i = 0; i < lattice->count; i++)
        if (set_has(index, i))
            cost += orders_cost(lattice->analysis, lattice->members[i]);
    return cost;
}

static const struct smallest_set *find_smallest(const struct prices *prices, const bool *open)
{
    const struct lattice *lattice = prices->lattice;
    const struct analysis *analysis = lattice->analysis;
    double total = prices->gains[lattice->all], total_pct = analysis_pct(analysis, total), least_cost = INFINITY;
    if (!lattice->allowed[lattice->all] || analysis->sign * total <= analysis->engine->fit.epsilon)
        return NULL;
    struct smallest_set *smallest = ARENA_NEW(analysis->data->arena, struct smallest_set, 1);
    for (size_t index = 1; index <= lattice->all; index++) {
        double reach = analysis_pct(analysis, prices->gains[index]) / total_pct;
        if (!open[index] || !(reach >= ENOUGH_OF_THE_GAIN - 1e-12))
            continue;
        double cost = cost_of_set(lattice, index);
        bool as_cheap = fabs(cost - least_cost) <= 1e-9 * cost;
        if (as_cheap ? reach > smallest->reach + 1e-12 : cost < least_cost) {
            *smallest = (struct smallest_set){lattice->sets[index], reach, !prices->working[index]};
            least_cost = cost;
        }
    }
    return smallest->set ? smallest : NULL;
}

static void find_advice(struct analysis *analysis, const struct prices *prices)
{
    const struct lattice *lattice = prices->lattice;
    for (size_t i = 0; !analysis->no_order && i < lattice->count; i++)
        find_range(prices, &analysis->credits[lattice->members[i]], i);
    analysis->best = extreme_order(prices, lattice->allowed, analysis->sign);
    analysis->worst = extreme_order(prices, lattice->allowed, -analysis->sign);
    if (analysis->best && ladder_fails(analysis->best))
        analysis->best_working = extreme_order(prices, prices->working, analysis->sign);
    analysis->smallest = find_smallest(prices, lattice->allowed);
    if (analysis->smallest && analysis->smallest->fails)
        analysis->smallest_working = find_smallest(prices, prices->working);
}

static void search_sets(struct analysis *analysis)
{
    struct arena scratch = {0};
    struct lattice lattice = lattice_of(analysis, analysis_all(analysis), &scratch);
    struct prices prices = price_sets(&lattice);
    analysis->order_tier = prices.tier;
    if (analysis->no_order && lattice.paths_from[0] > 0) { /* the declared order ran into a dead end */
        analysis->no_order = false;
        analysis->declared = extreme_order(&prices, lattice.allowed, 0);
    }
    if (!analysis->no_order)
        shapley_find(analysis, &lattice);
    if (analysis->order_tier != TIER_UNKNOWN)
        find_advice(analysis, &prices);
    arena_release(&scratch);
}

const struct ladder *orders_best_of(const struct analysis *analysis, uint64_t set)
{
    if (set_size(set) > ANALYSIS_MAX_FACTORS)
        return NULL;
    if (set == analysis_all(analysis) && analysis->best)
        return ladder_fails(analysis->best) ? analysis->best_working : analysis->best;
    struct arena scratch = {0};
    struct lattice lattice = lattice_of(analysis, set, &scratch);
    struct prices prices = price_sets(&lattice);
    const struct ladder *best =
        prices.tier == TIER_UNKNOWN ? NULL : extreme_order(&prices, prices.working, analysis->sign);
    arena_release(&scratch);
    return best;
}

void orders_find(struct analysis *analysis)
{
    bool brief = analysis->data->settings.depth == DEPTH_VERDICTS;
    size_t sequence[DATASET_MAX_FACTORS], count = brief ? 0 : set_size(analysis_all(analysis));
    analysis->no_order = !rules_finish_order(&analysis->engine->rules, sequence, 0);
    analysis->declared = analysis_ladder(analysis, sequence, count);
    analysis->order_tier = TIER_UNKNOWN;
    if (!brief && analysis->data->factor_count <= ANALYSIS_MAX_FACTORS)
        search_sets(analysis);
    else if (!analysis->no_order && analysis_all(analysis))
        shapley_find(analysis, NULL);
    for (size_t i = 0; i < count; i++)
        analysis->credits[analysis->declared->steps[i].factor].step = analysis->declared->steps[i].gain;
}
