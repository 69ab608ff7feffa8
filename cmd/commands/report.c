#include "base/text.h"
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

static bool report(struct invocation *call, struct error *err)
{
    const char *path = flag_value(call, "output", "report.html");
    struct page_request request = {0};
    struct source source;
    if (!publishing_choose_format(call->arena, path, &request, err) || !publishing_check_target(call, path, err) ||
        !source_open(call, source_operand(call), &source, err))
        return false;
    struct writeup writeup = publishing_writeup(call, &source);
    request.writeup = &writeup;
    struct page_file *files;
    size_t count;
    bool ok = publishing_all_metrics(&source, false, &request.all_metrics, err) &&
              page_write(&request, &files, &count, err) && publishing_write_files(call->arena, path, files, count, err);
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
        "Writes the answer, the findings, an explorer of orders, charts, flame graphs, tables, each cell's trials and "
        "evidence, and the matrix as one page that needs no network, and prints its path.\n\n" SOURCE_HELP,
    .flags = {report_flags, public_flags, source_flags, db_flags},
    .run = report,
};
