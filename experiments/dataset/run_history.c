#include "experiments/dataset/run_history.h"

#include <math.h>

#include "base/text.h"

bool run_history_list(struct store *store, const char *name, struct arena *arena, struct store_run **runs,
                      size_t *count, struct error *err)
{
    int64_t *ids;
    size_t id_count;
    if (!store_list_named(store, name, arena, &ids, &id_count, err))
        return false;
    *runs = ARENA_NEW(arena, struct store_run, id_count);
    *count = 0;
    for (size_t i = 0; i < id_count; i++) {
        if (!store_get_run(store, ids[i], arena, &(*runs)[*count], err))
            return false;
        *count += (*runs)[*count].finished || (*runs)[*count].failure;
    }
    return true;
}

/* A factor that the run lacks is at its baseline. False if the cell sets one that the frame lacks, or a level. */
static bool place_cell(const struct dataset *frame, const struct store_run *run, struct store_cell cell,
                       uint16_t *levels)
{
    for (size_t f = 0; f < frame->factor_count; f++)
        levels[f] = (uint16_t)frame->factors[f].baseline;
    for (size_t own = 0; own < run->factor_count && own < cell.level_count; own++) {
        const struct factor *factor = &run->factors[own];
        size_t f = dataset_find_factor(frame, factor->name), level = cell.levels[own];
        if (f == DATASET_NONE && level == 0)
            continue;
        if (f == DATASET_NONE || level >= factor->level_count)
            return false;
        level = (run->imported ? dataset_typed_level : dataset_find_level)(&frame->factors[f], factor->levels[level]);
        if (level == DATASET_NONE)
            return false;
        levels[f] = (uint16_t)level;
    }
    return true;
}

static bool read_values(struct store *store, int64_t run, const struct dataset *frame, struct arena *scratch,
                        struct store_value **values, size_t *count, struct error *err)
{
    double power = 1 / (double)frame->metric_count;
    for (size_t m = 0; m < frame->metric_count; m++) {
        struct store_value *own;
        if (!store_get_values(store, run, frame->metrics[m].name, scratch, &own, count, err))
            return false;
        *values = m ? *values : own;
        for (size_t i = 0; frame->metric_count > 1 && i < *count; i++)
            (*values)[i].value = (m ? (*values)[i].value : 1) * pow(own[i].value, power);
    }
    return true;
}

static bool read_run(struct store *store, const struct store_run *run, const struct dataset *frame,
                     const struct dataset **out, struct error *err)
{
    struct arena scratch = {0};
    struct dataset *data = dataset_new(frame->arena, run->name);
    struct dataset_metric metric = *frame->metrics;
    metric.values = NULL;
    metric.name =
        frame->metric_count > 1 ? arena_printf(frame->arena, "the geometric mean of %s", frame->pattern) : metric.name;
    data->metrics = arena_copy(frame->arena, &metric, sizeof metric);
    data->metric_count = 1;
    data->factors = frame->factors;
    data->factor_count = frame->factor_count;
    data->settings =
        (struct dataset_settings){frame->settings.linear, frame->settings.margin, .alpha = frame->settings.alpha};
    struct store_value *values = NULL;
    size_t count = 0;
    bool ok = read_values(store, run->id, frame, &scratch, &values, &count, err);
    for (size_t i = 0; ok && i < count; i++) {
        uint16_t levels[DATASET_MAX_FACTORS];
        double value = data->settings.linear || values[i].value > 0 ? values[i].value : NAN;
        if (place_cell(frame, run, values[i].cell, levels))
            dataset_add_row(
                data,
                (struct dataset_row){(uint32_t)dataset_add_cell(data, levels), .round = (uint32_t)values[i].round},
                &value);
    }
    arena_release(&scratch);
    *out = data;
    return ok;
}

/* A step may be placed one run off, so the hosts and the matrix are compared that much further. */
static bool find_changes(struct store *store, const struct run_history_request *request,
                         const struct history_step *step, struct run_history_changes *out, struct error *err)
{
    struct arena *arena = request->frame->arena;
    const struct store_run *before = &request->runs[step->point_before], *after = &request->runs[step->point];
    struct run_history_changes near = {0};
    if (!run_history_add_changes(store, before, after, arena, out, err) ||
        !run_history_add_changes(store, before - 1, before, arena, &near, err) ||
        !run_history_add_changes(store, after, after + 1, arena, &near, err))
        return false;
    for (size_t i = 0; i < near.count; i++) {
        bool told = text_equal(near.items[i].kind, "source");
        for (size_t j = 0; j < out->count; j++)
            told |= out->items[j].run == after->id && text_equal(out->items[j].kind, near.items[i].kind);
        if (!told)
            *ARENA_PUSH(arena, out->items, out->count) = near.items[i];
    }
    return true;
}

bool run_history_read(struct store *store, const struct run_history_request *request, struct run_history *out,
                      struct error *err)
{
    struct arena *arena = request->frame->arena;
    const struct dataset **data = ARENA_NEW(arena, const struct dataset *, request->count);
    out->runs = ARENA_NEW(arena, struct run_history_entry, request->count);
    for (size_t i = 0; i < request->count; i++) {
        const struct store_run *run = &request->runs[i];
        out->runs[i] = (struct run_history_entry){run->id, run->label, .started_s = run->started_s};
        if (!read_run(store, run, request->frame, &data[i], err) ||
            !store_get_sources(store, run->id, arena, &out->runs[i].sources, &out->runs[i].source_count, err))
            return false;
    }
    if (!history_find(&(struct history_request){data, request->count, request->cell, request->change}, &out->history,
                      err))
        return false;
    out->changes = ARENA_NEW(arena, struct run_history_changes, out->history.step_count);
    for (size_t i = 0; i < out->history.step_count; i++)
        if (!find_changes(store, request, &out->history.steps[i], &out->changes[i], err))
            return false;
    return true;
}
