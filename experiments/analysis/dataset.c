#include "experiments/analysis/dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"

struct dataset *dataset_new(struct arena *arena, const char *title)
{
    struct dataset *data = ARENA_NEW(arena, struct dataset, 1);
    data->arena = arena;
    data->title = title;
    data->settings = (struct dataset_settings){.margin = 0.05, .alpha = 0.05};
    return data;
}

/* The slot that holds the cell's index plus 1, or the empty one where it belongs. */
static uint32_t *slot_of(const struct dataset *data, const uint16_t *levels)
{
    uint64_t hash = 0;
    for (size_t f = 0; f < data->factor_count; f++)
        hash = (hash + levels[f] + 1) * 0x9e3779b97f4a7c15U;
    for (size_t at = hash >> 32;; at++) {
        uint32_t *slot = &data->slots[at & (data->slot_count - 1)];
        if (!*slot || !data->factor_count ||
            memcmp(data->cells[*slot - 1].levels, levels, data->factor_count * sizeof *levels) == 0)
            return slot;
    }
}

static void grow_slots(struct dataset *data)
{
    data->slot_count = data->slot_count ? 2 * data->slot_count : 64;
    data->slots = ARENA_NEW(data->arena, uint32_t, data->slot_count);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        *slot_of(data, data->cells[cell].levels) = (uint32_t)cell + 1;
}

size_t dataset_add_cell(struct dataset *data, const uint16_t *levels)
{
    if (2 * data->cell_count >= data->slot_count)
        grow_slots(data);
    uint32_t *slot = slot_of(data, levels);
    if (!*slot) {
        uint16_t *copy = ARENA_NEW(data->arena, uint16_t, data->factor_count);
        for (size_t f = 0; f < data->factor_count; f++)
            copy[f] = levels[f];
        *ARENA_PUSH(data->arena, data->cells, data->cell_count) = (struct dataset_cell){.levels = copy};
        *slot = (uint32_t)data->cell_count;
    }
    return *slot - 1;
}

void dataset_add_row(struct dataset *data, struct dataset_row row, const double *values)
{
    for (size_t m = 0; m < data->metric_count; m++) {
        struct dataset_metric *metric = &data->metrics[m];
        metric->values = arena_grow_freeing(data->arena, metric->values, data->row_count, sizeof *metric->values);
        metric->values[data->row_count] = values ? values[m] : NAN;
    }
    data->rows = arena_grow_freeing(data->arena, data->rows, data->row_count, sizeof *data->rows);
    data->rows[data->row_count++] = row;
}

void dataset_copy_rows(struct dataset *data, const struct dataset *source, const size_t *cells,
                       const double *const *columns)
{
    double *values = memory_new(data->metric_count, sizeof *values);
    for (size_t r = 0; r < source->row_count; r++) {
        struct dataset_row row = source->rows[r];
        if (cells[row.cell] == DATASET_NONE)
            continue;
        row.cell = (uint32_t)cells[row.cell];
        for (size_t m = 0; m < data->metric_count; m++)
            values[m] = columns[m][r];
        dataset_add_row(data, row, values);
    }
    free(values);
}

void dataset_require(struct dataset *data, size_t factor, struct dataset_term needed)
{
    for (size_t level = 0; level < data->factors[factor].level_count; level++) {
        for (size_t other = 0; other < data->factors[needed.factor].level_count; other++) {
            if (level == data->factors[factor].baseline || other == needed.level)
                continue;
            struct dataset_term *terms = ARENA_NEW(data->arena, struct dataset_term, 2);
            terms[0] = (struct dataset_term){factor, level};
            terms[1] = (struct dataset_term){needed.factor, other};
            *ARENA_PUSH(data->arena, data->exclusions, data->exclusion_count) = (struct dataset_exclusion){terms, 2};
        }
    }
}

struct dataset_note *dataset_note(struct dataset *data, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct dataset_note *note = ARENA_PUSH(data->arena, data->notes, data->note_count);
    *note = (struct dataset_note){.code = code, .text = arena_vprintf(data->arena, format, arguments)};
    va_end(arguments);
    return note;
}

uint32_t dataset_flag(struct dataset *data, const char *name)
{
    size_t flag = 0;
    while (flag < data->flag_count && !text_equal(data->flags[flag], name))
        flag++;
    if (flag == DATASET_MAX_FLAGS)
        return 0;
    if (flag == data->flag_count)
        *ARENA_PUSH(data->arena, data->flags, data->flag_count) = arena_text(data->arena, name);
    return UINT32_C(1) << flag;
}

bool dataset_row_worked(const struct dataset *data, size_t row)
{
    for (size_t m = 0; m < data->metric_count; m++)
        if (isfinite(data->metrics[m].values[row]))
            return true;
    return false;
}

double dataset_geometric_mean(const struct dataset *data, size_t row)
{
    double sum = 0;
    for (size_t m = 0; m < data->metric_count; m++)
        sum += log(data->metrics[m].values[row]);
    return exp(sum / (double)data->metric_count);
}

double dataset_margin(struct dataset_settings settings, double reference)
{
    return settings.linear ? settings.margin * reference : log1p(settings.margin);
}

