#include "experiments/report/evidence_tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/text.h"
#include "base/units.h"
#include "base/word_list.h"
#include "experiments/report/selection.h"

enum {
    MAX_SETTINGS = 2000,
    MAX_IN_A_CELL = 3, /* values of one setting that get a row each */
    MAX_IN_A_RUN = 64,
};

struct count {
    size_t trials, readings;
    int64_t last_trial;
};

/* One setting in one cell. */
struct seen {
    size_t setting, cell;
    struct count all, each[MAX_IN_A_CELL];
    const char *values[MAX_IN_A_CELL];
    size_t value_count; /* one more than there is room for, if there were more */
    double least, most; /* NAN unless all were numbers */
};

/* A reading but for its value. */
struct setting_seen {
    struct store_evidence reading;
    struct seen **cells;
    size_t cell_count;
};

struct cell_seen {
    uint16_t *levels;
    bool worked; /* a failed trial stops short of some readings */
    struct seen **settings;
    size_t setting_count;
};

struct evidence_tally {
    const struct writeup *writeup;
    struct names keys, cell_names;
    struct buffer key;
    struct setting_seen *settings;
    struct cell_seen *cells;
    size_t setting_count, cell_count, left_out;
};

/* ---- Counting ---- */

static const char *keep(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

/* NAMES_NONE once there are too many. */
static size_t find_setting(struct evidence_tally *tally, const struct store_evidence *reading)
{
    struct arena *arena = tally->writeup->arena;
    const char *parts[] = {reading->host, reading->setting, reading->wanted, reading->status};
    buffer_truncate(&tally->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_text(&tally->key, parts[i] ? parts[i] : "");
        buffer_add_char(&tally->key, '\1');
    }
    size_t index = tally->setting_count < MAX_SETTINGS ? names_add(&tally->keys, tally->key.data)
                                                       : names_find(&tally->keys, tally->key.data);
    if (index == tally->setting_count)
        *ARENA_PUSH(arena, tally->settings, tally->setting_count) = (struct setting_seen){
            .reading = {keep(arena, reading->host), keep(arena, reading->phase), keep(arena, reading->setting),
                        keep(arena, reading->wanted), NULL, keep(arena, reading->status)}};
    return index;
}

static struct seen *find_seen(struct evidence_tally *tally, size_t cell, size_t setting)
{
    struct arena *arena = tally->writeup->arena;
    struct cell_seen *of_cell = &tally->cells[cell];
    for (size_t i = 0; i < of_cell->setting_count; i++)
        if (of_cell->settings[i]->setting == setting)
            return of_cell->settings[i];
    struct seen *seen = ARENA_NEW(arena, struct seen, 1);
    *seen = (struct seen){setting, cell, .least = INFINITY, .most = -INFINITY};
    *ARENA_PUSH(arena, of_cell->settings, of_cell->setting_count) = seen;
    *ARENA_PUSH(arena, tally->settings[setting].cells, tally->settings[setting].cell_count) = seen;
    return seen;
}

static void count_reading(struct count *count, int64_t trial)
{
    count->trials += count->readings++ == 0 || count->last_trial != trial;
    count->last_trial = trial;
}

static void add_value(struct seen *seen, const char *value, int64_t trial, struct arena *arena)
{
    double number;
    bool numeric = value && units_parse_number(value, &number) && !isnan(seen->least);
    seen->least = numeric ? fmin(seen->least, number) : NAN;
    seen->most = numeric ? fmax(seen->most, number) : NAN;
    count_reading(&seen->all, trial);
    size_t i = 0;
    while (i < seen->value_count && i < MAX_IN_A_CELL && !text_equal(seen->values[i], value))
        i++;
    if (i == seen->value_count && i < MAX_IN_A_CELL)
        seen->values[i] = keep(arena, value);
    seen->value_count += i == seen->value_count;
    if (i < MAX_IN_A_CELL)
        count_reading(&seen->each[i], trial);
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct evidence_tally *tally = context;
    struct arena *arena = tally->writeup->arena;
    size_t cell = names_add(&tally->cell_names, trial->cell);
    if (cell == tally->cell_count)
        *ARENA_PUSH(arena, tally->cells, tally->cell_count) = (struct cell_seen){
            .levels = arena_copy(arena, trial->levels, tally->writeup->record->factor_count * sizeof *trial->levels)};
    tally->cells[cell].worked |= !trial->cause;
    for (size_t i = 0; i < trial->evidence_count; i++) {
        size_t setting = find_setting(tally, &trial->evidence[i]);
        if (setting == NAMES_NONE)
            tally->left_out++;
        else
            add_value(find_seen(tally, cell, setting), trial->evidence[i].observed, trial->id, arena);
    }
    return true;
}

bool evidence_tally_read(const struct writeup *writeup, struct evidence_tally **tally, struct error *err)
{
    struct arena *arena = writeup->arena;
    const struct record *record = writeup->record;
    *tally = ARENA_NEW(arena, struct evidence_tally, 1);
    **tally = (struct evidence_tally){writeup, .keys = {.arena = arena}, .cell_names = {.arena = arena}};
    bool ok =
        !record->run || record->each_trial(record, &(struct record_query){.evidence = true}, add_trial, *tally, err);
    buffer_release(&(*tally)->key);
    return ok;
}

/* ---- Naming the cells of a row ---- */

struct cell_group {
    const struct evidence_tally *tally;
    bool *members; /* for each cell */
    bool **levels; /* for each factor, those that a member has; NULL where the factor does not tell them apart */
    size_t count, first;
};

/* Whether the levels pick no other cell that worked. */
static bool picks_only_members(const struct cell_group *group)
{
    const struct evidence_tally *tally = group->tally;
    for (size_t cell = 0; cell < tally->cell_count; cell++) {
        bool picked = tally->cells[cell].worked && !group->members[cell];
        for (size_t f = 0; picked && f < tally->writeup->record->factor_count; f++)
            picked = !group->levels[f] || group->levels[f][tally->cells[cell].levels[f]];
        if (picked)
            return false;
    }
    return true;
}

static const char *condition_of(struct cell_group *group, struct arena *scratch)
{
    const struct record *record = group->tally->writeup->record;
    struct word_list terms = {0};
    for (size_t f = 0; f < record->factor_count; f++) {
        const struct factor *factor = &record->factors[f];
        bool *levels = group->levels[f];
        group->levels[f] = NULL;
        if (picks_only_members(group))
            continue;
        group->levels[f] = levels;
        struct word_list names = {0};
        for (size_t i = 0; i < factor->level_count; i++)
            if (levels[i])
                words_add(scratch, &names, "%s", factor->levels[i]);
        words_add(scratch, &terms, "%s=%s", factor->name, text_join(scratch, names.items, names.count, " or "));
    }
    return terms.count ? text_join(group->tally->writeup->arena, terms.items, terms.count, ", ") : "all";
}

static bool has_value(const struct seen *seen, const char *value, struct count *count)
{
    for (size_t i = 0; i < seen->value_count && i < MAX_IN_A_CELL; i++) {
        if (text_equal(seen->values[i] ? seen->values[i] : "", value)) {
            *count = seen->each[i];
            return true;
        }
    }
    return false;
}

/* The row of one VALUE, or with NULL that of all the setting's. */
static struct evidence_row row_over_cells(const struct evidence_tally *tally, const struct setting_seen *setting,
                                          const char *value)
{
    const struct writeup *writeup = tally->writeup;
    const struct record *record = writeup->record;
    struct arena scratch = {0};
    struct cell_group group = {tally, ARENA_NEW(&scratch, bool, tally->cell_count),
                               .levels = ARENA_NEW(&scratch, bool *, record->factor_count)};
    for (size_t f = 0; f < record->factor_count; f++)
        group.levels[f] = ARENA_NEW(&scratch, bool, record->factors[f].level_count);
    struct evidence_row row = {.reading = setting->reading};
    row.reading.observed = value;
    for (size_t i = 0; i < setting->cell_count; i++) {
        const struct seen *seen = setting->cells[i];
        struct count count = seen->all;
        if (value && !has_value(seen, value, &count))
            continue;
        row.trials += count.trials;
        row.readings += count.readings;
        group.first = group.count++ ? group.first : seen->cell;
        group.members[seen->cell] = true;
        for (size_t f = 0; f < record->factor_count; f++)
            group.levels[f][tally->cells[seen->cell].levels[f]] = true;
    }
    row.cells = picks_only_members(&group) ? condition_of(&group, &scratch)
                                           : arena_printf(writeup->arena, "%zu cells, such as %s", group.count,
                                                          selection_name(writeup, tally->cells[group.first].levels));
    arena_release(&scratch);
    return row;
}

/* ---- Rows ---- */

static const char *range_text(struct arena *arena, double least, double most, const char *example)
{
    if (isnan(least))
        return arena_printf(arena, "various, such as %s", example ? example : "nothing");
    return arena_printf(arena, "%s to %s", digits_plain(least).value, digits_plain(most).value);
}

/* A number that nobody asked for, and that moves. */
static bool is_counter(const struct store_evidence *reading, double least, bool moves)
{
    return !reading->wanted && !isnan(least) && moves;
}

static bool was_asked_for(const struct store_evidence *reading)
{
    return reading->wanted || text_ends(reading->setting, EVIDENCE_NOT_SET);
}

static int asked_first(const void *left, const void *right)
{
    const struct store_evidence *a = &((const struct evidence_row *)left)->reading;
    const struct store_evidence *b = &((const struct evidence_row *)right)->reading;
    const char *texts[][2] = {{a->host, b->host},
                              {a->setting, b->setting},
                              {a->wanted, b->wanted},
                              {a->observed, b->observed},
                              {a->status, b->status}};
    int order = was_asked_for(b) - was_asked_for(a);
    for (size_t i = 0; !order && i < COUNT_OF(texts); i++)
        order = strverscmp(texts[i][0] ? texts[i][0] : "", texts[i][1] ? texts[i][1] : "");
    return order;
}

static struct evidence_rows sorted(struct evidence_rows rows)
{
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, asked_first);
    return rows;
}

