/* Questions about all of a plan's cells, answered without resolving each of them. */
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "experiments/design/cell_set.h"

enum {
    SAMPLE_SIZE = 1024
};

static bool conflict_at(const struct matrix *matrix, const size_t factors[2], size_t a, size_t b,
                        struct problems *problems)
{
    return matrix_conflict(matrix, (struct factor_term){.factor = factors[0], .level = a},
                           (struct factor_term){.factor = factors[1], .level = b}, problems);
}

/* True too if there are more pairs of levels to try than cells. */
static bool may_conflict(const struct plan *plan, const size_t factors[2])
{
    size_t a_count = plan->matrix->factors[factors[0]].level_count;
    size_t b_count = plan->matrix->factors[factors[1]].level_count;
    bool may = a_count * b_count > plan->cell_count;
    for (size_t i = 0; !may && i < a_count * b_count; i++)
        may = conflict_at(plan->matrix, factors, i / b_count, i % b_count, NULL);
    return may;
}

/* Reports the first conflict of two factors, since one cure serves for all of their levels. From the last cell
 * backwards, as that is where levels meet. */
static void check_pair(const struct plan *plan, const size_t factors[2], struct problems *problems)
{
    for (size_t i = plan->cell_count; i-- > 0;) {
        struct cell cell = plan_cell(plan, i);
        if (conflict_at(plan->matrix, factors, cell.levels[factors[0]], cell.levels[factors[1]], problems))
            return;
    }
}

void plan_check_conflicts(const struct plan *plan, struct problems *problems)
{
    for (size_t b = 0; b < plan->matrix->factor_count; b++)
        for (size_t a = 0; a < b && !problems->overflowed; a++)
            if (may_conflict(plan, (size_t[]){a, b}))
                check_pair(plan, (size_t[]){a, b}, problems);
}

static struct plan *take_sample(const struct plan *plan, struct arena *arena)
{
    const struct matrix *matrix = plan->matrix;
    bool *seen[MATRIX_MAX_FACTORS];
    for (size_t factor = 0; factor < matrix->factor_count; factor++)
        seen[factor] = ARENA_NEW(arena, bool, matrix->factors[factor].level_count);
    struct random random = {0};
    struct cell_set cells = cell_set_new(matrix);
    for (size_t i = 0; i < plan->cell_count; i++) {
        bool wanted = i + 1 == plan->cell_count || random_below(&random, plan->cell_count) < SAMPLE_SIZE;
        struct cell cell = plan_cell(plan, i);
        for (size_t factor = 0; factor < matrix->factor_count; factor++) {
            wanted = wanted || !seen[factor][cell.levels[factor]];
            seen[factor][cell.levels[factor]] = true;
        }
        if (wanted)
            cell_set_add(&cells, &cell);
    }
    struct plan *sample = arena_copy(arena, plan, sizeof *plan);
    sample->cell_count = cells.count;
    sample->cells = cell_set_keep(&cells, arena);
    return sample;
}

struct plan *plan_check(const struct plan *plan, struct problems *problems)
{
    const struct matrix *matrix = plan->matrix;
    struct plan *sample = take_sample(plan, problems->arena);
    bool fit = true;
    for (size_t i = 0; i < sample->cell_count && !problems->overflowed; i++) {
        struct arena scratch = {0};
        struct cell cell = plan_cell(sample, i);
        fit = matrix_check_resolved(matrix, matrix_resolve(matrix, &cell, &scratch), problems) && fit;
        matrix_check_held(matrix, &cell, problems);
        arena_release(&scratch);
    }
    plan_check_conflicts(plan, problems);
    return fit && !problems->overflowed ? sample : NULL;
}

static bool changes_near(const struct matrix *matrix, size_t factor, struct cell cell, cell_describer *describe,
                         const void *context)
{
    struct arena kept = {0};
    cell.levels[factor] = 0;
    const char *at_baseline = describe(context, matrix_resolve(matrix, &cell, &kept), &kept);
    bool changes = false;
    for (size_t level = 1; !changes && level < matrix->factors[factor].level_count; level++) {
        struct arena scratch = {0};
        cell.levels[factor] = (uint16_t)level;
        changes = !text_equal(at_baseline, describe(context, matrix_resolve(matrix, &cell, &scratch), &scratch));
        arena_release(&scratch);
    }
    arena_release(&kept);
    return changes;
}

uint64_t plan_factors_changing(const struct matrix *matrix, cell_describer *describe, const void *context)
{
    uint64_t factors = 0;
    for (size_t i = 0; i < matrix->factor_count; i++)
        if (changes_near(matrix, i, (struct cell){0}, describe, context) ||
            changes_near(matrix, i, cell_all_on(matrix), describe, context))
            factors |= FACTOR_BIT(i);
    return factors;
}

bool plan_each_variant(const struct plan *plan, uint64_t factors, cell_visitor *visit, void *context, struct error *err)
{
    struct arena arena = {0}, scratch = {0};
    struct round_order groups = plan_groups(plan, factors, &arena);
    bool ok = true;
    for (size_t i = 0; ok && i < groups.group_count; i++) {
        struct cell cell = plan_cell(plan, groups.cells[groups.group_starts[i]]);
        ok = interrupt_check(err) && visit(context, &cell, matrix_resolve(plan->matrix, &cell, &scratch), err);
        arena_release(&scratch);
    }
    arena_release(&arena);
    return ok;
}
