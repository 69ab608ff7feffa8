#include "experiments/csv/headings.h"

#include <string.h>

#include "base/choices.h"
#include "experiments/analysis/metric_kind.h"

#define BARE_STATISTICS "mean", "average", "avg", "median", "min", "max"

/* A phrase is the whole heading, in lower case and with single spaces. A word may stand anywhere in it. */
static const struct {
    enum heading_kind kind;
    const char *const *phrases, *const *words;
} rules[] = {
    {HEADING_NOTES,
     CHOICES("", "note", "notes", "comment", "comments", "remark", "remarks", "description", "observation",
             "observations", "message", "error message", "failure message", "response message", "fail reason"),
     CHOICES(NULL)},
    {HEADING_SUCCESS, CHOICES("success", "successful", "succeeded", "ok", "passed"), CHOICES(NULL)},
    {HEADING_FAILURE,
     CHOICES("failed", "failure", "error", "error occurred", "exit code", "exit status", "return code"), CHOICES(NULL)},
    {HEADING_STATUS, CHOICES("state", "status", "result", "outcome", "response code", "status code", "http status"),
     CHOICES(NULL)},
    {HEADING_IDENTIFIER, CHOICES("time stamp", "thread name", "thread id", "pid", "uuid"),
     CHOICES("timestamp", "datetime")},
    {HEADING_INDEX,
     CHOICES("number", "no", "nr", "id", "idx", "index", "row", "run", "run id", "rep", "repeat", "repetition",
             "replicate", "iteration", "sample", "trial id", "trial number"),
     CHOICES(NULL)},
    {HEADING_COUNT,
     CHOICES("iterations", "samples", "count", "sample count", "error count", "all threads", "grp threads",
             "active threads"),
     CHOICES(NULL)},
    {HEADING_STATISTIC, CHOICES(BARE_STATISTICS, "sd", "cv", "user", "system"),
     CHOICES("mean", "average", "avg", "median", "stddev", "stdev", "std", "stderr", "variance", "error",
             "percentile")},
    {HEADING_RESULT, CHOICES("connect", "bytes", "sent bytes", "received bytes", "value", "score"),
     CHOICES("time", "latency", "elapsed", "duration", "throughput", "energy", "errors")},
};

static enum heading_kind kind_of_words(struct arena *arena, const char *heading, char **words, size_t count)
{
    if (count > 1 && choices_have(CHOICES("param", "params", "parameter"), words[0]))
        return HEADING_PARAMETER;
    if (count && choices_have(CHOICES("unit", "units"), words[count - 1]))
        return HEADING_UNIT;
    const char *phrase = count ? text_join(arena, (const char *const *)words, count, " ") : heading;
    for (size_t r = 0; r < COUNT_OF(rules); r++) {
        bool fits = choices_have(rules[r].phrases, phrase);
        for (size_t i = 0; i < count; i++)
            fits |= choices_have(rules[r].words, words[i]);
        if (fits)
            return rules[r].kind;
    }
    /* A percentile or a rate. A time that only its unit marks, as in timeout_ms, is more often a setting. */
    struct metric_kind kind = metric_kind_of(heading);
    return kind.sort == METRIC_RATE || metric_kind_is_percentile(heading) ? HEADING_RESULT : HEADING_PLAIN;
}

enum heading_kind heading_kind_of(const char *heading)
{
    struct arena arena = {0};
    size_t count;
    char **words = metric_kind_words(&arena, heading, &count);
    enum heading_kind kind = kind_of_words(&arena, heading, words, count);
    arena_release(&arena);
    return kind;
}

bool heading_unit_covers(const char *unit, const char *metric)
{
    struct arena arena = {0};
    size_t count;
    char **qualifiers = metric_kind_words(&arena, unit, &count), **words = metric_kind_words(&arena, metric, NULL);
    bool covers = count > 1 || heading_kind_of(metric) != HEADING_COUNT;
    for (size_t i = 0; i + 1 < count; i++)
        covers &= choices_have((const char *const *)words, qualifiers[i]);
    arena_release(&arena);
    return covers;
}

bool heading_is_bare_statistic(const char *heading)
{
    struct arena arena = {0};
    size_t count;
    char **words = metric_kind_words(&arena, heading, &count);
    bool bare = count == 1 && choices_have(CHOICES(BARE_STATISTICS), words[0]);
    arena_release(&arena);
    return bare;
}
