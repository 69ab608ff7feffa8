/* Data sets for the tests of the analysis. A program that includes this passes trials_release as its group's teardown.
 */
#ifndef TESTS_SUPPORT_TRIALS_H
#define TESTS_SUPPORT_TRIALS_H

#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "experiments/analysis/analysis.h"
#include "tests/support/unit.h"

static struct arena trials_arena;

static inline int trials_release(void **state __attribute__((unused)))
{
    arena_release(&trials_arena);
    return 0;
}

/* SHAPE has a digit for each factor: its number of levels. Factors are named a, b, c..., levels 0, 1, 2..., and the
 * metric y. */
static inline struct dataset *trials_new(const char *shape)
{
    static const char *levels[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8"};
    struct dataset *data = dataset_new(&trials_arena, "trials");
    for (size_t f = 0; shape[f]; f++) {
        const char *name = arena_printf(data->arena, f < 26 ? "%c" : "%c2", 'a' + (int)(f % 26));
        *ARENA_PUSH(data->arena, data->factors, data->factor_count) =
            (struct factor){.name = name, .levels = levels, .level_count = (size_t)(shape[f] - '0')};
    }
    *ARENA_PUSH(data->arena, data->metrics, data->metric_count) = (struct dataset_metric){.name = "y"};
    return data;
}

static inline void trials_add(struct dataset *data, const uint16_t *levels, size_t round, const double *values)
{
    struct dataset_row row = {(uint32_t)dataset_add_cell(data, levels), (uint32_t)round,
                              .trial = (int64_t)data->row_count + 1};
    dataset_add_row(data, row, values);
}

/* CELLS is like "00:10,12 10:15,x": each cell's levels, then its value in each round, with x for a failure. */
static inline struct dataset *trials_of(const char *shape, const char *cells)
{
    struct dataset *data = trials_new(shape);
    for (char **cell = text_split(data->arena, cells, " ", NULL); *cell; cell++) {
        uint16_t levels[DATASET_MAX_FACTORS] = {0};
        for (size_t f = 0; f < data->factor_count; f++)
            levels[f] = (uint16_t)((*cell)[f] - '0');
        char **values = text_split(data->arena, *cell + data->factor_count, ":,", NULL);
        for (size_t round = 0; values[round]; round++)
            trials_add(data, levels, round + 1, &(double){*values[round] == 'x' ? NAN : strtod(values[round], NULL)});
    }
    return data;
}

static inline struct dataset *trials_linear(const char *shape, const char *cells)
{
    struct dataset *data = trials_of(shape, cells);
    data->settings.linear = true;
    return data;
}

static inline struct dataset *trials_without_rounds(struct dataset *data)
{
    for (size_t r = 0; r < data->row_count; r++)
        data->rows[r].round = 0;
    return data;
}

/* The first two cells of each round share a boot, so that even a few rounds are tested round by round. */
static inline struct dataset *trials_sharing_boots(struct dataset *data)
{
    for (size_t r = 0; r < data->row_count; r++)
        data->rows[r].boot = 2 * data->rows[r].round + (data->rows[r].cell > 1);
    return data;
}

/* Steps LEVELS through every cell; false after the last. */
static inline bool trials_next_cell(const struct dataset *data, uint16_t *levels)
{
    for (size_t f = 0; f < data->factor_count; f++) {
        if (++levels[f] < data->factors[f].level_count)
            return true;
        levels[f] = 0;
    }
    return false;
}

/* Every cell in every round, each cell with a level of its own, so that all factors interact. */
static inline struct dataset *trials_random(const char *shape, size_t rounds, struct random *random)
{
    struct dataset *data = trials_new(shape);
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    do {
        double level = 100 + 60 * random_unit(random);
        for (size_t round = 1; round <= rounds; round++)
            trials_add(data, levels, round, &(double){level * (1 + 0.06 * random_unit(random)) + (double)round});
    } while (trials_next_cell(data, levels));
    return data;
}

static inline struct analyses trials_analyse_all(const struct dataset *data)
{
    struct analyses analyses = {0};
    struct error err;
    if (!analyses_run(data, &analyses, &err)) {
        fail_msg("%s", err.message);
        abort();
    }
    return analyses;
}

static inline const struct analysis *trials_analyse(const struct dataset *data)
{
    return trials_analyse_all(data).parts;
}

/* The ladder's factors, such as "bac". */
static inline const char *trials_sequence(const struct ladder *ladder)
{
    char *text = ARENA_NEW(&trials_arena, char, ladder->step_count + 1);
    for (size_t i = 0; i < ladder->step_count; i++)
        text[i] = (char)('a' + ladder->steps[i].factor);
    return text;
}

#endif
