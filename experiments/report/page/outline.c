/* What a report says, and in which order. */
#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/report/catalogue.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/page/document.h"
#include "experiments/report/page/explorer.h"
#include "experiments/report/page/recipe.h"
#include "experiments/report/page/tracer.h"
#include "experiments/report/profiles/views.h"

enum {
    MAX_CONTEXTS = 6,   /* that get charts of their own */
    MAX_PAIRS = 3,      /* that get a plot and a mechanism */
    MAX_ROWS = 1024,    /* of a table */
    MAX_OPEN_ROWS = 45, /* a longer table starts folded */
    MAX_FUNCTIONS = 15,
    MAX_ANSWERS = 3,
};

static const char warnings_section[] = "Failures and warnings";

struct outline {
    struct document document;
    const struct document_format *format;
    const struct writeup *whole;
    struct writeup lead;    /* the first metric alone */
    struct writeup metrics; /* every metric */
    size_t context_count;   /* those that are drawn */
    struct findings cautions;
    struct profiles profiles;
    const char *first_picture; /* the name of the chart that stands with the answer, or NULL */
    size_t first_context;      /* and its context */
};

static void leave_out(struct outline *outline, const char *title)
{
    outline->format->paragraph(
        &outline->document, arena_printf(outline->document.arena, "These trials cannot tell enough for “%s”.", title),
        true);
}

/* Whether it has estimates, and every one is "?". */
static bool knows_nothing(const struct table *table)
{
    bool unknown = false;
    for (size_t i = 0; i < table->cell_count; i++) {
        const struct table_column *column = &table->columns[i % table->column_count];
        if (column->type != TABLE_ESTIMATE || !column->title || !table->cells[i].text)
            continue;
        if (table->cells[i].tier != TIER_UNKNOWN)
            return false;
        unknown = true;
    }
    return unknown;
}

/* The whole table has ROWS. */
static void add_first_rows(struct outline *outline, struct table *table, const char *name, size_t rows)
{
    if (rows > MAX_ROWS) {
        table->cell_count = MAX_ROWS * table->column_count;
        table_note(table, "These are the first %s rows; `perfexp export %s --table %s%s` gives all.",
                   units_grouped(MAX_ROWS).text, outline->whole->commands.source, name,
                   outline->whole->record->redactor ? " --public" : "");
    }
    if (rows > MAX_OPEN_ROWS)
        outline->format->fold(&outline->document, arena_printf(table->arena, "%s (%s rows)", table->title,
                                                               units_grouped((int64_t)rows).text));
    outline->format->table(&outline->document, table);
    if (rows > MAX_OPEN_ROWS)
        outline->format->fold(&outline->document, NULL);
}

static void add_table(struct outline *outline, struct table *table, const char *name)
{
    if (knows_nothing(table))
        leave_out(outline, table->title);
    else if (table->cell_count)
        add_first_rows(outline, table, name, table->cell_count / table->column_count);
}

static bool build_table(struct outline *outline, const struct writeup *writeup, table_builder *build, const char *name,
                        struct error *err)
{
    struct table table = {.arena = writeup->arena};
    if (!build(writeup, &table, err))
        return false;
    add_table(outline, &table, name);
    return true;
}

/* Fails with ERROR_INPUT if there is nothing to draw. *UNKNOWN is the title of a chart that would hold only "?". */
static bool draw_chart(struct outline *outline, const struct writeup *writeup, size_t context, chart_drawer *draw,
                       const char *name, const char **unknown, struct error *err)
{
    const struct analysis *part = &writeup->analyses->parts[context];
    struct svg wide = {.arena = writeup->arena, .width = SVG_WIDE}, narrow = {.arena = wide.arena, .width = SVG_NARROW};
    bool both = outline->format->wants_narrow_charts;
    bool drawn = draw(writeup, part, &wide, err) && (!both || draw(writeup, part, &narrow, err));
    *unknown = drawn && svg_knows_nothing(&wide) ? wide.title : NULL;
    if (drawn && !*unknown)
        outline->format->figure(&outline->document,
                                context ? arena_printf(wide.arena, "%s-%zu", name, context + 1) : name, &wide,
                                both ? &narrow : NULL);
    buffer_release(&wide.body);
    buffer_release(&narrow.body);
    return drawn;
}

