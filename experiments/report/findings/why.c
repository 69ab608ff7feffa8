/* Finding what `why` says. */
#include "experiments/report/findings/why.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/report/curves/means.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/profiles/views.h"
#include "experiments/report/selection.h"

enum {
    MAX_FUNCTIONS = 10
};

/* ---- Each cell's limit ---- */

/* A cell's evidence is that of one real trial: of those that had its limit, the nearest to its mean. */
struct typical_trials {
    struct arena *arena;
    const struct dataset *data;
    const struct bottleneck_rules *rules;
    struct why_cell *cells;
    double *distances;
};

static void take_if_typical(void *context, size_t r, const struct record_trial *trial)
{
    struct typical_trials *all = context;
    const struct dataset_row *row = &all->data->rows[r];
    struct why_cell *cell = &all->cells[row->cell];
    cell->trials += row->bottleneck != NULL;
    if (!text_equal(row->bottleneck, cell->limit))
        return;
    double distance = fabs(all->data->metrics->values[r] - cell->mean.value);
    if (cell->agreeing++ && !(distance < all->distances[row->cell]))
        return;
    all->distances[row->cell] = distance;
    cell->evidence = bottleneck_find(all->rules, trial->values, all->arena).evidence;
}

static const char *disagreement(struct arena *arena, const struct dataset *data, size_t cell)
{
    struct names names = {.arena = arena};
    struct word_list list = {0};
    for (size_t r = 0; r < data->row_count; r++)
        if (data->rows[r].cell == cell && data->rows[r].bottleneck &&
            names_add(&names, data->rows[r].bottleneck) == list.count)
            words_add(arena, &list, "%s", data->rows[r].bottleneck);
    return arena_printf(arena, "its trials disagree, between %s", words_join(arena, list, SIZE_MAX));
}

/* One for each of the data set's. */
static bool find_cells(const struct writeup *writeup, struct why_cell **cells, struct error *err)
{
    struct arena *arena = writeup->arena;
    const struct dataset *data = writeup->analyses->data;
    const struct record *record = writeup->record;
    const char **limits = bottleneck_of_cells(data);
    const struct interval *means = means_of_cells(data, data->metrics->values);
    struct typical_trials all = {arena, data, bottleneck_rules(arena, record->metrics, record->metric_count),
                                 *cells = ARENA_NEW(arena, struct why_cell, data->cell_count),
                                 ARENA_NEW(arena, double, data->cell_count)};
    for (size_t i = 0; i < data->cell_count; i++)
        all.cells[i] = (struct why_cell){i, limits[i] ? limits[i] : BOTTLENECK_UNKNOWN, .mean = means[i]};
    if (all.rules && !record_each_row(record, data, (struct record_query){0}, take_if_typical, &all, err))
        return false;
    for (struct why_cell *cell = all.cells; cell < all.cells + data->cell_count; cell++)
        if (!cell->trials)
            cell->evidence = isnan(cell->mean.value) ? "no trial worked" : "its trials have no counters of their hosts";
        else if (2 * cell->agreeing <= cell->trials)
            cell->evidence = disagreement(arena, data, cell->index);
    return true;
}

static int in_level_order(const void *left, const void *right, void *context)
{
    const struct dataset *data = context;
    const uint16_t *a = data->cells[((const struct why_cell *)left)->index].levels;
    const uint16_t *b = data->cells[((const struct why_cell *)right)->index].levels;
    for (size_t f = 0; f < data->factor_count; f++)
        if (a[f] != b[f])
            return a[f] - b[f];
    return 0;
}

/* ---- What is compared ---- */

/* BEFORES is as for movements_find. */
static bool pair_cells(struct why *why, const struct why_cell *cells, size_t *befores, struct error *err)
{
    const struct writeup *writeup = why->writeup;
    for (size_t i = 0, cell; i < writeup->cell_count; i++) {
        if (!selection_parse_cell(writeup, writeup->cells[i], &cell, err))
            return false;
        *ARENA_PUSH(writeup->arena, why->cells, why->cell_count) = cells[cell];
    }
    if (why->cell_count < 2)
        return true;
    why->before_title = selection_of_cell(writeup, why->cells[0].index).name;
    why->after_title = selection_of_cell(writeup, why->cells[1].index).name;
    befores[why->cells[1].index] = why->cells[0].index;
    return why->cells[0].index != why->cells[1].index ||
           error_input(err, "both of --cell are %s; name two different cells", why->after_title);
}

static bool find_change(const struct writeup *writeup, const char *text, struct dataset_term *change, struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    const char *equals = strchr(text, '=');
    if (!dataset_typed_factor(data, arena_copy(writeup->arena, text, strcspn(text, "=")), &change->factor, err))
        return error_wrap(err, "--change");
    const struct factor *factor = &data->factors[change->factor];
    change->level = equals                     ? dataset_typed_level(factor, equals + 1)
                    : factor->level_count == 2 ? 1 - factor->baseline
                                               : DATASET_NONE;
    if (change->level != DATASET_NONE && change->level != factor->baseline)
        return true;
    return error_input(err, "--change cannot be '%s'; give %s=LEVEL, with a level other than the baseline '%s': %s",
                       text, factor->name, factor->levels[factor->baseline],
                       text_join(writeup->arena, factor->levels, factor->level_count, ", "));
}