static void add_rows_of(const struct evidence_tally *tally, const struct setting_seen *setting,
                        struct evidence_rows *rows)
{
    struct arena *arena = tally->writeup->arena;
    struct names values = {.arena = arena};
    double least = INFINITY, most = -INFINITY;
    size_t most_in_a_cell = 0;
    for (size_t c = 0; c < setting->cell_count; c++) {
        const struct seen *seen = setting->cells[c];
        for (size_t i = 0; i < seen->value_count && i < MAX_IN_A_CELL; i++)
            names_add(&values, seen->values[i] ? seen->values[i] : "");
        least = isnan(least) || isnan(seen->least) ? NAN : fmin(least, seen->least);
        most = fmax(most, seen->most);
        most_in_a_cell = seen->value_count > most_in_a_cell ? seen->value_count : most_in_a_cell;
    }
    if (most_in_a_cell > MAX_IN_A_CELL || values.count > MAX_IN_A_RUN ||
        is_counter(&setting->reading, least, most_in_a_cell > 1 || values.count > MAX_IN_A_CELL)) {
        struct evidence_row row = row_over_cells(tally, setting, NULL);
        row.reading.observed = range_text(arena, least, most, setting->cells[0]->values[0]);
        *ARENA_PUSH(arena, rows->items, rows->count) = row;
        return;
    }
    for (size_t i = 0; i < values.count; i++)
        *ARENA_PUSH(arena, rows->items, rows->count) = row_over_cells(tally, setting, values.texts[i]);
}

