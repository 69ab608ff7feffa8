/* Heat maps: every pair's interaction, and every metric by level. */
#include <math.h>

#include "experiments/report/charts/common.h"

enum {
    MIN_TILE_WIDTH = 36,
    MAX_TILE_WIDTH = 120,
    TILE_HEIGHT = 30,
};

struct tile {
    const struct analysis *part;
    const struct number *number; /* NULL leaves the place empty */
    const char *name;
    struct selection cells;
};

struct heat_map {
    const struct writeup *writeup;
    const char **row_names, **column_names;
    size_t row_count, column_count;
    struct tile *tiles; /* row by row */
    bool in_percent;    /* whatever the scale, as metrics with different units must be */

    double name_width, tile_width;
    bool slanted; /* the columns' names */
    double greatest;
};

static struct heat_map new_map(const struct writeup *writeup, size_t rows, size_t columns)
{
    struct arena *arena = writeup->arena;
    return (struct heat_map){
        .writeup = writeup,
        .row_names = ARENA_NEW(arena, const char *, rows),
        .column_names = ARENA_NEW(arena, const char *, columns),
        .row_count = rows,
        .column_count = columns,
        .tiles = ARENA_NEW(arena, struct tile, rows * columns),
    };
}

/* Tiles are small, so they show the estimate with its tier; the interval is in the tip. */
static const char *tile_text(struct svg *svg, const struct heat_map *map, const struct tile *tile)
{
    const struct number *number = tile->number;
    svg->tiers_seen[number_known(number) ? number->tier : TIER_UNKNOWN] = true;
    if (tile->part->linear && !map->in_percent)
        return chart_gain_text(svg, tile->part, number);
    struct digits full = digits_percent((struct interval){number->pct, number->pct_lo, number->pct_hi});
    struct digits brief = digits_percent((struct interval){number->pct, NAN, NAN});
    bool shorter = lettering_width(brief.value, 1) < lettering_width(full.value, 1);
    return arena_printf(svg->arena, "%s%s", shorter ? brief.value : full.value, table_tier_mark(number->tier));
}

static double strength(const struct heat_map *map, const struct tile *tile)
{
    return fabs(map->in_percent && tile->part->linear ? tile->number->pct : tile->number->est);
}

static struct lines row_name(struct svg *svg, const struct heat_map *map, size_t row)
{
    return lettering_wrap(svg->arena, map->row_names[row], LETTERING_NORMAL, map->name_width, 3);
}

static struct lines column_name(struct svg *svg, const struct heat_map *map, size_t column)
{
    const char *name = map->column_names[column];
    return map->slanted ? lettering_wrap(svg->arena, name, LETTERING_SMALL, 170, 2)
                        : lettering_wrap(svg->arena, name, LETTERING_SMALL, map->tile_width - 4, 4);
}

/* It may widen the drawing, so it comes before the heading. */
static void lay_out(struct svg *svg, struct heat_map *map)
{
    double widest_name = 0, least_tile = MIN_TILE_WIDTH, columns = (double)map->column_count;
    map->name_width = svg_is_narrow(svg) ? 110 : 190;
    for (size_t row = 0; row < map->row_count; row++)
        widest_name = fmax(widest_name, row_name(svg, map, row).width);
    map->name_width = widest_name;
    for (size_t i = 0; i < map->row_count * map->column_count; i++) {
        if (!map->tiles[i].number)
            continue;
        least_tile = fmax(least_tile, lettering_width(tile_text(svg, map, &map->tiles[i]), LETTERING_SMALL) + 6);
        if (writeup_tone(map->tiles[i].part, map->tiles[i].number) != TABLE_PLAIN)
            map->greatest = fmax(map->greatest, strength(map, &map->tiles[i]));
    }
    double beside = 2 * SVG_MARGIN + widest_name + 8;
    map->tile_width = fmin(fmax((svg->width - beside) / columns, least_tile), fmax(MAX_TILE_WIDTH, least_tile));
    bool cramped = false;
    for (size_t column = 0; column < map->column_count; column++)
        cramped |= column_name(svg, map, column).split_word || column_name(svg, map, column).whole;
    map->slanted = cramped;
    svg->width = fmax(svg->width, round(beside + columns * map->tile_width));
}

