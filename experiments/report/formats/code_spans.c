#include "experiments/report/formats/code_spans.h"

#include <string.h>

#include "base/text.h"
#include "experiments/report/formats/escape.h"

void code_spans_keep(struct code_spans *spans, const char *text, struct arena *arena)
{
    if (text && strchr(text, '`'))
        *ARENA_PUSH(arena, spans->literals, spans->count) = text;
}

static bool is_literal(const struct code_spans *spans, const char *open, const char *close)
{
    for (size_t i = 0; i < spans->count; i++)
        if (memmem(spans->literals[i], strlen(spans->literals[i]), open, (size_t)(close - open) + 1))
            return true;
    return false;
}

/* The backtick that closes a span which opens at OPEN, or NULL. */
static const char *span_end(const struct code_spans *spans, const char *text, const char *open)
{
    const char *close = open + 1 + strcspn(open + 1, "`|\n");
    bool apart = (open == text || strchr(" (", open[-1])) && *close == '`' && strchr(" .,;:)", close[1]);
    return apart && close > open + 1 && open[1] != ' ' && !is_literal(spans, open, close) ? close : NULL;
}

const char **code_spans_split(const struct code_spans *spans, const char *text, struct arena *arena)
{
    const char **pieces = NULL, *rest = text ? text : "";
    size_t count = 0;
    for (const char *open = rest; spans && (open = strchr(open, '`')); open++) {
        const char *close = span_end(spans, text, open);
        if (!close)
            continue;
        *ARENA_PUSH(arena, pieces, count) = arena_copy(arena, rest, (size_t)(open - rest));
        *ARENA_PUSH(arena, pieces, count) = arena_copy(arena, open + 1, (size_t)(close - open) - 1);
        rest = close + 1;
        open = close;
    }
    *ARENA_PUSH(arena, pieces, count) = rest;
    *ARENA_PUSH(arena, pieces, count) = NULL;
    return pieces;
}

void code_spans_html(const struct code_spans *spans, struct buffer *out, const char *text,
                     void (*escape)(struct buffer *out, const char *text))
{
    struct arena arena = {0};
    const char **pieces = code_spans_split(spans, text, &arena);
    for (size_t i = 0; pieces[i]; i++) {
        buffer_add_text(out, i % 2 ? "<code>" : i ? "</code>" : "");
        escape(out, pieces[i]);
    }
    arena_release(&arena);
}

/* A space beside code is no edge of the text, where it would need an escape. */
void code_spans_markdown(const struct code_spans *spans, struct buffer *out, const char *text)
{
    struct arena arena = {0};
    const char **pieces = code_spans_split(spans, text, &arena);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2) {
            buffer_printf(out, "`%s`", pieces[i]);
            continue;
        }
        bool leads = i > 0 && *pieces[i] == ' ', trails = pieces[i + 1] && text_ends(pieces[i] + leads, " ");
        buffer_add_text(out, leads ? " " : "");
        escape_markdown(out, arena_copy(&arena, pieces[i] + leads, strlen(pieces[i]) - leads - trails));
        buffer_add_text(out, trails ? " " : "");
    }
    arena_release(&arena);
}
