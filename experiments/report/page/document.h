/* What outline.c writes a report through, so that one outline serves HTML and Markdown. All text is plain text,
 * and sentences may have code_spans.h's. */
#ifndef EXPERIMENTS_REPORT_PAGE_DOCUMENT_H
#define EXPERIMENTS_REPORT_PAGE_DOCUMENT_H

#include <ctype.h>

#include "experiments/report/charts/svg.h"
#include "experiments/report/findings/findings.h"
#include "experiments/report/formats/code_spans.h"
#include "experiments/report/page/page.h"

struct document {
    struct arena *arena;
    const char *title;
    const char *stem;
    struct buffer body;
    const char **sections;
    size_t section_count;
    size_t opening_length; /* of the body before its first section */
    struct code_spans spans;
    bool has_flames;
    struct page_file *files;
    size_t file_count;
};

struct document_format {
    bool wants_narrow_charts;
    void (*section)(struct document *document, const char *title);
    /* An ASIDE is set smaller. */
    void (*paragraph)(struct document *document, const char *text, bool aside);
    /* A warning that points to the section of that title. */
    void (*pointer)(struct document *document, const char *text, const char *section);
    /* The few that a reader came for. */
    void (*answer)(struct document *document, struct findings findings);
    void (*findings)(struct document *document, struct findings findings);
    void (*code)(struct document *document, const char *language, const char *text);
    void (*table)(struct document *document, struct table *table);
    /* Finishes the drawings. NARROW may be NULL, and NAME is fit for a file's. */
    void (*figure)(struct document *document, const char *name, struct svg *wide, struct svg *narrow);
    /* What follows is folded away under SUMMARY, until a call with NULL. */
    void (*fold)(struct document *document, const char *summary);
    /* NULL if the format runs no scripts. DATA is the JSON of explorer.h. */
    void (*explorer)(struct document *document, const char *data);
    /* Likewise with that of tracer.h. */
    void (*tracer)(struct document *document, const char *data);
    /* Puts the whole text into OUT. */
    void (*finish)(struct document *document, struct buffer *out);
};

/* Adds the document itself to its files. */
static inline void document_finish(struct document *document, const struct document_format *format)
{
    struct buffer text = {0};
    format->finish(document, &text);
    struct page_file page = {.length = text.length};
    page.text = buffer_finish(&text, document->arena);
    *ARENA_PUSH(document->arena, document->files, document->file_count) = page;
}

/* A section's name in a link, as GitHub makes it of a heading. Titles are our own: letters and spaces. */
static inline const char *document_anchor(struct document *document, const char *section)
{
    char *anchor = arena_text(document->arena, section);
    for (char *letter = anchor; *letter; letter++)
        *letter = (char)(*letter == ' ' ? '-' : tolower((unsigned char)*letter));
    return anchor;
}

#endif
