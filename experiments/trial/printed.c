#include "experiments/trial/printed.h"

#include <string.h>

#include "base/text.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/matrix/secrets.h"

static void record_metric(struct recorder *recorder, const char *host, const struct store_metric *metric)
{
    const char *name = secrets_mask(recorder->listener->matrix, metric->name, recorder->arena);
    recorder_add_secondary(recorder, host ? arena_printf(recorder->arena, "%s.%s", host, name) : name, metric->value);
}

void printed_record(struct recorder *recorder, const char *who, const char *host, const char *log)
{
    if (!log || !strstr(log, "METRIC"))
        return;
    for (char **line = text_split(recorder->arena, log, "\r\n", NULL); *line; line++) {
        struct reading reading = {0};
        struct error error;
        if (!command_parse_line(recorder->arena, *line, &reading, &error))
            listener_note(recorder->listener,
                          "A METRIC line of %s was left out, since it is not 'METRIC name value' with a finite "
                          "number and no unit; `perfexp show --logs` has it.",
                          who);
        else if (reading.metric_count)
            record_metric(recorder, host, reading.metrics);
    }
}