/* A chart with nothing to draw is left out, which is no failure. */
static bool add_chart(struct outline *outline, const struct writeup *writeup, size_t context, chart_drawer *draw,
                      const char *name, struct error *err)
{
    const char *unknown = NULL;
    bool ok = (context == outline->first_context && text_equal(name, outline->first_picture)) ||
              draw_chart(outline, writeup, context, draw, name, &unknown, err) || err->kind == ERROR_INPUT;
    if (unknown)
        leave_out(outline, unknown);
    return ok;
}

static void point_to_warnings(struct outline *outline)
{
    struct arena *arena = outline->document.arena;
    size_t failed = outline->whole->record->failed_count, warnings = outline->cautions.count;
    const char *failures = failed ? words_count(arena, failed, "failed trial") : "";
    if (failed || warnings)
        outline->format->pointer(&outline->document,
                                 arena_printf(arena, "These numbers come with %s%s%s.", failures,
                                              failed && warnings ? " and " : "",
                                              warnings ? words_count(arena, warnings, "warning") : ""),
                                 warnings_section);
}

/* The first in which a change is recommended, or else the first that has trials. */
static size_t leading_context(const struct outline *outline)
{
    const struct analysis *parts = outline->lead.analyses->parts;
    for (size_t i = 0; i < outline->context_count; i++)
        if (parts[i].recommended && parts[i].recommended->changed)
            return i;
    size_t context = 0;
    while (context + 1 < outline->context_count && !parts[context].trials)
        context++;
    return context;
}

/* The first of these charts that can be drawn. */
static bool add_first_picture(struct outline *outline, struct error *err)
{
    const struct analysis *parts = outline->lead.analyses->parts;
    size_t context = leading_context(outline);
    const struct {
        const char *name;
        chart_drawer *draw;
    } charts[] = {{"recommended", chart_recommended},
                  {"adds", chart_adds},
                  {"tradeoff", parts->data->limit_count ? chart_tradeoff : NULL}, /* why a gain was turned down */
                  {"effects", chart_effects},
                  {"ladder", chart_ladder},
                  {"trials", chart_trials}};
    for (size_t i = 0; i < COUNT_OF(charts) && !outline->first_picture; i++) {
        const char *unknown;
        if (!charts[i].draw)
            continue;
        bool drawn = draw_chart(outline, &outline->lead, context, charts[i].draw, charts[i].name, &unknown, err);
        if (!drawn && err->kind != ERROR_INPUT)
            return false;
        outline->first_picture = drawn && !unknown ? charts[i].name : NULL;
    }
    outline->first_context = context;
    return true;
}

static bool is_of_answer(const struct finding *finding)
{
    return topic_rows[finding->topic].prominence == PROMINENCE_HEADLINE || finding->topic == TOPIC_WITHIN_LIMITS;
}

/* The answer and its picture, and then the other findings. */
static bool add_findings(struct outline *outline, struct error *err)
{
    struct document *document = &outline->document;
    const struct writeup *writeup = outline->whole;
    struct findings all = findings_of(writeup->arena, writeup->analyses), first = {.items = all.items};
    while (first.count < all.count && all.items[first.count].kind != FINDING_CAUTION)
        first.count++;
    outline->cautions = (struct findings){all.count ? all.items + first.count : NULL, all.count - first.count};

    if (writeup->record->about)
        outline->format->paragraph(document, writeup->record->about, false);
    struct findings answer = {all.items, all.count > 0};
    while (answer.count < first.count && answer.count < MAX_ANSWERS && is_of_answer(&all.items[answer.count]))
        answer.count++;
    outline->format->answer(document, answer);
    if (first.count)
        point_to_warnings(outline);
    if (!add_first_picture(outline, err))
        return false;
    if (outline->first_picture && outline->format->tracer)
        outline->format->paragraph(document, "Choose a mark in any chart to see the trials behind it.", true);
    outline->format->section(document, "Findings");
    /* A caution that may overturn the findings stands with them. */
    struct findings shown = {0};
    for (size_t i = answer.count; i < all.count; i++)
        if (!first.count || i < first.count || topic_rows[all.items[i].topic].prominence <= PROMINENCE_WARNING)
            *ARENA_PUSH(writeup->arena, shown.items, shown.count) = all.items[i];
    if (shown.count)
        outline->format->findings(document, shown);
    outline->format->paragraph(document,
                               arena_printf(writeup->arena, "From %s: %s.", writeup->record->source,
                                            findings_basis(writeup->arena, writeup->analyses)),
                               true);
    return true;
}

