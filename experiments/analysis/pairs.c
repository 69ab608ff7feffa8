/* Whether two changes interact. Where the pairs are too many, it takes those of the factors that matter most. */
#include <math.h>

#include "experiments/analysis/corners.h"

static struct pair pair_of(const struct analysis *analysis, const struct change *a, const struct change *b)
{
    const struct dataset *data = analysis->data;
    struct pair pair = {.name = arena_printf(data->arena, "%s:%s", a->name, b->name), .a = a, .b = b};
    pair.by_construction = set_has(data->factors[a->factor].overrides, b->factor) ||
                           set_has(data->factors[b->factor].overrides, a->factor);
    const struct {
        struct number *number;
        double weights[4];
    } sums[] = {
        {&pair.interaction, {1, -1, -1, 1}}, {&pair.a_alone, {-1, 1, 0, 0}},  {&pair.b_alone, {-1, 0, 1, 0}},
        {&pair.expected, {-2, 1, 1, 0}},     {&pair.observed, {-1, 0, 0, 1}},
    };
    struct corners corners;
    corners_open(&corners, analysis, (struct axis[]){corners_axis(analysis, a), corners_axis(analysis, b)}, 2, NULL, 0);
    pair.ruled_out = corners.cells == 0;
    /* An assumed number would only hand back its own premise, that the two do not interact. */
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        *sums[i].number = i && data->settings.depth != DEPTH_ALL
                              ? number_unknown()
                              : corners_number(&corners, sums[i].weights, TIER_PREDICTED);
    arena_release(&corners.arena);
    return pair;
}

static uint64_t factors_that_matter(const struct analysis *analysis)
{
    size_t count = analysis->data->factor_count;
    const struct model *model = analysis_model(analysis);
    uint64_t chosen = 0;
    while (set_size(chosen) < count && set_size(chosen) < ANALYSIS_MAX_FACTORS) {
        size_t best = 0;
        double most = -1;
        for (size_t f = 0; f < count; f++) {
            double size = model ? model->relevance[f] : fmax(fabs(analysis->credits[f].target->effect.est), 0);
            if (!set_has(chosen, f) && size > most) {
                best = f;
                most = size;
            }
        }
        chosen |= set_of(best);
    }
    return chosen;
}

size_t analysis_possible_pairs(const struct analysis *analysis)
{
    const size_t *first = analysis->engine->first_change;
    size_t pairs = 0;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        pairs += first[f] * (first[f + 1] - first[f]);
    return pairs;
}

void pairs_find(struct analysis *analysis)
{
    struct arena *arena = analysis->data->arena;
    uint64_t factors = factors_that_matter(analysis);
    bool only_targets =
        analysis_possible_pairs(analysis) > ANALYSIS_MAX_PAIRS || analysis->data->factor_count > ANALYSIS_MAX_FACTORS;
    const struct change **paired = NULL;
    size_t count = 0;
    for (const struct change *change = analysis->changes; change < analysis->changes + analysis->change_count;
         change++) {
        bool curve = analysis->method == METHOD_MODEL && analysis->level_orders[change->factor].rising;
        if (set_has(factors, change->factor) &&
            (change == analysis->credits[change->factor].target || !(only_targets || curve)))
            *ARENA_PUSH(arena, paired, count) = change;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            if (paired[i]->factor == paired[j]->factor)
                continue;
            struct pair pair = pair_of(analysis, paired[i], paired[j]);
            *ARENA_PUSH(arena, analysis->pairs, analysis->pair_count) = pair;
        }
    }
    analysis->pairs_omitted = analysis->pair_count < analysis_possible_pairs(analysis);
}
