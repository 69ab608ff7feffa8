#include <unistd.h>

#include "base/choices.h"
#include "base/file.h"
#include "base/text.h"
#include "cmd/export_config.h"
#include "cmd/overrides.h"
#include "cmd/publishing.h"
#include "cmd/terminal.h"
#include "experiments/production/export.h"
#include "experiments/report/catalogue.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/profiles/views.h"

#define NAME(name) #name,
static const char *const formats[] = {TABLE_FORMATS(NAME) "svg", "speedscope", "folded", NULL};

static const struct flag export_flags[] = {
    {.name = "table",
     .value = "NAME",
     .help = "The table to write.",
     .choices = CHOICES("cells", "effects", "conditions", "pairs", "ladder", "orderings", "credit", "metrics", "trials",
                        "failures", "evidence", "setup", "why", "curve", "tradeoff", "load-curve", "timeline",
                        "functions", "mechanism")},
    {.name = "chart",
     .value = "NAME",
     .help = "The chart to draw.",
     .choices =
         CHOICES("ladder", "first-last", "effects", "adds", "shapes", "conditions", "pairs", "interaction", "latency",
                 "trials", "metrics", "curve", "tradeoff", "load-curve", "timeline", "flame", "flame-diff")},
    {.name = "config",
     .value = "FORMAT",
     .help = "Write a cell's settings so that they last, into the folder that -o names.",
     .choices = (const char *const[]){CONFIG_FORMATS(NAME) NULL}},
    {.name = "host",
     .value = "ROLE",
     .help = "With --config: whose host: server (the default), client, or a service.",
     .choices = CHOICES("server", "client"),
     .takes_others = true},
    {.name = "format",
     .value = "FORMAT",
     .help = "By default what the extension of -o says; else text for a table and svg for a chart. The last two are "
             "the stacks behind --chart flame.",
     .choices = formats},
    {.name = "output", .letter = 'o', .value = "FILE", .help = "Where to write (default: standard output)."},
    {.name = "order",
     .value = "A,B,C",
     .help = "An order for ladder, orderings or latency; also declared, best or worst.",
     .repeatable = true},
    {.name = "pair", .value = "A,B", .help = "The pair for interaction or mechanism (default: the clearest)."},
    {.name = "cell",
     .value = "A=on,B=off",
     .help = "A cell for --config, latency, a curve, timeline or flame, or one of the two for flame-diff or "
             "functions; also baseline or recommended.",
     .repeatable = true},
    {.name = "x", .value = "FACTOR", .help = "The numeric factor along a curve (default: the first)."},
    {.name = "by",
     .value = "FACTOR",
     .help = "The factor whose levels are a curve's lines (default: the one with the fewest)."},
    {0},
};

struct request {
    const struct catalogue_item *item;
    const char *format;
    const char *path; /* or NULL */
};

static const char *default_format(const struct request *request)
{
    const char *path = request->path ? request->path : "";
    if (request->item->draw)
        return text_ends(path, ".json") ? "speedscope" : text_ends(path, ".folded") ? "folded" : "svg";
    for (const struct table_format *const *format = table_formats; *format; format++)
        if (text_ends(path, (*format)->extension))
            return (*format)->name;
    return text_ends(path, ".svg") ? "svg" : "text";
}

static bool check_format(const struct invocation *call, const struct request *request, struct error *err)
{
    const char *name = request->item->name, *format = request->format;
    if (request->item->build)
        return format_named(format) ||
               error_input(err, "a table cannot be written as %s; did you mean --chart?", format);
    if (format_named(format))
        return error_input(err, "a chart cannot be written as %s; give --format svg, or did you mean --table?", format);
    if (!text_equal(format, "svg") && !text_equal(name, "flame"))
        return error_input(err, "only --chart flame can be written as %s", format);
    static const char *const pictures[] = {".png", ".jpg", ".jpeg", ".pdf"};
    for (size_t i = 0; i < COUNT_OF(pictures) && request->path && !flag_given(call, "format"); i++)
        if (text_ends(request->path, pictures[i]))
            return error_input(err, "charts are SVG; write FILE.svg, and convert it with a tool such as rsvg-convert");
    return true;
}

