/* What the words of a column's heading suggest that it holds. Its values have the last word. */
#ifndef EXPERIMENTS_CSV_HEADINGS_H
#define EXPERIMENTS_CSV_HEADINGS_H

#include <stdbool.h>

enum heading_kind {
    HEADING_PLAIN,
    HEADING_PARAMETER, /* "Param: size", "params_size" */
    HEADING_NOTES,
    HEADING_IDENTIFIER, /* a time stamp or a thread's name */
    HEADING_INDEX,      /* "number", "run" */
    HEADING_COUNT,      /* "iterations", "Samples" */
    HEADING_STATISTIC,  /* "mean", "Std. Dev." */
    HEADING_RESULT,     /* "cpu_time", "Throughput" */
    HEADING_UNIT,
    HEADING_SUCCESS, /* true where the row worked */
    HEADING_FAILURE, /* true, or not 0, where it did not */
    HEADING_STATUS,  /* a word or an HTTP status */
};

enum heading_kind heading_kind_of(const char *heading);
/* Whether the column of units headed UNIT speaks of the one headed METRIC: "time_unit" does of "cpu_time". */
bool heading_unit_covers(const char *unit, const char *metric);
/* Whether it names a kind of average or extreme, and not what that is of. */
bool heading_is_bare_statistic(const char *heading);

#endif
