#include "base/problems.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROBLEMS = 100
};

static int by_place(const void *left, const void *right)
{
    const struct problem *a = left, *b = right;
    int order = strcmp(a->place.file ? a->place.file : "", b->place.file ? b->place.file : "");
    if (order == 0)
        order = a->place.line != b->place.line ? a->place.line - b->place.line : a->place.column - b->place.column;
    return order ? order : strcmp(a->message, b->message);
}

void problems_add(struct problems *problems, struct place place, const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    struct problem problem = {place, buffer_text(&message)};
    bool known = false;
    for (size_t i = 0; i < problems->count && !known; i++)
        known = by_place(&problem, &problems->items[i]) == 0;
    if (!known && problems->count == MAX_PROBLEMS) {
        problems->overflowed = true;
    } else if (!known) {
        problem.message = buffer_finish(&message, problems->arena);
        *ARENA_PUSH(problems->arena, problems->items, problems->count) = problem;
    }
    buffer_release(&message);
}

const char *problems_text(struct problems *problems)
{
    struct buffer text = {0};
    if (problems->count)
        qsort(problems->items, problems->count, sizeof *problems->items, by_place);
    for (size_t i = 0; i < problems->count; i++) {
        const struct place *place = &problems->items[i].place;
        if (place->file && place->line)
            buffer_printf(&text, "%s:%d:%d: ", place->file, place->line, place->column);
        else if (place->file)
            buffer_printf(&text, "%s: ", place->file);
        buffer_printf(&text, "%s\n", problems->items[i].message);
    }
    if (problems->overflowed)
        buffer_printf(&text, "there are more problems than these %d\n", MAX_PROBLEMS);
    return buffer_finish(&text, problems->arena);
}