/* It also checks the orders that were asked for, which a chart would pass over. */
static bool add_explorers(struct outline *outline, struct error *err)
{
    bool begun = false;
    for (size_t i = 0; i < outline->context_count; i++) {
        const struct analysis *part = &outline->lead.analyses->parts[i];
        struct named_orders orders;
        if (!writeup_orders(&outline->lead, part, true, &orders, err))
            return false;
        if (!outline->format->explorer || !explorer_suits(part))
            continue;
        if (!begun)
            outline->format->section(&outline->document, "Try another order");
        begun = true;
        outline->format->explorer(&outline->document, explorer_data(&outline->lead, part, orders));
    }
    return true;
}

/* The pairs that interact most clearly. */
static size_t choose_pairs(struct arena *arena, const struct analysis *part, const struct pair ***pairs)
{
    size_t count = 0;
    *pairs = writeup_ranked_pairs(arena, part);
    while (count < part->pair_count && count < MAX_PAIRS && number_interacts(&(*pairs)[count]->interaction) &&
           !(*pairs)[count]->in_group)
        count++;
    return count;
}

static bool add_pair_charts(struct outline *outline, size_t context, struct error *err)
{
    struct writeup writeup = outline->lead;
    const struct analysis *part = &writeup.analyses->parts[context];
    if (part->pair_count == 1) /* a heat map of one tile would say less */
        return add_chart(outline, &writeup, context, chart_interaction, "interaction", err);
    const struct pair **pairs;
    size_t count = choose_pairs(writeup.arena, part, &pairs);
    bool ok = add_chart(outline, &writeup, context, chart_pairs, "pairs", err);
    for (size_t i = 0; ok && i < count; i++) {
        writeup.pair = pairs[i]->name;
        ok = add_chart(outline, &writeup, context, chart_interaction,
                       arena_printf(writeup.arena, "interaction-%c", (char)('a' + i)), err);
    }
    return ok;
}

static bool has_conditions(const struct analysis *part)
{
    for (size_t i = 0; i < part->change_count; i++)
        if (part->changes[i].conditions.main)
            return true;
    return false;
}

/* A search wants some of the changes, and hardly measures the cells that an order of all goes through. */
static bool orders_matter(const struct analysis *part)
{
    return part->data->factor_count > 1 && !part->confirmed;
}

static bool add_charts(struct outline *outline, struct error *err)
{
    const struct writeup *lead = &outline->lead;
    bool ok = true, many_metrics = outline->metrics.analyses->metric_count > 1;
    bool metrics_first = lead->analyses->parts[0].geometric_mean;
    outline->format->section(&outline->document, "Charts");
    for (size_t i = 0; ok && i < outline->context_count; i++)
        ok = (!metrics_first || add_chart(outline, &outline->metrics, i, chart_metrics, "metrics", err)) &&
             (!orders_matter(&lead->analyses->parts[i]) ||
              (add_chart(outline, lead, i, chart_ladder, "ladder", err) &&
               add_chart(outline, lead, i, chart_first_last, "first-last", err))) &&
             add_chart(outline, lead, i, chart_effects, "effects", err) &&
             add_chart(outline, lead, i, chart_shapes, "shapes", err) &&
             (!has_conditions(&lead->analyses->parts[i]) ||
              add_chart(outline, lead, i, chart_conditions, "conditions", err)) &&
             add_pair_charts(outline, i, err) &&
             (metrics_first || !many_metrics ||
              add_chart(outline, &outline->metrics, i, chart_metrics, "metrics", err)) &&
             add_chart(outline, lead, i, chart_latency, "latency", err) &&
             add_chart(outline, lead, i, chart_trials, "trials", err);
    if (outline->context_count < lead->analyses->context_count)
        outline->format->paragraph(
            &outline->document,
            arena_printf(lead->arena, "Only the first %d contexts are drawn; the tables have all.", MAX_CONTEXTS),
            true);
    return ok;
}

