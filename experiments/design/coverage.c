#include "experiments/design/coverage.h"

#include "base/text.h"
#include "base/units.h"

/* Up to these, the analysis takes a second or two at most. */
enum {
    MAX_CELLS = 1 << 13,
    MAX_CELLS_OF_MANY_FACTORS = 1 << 10, /* past ANALYSIS_MAX_FACTORS */
    MAX_LEVELS = 256,                    /* of all factors together */
};

static struct factor to_factor(const struct matrix_factor *factor, struct arena *arena)
{
    const char **levels = ARENA_NEW(arena, const char *, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        levels[i] = factor->levels[i].name;
    return (struct factor){
        .name = factor->name,
        .about = factor->about,
        .levels = levels,
        .level_count = factor->level_count,
        .target = factor->target,
        .cost = factor->cost,
        .context = factor->context,
        .overrides = factor->overrides,
    };
}

static void add_exclusion(struct dataset *data, const struct matrix_exclusion *exclusion)
{
    const struct factor_term *given = exclusion->terms;
    if (given[0].negated) {
        dataset_require(data, given[0].factor, (struct dataset_term){given[1].factor, given[1].level});
        return;
    }
    struct dataset_term *terms = ARENA_NEW(data->arena, struct dataset_term, exclusion->count);
    for (size_t i = 0; i < exclusion->count; i++)
        terms[i] = (struct dataset_term){given[i].factor, given[i].level};
    *ARENA_PUSH(data->arena, data->exclusions, data->exclusion_count) =
        (struct dataset_exclusion){terms, exclusion->count};
}

struct dataset *plan_dataset(const struct matrix *matrix, struct arena *arena)
{
    struct dataset *data = dataset_new(arena, matrix->name);
    data->settings = (struct dataset_settings){
        .linear = text_equal(matrix->scale, "linear"),
        .margin = matrix->margin,
        .alpha = matrix->alpha,
        .sequential = matrix->auto_rounds,
    };
    for (size_t i = 0; i < matrix->factor_count; i++)
        *ARENA_PUSH(arena, data->factors, data->factor_count) = to_factor(&matrix->factors[i], arena);
    for (size_t i = 0; i < matrix->exclusion_count; i++)
        add_exclusion(data, &matrix->exclusions[i]);
    return data;
}

struct plan_size plan_size_of(const struct matrix *matrix)
{
    struct plan_size size = {0};
    for (const struct matrix_factor *factor = matrix->factors; factor < matrix->factors + matrix->factor_count;
         factor++) {
        size_t changes = factor->context ? 0 : factor->level_count - 1;
        size.factors += changes > 0;
        size.pairs += size.changes * changes;
        size.changes += changes;
    }
    return size;
}

void plan_check_size(const struct plan *plan, struct problems *problems)
{
    const struct matrix *matrix = plan->matrix;
    size_t changes = plan_size_of(matrix).changes;
    if (changes <= ANALYSIS_MAX_CHANGES)
        return;
    const struct matrix_factor *widest = matrix->factors;
    for (const struct matrix_factor *factor = widest; factor < matrix->factors + matrix->factor_count; factor++)
        if (widest->context || (!factor->context && factor->level_count > widest->level_count))
            widest = factor;
    problems_add(
        problems, widest->place,
        "the factors make %s changes, and no more than %s can be analysed; give '%s' fewer levels, or mark it as "
        "`context`",
        units_grouped((int64_t)changes).text, units_grouped(ANALYSIS_MAX_CHANGES).text, widest->name);
}

static bool quick_to_analyse(const struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    size_t levels = 0;
    for (size_t i = 0; i < matrix->factor_count; i++)
        levels += matrix->factors[i].level_count;
    size_t most_cells = matrix->factor_count > ANALYSIS_MAX_FACTORS ? MAX_CELLS_OF_MANY_FACTORS : MAX_CELLS;
    return levels <= MAX_LEVELS && plan->cell_count <= most_cells;
}

bool plan_coverage(const struct plan *plan, struct coverage *coverage)
{
    if (!quick_to_analyse(plan))
        return false;
    struct arena arena = {0};
    struct dataset *data = plan_dataset(plan->matrix, &arena);
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, i);
        dataset_add_cell(data, cell.levels);
    }
    *coverage = planning_coverage(data);
    arena_release(&arena);
    return true;
}

size_t plan_rounds_needed(const struct plan *plan, const struct pilot *pilot, struct rounds_needed *needs)
{
    static const enum question questions[] = {QUESTION_EFFECTS, QUESTION_PAIRS, QUESTION_GAP, QUESTION_STEPS};
    struct coverage coverage;
    size_t count = 0;
    bool known = plan_coverage(plan, &coverage);
    for (size_t i = 0; known && i < COUNT_OF(questions); i++) {
        double squares = coverage.answers[questions[i]].weight_squares, alpha = plan->matrix->alpha;
        bool interaction = questions[i] == QUESTION_PAIRS || questions[i] == QUESTION_GAP;
        size_t family = interaction ? coverage.interaction_count : coverage.effect_count;
        if (squares > 0)
            needs[count++] = (struct rounds_needed){
                questions[i], planning_rounds_to_clear(pilot->sigma, squares, pilot->margin, alpha),
                planning_rounds_to_detect(pilot->sigma, squares, 2 * pilot->margin, alpha, family ? family : 1)};
    }
    return count;
}
