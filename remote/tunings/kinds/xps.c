#include "remote/tunings/queues.h"

static void expand(struct recipe *recipe, const struct node *node)
{
    static const struct queue_files files = {
        .function = "queues_sysfs tx xps_cpus",
        .listing = "ls /sys/class/net/\"$dev\"/queues/tx-*/xps_cpus | sed 's|.*tx-\\([0-9]*\\)/.*|\\1 &|'",
        .masks = true,
    };
    queues_expand(recipe, node, &files);
}

static const struct schema rows[] = {QUEUES_ROWS("off, "), {0}};

const struct tuning_kind xps_kind = {
    .row = {.name = "xps", .type = SCHEMA_MAP, .rows = rows, .help = "Which CPUs send through which transmit queue."},
    .scope = "interface",
    .needs = "several transmit queues; in the lab, root",
    .risk = "low",
    .example = "xps: {queues: per-cpu}",
    .library = "remote/tunings/queues.sh",
    .expand = expand,
};
