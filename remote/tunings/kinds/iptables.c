#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

static const struct {
    const char *name, *chains;
} tables[] = {
    {"filter", "INPUT FORWARD OUTPUT"},
    {"nat", "PREROUTING INPUT OUTPUT POSTROUTING"},
    {"mangle", "PREROUTING INPUT FORWARD OUTPUT POSTROUTING"},
    {"raw", "PREROUTING OUTPUT"},
    {"security", "INPUT FORWARD OUTPUT"},
};

/* A chain's line ends in its counters, which are no part of the setting. */
static const char *summarise(struct arena *arena, const char *listing)
{
    struct buffer kept = {0};
    size_t chains = 0, rules = 0;
    for (char **line = text_split(arena, listing, "\n", NULL); *line; line++) {
        chains += **line == ':';
        rules += **line == '-';
        if (**line == ':' || **line == '-')
            buffer_add(&kept, *line, **line == ':' ? strcspn(*line, "[") : strlen(*line));
    }
    const char *text = buffer_finish(&kept, arena);
    return *listing == '*' ? values_rule_summary(arena, chains, rules, text) : "absent";
}

/* The input of iptables-restore. Each built-in chain is declared, as only that puts its hook in place. NODE may be a
 * table as iptables-save prints it, but only this one. */
static const char *restore_text(struct recipe *recipe, const struct node *node, const char *chains)
{
    struct arena *arena = recipe->arena;
    struct buffer text = {0}, lines = {0};
    buffer_add_char(&lines, '\n');
    for (char **each = text_split(arena, text_equal(node->text, "empty") ? "" : node->text, "\r\n", NULL); *each;
         each++) {
        const char *line = text_trim(*each);
        if (*line && strchr(":-[", *line))
            buffer_printf(&lines, "%s\n", line);
        else if (*line && *line != '#' && !text_equal(line, "COMMIT") &&
                 !(*line == '*' && text_equal(line + 1, node->key)))
            recipe_refuse(recipe, node,
                          "'%s' is no chain or rule of the table %s; write lines as iptables-save does, such as "
                          "'-A INPUT -p tcp --dport 23 -j DROP'",
                          line, node->key);
    }
    buffer_printf(&text, "*%s", node->key);
    for (char **chain = text_split(arena, chains, " ", NULL); *chain; chain++)
        if (!strstr(lines.data, arena_printf(arena, "\n:%s ", *chain)))
            buffer_printf(&text, "\n:%s ACCEPT [0:0]", *chain);
    buffer_printf(&text, "%sCOMMIT", buffer_finish(&lines, arena));
    return buffer_finish(&text, arena);
}

static void add_tables(struct recipe *recipe, const struct node *node, const char *prefix, const char *program)
{
    struct arena *arena = recipe->arena;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct node *item = node_get(node, tables[i].name);
        if (!item)
            continue;
        bool absent = text_equal(item->text, "absent");
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = arena_printf(arena, "%s%s", prefix, item->key),
                                                               .wanted = absent ? "absent" : "loaded",
                                                               .digest = summarise,
                                                               .matches = values_present,
                                                               .cuts_ssh = true,
                                                               .indirect = true});
        const char *text = absent ? "" : restore_text(recipe, item, tables[i].chains);
        recipe_line(&recipe->apply, "iptables_apply", name, program, item->key, text, NULL);
        recipe_line(&recipe->read, "iptables_read", name, program, item->key, NULL);
        if (absent)
            buffer_printf(&recipe->plain,
                          "if %s-save | grep -x '[*]%s' >/dev/null; then\n"
                          "    printf '*%s\\nCOMMIT\\n' | %s-restore\n"
                          "    if %s -V | grep -qv nf_tables; then rmmod %.*s_%s; fi\n"
                          "fi\n",
                          program, item->key, item->key, program, program, (int)strcspn(program, "s"), program,
                          item->key);
        else
            buffer_printf(&recipe->plain, "printf '%%s\\n' %s | %s-restore\n", shell_quote(arena, text), program);
    }
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "iptables-save");
    const char *backend = node_text(node, "backend", NULL);
    const char *ending = recipe->context = backend ? arena_printf(recipe->arena, "-%s", backend) : "";
    add_tables(recipe, node, "", arena_printf(recipe->arena, "iptables%s", ending));
    add_tables(recipe, node_get(node, "ipv6"), "ipv6.", arena_printf(recipe->arena, "ip6tables%s", ending));
}

#define TABLE_ROW(table)                                                                    \
    {                                                                                       \
        .name = (table), .type = SCHEMA_TEXT,                                               \
        .help = "The table's lines, as iptables-save prints them; or `empty`, or `absent`." \
    }
#define TABLE_ROWS TABLE_ROW("filter"), TABLE_ROW("nat"), TABLE_ROW("mangle"), TABLE_ROW("raw"), TABLE_ROW("security")

static const char *const backends[] = {"legacy", "nft", NULL};
static const struct schema ipv6_rows[] = {TABLE_ROWS, {0}};
static const struct schema rows[] = {
    TABLE_ROWS,
    {.name = "ipv6", .type = SCHEMA_MAP, .rows = ipv6_rows, .help = "The same tables, for ip6tables."},
    {.name = "backend",
     .type = SCHEMA_CHOICE,
     .choices = backends,
     .help = "Which iptables to use.",
     .fallback = "the host's"},
    {0},
};

const struct tuning_kind iptables_kind = {
    .row = {.name = "iptables",
            .type = SCHEMA_MAP,
            .rows = rows,
            .help = "Whole iptables tables. An empty one still has its hooks."},
    .scope = "network namespace; host for a new legacy table",
    .needs = "iptables; `allow: [insecure]` to replace or remove rules of the host's own",
    .risk = "can cut SSH",
    .example = "iptables:\n  nat: empty\n  filter: |\n    -A INPUT -p tcp --dport 23 -j DROP",
    .library = "remote/tunings/kinds/iptables.sh",
    .stays = true,
    .expand = expand,
};
