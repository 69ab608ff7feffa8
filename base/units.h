/* Numbers as people type and read them. Each parser takes the whole text or returns false; none accepts inf or nan. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal, so "010" is ten. */
bool units_parse_integer(const char *text, int64_t *value);
/* Decimal, with an optional fraction and exponent. */
bool units_parse_number(const char *text, double *value);
/* A whole number that is not negative, with an optional k, M or G for powers of 1000: "100k", "1.2M". */
bool units_parse_count(const char *text, int64_t *value);
/* A number and one of ns, us, ms, s, m and h. Only 0 needs no unit. */
bool units_parse_duration(const char *text, double *seconds);
/* "5%" gives 0.05. Only 0 needs no sign. */
bool units_parse_percent(const char *text, double *share);
/* on, yes, true; off, no, false; in any letter case. */
bool units_parse_switch(const char *text, bool *value);

/* Short text that needs no freeing: `printf("%s", units_duration(s).text)`. */
struct units_text {
    char text[32];
};
/* "850 us", "2.5 s", "3 min 20 s", "2 h 05 min". */
struct units_text units_duration(double seconds);
/* "1,048,576". */
struct units_text units_grouped(int64_t value);
/* The fewest digits that read back as the same double. */
struct units_text units_exact(double value);

#endif
