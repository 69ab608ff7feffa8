#include "experiments/model/kernel.h"

#include <stdlib.h>

static void tabulate_factor(struct arena *arena, struct kernel *kernel, enum part part, size_t f)
{
    const struct model_factor *factor = &kernel->factors[f];
    size_t count = factor->level_count;
    double *likeness = ARENA_NEW(arena, double, count), *to_all = ARENA_NEW(arena, double, count), within = 0;
    for (size_t steps = 0; steps < count; steps++) {
        likeness[steps] =
            part == PART_CELL ? !steps : exp(-kernel->scales.rates[part][f] * kernel_distance(factor, part, steps));
        within += likeness[steps] / (double)count;
        to_all[steps] += within;
        to_all[count - 1 - steps] += within - likeness[0] / (double)count;
    }
    for (size_t rank = 0; rank < count; rank++)
        kernel->all_to_all[part][f] += to_all[rank] / (double)count;
    kernel->likeness[part][f] = likeness;
    kernel->to_all[part][f] = to_all;
}

void kernel_tabulate(struct arena *arena, struct kernel *kernel)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        for (size_t f = 0; f < kernel->factor_count; f++)
            tabulate_factor(arena, kernel, part, f);
}

struct cell_list *kernel_list(struct arena *arena, const struct kernel *kernel, const uint16_t *const *cells,
                              size_t count)
{
    struct cell_list *list = ARENA_NEW(arena, struct cell_list, 1);
    list->count = count;
    list->ranks = ARENA_NEW(arena, uint16_t, kernel->factor_count * count);
    for (size_t f = 0; f < kernel->factor_count; f++)
        for (size_t i = 0; i < count; i++)
            list->ranks[f * count + i] = kernel->factors[f].ranks[cells[i][f]];
    for (enum part part = 0; part < PART_COUNT; part++) {
        double *to_all = list->to_all[part] = ARENA_NEW(arena, double, count);
        for (size_t i = 0; i < count; i++)
            to_all[i] = kernel->scales.sizes[part];
        for (size_t f = 0; f < kernel->factor_count; f++)
            for (size_t i = 0; i < count; i++)
                to_all[i] *= kernel->to_all[part][f][list->ranks[f * count + i]];
    }
    return list;
}

void kernel_row(const struct kernel *kernel, const uint16_t *levels, const struct cell_list *list, size_t count,
                double *out)
{
    enum {
        BLOCK = 128
    };
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t size = count - start < BLOCK ? count - start : BLOCK;
        double smooth[BLOCK], rough[BLOCK];
        int apart[BLOCK] = {0};
        for (size_t i = 0; i < size; i++) {
            smooth[i] = kernel->scales.sizes[PART_SMOOTH];
            rough[i] = kernel->scales.sizes[PART_ROUGH];
        }
        for (size_t f = 0; f < kernel->factor_count; f++) {
            const uint16_t *ranks = list->ranks + f * list->count + start;
            const double *smoothly = kernel->likeness[PART_SMOOTH][f], *roughly = kernel->likeness[PART_ROUGH][f];
            int own = kernel->factors[f].ranks[levels[f]];
            for (size_t i = 0; i < size; i++) {
                int steps = abs(ranks[i] - own);
                smooth[i] *= smoothly[steps];
                rough[i] *= roughly[steps];
                apart[i] |= steps;
            }
        }
        for (size_t i = 0; i < size; i++)
            out[start + i] = KERNEL_CONSTANT + smooth[i] + rough[i] + (apart[i] ? 0 : kernel->scales.sizes[PART_CELL]);
    }
}
