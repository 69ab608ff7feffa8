#include "experiments/production/gains.h"

#include <string.h>

#include "base/text.h"

/* The analysis has factors and levels of its own, which only their names tie to the matrix's. */
static const char *level_in(const struct matrix *matrix, const struct cell *cell, const char *factor)
{
    for (size_t f = 0; f < matrix->factor_count; f++)
        if (text_equal(matrix->factors[f].name, factor))
            return matrix->factors[f].levels[cell->levels[f]].name;
    return NULL;
}

static bool has_context(const struct analyses *analyses, const struct analysis *part, const struct matrix *matrix,
                        const struct cell *cell)
{
    for (const struct dataset_term *term = part->context; term < part->context + part->context_count; term++) {
        const struct factor *factor = &analyses->data->factors[term->factor];
        if (!text_equal(factor->levels[term->level], level_in(matrix, cell, factor->name)))
            return false;
    }
    return true;
}

/* Or NULL. */
static const struct analysis *part_of(const struct writeup *writeup, const struct matrix *matrix,
                                      const struct cell *cell)
{
    const struct analyses *analyses = writeup->analyses;
    for (size_t p = 0; p < analyses->part_count; p++)
        if (analyses->parts[p].trials && has_context(analyses, &analyses->parts[p], matrix, cell))
            return &analyses->parts[p];
    return NULL;
}

/* False if PART can say nothing of the cell. */
static bool find_levels(const struct analysis *part, const struct matrix *matrix, const struct cell *cell,
                        uint16_t *levels)
{
    const struct dataset *data = part->data;
    for (size_t f = 0; f < matrix->factor_count; f++)
        if (cell->levels[f] && !matrix->factors[f].context &&
            dataset_find_factor(data, matrix->factors[f].name) == DATASET_NONE)
            return false;
    for (size_t f = 0; f < data->factor_count; f++) {
        const char *name = level_in(matrix, cell, data->factors[f].name);
        size_t level = name ? dataset_find_level(&data->factors[f], name) : DATASET_NONE;
        if (level == DATASET_NONE)
            return false;
        levels[f] = (uint16_t)level;
    }
    return !dataset_excluded(data->exclusions, data->exclusion_count, levels);
}

static bool always_failed(const struct analysis *part, const uint16_t *levels)
{
    return analysis_cell_fails(part, dataset_find_cell(part->data, levels));
}

/* "rps +25% (+22 to +28)", or NULL. */
static const char *gain_text(const struct writeup *writeup, const struct analysis *part, const struct number *gain)
{
    if (!number_known(gain))
        return NULL;
    struct digits digits = writeup_digits(part, writeup_gain(part, gain));
    return arena_printf(writeup->arena, "%s %s (%s%s%s)", part->metric->name, digits.value,
                        *digits.range ? digits.range : "no interval", gain->tier == TIER_MEASURED ? "" : "; ",
                        gain->tier == TIER_MEASURED ? "" : tier_name(gain->tier));
}

static const char *doubts_of(struct arena *arena, const struct analysis *part, const struct change *change)
{
    struct word_list flags = {0};
    for (size_t i = 0; i < part->flagged_count; i++)
        if (part->flagged[i].doubted[change - part->changes])
            words_add(arena, &flags, "%s", part->flagged[i].name);
    return flags.count ? arena_printf(arena, " That rests on trials flagged %s.", words_join(arena, flags, flags.count))
                       : "";
}

const char *gains_of_change(const struct writeup *writeup, const struct matrix *matrix, const struct cell *cell,
                            size_t factor)
{
    struct arena *arena = writeup->arena;
    const struct matrix_factor *own = &matrix->factors[factor];
    const char *name = arena_printf(arena, "%s=%s", own->name, own->levels[cell->levels[factor]].name);
    const char *run = writeup->analyses->data->title;
    if (own->context)
        return arena_printf(arena, "%s: a context of %s, and not a change with a gain.", name, run);
    const struct analysis *part = part_of(writeup, matrix, cell);
    struct cell without = *cell;
    without.levels[factor] = 0;
    uint16_t to[DATASET_MAX_FACTORS], from[DATASET_MAX_FACTORS];
    const char *gain = NULL;
    if (part && find_levels(part, matrix, cell, to) && !always_failed(part, to)) {
        if (!find_levels(part, matrix, &without, from))
            return arena_printf(arena, "%s: no gain of its own in %s, as this cell cannot be without it.", name, run);
        if (always_failed(part, from))
            return arena_printf(arena, "%s: in %s, this cell always failed without it.", name, run);
        struct number number = analysis_levels_gain(part, from, to);
        gain = gain_text(writeup, part, &number);
    }
    if (!gain)
        return arena_printf(arena, "%s: its gain in this cell was not measured in %s.", name, run);
    size_t index = dataset_find_factor(part->data, own->name);
    size_t level = to[index] == part->data->factors[index].baseline ? from[index] : to[index];
    return arena_printf(arena, "%s: %s against this cell without it, in %s.%s", name, gain, run,
                        doubts_of(arena, part, analysis_change(part, index, level)));
}

static void add_gain(const struct writeup *writeup, const struct analysis *part, const uint16_t *levels,
                     struct word_list *sentences)
{
    if (!part->reference.levels)
        return;
    size_t size = part->data->factor_count * sizeof *levels;
    if (memcmp(levels, part->reference.levels, size) == 0)
        return;
    /* The recommendation's interval allows for its having been picked. */
    bool recommended = part->recommended && memcmp(levels, part->recommended->cell.levels, size) == 0;
    struct number number =
        recommended ? part->recommended->cell.gain : analysis_levels_gain(part, part->reference.levels, levels);
    const char *gain = gain_text(writeup, part, &number);
    if (gain)
        words_add(writeup->arena, sentences, "The whole cell: %s against %s; %s, %s.", gain,
                  part->reference_is_baseline ? "the baseline" : "the nearest cell to the baseline that worked",
                  writeup_direction(part), writeup_sample(writeup->arena, part));
}

struct word_list gains_of_cell(const struct writeup *writeup, const struct matrix *matrix, const struct cell *cell)
{
    struct arena *arena = writeup->arena;
    struct word_list sentences = {0};
    const struct analysis *part = part_of(writeup, matrix, cell);
    uint16_t levels[DATASET_MAX_FACTORS];
    bool known = part && find_levels(part, matrix, cell, levels);
    if (known && always_failed(part, levels))
        words_add(arena, &sentences, "WARNING: every trial of this cell failed.");
    else if (!known || dataset_find_cell(part->data, levels) == DATASET_NONE)
        words_add(arena, &sentences, "WARNING: this cell has no result, so its settings are untried together.");
    if (known && !always_failed(part, levels))
        add_gain(writeup, part, levels, &sentences);
    const struct dataset *data = writeup->analyses->data;
    for (size_t i = 0; i < data->note_count; i++)
        words_add(arena, &sentences, "%s", data->notes[i].text);
    return sentences;
}
