/* dataset_select: fewer factors, fewer rows. */
#include <stdlib.h>

#include "experiments/analysis/dataset.h"

struct selection {
    const size_t *kept;
    size_t kept_count;
    const struct dataset_term *where;
    size_t where_count;
};

static size_t new_place(const struct selection *selection, size_t factor)
{
    for (size_t place = 0; place < selection->kept_count; place++)
        if (selection->kept[place] == factor)
            return place;
    return DATASET_NONE;
}

static void copy_factors(struct dataset *copy, const struct dataset *data, const struct selection *selection)
{
    for (size_t place = 0; place < selection->kept_count; place++) {
        struct factor factor = data->factors[selection->kept[place]];
        uint64_t overrides = 0;
        for (size_t other = 0; other < selection->kept_count; other++)
            overrides |= (factor.overrides >> selection->kept[other] & 1) << other;
        factor.overrides = overrides;
        *ARENA_PUSH(copy->arena, copy->factors, copy->factor_count) = factor;
    }
}

static bool always_holds(const struct dataset *data, const struct selection *selection, struct dataset_term term)
{
    for (size_t i = 0; i < selection->where_count; i++)
        if (selection->where[i].factor == term.factor)
            return selection->where[i].level == term.level;
    return data->factors[term.factor].level_count == 1;
}

/* An exclusion still binds only if its terms on the factors that go are true of every row. */
static void copy_exclusion(struct dataset *copy, const struct dataset *data, const struct selection *selection,
                           const struct dataset_exclusion *exclusion)
{
    struct dataset_exclusion rest = {0};
    for (size_t i = 0; i < exclusion->term_count; i++) {
        struct dataset_term term = exclusion->terms[i];
        size_t place = new_place(selection, term.factor);
        if (place != DATASET_NONE)
            *ARENA_PUSH(copy->arena, rest.terms, rest.term_count) = (struct dataset_term){place, term.level};
        else if (!always_holds(data, selection, term))
            return;
    }
    *ARENA_PUSH(copy->arena, copy->exclusions, copy->exclusion_count) = rest;
}

static size_t copy_cell(struct dataset *copy, const struct selection *selection, const struct dataset_cell *cell)
{
    for (size_t i = 0; i < selection->where_count; i++)
        if (cell->levels[selection->where[i].factor] != selection->where[i].level)
            return DATASET_NONE;
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    for (size_t place = 0; place < selection->kept_count; place++)
        levels[place] = cell->levels[selection->kept[place]];
    size_t index = dataset_add_cell(copy, levels);
    if (cell->cause)
        copy->cells[index].cause = cell->cause;
    return index;
}

static void copy_rows(struct dataset *copy, const struct dataset *data, const struct selection *selection)
{
    size_t *new_cell = memory_new(data->cell_count, sizeof *new_cell);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        new_cell[cell] = copy_cell(copy, selection, &data->cells[cell]);

    const double **columns = memory_new(data->metric_count, sizeof *columns);
    for (size_t m = 0; m < data->metric_count; m++)
        columns[m] = data->metrics[m].values;
    dataset_copy_rows(copy, data, new_cell, columns);
    free(columns);
    free(new_cell);
}

struct dataset *dataset_select(const struct dataset *data, const size_t *kept, size_t kept_count,
                               const struct dataset_term *where, size_t where_count)
{
    struct selection selection = {kept, kept_count, where, where_count};
    struct dataset *copy = dataset_new(data->arena, data->title);
    copy->stored = data->stored;
    copy->constraints_unstated = data->constraints_unstated;
    copy->flags = data->flags;
    copy->flag_count = data->flag_count;
    copy->pattern = data->pattern;
    copy->limits = data->limits;
    copy->limit_count = data->limit_count;
    copy->settings = data->settings;
    for (size_t i = 0; i < data->note_count; i++)
        *ARENA_PUSH(copy->arena, copy->notes, copy->note_count) = data->notes[i];
    for (size_t m = 0; m < data->metric_count; m++) {
        struct dataset_metric metric = data->metrics[m];
        metric.values = NULL;
        *ARENA_PUSH(copy->arena, copy->metrics, copy->metric_count) = metric;
    }
    copy_factors(copy, data, &selection);
    for (size_t i = 0; i < data->exclusion_count; i++)
        copy_exclusion(copy, data, &selection, &data->exclusions[i]);
    copy_rows(copy, data, &selection);
    return copy;
}
