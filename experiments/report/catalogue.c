#include "experiments/report/catalogue.h"

#include <assert.h>

#include "base/text.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/findings/why.h"
#include "experiments/report/profiles/views.h"

static size_t function_limit(const struct writeup *writeup)
{
    return writeup_for_programs(writeup) ? SIZE_MAX : 25;
}

static bool table_functions(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct profiles profiles;
    if (!profiles_choose(writeup, &profiles, err))
        return false;
    if (profiles.count == 1)
        functions_list(table, &profiles, profiles.items, function_limit(writeup));
    else if (profiles_keep_two(writeup, &profiles, err))
        functions_compare(table, &profiles, &profiles.items[0], &profiles.items[1], function_limit(writeup));
    else
        return false;
    return true;
}

static bool table_mechanism(const struct writeup *writeup, struct table *table, struct error *err)
{
    const struct analysis *part = writeup->analyses->parts;
    const struct pair *pair;
    struct profiles profiles;
    struct square square;
    if (!writeup_pair(writeup, part, &pair, err) || !profiles_load(writeup, &profiles, err) ||
        !functions_find_square(writeup, part, pair, &profiles, &square, err))
        return false;
    functions_explain(table, &profiles, pair, square, function_limit(writeup));
    return true;
}

static bool chart_flame(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    (void)part;
    struct profiles profiles;
    if (!profiles_choose(writeup, &profiles, err))
        return false;
    for (size_t i = 0; i < profiles.count; i++)
        flame_draw(svg, &profiles, &profiles.items[i]);
    return true;
}

static bool chart_flame_diff(const struct writeup *writeup, const struct analysis *part, struct svg *svg,
                             struct error *err)
{
    (void)part;
    struct profiles profiles;
    if (!profiles_choose(writeup, &profiles, err) || !profiles_keep_two(writeup, &profiles, err))
        return false;
    flame_draw_difference(svg, &profiles, &profiles.items[0], &profiles.items[1]);
    return true;
}

const struct catalogue_item catalogue_tables[] = {
    {.name = "cells", .build = tables_cells},
    {.name = "effects", .build = tables_effects},
    {.name = "conditions", .build = tables_conditions},
    {.name = "pairs", .build = tables_pairs},
    {.name = "ladder", .build = tables_ladder, .takes = TAKES_ORDER},
    {.name = "orderings", .build = tables_orderings, .takes = TAKES_ORDER},
    {.name = "credit", .build = tables_credit},
    {.name = "metrics", .build = tables_metrics, .takes = TAKES_ALL_METRICS},
    {.name = "trials", .build = tables_trials, .takes = TAKES_ONLY_DATA},
    {.name = "failures", .build = tables_failures, .takes = TAKES_ONLY_DATA},
    {.name = "evidence", .build = tables_evidence, .takes = TAKES_ONLY_DATA},
    {.name = "setup", .build = tables_setup},
    {.name = "why", .build = tables_why},
    {.name = "curve", .build = tables_curve, .takes = TAKES_CELL | TAKES_AXES},
    {.name = "tradeoff", .build = tables_tradeoff},
    {.name = "load-curve", .build = tables_load_curve, .takes = TAKES_CELL},
    {.name = "timeline", .build = tables_timeline, .takes = TAKES_CELL},
    {.name = "functions", .build = table_functions, .takes = TAKES_CELL | TAKES_PROFILES},
    {.name = "mechanism", .build = table_mechanism, .takes = TAKES_PAIR | TAKES_PROFILES},
    {0},
};

const struct catalogue_item catalogue_charts[] = {
    {.name = "ladder", .draw = chart_ladder, .takes = TAKES_ORDER},
    {.name = "first-last", .draw = chart_first_last},
    {.name = "effects", .draw = chart_effects},
    {.name = "adds", .draw = chart_adds},
    {.name = "shapes", .draw = chart_shapes},
    {.name = "conditions", .draw = chart_conditions},
    {.name = "pairs", .draw = chart_pairs},
    {.name = "interaction", .draw = chart_interaction, .takes = TAKES_PAIR},
    {.name = "latency", .draw = chart_latency, .takes = TAKES_ORDER | TAKES_CELL},
    {.name = "trials", .draw = chart_trials},
    {.name = "metrics", .draw = chart_metrics, .takes = TAKES_ALL_METRICS},
    {.name = "curve", .draw = chart_curve, .takes = TAKES_ALL_PARTS | TAKES_CELL | TAKES_AXES},
    {.name = "tradeoff", .draw = chart_tradeoff, .takes = TAKES_ALL_PARTS},
    {.name = "load-curve", .draw = chart_load_curve, .takes = TAKES_ALL_PARTS | TAKES_CELL},
    {.name = "timeline", .draw = chart_timeline, .takes = TAKES_ALL_PARTS | TAKES_CELL},
    {.name = "flame", .draw = chart_flame, .takes = TAKES_CELL | TAKES_PROFILES},
    {.name = "flame-diff", .draw = chart_flame_diff, .takes = TAKES_CELL | TAKES_PROFILES},
    {0},
};

const struct catalogue_item *catalogue_find(const struct catalogue_item *items, const char *name)
{
    while (items->name && !text_equal(items->name, name))
        items++;
    assert(items->name);
    return items;
}

bool catalogue_draw(const struct writeup *writeup, const struct catalogue_item *chart, struct svg *svg,
                    struct error *err)
{
    const struct analyses *analyses = writeup->analyses;
    bool listed = !analyses->parts[0].geometric_mean && !(chart->takes & (TAKES_ALL_METRICS | TAKES_CELL));
    size_t panels = listed ? analyses->part_count : analyses->context_count;
    if (writeup->cell_count || chart->takes & (TAKES_PROFILES | TAKES_ALL_PARTS))
        panels = 1;
    /* A part with nothing to draw, such as a context that always failed, does not take the others with it. */
    bool any_trials = false, drawn = false;
    for (size_t i = 0; i < panels; i++)
        any_trials |= analyses->parts[i].trials > 0;
    for (size_t i = 0; i < panels; i++) {
        if (any_trials && !analyses->parts[i].trials)
            continue;
        bool ok = chart->draw(writeup, &analyses->parts[i], svg, err);
        if (!ok && err->kind != ERROR_INPUT)
            return false;
        drawn |= ok;
    }
    return drawn;
}
