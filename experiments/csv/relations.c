#include "experiments/csv/relations.h"

#include <math.h>
#include <stdlib.h>

/* Cramér's V, which is 0 for columns that have nothing to do with each other, and 1 where one gives the other. */
static const double UNEVEN = 0.25;

struct relation_row {
    uint16_t *values;
    size_t uses;
};

struct walk {
    const struct sheet *sheet;
    struct relations *relations;
    struct names seen;
    uint16_t *values;
    struct buffer key, cleaned, folded;
};

static bool take_row(void *context, const struct sheet_row *row, struct error *err)
{
    (void)err;
    struct walk *walk = context;
    struct relations *relations = walk->relations;
    if (sheet_row_kind(walk->sheet, row) != ROW_TRIAL)
        return true;
    buffer_truncate(&walk->key, 0);
    for (size_t i = 0; i < relations->column_count; i++) {
        const struct column *column = relations->columns[i];
        const struct word *word = sheet_word_in(column, row, &walk->cleaned, &walk->folded);
        walk->values[i] = (uint16_t)(word ? (size_t)(word - column->values.words) : column->values.count);
        buffer_printf(&walk->key, "%x,", walk->values[i]);
    }
    size_t number = names_add(&walk->seen, buffer_text(&walk->key));
    if (number == relations->row_count)
        ARENA_PUSH(relations->arena, relations->rows, relations->row_count)->values =
            arena_copy(relations->arena, walk->values, relations->column_count * sizeof *walk->values);
    relations->rows[number].uses++;
    return true;
}

bool relations_read(const struct sheet *sheet, struct relations *relations, struct error *err)
{
    struct arena scratch = {0};
    struct walk walk = {
        sheet, relations, {.arena = &scratch}, .values = ARENA_NEW(&scratch, uint16_t, relations->column_count)};
    bool ok = sheet_each_row(&sheet->file, take_row, &walk, err);
    buffer_release(&walk.key);
    buffer_release(&walk.cleaned);
    buffer_release(&walk.folded);
    arena_release(&scratch);
    return ok;
}

static size_t place_of(const struct relations *relations, const struct column *column)
{
    size_t place = 0;
    while (relations->columns[place] != column)
        place++;
    return place;
}

bool relations_follows(const struct relations *relations, const struct column *column, struct column *const *causes,
                       size_t count, size_t *groups)
{
    struct arena scratch = {0};
    struct names seen = {.arena = &scratch};
    struct buffer key = {0};
    uint16_t *values = NULL;
    size_t own = place_of(relations, column);
    bool follows = true;
    *groups = 0;
    for (size_t r = 0; follows && r < relations->row_count; r++) {
        const uint16_t *row = relations->rows[r].values;
        buffer_truncate(&key, 0);
        for (size_t i = 0; i < count; i++)
            buffer_printf(&key, "%x,", row[place_of(relations, causes[i])]);
        size_t group = names_add(&seen, buffer_text(&key));
        if (group == *groups)
            *ARENA_PUSH(&scratch, values, *groups) = row[own];
        follows = values && values[group] == row[own];
    }
    buffer_release(&key);
    arena_release(&scratch);
    return follows;
}

bool relations_is_uneven(const struct relations *relations, const struct column *column, const struct column *factor)
{
    size_t a = place_of(relations, column), b = place_of(relations, factor);
    size_t height = column->values.count + 1, width = factor->values.count + 1;
    double *counts = memory_new(height * width + height + width, sizeof *counts), total = 0, sum = 0;
    double *across = counts + height * width, *down = across + height;
    for (const struct relation_row *row = relations->rows; row < relations->rows + relations->row_count; row++) {
        counts[row->values[a] * width + row->values[b]] += (double)row->uses;
        across[row->values[a]] += (double)row->uses;
        down[row->values[b]] += (double)row->uses;
        total += (double)row->uses;
    }
    for (size_t i = 0; i < height * width; i++)
        if (counts[i] > 0)
            sum += counts[i] * counts[i] / (across[i / width] * down[i % width]);
    double values = (double)column->values.count + (across[height - 1] > 0), levels = (double)factor->values.count;
    /* Many values cannot be spread evenly over few rows, which is allowed for unless one column gives the other. */
    double most = fmin(values, levels) - 1, by_chance = (values - 1) * (levels - 1) / total;
    free(counts);
    return most > 0 && (sum - 1 > most - 1e-9 || sum - 1 - (most > 1 ? by_chance : 0) > UNEVEN * UNEVEN * most);
}
