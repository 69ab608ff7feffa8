/* `design: adaptive`. Each trial is the one that is expected to take most off the variances of the open questions, each
 * measured against the width at which it would be settled. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/analysis.h"
#include "experiments/analysis/rules.h"
#include "experiments/choice/turn.h"

enum {
    CANDIDATES = 192,
    ROWS_FOR_ANOTHER_CELL = 16,
    LARGEST_BATCH = 32,
};
/* What a question that is not open still counts, since a verdict may be overturned. */
static const double SETTLED = 0.1, GAP = 0.1;
static const double CREDIT = 1; /* it has no verdict to settle */

struct questions {
    struct model_sum *sums;
    double *weights;
    size_t count, weight_count;
    size_t open, verdicts;
};

static void ask(struct turn *turn, struct questions *questions, const struct number *number, double weight)
{
    if (number->sum) {
        *ARENA_PUSH(turn->arena, questions->sums, questions->count) = *number->sum;
        *ARENA_PUSH(turn->arena, questions->weights, questions->weight_count) = weight;
    }
}

static void ask_verdict(struct turn *turn, struct questions *questions, const struct number *number, double weight)
{
    bool open = number->verdict == VERDICT_UNDECIDED;
    questions->open += open;
    questions->verdicts += number_known(number);
    ask(turn, questions, number, weight * (open ? 1 : SETTLED));
}

static struct questions questions_of(struct turn *turn, const struct analysis *part)
{
    struct questions questions = {0};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        ask_verdict(turn, &questions, &change->effect, 1);
        questions.open += !number_known(&change->effect) && !change->always_fails &&
                          !dataset_has_level(part->data, (struct dataset_term){change->factor, change->level});
    }
    for (size_t i = 0; i < part->pair_count; i++)
        ask_verdict(turn, &questions, &part->pairs[i].interaction, 1);
    for (const struct credit *credit = part->credits; credit < part->credits + part->data->factor_count; credit++) {
        ask_verdict(turn, &questions, &credit->gap, GAP);
        ask(turn, &questions, &credit->shapley, CREDIT);
    }
    return questions;
}

static bool analyse(struct turn *turn, const double *start, const struct analysis **part, struct error *err)
{
    struct dataset data = *turn->data;
    struct analyses analyses;
    data.settings.depth = DEPTH_VERDICTS;
    data.settings.model_start = start;
    if (!analyses_run(&data, &analyses, err))
        return false;
    *part = analyses.parts;
    const struct model *model = analysis_model(*part);
    arena_release(&turn->memory->arena);
    turn->memory->model_start =
        arena_copy(&turn->memory->arena, model->parameters, model->parameter_count * sizeof *model->parameters);
    return true;
}

/* Cells at random, random sets of the targets, and the cells of each gap. */
static const uint16_t **list_candidates(struct turn *turn, const struct analysis *part, size_t *count)
{
    size_t factors = part->data->factor_count;
    uint16_t targets[DATASET_MAX_FACTORS], levels[DATASET_MAX_FACTORS];
    analysis_levels(part, analysis_all(part), targets);
    struct dataset seen = {.arena = turn->arena, .factor_count = factors};
    for (size_t i = 0; i < CANDIDATES; i++) {
        const uint16_t *cell = i % 2 ? turn_random_cell(turn) : turn_random_set(turn, targets);
        if (cell)
            dataset_add_cell(&seen, cell);
    }
    for (size_t i = 0; i < 4 * factors && !(turn->costly && turn->batch.count); i++) {
        const struct credit *credit = &part->credits[i / 4];
        analysis_levels(part, (i & 2 ? credit->before_last : credit->before_first) | (i & 1 ? set_of(i / 4) : 0),
                        levels);
        if (credit->gap.verdict == VERDICT_UNDECIDED && allowed_has(&turn->allowed, levels))
            dataset_add_cell(&seen, levels);
    }
    const uint16_t **cells = NULL;
    *count = 0;
    for (size_t i = 0; i < seen.cell_count; i++)
        *ARENA_PUSH(turn->arena, cells, *count) = seen.cells[i].levels;
    return cells;
}

/* Of working, for each of CELLS. */
static const double *chances_of(struct turn *turn, const struct analysis *part, const uint16_t **cells, size_t count)
{
    if (!part->failed)
        return NULL;
    struct dataset unlimited = *turn->data;
    unlimited.limit_count = 0;
    return objective_rate(turn->arena, objective_fit(turn->arena, &unlimited, unlimited.metrics, NULL), cells, count)
        .chances;
}

