#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "cmd/show/show.h"

/* TRIAL is 0 for a build's log. */
static void add_log(struct show *show, int64_t trial, const char *cell, const struct store_artefact *log)
{
    if (!log->length)
        return;
    struct arena arena = {0};
    if (show->listing.json) {
        json_array_append_new(json_object_get(show->listing.json, "logs"),
                              json_pack("{so ss? ss ss}", "trial", trial ? json_integer(trial) : json_null(), "cell",
                                        cell, "name", log->name, "text",
                                        utf8_repaired(&arena, log->bytes, log->length)));
    } else {
        const char *owner = trial ? arena_printf(&arena, " of trial %" PRId64, trial) : "";
        const char *place = cell && *cell ? arena_printf(&arena, " (%s)", cell) : "";
        listing_log(&show->listing, arena_printf(&arena, "%s%s%s", log->name, owner, place), log->bytes, log->length);
    }
    arena_release(&arena);
}

static bool add_build_logs(struct show *show, struct error *err)
{
    struct store_build *builds;
    size_t count;
    if (!store_get_builds(show->store, show->run.id, show->arena, &builds, &count, err))
        return false;
    for (const struct store_build *build = builds; build < builds + count; build++) {
        /* A build serves many cells, so one that failed may be why the cell that was asked for did. */
        if (!build->log || (show->cell && !build->cause && !text_equal(build->cell, show->cell)))
            continue;
        const char *name = arena_printf(show->arena, "build of the %s on %s", build->role, build->host);
        add_log(show, 0, build->cell, &(struct store_artefact){name, build->log, strlen(build->log)});
    }
    return true;
}

static bool add_trial_logs(void *context, const struct store_trial *trial, struct error *err)
{
    (void)err;
    for (const struct store_artefact *artefact = trial->artefacts; artefact < trial->artefacts + trial->artefact_count;
         artefact++) {
        bool is_data = text_equal(artefact->name, ARTEFACT_HISTOGRAM) || text_equal(artefact->name, ARTEFACT_SEARCH) ||
                       text_equal(artefact->name, ARTEFACT_STACKS);
        if (!is_data)
            add_log(context, trial->id, trial->cell.name, artefact);
    }
    return true;
}

bool show_logs(struct show *show, struct error *err)
{
    if (show->listing.json)
        json_object_set_new(show->listing.json, "logs", json_array());
    struct store_filter filter = {
        .everything = true, .trial = show->trial, .cell = show->cell, .parts = STORE_ARTEFACTS};
    return (show->trial || add_build_logs(show, err)) &&
           store_each_trial(show->store, show->run.id, &filter, add_trial_logs, show, err);
}
