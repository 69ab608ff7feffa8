#include "experiments/report/charts/svg.h"

#include <math.h>

#include "experiments/report/files.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/table.h"

static bool is_placed(struct point point)
{
    return isfinite(point.x) && isfinite(point.y);
}

bool svg_is_narrow(const struct svg *svg)
{
    return svg->width < (SVG_WIDE + SVG_NARROW) / 2.0;
}

bool svg_knows_nothing(const struct svg *svg)
{
    for (enum tier tier = TIER_MEASURED; tier < TIER_UNKNOWN; tier++)
        if (svg->tiers_seen[tier])
            return false;
    return svg->tiers_seen[TIER_UNKNOWN];
}

void svg_text(struct svg *svg, struct point at, const char *classes, const char *text)
{
    if (!is_placed(at) || !text || !*text)
        return;
    /* Converters ignore dominant-baseline, but all know dy. */
    buffer_printf(&svg->body, "<text x=\"%.1f\" y=\"%.1f\" dy=\".35em\" class=\"%s\">", at.x, at.y, classes);
    escape_xml(&svg->body, text);
    buffer_add_text(&svg->body, "</text>\n");
}

void svg_lines(struct svg *svg, struct point at, const char *classes, struct lines lines)
{
    if (lines.whole)
        svg_open_tip(svg, lines.whole);
    double top = at.y - lines.height / 2;
    for (size_t i = 0; i < lines.count; i++) {
        double y = top + lines.height * ((double)i + 0.5) / (double)lines.count;
        svg_text(svg, (struct point){at.x, y}, classes, lines.texts[i]);
    }
    if (lines.whole)
        svg_close_tip(svg);
}

void svg_polyline(struct svg *svg, const struct point *points, size_t count, const char *classes)
{
    for (size_t i = 0; i < count; i++)
        if (!is_placed(points[i]))
            return;
    buffer_printf(&svg->body, "<path class=\"line %s\" d=\"", classes);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&svg->body, "%c%.1f %.1f", i ? 'L' : 'M', points[i].x, points[i].y);
    buffer_add_text(&svg->body, "\"/>\n");
}

void svg_line(struct svg *svg, struct point from, struct point to, const char *classes)
{
    svg_polyline(svg, (struct point[]){from, to}, 2, classes);
}

void svg_box(struct svg *svg, struct box box, const char *classes)
{
    if (isfinite(box.x + box.y + box.width + box.height))
        buffer_printf(&svg->body, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" class=\"%s\"/>\n", box.x,
                      box.y, box.width, box.height, classes);
}

void svg_shape(struct svg *svg, struct point at, enum shape shape, const char *classes)
{
    static const char *const outlines[] = {
        [SHAPE_CIRCLE] = "m-4.2 0a4.2 4.2 0 1 0 8.4 0a4.2 4.2 0 1 0-8.4 0z",
        [SHAPE_SQUARE] = "m-4-4h8v8h-8z",
        [SHAPE_DIAMOND] = "m0-5l5 5-5 5-5-5z",
        [SHAPE_UP] = "m0-4l4.5 8h-9z",
        [SHAPE_DOWN] = "m0 4l4.5-8h-9z",
        [SHAPE_CROSS] = "m-3-3l6 6m0-6l-6 6",
        [SHAPE_DASH] = "m-7 0h14",
        [SHAPE_TILE] = "m-7-5h14v10h-14z",
    };
    if (is_placed(at))
        buffer_printf(&svg->body, "<path class=\"%s\" d=\"M%.1f %.1f%s\"/>\n", classes, at.x, at.y, outlines[shape]);
}

void svg_open_tip(struct svg *svg, const char *tip)
{
    buffer_add_text(&svg->body, "<g><title>");
    escape_xml(&svg->body, tip);
    buffer_add_text(&svg->body, "</title>\n");
}

void svg_close_tip(struct svg *svg)
{
    buffer_add_text(&svg->body, "</g>\n");
}

