/* Every load tool's parser, on any text: none may crash, or let a number through that is not finite. */
#include <math.h>

#include "base/text.h"
#include "experiments/load/tools/parsers.h"
#include "tests/support/fuzz.h"

static void check_reading(struct arena *arena, const struct reading *reading)
{
    struct reading total = {0};
    assert(isfinite(reading->rps) && reading->rps >= 0 && reading->requests >= 0 && reading->errors >= 0);
    for (size_t i = 0; i < reading->metric_count; i++)
        assert(isfinite(reading->metrics[i].value));
    reading_merge(arena, &total, reading, "client");
    reading_finish(arena, &total);
}

static void check_redis(struct arena *arena, const char *text, struct error *err)
{
    struct redis_row *rows;
    size_t count;
    if (!redis_parse(arena, text, &rows, &count, err))
        return;
    for (size_t i = 0; i < count; i++)
        for (size_t column = 1; column < REDIS_COLUMNS; column++)
            assert(*rows[i].test && rows[i].values[0] > 0 && isfinite(rows[i].values[column]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error err;
    const char *text = arena_copy(&arena, data, size);
    struct wrk_report wrk;
    struct perfexp_load_report own;
    struct reading h2load, other, latencies = {0}, command = {0};
    if (wrk_parse(&arena, text, &wrk, &err))
        check_reading(&arena, &wrk.reading);
    if (perfexp_load_parse(&arena, text, &own, &err))
        check_reading(&arena, &own.reading);
    if (h2load_parse(&arena, text, &h2load, &err))
        check_reading(&arena, &h2load);
    if (pgbench_parse(&arena, text, &other, &err))
        check_reading(&arena, &other);
    if (sysbench_parse(&arena, text, &other, &err))
        check_reading(&arena, &other);
    if (k6_parse(&arena, text, &other, &err))
        check_reading(&arena, &other);
    if (request_log_parse(&arena, text, &latencies, &err))
        check_reading(&arena, &latencies);
    for (char **line = text_split(&arena, text, "\n", NULL); *line; line++)
        command_parse_line(&arena, *line, &command, &err);
    check_reading(&arena, &command);
    check_redis(&arena, text, &err);
    arena_release(&arena);
    return 0;
}
