#include "experiments/report/formats/escape.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "experiments/report/unicode.h"

/* Returns false if CODE can stand as it is. */
static bool add_picture(struct buffer *out, uint32_t code)
{
    if (code == '\n' || code == '\t' || !(unicode_is_control(code) || code == 0xfffe || code == 0xffff))
        return false;
    if (code < 0x20)
        buffer_printf(out, "\xe2\x90%c", (char)(0x80 + code));
    else
        buffer_add_text(out, code == 0x7f ? "\u2421" : "\uFFFD");
    return true;
}

void escape_with(struct buffer *out, const char *text, escape_rule *rule)
{
    struct glyph glyph = {.text = text ? text : ""};
    const char *rest = glyph.text;
    struct character next;
    glyph.at = rest;
    for (unicode_next(&rest, &next); next.code; glyph.before = glyph.code) {
        struct character current = next;
        const char *next_at = rest;
        unicode_next(&rest, &next);
        glyph.code = current.code;
        glyph.after = next.code;
        if (!rule(out, glyph) && !add_picture(out, glyph.code))
            buffer_add(out, current.bytes, current.length);
        glyph.at = next_at;
    }
}

bool glyph_among(uint32_t code, const char *ascii)
{
    return code > 0 && code < 0x80 && strchr(ascii, (int)code);
}

bool glyph_is_alphanumeric(uint32_t code)
{
    return code < 0x80 && isalnum((int)code);
}

bool glyph_is_loose_space(struct glyph glyph)
{
    if (glyph.code != ' ')
        return glyph.code == '\t';
    return !glyph.before || !glyph.after || glyph_among(glyph.before, " \n") || glyph.after == '\n';
}

static bool xml_rule(struct buffer *out, struct glyph glyph)
{
    static const char *const entities[0x80] = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};
    if (glyph.code >= COUNT_OF(entities) || !entities[glyph.code])
        return false;
    buffer_add_text(out, entities[glyph.code]);
    return true;
}

void escape_xml(struct buffer *out, const char *text)
{
    escape_with(out, text, xml_rule);
}

static bool html_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph.code != '\n')
        return xml_rule(out, glyph);
    buffer_add_text(out, "<br>");
    return true;
}

void escape_html(struct buffer *out, const char *text)
{
    escape_with(out, text, html_rule);
}

static bool starts_markdown_list(struct glyph glyph)
{
    if (glyph_among(glyph.code, "+-"))
        return !glyph.before && (!glyph.after || glyph_among(glyph.after, " -"));
    bool follows_digits = glyph.before && glyph.text + strspn(glyph.text, "0123456789") == glyph.at;
    return glyph_among(glyph.code, ".)") && follows_digits && (!glyph.after || glyph.after == ' ');
}

static bool needs_backslash(struct glyph glyph)
{
    switch (glyph.code) {
    case '_': /* inside a word it is no emphasis, so p99_us stays readable */
        return !glyph_is_alphanumeric(glyph.before) || !glyph_is_alphanumeric(glyph.after);
    case ':': /* these two would make a link */
        return glyph.after == '/';
    case '.':
        return glyph.before == 'w' || starts_markdown_list(glyph);
    default:
        return glyph_among(glyph.code, "\\`*[]<>&|~#$") || starts_markdown_list(glyph);
    }
}

static bool markdown_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph.code == '\n')
        buffer_add_text(out, "<br>");
    else if (glyph_is_loose_space(glyph))
        buffer_printf(out, "&#%u;", glyph.code);
    else if (glyph.code == '@') /* addresses and mentions are found after backslashes have been read */
        buffer_add_text(out, "@<!-- -->");
    else if (needs_backslash(glyph))
        buffer_printf(out, "\\%c", (char)glyph.code);
    else
        return false;
    return true;
}

void escape_markdown(struct buffer *out, const char *text)
{
    escape_with(out, text, markdown_rule);
}

static bool json_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph_among(glyph.code, "\"\\"))
        buffer_printf(out, "\\%c", (char)glyph.code);
    else if (glyph.code == '<' || unicode_is_control(glyph.code) || glyph.code == 0xfffe || glyph.code == 0xffff)
        buffer_printf(out, "\\u%04x", glyph.code);
    else
        return false;
    return true;
}

void escape_json(struct buffer *out, const char *text)
{
    buffer_add_text(out, text ? "\"" : "null");
    escape_with(out, text, json_rule);
    buffer_add_text(out, text ? "\"" : "");
}

void escape_json_number(struct buffer *out, double value)
{
    if (fabs(value) < 1e15 && value == floor(value)) /* most of a table of trials, and several times quicker */
        buffer_printf(out, "%lld", (long long)value);
    else
        buffer_add_text(out, isfinite(value) ? units_exact(value).text : "null");
}
