/* In a fraction, three changes that act together look just like a pair of two others. Such a term also makes each pair
 * of the three interact, so that is the sign by which the false pair is known. */
#include "experiments/analysis/engine.h"

/* Whether the cells that were run have an odd number of these factors changed, or an even number: all but the few, such
 * as the baseline, that a design adds to a fraction. */
static bool is_fixed_product(const struct analysis *analysis, uint64_t factors)
{
    const struct dataset *data = analysis->data;
    const struct fit *fit = &analysis->engine->fit;
    size_t odd_cells = 0;
    for (size_t place = 0; place < fit->count; place++) {
        const uint16_t *levels = data->cells[fit->cells[place].cell].levels;
        bool odd = false;
        for (size_t f = 0; f < data->factor_count; f++)
            odd ^= set_has(factors, f) && levels[f] != data->factors[f].baseline;
        odd_cells += odd;
    }
    return 8 * odd_cells <= fit->count || 8 * odd_cells >= 7 * fit->count;
}

/* PARTNERS has, for each factor, those with which it interacts. */
static uint64_t mimicked(const struct analysis *analysis, const uint64_t *partners, const struct pair *pair)
{
    uint64_t near = partners[pair->a->factor] | partners[pair->b->factor];
    for (const struct pair *two = analysis->pairs; two < analysis->pairs + analysis->pair_count; two++) {
        uint64_t thirds = number_interacts(&two->interaction) ? partners[two->a->factor] & partners[two->b->factor] : 0;
        for (size_t f = two->b->factor + 1; thirds && f < analysis->data->factor_count; f++) {
            uint64_t three = pair_factors(two) | set_of(f);
            if (set_has(thirds, f) && !(three & near) && is_fixed_product(analysis, three | pair_factors(pair)))
                return three;
        }
    }
    return 0;
}

static void withhold(struct number *number)
{
    if (number->tier == TIER_PREDICTED && number->verdict != VERDICT_INDEPENDENT)
        number->verdict = VERDICT_UNKNOWN;
}

void aliases_find(struct analysis *analysis)
{
    struct pair *pairs = analysis->pairs;
    uint64_t partners[DATASET_MAX_FACTORS] = {0};
    for (size_t i = 0; i < analysis->pair_count; i++) {
        if (number_interacts(&pairs[i].interaction)) {
            partners[pairs[i].a->factor] |= set_of(pairs[i].b->factor);
            partners[pairs[i].b->factor] |= set_of(pairs[i].a->factor);
        }
    }
    for (size_t i = 0; i < analysis->pair_count; i++) {
        struct pair *pair = &pairs[i];
        if (pair->interaction.tier != TIER_PREDICTED || !number_interacts(&pair->interaction))
            continue;
        pair->mimics = mimicked(analysis, partners, pair);
        if (!pair->mimics)
            continue;
        withhold(&pair->interaction);
        withhold(&analysis->credits[pair->a->factor].gap);
        withhold(&analysis->credits[pair->b->factor].gap);
        for (size_t j = 0; j < analysis->pair_count; j++)
            pairs[j].in_group |= (pair->mimics & pair_factors(&pairs[j])) == pair_factors(&pairs[j]);
    }
}