struct evidence_rows evidence_of_run(const struct evidence_tally *tally)
{
    struct evidence_rows rows = {.left_out = tally->left_out};
    for (size_t i = 0; i < tally->setting_count; i++)
        add_rows_of(tally, &tally->settings[i], &rows);
    return sorted(rows);
}

static bool has_row_of(struct evidence_rows rows, const struct store_evidence *tuning)
{
    for (const struct evidence_row *row = rows.items; row < rows.items + rows.count; row++)
        if (text_equal(row->reading.host, tuning->host) && text_starts(row->reading.setting, tuning->setting) &&
            text_starts(EVIDENCE_NOT_SET, row->reading.setting + strlen(tuning->setting)))
            return true;
    return false;
}

static void add_tunings_of_others(const struct evidence_tally *tally, struct evidence_rows *rows, struct arena *arena)
{
    for (size_t i = 0; i < tally->setting_count; i++) {
        const struct store_evidence *tuning = &tally->settings[i].reading;
        if (text_equal(tuning->phase, "before") && !has_row_of(*rows, tuning))
            *ARENA_PUSH(arena, rows->items, rows->count) = (struct evidence_row){
                .reading = {.host = tuning->host,
                            .setting = arena_printf(arena, "%s" EVIDENCE_NOT_SET, tuning->setting),
                            .status = "not read"}};
    }
}

struct evidence_rows evidence_of_cell(const struct evidence_tally *tally, const char *cell, struct arena *arena)
{
    struct evidence_rows rows = {0};
    size_t index = names_find(&tally->cell_names, cell);
    if (index == NAMES_NONE)
        return rows;
    for (size_t s = 0; s < tally->cells[index].setting_count; s++) {
        const struct seen *seen = tally->cells[index].settings[s];
        struct store_evidence reading = tally->settings[seen->setting].reading;
        bool ranged = seen->value_count > MAX_IN_A_CELL || is_counter(&reading, seen->least, seen->value_count > 1);
        for (size_t i = 0; i < (ranged ? 1 : seen->value_count); i++) {
            struct count count = ranged ? seen->all : seen->each[i];
            reading.observed = ranged ? range_text(arena, seen->least, seen->most, seen->values[0]) : seen->values[i];
            *ARENA_PUSH(arena, rows.items, rows.count) =
                (struct evidence_row){reading, count.trials, count.readings, NULL};
        }
    }
    if (tally->cells[index].worked)
        add_tunings_of_others(tally, &rows, arena);
    return sorted(rows);
}
