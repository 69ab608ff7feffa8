#include "store/rows/source.h"

#include <string.h>

#include "base/text.h"

const char *store_source_key(struct arena *arena, const struct store_source *source)
{
    return arena_printf(arena, STORE_SOURCE_PREFIX "%s\n%s\n%s", source->kind, source->ref, source->name);
}

const char *store_source_value(struct arena *arena, const struct store_source *source)
{
    return arena_printf(arena, "%s\n%s", source->id, source->subject);
}

static const char *take_line(struct arena *arena, const char **text)
{
    size_t length = strcspn(*text, "\n");
    const char *line = arena_copy(arena, *text, length);
    *text += length + ((*text)[length] != '\0');
    return line;
}

struct store_source store_source_of(struct arena *arena, const char *key, const char *value)
{
    key += strlen(STORE_SOURCE_PREFIX);
    struct store_source source = {.kind = take_line(arena, &key)};
    source.ref = take_line(arena, &key);
    source.name = key;
    source.id = take_line(arena, &value);
    source.subject = value;
    return source;
}

const char *store_source_brief(struct arena *arena, const struct store_source *source)
{
    return text_equal(source->kind, "git") ? arena_printf(arena, "%.12s", source->id)
                                           : arena_printf(arena, "%s %.19s", source->name, source->id);
}

const char *store_sources_brief(struct arena *arena, const struct store_source *sources, size_t count)
{
    const char *briefs[3];
    if (count > COUNT_OF(briefs))
        return arena_printf(arena, "%zu sources", count);
    for (size_t i = 0; i < count; i++)
        briefs[i] = store_source_brief(arena, &sources[i]);
    return count ? text_join(arena, briefs, count, ", ") : NULL;
}
