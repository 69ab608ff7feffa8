#include <string.h>

#include "remote/embedded.h"
#include "remote/tunings/queues.h"

/* The plain script finds the interrupts as a run does. */
static const char *listing(struct arena *arena)
{
    const char *function = strstr(remote_script("remote/tunings/queues.sh"), "queues_interrupts() {");
    return arena_printf(arena, "%.*s\n}\nqueues_interrupts | sed 's|:\\(.*\\)| /proc/irq/\\1/smp_affinity_list|'",
                        (int)(strstr(function, "\n}\n") - function), function);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    const struct queue_files files = {
        .function = "queues_irqs",
        .listing = listing(recipe->arena),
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
