#include "experiments/design/cell_set.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST = sizeof(struct cell)
};

struct cell_set cell_set_new(const struct matrix *matrix)
{
    struct cell_set set = {.factor_count = matrix->factor_count, .sorted = true};
    size_t bits = 0;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        while ((matrix->factors[i].level_count - 1) >> set.bits[i])
            set.bits[i]++;
        bits += set.bits[i];
    }
    set.width = bits ? (bits + 7) / 8 : 1;
    return set;
}

static void pack(const struct cell_set *set, const struct cell *cell, unsigned char *bytes)
{
    uint32_t pending = 0;
    unsigned bits = 0;
    size_t at = 0;
    for (size_t i = 0; i < set->factor_count; i++) {
        pending = pending << set->bits[i] | (cell->levels[i] & ((1U << set->bits[i]) - 1));
        for (bits += set->bits[i]; bits >= 8; bits -= 8)
            bytes[at++] = (unsigned char)(pending >> (bits - 8));
    }
    if (at < set->width)
        bytes[at] = (unsigned char)(pending << (8 - bits));
}

static const unsigned char *packed_cell(const struct cell_set *set, size_t index)
{
    return (const unsigned char *)set->packed.data + index * set->width;
}

struct cell plan_cell(const struct plan *plan, size_t index)
{
    const struct cell_set *set = plan->cells;
    const unsigned char *bytes = packed_cell(set, index);
    struct cell cell = {0};
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < set->factor_count; i++) {
        for (; bits < set->bits[i]; bits += 8)
            pending = pending << 8 | *bytes++;
        bits -= set->bits[i];
        cell.levels[i] = (uint16_t)(pending >> bits & ((1U << set->bits[i]) - 1));
    }
    return cell;
}

static int by_bytes(const void *a, const void *b, void *set)
{
    return memcmp(a, b, ((const struct cell_set *)set)->width);
}

void cell_set_sort(struct cell_set *set)
{
    if (set->sorted)
        return;
    qsort_r(set->packed.data, set->count, set->width, by_bytes, set);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++)
        if (by_bytes(packed_cell(set, i), packed_cell(set, kept - 1), set) != 0)
            memmove(set->packed.data + kept++ * set->width, packed_cell(set, i), set->width);
    set->count = kept;
    set->sorted = true;
    buffer_truncate(&set->packed, kept * set->width);
}

bool cell_set_add(struct cell_set *set, const struct cell *cell)
{
    unsigned char bytes[WIDEST];
    pack(set, cell, bytes);
    set->sorted = set->sorted && (set->count == 0 || by_bytes(packed_cell(set, set->count - 1), bytes, set) < 0);
    buffer_add(&set->packed, bytes, set->width);
    if (++set->count > 2 * MATRIX_MAX_CELLS)
        cell_set_sort(set);
    return !set->sorted || set->count <= MATRIX_MAX_CELLS;
}

struct cell_set *cell_set_keep(struct cell_set *set, struct arena *arena)
{
    struct cell_set *kept = arena_copy(arena, set, sizeof *set);
    kept->packed.data = buffer_finish(&set->packed, arena);
    return kept;
}

void cell_set_release(struct cell_set *set)
{
    buffer_release(&set->packed);
}

bool plan_find(const struct plan *plan, const struct cell *cell, size_t *index)
{
    unsigned char bytes[WIDEST];
    pack(plan->cells, cell, bytes);
    for (size_t low = 0, high = plan->cell_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = by_bytes(bytes, packed_cell(plan->cells, middle), plan->cells);
        if (order == 0 && index)
            *index = middle;
        if (order == 0)
            return true;
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return false;
}

struct grouping {
    const struct cell_set *set;
    unsigned char mask[WIDEST];
};

static int by_masked_bytes(const struct grouping *grouping, size_t left, size_t right)
{
    const unsigned char *a = packed_cell(grouping->set, left), *b = packed_cell(grouping->set, right);
    for (size_t i = 0; i < grouping->set->width; i++)
        if ((a[i] ^ b[i]) & grouping->mask[i])
            return (a[i] & grouping->mask[i]) - (b[i] & grouping->mask[i]);
    return 0;
}

static int by_group(const void *left, const void *right, void *grouping)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = by_masked_bytes(grouping, a, b);
    return order ? order : (a > b) - (a < b);
}

struct round_order plan_groups(const struct plan *plan, uint64_t factors, struct arena *arena)
{
    struct grouping grouping = {.set = plan->cells};
    struct cell all_bits = {0};
    for (size_t i = 0; i < plan->matrix->factor_count; i++)
        all_bits.levels[i] = factors & FACTOR_BIT(i) ? UINT16_MAX : 0;
    pack(plan->cells, &all_bits, grouping.mask);

    struct round_order groups = {.cells = ARENA_NEW(arena, size_t, plan->cell_count)};
    for (size_t i = 0; i < plan->cell_count; i++)
        groups.cells[i] = i;
    if (factors & (factors + 1)) /* by the leading factors, they are in order already */
        qsort_r(groups.cells, plan->cell_count, sizeof *groups.cells, by_group, &grouping);
    groups.group_starts = ARENA_NEW(arena, size_t, factors ? plan->cell_count + 1 : 2);
    for (size_t i = 0; i < plan->cell_count; i++)
        if (i == 0 || by_masked_bytes(&grouping, groups.cells[i - 1], groups.cells[i]) != 0)
            groups.group_starts[groups.group_count++] = i;
    groups.group_starts[groups.group_count] = plan->cell_count;
    return groups;
}
