#include "remote/tunings/queues.h"

static void expand(struct recipe *recipe, const struct node *node)
{
    static const struct queue_files files = {
        .function = "queues_irqs",
        .listing =
            "grep -E \"[ -]($dev|$(basename \"$(readlink \"/sys/class/net/$dev/device\")\"))-.*[0-9]$\" "
            "/proc/interrupts |\n    sed -E 's|^ *([0-9]+):.*[^0-9]([0-9]+)$|\\2 /proc/irq/\\1/smp_affinity_list|'",
        .setting = {.cure = "irqbalance does that, so add `service: {irqbalance: stopped}`",
                    .host_wide = true,
                    .drifts = true},
    };
    queues_expand(recipe, node, &files);
}

static const struct schema rows[] = {QUEUES_ROWS(""), {0}};

const struct tuning_kind irq_affinity_kind = {
    .row = {.name = "irq_affinity",
            .type = SCHEMA_MAP,
            .rows = rows,
            .help = "Which CPUs take each queue's interrupts."},
    .scope = "host",
    .needs = "irqbalance stopped",
    .risk = "low",
    .example = "irq_affinity: {queues: per-cpu}",
    .library = "remote/tunings/queues.sh",
    .expand = expand,
};
