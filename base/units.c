#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

struct unit {
    const char *suffix;
    double scale;
};

/* Returns what follows the number at the start of TEXT, or NULL. */
static const char *scan_number(const char *text, double *value)
{
    char *rest;
    *value = strtod(text, &rest);
    /* strtod also takes leading space, hexadecimal, inf and nan. */
    bool decimal = (size_t)(rest - text) <= strspn(text, "+-.0123456789eE");
    return rest != text && decimal && isfinite(*value) ? rest : NULL;
}

static bool parse_scaled(const char *text, const struct unit *units, size_t count, double *value)
{
    const char *rest = scan_number(text, value);
    if (!rest || *value < 0)
        return false;
    if (*value == 0 && !*rest)
        return true;
    rest += rest[0] == ' ' && rest[1];
    for (size_t i = 0; i < count; i++) {
        if (strcmp(rest, units[i].suffix) == 0) {
            /* Dividing by 1000 is exact where multiplying by 0.001 is not. */
            *value = units[i].scale < 1 ? *value / round(1 / units[i].scale) : *value * units[i].scale;
            return isfinite(*value);
        }
    }
    return false;
}

bool units_parse_integer(const char *text, int64_t *value)
{
    char *rest;
    errno = 0;
    *value = strtoll(text, &rest, 10);
    return rest != text && !*rest && !errno && strchr("+-0123456789", *text);
}

bool units_parse_number(const char *text, double *value)
{
    const char *rest = scan_number(text, value);
    return rest && !*rest;
}

bool units_parse_count(const char *text, int64_t *value)
{
    static const struct unit units[] = {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}};
    double number;
    if (!parse_scaled(text, units, COUNT_OF(units), &number) || number > 0x1p53 || fabs(number - round(number)) > 1e-6)
        return false;
    *value = llround(number);
    return true;
}

bool units_parse_duration(const char *text, double *seconds)
{
    static const struct unit units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                        {"m", 60},    {"min", 60},  {"h", 3600}};
    return parse_scaled(text, units, COUNT_OF(units), seconds);
}

bool units_parse_percent(const char *text, double *share)
{
    static const struct unit percent = {"%", 0.01};
    return parse_scaled(text, &percent, 1, share);
}

bool units_parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

struct units_text units_duration(double seconds)
{
    struct units_text out;
    double whole = round(seconds), minutes = round(seconds / 60);
    if (seconds > 0 && seconds < 0.0009995)
        snprintf(out.text, sizeof out.text, "%.3g us", seconds * 1e6);
    else if (seconds > 0 && seconds < 0.9995)
        snprintf(out.text, sizeof out.text, "%.3g ms", seconds * 1e3);
    else if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.*g s", seconds < 10 ? 3 : 2, seconds);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%.0f min %02.0f s", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(out.text, sizeof out.text, "%.12g h %02.0f min", floor(minutes / 60), fmod(minutes, 60));
    return out;
}

struct units_text units_grouped(int64_t value)
{
    struct units_text out;
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, value), used = 0;
    for (int i = 0; i < length; i++) {
        if (i > (value < 0) && (length - i) % 3 == 0)
            out.text[used++] = ',';
        out.text[used++] = digits[i];
    }
    out.text[used] = '\0';
    return out;
}

struct units_text units_exact(double value)
{
    struct units_text out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}
