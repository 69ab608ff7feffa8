#include "experiments/report/selection.h"

#include <assert.h>
#include <string.h>

#include "base/cell_name.h"
#include "base/text.h"

struct dataset_term selection_term(const struct record *record, const struct factor *factor, size_t level)
{
    for (size_t f = 0; f < record->factor_count; f++)
        for (size_t i = 0; text_equal(record->factors[f].name, factor->name) && i < record->factors[f].level_count; i++)
            if (text_equal(record->factors[f].levels[i], factor->levels[level]))
                return (struct dataset_term){f, i};
    assert(false); /* a data set's factors and levels come from its record */
    return (struct dataset_term){0};
}

void selection_set(const struct writeup *writeup, struct selection selection, const struct factor *factor, size_t level)
{
    struct dataset_term term = selection_term(writeup->record, factor, level);
    selection.levels[term.factor] = (uint16_t)term.level;
}

void selection_set_any(const struct writeup *writeup, struct selection selection, const struct factor *factor)
{
    selection.levels[selection_term(writeup->record, factor, 0).factor] = SELECTION_ANY;
}

struct selection selection_of_levels(const struct writeup *writeup, const struct analysis *part, const uint16_t *own,
                                     const char *name)
{
    const struct record *record = writeup->record;
    struct selection selection = {name, ARENA_NEW(writeup->arena, uint16_t, record->factor_count)};
    for (size_t f = 0; f < record->factor_count; f++)
        selection.levels[f] = SELECTION_ANY;
    for (size_t f = 0; f < part->data->factor_count; f++)
        selection_set(writeup, selection, &part->data->factors[f], own[f]);
    for (size_t i = 0; i < part->context_count; i++)
        selection_set(writeup, selection, &writeup->analyses->data->factors[part->context[i].factor],
                      part->context[i].level);
    return selection;
}

struct selection selection_named(const struct writeup *writeup, const struct analysis *part, const uint16_t *own)
{
    struct selection selection = selection_of_levels(writeup, part, own, NULL);
    selection.name = selection_name(writeup, selection.levels);
    return selection;
}

struct selection selection_of_set(const struct writeup *writeup, const struct analysis *part, uint64_t set,
                                  const char *name)
{
    uint16_t own[DATASET_MAX_FACTORS];
    analysis_levels(part, set, own);
    return selection_of_levels(writeup, part, own, name);
}

struct selection selection_of_change(const struct writeup *writeup, const struct analysis *part,
                                     const struct change *change)
{
    struct selection selection = selection_of_set(writeup, part, 0, change->name);
    for (size_t f = 0; f < part->data->factor_count; f++)
        selection_set_any(writeup, selection, &part->data->factors[f]);
    selection_set(writeup, selection, &part->data->factors[change->factor], change->level);
    return selection;
}

const char *selection_pattern(const struct writeup *writeup, struct selection selection)
{
    struct buffer pattern = {0};
    for (size_t f = 0; f < writeup->record->factor_count; f++) {
        if (selection.levels[f] == SELECTION_ANY)
            buffer_printf(&pattern, "%s*", f ? "." : "");
        else
            buffer_printf(&pattern, "%s%u", f ? "." : "", (unsigned)selection.levels[f]);
    }
    return buffer_finish(&pattern, writeup->arena);
}

void selection_link_row(const struct writeup *writeup, struct table *table, struct selection cell)
{
    if (writeup->traceable)
        table_link_row(table, (struct table_link){selection_name(writeup, cell.levels),
                                                  .cells = selection_pattern(writeup, cell)});
}

static bool find_advised(const struct writeup *writeup, bool best, struct selection *out, struct error *err)
{
    const struct analysis *part = writeup->analyses->parts;
    if (best && !part->confirmed)
        return error_input(err,
                           "--cell: only a finished search has a `best` cell; give `recommended`, or name the levels");
    if (!best && !part->recommended)
        return error_input(err,
                           "--cell: %s recommends no cell, as its trials cannot tell a gain from noise; "
                           "measure more rounds, or name the levels",
                           writeup->analyses->data->title);
    *out = selection_named(writeup, part, best ? part->confirmed->levels : part->recommended->cell.levels);
    return true;
}