size_t dataset_find_cell(const struct dataset *data, const uint16_t *levels)
{
    uint32_t found = data->slot_count ? *slot_of(data, levels) : 0;
    return found ? found - 1 : DATASET_NONE;
}

bool dataset_has_level(const struct dataset *data, struct dataset_term term)
{
    for (size_t cell = 0; cell < data->cell_count; cell++)
        if (data->cells[cell].levels[term.factor] == term.level)
            return true;
    return false;
}

size_t dataset_find_factor(const struct dataset *data, const char *name)
{
    for (size_t f = 0; f < data->factor_count; f++)
        if (text_equal(data->factors[f].name, name))
            return f;
    return DATASET_NONE;
}

size_t dataset_find_level(const struct factor *factor, const char *name)
{
    for (size_t level = 0; level < factor->level_count; level++)
        if (text_equal(factor->levels[level], name))
            return level;
    return DATASET_NONE;
}

size_t dataset_find_metric(const struct dataset *data, const char *name)
{
    for (size_t m = 0; m < data->metric_count; m++)
        if (text_equal(data->metrics[m].name, name))
            return m;
    return DATASET_NONE;
}

size_t dataset_typed_level(const struct factor *factor, const char *name)
{
    size_t found = dataset_find_level(factor, name);
    for (size_t level = 0; found == DATASET_NONE && level < factor->level_count; level++)
        if (strcasecmp(factor->levels[level], name) == 0)
            found = level;
    return found;
}

bool dataset_typed_factor(const struct dataset *data, const char *name, size_t *factor, struct error *err)
{
    *factor = dataset_find_factor(data, name);
    struct spelling spelling = {.typed = name};
    const char *names[DATASET_MAX_FACTORS] = {0};
    for (size_t f = 0; f < data->factor_count; f++) {
        names[f] = data->factors[f].name;
        spelling_offer(&spelling, names[f]);
        if (*factor == DATASET_NONE && strcasecmp(names[f], name) == 0)
            *factor = f;
    }
    if (*factor != DATASET_NONE)
        return true;
    if (spelling.best)
        return error_input(err, "unknown factor '%s'%s", name, spelling_hint(&spelling, data->arena));
    return error_input(err, "unknown factor '%s'; %s has %s", name, data->title,
                       data->factor_count ? text_join(data->arena, names, data->factor_count, ", ") : "none");
}

bool dataset_excluded(const struct dataset_exclusion *exclusions, size_t count, const uint16_t *levels)
{
    for (size_t i = 0; i < count; i++) {
        const struct dataset_exclusion *exclusion = &exclusions[i];
        size_t held = 0;
        while (held < exclusion->term_count && levels[exclusion->terms[held].factor] == exclusion->terms[held].level)
            held++;
        if (held == exclusion->term_count)
            return true;
    }
    return false;
}

bool dataset_next_levels(const struct dataset *data, uint16_t *levels)
{
    size_t f = 0;
    while (f < data->factor_count && ++levels[f] == data->factors[f].level_count)
        levels[f++] = 0;
    return f < data->factor_count;
}

double dataset_combinations(const struct dataset *data)
{
    double count = 1;
    for (size_t f = 0; f < data->factor_count; f++)
        count *= (double)data->factors[f].level_count;
    return count;
}

bool dataset_is_full(const struct dataset *data)
{
    enum {
        MAX_TRIED = 1 << 20
    }; /* no full design has more */
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t tried = 0; tried < MAX_TRIED; tried++) {
        if (dataset_find_cell(data, levels) == DATASET_NONE &&
            !dataset_excluded(data->exclusions, data->exclusion_count, levels))
            return false;
        if (!dataset_next_levels(data, levels))
            return true;
    }
    return false;
}

size_t dataset_count_changes(const struct dataset *data, const uint16_t *levels)
{
    size_t changes = 0;
    for (size_t f = 0; f < data->factor_count; f++)
        changes += levels[f] != data->factors[f].baseline;
    return changes;
}

size_t dataset_nearest_to_baseline(const struct dataset *data, const bool *usable)
{
    size_t nearest = DATASET_NONE, fewest = SIZE_MAX;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        size_t changes = dataset_count_changes(data, data->cells[cell].levels);
        if (usable[cell] && changes < fewest) {
            nearest = cell;
            fewest = changes;
        }
    }
    return nearest;
}

struct dataset_metric dataset_metric_of(const char *name, struct metric_kind kind)
{
    return (struct dataset_metric){.name = name,
                                   .lower_is_better = metric_kind_lower_is_better(kind),
                                   .kind = kind,
                                   .better_guessed = kind.sort == METRIC_UNKNOWN};
}

void dataset_set_better(struct dataset_metric *metric, bool lower)
{
    metric->lower_is_better = lower;
    metric->better_guessed = metric->undirected = false;
}

bool dataset_is_pattern(const char *metric)
{
    return strpbrk(metric, "*?") != NULL;
}

/* Not fnmatch, since a column's name may well hold brackets: "latency [ms]". */
bool dataset_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == '?' || *pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

int dataset_switch_state(const char *level)
{
    bool on = *level == '1';
    bool is_digit = (on || *level == '0') && (!level[1] || text_equal(level + 1, ".0"));
    return !is_digit && !units_parse_switch(level, &on) ? 0 : on ? 1 : -1;
}
