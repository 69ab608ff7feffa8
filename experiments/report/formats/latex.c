/* A booktabs table, to \input into a paper. It compiles under pdflatex whatever characters it holds. */
#include <string.h>

#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/unicode.h"

enum {
    ROWS_ON_A_PAGE = 40,
    WIDEST_UNWRAPPED = 40,
};

/* pdflatex stops at a character that it does not know, so each goes through one of these. */
static const char character_macros[] =
    "% With pdflatex, Chinese needs \\usepackage{CJKutf8}; a character that cannot be set shows its code.\n"
    "\\providecommand{\\perfexpchar}[2]{\\ifdefined\\Umathcode#2\\else"
    "\\ifcsname u8:\\detokenize{#2}\\endcsname#2\\else[U+#1]\\fi\\fi}\n"
    "\\providecommand{\\perfexphan}[2]{\\ifdefined\\CJKenc\\begin{CJK}{UTF8}{gbsn}#2\\end{CJK}\\else"
    "\\perfexpchar{#1}{#2}\\fi}\n";

struct latex {
    size_t rows;
    bool has_rare_characters;
    bool *wraps; /* for each column */
};

static bool is_rare(uint32_t code)
{
    bool accented = code >= 0xe0 && code < 0x100 && code != 0xf0 && code != 0xfe,
         dagger = code == 0x2020 || code == 0x2021;
    return code >= 0x7f ? !accented && !dagger : unicode_is_control(code) && code != '\n' && code != '\t';
}

static void add_rare(struct buffer *out, struct glyph glyph)
{
    struct character character;
    unicode_next(&glyph.at, &character);
    bool han = (glyph.code >= 0x3000 && glyph.code < 0xa000) || (glyph.code >= 0xff00 && glyph.code < 0xff60);
    if (unicode_is_control(glyph.code))
        buffer_printf(out, "{[}U+%04X{]}", glyph.code);
    else
        buffer_printf(out, "\\protect\\perfexp%s{%04X}{%.*s}", han ? "han" : "char", glyph.code, (int)character.length,
                      character.bytes);
}

static bool latex_rule(struct buffer *out, struct glyph glyph)
{
    /* Only the T1 fonts have a straight double quote. */
    static const char *const commands[0x80] = {
        ['\\'] = "\\textbackslash{}", ['<'] = "\\textless{}",         ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",        ['~'] = "\\textasciitilde{}",   ['^'] = "\\textasciicircum{}",
        ['`'] = "\\textasciigrave{}", ['\''] = "\\textquotesingle{}", ['"'] = "\\UseTextSymbol{T1}{\\textquotedbl}",
        ['\n'] = "\\newline{}",
    };
    if (glyph.code < COUNT_OF(commands) && commands[glyph.code])
        buffer_add_text(out, commands[glyph.code]);
    else if (glyph_among(glyph.code, "#$%&_{}"))
        buffer_printf(out, "\\%c", (char)glyph.code);
    else if (glyph_is_loose_space(glyph))
        buffer_add_char(out, '~');
    else if (is_rare(glyph.code))
        add_rare(out, glyph);
    else if (glyph_among(glyph.code, "[]*")) /* or the \\ before it would take it for an argument */
        buffer_printf(out, "{%c}", (char)glyph.code);
    else if (glyph_among(glyph.code, "-,") && glyph.after == glyph.code) /* ligatures */
        buffer_printf(out, "%c\\kern0pt ", (char)glyph.code);
    else
        return false;
    return true;
}

static void escape_latex(struct buffer *out, const char *text)
{
    escape_with(out, text, latex_rule);
}

static bool number_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph.code != '-' || !glyph_among(glyph.after, "0123456789"))
        return latex_rule(out, glyph);
    buffer_add_text(out, "$-$");
    return true;
}

static struct latex *state(struct table_writer *writer)
{
    if (!writer->state) {
        struct latex *latex = writer->state = ARENA_NEW(&writer->arena, struct latex, 1);
        latex->wraps = ARENA_NEW(&writer->arena, bool, writer->column_count);
    }
    return writer->state;
}

static void look_for_rare(struct latex *latex, const char *text)
{
    for (struct character character; text && unicode_next(&text, &character);)
        latex->has_rare_characters |= is_rare(character.code);
}

static void measure(struct table_writer *writer, const struct table_cell *cells)
{
    struct latex *latex = state(writer);
    latex->rows++;
    for (size_t i = 0; i < writer->column_count; i++) {
        look_for_rare(latex, cells[i].text);
        if (writer->columns[i].type == TABLE_PROSE && cells[i].text)
            latex->wraps[i] |= unicode_width(cells[i].text) > WIDEST_UNWRAPPED;
    }
}

/* \newline does nothing in a column that does not wrap, so there the lines get a table of their own. */
static void add_lines(struct table_writer *writer, const char *text, bool wraps)
{
    if (wraps || !text || !strchr(text, '\n')) {
        escape_latex(&writer->out, text);
        return;
    }
    struct arena arena = {0};
    buffer_add_text(&writer->out, "\\begin{tabular}[t]{@{}l@{}}");
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        escape_latex(&writer->out, arena_copy(&arena, text, (size_t)(end - text)));
        buffer_add_text(&writer->out, "\\\\");
    }
    escape_latex(&writer->out, text);
    buffer_add_text(&writer->out, "\\end{tabular}");
    arena_release(&arena);
}

