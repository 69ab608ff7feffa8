/* One metric against another for every cell, with the Pareto front and the limits. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/word_list.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/curves/means.h"
#include "experiments/report/curves/plot.h"
#include "experiments/report/selection.h"

enum {
    MAX_NAMED = 10
};

struct tradeoff {
    struct dataset_metric metrics[2];
    struct choice {
        size_t cell, context; /* the latter is the first cell with its levels of the context factors */
        struct interval means[2];
        double merits[2]; /* the more the better */
        bool on_front, breaks_limit;
    } * choices; /* context by context, and the best in the first metric first */
    size_t count, front_count, context_count;
};

/* The second that was asked for; or else one that has a limit, or the usual other side of a throughput or a latency. */
static bool choose_metrics(const struct writeup *writeup, struct tradeoff *tradeoff, struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    tradeoff->metrics[0] = data->metrics[0];
    if (data->pattern && data->metric_count > 2)
        return error_input(err, "'%s' matches more than two metrics; name two, as in --metric %s,%s", data->pattern,
                           data->metrics[0].name, data->metrics[1].name);
    if (data->metric_count > 1) {
        tradeoff->metrics[1] = data->metrics[1];
        return true;
    }
    for (size_t i = 0; i <= data->limit_count; i++) {
        const char *name = i < data->limit_count            ? data->limits[i].metric
                           : data->metrics->lower_is_better ? "rps"
                                                            : "p99_us";
        size_t position = record_find_metric(writeup->record, name);
        if (text_equal(name, data->metrics->name) || position == DATASET_NONE)
            continue;
        tradeoff->metrics[1] = dataset_metric_of(name, writeup->record->metric_kinds[position]);
        if (i < data->limit_count && isfinite(data->limits[i].min) != isfinite(data->limits[i].max))
            dataset_set_better(&tradeoff->metrics[1], isfinite(data->limits[i].max));
        return true;
    }
    return error_input(err, "a trade-off is between two metrics; name them, as in --metric %s,OTHER",
                       data->metrics->name);
}

static int best_first(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (a->context != b->context)
        return a->context > b->context ? 1 : -1;
    for (size_t i = 0; i < 2; i++)
        if (a->merits[i] != b->merits[i])
            return a->merits[i] > b->merits[i] ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

static bool share_context(const struct dataset *data, size_t a, size_t b)
{
    for (size_t f = 0; f < data->factor_count; f++)
        if (data->factors[f].context && data->cells[a].levels[f] != data->cells[b].levels[f])
            return false;
    return true;
}

/* Nobody chooses a context, so each has a front of its own. */
static void find_front(struct tradeoff *tradeoff)
{
    qsort(tradeoff->choices, tradeoff->count, sizeof *tradeoff->choices, best_first);
    const struct choice *last = NULL;
    for (struct choice *each = tradeoff->choices; each < tradeoff->choices + tradeoff->count; each++) {
        last = last && last->context == each->context ? last : NULL;
        tradeoff->context_count += !last;
        each->on_front = !last || each->merits[1] > last->merits[1] ||
                         (each->merits[0] == last->merits[0] && each->merits[1] == last->merits[1]);
        last = each->on_front ? each : last;
        tradeoff->front_count += each->on_front;
    }
}

static bool find_tradeoff(const struct writeup *writeup, struct tradeoff *tradeoff, struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    struct interval *means[2];
    *tradeoff = (struct tradeoff){0};
    if (!choose_metrics(writeup, tradeoff, err) ||
        !means_of_metric(writeup, tradeoff->metrics[0].name, &means[0], err) ||
        !means_of_metric(writeup, tradeoff->metrics[1].name, &means[1], err))
        return false;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        struct choice choice = {cell, .means = {means[0][cell], means[1][cell]}};
        while (!share_context(data, choice.context, cell))
            choice.context++;
        for (size_t i = 0; i < 2; i++)
            choice.merits[i] = (tradeoff->metrics[i].lower_is_better ? -1 : 1) * choice.means[i].value;
        if (isfinite(choice.merits[0] + choice.merits[1]))
            *ARENA_PUSH(writeup->arena, tradeoff->choices, tradeoff->count) = choice;
    }
    if (tradeoff->count < 2)
        return error_input(err, "fewer than two cells have both %s and %s", tradeoff->metrics[0].name,
                           tradeoff->metrics[1].name);
    find_front(tradeoff);
    for (const struct dataset_limit *limit = data->limits; limit < data->limits + data->limit_count; limit++) {
        if (!means_of_metric(writeup, limit->metric, &means[0], err))
            return false;
        for (struct choice *each = tradeoff->choices; each < tradeoff->choices + tradeoff->count; each++)
            each->breaks_limit |= means[0][each->cell].value < limit->min || means[0][each->cell].value > limit->max;
    }
    return true;
}

static const char *title_of(struct arena *arena, const struct tradeoff *tradeoff)
{
    return arena_printf(arena, "%s against %s in each cell", tradeoff->metrics[1].name, tradeoff->metrics[0].name);
}

static const char *caption_of(struct arena *arena, const struct dataset_metric *metric)
{
    return arena_printf(arena, "%s (%s is better)", metric->name, metric->lower_is_better ? "lower" : "higher");
}