static bool check_choices(const struct invocation *call, const struct catalogue_item *item, struct error *err)
{
    static const struct {
        const char *flag;
        unsigned needs;
    } choices[] = {
        {"order", TAKES_ORDER}, {"cell", TAKES_CELL}, {"pair", TAKES_PAIR}, {"x", TAKES_AXES}, {"by", TAKES_AXES}};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (flag_given(call, choices[i].flag) && !(item->takes & choices[i].needs))
            return error_input(err, "--%s %s takes no --%s", item->build ? "table" : "chart", item->name,
                               choices[i].flag);
    return true;
}

static bool read_request(const struct invocation *call, struct request *request, struct error *err)
{
    const char *table = flag_value(call, "table", NULL), *chart = flag_value(call, "chart", NULL);
    if (!table == !chart)
        return error_input(
            err,
            "give one of --table, --chart and --config, as in --table effects; 'perfexp export --help' lists them");
    if (flag_given(call, "host"))
        return error_input(err, "--host goes with --config");
    request->item = catalogue_find(table ? catalogue_tables : catalogue_charts, table ? table : chart);
    request->path = flag_value(call, "output", NULL);
    request->format = flag_value(call, "format", default_format(request));
    return check_format(call, request, err) && check_choices(call, request->item, err) &&
           publishing_check_target(call, request->path, err);
}

static bool write_table(const struct request *request, const struct writeup *writeup, struct error *err)
{
    struct table table = {.arena = writeup->arena};
    struct output output;
    if (!request->item->build(writeup, &table, err) || !output_open(&output, request->path, err))
        return false;
    struct table_style style = {
        .colour = terminal_styled(output.stream),
        .width = isatty(fileno(output.stream)) ? terminal_width(output.stream) : 0,
    };
    if (table_write(&table, writeup->format, output.stream, style, err))
        return output_commit(&output, err);
    output_abandon(&output);
    return false;
}

static bool render_chart(const struct request *request, const struct writeup *writeup, struct buffer *out,
                         struct error *err)
{
    if (text_equal(request->format, "svg")) {
        struct svg svg = {.arena = writeup->arena, .width = SVG_WIDE};
        bool ok = catalogue_draw(writeup, request->item, &svg, err);
        svg_finish(&svg, true, out);
        return ok || error_wrap(err, "cannot draw '%s'", request->item->name);
    }
    struct profiles profiles;
    if (!profiles_choose(writeup, &profiles, err))
        return false;
    if (text_equal(request->format, "speedscope"))
        stacks_write_speedscope(out, &profiles, writeup->record->name);
    else
        stacks_write_folded(out, &profiles);
    return true;
}

static bool write_chart(const struct request *request, const struct writeup *writeup, struct error *err)
{
    struct buffer text = {0};
    bool ok = render_chart(request, writeup, &text, err) && file_write(request->path, text.data, text.length, err);
    buffer_release(&text);
    return ok;
}

static bool open_source(const struct invocation *call, const struct catalogue_item *item, struct source *source,
                        struct error *err)
{
    if (!(item->takes & TAKES_ONLY_DATA))
        return source_open(call, source_operand(call), source, err);
    if (!source_read(call, source_operand(call), NULL, source, err))
        return false;
    bool ok = overrides_apply(call, &source->data, err);
    source->analyses.data = source->data;
    if (!ok)
        source_close(source);
    return ok;
}

static bool export(struct invocation *call, struct error *err)
{
    if (flag_given(call, "config"))
        return export_config(call, err);
    struct request request;
    struct source source;
    if (!read_request(call, &request, err) || !open_source(call, request.item, &source, err))
        return false;
    struct writeup writeup = publishing_writeup(call, &source);
    writeup.format = format_named(request.format);
    bool all_metrics = request.item->takes & TAKES_ALL_METRICS && !flag_given(call, "metric");
    bool ok = (!all_metrics || publishing_all_metrics(&source, request.item->build != NULL, &writeup.analyses, err)) &&
              (request.item->build ? write_table : write_chart)(&request, &writeup, err);
    source_close(&source);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Write a table or a chart, or a cell's settings for production",
    .description =
        "Writes one table or one chart. Tables for people carry intervals and only the digits that those "
        "support; csv and json carry full precision, and --table trials --format csv reads back as a SOURCE. "
        "With --metric rps,p99_us the ladder has latency beside throughput.\n\n"
        "--config writes a cell of a run, by default the recommended one, as files for a host, a TuneD profile or an "
        "Ansible role. Each setting has its measured gain beside it, and what the format cannot hold is "
        "listed.\n\n" SOURCE_HELP,
    .flags = {export_flags, public_flags, source_flags, db_flags},
    .run = export,
};
