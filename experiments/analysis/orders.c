/* What needs every set of factors: the best and worst orders, Shapley credit, and the smallest set. An order is a path
 * through the sets from none to all, so each is one pass over 2^k sets where there are k! orders. */
#include <math.h>

#include "experiments/analysis/engine.h"

static const double ENOUGH_OF_THE_GAIN = 0.9;

struct lattice {
    const struct analysis *analysis;
    struct arena *scratch;
    size_t factor_count;
    uint64_t all;
    enum tier tier; /* the weakest of the gains' */
    /* For each number up to `all`; one that is no subset of it is not allowed. */
    bool *allowed, *working;
    double *gains;                 /* over the baseline */
    double *paths_to, *paths_from; /* through allowed sets, from none and to all */
};

static void count_paths(struct lattice *lattice)
{
    lattice->paths_to[0] = lattice->allowed[0];
    lattice->paths_from[lattice->all] = lattice->allowed[lattice->all];
    for (uint64_t set = 1; set <= lattice->all; set++) {
        uint64_t mirror = lattice->all & ~set;
        for (size_t f = 0; !(set & ~lattice->all) && f < lattice->factor_count; f++) {
            if (!set_has(set, f))
                continue;
            if (lattice->allowed[set])
                lattice->paths_to[set] += lattice->paths_to[set & ~set_of(f)];
            if (lattice->allowed[mirror])
                lattice->paths_from[mirror] += lattice->paths_from[mirror | set_of(f)];
        }
    }
}

static struct lattice build_lattice(const struct analysis *analysis, uint64_t all, struct arena *scratch)
{
    struct lattice lattice = {analysis, scratch, analysis->data->factor_count, .all = all};
    size_t size = (size_t)lattice.all + 1;
    lattice.allowed = ARENA_NEW(scratch, bool, size);
    lattice.working = ARENA_NEW(scratch, bool, size);
    lattice.gains = ARENA_NEW(scratch, double, size);
    lattice.paths_to = ARENA_NEW(scratch, double, size);
    lattice.paths_from = ARENA_NEW(scratch, double, size);
    for (uint64_t set = 0; set <= lattice.all; set++) {
        lattice.allowed[set] = !(set & ~all) && analysis_allows(analysis, set);
        if (!lattice.allowed[set])
            continue;
        /* Every order starts at the baseline, so none can avoid it. */
        lattice.working[set] = !set || !analysis->failed || !analysis_fails(analysis, set);
        enum tier tier;
        lattice.gains[set] = analysis_quick_gain(analysis, set, &tier);
        if (tier > lattice.tier)
            lattice.tier = tier;
    }
    count_paths(&lattice);
    return lattice;
}

/* The order through OPEN sets with the greatest DIRECTION times its score, or NULL if there is none. Ties go to the
 * factor declared earlier, so a direction of 0 gives the order nearest to the declared one. */
static const struct ladder *extreme_order(const struct lattice *lattice, const bool *open, double direction)
{
    const struct analysis *analysis = lattice->analysis;
    double *values = ARENA_NEW(lattice->scratch, double, (size_t)lattice->all + 1);
    uint8_t *choices = ARENA_NEW(lattice->scratch, uint8_t, (size_t)lattice->all + 1);
    values[lattice->all] = open[lattice->all] ? 0 : -INFINITY;
    for (uint64_t set = lattice->all; set-- > 0;) {
        double options[ANALYSIS_MAX_FACTORS], best = -INFINITY;
        double in_hand = direction != 0 ? direction * lattice->gains[set] : 0;
        for (size_t f = 0; f < lattice->factor_count; f++) {
            bool can = open[set] && set_has(lattice->all & ~set, f);
            options[f] = can ? orders_cost(analysis, f) * in_hand + values[set | set_of(f)] : -INFINITY;
            best = options[f] > best ? options[f] : best;
        }
        values[set] = best;
        for (size_t f = lattice->factor_count; f-- > 0;)
            if (options[f] >= best - 1e-9 * (1 + fabs(best)))
                choices[set] = (uint8_t)f;
    }
    if (isinf(values[0]))
        return NULL;

    size_t sequence[ANALYSIS_MAX_FACTORS], count = 0;
    for (uint64_t set = 0; set != lattice->all; set |= set_of(choices[set]))
        sequence[count++] = choices[set];
    return analysis_ladder(analysis, sequence, count);
}

static void widen_range(const struct lattice *lattice, struct credit *credit, uint64_t before, size_t factor)
{
    double pct = analysis_pct(lattice->analysis, lattice->gains[before | set_of(factor)] - lattice->gains[before]);
    if (isnan(credit->least_pct) || pct < credit->least_pct) {
        credit->least_pct = pct;
        credit->before_least = before;
    }
    if (isnan(credit->most_pct) || pct > credit->most_pct) {
        credit->most_pct = pct;
        credit->before_most = before;
    }
}

