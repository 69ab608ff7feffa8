/* A cell's `tune` and `tune_client`, dealt out to a station's hosts. */
#include "experiments/bed/bed.h"

const char *station_tune_section(size_t host_index)
{
    return host_index == 0 ? "tune" : "tune_client";
}

bool station_boot(struct station *station, const struct node *settings, struct error *err)
{
    struct arena arena = {0};
    struct tuner **tuners = ARENA_NEW(&arena, struct tuner *, station->testbed.host_count);
    const struct node **tunes = ARENA_NEW(&arena, const struct node *, station->testbed.host_count);
    size_t count = 0;
    for (size_t i = 0; i < station->testbed.host_count; i++) {
        if (!station->rebooted[i])
            continue;
        station_status(station, "Rebooting '%s'", station->testbed.hosts[i]->name);
        tuners[count] = station->tuners[i];
        tunes[count++] = node_get(settings, station_tune_section(i));
    }
    bool ok = count == 0 || tuner_boot(tuners, tunes, count, err);
    arena_release(&arena);
    return ok;
}

bool station_tune(struct station *station, const struct node *settings, const struct tuning_listener *listener,
                  struct error *err)
{
    struct arena arena = {0};
    const struct node **tunes = ARENA_NEW(&arena, const struct node *, station->testbed.host_count);
    for (size_t i = 0; i < station->testbed.host_count; i++)
        tunes[i] = node_get(settings, station_tune_section(i));
    bool ok = tuner_move(station->tuners, tunes, station->testbed.host_count, listener, err);
    arena_release(&arena);
    return ok;
}

/* Why going from the cell FROM to the cell TO changes nothing, or NULL if it may change something. */
static const char *why_idle(const struct station *station, const struct node *from, const struct node *to,
                            struct arena *arena)
{
    const char *why = NULL;
    for (size_t i = 0; i < station->testbed.host_count; i++) {
        const struct node *before = node_get(from, station_tune_section(i)),
                          *after = node_get(to, station_tune_section(i));
        if (node_equal(before, after))
            continue;
        why = tuner_changes_nothing(station->tuners[i], before, after, arena);
        if (!why)
            return NULL;
    }
    return why;
}

static bool only_tunes(const struct node *patch)
{
    return node_count(patch) == (size_t)(node_get(patch, "tune") != NULL) + (node_get(patch, "tune_client") != NULL);
}

void station_note_idle_factors(struct station *station)
{
    const struct matrix *matrix = station->request.plan->matrix;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        const struct matrix_factor *factor = &matrix->factors[i];
        for (size_t level = 1; level < factor->level_count && only_tunes(factor->levels[0].patch); level++) {
            if (!only_tunes(factor->levels[level].patch))
                continue;
            struct arena arena = {0};
            struct cell from = {{0}}, to = {{0}};
            to.levels[i] = (uint16_t)level;
            const char *why =
                why_idle(station, matrix_resolve(matrix, &from, &arena), matrix_resolve(matrix, &to, &arena), &arena);
            if (why)
                station_note(station, "%s=%s changes nothing on this host: %s.", factor->name,
                             factor->levels[level].name, why);
            arena_release(&arena);
        }
    }
}