static void add_specification(struct table_writer *writer)
{
    size_t wrapping = 0;
    for (size_t i = 0; i < writer->column_count; i++)
        wrapping += state(writer)->wraps[i];
    buffer_add_text(&writer->out, "{@{}");
    for (size_t i = 0; i < writer->column_count; i++) {
        enum table_type type = writer->columns[i].type;
        if (state(writer)->wraps[i])
            buffer_printf(&writer->out, "p{%.2f\\linewidth}", 0.5 / (double)wrapping);
        else
            buffer_add_text(&writer->out, type == TABLE_ESTIMATE ? "r@{\\ }l" : type == TABLE_NUMBER ? "r" : "l");
    }
    buffer_add_text(&writer->out, "@{}}\n");
}

static void add_spanning(struct table_writer *writer, const char *text, size_t width)
{
    buffer_printf(&writer->out, "\\multicolumn{%zu}{c}{", width);
    add_lines(writer, text, false);
    buffer_add_char(&writer->out, '}');
}

static void add_groups(struct table_writer *writer)
{
    struct buffer rules = {0};
    for (size_t i = 0, span; i < writer->column_count; i += span) {
        span = format_group_span(writer, i);
        size_t first = format_split_width(writer->columns, i) + 1,
               width = format_split_width(writer->columns + i, span);
        buffer_add_text(&writer->out, i ? " & " : "");
        add_spanning(writer, writer->columns[i].group, width);
        if (writer->columns[i].group)
            buffer_printf(&rules, "\\cmidrule(lr){%zu-%zu}", first, first + width - 1);
    }
    buffer_printf(&writer->out, " \\\\\n%s\n", buffer_text(&rules));
    buffer_release(&rules);
}

static void add_heading(struct table_writer *writer)
{
    buffer_add_text(&writer->out, "\\toprule\n");
    if (format_has_groups(writer))
        add_groups(writer);
    for (size_t i = 0; i < writer->column_count; i++) {
        buffer_add_text(&writer->out, i ? " & " : "");
        if (writer->columns[i].type == TABLE_ESTIMATE)
            add_spanning(writer, writer->columns[i].title, 2);
        else
            add_lines(writer, writer->columns[i].title, false);
    }
    buffer_add_text(&writer->out, " \\\\\n\\midrule\n");
}

static bool is_long(struct table_writer *writer)
{
    return state(writer)->rows > ROWS_ON_A_PAGE;
}

static void add_preamble(struct table_writer *writer)
{
    struct latex *latex = state(writer);
    look_for_rare(latex, writer->table->title);
    for (size_t i = 0; i < writer->table->note_count; i++)
        look_for_rare(latex, writer->table->notes[i]);
    for (size_t i = 0; i < writer->column_count; i++) {
        look_for_rare(latex, writer->columns[i].title);
        look_for_rare(latex, writer->columns[i].group);
    }
    buffer_printf(&writer->out, "%% Needs \\usepackage{booktabs%s}.\n", is_long(writer) ? ",longtable" : "");
    if (latex->has_rare_characters)
        buffer_add_text(&writer->out, character_macros);
}

static void add_caption(struct table_writer *writer, const char *after)
{
    if (!writer->table->title)
        return;
    buffer_add_text(&writer->out, "\\caption{");
    escape_latex(&writer->out, writer->table->title);
    buffer_printf(&writer->out, "}%s\n", after);
}

static void begin(struct table_writer *writer)
{
    struct buffer *out = &writer->out;
    add_preamble(writer);
    if (is_long(writer)) {
        buffer_add_text(out, "{\\small\n\\begin{longtable}");
        add_specification(writer);
        add_caption(writer, " \\\\");
        add_heading(writer);
        buffer_add_text(out, "\\endfirsthead\n");
        add_heading(writer);
        buffer_add_text(out, "\\endhead\n");
        return;
    }
    buffer_add_text(out, "\\begin{table}[htbp]\n\\centering\\small\n");
    add_caption(writer, "\\smallskip");
    buffer_add_text(out, "\\sbox0{\\begin{tabular}");
    add_specification(writer);
    add_heading(writer);
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    struct buffer *out = &writer->out;
    for (size_t i = 0; i < writer->column_count; i++) {
        buffer_add_text(out, i ? " & " : "");
        if (format_aligns_right(&writer->columns[i]))
            escape_with(out, cells[i].text, number_rule);
        else
            add_lines(writer, cells[i].text, state(writer)->wraps[i]);
        if (writer->columns[i].type == TABLE_ESTIMATE) {
            buffer_add_text(out, " & ");
            escape_with(out, cells[i].range, number_rule);
        }
    }
    buffer_add_text(out, " \\\\\n");
}

static void end(struct table_writer *writer)
{
    /* Only graphicx can shrink a table that is wider than the text, and most papers load it. */
    static const char fit_to_line[] = "\\ifdefined\\resizebox\\ifdim\\wd0>\\linewidth"
                                      "\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}\\fi\\fi\\usebox0\n";
    struct buffer *out = &writer->out;
    buffer_add_text(out, "\\bottomrule\n");
    buffer_printf(out, "%s%s", is_long(writer) ? "\\end{longtable}\n" : "\\end{tabular}}%\n",
                  is_long(writer) ? "" : fit_to_line);
    format_add_notes(writer, "\\par\\smallskip\\noindent\\parbox{\\linewidth}{\\footnotesize{}", "}\n", escape_latex);
    buffer_add_text(out, is_long(writer) ? "}\n" : "\\end{table}\n");
}

const struct table_format table_format_latex = {
    .name = "latex", .extension = ".tex", .measure = measure, .begin = begin, .row = row, .end = end};
