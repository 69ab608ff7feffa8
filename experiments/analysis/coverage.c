/* What a list of cells can answer. Tiers and weights depend only on which cells were run, so the plan is given one
 * made-up trial in each cell and analysed like any run: the two can then never disagree. */
#include <math.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/planning.h"

const char *question_name(enum question question)
{
    static const char *const names[QUESTION_COUNT] = {"total",   "first", "last",    "gap",  "steps",
                                                      "effects", "pairs", "shapley", "order"};
    return names[question];
}

static void count_tier(struct answer *answer, enum tier tier)
{
    answer->counts[tier]++;
    if (tier > answer->tier)
        answer->tier = tier;
}

static void count_number(struct answer *answer, const struct number *number)
{
    count_tier(answer, number->tier);
    if (number->tier <= TIER_PREDICTED)
        answer->weight_squares = fmax(answer->weight_squares, number->weight_squares);
}

/* No design can answer what the constraints forbid, so that is held against none. */
static void count_part(struct answer *answers, const struct analysis *part)
{
    if (analysis_allows(part, analysis_all(part)))
        count_number(&answers[QUESTION_TOTAL], &part->total);
    for (const struct credit *credit = part->credits; credit < part->credits + part->data->factor_count; credit++) {
        count_number(&answers[QUESTION_FIRST], &credit->first);
        count_number(&answers[QUESTION_LAST], &credit->last);
        count_number(&answers[QUESTION_GAP], &credit->gap);
        count_number(&answers[QUESTION_STEPS], &credit->step);
        count_number(&answers[QUESTION_SHAPLEY], &credit->shapley);
    }
    for (size_t i = 0; i < part->change_count; i++)
        count_number(&answers[QUESTION_EFFECTS], &part->changes[i].effect);
    for (size_t i = 0; i < part->pair_count; i++)
        if (!part->pairs[i].ruled_out)
            count_number(&answers[QUESTION_PAIRS], &part->pairs[i].interaction);

    count_tier(&answers[QUESTION_ORDER], part->no_order ? TIER_UNKNOWN : part->order_tier);
}

static void add_partners(uint64_t *partners, const struct dataset *plan, const struct analysis *part)
{
    for (size_t i = 0; i < part->pair_count; i++) {
        const struct pair *pair = &part->pairs[i];
        if (pair->ruled_out || pair->interaction.tier > TIER_PREDICTED)
            continue;
        size_t a = dataset_find_factor(plan, part->data->factors[pair->a->factor].name);
        size_t b = dataset_find_factor(plan, part->data->factors[pair->b->factor].name);
        partners[a] |= set_of(b);
        partners[b] |= set_of(a);
    }
}

static size_t count_with_interval(const struct answer *answer)
{
    return answer->counts[TIER_MEASURED] + answer->counts[TIER_PREDICTED];
}

struct coverage planning_coverage(const struct dataset *plan)
{
    struct arena scratch = {0};
    struct dataset data = *plan;
    data.arena = &scratch;
    data.settings = dataset_new(&scratch, "")->settings;
    data.settings.depth = DEPTH_TIERS;
    data.metrics = &(struct dataset_metric){.name = "plan"};
    data.metric_count = 1;
    data.rows = NULL;
    data.row_count = 0;
    for (size_t cell = 0; cell < data.cell_count; cell++)
        dataset_add_row(&data, (struct dataset_row){.cell = (uint32_t)cell}, &(double){1});

    struct coverage coverage = {0};
    struct analyses analyses;
    struct error too_many_levels;
    if (analyses_run(&data, &analyses, &too_many_levels)) {

        for (size_t p = 0; p < analyses.part_count; p++) {
            count_part(coverage.answers, &analyses.parts[p]);
            add_partners(coverage.partners, plan, &analyses.parts[p]);
        }
    } else {
        for (size_t question = 0; question < QUESTION_COUNT; question++)
            count_tier(&coverage.answers[question], TIER_UNKNOWN);
    }
    coverage.interaction_count =
        count_with_interval(&coverage.answers[QUESTION_PAIRS]) + count_with_interval(&coverage.answers[QUESTION_GAP]);
    coverage.effect_count = count_with_interval(&coverage.answers[QUESTION_EFFECTS]);
    arena_release(&scratch);
    return coverage;
}
