#include "base/cpus.h"
#include "base/text.h"
#include "remote/tunings/kind.h"

static void add_files(struct recipe *recipe, const char *name, const char *cpu, const char *governor)
{
    const char *pattern = arena_printf(recipe->arena, "/sys/devices/system/cpu/cpu%s/cpufreq/scaling_governor", cpu);
    recipe_gather(recipe, "files_glob", name, pattern, governor, NULL);
    recipe_declare(recipe, TUNING_SYSFS, pattern, governor);
    buffer_printf(&recipe->plain, "echo %s | tee %s >/dev/null\n", shell_quote(recipe->arena, governor), pattern);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        bool all = text_equal(item->key, "all");
        cpu_set_t cpus;
        if (!cpus_parse(all ? "" : item->key, &cpus) || !*item->key) {
            recipe_refuse(recipe, item, "'%s' is no choice of CPUs; give all, or a list such as 0-3,8", item->key);
            continue;
        }
        if (all && node->count > 1)
            recipe_refuse(recipe, item, "'all' overlaps the other CPUs given here; list the CPUs, or use !replace");
        if (!recipe_check_line(recipe, item))
            continue;
        const char *name = recipe_add(recipe, (struct setting){.node = item, .name = item->key, .host_wide = true});
        if (all)
            add_files(recipe, name, "[0-9]*", item->text);
        for (size_t n = 0; n < (size_t)CPU_COUNT(&cpus); n++)
            add_files(recipe, name, arena_printf(recipe->arena, "%zu", cpus_nth(&cpus, n)), item->text);
    }
}

static const struct schema governor = {.type = SCHEMA_TEXT, .help = "One of the CPU's scaling_available_governors."};

const struct tuning_kind governor_kind = {
    .row = {.name = "governor",
            .type = SCHEMA_NAMED,
            .each = &governor,
            .help = "The frequency governor, for `all` or by list of CPUs."},
    .scope = "host",
    .needs = "cpufreq, which most VMs lack",
    .risk = "low",
    .example = "governor: {all: performance}",
    .expand = expand,
};
