/* The kinds of a stored run's metrics: as its matrix says in `load.metrics`, as counters, or else by their names. */
#include <jansson.h>
#include <string.h>

#include "base/counter_names.h"
#include "experiments/dataset/stored.h"

/* Adds the items of every `load.metrics` below VALUE, the top level's before the factors'. */
static void gather(json_t *value, json_t *declared)
{
    json_object_update_missing(declared, json_object_get(json_object_get(value, "load"), "metrics"));
    for (void *entry = json_object_iter(value); entry; entry = json_object_iter_next(value, entry))
        gather(json_object_iter_value(entry), declared);
}

void stored_kinds_fill(const struct store_run *run, struct record *record, struct arena *arena)
{
    bool declares = run->matrix_resolved && strstr(run->matrix_resolved, "\"metrics\"");
    json_t *matrix = declares ? json_loads(run->matrix_resolved, 0, NULL) : NULL, *declared = json_object();
    gather(matrix, declared);
    struct metric_kind *kinds = ARENA_NEW(arena, struct metric_kind, record->metric_count);
    const char **units = ARENA_NEW(arena, const char *, record->metric_count);
    for (size_t i = 0; i < record->metric_count; i++) {
        const char *name = record->metrics[i], *dot = strchr(name, '.');
        const json_t *metric = json_object_get(declared, name);
        if (!metric && dot && strncmp(name, "client", strlen("client")) == 0) /* one of several */
            metric = json_object_get(declared, dot + 1);
        const char *unit = json_string_value(json_object_get(metric, "unit"));
        enum counter_form form = !metric && record->secondary[i] ? counter_form_of(name, NULL) : COUNTER_NONE;
        kinds[i] = form ? (struct metric_kind){form == COUNTER_SHARE ? METRIC_CPU_USE : METRIC_COST, 0}
                        : metric_kind_stated(name, unit, json_string_value(json_object_get(metric, "better")));
        units[i] = unit && !metric_kind_has_unit(name) ? arena_text(arena, unit) : NULL;
    }
    record->metric_kinds = kinds;
    record->metric_units = units;
    json_decref(declared);
    json_decref(matrix);
}
