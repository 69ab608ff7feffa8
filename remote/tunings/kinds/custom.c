#include "remote/tunings/kind.h"

static void expand(struct recipe *recipe, const struct node *node)
{
    struct arena *arena = recipe->arena;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        if (!recipe_check_name(recipe, item, "._-", "a custom tuning"))
            continue;
        const char *value = node_text(item, "value", ""), *apply = node_text(item, "apply", "");
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .wanted = value,
                                                               .cure = "`read` must print `value` once `apply` has run",
                                                               .insecure = node_switch(item, "insecure", false),
                                                               .cuts_ssh = true,
                                                               .indirect = true});
        recipe_call(recipe, "custom", name, value, node_text(item, "read", ""), apply, node_text(item, "undo", ""),
                    node_switch(item, "lasting", false) ? "lasting" : "runtime", NULL);
        buffer_printf(&recipe->plain,
                      "value=%s\nold=$(VALUE=$value sh -c %s)\n"
                      "[ \"$old\" = \"$value\" ] || OLD=$old VALUE=$value sh -c %s\n",
                      shell_quote(arena, value), shell_quote(arena, node_text(item, "read", "")),
                      shell_quote(arena, apply));
    }
}

static const struct schema rows[] = {
    {.name = "value", .type = SCHEMA_TEXT, .required = true, .help = "What `read` must print."},
    {.name = "read", .type = SCHEMA_TEXT, .required = true, .help = "A command that prints the knob's value."},
    {.name = "apply", .type = SCHEMA_TEXT, .required = true, .help = "A command that sets it to $VALUE."},
    {.name = "undo",
     .type = SCHEMA_TEXT,
     .help = "A command that sets it back to $OLD.",
     .fallback = "`apply`, with the old value as $VALUE"},
    {.name = "lasting",
     .type = SCHEMA_SWITCH,
     .help = "The change outlives a reboot, so its undo must too.",
     .fallback = "off"},
    {.name = "insecure", .type = SCHEMA_SWITCH, .help = "The change needs `allow: [insecure]`.", .fallback = "off"},
    {0},
};
static const struct schema knob = {.type = SCHEMA_MAP, .rows = rows};

const struct tuning_kind custom_kind = {
    .row = {.name = "custom",
            .type = SCHEMA_NAMED,
            .each = &knob,
            .help = "Knobs of your own, by name, with commands that run as root."},
    .scope = "whatever the commands reach",
    .needs = "nothing",
    .risk = "whatever the commands do",
    .example = "custom:\n  mtu:\n    value: 1400\n    read: cat /sys/class/net/eth0/mtu\n    apply: ip link set eth0 "
               "mtu \"$VALUE\"",
    .library = "remote/tunings/kinds/custom.sh",
    .expand = expand,
};
