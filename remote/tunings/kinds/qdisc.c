#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "remote/tunings/kind.h"

/* The units of tc, in bits a second, seconds and bytes. */
static const struct {
    const char *name;
    double scale;
} units[] = {
    {"", 1},        {"p", 1},       {"%", 1},       {"bit", 1},     {"kbit", 1e3},  {"mbit", 1e6}, {"gbit", 1e9},
    {"tbit", 1e12}, {"bps", 8},     {"kbps", 8e3},  {"mbps", 8e6},  {"gbps", 8e9},  {"s", 1},      {"sec", 1},
    {"ms", 1e-3},   {"msec", 1e-3}, {"us", 1e-6},   {"usec", 1e-6}, {"ns", 1e-9},   {"b", 1},      {"k", 0x1p10},
    {"kb", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},
};

static bool parse_quantity(const char *word, double *value)
{
    char *unit;
    if (!word || !isdigit((unsigned char)*word))
        return false;
    *value = strtod(word, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            *value *= units[i].scale;
            return true;
        }
    }
    return false;
}

/* The kind, and each option with a quantity that tc shows under the same name. Others it has at least accepted. */
static bool agree(const char *wanted, const char *observed, double tolerance)
{
    struct arena arena = {0};
    char **words = text_split(&arena, wanted, " \t", NULL), **shown = text_split(&arena, observed, " ", NULL);
    bool same = *words && text_equal(*words, *shown);
    for (size_t i = 1; same && words[i]; i++) {
        char **at = shown;
        double asked, got;
        while (*at && !text_equal(*at, words[i]))
            at++;
        if (*at && parse_quantity(words[i + 1], &asked) && parse_quantity(at[1], &got))
            same = fabs(got - asked) <= tolerance * asked;
    }
    arena_release(&arena);
    return same;
}

static bool matches(const char *wanted, const char *observed)
{
    return agree(wanted, observed, 1e-9);
}

/* Sizes are kept as times, in clock ticks, and tc prints few digits. */
static bool near(const char *wanted, const char *observed)
{
    return agree(wanted, observed, 0.1);
}

static const char *add(struct recipe *recipe, const struct node *node)
{
    static const char *const unfit[] = {"", "[!a-z]*", "*[!A-Za-z0-9_.%:/ -]*", NULL};
    if (name_among(node->text, unfit))
        recipe_refuse(recipe, node, "'%s' is not a qdisc; give its kind and options as for tc, such as 'fq limit 1000'",
                      node->text);
    recipe_add(recipe,
               (struct setting){.node = node, .name = node->key, .matches = matches, .near = near, .cuts_ssh = true});
    return node->text;
}

static void add_plain(struct buffer *out, const char *root, const char *children)
{
    buffer_add_text(out, "tc qdisc del dev \"$dev\" root 2>/dev/null || true\n");
    if (text_equal(children, "noqueue")) /* as qdisc_set_noqueue */
        buffer_add_text(out, "usual=$(sysctl -n net.core.default_qdisc) status=0\n"
                             "sysctl -qw net.core.default_qdisc=noqueue\n"
                             "tc qdisc replace dev \"$dev\" root handle 1: mq || status=$?\n"
                             "sysctl -qw \"net.core.default_qdisc=$usual\"\n"
                             "[ $status = 0 ]\n");
    else if (!text_equal(root, "default"))
        buffer_printf(out, "tc qdisc replace dev \"$dev\" root handle 1: %s\n", root);
    if (*children && !text_equal(children, "noqueue"))
        buffer_printf(out,
                      "for queue in /sys/class/net/\"$dev\"/queues/tx-*; do\n"
                      "    tc qdisc replace dev \"$dev\" parent \"1:$(printf %%x $((${queue##*-} + 1)))\" %s\ndone\n",
                      children);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "tc");
    const char *interface = recipe_interface(recipe, node);
    const struct node *root = node_get(node, "root"), *children = node_get(node, "children");
    if (children && !text_equal(node_text(node, "root", NULL), "mq"))
        recipe_refuse(recipe, children, "'children' are those of mq; add `root: mq`");
    if (!root)
        return;
    const char *root_text = add(recipe, root), *children_text = children ? add(recipe, children) : "";
    recipe_call(recipe, "qdisc", interface, root_text, children_text, NULL);
    add_plain(&recipe->plain, root_text, children_text);
}

static const struct schema rows[] = {
    RECIPE_INTERFACE_ROW,
    {.name = "root", .type = SCHEMA_TEXT, .help = "The root's kind and options, as for tc; or `default`."},
    {.name = "children",
     .type = SCHEMA_TEXT,
     .help = "Under `root: mq`, each queue's kind and options.",
     .fallback = "the sysctl net.core.default_qdisc"},
    {0},
};

const struct tuning_kind qdisc_kind = {
    .row = {.name = "qdisc", .type = SCHEMA_MAP, .rows = rows, .help = "An interface's queueing discipline."},
    .scope = "interface; host for `children: noqueue`",
    .needs = "tc, and an interface that has the kernel's default qdisc",
    .risk = "loss or shaping can cut SSH",
    .example = "qdisc: {root: mq, children: noqueue}",
    .library = "remote/tunings/kinds/qdisc.sh",
    .expand = expand,
};
