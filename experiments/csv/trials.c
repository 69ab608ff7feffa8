/* Rows as trials. The survey has checked them, so only a file that changed since then can fail here. */
#include <math.h>
#include <string.h>

#include "base/cell_name.h"
#include "base/text.h"
#include "experiments/csv/sheet.h"

struct walk {
    const struct sheet *sheet;
    const struct record *record;
    const char *cell; /* the only one that is wanted, or NULL */
    record_visitor *visit;
    void *context;

    struct buffer cleaned, folded, name, cause, flag_text;
    const char *flags[DATASET_MAX_FLAGS];
    uint16_t levels[DATASET_MAX_FACTORS];
    double *values;
    struct store_metric *metrics;
};

static const char *cleaned(struct walk *walk, const struct sheet_row *row, const struct column *column)
{
    return field_clean(sheet_field(row, column->index), false, &walk->cleaned);
}

static const struct word *word_in(struct walk *walk, const struct sheet_row *row, const struct column *column)
{
    return column ? sheet_word_in(column, row, &walk->cleaned, &walk->folded) : NULL;
}

static bool find_word(struct walk *walk, const struct sheet_row *row, const struct column *column, size_t *index,
                      struct error *err)
{
    const struct word *word = word_in(walk, row, column);
    if (!word)
        return sheet_refuse(walk->sheet, row->number, column->index, err, "the file changed while it was being read");
    *index = (size_t)(word - column->values.words);
    return true;
}

static bool read_cell(struct walk *walk, const struct sheet_row *row, struct record_trial *trial, struct error *err)
{
    buffer_truncate(&walk->name, 0);
    for (size_t i = 0; i < walk->record->factor_count; i++) {
        const struct column *column = walk->sheet->factors[i];
        size_t word;
        if (!find_word(walk, row, column, &word, err))
            return false;
        walk->levels[i] = sheet_level_of(column, word);
        cell_name_add(&walk->name, column->name, column->values.words[word].text);
    }
    trial->levels = walk->levels;
    trial->cell = buffer_text(&walk->name);
    return true;
}

/* Rounds count from 1. Those with names, such as dates, are numbered as they come. */
static bool read_round(struct walk *walk, const struct sheet_row *row, size_t *round, struct error *err)
{
    const struct column *column = walk->sheet->round;
    if (!column)
        return true;
    struct numeral numeral = numeral_read(cleaned(walk, row, column));
    double number = numeral_value(&numeral, numeral.mark);
    if (column->counts && number >= 0 && number < UINT32_MAX) {
        *round = (size_t)number + column->has_zero;
        return true;
    }
    bool found = find_word(walk, row, column, round, err);
    ++*round;
    return found;
}

static const char *marked_failure(struct walk *walk, const struct sheet_row *row)
{
    for (size_t i = 0; i < walk->sheet->outcome_count; i++) {
        const struct word *word = word_in(walk, row, walk->sheet->outcomes[i]);
        if (!word || !word->fails)
            continue;
        buffer_truncate(&walk->cause, 0);
        buffer_printf(&walk->cause, "%s is %s", walk->sheet->outcomes[i]->name, word->text);
        return walk->cause.data;
    }
    return NULL;
}

static double read_value(struct walk *walk, const struct sheet_row *row, const struct column *column)
{
    struct numeral numeral = numeral_read(cleaned(walk, row, column));
    double value = numeral_value(&numeral, column->decimal);
    const struct word *unit = word_in(walk, row, column->units);
    return !unit ? value : unit->inverse ? (value != 0 ? unit->scale / value : NAN) : unit->scale * value;
}

static void read_flags(struct walk *walk, const struct sheet_row *row, struct record_trial *trial)
{
    const struct word *boot = word_in(walk, row, walk->sheet->boot);
    trial->boot = boot ? 1 + (size_t)(boot - walk->sheet->boot->values.words) : 0;
    trial->flags = walk->flags;
    if (!walk->sheet->flags)
        return;
    buffer_truncate(&walk->flag_text, 0);
    buffer_printf(&walk->flag_text, "%s ", cleaned(walk, row, walk->sheet->flags));
    char *rest, *flag = strtok_r(walk->flag_text.data, " ", &rest);
    for (; flag && trial->flag_count < DATASET_MAX_FLAGS; flag = strtok_r(NULL, " ", &rest))
        walk->flags[trial->flag_count++] = flag;
}

static void read_metrics(struct walk *walk, const struct sheet_row *row, struct record_trial *trial)
{
    trial->cause = marked_failure(walk, row);
    for (size_t i = 0; i < walk->record->metric_count; i++) {
        const struct column *column = walk->sheet->metrics[i];
        walk->values[i] = trial->cause ? NAN : read_value(walk, row, column);
        if (!isnan(walk->values[i]))
            walk->metrics[trial->metric_count++] = (struct store_metric){column->name, walk->values[i], false};
    }
    trial->metrics = walk->metrics;
    trial->values = walk->values;
    if (trial->metric_count == 0 && !trial->cause) {
        const char *stated = walk->sheet->cause ? cleaned(walk, row, walk->sheet->cause) : "";
        trial->cause = *stated ? stated : "the file has no number for it";
    }
}

static bool visit_row(void *context, const struct sheet_row *row, struct error *err)
{
    struct walk *walk = context;
    if (sheet_row_kind(walk->sheet, row) != ROW_TRIAL)
        return true;
    struct record_trial trial = {.id = (int64_t)row->number, .testbed = ""};
    if (!read_cell(walk, row, &trial, err) || !read_round(walk, row, &trial.round, err))
        return false;
    if (walk->cell && !text_equal(walk->cell, trial.cell))
        return true;
    read_flags(walk, row, &trial);
    read_metrics(walk, row, &trial);
    return walk->visit(walk->context, &trial, err);
}

bool sheet_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                      void *context, struct error *err)
{
    if (query->purpose != STORE_MEASURE)
        return true;
    struct arena arena = {0};
    struct walk walk = {
        .sheet = record->reader, .record = record, .cell = query->cell, .visit = visit, .context = context};
    walk.values = ARENA_NEW(&arena, double, record->metric_count);
    walk.metrics = ARENA_NEW(&arena, struct store_metric, record->metric_count);
    bool ok = sheet_each_row(&walk.sheet->file, visit_row, &walk, err);
    buffer_release(&walk.cleaned);
    buffer_release(&walk.folded);
    buffer_release(&walk.name);
    buffer_release(&walk.cause);
    buffer_release(&walk.flag_text);
    arena_release(&arena);
    return ok;
}