const char *svg_classes(struct svg *svg, const char *some, const char *more)
{
    return arena_printf(svg->arena, "%s %s", some, more);
}

static void add_paragraph(struct svg *svg, const char *text, double size, const char *classes)
{
    struct lines lines = lettering_wrap(svg->arena, text, size, svg->width - 2 * SVG_MARGIN, 8);
    svg_lines(svg, (struct point){SVG_MARGIN, svg->y + lines.height / 2}, classes, lines);
    svg->y += lines.height;
}

void svg_heading(struct svg *svg, const char *title, const char *subtitle)
{
    svg->y += svg->title ? 2 * SVG_MARGIN : SVG_MARGIN;
    svg->title = svg->title ? svg->title : title;
    add_paragraph(svg, title, LETTERING_HEADING, "heading");
    add_paragraph(svg, subtitle, LETTERING_SMALL, "small soft");
    svg->y += 8;
}

void svg_note(struct svg *svg, const char *text)
{
    svg->y += 2;
    add_paragraph(svg, text, LETTERING_SMALL, "small soft");
}

void svg_legend(struct svg *svg, const struct legend_item *items, size_t count)
{
    const double symbol = 19, gap = 14, right = svg->width - SVG_MARGIN;
    double x = SVG_MARGIN, height = 0;
    for (size_t i = 0; i < count; i++) {
        struct lines lines = lettering_wrap(svg->arena, items[i].text, LETTERING_SMALL, right - SVG_MARGIN - symbol, 3);
        if (i && x + symbol + lines.width > right) {
            svg->y += height + 3;
            x = SVG_MARGIN;
            height = 0;
        }
        svg_shape(svg, (struct point){x + 7, svg->y + 7}, items[i].shape, items[i].classes);
        svg_lines(svg, (struct point){x + symbol, svg->y + lines.height / 2}, "small", lines);
        x += symbol + lines.width + gap;
        height = fmax(height, lines.height);
    }
    svg->y += height + 8;
}

void svg_add_styles(struct buffer *out, bool interactive)
{
    buffer_add_text(out, report_file("charts/chart.css"));
    if (interactive)
        buffer_add_text(out, report_file("profiles/flame.css"));
}

void svg_add_script(struct buffer *out)
{
    buffer_add_text(out, report_file("profiles/flame.js"));
}

static void add_opening_tag(const struct svg *svg, double height, struct buffer *out)
{
    buffer_add_text(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" ");
    if (svg->interactive)
        buffer_printf(out, "class=\"chart flame\" role=\"group\" width=\"%.0f\" height=\"%.0f\"", svg->width, height);
    else
        buffer_printf(out, "class=\"chart\" role=\"img\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"",
                      svg->width, height, svg->width, height);
    buffer_add_text(out, " aria-label=\"");
    escape_xml(out, svg->title);
    buffer_add_text(out, "\">\n");
}

void svg_finish(struct svg *svg, bool standalone, struct buffer *out)
{
    for (enum tier tier = TIER_MEASURED; tier <= TIER_UNKNOWN; tier++)
        if (svg->tiers_seen[tier] && table_tier_note(tier))
            svg_note(svg, table_tier_note(tier));
    add_opening_tag(svg, ceil(svg->y + SVG_MARGIN), out);
    if (standalone) {
        buffer_add_text(out, "<style><![CDATA[\n");
        svg_add_styles(out, svg->interactive);
        buffer_add_text(out, "]]></style>\n");
    }
    /* Its own background keeps it readable on a page whose theme is not the system's. */
    buffer_add_text(out, "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n");
    buffer_add(out, svg->body.data, svg->body.length);
    if (standalone && svg->interactive) {
        buffer_add_text(out, "<script><![CDATA[\n");
        svg_add_script(out);
        buffer_add_text(out, "]]></script>\n");
    }
    buffer_add_text(out, "</svg>\n");
    buffer_release(&svg->body);
}
