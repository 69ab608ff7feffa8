/* Plain text, written so that a format's reader gives back the same text and takes none of it for markup. Control
 * characters that a format cannot hold become their pictures, such as U+241B for ESC. */
#ifndef EXPERIMENTS_REPORT_FORMATS_ESCAPE_H
#define EXPERIMENTS_REPORT_FORMATS_ESCAPE_H

#include <stdint.h>

#include "base/buffer.h"

/* A character with its neighbours, which are 0 at the ends of the text. */
struct glyph {
    uint32_t before, code, after;
    const char *text; /* the whole */
    const char *at;
};

/* Adds the glyph's replacement to OUT, or returns false to let it stand. */
typedef bool escape_rule(struct buffer *out, struct glyph glyph);
/* NULL is the empty text. */
void escape_with(struct buffer *out, const char *text, escape_rule *rule);

bool glyph_among(uint32_t code, const char *ascii);
bool glyph_is_alphanumeric(uint32_t code);
/* White space that a reader would trim or merge. */
bool glyph_is_loose_space(struct glyph glyph);

/* For HTML or XML content, or an attribute in double quotes. */
void escape_xml(struct buffer *out, const char *text);
/* Likewise, with <br> for each newline. */
void escape_html(struct buffer *out, const char *text);
/* For a paragraph, a heading, a link's text or a table's cell, in GitHub-flavoured Markdown. */
void escape_markdown(struct buffer *out, const char *text);
/* With its quotes, and safe inside <script>. NULL is null. */
void escape_json(struct buffer *out, const char *text);
/* In full precision; null unless it is finite. */
void escape_json_number(struct buffer *out, double value);

#endif
