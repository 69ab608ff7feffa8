/* Questions about one set of factors, or one cell. */
#include "experiments/analysis/engine.h"

uint64_t analysis_all(const struct analysis *analysis)
{
    return analysis->engine->rules.all;
}

void analysis_levels(const struct analysis *analysis, uint64_t set, uint16_t *levels)
{
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        levels[f] = set_has(set, f) ? analysis->engine->targets[f] : (uint16_t)analysis->data->factors[f].baseline;
}

const struct change *analysis_change(const struct analysis *analysis, size_t factor, size_t level)
{
    return &analysis->changes[engine_change(analysis, factor, level)];
}

bool analysis_allows(const struct analysis *analysis, uint64_t set)
{
    return rules_allow(&analysis->engine->rules, set);
}

bool analysis_cell_fails(const struct analysis *analysis, size_t cell)
{
    return cell != DATASET_NONE && analysis->summaries[cell].failed && !analysis->summaries[cell].trials;
}

bool analysis_fails(const struct analysis *analysis, uint64_t set)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(analysis, set, levels);
    return analysis_cell_fails(analysis, dataset_find_cell(analysis->data, levels));
}

struct amount analysis_value(const struct analysis *analysis, uint64_t set)
{
    weights_add_set(analysis, set, 1);
    struct number level = weights_estimate(analysis, TIER_ASSUMED);
    return amount_of(analysis, &level);
}

struct number analysis_gain(const struct analysis *analysis, uint64_t from, uint64_t to)
{
    struct set_weight terms[] = {{to, 1}, {from, -1}};
    return weights_of_sets(analysis, terms, COUNT_OF(terms), TIER_ASSUMED);
}

struct number analysis_cell_gain(const struct analysis *analysis, size_t cell)
{
    uint16_t baseline[DATASET_MAX_FACTORS];
    analysis_levels(analysis, 0, baseline);
    return analysis_levels_gain(analysis, baseline, analysis->data->cells[cell].levels);
}

uint64_t pair_factors(const struct pair *pair)
{
    return set_of(pair->a->factor) | set_of(pair->b->factor);
}

bool level_set_has(struct level_set set, size_t level)
{
    for (size_t i = 0; i < set.count; i++)
        if (set.levels[i] == level)
            return true;
    return false;
}
