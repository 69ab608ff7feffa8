/* What `why` found, for people and as JSON. */
#include <math.h>

#include "base/names.h"
#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/values.h"
#include "experiments/report/findings/why.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/selection.h"

enum {
    MAX_MOVED = 12,
    MAX_CELLS = 32,      /* that a screen lists in full */
    BEST_OF_A_LIMIT = 4, /* that it lists of more */
};

static void fill_cells(const struct why *why, struct table *table)
{
    const struct writeup *writeup = why->writeup;
    table->title = "What limits each cell";
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_PROSE, NULL, "Cell");
    table_column(table, TABLE_NUMBER, NULL, writeup->analyses->data->metrics->name);
    table_column(table, TABLE_TEXT, "limit", "Limit");
    table_column(table, TABLE_TEXT, NULL, "Trials");
    table_column(table, TABLE_PROSE, "evidence", "Evidence");
    for (const struct why_cell *cell = why->cells; cell < why->cells + why->cell_count; cell++) {
        struct selection selection = selection_of_cell(writeup, cell->index);
        table_text(table, selection_full_name(writeup, selection));
        table_text(table, selection.name);
        table_shown(table, cell->mean.value, digits_value(cell->mean).value);
        table_text(table, cell->limit)->tone = text_equal(cell->limit, BOTTLENECK_UNKNOWN) ? TABLE_FAINT : TABLE_PLAIN;
        if (2 * cell->agreeing > cell->trials)
            table_printf(table, "%zu of %zu", cell->agreeing, cell->trials);
        else
            table_blank(table);
        table_text(table, cell->evidence);
        selection_link_row(writeup, table, selection);
    }
}

bool tables_why(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct why why;
    if (!bottleneck_rules(writeup->arena, writeup->record->metrics, writeup->record->metric_count))
        return error_input(err, "%s has no counters of its hosts", writeup->record->source);
    if (!why_find(writeup, NULL, NULL, &why, err))
        return false;
    fill_cells(&why, table);
    return true;
}

/* In percent, unless that says little: of a share, or from almost nothing. */
static void add_difference(struct table *table, const struct movement *moved)
{
    const struct number *by = &moved->difference;
    if (moved->share || !(fabs(by->pct) < 1000))
        table_change(table, (struct interval){by->est, by->lo, by->hi}, TIER_MEASURED);
    else
        table_percent(table, (struct interval){by->pct, by->pct_lo, by->pct_hi}, TIER_MEASURED);
}

static void print_moved(const struct screen *screen, const struct why *why)
{
    const struct movements *moved = &why->moved;
    const struct dataset *data = why->writeup->analyses->data;
    bool told = moved->rounds > 1;
    size_t count = told ? moved->sure_count : moved->count;
    if (!count) {
        fputc('\n', screen->out);
        screen_line(screen, "None of the %s surely moved from %s to %s, in %s; more rounds may show one.",
                    words_count(screen->arena, moved->count, "metric"), why->before_title, why->after_title,
                    words_count(screen->arena, moved->rounds, "round"));
        return;
    }
    struct table table = {.arena = screen->arena};
    table.title = arena_printf(screen->arena, "What moved most from %s to %s", why->before_title, why->after_title);
    table_column(&table, TABLE_TEXT, NULL, "Metric");
    table_column(&table, TABLE_NUMBER, NULL, "Before");
    table_column(&table, TABLE_NUMBER, NULL, "After");
    table_column(&table, TABLE_ESTIMATE, NULL, "Change");
    for (size_t i = 0; i < count && i < MAX_MOVED; i++) {
        const struct movement *each = &moved->items[i];
        table_text(&table, each->metric->name);
        table_shown(&table, each->before, digits_value((struct interval){each->before, NAN, NAN}).value);
        table_shown(&table, each->after, digits_value((struct interval){each->after, NAN, NAN}).value);
        add_difference(&table, each);
    }
    if (told)
        table_note(&table, "%zu of %s surely moved%s. The %.4g%% intervals hold for all together, over %zu rounds.",
                   count, words_count(screen->arena, moved->count, "metric"),
                   count > MAX_MOVED ? ", and `--format json` has all" : "", 100 * (1 - data->settings.alpha),
                   moved->rounds);
    else
        table_note(&table, "Without two rounds there are no intervals, so any of these may be noise.");
    screen_table(screen, &table);
}

