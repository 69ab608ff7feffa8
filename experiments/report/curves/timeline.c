/* The seconds of a cell's trials, with the hosts' counters below them. */
#include <math.h>
#include <string.h>

#include "base/counter_names.h"
#include "base/names.h"
#include "base/text.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/curves/means.h"
#include "experiments/report/curves/plot.h"
#include "experiments/report/selection.h"

enum {
    MAX_TRIALS_DRAWN = 20
};

/* A panel is left out unless some mean in it reaches `least`. */
static const struct panel {
    const char *metric; /* the load's; or NULL, and then `counter` */
    enum counter counter;
    const char *caption;
    double least;
} panels[] = {
    {"rps", .caption = "requests answered in a second"},
    {"p99_us", .caption = "p99 latency, µs"},
    {"errors", .caption = "errors in a second", .least = 1e-9},
    {NULL, COUNTER_CPU, "CPUs busy, %", 0},
    {NULL, COUNTER_SOFTIRQ, "CPUs in interrupts, %", 10},
    {NULL, COUNTER_OTHER_CPU, "CPUs taken by other processes, %", 10},
    {NULL, COUNTER_STEAL, "CPUs taken by the hypervisor, %", 5},
    {NULL, COUNTER_THROTTLED, "cgroup throttled, %", 1},
    {NULL, COUNTER_CONTEXT_SWITCHES, "context switches in a second", 0},
    {NULL, COUNTER_RETRANSMITS, "retransmits in a second", 1},
    {NULL, COUNTER_LISTEN_OVERFLOWS, "listen overflows in a second", 1},
    {NULL, COUNTER_DISK_BUSY, "disk busy, %", 10},
    {NULL, COUNTER_MAJOR_FAULTS, "major faults in a second", 10},
};

/* One metric of one host, through all of a cell's trials. */
struct track {
    struct store_series longest; /* without values */
    struct pass {
        size_t round, count;
        const double *values;
    } * passes;
    size_t pass_count;
    struct interval *means;
    const struct panel *panel; /* or NULL */
};

struct timeline {
    struct arena *arena;
    struct selection cell;
    const char *full_name;
    struct track *tracks;
    size_t count, trials, seconds;
};

static struct track *track_of(struct timeline *timeline, const struct store_series *series)
{
    for (struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++)
        if (text_equal(track->longest.metric, series->metric) && text_equal(track->longest.host, series->host) &&
            track->longest.step_s == series->step_s)
            return track;
    struct track *track = ARENA_PUSH(timeline->arena, timeline->tracks, timeline->count);
    *track = (struct track){.longest = {arena_text(timeline->arena, series->host),
                                        arena_text(timeline->arena, series->metric), .step_s = series->step_s}};
    return track;
}

static bool take_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct timeline *timeline = context;
    timeline->trials += trial->series_count > 0;
    for (const struct store_series *series = trial->series; series < trial->series + trial->series_count; series++) {
        struct track *track = track_of(timeline, series);
        track->longest.count = series->count > track->longest.count ? series->count : track->longest.count;
        *ARENA_PUSH(timeline->arena, track->passes, track->pass_count) = (struct pass){
            trial->round, series->count, arena_copy(timeline->arena, series->values, series->count * sizeof(double))};
    }
    return true;
}

static void average(const struct writeup *writeup, struct track *track)
{
    struct round_value *seen = ARENA_NEW(writeup->arena, struct round_value, track->pass_count);
    track->means = ARENA_NEW(writeup->arena, struct interval, track->longest.count);
    for (size_t point = 0; point < track->longest.count; point++) {
        for (size_t i = 0; i < track->pass_count; i++)
            seen[i] = (struct round_value){track->passes[i].round,
                                           point < track->passes[i].count ? track->passes[i].values[point] : NAN};
        track->means[point] = means_of(writeup->analyses->data, seen, track->pass_count, false);
    }
}

static bool belongs(const struct track *track, const struct panel *panel)
{
    const char *metric = track->longest.metric;
    return panel->metric ? text_equal(metric, panel->metric) : counter_of(metric) == panel->counter;
}

