#include "remote/tunings/items.h"

#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

static void add_items(struct tuning_items *all, const struct recipe *recipe)
{
    struct arena *arena = recipe->arena;
    const char *plain = buffer_text(&recipe->plain);
    for (size_t i = 0; i < recipe->count; i++) {
        const struct setting *setting = &recipe->settings[i];
        size_t end = i + 1 < recipe->count ? setting[1].plain_at : recipe->plain.length;
        *ARENA_PUSH(arena, all->items, all->count) = (struct tuning_item){
            .kind = recipe->kind->row.name,
            .name = setting->name,
            .wanted = setting->wanted,
            .asked = setting->asked,
            .insecure = setting->insecure,
            .rule_set = setting->matches == values_present,
            .caveat = setting->caveat,
            .preamble = arena_copy(arena, plain, recipe->settings[0].plain_at),
            .commands = arena_copy(arena, plain + setting->plain_at, end - setting->plain_at),
            .declarations = setting->declarations,
            .declaration_count = setting->declaration_count,
        };
    }
}

struct tuning_items tuning_items(struct arena *arena, const struct node *tune)
{
    struct tuning_items all = {0};
    struct problems ignored = {.arena = arena};
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        struct recipe recipe = {.arena = arena, .kind = tuning_kinds[i], .problems = &ignored};
        recipe_expand(&recipe, node_get(tune, recipe.kind->row.name));
        add_items(&all, &recipe);
        recipe_release(&recipe);
    }
    return all;
}
