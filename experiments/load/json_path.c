#include "experiments/load/json_path.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

enum {
    MAX_NAMED = 12
};

/* Reads a name, bare or in quotes, and moves *AT past it. */
static const char *read_name(struct arena *arena, const char **at)
{
    bool quoted = **at == '"' || **at == '\'';
    const char *start = *at + quoted, *end = quoted ? strchr(start, **at) : start + strcspn(start, ".[]\"'|");
    if (!end || (end == start && !quoted))
        return NULL;
    *at = end + quoted;
    return arena_copy(arena, start, (size_t)(end - start));
}

const char **json_path_steps(struct arena *arena, const char *path)
{
    const char **steps = NULL;
    size_t count = 0;
    for (const char *at = path + text_starts(path, "$."); *at;) {
        bool dotted = *at == '.', bracketed = at[dotted] == '[';
        if (count > 0 && !dotted && !bracketed)
            return NULL;
        at += dotted + bracketed;
        const char *name = read_name(arena, &at);
        if (!name || (bracketed && *at++ != ']'))
            return NULL;
        *ARENA_PUSH(arena, steps, count) = name;
    }
    if (count > 0)
        *ARENA_PUSH(arena, steps, count) = NULL;
    return steps;
}

static json_t *step_into(json_t *value, const char *step)
{
    int64_t index;
    if (!json_is_array(value))
        return json_object_get(value, step);
    if (!units_parse_integer(step, &index))
        return NULL;
    return json_array_get(value, (size_t)(index < 0 ? index + (int64_t)json_array_size(value) : index));
}

static const char *explain(struct arena *arena, json_t *value, const char *where, const char *step)
{
    if (json_is_array(value))
        return arena_printf(arena, "%s is a list of %zu, with no '%s'", where, json_array_size(value), step);
    const char *keys[MAX_NAMED];
    size_t count = 0;
    struct spelling spelling = {.typed = step};
    for (void *entry = json_object_iter(value); entry; entry = json_object_iter_next(value, entry)) {
        spelling_offer(&spelling, json_object_iter_key(entry));
        if (count < MAX_NAMED)
            keys[count++] = json_object_iter_key(entry);
    }
    if (spelling.best || count == 0)
        return arena_printf(arena, "%s has no '%s'%s", where, step, spelling_hint(&spelling, arena));
    return arena_printf(arena, "%s has no '%s', only %s%s", where, step, text_join(arena, keys, count, ", "),
                        count < json_object_size(value) ? " and others" : "");
}

json_t *json_path_follow(struct arena *arena, json_t *value, const char *const *steps, const char **why_not)
{
    for (size_t i = 0; steps[i]; i++) {
        json_t *next = step_into(value, steps[i]);
        if (!next) {
            const char *where = i ? arena_printf(arena, "'%s'", text_join(arena, steps, i, ".")) : "the JSON";
            *why_not = explain(arena, value, where, steps[i]);
            return NULL;
        }
        value = next;
    }
    return value;
}