static void fill_panel(struct timeline *timeline, const struct panel *panel)
{
    bool shown = false;
    for (const struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++)
        for (size_t i = 0; belongs(track, panel) && i < track->longest.count; i++)
            shown |= track->means[i].value >= panel->least;
    for (struct track *track = timeline->tracks; shown && track < timeline->tracks + timeline->count; track++)
        if (belongs(track, panel))
            track->panel = panel;
}

static bool find_timeline(const struct writeup *writeup, const char *text, struct timeline *timeline, struct error *err)
{
    size_t cell;
    if (!selection_parse_cell(writeup, text, &cell, err))
        return false;
    struct selection selection = selection_of_cell(writeup, cell);
    *timeline = (struct timeline){writeup->arena, selection, .full_name = selection_full_name(writeup, selection)};
    const struct record *record = writeup->record;
    struct record_query query = {.cell = timeline->full_name, .series = true};
    if (record->run && !record->each_trial(record, &query, take_trial, timeline, err))
        return false;
    for (struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++) {
        size_t seconds = track->longest.count * track->longest.step_s;
        timeline->seconds = seconds > timeline->seconds ? seconds : timeline->seconds;
        average(writeup, track);
    }
    if (timeline->seconds == 1 && !writeup_for_programs(writeup))
        return error_input(err,
                           "the trials of %s have only one second each; a timeline takes a load.duration of 2s or more",
                           selection.name);
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        fill_panel(timeline, &panels[i]);
    return timeline->count ||
           error_input(err, "%s has the seconds of no trial of %s; only a run's good trials have them", record->source,
                       selection.name);
}

static const char *cell_text(const struct writeup *writeup, size_t index)
{
    return writeup->cell_count ? writeup->cells[index] : "baseline";
}

/* Whose track it is: a client's host, or a service's role. */
static const char *owner_of(struct arena *arena, const struct track *track)
{
    const char *metric = track->longest.metric;
    if (track->panel->metric || text_starts(metric, "client_"))
        return track->panel->metric || text_starts(track->longest.host, "client") ? track->longest.host : "client";
    return arena_copy(arena, metric, strlen(metric) - strlen(counter_names[track->panel->counter]) - 1);
}

static struct plot_line line_of(struct arena *arena, const struct track *track, const struct pass *pass, size_t style)
{
    struct plot_line line = {.style = style, .form = pass ? PLOT_FAINT : PLOT_BAND};
    for (size_t i = 0; i < (pass ? pass->count : track->longest.count); i++)
        *ARENA_PUSH(arena, line.points, line.count) =
            (struct plot_point){{((double)i + 0.5) * (double)track->longest.step_s, NAN, NAN},
                                .y = pass ? (struct interval){pass->values[i], NAN, NAN} : track->means[i]};
    return line;
}

static bool has_panel(const struct timeline *timeline, const struct panel *panel)
{
    for (const struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++)
        if (track->panel == panel)
            return true;
    return false;
}

/* The load's is grey. OWNERS keep theirs from panel to panel. */
static size_t style_of(struct arena *arena, const struct track *track, struct names *owners)
{
    return track->panel->metric ? 0 : 1 + names_add(owners, owner_of(arena, track)) % (PLOT_MAX_LINES - 1);
}

static void draw_legend(struct svg *svg, const struct timeline *timeline, struct names *owners)
{
    struct legend_item *items = NULL;
    size_t count = 0;
    if (has_panel(timeline, panels))
        *ARENA_PUSH(svg->arena, items, count) =
            plot_legend_item(svg, &(struct plot_line){"the load", .form = PLOT_BAND});
    if (count && timeline->trials > 1)
        *ARENA_PUSH(svg->arena, items, count) = (struct legend_item){SHAPE_DASH, "line series0 faint", "single trials"};
    for (const struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++) {
        size_t known = owners->count, style = track->panel ? style_of(svg->arena, track, owners) : 0;
        if (owners->count > known)
            *ARENA_PUSH(svg->arena, items, count) =
                plot_legend_item(svg, &(struct plot_line){owners->texts[known], style, .form = PLOT_BAND});
    }
    svg_legend(svg, items, count);
}