/* Those that the data allow, each with its table. */
static bool add_curves(struct outline *outline, struct error *err)
{
    const struct writeup *writeup = outline->whole;
    bool begun = false;
    for (const char *const *name = CHOICES("why", "curve", "load-curve", "tradeoff", "timeline"); *name; name++) {
        struct table table = {.arena = writeup->arena};
        if (text_equal(*name, "curve") && analysis_is_scattered(writeup->analyses->parts))
            continue; /* hardly two cells differ in one factor alone */
        if (!catalogue_find(catalogue_tables, *name)->build(writeup, &table, err)) {
            if (err->kind != ERROR_INPUT)
                return false;
            continue;
        }
        if (!begun)
            outline->format->section(&outline->document, "Limits and curves");
        begun = true;
        if (!text_equal(*name, "why") && !add_chart(outline, writeup, outline->first_context,
                                                    catalogue_find(catalogue_charts, *name)->draw, *name, err))
            return false;
        add_table(outline, &table, *name);
    }
    return true;
}

static void add_mechanisms(struct outline *outline, const struct profiles *profiles, const struct analysis *part)
{
    const struct pair **pairs;
    size_t count = choose_pairs(outline->lead.arena, part, &pairs);
    for (size_t i = 0; i < count; i++) {
        struct square square;
        struct error reason;
        struct table table = {.arena = outline->lead.arena};
        if (functions_find_square(&outline->lead, part, pairs[i], profiles, &square, &reason)) {
            functions_explain(&table, profiles, pairs[i], square, MAX_FUNCTIONS);
            add_table(outline, &table, "mechanism");
        } else {
            outline->format->paragraph(&outline->document,
                                       arena_printf(table.arena, "No mechanism yet: %s", reason.message), true);
        }
    }
}

static void add_difference(struct outline *outline, const struct profiles *profiles)
{
    const struct profile *before = &profiles->items[0], *after = &profiles->items[profiles->count - 1];
    struct svg svg = {.arena = outline->lead.arena};
    struct table table = {.arena = svg.arena};
    struct error reason;
    if (!profiles_comparable(before, after, &reason)) {
        outline->format->paragraph(&outline->document, arena_printf(svg.arena, "No comparison: %s.", reason.message),
                                   true);
        return;
    }
    flame_draw_difference(&svg, profiles, before, after);
    outline->format->figure(&outline->document, "flame-diff", &svg, NULL);
    functions_compare(&table, profiles, before, after, MAX_FUNCTIONS);
    add_table(outline, &table, "functions");
}

static bool add_profiles(struct outline *outline, struct error *err)
{
    struct document *document = &outline->document;
    if (!profiles_load(&outline->lead, &outline->profiles, err))
        return false;
    const struct profiles profiles = outline->profiles;
    if (profiles.count == 0)
        return true;
    outline->format->section(document, "Flame graphs");
    outline->format->paragraph(document, "These come from extra trials, so profiling touched no other number here.",
                               true);
    if (profiles.count > 1)
        add_difference(outline, &profiles);
    for (size_t i = 0; i < outline->context_count; i++)
        add_mechanisms(outline, &profiles, &outline->lead.analyses->parts[i]);
    for (size_t i = 0; i < profiles.count; i++) {
        struct svg svg = {.arena = document->arena};
        flame_draw(&svg, &profiles, &profiles.items[i]);
        if (i)
            outline->format->fold(document, svg.title);
        outline->format->figure(document, arena_printf(document->arena, "flame-%zu", i + 1), &svg, NULL);
        struct table table = {.arena = document->arena};
        functions_list(&table, &profiles, &profiles.items[i], MAX_FUNCTIONS);
        add_table(outline, &table, "functions");
        if (i)
            outline->format->fold(document, NULL);
    }
    return true;
}

static bool add_tables(struct outline *outline, struct error *err)
{
    const struct writeup *lead = &outline->lead;
    bool ok = true, orders = orders_matter(lead->analyses->parts);
    outline->format->section(&outline->document, "Tables");
    if (orders)
        ok = build_table(outline, outline->whole, tables_ladder, "ladder", err) &&
             build_table(outline, lead, tables_orderings, "orderings", err) &&
             build_table(outline, lead, tables_credit, "credit", err);
    return ok && build_table(outline, lead, tables_effects, "effects", err) &&
           (!(orders || has_conditions(lead->analyses->parts)) ||
            build_table(outline, lead, tables_conditions, "conditions", err)) &&
           build_table(outline, lead, tables_pairs, "pairs", err) &&
           (outline->metrics.analyses->metric_count < 2 ||
            build_table(outline, &outline->metrics, tables_metrics, "metrics", err)) &&
           build_table(outline, lead, tables_cells, "cells", err);
}

