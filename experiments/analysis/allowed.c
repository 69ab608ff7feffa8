#include "experiments/analysis/allowed.h"

#include <math.h>

enum {
    MAX_BLOCKS = 4096,
    MAX_REPAIRS = 200,
};

struct allowed allowed_of(const struct dataset *data, struct dataset_term *failing, size_t failing_count)
{
    struct allowed allowed = {.data = data};
    for (size_t i = 0; i < data->exclusion_count; i++)
        *ARENA_PUSH(data->arena, allowed.exclusions, allowed.exclusion_count) = data->exclusions[i];
    for (size_t i = 0; i < failing_count; i++)
        *ARENA_PUSH(data->arena, allowed.exclusions, allowed.exclusion_count) =
            (struct dataset_exclusion){&failing[i], 1};
    return allowed;
}

bool allowed_has(const struct allowed *allowed, const uint16_t *levels)
{
    return !dataset_excluded(allowed->exclusions, allowed->exclusion_count, levels);
}

bool allowed_repair(const struct allowed *allowed, uint16_t *levels, uint64_t kept, struct random *random)
{
    const struct dataset_exclusion *end = allowed->exclusions + allowed->exclusion_count;
    for (size_t repairs = 0; repairs < MAX_REPAIRS; repairs++) {
        const struct dataset_exclusion *broken = allowed->exclusions;
        while (broken < end && !dataset_excluded(broken, 1, levels))
            broken++;
        if (broken == end || !broken->term_count)
            return broken == end;
        size_t f = broken->terms[random_below(random, broken->term_count)].factor;
        size_t count = allowed->data->factors[f].level_count;
        if (!(kept >> f & 1))
            levels[f] = (uint16_t)((levels[f] + 1 + random_below(random, count - 1)) % count);
    }
    return false;
}

/* NULL if the block has all of the factor's levels. */
static const struct model_mix *mix_in(struct model_term block, size_t factor)
{
    for (size_t m = 0; m < block.count; m++)
        if (block.mixes[m].factor == factor)
            return &block.mixes[m];
    return NULL;
}

static size_t levels_left(const struct dataset *data, struct model_term block, size_t factor)
{
    const struct model_mix *mix = mix_in(block, factor);
    return mix ? mix->count : data->factors[factor].level_count;
}

static bool has_level(struct model_term block, struct dataset_term term)
{
    const struct model_mix *mix = mix_in(block, term.factor);
    for (size_t i = 0; mix && i < mix->count; i++)
        if (mix->levels[i] == term.level)
            return true;
    return !mix;
}

/* The part of BLOCK in which TERM holds, or else the rest. */
static struct model_term narrowed(struct arena *arena, const struct dataset *data, struct model_term block,
                                  struct dataset_term term, bool holds)
{
    const struct model_mix *old = mix_in(block, term.factor);
    size_t had = levels_left(data, block, term.factor), count = 0;
    uint16_t *levels = ARENA_NEW(arena, uint16_t, holds ? 1 : had);
    for (size_t i = 0; i < had; i++)
        if (((old ? old->levels[i] : i) == term.level) == holds)
            levels[count++] = old ? old->levels[i] : (uint16_t)i;
    struct model_mix *mixes = ARENA_NEW(arena, struct model_mix, block.count + 1);
    for (size_t m = 0; m < block.count; m++)
        mixes[m] = block.mixes[m];
    mixes[old ? (size_t)(old - block.mixes) : block.count] = (struct model_mix){term.factor, levels, .count = count};
    return (struct model_term){block.weight * (double)count / (double)had, mixes, block.count + !old};
}

/* The narrowest factor is split first, so that the many exclusions of one `requires` make only two blocks. */
static void subtract(struct arena *arena, const struct dataset *data, struct model_term block,
                     const struct dataset_exclusion *exclusion, struct model_sum *out)
{
    for (size_t t = 0; t < exclusion->term_count; t++) {
        if (!has_level(block, exclusion->terms[t])) {
            *ARENA_PUSH(arena, out->terms, out->count) = block;
            return;
        }
    }
    for (;;) {
        const struct dataset_term *next = NULL;
        for (const struct dataset_term *term = exclusion->terms; term < exclusion->terms + exclusion->term_count;
             term++) {
            size_t left = levels_left(data, block, term->factor);
            next = left > 1 && (!next || left < levels_left(data, block, next->factor)) ? term : next;
        }
        if (!next)
            return;
        struct model_term rest = narrowed(arena, data, block, *next, false);
        *ARENA_PUSH(arena, out->terms, out->count) = rest;
        block = narrowed(arena, data, block, *next, true);
    }
}

struct model_sum allowed_mean(const struct allowed *allowed, struct arena *arena, double *cells)
{
    struct model_sum blocks = {0};
    *ARENA_PUSH(arena, blocks.terms, blocks.count) = (struct model_term){.weight = dataset_combinations(allowed->data)};
    for (size_t i = 0; i < allowed->exclusion_count && blocks.count <= MAX_BLOCKS; i++) {
        struct model_sum fewer = {0};
        for (size_t b = 0; b < blocks.count; b++)
            subtract(arena, allowed->data, blocks.terms[b], &allowed->exclusions[i], &fewer);
        blocks = fewer;
    }
    *cells = blocks.count > MAX_BLOCKS ? NAN : 0;
    for (size_t b = 0; b < blocks.count; b++)
        *cells += blocks.terms[b].weight;
    for (size_t b = 0; b < blocks.count; b++)
        blocks.terms[b].weight /= *cells;
    return blocks;
}
