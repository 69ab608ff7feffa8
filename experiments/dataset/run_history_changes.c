/* What differs between two runs, apart from their numbers. */
#include <jansson.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/word_list.h"
#include "experiments/dataset/run_history.h"

struct pair_of_runs {
    struct store *store;
    const struct store_run *runs[2];
    struct arena *arena;
    struct run_history_changes *changes;
};

static void add(const struct pair_of_runs *pair, const char *kind, const char *text)
{
    *ARENA_PUSH(pair->arena, pair->changes->items, pair->changes->count) =
        (struct run_history_change){kind, pair->runs[1]->id, text};
}

/* The fact of that host and name that FACTS have, preferably with the same value; or NULL. */
static const struct store_fact *counterpart(const struct store_fact *fact, const struct store_fact *facts, size_t count)
{
    const struct store_fact *found = NULL;
    for (size_t i = 0; i < count; i++)
        if (text_equal(facts[i].host, fact->host) && text_equal(facts[i].name, fact->name) &&
            (!found || text_equal(facts[i].value, fact->value)))
            found = &facts[i];
    return found;
}

static bool add_hosts(const struct pair_of_runs *pair, struct error *err)
{
    struct store_fact *facts[2];
    size_t counts[2];
    for (size_t side = 0; side < 2; side++)
        if (!store_get_facts(pair->store, pair->runs[side]->id, pair->arena, &facts[side], &counts[side], err))
            return false;
    struct word_list changed = {0};
    for (size_t i = 0; i < counts[1]; i++) {
        const struct store_fact *now = &facts[1][i], *then = counterpart(now, facts[0], counts[0]);
        if (then && !text_equal(then->value, now->value) &&
            choices_have(CHOICES("hostname", "instance_type", "cpu_model", "cpu_count", "memory_bytes", "kernel", "os"),
                         now->name))
            words_add(pair->arena, &changed, "the %s's %s from %s to %s", now->host, now->name, then->value,
                      now->value);
    }
    if (changed.count)
        add(pair, "hosts", arena_printf(pair->arena, "the hosts changed: %s", words_join(pair->arena, changed, 2)));
    return true;
}

/* Sets *ANY if one differs. */
static bool add_sources(const struct pair_of_runs *pair, bool *any, struct error *err)
{
    struct store_source *sources[2];
    size_t counts[2];
    for (size_t side = 0; side < 2; side++)
        if (!store_get_sources(pair->store, pair->runs[side]->id, pair->arena, &sources[side], &counts[side], err))
            return false;
    *any = counts[0] != counts[1];
    for (size_t i = 0; counts[0] == counts[1] && i < counts[1]; i++) {
        const struct store_source *then = &sources[0][i], *now = &sources[1][i];
        if (text_equal(then->id, now->id))
            continue;
        *any = true;
        add(pair, "source",
            arena_printf(pair->arena, "the source went from %s to %s%s%s%s", store_source_brief(pair->arena, then),
                         store_source_brief(pair->arena, now), *now->subject ? " (" : "", now->subject,
                         *now->subject ? ")" : ""));
    }
    return true;
}

static void list_keys(struct arena *arena, const char *path, json_t *then, json_t *now, struct word_list *keys)
{
    if (json_equal(then, now) || choices_have(CHOICES("about", "rounds", "margin", "alpha", "budget"), path))
        return;
    if (!json_is_object(then) || !json_is_object(now)) {
        words_add(arena, keys, "%s", path);
        return;
    }
    json_t *both = json_copy(then), *value;
    const char *key;
    json_object_update(both, now);
    json_object_foreach(both, key, value) list_keys(arena, arena_printf(arena, "%s%s%s", path, *path ? "." : "", key),
                                                    json_object_get(then, key), json_object_get(now, key), keys);
    json_decref(both);
}

static json_t *settings_of(const struct store_run *run)
{
    if (run->matrix_resolved)
        return json_loads(run->matrix_resolved, 0, NULL);
    json_t *factors = json_object();
    for (size_t f = 0; f < run->factor_count; f++)
        json_object_set_new(factors, run->factors[f].name, json_integer((json_int_t)run->factors[f].level_count));
    return json_pack("{so}", "factors", factors);
}

static void add_matrix(const struct pair_of_runs *pair, bool sources_differ)
{
    const struct store_run *then = pair->runs[0], *now = pair->runs[1];
    json_t *settings[] = {settings_of(then), settings_of(now)};
    struct word_list keys = {0};
    if (settings[0] && settings[1])
        list_keys(pair->arena, "", settings[0], settings[1], &keys);
    json_decref(settings[0]);
    json_decref(settings[1]);
    if (keys.count)
        add(pair, "matrix", arena_printf(pair->arena, "the matrix changed in %s", words_join(pair->arena, keys, 3)));
    else if (!sources_differ && !then->imported && !now->imported && !text_equal(then->identity, now->identity))
        add(pair, "matrix", "a file or source that the matrix names changed");
}

bool run_history_add_changes(struct store *store, const struct store_run *before, const struct store_run *after,
                             struct arena *arena, struct run_history_changes *changes, struct error *err)
{
    struct pair_of_runs pair = {store, {before, after}, arena, changes};
    bool sources_differ;
    if (!add_hosts(&pair, err) || !add_sources(&pair, &sources_differ, err))
        return false;
    add_matrix(&pair, sources_differ);
    if (!text_equal(before->version, after->version))
        add(&pair, "perfexp", arena_printf(arena, "perfexp went from %s to %s", before->version, after->version));
    return true;
}
