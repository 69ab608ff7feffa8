#include "server/load/mix.h"

#include <strings.h>

#include "base/text.h"

static bool starts_entry(const struct flag_value *value)
{
    return text_equal(value->row->name, "entry");
}

static bool is_of(const struct flag_value *value, const struct schema *rows)
{
    while (rows->name && rows != value->row)
        rows++;
    return rows->name;
}

/* The flags `body` and `body_file` set one thing, and so do two headers of one name. */
static bool replaces(const struct flag_value *own, const struct flag_value *common)
{
    if (!text_ends(own->row->name, "header") || !text_ends(common->row->name, "header"))
        return text_starts(own->row->name, "body")
                   ? text_starts(common->row->name, "body")
                   : text_starts(own->row->name, "path") && text_starts(common->row->name, "path");
    size_t length = strcspn(own->text, ":=");
    return length == strcspn(common->text, ":=") && strncasecmp(own->text, common->text, length) == 0;
}

/* The flags of the entry that starts at START, where the first entry starts at FIRST. */
static struct flags flags_of_entry(const struct flags *all, const struct schema *rows, size_t first, size_t start,
                                   struct arena *arena)
{
    struct flags own = {.tables = all->tables};
    size_t end = start + 1;
    while (end < all->count && !starts_entry(&all->values[end]))
        end++;
    for (size_t i = 0; i < end; i++) {
        bool kept = is_of(&all->values[i], rows) && (i < first || i > start);
        for (size_t later = start + 1; i < first && later < end; later++)
            kept &= !replaces(&all->values[later], &all->values[i]);
        if (kept)
            *ARENA_PUSH(arena, own.values, own.count) = all->values[i];
    }
    return own;
}

static bool add_entry(struct mix *mix, const char *name, const struct flags *flags, struct request_defaults defaults,
                      struct arena *arena, struct error *err)
{
    if (!load_is_entry_name(name))
        return error_input(err, "'%s' cannot name an entry; use up to %d letters, digits, - and _", name,
                           LOAD_MAX_ENTRY_NAME);
    for (size_t i = 0; i < mix->count; i++)
        if (text_equal(mix->entries[i].name, name))
            return error_input(err, "two entries are named '%s'; rename one", name);
    if (mix->count == LOAD_MAX_ENTRIES)
        return error_input(err, "a mix has at most %d entries; let --path-file list paths that are alike",
                           LOAD_MAX_ENTRIES);
    struct request *entry = &mix->entries[mix->count++];
    defaults.copies = 1;
    defaults.seed += mix->count;
    if (!request_build(flags, &defaults, entry, arena, err))
        return error_wrap(err, "the entry '%s'", name);
    entry->name = name;
    mix->weight += entry->weight;
    return true;
}

bool mix_read(const struct flags *flags, const struct schema *rows, struct request_defaults defaults, struct mix *mix,
              struct arena *arena, struct error *err)
{
    size_t first = 0;
    while (first < flags->count && !starts_entry(&flags->values[first]))
        first++;
    for (size_t i = first; i < flags->count; i++) {
        if (!starts_entry(&flags->values[i]))
            continue;
        struct flags own = flags_of_entry(flags, rows, first, i, arena);
        if (!add_entry(mix, flags->values[i].text, &own, defaults, arena, err))
            return false;
    }
    if (mix->count)
        return true;
    mix->count = 1;
    return request_build(flags, &defaults, &mix->entries[0], arena, err);
}

bool mix_is_uniform(const struct mix *mix)
{
    return !mix->entries[0].name && mix->entries[0].target_count == 1;
}

struct mix_cursor mix_cursor_of(const struct mix *mix, size_t index, size_t threads, uint64_t seed)
{
    struct random shared = {seed};
    struct mix_cursor cursor = {.stride = threads};
    for (size_t i = 0; i < mix->count; i++) {
        size_t count = mix->entries[i].target_count;
        cursor.targets[i] = (random_below(&shared, count) + index) % count;
    }
    for (size_t i = 0; i <= index; i++)
        cursor.random.state = random_next(&shared);
    return cursor;
}

struct mix_choice mix_choose(const struct mix *mix, struct mix_cursor *cursor)
{
    uint32_t entry = 0;
    if (mix->count > 1) {
        double point = random_unit(&cursor->random) * mix->weight;
        while (entry + 1 < mix->count && (point -= mix->entries[entry].weight) >= 0)
            entry++;
    }
    size_t target = cursor->targets[entry], count = mix->entries[entry].target_count;
    if (count > 1)
        cursor->targets[entry] = (target + cursor->stride) % count;
    return (struct mix_choice){entry, (uint32_t)target};
}