static double tile_x(const struct heat_map *map, size_t column)
{
    return SVG_MARGIN + map->name_width + 8 + (double)column * map->tile_width;
}

static void draw_tile(struct svg *svg, const struct heat_map *map, const struct tile *tile, struct box box)
{
    const struct number *number = tile->number;
    enum table_tone tone = writeup_tone(tile->part, number);
    struct point middle = {box.x + box.width / 2, box.y + box.height / 2};
    chart_open_cells(map->writeup, svg, tile->cells);
    svg_open_tip(svg, arena_printf(svg->arena, "%s: %s, %s", tile->name,
                                   writeup_gain_full(svg->arena, tile->part, number), verdict_name(number->verdict)));
    if (tone == TABLE_PLAIN) {
        bool nil = number->verdict == VERDICT_INDEPENDENT || number->verdict == VERDICT_EQUIVALENT;
        svg_box(svg, box, nil ? "solid plain tint" : "line plain dotted");
        svg_text(svg, middle, "small soft middle", tile_text(svg, map, tile));
    } else {
        /* Never so strong that the text on it is hard to read. */
        double share = fmin(strength(map, tile) / map->greatest, 1);
        buffer_printf(&svg->body, "<g fill-opacity=\"%.2f\">", 0.2 + 0.38 * share);
        svg_box(svg, box, svg_classes(svg, "solid", chart_tone(tile->part, number)));
        buffer_add_text(&svg->body, "</g>");
        bool roomy = box.width >= 70;
        struct point mark = roomy ? (struct point){box.x + 10, middle.y} : (struct point){middle.x, middle.y - 7};
        svg_shape(svg, mark, tone == TABLE_GOOD ? SHAPE_UP : SHAPE_DOWN, "solid");
        svg_text(svg, (struct point){middle.x, middle.y + (roomy ? 0 : 6)}, "small middle", tile_text(svg, map, tile));
    }
    svg_close_tip(svg);
    chart_close_cells(map->writeup, svg);
}

/* Slanted names run down to the left when they are under the tiles, and up to the left when they are over them. */
static void draw_column_names(struct svg *svg, const struct heat_map *map, bool over)
{
    const double sine = sin(M_PI / 3);
    double height = 0;
    for (size_t column = 0; column < map->column_count; column++) {
        struct lines name = column_name(svg, map, column);
        height = fmax(height, (map->slanted ? name.width * sine + name.height / 2 : name.height) + 8);
    }
    for (size_t column = 0; column < map->column_count; column++) {
        struct lines name = column_name(svg, map, column);
        double inset = map->slanted ? 8 : 4 + name.height / 2;
        struct point at = {tile_x(map, column) + map->tile_width / 2, over ? svg->y + height - inset : svg->y + inset};
        if (map->slanted)
            buffer_printf(&svg->body, "<g transform=\"rotate(%d %.1f %.1f)\">", over ? 60 : -60, at.x, at.y);
        svg_lines(svg, at, map->slanted ? "small end" : "small middle", name);
        if (map->slanted)
            buffer_add_text(&svg->body, "</g>\n");
    }
    svg->y += height;
}

static void draw_rows(struct svg *svg, const struct heat_map *map)
{
    for (size_t row = 0; row < map->row_count; row++) {
        struct lines name = row_name(svg, map, row);
        double height = fmax(TILE_HEIGHT, name.height + 4);
        svg_lines(svg, (struct point){SVG_MARGIN + map->name_width, svg->y + height / 2}, "end", name);
        for (size_t column = 0; column < map->column_count; column++) {
            const struct tile *tile = &map->tiles[row * map->column_count + column];
            if (tile->number)
                draw_tile(svg, map, tile,
                          (struct box){tile_x(map, column) + 1.5, svg->y + 1.5, map->tile_width - 3, height - 3});
        }
        svg->y += height;
    }
}

