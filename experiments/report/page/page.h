/* The whole report. */
#ifndef EXPERIMENTS_REPORT_PAGE_PAGE_H
#define EXPERIMENTS_REPORT_PAGE_PAGE_H

#include "experiments/report/writeup.h"

/* One self-contained page; or Markdown, with an SVG file for each chart. */
extern const struct document_format document_html, document_markdown;

struct page_request {
    const struct writeup *writeup;
    const struct analyses *all_metrics; /* for the `metrics` table and heat map */
    const struct document_format *format;
    const char *stem; /* the report's file name without folder or extension, which its other files' names start with */
    const char *command; /* that made a history's page */
};

struct page_file {
    const char *name; /* in the report's folder; NULL for the report itself */
    const char *text;
    size_t length;
};

/* The report itself is the last of FILES, which live in the write-up's arena. */
bool page_write(const struct page_request *request, struct page_file **files, size_t *count, struct error *err);

#endif
