#include "remote/tunings/queues.h"

#include <ctype.h>
#include <string.h>

#include "base/cpus.h"
#include "base/text.h"
#include "base/units.h"

static const struct schema choice = {.type = SCHEMA_TEXT};
const struct schema queues_shapes[] = {{.type = SCHEMA_TEXT}, {.type = SCHEMA_NAMED, .each = &choice}, {0}};

const char *queues_mask(struct arena *arena, const cpu_set_t *set)
{
    struct buffer mask = {0};
    for (size_t group = CPU_SETSIZE / 32; group-- > 0;) {
        unsigned bits = 0;
        for (size_t bit = 0; bit < 32; bit++)
            bits |= CPU_ISSET(32 * group + bit, set) ? 1U << bit : 0;
        if (mask.length)
            buffer_printf(&mask, ",%08x", bits);
        else if (bits || group == 0)
            buffer_printf(&mask, "%x", bits);
    }
    return buffer_finish(&mask, arena);
}

const char *queues_unmask(struct arena *arena, const char *mask)
{
    static const char digits[] = "0123456789abcdef";
    cpu_set_t set;
    CPU_ZERO(&set);
    size_t first = 0;
    for (size_t i = strlen(mask); i-- > 0;) {
        const char *digit = strchr(digits, tolower((unsigned char)mask[i]));
        if (mask[i] == ',')
            continue;
        if (!digit)
            return mask;
        for (size_t bit = 0; bit < 4; bit++)
            if ((digit - digits) >> bit & 1)
                CPU_SET(first + bit, &set);
        first += 4;
    }
    return CPU_COUNT(&set) ? cpus_format(arena, &set) : "off";
}

static const char *written(struct recipe *recipe, const struct queue_files *files, const cpu_set_t *set)
{
    return files->masks ? queues_mask(recipe->arena, set) : cpus_format(recipe->arena, set);
}

/* Sets SET to the CPUs of CHOICE, which for per-cpu are those to be shared out. */
static bool parse_choice(struct recipe *recipe, const struct node *node, const struct queue_files *files,
                         const char *pool, cpu_set_t *set)
{
    if (text_equal(node->text, "per-cpu") || text_equal(node->text, "all"))
        return cpus_parse(pool && *pool ? pool : "0", set);
    if (files->masks && text_equal(node->text, "off"))
        return cpus_parse("", set);
    if (*node->text && cpus_parse(node->text, set))
        return true;
    recipe_refuse(recipe, node, "'%s' is no choice of CPUs; give per-cpu, all, %sor a list such as 0-3,8", node->text,
                  files->masks ? "off, " : "");
    return false;
}

/* Without `cpus`, the script counts the host's CPUs itself. */
static void add_plain(struct recipe *recipe, const struct node *node, const struct queue_files *files,
                      const char *queue, const cpu_set_t *set, bool pool_known)
{
    struct buffer *out = &recipe->plain;
    bool each = text_equal(node->text, "per-cpu");
    const char *value = written(recipe, files, set);
    if (each && pool_known) {
        struct buffer cpus = {0};
        for (size_t i = 0; i < (size_t)CPU_COUNT(set); i++)
            buffer_printf(&cpus, " %zu", cpus_nth(set, i));
        value =
            arena_printf(recipe->arena, "$(echo%s | cut -d ' ' -f $((queue %% %d + 1)))", cpus.data, CPU_COUNT(set));
        buffer_release(&cpus);
    } else if (each) {
        value = "$((queue % $(nproc)))";
    } else if (!pool_known && text_equal(node->text, "all")) {
        value = files->masks ? "$(sed -n 's/^Cpus_allowed:\\t//p' /proc/1/status)" : "0-$(($(nproc) - 1))";
    }
    buffer_printf(out, "%s |\n    while read -r queue file; do\n        ", files->listing);
    if (!text_equal(queue, "all"))
        buffer_printf(out, "[ \"$queue\" = %s ] || continue\n        ", queue);
    if (each && files->masks)
        buffer_printf(
            out,
            "cpu=%s\n        echo \"$(printf %%x $((1 << cpu %% 32)); yes ,00000000 | head -n $((cpu / 32)) | "
            "tr -d '\\n')\"",
            value);
    else
        buffer_printf(out, "echo \"%s\"", value);
    buffer_add_text(out, " >\"$file\"\n    done\n");
}

static void add_queues(struct recipe *recipe, const struct node *node, const struct queue_files *files,
                       const char *interface, const char *queue, const char *named_pool)
{
    struct arena *arena = recipe->arena;
    cpu_set_t set;
    if (!parse_choice(recipe, node, files, named_pool ? named_pool : recipe->cpus, &set))
        return;
    struct setting setting = files->setting;
    setting.node = node;
    setting.name = text_equal(queue, "all") ? "queues" : arena_printf(arena, "queues.%s", queue);
    setting.digest = files->masks ? queues_unmask : NULL;
    struct buffer call = {0};
    buffer_printf(&call, "%s %s %s %s", files->function, shell_quote(arena, recipe_add(recipe, setting)),
                  shell_quote(arena, interface), queue);
    bool each = text_equal(node->text, "per-cpu");
    for (size_t i = 0; each && i < (size_t)CPU_COUNT(&set); i++) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpus_nth(&set, i), &one);
        buffer_printf(&call, " %s", written(recipe, files, &one));
    }
    if (!each)
        buffer_printf(&call, " %s", written(recipe, files, &set));
    recipe_gather(recipe, buffer_finish(&call, arena), NULL);
    add_plain(recipe, node, files, queue, &set, named_pool != NULL);
}

const char *queues_expand(struct recipe *recipe, const struct node *node, const struct queue_files *files)
{
    const char *interface = recipe_interface(recipe, node), *pool = node_text(node, "cpus", NULL);
    const struct node *queues = node_get(node, "queues");
    recipe->context = arena_printf(recipe->arena, "%s %s", interface, pool ? pool : "");
    if (queues && queues->type == NODE_SCALAR)
        add_queues(recipe, queues, files, interface, "all", pool);
    for (size_t i = 0; queues && i < queues->count; i++) {
        const struct node *item = queues->items[i];
        int64_t number;
        if (units_parse_integer(item->key, &number) && number >= 0 && number <= UINT16_MAX)
            add_queues(recipe, item, files, interface, arena_printf(recipe->arena, "%d", (int)number), pool);
        else
            recipe_refuse(recipe, item, "'%s' is not a queue's number; they count from 0", item->key);
    }
    return interface;
}
