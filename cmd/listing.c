#include "cmd/listing.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "base/utf8.h"
#include "cmd/terminal.h"
#include "experiments/analysis/dataset.h"
#include "experiments/report/unicode.h"

struct listing listing_begin(struct arena *arena, bool json)
{
    struct listing listing = {.arena = arena, .json = json ? json_object() : NULL};
    if (json && !listing.json)
        memory_exhausted();
    return listing;
}

static json_t *cell_json(const struct table_column *column, const struct table_cell *cell)
{
    if (column->type != TABLE_NUMBER)
        return cell->text ? json_string(cell->text) : json_null();
    double value = cell->number.value;
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *add_row_json(json_t *object, const struct table *table, const struct table_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key)
            json_object_set_new(object, table->columns[i].key, cell_json(&table->columns[i], &cells[i]));
    return object;
}

static void begin_paragraph(struct listing *listing)
{
    if (listing->begun)
        putchar('\n');
    listing->begun = true;
}

void listing_table(struct listing *listing, const char *key, struct table *table)
{
    if (listing->json) {
        json_t *rows = json_array();
        for (size_t i = 0; i < table->cell_count; i += table->column_count)
            json_array_append_new(rows, add_row_json(json_object(), table, &table->cells[i]));
        json_object_set_new(listing->json, key, rows);
    } else if (table->cell_count) {
        begin_paragraph(listing);
        table_print(table, stdout, terminal_style());
    }
}

static void print_harmless(const char *text)
{
    struct buffer out = {0};
    for (struct character character; unicode_next(&text, &character);) {
        if (character.code == '\r')
            buffer_add_text(&out, *text == '\n' ? "" : "\n");
        else if (character.code == '\n' || character.code == '\t')
            buffer_add_char(&out, (char)character.code);
        else
            unicode_add_harmless(&out, character);
    }
    fputs(buffer_text(&out), stdout);
    buffer_release(&out);
}

void listing_fields(struct listing *listing, const struct table *table)
{
    if (listing->json) {
        add_row_json(listing->json, table, table->cells);
        return;
    }
    begin_paragraph(listing);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *title = table->columns[i].title, *text = table->cells[i].text;
        if (!title || !text || !*text)
            continue;
        printf("%-10s", title);
        print_harmless(text);
        putchar('\n');
    }
}

void listing_log(struct listing *listing, const char *heading, const char *bytes, size_t length)
{
    struct buffer text = {0};
    buffer_printf(&text, "--- %s ---\n", heading);
    utf8_add_repaired(&text, bytes, length);
    if (text.data[text.length - 1] != '\n')
        buffer_add_char(&text, '\n');
    begin_paragraph(listing);
    print_harmless(text.data);
    buffer_release(&text);
}

bool listing_end(struct listing *listing, bool ok, struct error *err)
{
    if (ok && listing->json)
        return terminal_json(listing->json, err);
    json_decref(listing->json);
    return ok;
}

void listing_id(struct table *table, int64_t id)
{
    table_shown(table, (double)id, arena_printf(table->arena, "%" PRId64, id));
}

void listing_time(struct table *table, double since_1970_s)
{
    table_text(table, timestamp_utc(table->arena, since_1970_s));
}

void listing_run_columns(struct table *table)
{
    table_column(table, TABLE_NUMBER, "run", "Run");
    table_column(table, TABLE_TEXT, "name", "Name");
    table_column(table, TABLE_TEXT, "label", "Label");
    table_column(table, TABLE_TEXT, "state", NULL);
    table_column(table, TABLE_TEXT, NULL, "State");
    table_column(table, TABLE_TEXT, "shard", NULL);
    table_column(table, TABLE_TEXT, "started", "Started");
    table_column(table, TABLE_TEXT, "ended", NULL);
    table_column(table, TABLE_TEXT, "identity", NULL);
    table_column(table, TABLE_NUMBER, "planned_cells", NULL);
    table_column(table, TABLE_NUMBER, "planned_rounds", NULL);
    table_column(table, TABLE_NUMBER, "rounds", "Rounds");
    table_column(table, TABLE_NUMBER, "trials", "Trials");
    table_column(table, TABLE_NUMBER, "failed", "Failed");
    table_column(table, TABLE_TEXT, "metric", "Metric");
    table_column(table, TABLE_NUMBER, "value", "Mean");
    table_column(table, TABLE_TEXT, "source", "Source");
    table_column(table, TABLE_TEXT, "commit", NULL);
    table_column(table, TABLE_TEXT, "subject", NULL);
    table_column(table, TABLE_TEXT, "set_aside", NULL);
    table_column(table, TABLE_TEXT, "failure", NULL);
}

