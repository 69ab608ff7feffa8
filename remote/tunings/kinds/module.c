#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"

static const char *const firewalls[] = {"ip_tables", "ip6_tables", "iptable_*", "ip6table_*", "x_tables",
                                        "nf_*",      "nft_*",      "xt_*",      NULL};

/* Each parameter is a setting of its own, proved by its file. Returns them as modprobe takes them. */
static const char *add_parameters(struct recipe *recipe, const struct node *node, const char *module)
{
    struct arena *arena = recipe->arena;
    struct buffer words = {0};
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        if (!recipe_check_name(recipe, item, "_", "a module's parameter") || !recipe_check_line(recipe, item))
            continue;
        const char *name =
            recipe_add(recipe, (struct setting){.node = item,
                                                .name = arena_printf(arena, "%s.%s", node->key, item->key),
                                                .host_wide = true,
                                                .cuts_ssh = true});
        recipe_line(&recipe->read, "files_add", name,
                    arena_printf(arena, "/sys/module/%s/parameters/%s", module, item->key), "", NULL);
        const char *word = arena_printf(arena, "%s=%s", item->key, item->text);
        recipe_declare(recipe, TUNING_MODULE_PARAMETER, module, word);
        buffer_printf(&words, " %s", shell_quote(arena, word));
    }
    return buffer_finish(&words, arena);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "modprobe");
    struct arena *arena = recipe->arena;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        if (!recipe_check_name(recipe, item, "_-", "a kernel module"))
            continue;
        char *module = arena_text(arena, item->key);
        for (char *dash = module; (dash = strchr(dash, '-'));)
            *dash = '_';
        bool absent = item->type == NODE_SCALAR && text_equal(item->text, "absent");
        const char *state = absent ? "absent" : "loaded";
        const char *name =
            recipe_add(recipe, (struct setting){.node = item,
                                                .name = item->key,
                                                .wanted = state,
                                                .cure = "running iptables or tc can load modules; stop whatever does",
                                                .host_wide = true,
                                                .insecure = absent && name_among(module, firewalls),
                                                .cuts_ssh = true,
                                                .indirect = true});
        recipe_declare(recipe, TUNING_MODULE, module, state);
        const char *parameters = add_parameters(recipe, item, module);
        buffer_printf(&recipe->apply, "module_apply %s %s %s%s\n", shell_quote(arena, name), module, state, parameters);
        recipe_line(&recipe->read, "module_read", name, module, NULL);
        if (absent || *parameters)
            buffer_printf(&recipe->plain,
                          "unload() { for each in /sys/module/\"$1\"/holders/*; do [ ! -e \"$each\" ] || unload "
                          "\"${each##*/}\"; done; rmmod \"$1\"; }\n[ ! -e /sys/module/%s/initstate ] || unload %s\n",
                          module, module);
        if (!absent)
            buffer_printf(&recipe->plain, "modprobe %s%s\n", module, parameters);
    }
}

static const char *const states[] = {"loaded", "absent", NULL};
static const struct schema parameter = {.type = SCHEMA_TEXT};
static const struct schema shapes[] = {
    {.type = SCHEMA_CHOICE, .choices = states}, {.type = SCHEMA_NAMED, .each = &parameter}, {0}};
static const struct schema state = {
    .type = SCHEMA_EITHER, .rows = shapes, .help = "`loaded`, `absent`, or the parameters to load it with."};

const struct tuning_kind module_kind = {
    .row = {.name = "module",
            .type = SCHEMA_NAMED,
            .each = &state,
            .help = "Kernel modules, by name. Unloading one unloads those that hold it."},
    .scope = "host",
    .needs = "kmod; `allow: [insecure]` to unload part of a firewall",
    .risk = "unloading a network driver cuts SSH",
    .example = "module: {ip_tables: absent, nf_conntrack: {expect_hashsize: 2048}}",
    .library = "remote/tunings/kinds/module.sh",
    .resets_all = true,
    .expand = expand,
};
