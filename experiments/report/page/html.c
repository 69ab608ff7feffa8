/* The report as one page that needs no network. */
#include "base/choices.h"
#include "experiments/report/files.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/page/document.h"

static void add_element(struct buffer *out, const char *opening, const char *text, const char *closing)
{
    buffer_add_text(out, opening);
    escape_xml(out, text);
    buffer_add_text(out, closing);
}

static void add_sentences(struct document *document, const char *opening, const char *text, const char *closing)
{
    buffer_add_text(&document->body, opening);
    code_spans_html(&document->spans, &document->body, text, escape_xml);
    buffer_add_text(&document->body, closing);
}

static void add_link(struct document *document, struct buffer *out, const char *section)
{
    buffer_printf(out, "<a href=\"#%s\">%s</a>", document_anchor(document, section), section);
}

static void section(struct document *document, const char *title)
{
    if (document->section_count == 0)
        document->opening_length = document->body.length;
    *ARENA_PUSH(document->arena, document->sections, document->section_count) = title;
    buffer_printf(&document->body, "<h2 id=\"%s\">%s</h2>\n", document_anchor(document, title), title);
}

static void paragraph(struct document *document, const char *text, bool aside)
{
    add_sentences(document, aside ? "<p class=\"note\">" : "<p>", text, "</p>\n");
}

static void pointer(struct document *document, const char *text, const char *target)
{
    add_element(&document->body, "<p class=\"alert\">", text, " See ");
    add_link(document, &document->body, target);
    buffer_add_text(&document->body, ".</p>\n");
}

static void answer(struct document *document, struct findings list)
{
    for (size_t i = 0; i < list.count; i++)
        add_sentences(document, "<p class=\"answer\">", list.items[i].text, "</p>\n");
}

static void findings(struct document *document, struct findings list)
{
    static const char *const openings[] = {
        [FINDING_RESULT] = "<li class=\"result\">",
        [FINDING_ADVICE] = "<li class=\"advice\">",
        [FINDING_OPEN] = "<li class=\"open\">",
        [FINDING_CAUTION] = "<li class=\"caution\">",
    };
    buffer_add_text(&document->body, "<ul class=\"findings\">\n");
    for (size_t i = 0; i < list.count; i++)
        add_sentences(document, openings[list.items[i].kind], list.items[i].text, "</li>\n");
    buffer_add_text(&document->body, "</ul>\n");
}

static void code(struct document *document, const char *language, const char *text)
{
    buffer_printf(&document->body, "<div class=\"block\"><pre tabindex=\"0\"><code class=\"language-%s\">", language);
    add_element(&document->body, "", text, "</code></pre></div>\n");
}

/* The copy buttons give what `export` would, so the page carries that text rather than a second set of escapes. */
static void table(struct document *document, struct table *content)
{
    static const struct {
        const char *label;
        const struct table_format *format;
    } copies[] = {{"Markdown", &table_format_markdown}, {"LaTeX", &table_format_latex}};
    struct buffer *out = &document->body;
    buffer_add_text(out, "<div class=\"block\"><div class=\"scroll\" tabindex=\"0\">\n");
    content->in_report = &document->spans;
    table_render(content, &table_format_html, out);
    content->in_report = NULL;
    buffer_add_text(out, "</div><script type=\"application/json\">{");
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        struct buffer text = {0};
        table_render(content, copies[i].format, &text);
        buffer_printf(out, "%s\"%s\": ", i ? ", " : "", copies[i].label);
        escape_json(out, buffer_text(&text));
        buffer_release(&text);
    }
    buffer_add_text(out, "}</script></div>\n");
}

static void figure(struct document *document, const char *name, struct svg *wide, struct svg *narrow)
{
    struct buffer *out = &document->body;
    document->has_flames |= wide->interactive;
    buffer_printf(out, "<figure data-chart=\"%s\"><div class=\"scroll%s\">\n", name, narrow ? " wide" : "");
    svg_finish(wide, false, out);
    if (narrow) {
        buffer_add_text(out, "</div><div class=\"scroll narrow\">\n");
        svg_finish(narrow, false, out);
    }
    buffer_add_text(out, "</div></figure>\n");
}

static void fold(struct document *document, const char *summary)
{
    if (summary)
        add_element(&document->body, "<details><summary>", summary, "</summary>\n");
    else
        buffer_add_text(&document->body, "</details>\n");
}

static void explorer(struct document *document, const char *data)
{
    buffer_printf(&document->body,
                  "<noscript><p class=\"note\">With JavaScript, you can reorder the changes here.</p></noscript>\n"
                  "<div class=\"explorer\" hidden><script type=\"application/json\">%s</script></div>\n",
                  data);
}

static void tracer(struct document *document, const char *data)
{
    buffer_printf(&document->body,
                  "<noscript><p class=\"note\">With JavaScript, you can choose a cell here.</p></noscript>\n"
                  "<div class=\"tracer\" hidden><script type=\"application/json\">%s</script></div>\n",
                  data);
}

static void add_head(const struct document *document, struct buffer *out)
{
    /* Uploads know a report by its generator, and leave it out. The policy holds the page to making no request. */
    buffer_add_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"generator\" content=\"perfexp " PERFEXP_VERSION "\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                         "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                         "<link rel=\"icon\" href=\"data:,\">\n");
    add_element(out, "<title>", document->title, "</title>\n<style>\n");
    buffer_add_text(out, report_file("page/page.css"));
    buffer_add_text(out, report_file("page/explorer.css"));
    svg_add_styles(out, document->has_flames);
    buffer_add_text(out, "</style>\n</head>\n");
}

static void finish(struct document *document, struct buffer *out)
{
    add_head(document, out);
    add_element(out, "<body>\n<header>\n<h1>", document->title, "</h1>\n</header>\n<main>\n");
    buffer_add(out, document->body.data, document->opening_length);
    buffer_add_text(out, "<nav>");
    for (size_t i = 0; i < document->section_count; i++)
        add_link(document, out, document->sections[i]);
    buffer_add_text(out, "</nav>\n");
    buffer_add_text(out, buffer_text(&document->body) + document->opening_length);
    buffer_add_text(out, "</main>\n<script>\n");
    for (const char *const *name = CHOICES("page/page.js", "page/explorer.js", "page/tracer.js", "page/narrow.js");
         *name; name++)
        buffer_add_text(out, report_file(*name));
    if (document->has_flames)
        svg_add_script(out);
    buffer_add_text(out, "</script>\n</body>\n</html>\n");
}

const struct document_format document_html = {
    .wants_narrow_charts = true,
    .section = section,
    .paragraph = paragraph,
    .pointer = pointer,
    .answer = answer,
    .findings = findings,
    .code = code,
    .table = table,
    .figure = figure,
    .fold = fold,
    .explorer = explorer,
    .tracer = tracer,
    .finish = finish,
};
