#include "experiments/production/wrapping.h"

#include <string.h>

#include "base/text.h"
#include "experiments/report/unicode.h"

enum {
    WIDTH = 116
};

/* In several kinds of file, a backslash at the end of a comment draws the next line into it. */
static void end_line(struct buffer *out)
{
    buffer_add_text(out, text_ends(buffer_text(out), "\\") ? ".\n" : "\n");
}

void wrapping_add(struct buffer *out, const char *prefix, const char *text)
{
    struct arena arena = {0};
    size_t start = out->length;
    buffer_add_text(out, prefix);
    char **words = text_split(&arena, text, " \t\r\n", NULL);
    for (char **word = words; *word; word++) {
        if (word > words && out->length - start + 1 + strlen(*word) > WIDTH) {
            end_line(out);
            start = out->length;
            buffer_add_text(out, prefix);
        } else if (word > words) {
            buffer_add_char(out, ' ');
        }
        const char *rest = *word;
        for (struct character character; unicode_next(&rest, &character);)
            unicode_add_harmless(out, character);
    }
    end_line(out);
    arena_release(&arena);
}
