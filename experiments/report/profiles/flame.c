#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/profiles/align.h"
#include "experiments/report/profiles/views.h"

enum {
    FRAME_HEIGHT = 16,
    TOOLBAR_HEIGHT = 30, /* left free for flame.js */
    NARROWEST_LABEL = 16,
};

static const double narrowest_frame = 0.5; /* in pixels; below it a frame costs bytes and shows nothing */

/* One distinct stack, with its cost in the one profile, or in the two that are compared. */
struct sample {
    const struct stack *stack;
    struct cost costs[2];
    double width;
};

struct flame {
    struct svg *svg;
    const struct profiles *profiles;
    const struct profile *sides[2];
    bool compares;          /* else there is one side */
    struct sample *samples; /* sorted, so that each frame is a stretch of them */
    size_t count;
    double pixels_per_unit, total, bottom;
};

static int by_frames(const void *left, const void *right, void *names)
{
    const struct stack *a = ((const struct sample *)left)->stack, *b = ((const struct sample *)right)->stack;
    const char **texts = names;
    for (size_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i])
            return strcmp(texts[a->frames[i]], texts[b->frames[i]]);
    return (a->depth < b->depth) - (a->depth > b->depth); /* a frame's own time lies to the right of its callees */
}

static void gather(struct flame *flame)
{
    const struct profile *const *sides = flame->sides;
    struct sample *all = NULL;
    size_t count = 0;
    for (size_t side = 0; side < 2 && sides[side]; side++) {
        for (size_t i = 0; i < sides[side]->stack_count; i++) {
            struct sample sample = {.stack = &sides[side]->stacks[i]};
            sample.costs[side] = sample.stack->cost;
            *ARENA_PUSH(flame->svg->arena, all, count) = sample;
        }
    }
    void *names = flame->profiles->functions.texts;
    if (count == 0)
        return;
    qsort_r(all, count, sizeof *all, by_frames, names);
    flame->samples = all;
    for (size_t i = 0; i < count; i++) {
        struct sample *last = flame->count ? &all[flame->count - 1] : NULL;
        if (last && by_frames(last, &all[i], names) == 0)
            for (size_t side = 0; side < 2; side++)
                last->costs[side] = cost_add(last->costs[side], 1, all[i].costs[side]);
        else
            all[flame->count++] = all[i];
    }
    for (size_t i = 0; i < flame->count; i++) {
        all[i].width = fmax(all[i].costs[0].value, all[i].costs[1].value);
        flame->total += all[i].width;
    }
}

/* Adds up the stretch from FIRST that shares its frame at DEPTH, and returns its end. */
static size_t sum_frame(const struct flame *flame, size_t first, size_t end, size_t depth, struct sample *sum)
{
    uint32_t function = flame->samples[first].stack->frames[depth];
    *sum = (struct sample){.stack = flame->samples[first].stack};
    for (; first < end; first++) {
        const struct sample *sample = &flame->samples[first];
        if (sample->stack->depth <= depth || sample->stack->frames[depth] != function)
            break;
        sum->width += sample->width;
        for (size_t side = 0; side < 2; side++)
            sum->costs[side] = cost_add(sum->costs[side], 1, sample->costs[side]);
    }
    return first;
}

static const char *change_class(const struct flame *flame, const struct sample *frame)
{
    struct cost change = cost_add(cost_with_doubt(flame->sides[1], frame->costs[1]), -1,
                                  cost_with_doubt(flame->sides[0], frame->costs[0]));
    if (cost_clarity(change) < COST_CLEAR)
        return "same";
    double share = fabs(change.value) / fmax(frame->costs[0].value, frame->costs[1].value);
    static const char *const classes[2][3] = {{"less1", "less2", "less3"}, {"more1", "more2", "more3"}};
    return classes[change.value > 0][share < 0.3 ? 0 : share < 0.9 ? 1 : 2];
}

static const char *describe_change(struct arena *arena, const struct sample *frame)
{
    double before = frame->costs[0].value, after = frame->costs[1].value;
    if (before == 0 || after == 0)
        return before == 0 ? "new" : "gone";
    return arena_printf(arena, "%+.0f%%", 100 * (after / before - 1));
}

static struct digits three_digits(struct cost cost)
{
    return cost.value > 0 ? digits_value((struct interval){cost.value, NAN, NAN}) : digits_plain(0);
}

/* flame.js takes the first line for the name. */
static const char *tip(const struct flame *flame, const char *name, bool kernel, const struct sample *frame)
{
    struct arena *arena = flame->svg->arena;
    const char *where = kernel ? "kernel" : "user", *unit = flame->profiles->unit;
    if (flame->compares)
        return arena_printf(arena, "%s\n%s: %s → %s %s (%s)", name, where, three_digits(frame->costs[0]).value,
                            three_digits(frame->costs[1]).value, unit, describe_change(arena, frame));
    return arena_printf(arena, "%s\n%s: %s %s, %.1f%%", name, where, three_digits(frame->costs[0]).value, unit,
                        100 * frame->width / flame->total);
}

