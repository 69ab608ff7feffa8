/* Numbers for people, with only the digits that their intervals support. */
#ifndef EXPERIMENTS_REPORT_DIGITS_H
#define EXPERIMENTS_REPORT_DIGITS_H

struct interval {
    double value;
    double low, high; /* NAN when there is no interval */
};

/* Short text that needs no freeing. A value that is not finite is "?". */
struct digits {
    char value[32]; /* "+25%", "224,000" */
    char range[72]; /* "+22 to +28", "221,000 to 227,000", or "" when there is no interval */
};

struct digits digits_percent(struct interval percent);
/* The same up to +200%; above that, "89 times" and "77 to 104". */
struct digits digits_percent_or_times(struct interval percent);
/* With its sign. */
struct digits digits_change(struct interval change);
struct digits digits_value(struct interval value);
/* A value as it was measured: all of its whole part, and at least four significant digits, less trailing zeros. */
struct digits digits_plain(double value);
/* "0.34", "0.021", "<0.001". */
struct digits digits_p(double p);

#endif