static const char *summary_of(const struct screen *screen, const struct why *why)
{
    struct names limits = {.arena = screen->arena};
    size_t *counts = ARENA_NEW(screen->arena, size_t, why->cell_count);
    for (size_t i = 0; i < why->cell_count; i++)
        counts[names_add(&limits, why->cells[i].limit)]++;
    struct word_list list = {0};
    for (size_t i = 0; i < limits.count; i++)
        words_add(screen->arena, &list, "%s in %s", bottleneck_words(screen->arena, limits.texts[i]),
                  words_count(screen->arena, counts[i], "cell"));
    return arena_printf(screen->arena, "The limit is %s.", words_join(screen->arena, list, SIZE_MAX));
}

/* The first cell, and the best few that have each limit. */
static struct why abridged(const struct screen *screen, const struct why *why)
{
    struct why few = {why->writeup, .cells = NULL};
    double sign = why->writeup->analyses->data->metrics->lower_is_better ? -1 : 1;
    for (const struct why_cell *cell = why->cells; cell < why->cells + why->cell_count; cell++) {
        size_t ahead = 0;
        for (const struct why_cell *other = why->cells; ahead < BEST_OF_A_LIMIT && other < why->cells + why->cell_count;
             other++) {
            double lead = sign * (other->mean.value - cell->mean.value);
            ahead += (lead > 0 || (!(lead < 0) && other < cell)) && text_equal(other->limit, cell->limit);
        }
        if (cell == why->cells || ahead < BEST_OF_A_LIMIT)
            *ARENA_PUSH(screen->arena, few.cells, few.cell_count) = *cell;
    }
    return few;
}

void why_print(const struct screen *screen, struct why *why)
{
    screen_item(screen, summary_of(screen, why));
    for (size_t i = 0; i < why->findings.count; i++)
        screen_item(screen, why->findings.items[i].text);
    struct table table = {.arena = screen->arena};
    struct why listed = why->cell_count > MAX_CELLS ? abridged(screen, why) : *why;
    fill_cells(&listed, &table);
    if (listed.cell_count < why->cell_count)
        table_note(&table, "The best cells with each limit; `perfexp export --table why` has all.");
    screen_table(screen, &table);
    if (why->after_title)
        print_moved(screen, why);
    if (why->functions.column_count)
        screen_table(screen, &why->functions);
}

static json_t *moved_json(const struct movements *moved, size_t from, size_t to)
{
    json_t *list = json_array();
    for (const struct movement *each = moved->items + from; each < moved->items + to; each++) {
        json_t *object = json_pack("{ss so so}", "metric", each->metric->name, "before", value_real(each->before),
                                   "after", value_real(each->after));
        json_object_set_new(object, "difference", value_number(&each->difference));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *functions_json(struct table *functions)
{
    struct buffer text = {0};
    table_render(functions, &table_format_json, &text);
    json_t *table = json_loadb(text.data, text.length, 0, NULL), *rows = json_incref(json_object_get(table, "rows"));
    json_decref(table);
    buffer_release(&text);
    return rows;
}

json_t *why_json(struct why *why)
{
    const struct writeup *writeup = why->writeup;
    json_t *cells = json_array();
    for (const struct why_cell *cell = why->cells; cell < why->cells + why->cell_count; cell++)
        json_array_append_new(cells, json_pack("{ss ss ss sI sI}", "cell",
                                               selection_full_name(writeup, selection_of_cell(writeup, cell->index)),
                                               "limit", cell->limit, "evidence", cell->evidence, "trials",
                                               (json_int_t)cell->trials, "agreeing", (json_int_t)cell->agreeing));
    const struct movements *moved = &why->moved;
    return json_pack("{so so ss? ss? so so so?}", "cells", cells, "findings", value_findings(why->findings), "before",
                     why->before_title, "after", why->after_title, "moved", moved_json(moved, 0, moved->sure_count),
                     "unsure", moved_json(moved, moved->sure_count, moved->count), "functions",
                     why->functions.column_count ? functions_json(&why->functions) : NULL);
}