static void draw_frame(const struct flame *flame, const struct sample *frame, size_t depth, double x)
{
    struct svg *svg = flame->svg;
    uint32_t function = frame->stack->frames[depth];
    const char *name = profiles_function_name(svg->arena, flame->profiles, function);
    bool kernel = profiles_in_kernel(flame->profiles, function);
    /* A shade that follows the name tells neighbours apart, and is the same in every graph. */
    size_t shade = (strlen(name) + (unsigned char)*name) % 3;
    const char *look = flame->compares ? change_class(flame, frame)
                                       : arena_printf(svg->arena, "%s%zu", kernel ? "kernel" : "user", shade);
    double width = frame->width * flame->pixels_per_unit;

    /* An <svg> of its own clips the name at any zoom. */
    buffer_printf(&svg->body, "<svg class=\"frame %s\" x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%d\"><title>",
                  look, x, flame->bottom - (double)(depth + 1) * FRAME_HEIGHT, width, FRAME_HEIGHT - 1);
    escape_xml(&svg->body, tip(flame, name, kernel, frame));
    buffer_add_text(&svg->body, "</title><rect width=\"100%\" height=\"100%\"/>");
    if (width >= NARROWEST_LABEL) {
        bool changed = flame->compares && !text_equal(look, "same");
        buffer_add_text(&svg->body, "<text x=\"3\" y=\"11.5\">");
        escape_xml(&svg->body, name);
        if (changed)
            buffer_printf(&svg->body, " (%s)", describe_change(svg->arena, frame));
        buffer_add_text(&svg->body, "</text>");
    }
    buffer_add_text(&svg->body, "</svg>\n");
}

/* Visits the frames at DEPTH and above of a stretch of samples, and draws them unless `bottom` is still 0. Returns how
 * deep they go. */
static size_t walk(const struct flame *flame, size_t first, size_t end, size_t depth, double x)
{
    size_t deepest = depth;
    while (first < end && flame->samples[first].stack->depth > depth) {
        struct sample frame;
        size_t next = sum_frame(flame, first, end, depth, &frame);
        double width = frame.width * flame->pixels_per_unit;
        if (width >= narrowest_frame) {
            if (flame->bottom > 0)
                draw_frame(flame, &frame, depth, x);
            size_t reached = walk(flame, first, next, depth + 1, x);
            deepest = reached > deepest ? reached : deepest;
        }
        x += width;
        first = next;
    }
    return deepest;
}

static void draw_frames(struct flame *flame)
{
    struct svg *svg = flame->svg;
    double width = svg->width - 2 * SVG_MARGIN;
    flame->pixels_per_unit = width / flame->total;
    size_t depth = walk(flame, 0, flame->count, 0, SVG_MARGIN);
    flame->bottom = round(svg->y + TOOLBAR_HEIGHT + (double)depth * FRAME_HEIGHT);
    buffer_printf(&svg->body, "<g class=\"frames\" data-left=\"%d\" data-top=\"%.0f\" data-width=\"%.0f\">\n",
                  SVG_MARGIN, svg->y, width);
    walk(flame, 0, flame->count, 0, SVG_MARGIN);
    buffer_add_text(&svg->body, "</g>\n");
    svg->y = flame->bottom + 2;
    svg_note(svg, profiles_limits(svg->arena, flame->sides, flame->compares ? 2 : 1));
}

static void widen(struct svg *svg)
{
    svg->interactive = true;
    svg->width = FLAME_WIDTH;
}

void flame_draw(struct svg *svg, const struct profiles *profiles, const struct profile *profile)
{
    static const struct legend_item legend[] = {{SHAPE_TILE, "user1", "user code"}, {SHAPE_TILE, "kernel1", "kernel"}};
    struct flame flame = {.svg = svg, .profiles = profiles, .sides = {profile}};
    gather(&flame);
    widen(svg);
    svg_heading(svg, arena_printf(svg->arena, "Where the CPU time goes: %s", profile->name),
                arena_printf(svg->arena, "%s %s in all, from %s samples in %zu trial%s; callers are below",
                             three_digits(profile->total).value, profiles->unit,
                             units_grouped((int64_t)profile->samples).text, profile->trials,
                             text_plural(profile->trials)));
    svg_legend(svg, legend, COUNT_OF(legend));
    draw_frames(&flame);
}

void flame_draw_difference(struct svg *svg, const struct profiles *profiles, const struct profile *before,
                           const struct profile *after)
{
    static const struct legend_item legend[] = {
        {SHAPE_TILE, "less3", "a tenth or less, or gone"},    {SHAPE_TILE, "less1", "less"},
        {SHAPE_TILE, "same", "within the noise of sampling"}, {SHAPE_TILE, "more1", "more"},
        {SHAPE_TILE, "more3", "ten times or more, or new"},
    };
    struct flame flame = {.svg = svg, .profiles = profiles, .sides = {before, after}, .compares = true};
    const char *alignment = align_profiles(svg->arena, profiles, flame.sides, 2);
    gather(&flame);
    widen(svg);
    svg_heading(svg, arena_printf(svg->arena, "What changed from %s to %s", before->name, after->name),
                arena_printf(svg->arena, "%s → %s %s in all; each stack is drawn at the greater of its two costs",
                             three_digits(before->total).value, three_digits(after->total).value, profiles->unit));
    if (alignment) {
        svg_note(svg, alignment);
        svg->y += 8;
    }
    svg_legend(svg, legend, COUNT_OF(legend));
    draw_frames(&flame);
}
