/* Where the numbers came from. */
#include "base/buffer.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "experiments/report/tables/tables.h"

/* Adds no row for what is not known. */
static void add(struct table *table, const char *subject, const char *item, const char *value)
{
    if (!value || !*value)
        return;
    table_text(table, subject);
    table_text(table, item);
    table_text(table, value);
}

static void add_run(struct table *table, const struct record *record)
{
    struct arena *arena = table->arena;
    add(table, "run", "source", record->source);
    add(table, "run", "name", record->name);
    add(table, "run", "label", record->label);
    if (!record->run)
        return;
    add(table, "run", "state", record->finished ? "finished" : "not finished");
    add(table, "run", "started", timestamp_utc(arena, record->started_s));
    add(table, "run", "ended", timestamp_utc(arena, record->ended_s));
    add(table, "run", "perfexp", record->version);
    add(table, "run", "identity", record->identity);
    add(table, "run", "command", record->command);
    for (size_t i = 0; i < record->set_count; i++)
        add(table, "run", "--set", record->sets[i]);
    for (size_t i = 0; i < record->without_count; i++)
        add(table, "run", "--without", record->withouts[i]);
    for (size_t i = 0; i < record->source_count; i++) {
        const struct store_source *source = &record->sources[i];
        add(table, source->kind, text_trim(arena_printf(arena, "%s %s", source->name, source->ref)),
            text_trim(arena_printf(arena, "%s %s", source->id, source->subject)));
    }
    if (record->shards)
        add(table, "run", "shard", arena_printf(arena, "%zu of %zu", record->shard, record->shards));
}

static const char *describe_rounds(struct arena *arena, const struct record *record)
{
    if (!record->rounds || (record->auto_rounds && !record->planned_cells))
        return NULL;
    if (record->auto_rounds)
        return arena_printf(arena, "%zu, by the stopping rule", record->rounds);
    if (record->first_rounds && record->first_rounds != record->rounds)
        return arena_printf(arena, "%zu, extended from %zu", record->rounds, record->first_rounds);
    return arena_printf(arena, "%zu", record->rounds);
}

static void add_method(struct table *table, const struct writeup *writeup)
{
    static const char *const methods[] = {
        [METHOD_BY_ROUND] = "from the variation between rounds, by the jackknife",
        [METHOD_RESIDUALS] = "from each cell's own variance, less the drift between rounds (Welch)",
        [METHOD_WELCH] = "from each cell's own variance (Welch)",
        [METHOD_POOLED] = "from the variance of the cells that were repeated, pooled",
        [METHOD_LENTH] = "from the smallest effects of one round (Lenth)",
        [METHOD_MODEL] = "from a Gaussian process over the cells and the time",
        [METHOD_NONE] = "none: too few trials",
    };
    struct arena *arena = table->arena;
    const struct record *record = writeup->record;
    const struct analysis *part = writeup->analyses->parts;
    const char *metric = writeup->analyses->data->pattern ? writeup->analyses->data->pattern : part->metric->name;
    const char *confidence =
        part->method == METHOD_NONE ? "" : arena_printf(arena, "%s, ", writeup_confidence(arena, part));
    add(table, "method", "metric", arena_printf(arena, "%s; %s", metric, writeup_direction(part)));
    add(table, "method", "design", record->design);
    add(table, "method", "rounds", part->data->settings.chosen ? NULL : describe_rounds(arena, record));
    if (record->matrix_text)
        add(table, "method", "seed", arena_printf(arena, "%ju", (uintmax_t)record->seed));
    add(table, "method", "trials",
        arena_printf(arena, "%s, of which %s failed", units_grouped((int64_t)record->trial_count).text,
                     record->failed_count ? units_grouped((int64_t)record->failed_count).text : "none"));
    add(table, "method", "scale", part->linear ? "linear: gains add" : "log: percentages multiply");
    add(table, "method", "intervals", arena_printf(arena, "%s%s", confidence, methods[part->method]));
    add(table, "method", "verdicts",
        arena_printf(arena, "corrected for their number (Holm), with a margin of %.4g%%",
                     100 * part->data->settings.margin));
}

static void add_factors(struct table *table, const struct dataset *data)
{
    for (size_t f = 0; f < data->factor_count; f++) {
        const struct factor *factor = &data->factors[f];
        struct buffer text = {0};
        if (factor->about)
            buffer_printf(&text, "%s: ", factor->about);
        for (size_t i = 0; i < factor->level_count; i++)
            buffer_printf(&text, "%s%s%s", i ? ", " : "", factor->levels[i],
                          i == factor->baseline ? " (baseline)" : "");
        add(table, factor->context ? "context" : "factor", factor->name, buffer_finish(&text, table->arena));
    }
}

static const char *place(struct arena *arena, const char *testbed, const char *host)
{
    host = *host ? host : "test bed";
    return *testbed ? arena_printf(arena, "%s (%s)", host, testbed) : host;
}

static void add_build(struct table *table, const struct store_build *build)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", build->compiler ? build->compiler : "", build->flags ? build->flags : "");
    if (build->hash)
        buffer_printf(&text, "; binary %.12s", build->hash);
    if (build->cause)
        buffer_printf(&text, "; failed: %s", build->cause);
    add(table, place(table->arena, build->testbed, build->host), arena_printf(table->arena, "%s build", build->role),
        text_trim(buffer_finish(&text, table->arena)));
}

bool tables_setup(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    const struct record *record = writeup->record;
    table->title = "Setup";
    table_column(table, TABLE_TEXT, "subject", "Subject");
    table_column(table, TABLE_TEXT, "item", "Item");
    table_end_names(table);
    table_column(table, TABLE_PROSE, "value", "Value");
    add_run(table, record);
    add_method(table, writeup);
    add_factors(table, writeup->analyses->data);
    for (size_t i = 0; i < record->fact_count; i++) {
        const struct store_fact *fact = &record->facts[i];
        add(table, place(table->arena, fact->testbed, fact->host), fact->name, fact->value);
    }
    for (size_t i = 0; i < record->build_count; i++)
        add_build(table, &record->builds[i]);
    return true;
}
