#include "remote/host/facts.h"

#include <string.h>

#include "base/text.h"
#include "remote/embedded.h"

void facts_add(struct facts *facts, struct arena *arena, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    struct fact fact = {arena_text(arena, name), arena_text(arena, value)};
    *ARENA_PUSH(arena, facts->items, facts->count) = fact;
}

const char *facts_get(const struct facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->count; i++)
        if (text_equal(facts->items[i].name, name))
            return facts->items[i].value;
    return NULL;
}

bool facts_ask(struct host *host, const char *what, const char *script, struct arena *arena, struct facts *facts,
               struct error *err)
{
    char *out;
    bool ok = host_ask((struct host_call){.host = host, .what = what, .script = script}, arena, NULL, &out, err);
    for (char **line = text_split(arena, out, "\n", NULL); ok && *line; line++) {
        char *equals = strchr(*line, '=');
        if (equals) {
            *equals = '\0';
            facts_add(facts, arena, *line, equals + 1);
        }
    }
    return ok;
}

bool facts_gather(struct host *host, struct arena *arena, struct facts *facts, struct error *err)
{
    *facts = (struct facts){0};
    const char *script = arena_printf(arena, "(%s)", remote_script("remote/host/facts.sh"));
    if (!facts_ask(host, "gathering facts", script, arena, facts, err))
        return false;
    facts_add(facts, arena, "cpus", host->cpus);
    facts_add(facts, arena, "address", host->address);
    facts_add(facts, arena, "region", host->region);
    facts_add(facts, arena, "zone", host->zone || host->traits.local ? host->zone : "unknown");
    facts_add(facts, arena, "zone_id", host->zone_id);
    if (!facts_get(facts, "instance_type"))
        facts_add(facts, arena, "instance_type", host->instance_type);
    return true;
}