bool listing_main_metric(struct store *store, const struct store_run *run, struct arena *arena, const char **metric,
                         struct error *err)
{
    const char **names;
    size_t count;
    *metric = run->metric ? run->metric : "";
    bool *secondary;
    if (!store_get_metrics(store, run->id, arena, &names, &count, err) ||
        !store_get_secondary(store, run->id, arena, &secondary, err))
        return false;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count && dataset_is_pattern(*metric); i++)
            if (secondary[i] == pass && dataset_matches(*metric, names[i]))
                *metric = names[i];
    return true;
}

/* The plain mean of the cells' means; for a pattern, of its first match. */
static bool add_mean(struct table *table, struct store *store, const struct store_run *run, struct error *err)
{
    struct arena scratch = {0};
    struct store_cell_total *cells;
    const char *metric;
    size_t count = 0;
    double sum = 0, numbers = 0;
    bool ok = listing_main_metric(store, run, &scratch, &metric, err) &&
              store_get_cells(store, run->id, NULL, metric, &scratch, &cells, &count, err);
    for (size_t i = 0; ok && i < count; i++) {
        sum += isfinite(cells[i].mean) ? cells[i].mean : 0;
        numbers += isfinite(cells[i].mean) ? 1 : 0;
    }
    table_text(table, run->metric);
    const char *shown = arena_text(&scratch, digits_plain(sum / numbers).value);
    table_shown(table, sum / numbers,
                numbers == 0                      ? NULL
                : text_equal(metric, run->metric) ? shown
                                                  : arena_printf(&scratch, "%s %s", metric, shown));
    arena_release(&scratch);
    return ok;
}

static bool add_sources(struct table *table, struct store *store, const struct store_run *run, struct error *err)
{
    struct store_source *sources;
    size_t count;
    if (!store_get_sources(store, run->id, table->arena, &sources, &count, err))
        return false;
    bool one_commit = count == 1 && text_equal(sources->kind, "git");
    table_text(table, store_sources_brief(table->arena, sources, count));
    table_text(table, one_commit ? sources->id : NULL);
    table_text(table, one_commit ? sources->subject : NULL);
    return true;
}

bool listing_run_cells(struct table *table, struct store *store, const struct store_run *run, struct error *err)
{
    struct store_totals totals;
    if (!store_get_totals(store, run->id, &totals, err))
        return false;
    const char *state = run->finished ? "finished" : store_is_claimed(store, run) ? "running" : "unfinished";
    const char *shard = run->shards ? arena_printf(table->arena, "%zu/%zu", run->shard, run->shards) : NULL;
    listing_id(table, run->id);
    table_text(table, run->name);
    table_text(table, run->label);
    table_text(table, state);
    table_printf(table, "%s%s%s",
                 run->set_aside                   ? "set aside"
                 : run->imported                  ? "imported"
                 : !run->finished && run->failure ? "failed"
                                                  : state,
                 shard ? ", shard " : "", shard ? shard : "");
    table_text(table, shard);
    listing_time(table, run->started_s);
    listing_time(table, run->ended_s);
    table_text(table, run->imported ? NULL : run->identity);
    table_number(table, run->imported ? NAN : (double)run->planned_cells);
    table_number(table, run->imported ? NAN : (double)run->rounds);
    if (run->finished || run->auto_rounds)
        table_count(table, (int64_t)totals.rounds);
    else
        table_shown(table, (double)totals.rounds, arena_printf(table->arena, "%zu of %zu", totals.rounds, run->rounds));
    table_count(table, (int64_t)totals.trials);
    table_count(table, (int64_t)totals.failed)->tone = totals.failed ? TABLE_BAD : TABLE_PLAIN;
    if (!add_mean(table, store, run, err) || !add_sources(table, store, run, err))
        return false;
    table_text(table, run->set_aside);
    table_text(table, run->finished ? NULL : run->failure);
    return true;
}
