/* A design that chooses its cells, run against a function in place of hosts. */
#ifndef BENCH_CHOSEN_H
#define BENCH_CHOSEN_H

#include "bench/simulation.h"
#include "experiments/choice/choice.h"

typedef double chosen_measure(void *context, const struct dataset *data, const uint16_t *levels);

/* With no trials yet. Each number takes 1, 4, 16, 64 or 256, and they come last. */
static inline struct dataset *knobs_dataset(struct arena *arena, size_t switches, size_t numbers)
{
    static const char *switch_levels[] = {"off", "on"}, *number_levels[] = {"1", "4", "16", "64", "256"};
    struct dataset *data = dataset_new(arena, "knobs");
    for (size_t f = 0; f < switches + numbers; f++) {
        size_t count = f < switches ? COUNT_OF(switch_levels) : COUNT_OF(number_levels);
        *ARENA_PUSH(arena, data->factors, data->factor_count) =
            (struct factor){.name = arena_printf(arena, "f%zu", f),
                            .levels = f < switches ? switch_levels : number_levels,
                            .level_count = count,
                            .target = count - 1,
                            .cost = 1};
    }
    *ARENA_PUSH(arena, data->metrics, data->metric_count) = dataset_metric_of("rps", metric_kind_of("rps"));
    return data;
}

static inline void chosen_add_trial(struct dataset *data, const uint16_t *levels, struct dataset_row row, double value)
{
    row.cell = (uint32_t)dataset_add_cell(data, levels);
    row.boot = 1;
    dataset_add_row(data, row, &value);
}

/* Runs one batch, and returns its size. */
static inline size_t chosen_run_batch(struct dataset *data, struct choice_request request, struct choice_memory *memory,
                                      chosen_measure *measure, void *context)
{
    struct arena scratch = {0};
    struct batch batch;
    struct error err;
    data->settings.chosen = true;
    struct dataset view = *data;
    view.arena = &scratch;
    request.data = &view;
    require(choice_next(&request, memory, &batch, &err), &err);
    struct dataset_row row = {.round = (uint32_t)data->row_count + 1,
                              .kind = batch.confirming ? TRIAL_CONFIRMING : TRIAL_ORDINARY};
    for (size_t i = 0; i < batch.count; i++)
        chosen_add_trial(data, batch.cells[i], row, measure(context, data, batch.cells[i]));
    arena_release(&scratch);
    return batch.count;
}

static inline void chosen_run(struct dataset *data, enum choice_goal goal, size_t budget, uint64_t seed,
                              chosen_measure *measure, void *context)
{
    struct choice_memory memory = {0};
    while (chosen_run_batch(data, (struct choice_request){goal, .budget = budget, .seed = seed}, &memory, measure,
                            context))
        continue;
    choice_release(&memory);
}

#endif
