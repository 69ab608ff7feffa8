/* boot.c makes the boot; this proves it. /proc/cmdline shows whatever was passed, misspellings too, so the effect of an
 * argument is read as well wherever it is known. */
#include <string.h>

#include "base/text.h"
#include "remote/tunings/cmdline.h"
#include "remote/tunings/kind.h"

/* Arguments that turn a mitigation off, and the files under vulnerabilities/ that then read "Vulnerable". */
static const struct {
    const char *word, *flaws;
} mitigations[] = {
    {"mitigations=off", "meltdown spectre_v2 mds tsx_async_abort spec_store_bypass retbleed mmio_stale_data"},
    {"nospectre_v1", "spectre_v1"},
    {"nospectre_v2", "spectre_v2"},
    {"spectre_v2=off", "spectre_v2"},
    {"pti=off", "meltdown"},
    {"nopti", "meltdown"},
    {"mds=off", "mds"},
    {"tsx_async_abort=off", "tsx_async_abort"},
    {"mmio_stale_data=off", "mmio_stale_data"},
    {"retbleed=off", "retbleed"},
    {"srbds=off", "srbds"},
    {"spec_store_bypass_disable=off", "spec_store_bypass"},
    {"nospec_store_bypass_disable", "spec_store_bypass"},
    {"gather_data_sampling=off", "gather_data_sampling"},
    {"spec_rstack_overflow=off", "spec_rstack_overflow"},
    {"reg_file_data_sampling=off", "reg_file_data_sampling"},
};

/* Arguments whose value a file shows, as a word of its own. */
static const struct {
    const char *name, *path;
} shown[] = {
    {"transparent_hugepage", "/sys/kernel/mm/transparent_hugepage/enabled"},
    {"clocksource", "/sys/devices/system/clocksource/clocksource0/current_clocksource"},
};

static const char *const lowering[] = {
    "audit=0",
    "audit=off",
    "selinux=0",
    "enforcing=0",
    "apparmor=0",
    "nokaslr",
    "norandmaps",
    "nosmap",
    "nosmep",
    "noexec*=off",
    "l1tf=off",
    "spectre_*=off",
    "nospectre_*",
    "kpti=0",
    "kpti=off",
    "ssbd=force-off",
    "tsx=on",
    "init_on_*=0",
    "init_on_*=off",
    "hardened_usercopy=off",
    "randomize_kstack_offset=off",
    "*iommu=off",
    "ibt=off",
    "cfi=off",
    "module.sig_enforce=0",
    "kvm.nx_huge_pages=off",
    "vsyscall=emulate",
    "lsm=*",
    "security=*",
    "indirect_target_selection=off",
    NULL,
};

/* The kernel looks these up by itself so early that it later calls them unknown. */
static const char *const read_early[] = {"nokaslr",  "tsx",    "spectre_*",  "no5lvl",
                                         "no?save*", "nofxsr", "clearcpuid", NULL};

static const char *const reserved[] = {"perfexp.*", "BOOT_IMAGE", "initrd", NULL};

static bool is_argument(struct recipe *recipe, const struct node *node, const struct cmdline *line)
{
    if (strchr(node->key, '=')) {
        recipe_refuse(recipe, node, "'%s' holds its value; write it as in `mitigations: off`", node->key);
        return false;
    }
    if (!recipe_check_name(recipe, node, "._-", "a kernel argument"))
        return false;
    bool fit = !name_among(node->key, reserved);
    for (size_t i = 0; i < line->count; i++)
        fit &= !strpbrk(line->words[i], " \t\r\n\"'\\");
    if (!fit)
        recipe_refuse(recipe, node,
                      "'%s' cannot be passed: it is the boot loader's or perfexp's own, or has a space, "
                      "a quote or a backslash in its value",
                      node->key);
    return fit;
}

/* A slip in one of these names would boot, and measure nothing. */
static void check_spelling(struct recipe *recipe, const struct node *node)
{
    static const char *const names[] = {"mitigations", "tsx_async_abort", "transparent_hugepage", "nospectre_v1",
                                        "nospectre_v2"};
    struct spelling spelling = {.typed = node->key};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        spelling_offer(&spelling, names[i]);
    if (spelling.best && spelling.distance == 1)
        recipe_refuse(recipe, node, "the kernel has no argument '%s'%s", node->key,
                      spelling_hint(&spelling, recipe->arena));
}

