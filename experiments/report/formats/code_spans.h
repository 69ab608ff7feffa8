/* perfexp's sentences put commands and keys between backticks, which a report shows as code. Backticks that a user
 * typed in a name or a level stay. */
#ifndef EXPERIMENTS_REPORT_FORMATS_CODE_SPANS_H
#define EXPERIMENTS_REPORT_FORMATS_CODE_SPANS_H

#include "base/buffer.h"

/* {0} knows of no text of a user's. */
struct code_spans {
    const char **literals;
    size_t count;
};

/* Says that TEXT, which may be NULL, is a user's. */
void code_spans_keep(struct code_spans *spans, const char *text, struct arena *arena);
/* TEXT as prose and code in turn, followed by NULL. With no SPANS all of it is prose. */
const char **code_spans_split(const struct code_spans *spans, const char *text, struct arena *arena);

/* As ESCAPE and escape_markdown, but with the code marked up. */
void code_spans_html(const struct code_spans *spans, struct buffer *out, const char *text,
                     void (*escape)(struct buffer *out, const char *text));
void code_spans_markdown(const struct code_spans *spans, struct buffer *out, const char *text);

#endif
