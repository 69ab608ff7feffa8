#include <inttypes.h>

#include "remote/tunings/queues.h"
#include "remote/tunings/values.h"

static void expand(struct recipe *recipe, const struct node *node)
{
    static const struct queue_files files = {
        .function = "queues_sysfs rx rps_cpus",
        .listing = "ls /sys/class/net/\"$dev\"/queues/rx-*/rps_cpus | sed 's|.*rx-\\([0-9]*\\)/.*|\\1 &|'",
        .masks = true,
    };
    const char *interface = queues_expand(recipe, node, &files);
    const struct node *flows = node_get(node, "flows");
    if (!flows)
        return;
    const char *count = arena_printf(recipe->arena, "%" PRId64, node_integer(node, "flows", 0));
    const char *name =
        recipe_add(recipe, (struct setting){.node = flows, .name = "flows", .wanted = count, .near = values_near});
    recipe_gather(recipe, "queues_sysfs rx rps_flow_cnt", name, interface, "all", count, NULL);
    buffer_printf(&recipe->plain,
                  "for file in /sys/class/net/\"$dev\"/queues/rx-*/rps_flow_cnt; do echo %s >\"$file\"; done\n", count);
}

static const struct schema rows[] = {
    QUEUES_ROWS("off, "),
    {.name = "flows",
     .type = SCHEMA_INTEGER,
     .max = 1 << 29,
     .help = "Each queue's rps_flow_cnt, which steers flows only with the sysctl net.core.rps_sock_flow_entries."},
    {0},
};

const struct tuning_kind rps_kind = {
    .row = {.name = "rps",
            .type = SCHEMA_MAP,
            .rows = rows,
            .help = "Which CPUs process each receive queue's packets."},
    .scope = "interface",
    .needs = "in the lab, root",
    .risk = "low",
    .example = "rps: {queues: all, flows: 4096}",
    .library = "remote/tunings/queues.sh",
    .expand = expand,
};