/* A step weighs as much as the share of all orders that take it. */
static void find_credit(const struct lattice *lattice, struct credit *credit, size_t factor)
{
    const struct analysis *analysis = lattice->analysis;
    for (uint64_t before = 0; before <= lattice->all; before++) {
        uint64_t after = before | set_of(factor);
        double orders = after & ~lattice->all ? 0 : lattice->paths_to[before] * lattice->paths_from[after];
        if (before == after || orders == 0)
            continue;
        double share = orders / lattice->paths_from[0];
        weights_add_set(analysis, after, share);
        weights_add_set(analysis, before, -share);
        if (analysis->order_tier != TIER_UNKNOWN)
            widen_range(lattice, credit, before, factor);
    }
    credit->shapley = weights_estimate(analysis, TIER_ASSUMED);
    if (fabs(analysis->total.est) > analysis->engine->fit.epsilon)
        credit->share = credit->shapley.est / analysis->total.est;
}

static double cost_of_set(const struct lattice *lattice, uint64_t set)
{
    double cost = 0;
    for (size_t f = 0; f < lattice->factor_count; f++)
        if (set_has(set, f))
            cost += orders_cost(lattice->analysis, f);
    return cost;
}

static const struct smallest_set *find_smallest(const struct lattice *lattice, const bool *open)
{
    const struct analysis *analysis = lattice->analysis;
    double total = lattice->gains[lattice->all], total_pct = analysis_pct(analysis, total), least_cost = INFINITY;
    if (!lattice->allowed[lattice->all] || analysis->sign * total <= analysis->engine->fit.epsilon)
        return NULL;
    struct smallest_set *smallest = ARENA_NEW(analysis->data->arena, struct smallest_set, 1);
    for (uint64_t set = 1; set <= lattice->all; set++) {
        double reach = analysis_pct(analysis, lattice->gains[set]) / total_pct;
        if (!open[set] || !(reach >= ENOUGH_OF_THE_GAIN - 1e-12))
            continue;
        double cost = cost_of_set(lattice, set);
        bool as_cheap = fabs(cost - least_cost) <= 1e-9 * cost;
        if (as_cheap ? reach > smallest->reach + 1e-12 : cost < least_cost) {
            *smallest = (struct smallest_set){set, reach, !lattice->working[set]};
            least_cost = cost;
        }
    }
    return smallest->set ? smallest : NULL;
}

static void find_advice(struct analysis *analysis, const struct lattice *lattice)
{
    analysis->best = extreme_order(lattice, lattice->allowed, analysis->sign);
    analysis->worst = extreme_order(lattice, lattice->allowed, -analysis->sign);
    if (analysis->best && ladder_fails(analysis->best))
        analysis->best_working = extreme_order(lattice, lattice->working, analysis->sign);
    analysis->smallest = find_smallest(lattice, lattice->allowed);
    if (analysis->smallest && analysis->smallest->fails)
        analysis->smallest_working = find_smallest(lattice, lattice->working);
}

static void search_sets(struct analysis *analysis)
{
    struct arena scratch = {0};
    struct lattice lattice = build_lattice(analysis, analysis_all(analysis), &scratch);
    analysis->order_tier = lattice.tier;
    if (analysis->no_order && lattice.paths_from[0] > 0) { /* the declared order ran into a dead end */
        analysis->no_order = false;
        analysis->declared = extreme_order(&lattice, lattice.allowed, 0);
    }
    for (size_t f = 0; !analysis->no_order && f < lattice.factor_count; f++)
        if (set_has(lattice.all, f))
            find_credit(&lattice, &analysis->credits[f], f);
    if (analysis->order_tier != TIER_UNKNOWN)
        find_advice(analysis, &lattice);
    arena_release(&scratch);
}

const struct ladder *orders_best_of(const struct analysis *analysis, uint64_t set)
{
    if (!analysis->complete)
        return NULL;
    if (set == analysis_all(analysis) && analysis->best)
        return ladder_fails(analysis->best) ? analysis->best_working : analysis->best;
    struct arena scratch = {0};
    struct lattice lattice = build_lattice(analysis, set, &scratch);
    const struct ladder *best =
        lattice.tier == TIER_UNKNOWN ? NULL : extreme_order(&lattice, lattice.working, analysis->sign);
    arena_release(&scratch);
    return best;
}

void orders_find(struct analysis *analysis)
{
    size_t sequence[DATASET_MAX_FACTORS], count = set_size(analysis_all(analysis));
    analysis->no_order = !rules_declared_order(&analysis->engine->rules, sequence);
    analysis->declared = analysis_ladder(analysis, sequence, count);
    analysis->order_tier = TIER_UNKNOWN;
    if (analysis->complete)
        search_sets(analysis);
    for (size_t i = 0; i < count; i++)
        analysis->credits[analysis->declared->steps[i].factor].step = analysis->declared->steps[i].gain;
}
