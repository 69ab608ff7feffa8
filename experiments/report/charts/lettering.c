#include "experiments/report/charts/lettering.h"

#include <math.h>
#include <string.h>

#include "experiments/report/formats/escape.h"
#include "experiments/report/unicode.h"

static double width_in_ems(uint32_t code)
{
    static const struct {
        const char *characters;
        double ems;
    } classes[] = {
        {"ijl'|", 0.24}, {" .,:;!/\\[]ftI", 0.29}, {"r-()`{}\"*", 0.36}, {"cksvxyzJ", 0.51}, {"mwMW%@", 0.9},
    };
    if (code >= 0x80 || unicode_is_control(code))
        return unicode_columns(code) == 2 ? 1.02 : 0.75 * (double)unicode_columns(code);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (glyph_among(code, classes[i].characters))
            return classes[i].ems;
    return code >= 'A' && code <= 'Z' ? 0.73 : 0.575;
}

double lettering_width(const char *text, double size)
{
    double ems = 0;
    for (struct character character; text && unicode_next(&text, &character);)
        ems += width_in_ems(character.code);
    return ems * size;
}

/* Where the line that starts at TEXT ends. It takes at least one character. */
static const char *line_end(const char *text, double ems, bool *split_word)
{
    const char *start = text, *end = text, *last_space = NULL, *last_mark = NULL;
    double used = 0, used_at_space = 0;
    for (struct character character; unicode_next(&text, &character); end = text) {
        if (character.code == '\n')
            return text;
        used += width_in_ems(character.code);
        if (used > ems && end > start && character.code != ' ') {
            *split_word |= !last_space && !last_mark;
            return last_space && (used_at_space > ems / 2 || !last_mark) ? last_space : last_mark ? last_mark : end;
        }
        if (character.code == ' ') {
            last_space = text;
            used_at_space = used;
        } else if ((end > start && glyph_among(character.code, "-_=,/.:")) || unicode_columns(character.code) == 2) {
            last_mark = text;
        }
    }
    return end;
}

struct lines lettering_wrap(struct arena *arena, const char *text, double size, double width, size_t most)
{
    struct lines lines = {0};
    for (const char *rest = text ? text : ""; *rest && !lines.whole;) {
        const char *end = line_end(rest, width / size + 1e-6, &lines.split_word);
        if (*end && lines.count + 1 == most) {
            lines.whole = text;
            end = line_end(rest, width / size - 1, &lines.split_word);
        }
        int length = (int)(end - rest) - (strchr(" \n", end[-1]) != NULL);
        const char *line = arena_printf(arena, "%.*s%s", length, rest, lines.whole ? "…" : "");
        *ARENA_PUSH(arena, lines.texts, lines.count) = line;
        lines.width = fmax(lines.width, lettering_width(line, size));
        rest = end;
    }
    lines.height = (double)lines.count * round(size * 1.25);
    return lines;
}
