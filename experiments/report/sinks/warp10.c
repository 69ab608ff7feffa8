/* Warp 10's input format: a line for each metric of a trial. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/percent.h"
#include "base/units.h"
#include "experiments/report/sinks/sink.h"

/* Unlike in a URL, ~ is encoded too: among labels it is an operator. */
static void add_encoded(struct buffer *out, const char *text)
{
    percent_encode(out, text, "._-");
}

/* Without a point it would be a long, and a series keeps the type of its first value. */
static void add_double(struct buffer *out, double value)
{
    struct units_text shortest = units_exact(value);
    if (strchr(shortest.text, 'e'))
        buffer_printf(out, "%.*f", (int)fmax(1, DBL_DECIMAL_DIG - floor(log10(fabs(value)))), value);
    else
        buffer_printf(out, "%s%s", shortest.text, strchr(shortest.text, '.') ? "" : ".0");
}

static bool add_lines(struct buffer *out, const struct sink_point *point)
{
    struct buffer labels = {0};
    for (size_t i = 0; i < point->label_count; i++) {
        buffer_add_text(&labels, i ? "," : "");
        add_encoded(&labels, point->labels[i].name);
        buffer_add_char(&labels, '=');
        add_encoded(&labels, point->labels[i].value);
    }
    for (size_t i = 0; i < point->metric_count; i++) {
        buffer_printf(out, "%lld// perfexp.", (long long)point->time);
        add_encoded(out, point->metrics[i].name);
        buffer_printf(out, "{%s} ", buffer_text(&labels));
        add_double(out, point->metrics[i].value);
        buffer_add_char(out, '\n');
    }
    buffer_release(&labels);
    return false;
}

const struct sink warp10_sink = {
    .name = "warp10",
    .token_variable = "WARP10_TOKEN",
    .token_header = "X-Warp10-Token: ",
    .needs_token = true,
    .usual_path = "/api/v0/update",
    .example_url = "https://HOST/api/v0/update",
    .time_unit = "us",
    .other_units = true,
    .add_lines = add_lines,
};
