#include "experiments/analysis/allowed.h"

#include <stdlib.h>

enum {
    MOST_COMBINATIONS = 1 << 18,
    MOST_NOT_RUN = 4096, /* each costs a model's row in every sum */
};

bool allowed_has(const struct allowed *allowed, const uint16_t *levels)
{
    return !dataset_excluded(allowed->exclusions, allowed->exclusion_count, levels);
}

static void list_combinations(struct allowed *allowed, const size_t *places)
{
    const struct dataset *data = allowed->data;
    size_t total = 1, not_run = 0;
    for (size_t f = 0; f < data->factor_count; f++) {
        allowed->strides[f] = (uint32_t)total;
        total *= data->factors[f].level_count;
    }
    uint32_t *found = memory_new(total, sizeof *found);
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t next = 0; next < total && not_run <= MOST_NOT_RUN; next++, dataset_next_levels(data, levels)) {
        found[next] = ALLOWED_NEVER;
        if (!allowed_has(allowed, levels))
            continue;
        size_t cell = dataset_find_cell(data, levels), place = cell == DATASET_NONE ? cell : places[cell];
        found[next] = place == DATASET_NONE ? ALLOWED_NOT_RUN : (uint32_t)place;
        not_run += place == DATASET_NONE;
        *ARENA_PUSH(data->arena, allowed->combinations, allowed->combination_count) = (uint32_t)next;
    }
    if (not_run <= MOST_NOT_RUN)
        allowed->places = arena_copy(data->arena, found, total * sizeof *found);
    free(found);
}

struct allowed allowed_of(const struct dataset *data, struct dataset_term *failing, size_t failing_count,
                          const size_t *places)
{
    struct allowed allowed = {.data = data};
    for (size_t i = 0; i < data->exclusion_count; i++)
        *ARENA_PUSH(data->arena, allowed.exclusions, allowed.exclusion_count) = data->exclusions[i];
    for (size_t i = 0; i < failing_count; i++)
        *ARENA_PUSH(data->arena, allowed.exclusions, allowed.exclusion_count) =
            (struct dataset_exclusion){&failing[i], 1};
    if (allowed.exclusion_count && dataset_combinations(data) <= MOST_COMBINATIONS)
        list_combinations(&allowed, places);
    return allowed;
}

size_t allowed_level(const struct allowed *allowed, size_t combination, size_t factor)
{
    return (uint32_t)combination / allowed->strides[factor] % (uint32_t)allowed->data->factors[factor].level_count;
}

size_t allowed_step(const struct allowed *allowed, struct dataset_term change)
{
    return (change.level - allowed->data->factors[change.factor].baseline) * allowed->strides[change.factor];
}

size_t allowed_origins(const struct allowed *allowed, const struct dataset_term *changes, size_t count, uint32_t *out)
{
    const struct factor *factors = allowed->data->factors;
    struct dataset_term a = changes[0], b = changes[count - 1];
    size_t a_step = allowed_step(allowed, a), b_step = count > 1 ? allowed_step(allowed, b) : 0, found = 0;
    for (size_t i = 0; i < allowed->combination_count; i++) {
        size_t origin = allowed->combinations[i];
        if (allowed_level(allowed, origin, a.factor) != factors[a.factor].baseline ||
            allowed_level(allowed, origin, b.factor) != factors[b.factor].baseline ||
            allowed->places[origin + a_step] == ALLOWED_NEVER || allowed->places[origin + b_step] == ALLOWED_NEVER ||
            allowed->places[origin + a_step + b_step] == ALLOWED_NEVER)
            continue;
        if (out)
            out[found] = (uint32_t)origin;
        found++;
    }
    return found;
}
