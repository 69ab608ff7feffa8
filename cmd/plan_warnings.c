#include "cmd/plan_warnings.h"

#include <stdarg.h>

#include "base/units.h"
#include "base/word_list.h"
#include "experiments/analysis/metric_kind.h"
#include "experiments/load/output_metrics.h"
#include "experiments/report/findings/topics.h"

enum {
    MAX_NAMED = 3
};

struct warner {
    const struct design_option *chosen;
    const struct matrix *matrix;
    struct arena *arena;
    struct plan_warnings warnings;
};

PRINTF_LIKE(3) static void warn(struct warner *warner, enum topic topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARENA_PUSH(warner->arena, warner->warnings.items, warner->warnings.count) =
        (struct plan_warning){topic_rows[topic].code, arena_vprintf(warner->arena, format, arguments)};
    va_end(arguments);
}

bool plan_guesses_direction(const struct matrix *matrix)
{
    return !matrix->better && output_metrics_main_kind(matrix).sort == METRIC_UNKNOWN;
}

static void warn_of_rounds(struct warner *warner)
{
    const struct plan *plan = warner->chosen->plan;
    size_t rounds = warner->matrix->rounds;
    if (rounds == 1)
        warn(warner, TOPIC_FEW_ROUNDS, "One round measures no cell twice, so a gain may be noise. Set `rounds: 5`.");
    else if (planning_rounds_are_few(rounds, plan->cell_count, plan->reboot_factors != 0))
        warn(warner, TOPIC_FEW_ROUNDS,
             "With only %zu rounds%s, an interval may be very wide or, by chance, too narrow. Set `rounds: 5`.", rounds,
             plan->reboot_factors ? " of trials that share boots" : "");
}

static void warn_of_levels(struct warner *warner)
{
    const struct plan *plan = warner->chosen->plan;
    const struct matrix *matrix = warner->matrix;
    bool *planned[DATASET_MAX_FACTORS];
    for (size_t f = 0; f < matrix->factor_count; f++)
        planned[f] = ARENA_NEW(warner->arena, bool, matrix->factors[f].level_count);
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, i);
        for (size_t f = 0; f < matrix->factor_count; f++)
            planned[f][cell.levels[f]] = true;
    }
    struct word_list names = {0};
    for (size_t f = 0; f < matrix->factor_count; f++)
        for (size_t level = 0; level < matrix->factors[f].level_count; level++)
            if (!planned[f][level])
                words_add(warner->arena, &names, "%s=%s", matrix->factors[f].name,
                          matrix->factors[f].levels[level].name);
    if (names.count)
        warn(warner, TOPIC_LEVELS_UNMEASURED,
             "No planned cell has %s. Add `one-at-a-time` to the list of designs to measure every level.",
             words_join(warner->arena, names, MAX_NAMED));
}

/* NULL if the pair can be answered. */
static const char *obstacle_to(const struct warner *warner, const size_t factors[2])
{
    struct plan_size size = plan_size_of(warner->matrix);
    if (size.pairs > ANALYSIS_MAX_PAIRS)
        return arena_printf(warner->arena,
                            "the levels make more than %s pairs. Use fewer, or mark a sweep as `context`",
                            units_grouped(ANALYSIS_MAX_PAIRS).text);
    if (warner->chosen->worked_out && !(warner->chosen->coverage.partners[factors[0]] & FACTOR_BIT(factors[1])))
        return "the constraints forbid cells that it needs. Loosen `exclude` or `requires`";
    return NULL;
}

static void warn_of_pairs(struct warner *warner)
{
    const struct plan *plan = warner->chosen->plan;
    for (size_t i = 0; i < plan->asked_pair_count; i++) {
        const size_t *factors = plan->asked_pairs[i].factors;
        const char *obstacle = obstacle_to(warner, factors);
        if (obstacle)
            warn(warner, TOPIC_DESIGN, "`pair: [%s, %s]` cannot be answered: %s.",
                 warner->matrix->factors[factors[0]].name, warner->matrix->factors[factors[1]].name, obstacle);
    }
}

struct plan_warnings plan_warnings_of(const struct design_option *chosen, struct arena *arena)
{
    struct warner warner = {.chosen = chosen, .matrix = chosen->plan->matrix, .arena = arena};
    if (plan_guesses_direction(warner.matrix))
        warn(&warner, TOPIC_DIRECTION,
             "It is a guess that a higher %s is better. Set `better: higher` or `better: lower`.",
             warner.matrix->metric);
    if (chosen->plan->goal)
        return warner.warnings;
    warn_of_rounds(&warner);
    warn_of_levels(&warner);
    warn_of_pairs(&warner);
    return warner.warnings;
}