static const char *flaws_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(mitigations); i++)
        if (text_equal(word, mitigations[i].word))
            return mitigations[i].flaws;
    return NULL;
}

static void add_effect(struct recipe *recipe, const char *name, const struct node *node, const char *word)
{
    const char *flaws = flaws_of(word), *path = NULL;
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        if (text_equal(node->key, shown[i].name))
            path = shown[i].path;
    if (flaws)
        recipe_line(&recipe->read, "kernel_args_flaws", name, flaws, NULL);
    else if (path && node->type == NODE_SCALAR)
        recipe_line(&recipe->read, "kernel_args_shown", name, path, node->text, NULL);
    else if (text_equal(word, "nosmt"))
        recipe_line(&recipe->read, "kernel_args_nosmt", name, NULL);
    else if (!name_among(node->key, read_early))
        recipe_line(&recipe->apply, "kernel_args_known", name, word, NULL);
}

static void add_plain(struct recipe *recipe, const struct cmdline *added, const struct cmdline *removed)
{
    struct arena *arena = recipe->arena;
    buffer_printf(&recipe->plain,
                  "# These last, and take effect at the next boot. Run the rest of this script after it.\n"
                  "add=%s remove=%s\n"
                  "if command -v grubby >/dev/null; then\n"
                  "    grubby --update-kernel=DEFAULT --remove-args=\"$remove\" --args=\"$add\"\n"
                  "else\n"
                  "    [ -z \"$remove\" ] || echo \"take $remove out of /etc/default/grub and grub.d\" >&2\n"
                  "    mkdir -p /etc/default/grub.d\n"
                  "    printf 'GRUB_CMDLINE_LINUX_DEFAULT=\"$GRUB_CMDLINE_LINUX_DEFAULT \"'\\''%%s'\\''\\n' \"$add\" "
                  ">/etc/default/grub.d/zz-tuning.cfg\n"
                  "    update-grub\n"
                  "fi\n",
                  shell_quote(arena, text_join(arena, added->words, added->count, " ")),
                  shell_quote(arena, text_join(arena, removed->words, removed->count, " ")));
}

static void expand(struct recipe *recipe, const struct node *node)
{
    struct arena *arena = recipe->arena;
    struct cmdline added = {0}, removed = {0};
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        struct cmdline line = {0};
        cmdline_add_argument(&line, item, arena);
        if (!is_argument(recipe, item, &line))
            continue;
        check_spelling(recipe, item);
        bool insecure = false;
        for (size_t j = 0; j < line.count; j++)
            insecure |= flaws_of(line.words[j]) || name_among(line.words[j], lowering);
        const char *wanted = line.count ? text_join(arena, line.words, line.count, " ") : "absent";
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .wanted = wanted,
                                                               .matches = text_equal,
                                                               .host_wide = true,
                                                               .insecure = insecure,
                                                               .indirect = true,
                                                               .drifts = true});
        recipe_call(recipe, "kernel_args", name, item->key, NULL);
        recipe_declare(recipe, TUNING_KERNEL_ARGUMENT, item->key, line.count ? wanted : "");
        if (line.count)
            add_effect(recipe, name, item, line.words[line.count - 1]);
        else
            *ARENA_PUSH(arena, removed.words, removed.count) = item->key;
        cmdline_add_argument(&added, item, arena);
    }
    add_plain(recipe, &added, &removed);
}

static const struct schema value = {.type = SCHEMA_TEXT};
static const struct schema shapes[] = {{.type = SCHEMA_TEXT}, {.type = SCHEMA_LIST, .each = &value}, {0}};
static const struct schema argument = {
    .type = SCHEMA_EITHER,
    .rows = shapes,
    .help = "Its value; `present` for a bare word, `absent` to take it away, or a list to repeat it."};

const struct tuning_kind kernel_args_kind = {
    .row = {.name = "kernel_args",
            .type = SCHEMA_NAMED,
            .each = &argument,
            .help = "The kernel's command line, by name, for one boot."},
    .scope = "host",
    .needs = "GRUB, grubby or kexec; `allow: [reboot]`, and `allow: [insecure]` to turn a protection off",
    .risk = "a boot that fails; lowers security",
    .example = "kernel_args: {pti: off, nospectre_v2: present}",
    .library = "remote/tunings/kinds/kernel_args.sh",
    .resets_all = true,
    .expand = expand,
};
