#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

/* All names here are paths below /proc/sys. */

static const char *const one_way[] = {
    "kernel/modules_disabled", "kernel/kexec_load_disabled", "kernel/kexec_load_limit_*", "kernel/tainted", NULL,
};

/* Only these values cannot be taken back. */
static const struct {
    const char *path, *value;
} one_way_values[] = {{"kernel/unprivileged_bpf_disabled", "1"}, {"kernel/yama/ptrace_scope", "3"}};

static const char *const actions[] = {
    "vm/drop_caches", "vm/compact_memory", "vm/stat_refresh", "net/ipv[46]/route/flush", NULL,
};

/* Under net/, what is missing or read-only in a network namespace. */
static const char *const host_wide_net[] = {
    "net/core/*",
    "net/ipv4/tcp_mem",
    "net/ipv4/udp_mem",
    "net/ipv4/tcp_max_orphans",
    "net/ipv4/tcp_low_latency",
    "net/ipv4/tcp_allowed_congestion_control",
    "net/ipv4/inet_peer_*",
    "net/ipv[46]/neigh/default/*",
    "net/netfilter/nf_conntrack_buckets",
    "net/netfilter/nf_conntrack_expect_max",
    "net/netfilter/nf_hooks_lwtunnel",
    "net/netfilter/nf_log_all_netns",
    "net/*nf_conntrack_max",
    NULL,
};
static const char *const namespaced_core[] = {"net/core/somaxconn", "net/core/txrehash", "net/core/xfrm_*", NULL};

/* A value below `least` gives up a protection. */
static const struct {
    const char *paths[8];
    long least;
} protections[] = {
    {{"kernel/randomize_va_space", "kernel/perf_event_paranoid"}, 2},
    {{"kernel/kptr_restrict", "kernel/dmesg_restrict", "kernel/yama/ptrace_scope", "kernel/unprivileged_bpf_disabled",
      "net/core/bpf_jit_harden", "net/ipv4/tcp_syncookies", "fs/protected_*"},
     1},
    {{"net/ipv4/conf/*/rp_filter", "kernel/apparmor_restrict_*"}, 1},
    {{"vm/mmap_min_addr"}, 4096},
};

static const char *const cutting[] = {
    "net/*", "fs/file-max", "fs/nr_open", "kernel/pid_max", "kernel/threads-max", "vm/overcommit_*", NULL};

/* Writing either of a pair zeroes the other. */
static const char *const pairs[][2] = {
    {"vm/dirty_ratio", "vm/dirty_bytes"},
    {"vm/dirty_background_ratio", "vm/dirty_background_bytes"},
    {"vm/overcommit_ratio", "vm/overcommit_kbytes"},
};

/* As sysctl(8) reads a name: if its first separator is a dot, dots and slashes change places. */
static const char *path_of(struct arena *arena, const char *name)
{
    char *path = arena_text(arena, name);
    if (name[strcspn(name, "./")] == '.')
        for (char *at = path; (at = strpbrk(at, "./")); at++)
            *at = *at == '.' ? '/' : '.';
    return path;
}

static bool can_be_undone(struct recipe *recipe, const struct node *node, const char *path)
{
    bool final = name_among(path, one_way);
    for (size_t i = 0; i < COUNT_OF(one_way_values); i++)
        final |= text_equal(path, one_way_values[i].path) && values_match(node->text, one_way_values[i].value);
    if (final)
        recipe_refuse(
            recipe, node,
            "'%s' cannot be set back without a reboot, so it is refused; set it in `kernel_args` as sysctl.%s",
            node->key, node->key);
    else if (name_among(path, actions))
        recipe_refuse(recipe, node, "'%s' is an action, not a setting; write to it in a hook", node->key);
    else if (strstr(path, "..") || strstr(path, "//") || strstr(path, "/./") || strchr("./", *path))
        recipe_refuse(recipe, node, "'%s' is not the name of a sysctl; write it as `sysctl -a` does", node->key);
    else
        return true;
    return false;
}

static bool is_insecure(const char *path, const char *value)
{
    for (size_t i = 0; i < COUNT_OF(protections); i++)
        if (name_among(path, protections[i].paths))
            return strtol(value, NULL, 0) < protections[i].least;
    return false;
}

static bool is_host_wide(const char *path)
{
    return !text_starts(path, "net/") || (name_among(path, host_wide_net) && !name_among(path, namespaced_core));
}

/* Saves what the write drags along, and returns how files.sh is to treat the file itself. */
static const char *save_coupled(struct recipe *recipe, const char *name, const char *path)
{
    static const char *const forwarding[] = {"net/ipv4/ip_forward", "net/ipv4/conf/all/forwarding", NULL};
    static const char *const spreading[] = {"net/ipv[46]/conf/all/*", "net/ipv[46]/conf/default/*", NULL};
    struct buffer *apply = &recipe->apply;
    if (name_among(path, forwarding)) {
        recipe_line(apply, "files_keep", name, "/proc/sys/net/ipv4/conf/all/accept_redirects", NULL);
        recipe_line(apply, "sysctl_keep_interfaces", name, "ipv4", "forwarding", NULL);
    } else if (name_among(path, spreading)) {
        recipe_line(apply, "sysctl_keep_interfaces", name, text_starts(path, "net/ipv4") ? "ipv4" : "ipv6",
                    strrchr(path, '/') + 1, NULL);
    } else if (text_equal(path, "net/ipv4/tcp_congestion_control")) {
        recipe_line(apply, "files_keep", name, "/proc/sys/net/ipv4/tcp_allowed_congestion_control", NULL);
    }
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (text_equal(path, pairs[i][0]) || text_equal(path, pairs[i][1])) {
            buffer_printf(apply, "sysctl_save_pair %s %s %s &&\n", shell_quote(recipe->arena, name), pairs[i][0],
                          pairs[i][1]);
            return "unsaved";
        }
    }
    return "set";
}

static void expand(struct recipe *recipe, const struct node *node)
{
    struct arena *arena = recipe->arena;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        const char *path = path_of(arena, item->key);
        if (!recipe_check_name(recipe, item, "._-/@:", "a sysctl") || !recipe_check_line(recipe, item) ||
            !can_be_undone(recipe, item, path))
            continue;
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .near = values_near,
                                                               .host_wide = is_host_wide(path),
                                                               .insecure = is_insecure(path, item->text),
                                                               .cuts_ssh = name_among(path, cutting)});
        const char *mode = save_coupled(recipe, name, path);
        recipe_gather(recipe, "files_add", name, arena_printf(arena, "/proc/sys/%s", path), item->text, mode, NULL);
        recipe_declare(recipe, TUNING_SYSCTL, item->key, item->text);
        recipe_line(&recipe->plain, "sysctl -w", arena_printf(arena, "%s=%s", item->key, item->text), NULL);
    }
}

static const struct schema value = {.type = SCHEMA_TEXT, .help = "The value; a vector is one string."};

const struct tuning_kind sysctl_kind = {
    .row = {.name = "sysctl",
            .type = SCHEMA_NAMED,
            .each = &value,
            .help = "Kernel parameters under /proc/sys, by name."},
    .scope = "network namespace for most of net.*, else host",
    .needs = "`allow: [insecure]` to lower a protection",
    .risk = "a few can cut SSH; one-way knobs are refused",
    .example = "sysctl: {net.core.somaxconn: 2048, net.ipv4.tcp_rmem: 4096 131072 6291456}",
    .library = "remote/tunings/kinds/sysctl.sh",
    .expand = expand,
};
