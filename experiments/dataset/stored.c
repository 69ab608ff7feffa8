#include "experiments/dataset/stored.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "experiments/dataset/stored_trials.h"

static void describe_run(struct origin *origin)
{
    const struct store_run *run = origin->run;
    const char *path = store_path(origin->store);
    origin->title = arena_printf(origin->arena, "run %" PRId64 " (%s)", run->id, run->label ? run->label : run->name);
    origin->record = (struct record){
        .source = arena_printf(origin->arena, "run %" PRId64 " of %s", run->id,
                               utf8_repaired(origin->arena, path, strlen(path))),
        .name = run->name,
        .run = run->id,
        .uid = run->uid,
        .label = run->label,
        .about = run->about,
        .identity = run->imported ? NULL : run->identity,
        .version = run->version,
        .command = run->command,
        .matrix_path = run->matrix_path,
        .matrix_text = run->matrix_text,
        .design = run->design,
        .sets = run->sets,
        .set_count = run->set_count,
        .withouts = run->withouts,
        .without_count = run->without_count,
        .finished = run->finished,
        .started_s = run->started_s,
        .ended_s = run->ended_s,
        .seed = run->seed,
        .rounds = run->rounds,
        .first_rounds = run->first_rounds,
        .auto_rounds = run->auto_rounds,
        .shard = run->shard,
        .shards = run->shards,
        .planned_cells = run->planned_cells,
        .factors = run->factors,
        .factor_count = run->factor_count,
        .each_trial = stored_each_trial,
        .reader = origin,
    };
}

static bool read_rows(struct store *store, struct record *record, struct arena *arena, struct error *err)
{
    int64_t run = record->run;
    struct store_totals totals;
    if (!store_get_totals(store, run, &totals, err))
        return false;
    record->trial_count = totals.trials;
    record->failed_count = totals.failed;
    return store_get_facts(store, run, arena, &record->facts, &record->fact_count, err) &&
           store_get_builds(store, run, arena, &record->builds, &record->build_count, err) &&
           store_get_metrics(store, run, arena, &record->metrics, &record->metric_count, err) &&
           store_get_failures(store, run, ORIGIN_MOST_FAILURES, arena, &record->failures, &record->failure_count,
                              err) &&
           store_get_flags(store, run, arena, &record->flags, &record->flag_count, err);
}

static void note_history(struct origin *origin)
{
    const struct store_run *run = origin->run;
    size_t trials = origin->record.trial_count;
    if (run->shards > 1)
        origin_note(origin, "one-shard", "This is only shard %zu of %zu; `perfexp merge` joins the shards.", run->shard,
                    run->shards);
    if (!run->finished)
        origin_note(origin, "unfinished", "The run is unfinished, with %s trial%s so far.",
                    units_grouped((int64_t)trials).text, text_plural(trials));
    if (run->rounds > run->first_rounds)
        origin_note(origin, "extended",
                    "The run was extended from %zu to %zu rounds. Adding rounds after a look at the results makes "
                    "chance findings likelier than the intervals say.",
                    run->first_rounds, run->rounds);
    if (run->set_count)
        origin_note(origin, "matrix-changed", "The matrix was changed with --set %s.",
                    text_join(origin->arena, run->sets, run->set_count, " --set "));
    if (run->without_count)
        origin_note(origin, "matrix-changed", "The matrix was run --without %s.",
                    text_join(origin->arena, run->withouts, run->without_count, " --without "));
}

const char *stored_note_key(struct arena *arena, const struct dataset_note *note, size_t number)
{
    return arena_printf(arena, "%s%c%zu", note->code, note->serious ? '!' : '#', number);
}

static void add_note(struct origin *origin, struct store_note stored)
{
    size_t length = strspn(stored.key, "abcdefghijklmnopqrstuvwxyz-");
    bool coded = length && (stored.key[length] == '!' || stored.key[length] == '#');
    origin_note(origin, coded ? arena_copy(origin->arena, stored.key, length) : "note", "%s", stored.text)->serious =
        coded && stored.key[length] == '!';
}

static bool read_notes(struct origin *origin, struct error *err)
{
    note_history(origin);
    struct store_note *notes;
    size_t count;
    if (!store_get_notes(origin->store, origin->run->id, origin->arena, &notes, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        add_note(origin, notes[i]);
    return true;
}

bool stored_read(struct origin *origin, int64_t id, const char *metric, struct error *err)
{
    struct store_run *run = ARENA_NEW(origin->arena, struct store_run, 1);
    if (!store_get_run(origin->store, id, origin->arena, run, err))
        return false;
    origin->run = run;
    describe_run(origin);
    if (!read_rows(origin->store, &origin->record, origin->arena, err) || !read_notes(origin, err))
        return false;
    origin->has_flags = origin->record.flag_count > 0;
    if (!metric)
        origin_set_metric(origin, run->metric ? run->metric : ORIGIN_USUAL_METRIC);
    /* A name from a CSV file may hold a comma itself. */
    for (size_t i = 0; i < origin->record.metric_count; i++)
        if (text_equal(origin->record.metrics[i], metric))
            origin_set_metric(origin, metric);
    return true;
}
