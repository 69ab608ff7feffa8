#include "experiments/analysis/align.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Two spreadsheets of one experiment often differ in letter case, which therefore does not count. */
static const struct dataset_metric *find_metric(const struct dataset *data, const char *name)
{
    const struct dataset_metric *found = NULL;
    for (size_t m = 0; m < data->metric_count; m++)
        if (strcmp(data->metrics[m].name, name) == 0 || (!found && strcasecmp(data->metrics[m].name, name) == 0))
            found = &data->metrics[m];
    return found;
}

static size_t find_factor(const struct dataset *data, const char *name)
{
    size_t factor;
    struct error unknown;
    return dataset_typed_factor(data, name, &factor, &unknown) ? factor : DATASET_NONE;
}

/* In a matrix, though, levels may differ in nothing else. */
static size_t find_level(const struct factor *factor, const char *name, bool stored)
{
    return stored ? dataset_find_level(factor, name) : dataset_typed_level(factor, name);
}

static void share_metrics(struct dataset *frame, const struct dataset *const sources[2])
{
    for (size_t m = 0; m < sources[0]->metric_count; m++) {
        struct dataset_metric metric = sources[0]->metrics[m];
        metric.values = NULL;
        if (find_metric(sources[1], metric.name))
            *ARENA_PUSH(frame->arena, frame->metrics, frame->metric_count) = metric;
    }
}

/* The first one's levels keep their numbers, and the second's new ones follow. */
static struct factor merge_levels(struct arena *arena, const struct factor *first, const struct factor *second,
                                  bool stored)
{
    struct factor merged = *first;
    merged.overrides = 0;
    merged.baseline_fixed = true;
    merged.levels = ARENA_NEW(arena, const char *, first->level_count + second->level_count);
    for (size_t level = 0; level < first->level_count; level++)
        merged.levels[level] = first->levels[level];
    for (size_t level = 0; level < second->level_count; level++)
        if (find_level(first, second->levels[level], stored) == DATASET_NONE)
            merged.levels[merged.level_count++] = second->levels[level];
    return merged;
}

static bool share_factors(struct dataset *frame, const struct dataset *const sources[2], struct error *err)
{
    for (size_t f = 0; f < sources[0]->factor_count; f++) {
        const struct factor *factor = &sources[0]->factors[f];
        size_t other = find_factor(sources[1], factor->name);
        if (other == DATASET_NONE)
            continue;
        struct factor merged = merge_levels(frame->arena, factor, &sources[1]->factors[other], sources[1]->stored);
        if (merged.level_count > DATASET_MAX_LEVELS)
            return error_input(err, "'%s' has more than %d levels; leave it out of --factors", merged.name,
                               DATASET_MAX_LEVELS);
        *ARENA_PUSH(frame->arena, frame->factors, frame->factor_count) = merged;
    }
    if (!frame->factor_count && sources[0]->factor_count && sources[1]->factor_count)
        return error_input(err, "nothing can be compared: %s and %s have no factor in common", sources[0]->title,
                           sources[1]->title);
    return true;
}

/* Where the source's cell belongs in COPY, or DATASET_NONE if it sets a factor that COPY lacks. */
static size_t place_cell(struct dataset *copy, const struct dataset *source, const size_t *shared_as,
                         const struct dataset_cell *cell)
{
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t f = 0; f < source->factor_count; f++) {
        const struct factor *factor = &source->factors[f];
        size_t shared = shared_as[f];
        if (shared != DATASET_NONE)
            levels[shared] =
                (uint16_t)find_level(&copy->factors[shared], factor->levels[cell->levels[f]], source->stored);
        else if (cell->levels[f] != factor->baseline)
            return DATASET_NONE;
    }
    size_t index = dataset_add_cell(copy, levels);
    copy->cells[index].cause = cell->cause;
    return index;
}

static void note_unshared(struct dataset *copy, const struct dataset *source)
{
    for (size_t i = 0; i < source->note_count; i++)
        dataset_note(copy, source->notes[i].code, "%s: %s", source->title, source->notes[i].text)->serious =
            source->notes[i].serious;
    for (size_t f = 0; f < source->factor_count; f++) {
        const struct factor *factor = &source->factors[f];
        if (find_factor(copy, factor->name) == DATASET_NONE)
            dataset_note(copy, "not-shared", "Only %s has the factor %s, so only its cells with %s=%s are compared.",
                         source->title, factor->name, factor->name, factor->levels[factor->baseline]);
    }
    for (size_t m = 0; m < source->metric_count; m++)
        if (!find_metric(copy, source->metrics[m].name))
            dataset_note(copy, "not-shared", "Only %s has the metric %s, so it is not compared.", source->title,
                         source->metrics[m].name);
}

static const struct dataset *fill_frame(const struct dataset *frame, const struct dataset *source)
{
    struct dataset *copy = arena_copy(frame->arena, frame, sizeof *frame);
    copy->title = source->title;
    copy->stored = source->stored;
    copy->flags = source->flags;
    copy->flag_count = source->flag_count;
    copy->metrics = arena_copy(frame->arena, frame->metrics, frame->metric_count * sizeof *frame->metrics);
    note_unshared(copy, source);

    size_t shared_as[DATASET_MAX_FACTORS] = {0};
    for (size_t f = 0; f < source->factor_count; f++)
        shared_as[f] = find_factor(copy, source->factors[f].name);
    size_t *cells = memory_new(source->cell_count, sizeof *cells);
    for (size_t cell = 0; cell < source->cell_count; cell++)
        cells[cell] = place_cell(copy, source, shared_as, &source->cells[cell]);
    const double **columns = memory_new(copy->metric_count, sizeof *columns);
    for (size_t m = 0; m < copy->metric_count; m++)
        columns[m] = find_metric(source, copy->metrics[m].name)->values;
    dataset_copy_rows(copy, source, cells, columns);
    free(columns);
    free(cells);
    return copy;
}

bool align_datasets(const struct dataset *const sources[2], const struct dataset *aligned[2], struct error *err)
{
    struct dataset *frame = dataset_new(sources[0]->arena, "");
    frame->pattern = sources[0]->pattern;
    frame->settings = sources[0]->settings;
    frame->settings.sequential = false; /* no run stopped because of how it compared with the other */
    frame->settings.extensions = 0;
    share_metrics(frame, sources);
    if (!frame->metric_count)
        return error_input(err, "nothing can be compared: %s and %s have no metric in common; name one with --metric",
                           sources[0]->title, sources[1]->title);
    if (!share_factors(frame, sources, err))
        return false;
    aligned[0] = fill_frame(frame, sources[0]);
    aligned[1] = fill_frame(frame, sources[1]);
    return true;
}
