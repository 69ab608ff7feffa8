#include "experiments/report/sinks/push.h"

#include "base/text.h"
#include "base/units.h"
#include "cmd/overrides.h"
#include "cmd/source.h"
#include "cmd/terminal.h"

static const struct flag flags[] = {
    {.name = "to", .value = "KIND", .choices = push_sinks, .help = "The kind of database."},
    {.name = "url", .value = "URL", .help = "Where it takes writes, such as http://localhost:8086/write?db=bench."},
    {.name = "dry-run", .help = "Print the lines, and send nothing."},
    {.name = "ca-file",
     .value = "FILE",
     .help = "The certificate of an authority of your own, to verify the server by."},
    {.name = "time-unit",
     .value = "UNIT",
     .choices = push_time_units,
     .help = "What a Warp 10 server counts time in (default: us)."},
    {0},
};

static void warn(const char *text)
{
    terminal_warn("%s", text);
}

static bool print_result(const struct invocation *call, const struct record *record, struct push_result result,
                         struct error *err)
{
    if (flag_json(call))
        return terminal_json(json_pack("{sI sI sI}", "trials", (json_int_t)result.trials, "values",
                                       (json_int_t)result.values, "failed", (json_int_t)record->failed_count),
                             err);
    printf("Pushed %s value%s of %s trial%s from %s.\n", units_grouped((int64_t)result.values).text,
           text_plural(result.values), units_grouped((int64_t)result.trials).text, text_plural(result.trials),
           record->source);
    if (record->failed_count)
        printf("%s failed trial%s had no numbers to push.\n", units_grouped((int64_t)record->failed_count).text,
               text_plural(record->failed_count));
    return true;
}

static bool check_request(const struct invocation *call, const struct push_request *request, struct error *err)
{
    if (!request->sink)
        return error_input(err, "say which kind of database with --to influx or --to warp10");
    if (request->dry_run)
        return !flag_json(call) || error_input(err, "--dry-run prints the database's own format; leave out --format");
    if (text_equal(source_operand(call), "-"))
        return error_input(err, "rows from standard input have no time, so a second push would double them; save them "
                                "to a file, or `import` them, first");
    return request->url || error_input(err, "say where with --url, or see the lines with --dry-run");
}

static bool push(struct invocation *call, struct error *err)
{
    struct push_request request = {
        .sink = flag_value(call, "to", NULL),
        .time_unit = flag_value(call, "time-unit", NULL),
        .url = flag_value(call, "url", NULL),
        .ca_file = flag_value(call, "ca-file", NULL),
        .dry_run = flag_given(call, "dry-run") ? stdout : NULL,
        .warn = warn,
    };
    struct source source;
    if (!check_request(call, &request, err) || !source_read(call, source_operand(call), NULL, &source, err))
        return false;
    for (size_t i = 0; i < source.record->note_count && !source.record->run; i++)
        warn(source.record->notes[i].text);
    struct push_result result;
    bool ok = overrides_apply(call, &source.data, err) && push_record(source.record, &request, &result, err) &&
              (request.dry_run || print_result(call, source.record, result, err));
    source_close(&source);
    return ok;
}

const struct command push_command = {
    .name = "push",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Write every trial's metrics to InfluxDB or Warp 10",
    .description =
        "Sends every metric of every good trial, with the factors as labels. Pushing again overwrites the same "
        "points. The token comes from INFLUX_TOKEN or WARP10_TOKEN, and the server's certificate is verified. "
        "Of `analyze`'s flags, only those that say how to read a CSV file change what is sent.",
    .flags = {flags, source_flags, db_flags, format_flags},
    .run = push,
};
