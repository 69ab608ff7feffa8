/* The report as GitHub-flavoured Markdown, with each chart in a file beside it. */
#include <string.h>

#include "base/percent.h"
#include "base/text.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/page/document.h"

static void add_block(struct buffer *out, const char *opening, const char *text, const char *closing)
{
    buffer_add_text(out, opening);
    escape_markdown(out, text);
    buffer_add_text(out, closing);
}

static void add_sentences(struct document *document, const char *opening, const char *text, const char *closing)
{
    buffer_add_text(&document->body, opening);
    code_spans_markdown(&document->spans, &document->body, text);
    buffer_add_text(&document->body, closing);
}

static void section(struct document *document, const char *title)
{
    add_block(&document->body, "\n## ", title, "\n");
}

static void paragraph(struct document *document, const char *text, bool aside)
{
    (void)aside;
    add_sentences(document, "\n", text, "\n");
}

static void pointer(struct document *document, const char *text, const char *target)
{
    add_block(&document->body, "\n> ", text, "");
    buffer_printf(&document->body, " See [%s](#%s).\n", target, document_anchor(document, target));
}

static void answer(struct document *document, struct findings list)
{
    for (size_t i = 0; i < list.count; i++)
        add_sentences(document, "\n**", list.items[i].text, "**\n");
}

static void findings(struct document *document, struct findings list)
{
    buffer_add_char(&document->body, '\n');
    for (size_t i = 0; i < list.count; i++)
        add_sentences(document, "- ", list.items[i].text, "\n");
}

static void code(struct document *document, const char *language, const char *text)
{
    const char *fence = "```";
    while (strstr(text, fence))
        fence = arena_printf(document->arena, "%s%s", fence, fence);
    buffer_printf(&document->body, "\n%s%s\n%s%s%s\n", fence, language, text, text_ends(text, "\n") ? "" : "\n", fence);
}

static void table(struct document *document, struct table *content)
{
    buffer_add_char(&document->body, '\n');
    content->in_report = &document->spans;
    table_render(content, &table_format_markdown, &document->body);
}

static void figure(struct document *document, const char *name, struct svg *wide, struct svg *narrow)
{
    (void)narrow;
    struct page_file file = {.name = arena_printf(document->arena, "%s-%s.svg", document->stem, name)};
    add_block(&document->body, "\n![", wide->title, "](");
    percent_encode(&document->body, file.name, "-_.");
    buffer_add_text(&document->body, ")\n");

    struct buffer text = {0};
    svg_finish(wide, true, &text);
    file.length = text.length;
    file.text = buffer_finish(&text, document->arena);
    *ARENA_PUSH(document->arena, document->files, document->file_count) = file;
}

/* A blank line ends the HTML block, so that what is inside is Markdown again. */
static void fold(struct document *document, const char *summary)
{
    if (!summary) {
        buffer_add_text(&document->body, "\n</details>\n");
        return;
    }
    buffer_add_text(&document->body, "\n<details><summary>");
    escape_html(&document->body, summary);
    buffer_add_text(&document->body, "</summary>\n");
}

static void finish(struct document *document, struct buffer *out)
{
    add_block(out, "# ", document->title, "\n");
    buffer_add(out, document->body.data, document->body.length);
}

const struct document_format document_markdown = {
    .section = section,
    .paragraph = paragraph,
    .pointer = pointer,
    .answer = answer,
    .findings = findings,
    .code = code,
    .table = table,
    .figure = figure,
    .fold = fold,
    .finish = finish,
};
