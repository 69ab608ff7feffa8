/* Numbers as spreadsheets write them, with a decimal point or a decimal comma, and perhaps in groups of three. */
#ifndef EXPERIMENTS_CSV_NUMBERS_H
#define EXPERIMENTS_CSV_NUMBERS_H

#include <stdbool.h>

enum decimal_mark {
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DECIMAL_UNKNOWN,
};

enum numeral_kind {
    NUMERAL_TEXT,      /* no number */
    NUMERAL_MISSING,   /* empty, NA, #DIV/0!, inf and the like: a failed trial */
    NUMERAL_PLAIN,     /* holds neither mark: 1234 */
    NUMERAL_CLEAR,     /* can be read with `mark` alone: 12,5 */
    NUMERAL_AMBIGUOUS, /* its one `mark` could be the decimal one or part thousands: 1,234 */
};

struct numeral {
    enum numeral_kind kind;
    enum decimal_mark mark;
    bool grouped;     /* a clear one shows the other mark parting thousands: 1,234.5 */
    double values[2]; /* by the decimal mark with which it is read; NAN where it cannot be */
};

/* TEXT is a cleaned field. */
struct numeral numeral_read(const char *text);
/* NAN for what is no number. A clear numeral has its one value whatever MARK is. */
double numeral_value(const struct numeral *numeral, enum decimal_mark mark);

#endif