static void add_limits(struct arena *arena, const struct dataset *data, const struct tradeoff *tradeoff,
                       struct plot *plot)
{
    for (const struct dataset_limit *limit = data->limits; limit < data->limits + data->limit_count; limit++) {
        for (size_t i = 0; i < 4; i++) {
            const struct axis *axis = i >= 2 ? &plot->y : &plot->x;
            double bound = i % 2 ? limit->max : limit->min;
            if (text_equal(limit->metric, tradeoff->metrics[i / 2].name) && isfinite(bound))
                *ARENA_PUSH(arena, plot->rules, plot->rule_count) = (struct plot_mark){
                    bound,
                    arena_printf(arena, "limit: %s at %s %s", limit->metric, i % 2 ? "most" : "least",
                                 axis->kind == AXIS_MICROSECONDS ? axis_label(arena, axis, bound)
                                                                 : digits_plain(bound).value),
                    i >= 2};
        }
    }
}

static struct axis axis_for(const struct tradeoff *tradeoff, size_t metric)
{
    struct axis axis = axis_new(AXIS_VALUE);
    for (size_t i = 0; i < tradeoff->count; i++)
        axis_cover(&axis, tradeoff->choices[i].means[metric].value);
    return plot_axis_for(tradeoff->metrics[metric].name, axis.least, axis.most);
}

bool chart_tradeoff(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    (void)part;
    struct arena *arena = svg->arena;
    struct tradeoff tradeoff;
    if (!find_tradeoff(writeup, &tradeoff, err))
        return false;
    struct plot_line *lines = ARENA_NEW(arena, struct plot_line, 1 + tradeoff.context_count), *front = lines;
    lines[0] =
        (struct plot_line){.name = tradeoff.front_count < tradeoff.count ? "another's means are better in both" : NULL,
                           .form = PLOT_SCATTERED};
    lines[1].name = tradeoff.context_count > 1 ? "Pareto front of each context" : "Pareto front";
    struct plot plot = {axis_for(&tradeoff, 0),
                        axis_for(&tradeoff, 1),
                        caption_of(arena, &tradeoff.metrics[0]),
                        caption_of(arena, &tradeoff.metrics[1]),
                        260,
                        lines,
                        1 + tradeoff.context_count,
                        .marked = "breaks a limit"};
    struct word_list names = {0};
    for (const struct choice *each = tradeoff.choices; each < tradeoff.choices + tradeoff.count; each++) {
        struct selection cell = selection_of_cell(writeup, each->cell);
        struct plot_point point = {each->means[0], each->means[1], each->breaks_limit, .tip = cell.name, .cells = cell};
        if (each == tradeoff.choices || each->context != each[-1].context)
            (++front)->style = 1;
        if (text_equal(point.tip, "baseline") ||
            ((each->on_front || tradeoff.count <= MAX_NAMED) && names.count < MAX_NAMED)) {
            point.label = arena_printf(arena, "%zu", names.count + 1);
            words_add(arena, &names, "%s: %s", point.label, point.tip);
        }
        if (!each->on_front && tradeoff.count > 3 * (size_t)MAX_NAMED)
            point.x.low = point.x.high = point.y.low = point.y.high = NAN;
        struct plot_line *line = each->on_front ? front : lines;
        *ARENA_PUSH(arena, line->points, line->count) = point;
    }
    add_limits(arena, writeup->analyses->data, &tradeoff, &plot);
    svg_heading(svg, title_of(arena, &tradeoff), means_basis(writeup));
    plot_draw(writeup, svg, plot);
    for (size_t i = 0; i < names.count; i++)
        svg_note(svg, names.items[i]);
    return true;
}

bool tables_tradeoff(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct tradeoff tradeoff;
    if (!find_tradeoff(writeup, &tradeoff, err))
        return false;
    table->title = title_of(table->arena, &tradeoff);
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, NULL, "Cell");
    for (size_t i = 0; i < 2; i++) {
        table_column(table, TABLE_TEXT, i ? "y_metric" : "x_metric", NULL);
        table_column(table, TABLE_ESTIMATE, i ? "y" : "x", tradeoff.metrics[i].name);
    }
    table_column(table, TABLE_TEXT, "pareto", "On the front");
    table_column(table, TABLE_TEXT, "within_limits", writeup->analyses->data->limit_count ? "Within limits" : NULL);
    for (const struct choice *each = tradeoff.choices; each < tradeoff.choices + tradeoff.count; each++) {
        struct selection cell = selection_of_cell(writeup, each->cell);
        table_text(table, selection_full_name(writeup, cell));
        table_text(table, cell.name);
        for (size_t i = 0; i < 2; i++) {
            table_text(table, tradeoff.metrics[i].name);
            table_value(table, each->means[i], TIER_MEASURED);
        }
        table_text(table, each->on_front ? "yes" : "no")->tone = each->on_front ? TABLE_GOOD : TABLE_FAINT;
        table_text(table, each->breaks_limit ? "no" : "yes")->tone = each->breaks_limit ? TABLE_BAD : TABLE_PLAIN;
        selection_link_row(writeup, table, cell);
    }
    table_note(table,
               "A cell is on the Pareto front if no other%s has a better mean in one metric and as good a mean in "
               "the other.",
               tradeoff.context_count > 1 ? " of its context" : "");
    means_note(writeup, table);
    return true;
}
