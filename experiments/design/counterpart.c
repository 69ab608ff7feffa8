/* A command may act on $FACTOR_NAME, which no setting shows. So a factor that both matrices have must be at the same
 * level, and one that only one has may leave its baseline only where that changes the settings. */
#include "experiments/design/counterpart.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    MAX_TRIES = 100000 /* of other levels of the new factors, for all cells together */
};

/* NULL if the matrix has no such factor, neither varied nor held. */
static const char *level_in(const struct matrix *matrix, const struct cell *cell, const char *factor)
{
    for (size_t f = 0; f < matrix->factor_count; f++)
        if (text_equal(matrix->factors[f].name, factor))
            return matrix->factors[f].levels[cell->levels[f]].name;
    return matrix_held_level(matrix, factor);
}

static const char *settings_of(const struct matrix *matrix, const struct cell *cell, struct arena *arena)
{
    struct buffer text = {0};
    node_write(&text, matrix_resolve(matrix, cell, arena), true);
    return buffer_finish(&text, arena);
}

static bool has_settings(const struct matrix *matrix, const struct cell *cell, const char *settings)
{
    struct arena arena = {0};
    bool same = text_equal(settings_of(matrix, cell, &arena), settings);
    arena_release(&arena);
    return same;
}

static bool differs_only_by_name(const struct counterparts *self, const struct cell *cell, const char *settings)
{
    for (size_t f = 0; f < self->from->factor_count; f++) {
        struct cell without = *cell;
        without.levels[f] = 0;
        if (cell->levels[f] && !level_in(self->to, &self->latest, self->from->factors[f].name) &&
            has_settings(self->from, &without, settings))
            return true;
    }
    return false;
}

/* Gives FOUND the levels of the factors that both have. *OTHERS receives the rest of its factors. */
static bool copy_levels(const struct counterparts *self, const struct cell *cell, struct cell *found, uint64_t *others,
                        struct arena *arena)
{
    const struct matrix *to = self->to;
    for (size_t i = 0; i < to->held_count; i++) {
        size_t length = strcspn(to->held[i], "=");
        const char *level = level_in(self->from, cell, arena_copy(arena, to->held[i], length));
        if (level && !text_equal(level, to->held[i] + length + 1))
            return false;
    }
    for (size_t f = 0; f < to->factor_count; f++) {
        const char *name = level_in(self->from, cell, to->factors[f].name);
        size_t level = 0;
        while (name && level < to->factors[f].level_count && !text_equal(to->factors[f].levels[level].name, name))
            level++;
        if (level == to->factors[f].level_count)
            return false;
        found->levels[f] = name ? (uint16_t)level : self->latest.levels[f];
        *others |= name ? 0 : FACTOR_BIT(f);
    }
    return true;
}

/* From the baseline on, so that of levels with the same settings the first is taken. */
static bool try_levels(struct counterparts *self, uint64_t others, const char *settings, struct cell *found)
{
    const struct matrix *to = self->to;
    for (size_t f = 0; f < to->factor_count; f++)
        found->levels[f] = others & FACTOR_BIT(f) ? 0 : found->levels[f];
    for (size_t f = 0; f < to->factor_count && self->tries++ < MAX_TRIES;) {
        if (has_settings(to, found, settings))
            return true;
        for (f = 0; f < to->factor_count; f++) {
            if (!(others & FACTOR_BIT(f)))
                continue;
            if (++found->levels[f] < to->factors[f].level_count)
                break;
            found->levels[f] = 0;
        }
    }
    return false;
}

bool counterpart_find(struct counterparts *counterparts, const struct cell *cell, struct cell *found)
{
    struct arena arena = {0};
    const char *settings = settings_of(counterparts->from, cell, &arena);
    uint64_t others = 0;
    *found = (struct cell){{0}};
    bool ok = copy_levels(counterparts, cell, found, &others, &arena) &&
              !differs_only_by_name(counterparts, cell, settings) &&
              (has_settings(counterparts->to, found, settings) || try_levels(counterparts, others, settings, found));
    if (ok)
        counterparts->latest = *found;
    arena_release(&arena);
    return ok;
}
