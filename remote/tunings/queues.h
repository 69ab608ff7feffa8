/* What irq_affinity, xps and rps share: a set of CPUs for each queue of an interface, said without knowing the host. */
#ifndef REMOTE_TUNINGS_QUEUES_H
#define REMOTE_TUNINGS_QUEUES_H

#include <sched.h>

#include "remote/tunings/kind.h"

extern const struct schema queues_shapes[];

/* OFF is "off, " for files of masks, which may be empty, and "" for others. */
#define QUEUES_ROWS(OFF)                                                                         \
    RECIPE_INTERFACE_ROW,                                                                        \
        {.name = "queues",                                                                       \
         .type = SCHEMA_EITHER,                                                                  \
         .rows = queues_shapes,                                                                  \
         .help = "per-cpu (queue i on CPU i), all, " OFF                                         \
                 "one list of CPUs for every queue, or a list for each queue's number."},        \
    {                                                                                            \
        .name = "cpus", .type = SCHEMA_CPUS, .help = "The CPUs that per-cpu and all stand for.", \
        .fallback = "the host's"                                                                 \
    }

struct queue_files {
    /* Shell: FUNCTION SETTING INTERFACE QUEUE|all VALUE... gathers the files, giving queue i the ith value. */
    const char *function;
    /* Plain shell that prints a line "QUEUE FILE" for each queue of $dev. */
    const char *listing;
    bool masks; /* the files hold masks, and may be empty; else lists */
    struct setting setting;
};

/* Adds the settings of NODE's `queues`, and returns the interface as recipe_interface does. */
const char *queues_expand(struct recipe *recipe, const struct node *node, const struct queue_files *files);

/* As the kernel takes it: hexadecimal groups of 32 bits, the highest first, and none to spare. */
const char *queues_mask(struct arena *arena, const cpu_set_t *set);
/* The list of CPUs in MASK, or "off". */
const char *queues_unmask(struct arena *arena, const char *mask);

#endif