/* Compares spellings, so that there is nothing to decode. */
static bool find_term(const struct writeup *writeup, const char *text, struct dataset_term *term, struct error *err)
{
    const struct record *record = writeup->record;
    struct spelling spelling = {.typed = text};
    for (term->factor = 0; term->factor < record->factor_count; term->factor++) {
        const struct factor *factor = &record->factors[term->factor];
        for (term->level = 0; term->level < factor->level_count; term->level++) {
            struct buffer encoded = {0};
            cell_name_add(&encoded, factor->name, factor->levels[term->level]);
            const char *name = buffer_finish(&encoded, writeup->arena);
            const char *plain = arena_printf(writeup->arena, "%s=%s", factor->name, factor->levels[term->level]);
            if (text_equal(text, name) || text_equal(text, plain))
                return true;
            spelling_offer(&spelling, name);
        }
    }
    return error_input(err, "--cell: '%s' is not one of this source's FACTOR=LEVEL%s", text,
                       spelling_hint(&spelling, writeup->arena));
}

bool selection_parse(const struct writeup *writeup, const char *text, struct selection *out, struct error *err)
{
    if (text_equal(text, SELECTION_RECOMMENDED) || text_equal(text, SELECTION_BEST))
        return find_advised(writeup, text_equal(text, SELECTION_BEST), out, err);
    uint16_t *levels = ARENA_NEW(writeup->arena, uint16_t, writeup->record->factor_count);
    bool *given = ARENA_NEW(writeup->arena, bool, writeup->record->factor_count);
    for (char **piece = text_split(writeup->arena, text_equal(text, "baseline") ? "" : text, ",", NULL); *piece;
         piece++) {
        struct dataset_term term;
        if (!find_term(writeup, text_trim(*piece), &term, err))
            return false;
        if (given[term.factor])
            return error_input(err, "--cell: '%s' names %s twice", text, writeup->record->factors[term.factor].name);
        given[term.factor] = true;
        levels[term.factor] = (uint16_t)term.level;
    }
    *out = (struct selection){selection_name(writeup, levels), levels};
    return true;
}

bool selection_matches(const struct record *record, struct selection selection, const uint16_t *levels)
{
    for (size_t f = 0; f < record->factor_count; f++)
        if (selection.levels[f] != SELECTION_ANY && selection.levels[f] != levels[f])
            return false;
    return true;
}

const char *selection_name(const struct writeup *writeup, const uint16_t *levels)
{
    const struct record *record = writeup->record;
    struct buffer name = {0};
    for (size_t f = 0; f < record->factor_count; f++)
        if (levels[f] != 0 && levels[f] != SELECTION_ANY)
            cell_name_add(&name, record->factors[f].name, record->factors[f].levels[levels[f]]);
    return name.length ? buffer_finish(&name, writeup->arena) : "baseline";
}

struct selection selection_of_cell(const struct writeup *writeup, size_t cell)
{
    const struct dataset *data = writeup->analyses->data;
    return selection_named(writeup, &(struct analysis){.data = data}, data->cells[cell].levels);
}

static size_t find_cell(const struct writeup *writeup, struct selection selection)
{
    const struct dataset *data = writeup->analyses->data;
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t f = 0; f < data->factor_count; f++) {
        size_t own = selection_term(writeup->record, &data->factors[f], 0).factor, level = selection.levels[own];
        const char *name = writeup->record->factors[own].levels[level == SELECTION_ANY ? 0 : level];
        levels[f] = (uint16_t)dataset_find_level(&data->factors[f], name);
    }
    return dataset_find_cell(data, levels);
}

const char *selection_full_name(const struct writeup *writeup, struct selection selection)
{
    const struct record *record = writeup->record;
    struct buffer name = {0};
    for (size_t f = 0; f < record->factor_count; f++)
        if (selection.levels[f] != SELECTION_ANY)
            cell_name_add(&name, record->factors[f].name, record->factors[f].levels[selection.levels[f]]);
    return buffer_finish(&name, writeup->arena);
}

bool selection_parse_cell(const struct writeup *writeup, const char *text, size_t *cell, struct error *err)
{
    struct selection selection;
    if (!selection_parse(writeup, text, &selection, err))
        return false;
    *cell = find_cell(writeup, selection);
    return *cell != DATASET_NONE ||
           error_input(err, "%s has no trial of %s; `perfexp show` lists the cells that --cell can name",
                       writeup->record->source, selection.name);
}
