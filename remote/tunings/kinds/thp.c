#include "remote/tunings/kind.h"

static void expand(struct recipe *recipe, const struct node *node)
{
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        const char *name = recipe_add(recipe, (struct setting){.node = item, .name = item->key, .host_wide = true});
        const char *path = arena_printf(recipe->arena, "/sys/kernel/mm/transparent_hugepage/%s", item->key);
        recipe_gather(recipe, "files_add", name, path, item->text, NULL);
        recipe_declare(recipe, TUNING_SYSFS, path, item->text);
        buffer_printf(&recipe->plain, "echo %s >%s\n", item->text, path);
    }
}

static const char *const enabled[] = {"always", "madvise", "never", NULL};
static const char *const defrag[] = {"always", "defer", "defer+madvise", "madvise", "never", NULL};
static const char *const shmem[] = {"always", "within_size", "advise", "never", "deny", "force", NULL};

static const struct schema rows[] = {
    {.name = "enabled", .type = SCHEMA_CHOICE, .choices = enabled, .help = "Which memory gets huge pages."},
    {.name = "defrag", .type = SCHEMA_CHOICE, .choices = defrag, .help = "When a fault waits for one to be made."},
    {.name = "shmem_enabled", .type = SCHEMA_CHOICE, .choices = shmem, .help = "Whether shared memory gets them."},
    {0},
};

const struct tuning_kind thp_kind = {
    .row = {.name = "thp", .type = SCHEMA_MAP, .rows = rows, .help = "Transparent huge pages."},
    .scope = "host",
    .needs = "nothing",
    .risk = "memory growth, latency",
    .example = "thp: {enabled: never, defrag: never}",
    .expand = expand,
};