static bool pair_change(struct why *why, const char *text, const struct why_cell *cells, size_t *befores,
                        struct error *err)
{
    struct arena *arena = why->writeup->arena;
    const struct dataset *data = why->writeup->analyses->data;
    struct dataset_term change;
    if (!find_change(why->writeup, text, &change, err))
        return false;
    const struct factor *factor = &data->factors[change.factor];
    why->before_title = arena_printf(arena, "%s=%s", factor->name, factor->levels[factor->baseline]);
    why->after_title = arena_printf(arena, "%s=%s", factor->name, factor->levels[change.level]);
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        uint16_t levels[DATASET_MAX_FACTORS];
        memcpy(levels, data->cells[cell].levels, data->factor_count * sizeof *levels);
        if (levels[change.factor] != change.level)
            continue;
        levels[change.factor] = (uint16_t)factor->baseline;
        befores[cell] = dataset_find_cell(data, levels);
        for (size_t side = 0; side < 2 && befores[cell] != DATASET_NONE; side++)
            *ARENA_PUSH(arena, why->cells, why->cell_count) = cells[side ? cell : befores[cell]];
    }
    return why->cell_count || error_input(err, "no two cells of %s differ only in %s; compare two with --cell",
                                          data->title, why->after_title);
}

/* Of the first pair of cells that both have a profile. */
static bool compare_functions(struct why *why, const size_t *befores, struct error *err)
{
    const struct writeup *writeup = why->writeup;
    struct profiles profiles;
    if (!profiles_load(writeup, &profiles, err))
        return false;
    for (size_t i = 0; profiles.count && i < why->cell_count; i++) {
        size_t cell = why->cells[i].index;
        if (befores[cell] == DATASET_NONE)
            continue;
        const struct profile *after =
            profiles_find(writeup->record, &profiles, selection_of_cell(writeup, cell).levels);
        const struct profile *before =
            profiles_find(writeup->record, &profiles, selection_of_cell(writeup, befores[cell]).levels);
        struct error unlike;
        if (before && after && profiles_comparable(before, after, &unlike)) {
            functions_compare(&why->functions, &profiles, before, after, MAX_FUNCTIONS);
            break;
        }
    }
    return true;
}

/* ---- Where the limit changes ---- */

static void say_bottleneck_gains(struct why *why, const struct analysis *part, const char *only)
{
    struct arena *arena = why->writeup->arena;
    struct speaker speaker =
        speaker_of(arena, &why->findings, part, part->context_count ? part->label : NULL, SIZE_MAX);
    for (const struct bottleneck_gain *each = part->bottleneck_gains;
         each < part->bottleneck_gains + part->bottleneck_gain_count; each++) {
        const struct factor *factor = &part->data->factors[each->change->factor];
        if (only && !text_equal(only, arena_printf(arena, "%s=%s", factor->name, factor->levels[each->change->level])))
            continue;
        const char *gain = words_estimate(&speaker, &each->gain);
        if (part->data->factor_count > 1)
            gain = arena_printf(arena, "%s, in %s", gain, words_count(arena, each->comparisons, "comparison"));
        if (!text_equal(each->before, each->after))
            say(&speaker, TOPIC_BOTTLENECK, "%s moves the limit from %s to %s, and gives %s.", each->change->title,
                bottleneck_words(arena, each->before), bottleneck_words(arena, each->after), gain);
        else if (only)
            say(&speaker, TOPIC_BOTTLENECK, "While %s is the limit, %s gives %s.",
                bottleneck_words(arena, each->before), each->change->title, gain);
    }
    if (!only)
        say_held_back(&speaker);
}

bool why_find(const struct writeup *writeup, const char *change, const struct dataset *all, struct why *why,
              struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    *why = (struct why){writeup, .functions = {.arena = writeup->arena}};
    struct why_cell *cells;
    size_t *befores = ARENA_NEW(writeup->arena, size_t, data->cell_count);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        befores[cell] = DATASET_NONE;
    if (!find_cells(writeup, &cells, err) ||
        !(change ? pair_change(why, change, cells, befores, err) : pair_cells(why, cells, befores, err)))
        return false;
    if (!why->cell_count) {
        why->cells = cells;
        why->cell_count = data->cell_count;
    }
    if (!writeup->cell_count && why->cell_count)
        qsort_r(why->cells, why->cell_count, sizeof *why->cells, in_level_order, (void *)data);
    for (size_t i = 0; !writeup->cell_count && i < writeup->analyses->context_count; i++)
        say_bottleneck_gains(why, &writeup->analyses->parts[i], why->after_title);
    if (!why->after_title)
        return true;
    if (all->row_count != data->row_count)
        return error_set(err, "%s gained trials while it was read; try again", data->title);
    why->moved = movements_find(all, befores);
    return compare_functions(why, befores, err);
}
