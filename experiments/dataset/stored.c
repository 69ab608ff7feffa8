#include "experiments/dataset/stored.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "base/word_list.h"

enum {
    LONGEST_QUOTED_SETS = 400,
    MAX_QUOTED_WITHOUTS = 6,
};

static void describe_run(struct origin *origin)
{
    const struct store_run *run = origin->run;
    const char *path = utf8_repaired(origin->arena, store_path(origin->store), strlen(store_path(origin->store)));
    origin->title = arena_printf(origin->arena, "run %" PRId64 " (%s)", run->id, run->label ? run->label : run->name);
    origin->record = (struct record){
        .source = arena_printf(origin->arena, "run %" PRId64 " of %s", run->id, path),
        .path = path,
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
        .imported = run->imported,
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
    record->trial_count = totals.trials - totals.aside;
    record->failed_count = totals.failed - totals.aside_failed;
    return store_get_sources(store, run, arena, &record->sources, &record->source_count, err) &&
           store_get_facts(store, run, arena, &record->facts, &record->fact_count, err) &&
           store_get_builds(store, run, arena, &record->builds, &record->build_count, err) &&
           store_get_metrics(store, run, arena, &record->metrics, &record->metric_count, err) &&
           store_get_secondary(store, run, arena, &record->secondary, err) &&
           store_get_failures(store, run, ORIGIN_MAX_FAILURES, arena, &record->failures, &record->failure_count, err) &&
           store_get_flags(store, run, arena, &record->flags, &record->flag_count, err);
}

static void note_how_it_ran(struct origin *origin)
{
    const struct store_run *run = origin->run;
    size_t trials = origin->record.trial_count;
    if (run->shards > 1)
        origin_note(origin, "one-shard", "This is only shard %zu of %zu; `perfexp merge` joins the shards.", run->shard,
                    run->shards);
    if (!run->finished)
        origin_note(origin, "unfinished", "The run is unfinished, with %s trial%s so far.",
                    units_grouped((int64_t)trials).text, text_plural(trials));
    if (run->set_aside)
        origin_note(origin, "set-aside", "This run is set aside: %s", run->set_aside)->serious = true;
    if (run->extensions && run->planned_cells) /* with none, its rounds were chosen as it went */
        origin_note(origin, "extended",
                    "The run was extended from %zu to %zu rounds. The intervals are widened, since adding rounds after "
                    "a look at the results makes chance findings likelier.",
                    run->first_rounds, run->most_rounds > run->rounds ? run->most_rounds : run->rounds);
    if (run->rounds < run->most_rounds && !run->auto_rounds)
        origin_note(origin, "cut-short",
                    "The run was cut short, from %zu to %zu rounds. If the results so far decided that, chance "
                    "findings are likelier than the intervals say.",
                    run->most_rounds, run->rounds)
            ->serious = true;
    const char *sets = text_join(origin->arena, run->sets, run->set_count, " --set ");
    if (run->set_count && strlen(sets) <= LONGEST_QUOTED_SETS)
        origin_note(origin, "matrix-changed", "The matrix was changed with --set %s.", sets);
    else if (run->set_count)
        origin_note(origin, "matrix-changed", "The matrix was changed with --set; the table `setup` has how.");
    if (run->without_count > MAX_QUOTED_WITHOUTS)
        origin_note(origin, "matrix-changed",
                    "The matrix was run without %zu of its factors or levels; the table `setup` has which.",
                    run->without_count);
    else if (run->without_count)
        origin_note(origin, "matrix-changed", "The matrix was run without %s.",
                    text_join(origin->arena, run->withouts, run->without_count, ", "));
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

static bool note_asides(struct origin *origin, struct error *err)
{
    struct store_aside *asides;
    size_t count;
    if (!store_get_asides(origin->store, origin->run->id, origin->arena, &asides, &count, err))
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct word_list trials = {0};
        for (; end < count && text_equal(asides[end].reason, asides[first].reason); end++)
            words_add(origin->arena, &trials, "%" PRId64, asides[end].trial);
        origin_note(origin, "set-aside", "Trial%s %s %s set aside: %s", text_plural(trials.count),
                    words_join(origin->arena, trials, SIZE_MAX), trials.count == 1 ? "is" : "are", asides[first].reason)
            ->serious = true;
    }
    return true;
}

static bool is_commit_id(const char *text)
{
    return strlen(text) >= 40 && !text[strspn(text, "0123456789abcdef")];
}

/* A factor whose levels are all refs of the run's sources, or commits that it never fetched, is a sweep of commits. */
static void find_sweeps(struct record *record)
{
    for (struct factor *factor = record->factors; factor < record->factors + record->factor_count; factor++) {
        size_t refs = 0;
        for (size_t level = 0; level < factor->level_count; level++)
            refs += record_source_of_ref(record, factor->levels[level]) || is_commit_id(factor->levels[level]);
        factor->commits = record->source_count && refs == factor->level_count;
    }
}

static bool read_notes(struct origin *origin, struct error *err)
{
    note_how_it_ran(origin);
    if (!note_asides(origin, err))
        return false;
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
    if (!origin->limits && !store_get_state(origin->store, id, STORE_LIMITS_KEY, origin->arena, &origin->limits, err))
        return false;
    find_sweeps(&origin->record);
    stored_kinds_fill(run, &origin->record, origin->arena);
    origin->has_flags = origin->record.flag_count > 0;
    if (!metric)
        origin_set_metric(origin, run->metric ? run->metric : ORIGIN_USUAL_METRIC);
    /* A name from a CSV file may hold a comma itself. */
    for (size_t i = 0; i < origin->record.metric_count; i++)
        if (text_equal(origin->record.metrics[i], metric))
            origin_set_metric(origin, metric);
    return true;
}
