#include "experiments/report/history/history.h"
#include "experiments/report/page/document.h"

enum {
    MAX_ROWS = 1024
};

void history_page(struct arena *arena, const struct run_history *past, const struct page_request *request,
                  struct page_file **files, size_t *count)
{
    const struct document_format *format = request->format;
    struct document document = {arena, arena_printf(arena, "The history of %s", past->name), .stem = request->stem};
    struct svg wide = {.arena = arena, .width = SVG_WIDE}, narrow = {.arena = arena, .width = SVG_NARROW};
    struct table table = history_table(arena, past, MAX_ROWS);
    format->section(&document, "Findings");
    format->findings(&document, history_findings(arena, past));
    history_draw(past, &wide);
    if (format->wants_narrow_charts)
        history_draw(past, &narrow);
    format->figure(&document, "history", &wide, format->wants_narrow_charts ? &narrow : NULL);
    format->section(&document, "Runs");
    format->table(&document, &table);
    format->section(&document, "To reproduce it");
    format->code(&document, "sh", request->command);
    document_finish(&document, format);
    buffer_release(&document.body);
    *files = document.files;
    *count = document.file_count;
}
