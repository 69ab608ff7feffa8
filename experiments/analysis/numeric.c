#include "experiments/analysis/numeric.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"

/* *KIND is what is left of the unit without its multiple: "B" of "MiB". With TIMES, "5m" is minutes. */
static double read_level(const char *level, bool times, const char **kind)
{
    static const char multiples[] = "kmgt";
    char digits[32] = "";
    double value;
    *kind = "s";
    if (times && units_parse_duration(level, &value))
        return value;
    size_t length = strspn(level, "+-.0123456789");
    if (length < sizeof digits)
        memcpy(digits, level, length);
    *kind = "";
    if (units_parse_number(level, &value))
        return value;
    if (!units_parse_number(digits, &value))
        return NAN;
    *kind = level + length + (level[length] == ' ');
    const char *multiple = **kind ? strchr(multiples, tolower((unsigned char)**kind)) : NULL;
    if (!multiple)
        return value;
    *kind += 1 + ((*kind)[1] == 'i');
    return value * pow(tolower((unsigned char)**kind) == 'b' ? 1024 : 1000, (double)(multiple - multiples + 1));
}

static bool has_sure_time(const struct factor *factor)
{
    for (size_t level = 0; level < factor->level_count; level++)
        if (strpbrk(factor->levels[level], "shn") && units_parse_duration(factor->levels[level], &(double){0}))
            return true;
    return false;
}

double numeric_value(const struct factor *factor, size_t level)
{
    const char *text = factor->levels[level], *kind;
    return read_level(text, !text_ends(text, "m") || has_sure_time(factor), &kind);
}

static bool read_levels(const struct factor *factor, bool times, double *values)
{
    const char *common = NULL, *kind;
    for (size_t level = 0; level < factor->level_count; level++) {
        values[level] = read_level(factor->levels[level], times, &kind);
        if (isnan(values[level]) || (values[level] != 0 && common && strcasecmp(kind, common) != 0))
            return false;
        common = values[level] != 0 ? kind : common;
    }
    return true;
}

static int by_value(const void *left, const void *right, void *context)
{
    const double *values = context;
    double a = values[*(const uint16_t *)left], b = values[*(const uint16_t *)right];
    return (a > b) - (a < b);
}

static const uint16_t *find_rising(struct arena *arena, const struct factor *factor)
{
    size_t count = factor->level_count;
    if (count < 3 || factor->commits)
        return NULL;
    double *values = ARENA_NEW(arena, double, count);
    if (!read_levels(factor, true, values) && !read_levels(factor, false, values))
        return NULL;
    uint16_t *order = ARENA_NEW(arena, uint16_t, count);
    for (size_t level = 0; level < count; level++)
        order[level] = (uint16_t)level;
    qsort_r(order, count, sizeof *order, by_value, values);
    for (size_t i = 1; i < count; i++)
        if (values[order[i]] == values[order[i - 1]])
            return NULL;
    return order;
}

struct level_order numeric_order(struct arena *arena, const struct factor *factor)
{
    const uint16_t *rising = find_rising(arena, factor);
    uint16_t *ranks = ARENA_NEW(arena, uint16_t, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        ranks[rising ? rising[i] : i] = (uint16_t)i;
    return (struct level_order){rising, ranks};
}