static bool add_trials(struct outline *outline, struct error *err)
{
    const struct writeup *writeup = outline->whole;
    struct table table = {.arena = writeup->arena};
    const char *data = NULL;
    if (writeup->record->trial_count == 0)
        return true;
    if (!tables_first_trials(writeup, &table, MAX_ROWS, err) ||
        (outline->format->tracer && !tracer_data(writeup, &outline->document.spans, &data, err)))
        return false;
    outline->format->section(&outline->document, "Cells and trials");
    if (outline->format->tracer)
        outline->format->tracer(&outline->document, data);
    size_t held = table.cell_count / table.column_count;
    add_first_rows(outline, &table, "trials", held < MAX_ROWS ? held : writeup->record->trial_count);
    return true;
}

static bool add_warnings(struct outline *outline, struct error *err)
{
    const struct record *record = outline->whole->record;
    outline->format->section(&outline->document, warnings_section);
    if (outline->cautions.count)
        outline->format->findings(&outline->document, outline->cautions);
    if (record->failed_count == 0)
        outline->format->paragraph(
            &outline->document,
            outline->cautions.count ? "No trial failed." : "No trial failed, and there are no warnings.", false);
    return build_table(outline, outline->whole, tables_failures, "failures", err);
}

static bool add_evidence(struct outline *outline, struct error *err)
{
    struct table table = {.arena = outline->document.arena};
    if (!tables_evidence(outline->whole, &table, err))
        return false;
    outline->format->section(&outline->document, "Evidence");
    if (table.cell_count == 0)
        outline->format->paragraph(&outline->document, "No setting was read back from a host.", false);
    add_table(outline, &table, "evidence");
    return build_table(outline, outline->whole, tables_setup, "setup", err);
}

static void keep_backticks(struct document *document, const struct record *record)
{
    code_spans_keep(&document->spans, record->label, document->arena);
    for (size_t i = 0; i < record->metric_count; i++)
        code_spans_keep(&document->spans, record->metrics[i], document->arena);
    for (const struct factor *factor = record->factors; factor < record->factors + record->factor_count; factor++) {
        code_spans_keep(&document->spans, factor->name, document->arena);
        for (size_t i = 0; i < factor->level_count; i++)
            code_spans_keep(&document->spans, factor->levels[i], document->arena);
    }
}

static void begin(struct outline *outline, const struct page_request *request)
{
    struct writeup *writeup = arena_copy(request->writeup->arena, request->writeup, sizeof *writeup);
    writeup->traceable = request->format->tracer != NULL;
    const struct record *record = writeup->record;
    struct analyses *first = ARENA_NEW(writeup->arena, struct analyses, 1);
    *first = *writeup->analyses;
    first->metric_count = 1;
    first->part_count = first->context_count;
    *outline = (struct outline){
        .document = {.arena = writeup->arena, .title = record->name, .stem = request->stem},
        .format = request->format,
        .whole = writeup,
        .lead = *writeup,
        .metrics = *writeup,
        .context_count = first->context_count < MAX_CONTEXTS ? first->context_count : MAX_CONTEXTS,
    };
    outline->lead.analyses = first;
    outline->metrics.analyses = request->all_metrics;
    if (record->label)
        outline->document.title = arena_printf(writeup->arena, "%s: %s", record->name, record->label);
    keep_backticks(&outline->document, record);
}

static bool has_numbers(const struct analyses *analyses)
{
    for (size_t i = 0; i < analyses->part_count; i++)
        if (analyses->parts[i].trials)
            return true;
    return false;
}

bool page_write(const struct page_request *request, struct page_file **files, size_t *count, struct error *err)
{
    struct outline outline;
    struct document *document = &outline.document;
    begin(&outline, request);
    bool empty = !has_numbers(request->writeup->analyses);
    bool ok = add_findings(&outline, err) && add_explorers(&outline, err) && (empty || add_charts(&outline, err)) &&
              add_profiles(&outline, err) && (empty || (add_tables(&outline, err) && add_curves(&outline, err))) &&
              add_trials(&outline, err) && add_warnings(&outline, err) && add_evidence(&outline, err);
    if (ok) {
        recipe_add_to(document, outline.format, outline.whole, &outline.profiles);
        document_finish(document, outline.format);
    }
    buffer_release(&document->body);
    *files = document->files;
    *count = document->file_count;
    return ok;
}
