#include <inttypes.h>

#include "base/text.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

/* In the order in which they are set: each may reset the later ones. */
static const struct group {
    const char *name;
    const char *option; /* the letter that shows them; its capital sets them */
    const char *setter;
    bool resets_link;
} groups[] = {
    {"channels", "l", "L", true},
    {"rings", "g", "G", true},
    {"features", "k", "K", true},
    {"coalesce", "c", "C", false},
};

static const char *value_of(struct recipe *recipe, const struct group *group, const struct node *map,
                            const struct node *item)
{
    bool number = item->text[0] >= '0' && item->text[0] <= '9' && !text_equal(group->name, "features");
    if (number)
        return arena_printf(recipe->arena, "%" PRId64, node_integer(map, item->key, 0));
    return node_switch(map, item->key, false) ? "on" : "off";
}

/* A group goes to the driver in one call, since it judges the values together. */
static void add_group(struct recipe *recipe, const struct group *group, const struct node *map, const char *interface)
{
    struct arena *arena = recipe->arena;
    struct buffer pairs = {0}, plain = {0};
    for (size_t i = 0; i < map->count; i++) {
        const struct node *item = map->items[i];
        if (!recipe_check_name(recipe, item, "_-", "an ethtool setting"))
            continue;
        const char *value = value_of(recipe, group, map, item);
        recipe_add(recipe,
                   (struct setting){.node = item,
                                    .name = arena_printf(arena, "%s.%s", group->name, item->key),
                                    .wanted = value,
                                    .near = values_near,
                                    .cure = "the driver may not allow it, or it depends on a setting that is off",
                                    .cuts_ssh = group->resets_link});
        buffer_printf(&pairs, " %s %s", item->key, value);
        /* As ethtool_is_moot: a driver that cannot adapt would refuse the whole call. */
        bool receives = text_equal(item->key, "adaptive-rx");
        if ((receives || text_equal(item->key, "adaptive-tx")) && text_equal(value, "off"))
            buffer_printf(
                &recipe->plain,
                "! ethtool -c \"$dev\" 2>/dev/null | grep -q '^Adaptive.* %s: on' || ethtool -C \"$dev\" %s off\n",
                receives ? "RX" : "TX", item->key);
        else
            buffer_printf(&plain, " %s %s", item->key, value);
    }
    const char *text = buffer_finish(&pairs, arena);
    recipe_call(recipe, "ethtool", group->name, group->option, group->setter, interface, text, NULL);
    if (plain.length) /* 80 is the status for having nothing to change */
        buffer_printf(&recipe->plain, "ethtool -%s \"$dev\"%s || [ $? = 80 ]\n", group->setter, plain.data);
    buffer_release(&plain);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "ethtool");
    const char *interface = recipe_interface(recipe, node);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const struct node *map = node_get(node, groups[i].name);
        if (node_count(map))
            add_group(recipe, &groups[i], map, interface);
    }
}

static const struct schema on_off = {.type = SCHEMA_SWITCH};
static const struct schema amounts[] = {{.type = SCHEMA_INTEGER, .max = UINT32_MAX}, {.type = SCHEMA_SWITCH}, {0}};
static const struct schema amount = {.type = SCHEMA_EITHER, .rows = amounts};

static const struct schema rows[] = {
    RECIPE_INTERFACE_ROW,
    {.name = "features", .type = SCHEMA_NAMED, .each = &on_off, .help = "Offloads, as for ethtool -K."},
    {.name = "coalesce", .type = SCHEMA_NAMED, .each = &amount, .help = "Interrupt moderation, as for ethtool -C."},
    {.name = "rings", .type = SCHEMA_NAMED, .each = &amount, .help = "Ring sizes, as for ethtool -G."},
    {.name = "channels", .type = SCHEMA_NAMED, .each = &amount, .help = "Numbers of queues, as for ethtool -L."},
    {0},
};

const struct tuning_kind ethtool_kind = {
    .row = {.name = "ethtool",
            .type = SCHEMA_MAP,
            .rows = rows,
            .help = "An interface's features, coalescing, rings and channels."},
    .scope = "interface",
    .needs = "ethtool, and a driver that has the knob",
    .risk = "rings and channels reset the link",
    .example = "ethtool: {features: {gro: off}, coalesce: {adaptive-rx: on, tx-usecs: 256}}",
    .library = "remote/tunings/kinds/ethtool.sh",
    .expand = expand,
};