static struct plot plot_of(struct arena *arena, const struct timeline *timeline, const struct panel *panel,
                           struct names *owners)
{
    struct plot plot = {axis_new(AXIS_VALUE), axis_new(AXIS_VALUE), .y_caption = panel->caption,
                        .height = panel == panels ? 130 : 66};
    for (const struct track *track = timeline->tracks; track < timeline->tracks + timeline->count; track++) {
        if (track->panel != panel)
            continue;
        size_t style = style_of(arena, track, owners);
        for (size_t i = 0; panel->metric && i < track->pass_count && i < MAX_TRIALS_DRAWN; i++)
            *ARENA_PUSH(arena, plot.lines, plot.line_count) = line_of(arena, track, &track->passes[i], style);
        *ARENA_PUSH(arena, plot.lines, plot.line_count) = line_of(arena, track, NULL, style);
    }
    axis_cover(&plot.x, 0);
    axis_cover(&plot.x, (double)timeline->seconds);
    axis_cover(&plot.y, 0);
    axis_cover(&plot.y, !panel->metric && panel->counter == COUNTER_CPU ? 100 : NAN);
    return plot;
}

static void draw_timeline(const struct writeup *writeup, const struct timeline *timeline, struct svg *svg)
{
    struct names owners = {.arena = svg->arena};
    svg_heading(svg, arena_printf(svg->arena, "Second by second: %s", timeline->cell.name),
                timeline->trials > 1 ? arena_printf(svg->arena, "means of %zu trials; the bands are %s",
                                                    timeline->trials, means_basis(writeup))
                                     : "one trial");
    draw_legend(svg, timeline, &owners);
    const struct panel *last = panels + COUNT_OF(panels) - 1;
    while (last > panels && !has_panel(timeline, last))
        last--;
    chart_open_cells(writeup, svg, timeline->cell);
    for (const struct panel *panel = panels; panel <= last; panel++) {
        struct plot plot = plot_of(svg->arena, timeline, panel, &owners);
        plot.x_caption = panel == last ? "seconds of the measured window" : NULL;
        if (plot.line_count)
            plot_draw(writeup, svg, plot);
    }
    chart_close_cells(writeup, svg);
}

bool chart_timeline(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    (void)part;
    for (size_t i = 0; i == 0 || i < writeup->cell_count; i++) {
        struct timeline timeline;
        if (!find_timeline(writeup, cell_text(writeup, i), &timeline, err))
            return false;
        draw_timeline(writeup, &timeline, svg);
    }
    return true;
}

static void add_track(struct table *table, const struct timeline *timeline, const struct track *track)
{
    for (size_t i = 0; i < track->longest.count; i++) {
        if (!isfinite(track->means[i].value))
            continue;
        table_text(table, timeline->full_name);
        table_text(table, timeline->cell.name);
        table_text(table, track->longest.host);
        table_text(table, track->longest.metric);
        table_count(table, (int64_t)(i * track->longest.step_s));
        table_value(table, track->means[i], TIER_MEASURED);
    }
}

bool tables_timeline(const struct writeup *writeup, struct table *table, struct error *err)
{
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, NULL, writeup->cell_count > 1 ? "Cell" : NULL);
    table_column(table, TABLE_TEXT, "host", "Host");
    table_column(table, TABLE_TEXT, "metric", "Metric");
    table_column(table, TABLE_NUMBER, "second", "Second");
    table_end_names(table);
    table_column(table, TABLE_ESTIMATE, "mean", "Mean");
    for (size_t i = 0; i == 0 || i < writeup->cell_count; i++) {
        struct timeline timeline;
        if (!find_timeline(writeup, cell_text(writeup, i), &timeline, err))
            return false;
        table->title = i ? "Second by second" : arena_printf(table->arena, "Second by second: %s", timeline.cell.name);
        for (const struct panel *panel = panels; panel <= panels + COUNT_OF(panels); panel++) {
            bool rest = panel == panels + COUNT_OF(panels);
            for (const struct track *track = timeline.tracks; track < timeline.tracks + timeline.count; track++)
                if (rest ? !track->panel && writeup_for_programs(writeup) : track->panel == panel)
                    add_track(table, &timeline, track);
        }
    }
    table_note(table, "A count is given for one second.");
    means_note(writeup, table);
    return true;
}
