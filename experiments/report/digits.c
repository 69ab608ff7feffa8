#include "experiments/report/digits.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_PERCENT_DECIMALS = 2,
    MAX_DECIMALS = 9,
};

struct rounding {
    int place; /* of the last digit: 2 for hundreds, -1 for tenths */
    bool sign; /* write + too */
    bool trim; /* drop a fraction's trailing zeros */
};

struct figure {
    char text[30];
};

static int magnitude(double value)
{
    return value == 0 ? 0 : (int)floor(log10(fabs(value)));
}

static bool has_range(struct interval number)
{
    return isfinite(number.low) && isfinite(number.high);
}

static void trim_fraction(char *digits)
{
    if (!strchr(digits, '.'))
        return;
    size_t length = strlen(digits);
    while (digits[length - 1] == '0')
        length--;
    digits[length - (digits[length - 1] == '.')] = '\0';
}

static struct figure figure(double value, struct rounding how)
{
    struct figure out = {"?"};
    if (!isfinite(value))
        return out;
    if (fabs(value) >= 1e15 || (how.place < -MAX_DECIMALS && value != 0)) {
        int precision = (int)fmin(fmax(magnitude(value) - how.place, 0), 5);
        snprintf(out.text, sizeof out.text, how.sign ? "%+.*e" : "%.*e", precision, value);
        return out;
    }
    double unit = pow(10, how.place), size = round(fabs(value) / unit) * unit;
    char digits[32];
    snprintf(digits, sizeof digits, "%.*f", (int)fmin(fmax(-how.place, 0), MAX_DECIMALS), size);
    if (how.trim)
        trim_fraction(digits);

    size_t whole = strcspn(digits, "."), used = 0;
    if (size > 0 && (value < 0 || how.sign))
        out.text[used++] = value < 0 ? '-' : '+';
    for (size_t i = 0; digits[i] && used + 2 < sizeof out.text; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            out.text[used++] = ',';
        out.text[used++] = digits[i];
    }
    out.text[used] = '\0';
    return out;
}

/* The place of the half-width's first digit, or of its second when the first is 1 or 2. */
static struct rounding supported(struct interval number, int significant_without_range)
{
    if (!has_range(number)) {
        /* Rounding may carry into a new digit: 9.96 is 10, not 10.0. */
        double unit = pow(10, magnitude(number.value) - significant_without_range + 1);
        return (struct rounding){.place = magnitude(fabs(number.value) + unit / 2) - significant_without_range + 1};
    }
    double half = (number.high - number.low) / 2;
    if (half <= 1e-9 * fabs(number.value))
        return (struct rounding){.place = magnitude(number.value) - 5, .trim = true};
    struct rounding how = {.place = magnitude(half / 3)};
    /* An end that would round to zero hides on which side of zero it lies, which is the point of an interval. */
    double nearest = fmin(fabs(number.low), fabs(number.high));
    if (nearest > 0 && nearest < pow(10, how.place) / 2)
        how.place--;
    return how;
}

static struct digits with_range(struct interval number, struct rounding how, const char *unit)
{
    struct digits out = {"?", ""};
    if (!isfinite(number.value))
        return out;
    snprintf(out.value, sizeof out.value, "%s%s", figure(number.value, how).text, unit);
    if (has_range(number))
        snprintf(out.range, sizeof out.range, "%s to %s", figure(number.low, how).text, figure(number.high, how).text);
    return out;
}

struct digits digits_percent(struct interval percent)
{
    struct rounding how = isfinite(percent.value) ? supported(percent, 2) : (struct rounding){0};
    how.place = (int)fmin(fmax(how.place, has_range(percent) ? -MAX_PERCENT_DECIMALS : -1), 0);
    /* "-100%" would say that nothing is left. */
    while (how.place > -MAX_DECIMALS && percent.value > -100 && percent.value <= pow(10, how.place) / 2 - 100)
        how.place--;
    how.sign = true;
    return with_range(percent, how, "%");
}

static struct digits in_units(struct interval number, bool sign, const char *unit)
{
    struct rounding how = isfinite(number.value) ? supported(number, 3) : (struct rounding){0};
    /* However wide the interval, a value keeps two digits and its lower end one, or 140 could read as 0. */
    if (isfinite(number.value) && !sign) {
        how.place = (int)fmin(how.place, magnitude(number.value) - 1);
        if (number.low > 0)
            how.place = (int)fmin(how.place, magnitude(number.low));
    }
    how.sign = sign;
    return with_range(number, how, unit);
}

struct digits digits_percent_or_times(struct interval percent)
{
    if (!(percent.value > 200))
        return digits_percent(percent);
    struct interval times = {1 + percent.value / 100, 1 + percent.low / 100, 1 + percent.high / 100};
    if (has_range(times))
        return in_units(times, false, " times");
    struct rounding how = supported(times, 2);
    how.place = (int)fmin(how.place, 0);
    return with_range(times, how, " times");
}

struct digits digits_change(struct interval change)
{
    return in_units(change, true, "");
}

struct digits digits_value(struct interval value)
{
    return in_units(value, false, "");
}

struct digits digits_plain(double value)
{
    int place = isfinite(value) ? (int)fmin(magnitude(value) - 3, 0) : 0;
    return with_range((struct interval){value, NAN, NAN}, (struct rounding){.place = place, .trim = true}, "");
}

struct digits digits_p(double p)
{
    if (p < 0.001)
        return (struct digits){"<0.001", ""};
    return with_range((struct interval){p, NAN, NAN}, (struct rounding){.place = p < 0.1 ? -3 : -2}, "");
}
