#include "experiments/csv/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/csv/words.h"

enum {
    LONGEST_NUMBER = 400 /* printf's %f of the largest double fits */
};

static const char marks[] = {[DECIMAL_POINT] = '.', [DECIMAL_COMMA] = ','};
static const char digits[] = "0123456789";

static bool is_missing(const char *text)
{
    static const char *const words[] = {"",     "NA",  "N/A",      "#N/A", "#NV",    "<NA>",   "NaN",
                                        "null", "inf", "infinity", "-",    "\u2013", "\u2014", NULL};
    bool spreadsheet_error =
        (*text == '#' && (text_ends(text, "!") || text_ends(text, "?"))) || text_starts(text, "Err:");
    bool has_sign = *text && strchr("+-", *text) && isalpha((unsigned char)text[1]);
    return spreadsheet_error || field_among(text + has_sign, words);
}

/* The length of what parts two groups of digits at TEXT, or 0. */
static size_t group_mark(const char *text, enum decimal_mark decimal)
{
    if (*text == marks[!decimal] || *text == '\'')
        return 1;
    return text_starts(text, "\u2019") ? strlen("\u2019") : field_space(text);
}

/* Moves *TEXT past the digits at it, and adds them at *OUT. Returns how many there were. */
static size_t copy_digits(const char **text, char **out)
{
    size_t count = strspn(*text, digits);
    *out = mempcpy(*out, *text, count);
    *text += count;
    return count;
}

static bool copy_whole_part(const char **text, char **out, enum decimal_mark decimal)
{
    bool leading_zero = **text == '0';
    size_t first = copy_digits(text, out);
    for (size_t gap; (gap = group_mark(*text, decimal)) > 0;) {
        *text += gap;
        if (leading_zero || first < 1 || first > 3 || copy_digits(text, out) != 3)
            return false;
    }
    return true;
}

/* NAN if TEXT is no number with that decimal mark. */
static double read_with(const char *text, enum decimal_mark decimal)
{
    char plain[LONGEST_NUMBER + 1], *out = plain, *end;
    if (text_starts(text, "\u2212")) {
        text += strlen("\u2212");
        *out++ = '-';
    } else if (*text == '-' || *text == '+') {
        *out++ = *text++;
    }
    if (!copy_whole_part(&text, &out, decimal))
        return NAN;
    if (*text == marks[decimal]) {
        text++;
        *out++ = '.';
        copy_digits(&text, &out);
    }
    if (*text && *text != 'e' && *text != 'E')
        return NAN;
    memcpy(out, text, strlen(text) + 1);
    double value = strtod(plain, &end);
    return end == plain || *end ? NAN : value;
}

struct numeral numeral_read(const char *text)
{
    struct numeral numeral = {NUMERAL_TEXT, DECIMAL_UNKNOWN, false, {NAN, NAN}};
    bool has[] = {[DECIMAL_POINT] = strchr(text, '.'), [DECIMAL_COMMA] = strchr(text, ',')};
    bool plain = !has[DECIMAL_POINT] && !has[DECIMAL_COMMA];
    double point = NAN, comma = NAN;
    if (strlen(text) <= LONGEST_NUMBER) {
        point = read_with(text, DECIMAL_POINT);
        comma = plain ? point : read_with(text, DECIMAL_COMMA);
    }
    if (!isfinite(point) && !isfinite(comma)) {
        numeral.kind = isinf(point) || isinf(comma) || is_missing(text) ? NUMERAL_MISSING : NUMERAL_TEXT;
        return numeral;
    }
    numeral.values[DECIMAL_POINT] = isfinite(point) ? point : NAN;
    numeral.values[DECIMAL_COMMA] = isfinite(comma) ? comma : NAN;
    if (plain) {
        numeral.kind = NUMERAL_PLAIN;
    } else if (isfinite(point) && isfinite(comma) && !strpbrk(text, "eE")) {
        numeral.kind = NUMERAL_AMBIGUOUS;
        numeral.mark = has[DECIMAL_POINT] ? DECIMAL_POINT : DECIMAL_COMMA;
    } else {
        /* Nobody groups the digits before an exponent, so there the mark is the decimal one. */
        bool by_point = isfinite(point) && (!isfinite(comma) || has[DECIMAL_POINT]);
        numeral.kind = NUMERAL_CLEAR;
        numeral.mark = by_point ? DECIMAL_POINT : DECIMAL_COMMA;
        numeral.grouped = has[!numeral.mark];
    }
    return numeral;
}

double numeral_value(const struct numeral *numeral, enum decimal_mark mark)
{
    if (numeral->kind == NUMERAL_CLEAR)
        return numeral->values[numeral->mark];
    return numeral->values[mark == DECIMAL_COMMA ? DECIMAL_COMMA : DECIMAL_POINT];
}
