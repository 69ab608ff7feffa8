/* A stored run's trials in the record's form. */
#include <inttypes.h>
#include <math.h>

#include "base/names.h"
#include "base/text.h"
#include "experiments/dataset/stored.h"

/* The arrays serve one trial after another, and grow to the largest. */
struct walk {
    const struct record *record;
    record_visitor *visit;
    void *context;
    struct arena arena;
    double *values;
    const char **flags;
    struct names boots;
    struct buffer boot;
    size_t flag_room;
};

static bool cell_fits(const struct record *record, const struct store_cell *cell)
{
    if (cell->level_count != record->factor_count)
        return false;
    for (size_t i = 0; i < cell->level_count; i++)
        if (cell->levels[i] >= record->factors[i].level_count)
            return false;
    return true;
}

static void place_values(struct walk *walk, const struct store_trial *stored)
{
    /* A measuring trial's metrics come in the record's order. */
    size_t next = 0, count = stored->purpose == STORE_MEASURE ? stored->metric_count : 0;
    for (size_t i = 0; i < walk->record->metric_count; i++) {
        bool reported = next < count && text_equal(stored->metrics[next].name, walk->record->metrics[i]);
        walk->values[i] = reported ? stored->metrics[next++].value : NAN;
    }
}

static void name_flags(struct walk *walk, const struct store_trial *stored)
{
    while (walk->flag_room < stored->flag_count)
        (void)ARENA_PUSH(&walk->arena, walk->flags, walk->flag_room);
    for (size_t i = 0; i < stored->flag_count; i++)
        walk->flags[i] = stored->flags[i].name;
}

static size_t number_boot(struct walk *walk, const struct store_trial *stored)
{
    buffer_truncate(&walk->boot, 0);
    for (size_t i = 0; i < stored->boot_count; i++)
        buffer_printf(&walk->boot, "%s ", stored->boots[i].id);
    return stored->boot_count ? 1 + names_add(&walk->boots, walk->boot.data) : 0;
}

static bool visit_stored(void *context, const struct store_trial *stored, struct error *err)
{
    struct walk *walk = context;
    if (!cell_fits(walk->record, &stored->cell))
        return error_input(err, "%s is damaged: the cell of trial %" PRId64 " does not fit the run's factors",
                           walk->record->source, stored->id);
    place_values(walk, stored);
    name_flags(walk, stored);
    struct record_trial trial = {
        .id = stored->id,
        .round = stored->round,
        .repeat = stored->repeat,
        .cell = stored->cell.name,
        .levels = stored->cell.levels,
        .testbed = stored->testbed,
        .boot = number_boot(walk, stored),
        .started_s = stored->started_s,
        .cause = stored->cause,
        .metrics = stored->metrics,
        .metric_count = stored->metric_count,
        .values = walk->values,
        .flags = walk->flags,
        .flag_count = stored->flag_count,
        .evidence = stored->evidence,
        .evidence_count = stored->evidence_count,
        .series = stored->series,
        .series_count = stored->series_count,
        .artefact = stored->artefact_count ? stored->artefacts[0].bytes : NULL,
    };
    return walk->visit(walk->context, &trial, err);
}

bool stored_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                       void *context, struct error *err)
{
    const struct origin *origin = record->reader;
    struct store_filter filter = {
        .purpose = query->purpose, .cell = query->cell, .parts = STORE_METRICS, .artefact = query->artefact};
    if (record->flag_count || query->purpose != STORE_MEASURE)
        filter.parts |= STORE_FLAGS;
    if (query->boots)
        filter.parts |= STORE_BOOTS;
    if (query->evidence)
        filter.parts |= STORE_EVIDENCE;
    if (query->series)
        filter.parts |= STORE_SERIES;
    if (query->artefact)
        filter.parts |= STORE_ARTEFACTS;
    struct walk walk = {.record = record, .visit = visit, .context = context};
    walk.boots.arena = &walk.arena;
    walk.values = ARENA_NEW(&walk.arena, double, record->metric_count);
    bool ok = store_each_trial(origin->store, record->run, &filter, visit_stored, &walk, err);
    buffer_release(&walk.boot);
    arena_release(&walk.arena);
    return ok;
}
