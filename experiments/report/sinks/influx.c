/* InfluxDB's line protocol: a line for each trial, with its metrics as fields. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/report/sinks/sink.h"

/* The protocol cannot escape a line end, nor a backslash where it would be read as an escape itself. */
static bool add_escaped(struct buffer *out, const char *text)
{
    bool encoded = false;
    for (; *text; text++) {
        if (*text == '\n' || *text == '\r' || (*text == '\\' && (!text[1] || strchr(", =\"\\", text[1])))) {
            buffer_printf(out, "%%%02X", (unsigned)*text);
            encoded = true;
            continue;
        }
        if (strchr(", =", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
    return encoded;
}

static bool add_lines(struct buffer *out, const struct sink_point *point)
{
    bool encoded = false;
    buffer_add_text(out, "perfexp");
    for (size_t i = 0; i < point->label_count; i++) {
        buffer_add_char(out, ',');
        encoded |= add_escaped(out, point->labels[i].name);
        buffer_add_char(out, '=');
        encoded |= add_escaped(out, point->labels[i].value);
    }
    for (size_t i = 0; i < point->metric_count; i++) {
        const struct store_metric *metric = &point->metrics[i];
        buffer_add_char(out, i ? ',' : ' ');
        /* The server drops a field called `time` without a word. */
        encoded |= add_escaped(out, text_equal(metric->name, "time") ? "metric_time" : metric->name);
        /* Always a float: a field may not change its type. */
        buffer_printf(out, "=%s", units_exact(metric->value).text);
    }
    buffer_printf(out, " %lld\n", (long long)point->time);
    return encoded;
}

static const char *check_query(const char *query)
{
    static const char key[] = "precision=";
    for (const char *part = query; part; part = strchr(part, '&')) {
        part += *part == '&';
        if (text_starts(part, key) && part[strlen(key)] != 'n')
            return "times are sent in nanoseconds, so leave out its `precision`";
    }
    return NULL;
}

const struct sink influx_sink = {
    .name = "influx",
    .token_variable = "INFLUX_TOKEN",
    .token_header = "Authorization: Token ",
    .example_url = "http://HOST:8086/write?db=NAME or https://HOST/api/v2/write?org=ORG&bucket=NAME",
    .time_unit = "ns",
    .add_lines = add_lines,
    .check_query = check_query,
};
