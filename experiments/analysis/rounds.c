/* Which rounds are whole enough to serve as the repeats of an experiment. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/fit.h"

/* The numbers of the rounds that are not short, in rising order. */
struct whole_rounds {
    uint32_t *numbers;
    size_t count, short_count;
};

static int by_number(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static struct whole_rounds find_whole_rounds(const struct observations *seen)
{
    /* One entry for each cell in each round, so that a round occurs as often as it has cells. */
    uint32_t *entries = memory_new(seen->count, sizeof *entries);
    size_t entry_count = 0, cells = 0;
    for (size_t i = 0; i < seen->count; i++) {
        bool new_cell = i == 0 || seen->items[i].cell != seen->items[i - 1].cell;
        cells += new_cell;
        if (new_cell || seen->items[i].round != seen->items[i - 1].round)
            entries[entry_count++] = seen->items[i].round;
    }
    qsort(entries, entry_count, sizeof *entries, by_number);

    struct whole_rounds whole = {.numbers = entries};
    for (size_t start = 0, end = 0; start < entry_count; start = end) {
        while (end < entry_count && entries[end] == entries[start])
            end++;
        if (2 * (end - start) > cells)
            whole.numbers[whole.count++] = entries[start];
        else
            whole.short_count++;
    }
    return whole;
}

static double mean_of(const struct observation *items, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += items[i].z - items[0].z;
    return items[0].z + sum / (double)count;
}

/* Repeats within a round share its boot, so together they are one observation. */
static struct observation merge_repeats(const struct observation *repeats, size_t count, double cell_mean)
{
    struct observation merged = repeats[0];
    for (size_t i = 1; i < count; i++)
        if (fabs(repeats[i].z - cell_mean) > fabs(merged.z - cell_mean))
            merged = repeats[i];
    merged.z = mean_of(repeats, count);
    return merged;
}

/* Writes one cell's observations in whole rounds to OUT, which may overlap ITEMS from below. Returns their count. */
static size_t reduce_cell(const struct observation *items, size_t count, const struct whole_rounds *whole,
                          struct observation *out)
{
    double cell_mean = mean_of(items, count);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint32_t round = items[start].round;
        while (end < count && items[end].round == round)
            end++;
        const uint32_t *found = bsearch(&round, whole->numbers, whole->count, sizeof round, by_number);
        if (!found)
            continue;
        out[kept] = merge_repeats(items + start, end - start, cell_mean);
        out[kept++].round = (uint32_t)(found - whole->numbers);
    }
    return kept;
}

static void reduce(struct observations *seen, const struct whole_rounds *whole, struct analysis_flags *flags)
{
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < seen->count; start = end) {
        while (end < seen->count && seen->items[end].cell == seen->items[start].cell)
            end++;
        size_t rounds = reduce_cell(seen->items + start, end - start, whole, seen->items + kept);
        if (rounds >= 2)
            kept += rounds;
        else
            flags->dropped_cells++;
    }
    seen->count = kept;
    flags->dropped_rounds = whole->short_count;
    flags->dropped = flags->dropped_rounds || flags->dropped_cells;
}

size_t rounds_keep_whole(struct observations *seen, struct analysis_flags *flags)
{
    struct whole_rounds whole = find_whole_rounds(seen);
    bool enough = whole.count >= 2;
    if (enough)
        reduce(seen, &whole, flags);
    free(whole.numbers);
    return enough ? whole.count : 0;
}
