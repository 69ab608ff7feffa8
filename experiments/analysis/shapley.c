/* Order-free credit. Where few of the sets were not run, it is a sum over all of them. Otherwise each factor is thought
 * to be made at a moment of its own, drawn evenly from 0 to 1. At one moment, those that no constraint names are each
 * on with that chance, which is one mean for the model; and a few moments give the integral. */
#include <gsl/gsl_integration.h>
#include <math.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/lattice.h"

enum {
    MAX_MOMENTS = 6, /* exact for interactions of up to twice as many */
    MAX_TERMS = 2048,
};

/* The share of the orders' steps that lies on sets which were not run; *COUNT receives the number of those. */
static double unmeasured_share(const struct lattice *lattice, size_t *count)
{
    double share = 0;
    for (size_t index = 0; index <= lattice->all; index++) {
        uint16_t levels[DATASET_MAX_FACTORS];
        analysis_levels(lattice->analysis, lattice->sets[index], levels);
        if (lattice_share(lattice, index, index) == 0 || engine_place(lattice->analysis, levels) != DATASET_NONE)
            continue;
        share += lattice_share(lattice, index, index) * (index && index != lattice->all ? 1 : 0.5);
        ++*count;
    }
    return share / (double)lattice->count;
}

static struct number credit_by_sets(const struct lattice *lattice, size_t member)
{
    for (size_t before = 0; before <= lattice->all; before++) {
        size_t after = before | set_of(member);
        double share = before == after ? 0 : lattice_share(lattice, before, after);
        weights_add_set(lattice->analysis, lattice->sets[after], share);
        weights_add_set(lattice->analysis, lattice->sets[before], -share);
    }
    return weights_estimate(lattice->analysis, TIER_ASSUMED);
}

/* The factors in FREE are at their targets with that CHANCE, and the others as in SET. */
static void add_mean(const struct analysis *analysis, uint64_t set, uint64_t free, double chance, double weight)
{
    struct weights *weights = &analysis->engine->weights;
    size_t count = analysis->data->factor_count;
    struct model_mix *mixes = ARENA_NEW(&weights->arena, struct model_mix, count);
    uint16_t *levels = ARENA_NEW(&weights->arena, uint16_t, 2 * count);
    const double *chances = arena_copy(&weights->arena, (double[]){1 - chance, chance}, 2 * sizeof(double));
    for (size_t f = 0; f < count; f++, levels += 2) {
        levels[0] = (uint16_t)analysis->data->factors[f].baseline;
        levels[1] = analysis->engine->targets[f];
        mixes[f] = set_has(free, f) ? (struct model_mix){f, levels, 2, chances}
                                    : (struct model_mix){f, levels + set_has(set, f), 1, NULL};
    }
    *ARENA_PUSH(&weights->arena, weights->missing.terms, weights->missing.count) =
        (struct model_term){weight, mixes, count};
}

/* BOUND has the factors that constraints name, of which so many are made before the moment as a coin would decide. */
static struct number credit_by_moments(const struct lattice *bound, size_t factor,
                                       const gsl_integration_glfixed_table *moments)
{
    const struct analysis *analysis = bound->analysis;
    uint64_t free = analysis_all(analysis) & ~bound->sets[bound->all] & ~set_of(factor), own = 0;
    for (size_t i = 0; i < bound->count; i++)
        own |= bound->members[i] == factor ? set_of(i) : 0;
    double others = (double)(bound->count - (own != 0));
    for (size_t before = 0; before <= bound->all; before++) {
        double share = before & own ? 0 : lattice_share(bound, before, before | own), made = (double)set_size(before);
        share *= exp(distribution_log_ways(others, made)) * (own ? (double)bound->count : 1);
        for (size_t m = 0; share > 0 && m < moments->n; m++) {
            double moment, weight;
            gsl_integration_glfixed_point(0, 1, m, &moment, &weight, moments);
            weight *= share * pow(moment, made) * pow(1 - moment, others - made);
            add_mean(analysis, bound->sets[before] | set_of(factor), free, moment, weight);
            add_mean(analysis, bound->sets[before], free, moment, -weight);
        }
    }
    analysis->engine->weights.whole = true;
    analysis->engine->weights.missing_size = 1;
    return weights_estimate(analysis, TIER_ASSUMED);
}

static void find_by_moments(struct analysis *analysis, double unmeasured)
{
    const struct rules *rules = &analysis->engine->rules;
    uint64_t named = 0;
    for (size_t i = 0; i < rules->count; i++)
        named |= (rules->items[i].on | rules->items[i].off) & rules->all;
    if (set_size(named) > ANALYSIS_MAX_FACTORS)
        return;
    struct arena scratch = {0};
    struct lattice bound = lattice_of(analysis, named, &scratch);
    size_t count = (set_size(rules->all) + 1) / 2, sets = 0;
    count = count < MAX_MOMENTS + bound.count / 2 ? count : MAX_MOMENTS + bound.count / 2;
    for (size_t index = 0; index <= bound.all; index++)
        sets += bound.allowed[index];
    gsl_integration_glfixed_table *moments = gsl_integration_glfixed_table_alloc(count);
    for (size_t f = 0; 2 * count * sets <= MAX_TERMS && f < analysis->data->factor_count; f++) {
        struct number *credit = &analysis->credits[f].shapley;
        if (set_has(rules->all, f))
            *credit = credit_by_moments(&bound, f, moments);
        credit->unmeasured = number_known(credit) ? unmeasured : NAN;
    }
    gsl_integration_glfixed_table_free(moments);
    arena_release(&scratch);
}

void shapley_find(struct analysis *analysis, const struct lattice *lattice)
{
    size_t not_run = 0;
    double unmeasured = lattice ? unmeasured_share(lattice, &not_run) : 1;
    bool by_sets = lattice && not_run <= WEIGHTS_MAX_LISTED;
    for (size_t i = 0; by_sets && i < lattice->count; i++)
        analysis->credits[lattice->members[i]].shapley = credit_by_sets(lattice, i);
    if (!by_sets)
        find_by_moments(analysis, unmeasured);
    for (struct credit *credit = analysis->credits; credit < analysis->credits + analysis->data->factor_count; credit++)
        if (fabs(analysis->total.est) > analysis->engine->fit.epsilon)
            credit->share = credit->shapley.est / analysis->total.est;
}