static void add_most_telling(struct turn *turn, const struct analysis *part, const struct questions *questions,
                             size_t size)
{
    const struct model *model = analysis_model(part);
    size_t candidates, count;
    const uint16_t **cells = list_candidates(turn, part, &candidates);
    if (!candidates)
        return;
    const double *chances = chances_of(turn, part, cells, candidates);
    count = candidates;
    for (size_t i = 0; i < turn->running_count + turn->batch.count; i++)
        *ARENA_PUSH(turn->arena, cells, count) = turn_pending(turn, i);
    struct model_belief belief =
        model_believe(turn->arena, model, cells, count, questions->sums, questions->count, true);
    for (size_t i = candidates; i < count; i++)
        model_belief_suppose(&belief, i, model->noise);
    while (turn->batch.count < size) {
        size_t best = 0;
        double most = -1;
        for (size_t i = 0; i < candidates; i++) {
            const double *covariances = belief.covariances + i * belief.count + count;
            double gain = 0;
            for (size_t q = 0; q < questions->count; q++)
                gain += questions->weights[q] * covariances[q] * covariances[q] / belief.variances[count + q];
            gain *= (chances ? pow(chances[i], 4) : 1) / (belief.variances[i] + model->noise);
            best = gain > most ? i : best;
            most = fmax(gain, most);
        }
        turn_add(turn, cells[best]);
        model_belief_suppose(&belief, best, model->noise);
    }
}

/* A second trial tells a stall from a cell that is really so bad, and a level that no trial has must be tried. */
static void add_doubtful(struct turn *turn, const struct analysis *part, size_t size)
{
    const struct dataset *data = part->data;
    for (size_t i = 0; i < part->flags.stall_count && turn->batch.count < size; i++) {
        const uint16_t *levels = data->cells[data->rows[part->flags.stalls[i]].cell].levels;
        if (turn_trials_of(turn, levels) == 1)
            turn_add(turn, levels);
    }
    for (size_t i = 0; i < part->change_count && turn->batch.count < size; i++) {
        const struct change *change = &part->changes[i];
        const uint16_t *cell = turn_random_cell(turn);
        if (!cell || number_known(&change->effect) ||
            dataset_has_level(data, (struct dataset_term){change->factor, change->level}))
            continue;
        uint16_t *levels = arena_copy(turn->arena, cell, data->factor_count * sizeof *levels);
        levels[change->factor] = (uint16_t)change->level;
        if (allowed_repair(&turn->allowed, levels, set_of(change->factor), &turn->random))
            turn_add(turn, levels);
    }
}

bool adaptive_choose(struct turn *turn, struct error *err)
{
    const struct dataset *data = turn->data;
    size_t left = turn->budget - turn->spent, least = choice_least_budget(CHOICE_ADAPTIVE, data);
    if (turn->memory->settled == data->row_count + 1 || turn_open(turn, least * 2 / 3, left))
        return true;
    const struct analysis *part;
    if (!analyse(turn, turn_fits_afresh(turn) ? NULL : turn->memory->model_start, &part, err))
        return false;
    struct questions questions = questions_of(turn, part);
    /* It ends only on the word of the very analysis that the findings will have. */
    bool may_end = data->row_count >= 2 * least;
    if (may_end && !questions.open) {
        if (!analyse(turn, NULL, &part, err))
            return false;
        questions = questions_of(turn, part);
    }
    turn->batch.progress = arena_printf(turn->arena, "%zu of %zu verdict%s %s open", questions.open, questions.verdicts,
                                        text_plural(questions.verdicts), questions.open == 1 ? "is" : "are");
    if (may_end && !questions.open) {
        turn->memory->settled = data->row_count + 1;
        return true;
    }
    size_t wanted = 2 + data->row_count / ROWS_FOR_ANOTHER_CELL;
    size_t size = turn_size(turn, wanted < LARGEST_BATCH ? wanted : LARGEST_BATCH, left);
    add_doubtful(turn, part, turn->costly ? 1 : size);
    if (turn->costly && !turn->batch.count)
        add_most_telling(turn, part, &questions, 1);
    if (turn->batch.count < size)
        add_most_telling(turn, part, &questions, size);
    return true;
}
