#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "cmd/command_line.h"
#include "cmd/publishing.h"
#include "experiments/report/page/page.h"

static const struct flag report_flags[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "FILE.html, or FILE.md for Markdown with its charts beside it as FILE-NAME.svg (default: report.html). "
             "With -, the page goes to standard output."},
    {.name = "order",
     .value = "A,B,C",
     .help = "The order of the ladder (default: declared); also best or worst.",
     .repeatable = true},
    {0},
};

static bool choose_format(struct arena *arena, const char *path, struct page_request *request, struct error *err)
{
    static const struct {
        const char *extension;
        const struct document_format *format;
    } kinds[] = {{".html", &document_html},
                 {".htm", &document_html},
                 {".md", &document_markdown},
                 {".markdown", &document_markdown}};
    const char *name = basename(path), *extension = strrchr(name, '.');
    request->format = &document_html;
    for (size_t i = 0; extension && i < COUNT_OF(kinds); i++) {
        if (strcasecmp(extension, kinds[i].extension) == 0) {
            request->format = kinds[i].format;
            request->stem = arena_copy(arena, name, (size_t)(extension - name));
            return true;
        }
    }
    return !extension || error_input(err, "a report is HTML or Markdown, so '%s' should end in .html or .md", path);
}

/* No file is replaced until all are written, or a report could be left with the charts of another. */
static bool write_files(struct arena *arena, const char *path, const struct page_file *files, size_t count,
                        struct error *err)
{
    struct output *outputs = ARENA_NEW(arena, struct output, count);
    int folder_length = (int)(basename(path) - path);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *target = files[i].name ? arena_printf(arena, "%.*s%s", folder_length, path, files[i].name) : path;
        ok = output_open(&outputs[i], target, err);
        if (ok && (fwrite(files[i].text, 1, files[i].length, outputs[i].stream) < files[i].length ||
                   fflush(outputs[i].stream)))
            ok = error_set(err, "cannot write '%s': %s", target, strerror(errno));
    }
    for (size_t i = 0; i < count; i++) {
        ok = ok && output_commit(&outputs[i], err);
        output_abandon(&outputs[i]);
    }
    return ok;
}

static bool report(struct invocation *call, struct error *err)
{
    const char *path = flag_value(call, "output", "report.html");
    struct page_request request = {.command = command_line(call)};
    struct source source;
    if (!choose_format(call->arena, path, &request, err) || !publishing_check_target(call, path, err) ||
        !source_open(call, source_operand(call), &source, err))
        return false;
    struct writeup writeup = publishing_writeup(call, &source);
    request.writeup = &writeup;
    struct page_file *files;
    size_t count;
    bool ok = publishing_all_metrics(&source, &request.all_metrics, err) && page_write(&request, &files, &count, err) &&
              write_files(call->arena, path, files, count, err);
    source_close(&source);
    if (ok && !text_equal(path, "-"))
        puts(path);
    return ok;
}

const struct command report_command = {
    .name = "report",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Write the whole report, as one page or as Markdown",
    .description =
        "Writes the findings, an explorer of orders, charts, flame graphs, tables, failures, evidence and the "
        "matrix as one page that needs no network, and prints its path.\n\n" SOURCE_HELP,
    .flags = {report_flags, source_flags, db_flags},
    .run = report,
};
