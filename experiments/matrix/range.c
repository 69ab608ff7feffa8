/* A factor's `range`, as the list of values that a sweep would give. */
#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/matrix/layers.h"

enum {
    SEARCH_POINTS = 33, /* quarters of a doubling, from 16 to 4096 */
    SIGNIFICANT = 12,   /* digits, so that 0.1 + 0.2 is 0.3 */
};

const struct schema range_rows[] = {
    {"from", SCHEMA_NUMBER, "The least value.", .required = true, .min = -1e15, .max = 1e15},
    {"to", SCHEMA_NUMBER, "The greatest value.", .required = true, .min = -1e15, .max = 1e15},
    {"step", SCHEMA_NUMBER, "Every value is `from` plus a multiple of this.", .min = 1e-12, .max = 1e15,
     .fallback = "1"},
    {"scale", SCHEMA_CHOICE, "Whether the points are evenly spaced (linear) or a constant ratio apart (log).",
     .choices = CHOICES("linear", "log"), .fallback = "linear"},
    {"points", SCHEMA_INTEGER, "How many values a design takes; a search takes up to 33, unless this is more.",
     .min = 2, .max = 1000, .fallback = "5"},
    {"unit", SCHEMA_TEXT, .help = "What follows each number, such as MB or ms."},
    {0},
};

struct range {
    double from, to, step;
    bool log;
    const char *unit;
};

static bool is_on_a_step(const struct range *range, double value)
{
    double steps = (value - range->from) / range->step;
    return fabs(steps - round(steps)) < 1e-6;
}

static bool check_range(const struct range *range, const struct node *node, struct problems *problems)
{
    size_t known = problems->count;
    if (!(range->from < range->to))
        problems_add(problems, node->place, "a range needs a number `from` and a greater number `to`");
    else if (range->log && range->from <= 0)
        problems_add(problems, node->place, "`scale: log` needs a `from` above 0; start at 1, or use `scale: linear`");
    else if (!node_get(node, "step") && (range->from != round(range->from) || range->to != round(range->to)))
        problems_add(problems, node->place, "a range has whole numbers unless it has a `step`; add `step: 0.1`");
    else if (range->step > (range->to - range->from) * (1 + 1e-9))
        problems_add(problems, node->place, "the step is longer than the whole range; make it shorter");
    return problems->count == known;
}

static bool read_baseline(const struct range *range, const struct node *given, double *baseline,
                          struct problems *problems)
{
    *baseline = range->from;
    if (!given || !given->text)
        return true;
    char *number = arena_text(problems->arena, given->text);
    if (*range->unit && text_ends(number, range->unit))
        number[strlen(number) - strlen(range->unit)] = '\0';
    if (units_parse_number(text_trim(number), baseline))
        return true;
    problems_add(problems, given->place, "the baseline of a range is a number, such as %.*g, and not '%s'", SIGNIFICANT,
                 range->from, given->text);
    return false;
}

static void add_value(struct node *values, const struct range *range, double value, struct arena *arena)
{
    value = fabs(value) < range->step * 1e-6 ? 0 : value;
    const char *text = value == round(value) ? arena_printf(arena, "%.0f%s", value, range->unit)
                                             : arena_printf(arena, "%.*g%s", SIGNIFICANT, value, range->unit);
    for (size_t i = 0; i < values->count; i++)
        if (text_equal(values->items[i]->text, text))
            return;
    node_add(arena, values, NULL, node_scalar(arena, text, values->place));
}

struct node *range_values(const struct node *factor, bool searched, struct problems *problems)
{
    const struct node *node = node_get(factor, "range");
    struct range range = {node_number(node, "from", NAN), node_number(node, "to", NAN), node_number(node, "step", 1),
                          text_equal(node_text(node, "scale", ""), "log"), node_text(node, "unit", "")};
    double baseline, points = (double)node_integer(node, "points", 5);
    if (!(range.step > 0 && points >= 2 && points <= MATRIX_MAX_LEVELS)) /* its rows have said so */
        return NULL;
    if (!check_range(&range, node, problems) ||
        !read_baseline(&range, node_get(factor, "baseline"), &baseline, problems))
        return NULL;
    double steps = (range.to - range.from) / range.step;
    steps = is_on_a_step(&range, range.to) ? round(steps) : floor(steps);
    points = fmin(searched ? fmax(points, SEARCH_POINTS) : points, steps + 1);

    struct node *values = node_new(problems->arena, NODE_LIST, node->place);
    add_value(values, &range, baseline, problems->arena);
    double last = -1;
    for (size_t i = 0; i < (size_t)points; i++) {
        double share = (double)i / (points - 1);
        double aim =
            range.log ? range.from * pow(range.to / range.from, share) - range.from : share * (range.to - range.from);
        /* Where a log scale crowds the steps, the next free one is taken. */
        last = fmin(fmax(round(aim / range.step), last + 1), steps - (points - 1 - (double)i));
        add_value(values, &range, range.from + last * range.step, problems->arena);
    }
    return values;
}
