/* The table of kinds, and all that can be said of a `tune` without a host. */
#include "remote/host/host.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/tuning.h"

#define DECLARE(name) extern const struct tuning_kind name##_kind;
#define ADDRESS(name) &name##_kind,
TUNING_KINDS(DECLARE)
const struct tuning_kind *const tuning_kinds[TUNING_KIND_COUNT] = {TUNING_KINDS(ADDRESS)};

const struct schema *tuning_rows(void)
{
    static struct schema rows[TUNING_KIND_COUNT + 1];
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        rows[i] = tuning_kinds[i]->row;
    return rows;
}

static void check_setting(struct recipe *recipe, const struct setting *setting, const struct host_traits *traits)
{
    const char *name = setting->name;
    if (traits->unisolated)
        recipe_refuse(recipe, setting->node,
                      "'%s' would change this machine itself, as the lab has no namespaces here; leave it out, or use "
                      "`testbed: vm` or hosts of your own",
                      name);
    else if (traits->confined && setting->host_wide)
        recipe_refuse(recipe, setting->node,
                      "'%s' is host-wide, and the lab shares this machine's kernel; use `testbed: vm` or hosts of your "
                      "own",
                      name);
    if (traits->unisolated || traits->confined)
        return;
    if (recipe->kind == &kernel_args_kind && !traits->allow_reboot)
        recipe_refuse(recipe, setting->node,
                      "'%s' needs a reboot; if the hosts may be rebooted, put `allow: [reboot]` in the test bed", name);
    if (setting->insecure && !traits->allow_insecure)
        recipe_refuse(recipe, setting->node,
                      "'%s' lowers the host's security; if that is acceptable, put `allow: [insecure]` in the test bed",
                      name);
}

void tuning_check(const struct node *tune, const struct host_traits *traits, struct problems *problems)
{
    struct arena arena = {0};
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        struct recipe recipe = {.arena = &arena, .kind = tuning_kinds[i], .problems = problems};
        recipe_expand(&recipe, node_get(tune, recipe.kind->row.name));
        for (size_t j = 0; j < recipe.count; j++)
            check_setting(&recipe, &recipe.settings[j], traits);
        recipe_release(&recipe);
    }
    arena_release(&arena);
}

void tuning_programs(const struct node *tune, struct names *programs)
{
    struct arena arena = {0};
    struct problems ignored = {.arena = &arena};
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        struct recipe recipe = {.arena = &arena, .kind = tuning_kinds[i], .problems = &ignored, .programs = programs};
        recipe_expand(&recipe, node_get(tune, recipe.kind->row.name));
        recipe_release(&recipe);
    }
    arena_release(&arena);
}

const char *tuning_boot_key(struct arena *arena, const struct node *tune)
{
    const struct node *arguments = node_get(tune, kernel_args_kind.row.name);
    if (!node_count(arguments))
        return "";
    struct buffer key = {0};
    node_write(&key, arguments, true);
    return buffer_finish(&key, arena);
}

const char *tuning_script(struct arena *arena, const struct node *tune)
{
    struct buffer script = {0};
    struct problems ignored = {.arena = arena};
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        struct recipe recipe = {.arena = arena, .kind = tuning_kinds[i], .problems = &ignored};
        recipe_expand(&recipe, node_get(tune, recipe.kind->row.name));
        if (recipe.count)
            buffer_printf(&script, "%s# %s\n%s", script.length ? "\n" : "", recipe.kind->row.name,
                          buffer_text(&recipe.plain));
        recipe_release(&recipe);
    }
    return buffer_finish(&script, arena);
}

const char *tuning_status_name(enum tuning_status status)
{
    static const char *const names[] = {
        [TUNING_APPLIED] = "applied",     [TUNING_ALREADY] = "already",         [TUNING_ADJUSTED] = "adjusted",
        [TUNING_NO_EFFECT] = "no-effect", [TUNING_UNSUPPORTED] = "unsupported", [TUNING_FAILED] = "failed",
    };
    return names[status];
}