static void draw_legend(struct svg *svg, const struct analysis *part, const char *good, const char *bad,
                        const char *nil)
{
    const struct legend_item legend[] = {
        {SHAPE_UP, "solid good", good},
        {SHAPE_DOWN, "solid bad", bad},
        {SHAPE_TILE, "solid plain tint",
         arena_printf(svg->arena, "%s to within %.4g%%", nil, 100 * part->data->settings.margin)},
        {SHAPE_TILE, "line plain dotted", "cannot tell"},
    };
    svg_legend(svg, legend, COUNT_OF(legend));
}

bool chart_pairs(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    const struct pair *clearest;
    if (!chart_needs_changes(part, err) || !writeup_pair(writeup, part, &clearest, err))
        return false;
    /* For each change, one more than its column as the first of a pair, or its row as the second; else 0. */
    size_t *column_of = ARENA_NEW(svg->arena, size_t, part->change_count), columns = 0;
    size_t *row_of = ARENA_NEW(svg->arena, size_t, part->change_count), rows = 0;
    for (const struct pair *pair = part->pairs; pair < part->pairs + part->pair_count; pair++)
        column_of[pair->a - part->changes] = row_of[pair->b - part->changes] = 1;
    for (size_t i = 0; i < part->change_count; i++) {
        column_of[i] = column_of[i] ? ++columns : 0;
        row_of[i] = row_of[i] ? ++rows : 0;
    }
    struct heat_map map = new_map(writeup, rows, columns);
    for (size_t i = 0; i < part->pair_count; i++) {
        const struct pair *pair = &part->pairs[i];
        size_t row = row_of[pair->b - part->changes] - 1, column = column_of[pair->a - part->changes] - 1;
        map.row_names[row] = pair->b->name;
        map.column_names[column] = pair->a->name;
        struct selection both = selection_of_change(writeup, part, pair->a);
        selection_set(writeup, both, &part->data->factors[pair->b->factor], pair->b->level);
        map.tiles[row * columns + column] = (struct tile){
            part, &pair->interaction, arena_printf(svg->arena, "%s with %s", pair->a->name, pair->b->name), both};
    }
    lay_out(svg, &map);
    chart_heading(writeup, part, svg,
                  part->data->factor_count > 2 ? "How each pair interacts, on average" : "How each pair interacts");
    draw_legend(svg, part, "better together", "worse together", "independent");
    draw_rows(svg, &map);
    draw_column_names(svg, &map, false);
    return true;
}

bool chart_metrics(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    const struct analyses *analyses = writeup->analyses;
    if (!chart_needs_changes(part, err))
        return false;
    size_t count;
    const size_t *shown = writeup_shown_changes(svg->arena, part, &count);
    struct heat_map map = new_map(writeup, analyses->metric_count, count);
    map.in_percent = true;
    for (size_t row = 0; row < map.row_count; row++) {
        const struct analysis *metric = &part[row * analyses->context_count];
        map.row_names[row] = metric->metric->name;
        for (size_t column = 0; column < map.column_count; column++) {
            const struct change *change = &metric->changes[shown[column]];
            map.column_names[column] = writeup_change_heading(metric, shown[column]);
            map.tiles[row * map.column_count + column] = (struct tile){
                metric, &change->effect, arena_printf(svg->arena, "%s with %s", metric->metric->name, change->name),
                selection_of_change(writeup, metric, change)};
        }
    }
    lay_out(svg, &map);
    const char *title = writeup_metrics_title(svg->arena, part);
    svg_heading(svg, writeup_title(writeup, part, title), writeup_sample(svg->arena, part));
    draw_legend(svg, part, "better", "worse", "the same");
    draw_column_names(svg, &map, true);
    draw_rows(svg, &map);
    return true;
}
