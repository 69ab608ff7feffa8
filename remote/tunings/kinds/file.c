#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

static const char *const knobs[] = {"/sys/*", "/proc/[a-z]*", NULL};
/* Through these, a path could reach any file. */
static const char *const escapes[] = {"*/../*", "*/./*", "*//*", "/proc/self/*", "/proc/thread-self/*", NULL};
static const char *const one_way[] = {
    "/sys/kernel/security/lockdown",
    "/sys/fs/selinux/disable",
    "/sys/power/state",
    "/sys/module/*/parameters/sig_enforce",
    NULL,
};
static const char *const protections[] = {"/sys/fs/selinux/*", "/sys/kernel/security/*", "/sys/module/apparmor/*",
                                          "/sys/kernel/debug/x86/*", NULL};
static const char *const harmless[] = {"/sys/kernel/mm/*", "/sys/block/*", "/proc/irq/*", "/sys/class/net/*/queues/*",
                                       NULL};

static bool is_knob(struct recipe *recipe, const struct node *node)
{
    const char *path = node->key;
    bool proc_glob = text_starts(path, "/proc/") && strcspn(path + 6, "*?[") < strcspn(path + 6, "/");
    if (!name_among(path, knobs) || name_among(path, escapes) || proc_glob || strpbrk(path, "\t\r\n\\"))
        recipe_refuse(recipe, node, "'%s' is not a plain path under /sys or /proc; for other files use `custom`", path);
    else if (text_starts(path, "/proc/sys/"))
        recipe_refuse(recipe, node, "'%s' is a sysctl; set it under `sysctl`, which knows what it drags along", path);
    else if (name_among(path, one_way) || text_equal(node->text, "forceoff"))
        recipe_refuse(recipe, node, "'%s' could not be set back without a reboot, so it is refused", path);
    else
        return recipe_check_line(recipe, node);
    return false;
}

/* Leaves the wildcards, and nothing else, to the shell. */
static void add_glob(struct buffer *out, const char *pattern, struct arena *arena)
{
    while (*pattern) {
        size_t plain = strcspn(pattern, "*?[]"), wild = strspn(pattern + plain, "*?[]");
        if (plain)
            buffer_add_quoted(out, arena_copy(arena, pattern, plain));
        buffer_add(out, pattern + plain, wild);
        pattern += plain + wild;
    }
}

static void expand(struct recipe *recipe, const struct node *node)
{
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        if (!is_knob(recipe, item))
            continue;
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .near = values_near,
                                                               .host_wide = !text_starts(item->key, "/sys/class/net/"),
                                                               .insecure = name_among(item->key, protections),
                                                               .cuts_ssh = !name_among(item->key, harmless)});
        recipe_call(recipe, "file", name, item->key, item->text, NULL);
        if (text_starts(item->key, "/sys/"))
            recipe_declare(recipe, TUNING_SYSFS, item->key, item->text);
        buffer_add_text(&recipe->plain, "for file in ");
        add_glob(&recipe->plain, item->key, recipe->arena);
        buffer_printf(&recipe->plain, "; do printf '%%s\\n' %s >\"$file\"; done\n",
                      shell_quote(recipe->arena, item->text));
    }
}

static const struct schema value = {.type = SCHEMA_TEXT, .help = "The line to write."};

const struct tuning_kind file_kind = {
    .row = {.name = "file",
            .type = SCHEMA_NAMED,
            .each = &value,
            .help = "One-line files under /sys and /proc, by path or glob."},
    .scope = "interface under /sys/class/net, else host",
    .needs = "a file that reads back what is written",
    .risk = "any write as root",
    .example = "file: {/sys/class/net/eth0/gro_flush_timeout: 20000}",
    .library = "remote/tunings/kinds/file.sh",
    .expand = expand,
};
