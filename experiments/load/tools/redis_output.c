/* The output of `redis-benchmark --csv`. It only looks like CSV: quotes in a test's title are not escaped, so a row
 * is split from the right. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/redis_tests.h"

#define HEADER                                                                                                         \
    "\"test\",\"rps\",\"avg_latency_ms\",\"min_latency_ms\",\"p50_latency_ms\",\"p95_latency_ms\",\"p99_latency_ms\"," \
    "\"max_latency_ms\""

/* "LRANGE_100 (first 100 elements)" is LRANGE_100, and "eval return 1" is EVAL. */
static const char *test_name(char *title)
{
    if (text_starts(title, "LPUSH (needed"))
        return REDIS_FILLER;
    title[strcspn(title, " ")] = '\0';
    for (char *c = title; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    return title;
}

/* Cuts `,"NUMBER"` off the end of LINE. */
static bool cut_number(char *line, double *value)
{
    char *comma = strrchr(line, ',');
    if (!comma || comma[1] != '"' || !text_ends(comma + 2, "\""))
        return false;
    *comma = '\0';
    char *text = comma + 2;
    text[strlen(text) - 1] = '\0';
    *value = INFINITY;
    return text_equal(text, "inf") || (units_parse_number(text, value) && *value >= 0);
}

static bool parse_row(char *line, struct redis_row *row)
{
    for (size_t column = REDIS_COLUMNS; column-- > 0;)
        if (!cut_number(line, &row->values[column]) || (column > 0 && isinf(row->values[column])))
            return false;
    if (strlen(line) < 3 || !text_ends(line, "\""))
        return false;
    line[strlen(line) - 1] = '\0';
    row->test = test_name(line + 1);
    return *row->test && row->values[0] > 0;
}

bool redis_parse(struct arena *arena, const char *out, struct redis_row **rows, size_t *count, struct error *err)
{
    *rows = NULL;
    *count = 0;
    bool has_header = false;
    for (char **lines = text_split(arena, out, "\r\n", NULL); *lines; lines++) {
        const char *line = *lines;
        if (text_starts(line, "Error") || text_starts(line, "ERROR"))
            return error_set(err, "it printed '%.200s'", line);
        if (line[0] != '"')
            continue;
        if (text_equal(line, HEADER)) {
            has_header = true;
            continue;
        }
        if (!has_header)
            return error_set(err, "its columns are not those that it has had since Redis 6.2; use a release from "
                                  "then on, as load.build can make");
        if (!parse_row(arena_text(arena, line), ARENA_PUSH(arena, *rows, *count)))
            return error_set(err, "perfexp cannot read its row '%.200s'", line);
    }
    return *count > 0 || error_set(err, "it ran no test; does this release have the ones in load.tests?");
}
