#include "experiments/dataset/import.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/source.h"
#include "cmd/terminal.h"

static const struct flag flags[] = {
    {.name = "name", .value = "NAME", .help = "The run's name; by default the file's, without its extension."},
    {.name = "label", .value = "LABEL", .help = "A name for the run, which then works wherever its number does."},
    {0},
};

static bool print_result(const struct invocation *call, const struct record *record, int64_t run, struct error *err)
{
    for (size_t i = 0; i < record->note_count; i++)
        terminal_warn("%s", record->notes[i].text);
    if (flag_json(call))
        return terminal_json(json_pack("{sI sI sI}", "run", (json_int_t)run, "trials", (json_int_t)record->trial_count,
                                       "failed", (json_int_t)record->failed_count),
                             err);
    printf("Imported %s trial%s (%s failed) with %zu factor%s and %zu metric%s as run %" PRId64 " of %s.\n",
           units_grouped((int64_t)record->trial_count).text, text_plural(record->trial_count),
           units_grouped((int64_t)record->failed_count).text, record->factor_count, text_plural(record->factor_count),
           record->metric_count, text_plural(record->metric_count), run, flag_db(call));
    return true;
}

static bool keep(const struct invocation *call, const struct source *source, struct error *err)
{
    if (source->record->run)
        return error_input(err, "'%s' is a stored run already; `import` takes a CSV file", call->operands[0]);
    struct store_run run = {
        .name = flag_value(call, "name", source->record->name),
        .label = flag_value(call, "label", NULL),
        .better = flag_value(call, "better", NULL),
        .command = command_line(call),
    };
    struct store *store = NULL;
    bool ok = (!run.label || store_check_label(run.label, err)) &&
              store_open(flag_db(call), STORE_WRITE, &store, err) &&
              import_record(source->record, source->data, store, &run, err);
    store_close(store);
    return ok && print_result(call, source->record, run.id, err);
}

static bool import(struct invocation *call, struct error *err)
{
    struct source source;
    if (!source_open(call, call->operands[0], &source, err))
        return false;
    bool ok = keep(call, &source, err);
    source_close(&source);
    return ok;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE.csv",
    .least = 1,
    .most = 1,
    .summary = "Keep a CSV file of trials as a run",
    .description =
        "Reads the file as `analyze` does, and stores it as a finished run. The flags that say how to read and "
        "analyse it are kept with the run, so later commands need not repeat them. Every other column of "
        "numbers is kept as a metric too.",
    .flags = {flags, source_flags, db_flags, format_flags},
    .run = import,
};
