#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"
#include "remote/tunings/values.h"

static const char *const families[] = {"inet", "ip", "ip6", "arp", "bridge", "netdev", NULL};

struct table {
    const char *family, *name;
    const char *body; /* what stands between its braces */
};

static const char *summarise(struct arena *arena, const char *listing)
{
    size_t chains = 0, rules = 0;
    bool in_chain = false;
    for (char **line = text_split(arena, listing, "\n", NULL); *line; line++) {
        if (text_starts(*line, "\t\t")) {
            rules += in_chain && !text_starts(*line, "\t\ttype ") && !text_starts(*line, "\t\t\t");
        } else {
            in_chain = text_starts(*line, "\tchain ");
            chains += in_chain;
        }
    }
    return text_starts(listing, "table ") ? values_rule_summary(arena, chains, rules, listing) : "absent";
}

/* Where the braces that are open at TEXT close, or its end; NULL if some that it opens stay open. */
static const char *closing_brace(const char *text)
{
    size_t depth = 0;
    for (; *text && (depth || *text != '}'); text++) {
        if (*text == '{')
            depth++;
        else if (*text == '}')
            depth--;
        else if (*text == '#')
            text = strchrnul(text, '\n') - 1;
        else if (*text == '"' && !(text = strchr(text + 1, '"')))
            return NULL;
    }
    return depth ? NULL : text;
}

static const char *skip_blanks(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text = strchrnul(text, '\n');
    return text;
}

/* "NAME" or "FAMILY NAME". Leaves the family as it is in the first case. */
static bool parse_title(const char *title, struct table *table, struct arena *arena)
{
    size_t count;
    char **words = text_split(arena, title, " \t\r\n", &count);
    if (count == 0 || count > 2 || (count == 2 && !name_among(words[0], families)))
        return false;
    table->family = count == 2 ? words[0] : table->family;
    table->name = words[count - 1];
    static const char *const good[] = {"[A-Za-z_]*", NULL}, *const bad[] = {"*[!A-Za-z0-9_.-]*", NULL};
    return name_among(table->name, good) && !name_among(table->name, bad);
}

/* The text may be a whole table, as `nft list` prints it. Nothing may stand outside it, as that would not be undone. */
static bool parse_table(struct recipe *recipe, const struct node *node, struct table *table)
{
    struct arena *arena = recipe->arena;
    *table = (struct table){.body = node->text};
    if (strpbrk(node->key, "\t\r\n") || !parse_title(node->key, table, arena)) {
        recipe_refuse(recipe, node, "'%s' is not the name of a table; write NAME, or FAMILY NAME as in 'ip nat'",
                      node->key);
        return false;
    }
    const char *start = skip_blanks(node->text), *open = strchr(start, '{');
    bool whole = text_starts(start, "table ") && open;
    if (whole) {
        struct table own = {.family = "ip"};
        start += strlen("table ");
        if (!parse_title(arena_copy(arena, start, (size_t)(open - start)), &own, arena) ||
            !text_equal(own.name, table->name) || (table->family && !text_equal(own.family, table->family))) {
            recipe_refuse(recipe, node, "the text is of another table than '%s'; give both the same name", node->key);
            return false;
        }
        table->family = own.family;
        table->body = open + 1;
    }
    const char *end = closing_brace(table->body);
    if (!end || (whole ? !*end || *skip_blanks(end + 1) : *end)) {
        recipe_refuse(recipe, node,
                      "the braces or quotes of '%s' do not pair up within one table; give each table a key of its own",
                      node->key);
        return false;
    }
    table->body = arena_copy(arena, table->body, (size_t)(end - table->body));
    table->family = table->family ? table->family : "inet";
    return true;
}

/* nft takes no carriage returns. */
static const char *without_returns(struct arena *arena, const char *text)
{
    char *copy = arena_text(arena, text);
    for (char *at = copy; (at = strchr(at, '\r'));)
        *at = ' ';
    return copy;
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "nft");
    struct arena *arena = recipe->arena;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        struct table table;
        if (!parse_table(recipe, item, &table))
            continue;
        bool absent = text_equal(item->text, "absent");
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .wanted = absent ? "absent" : "loaded",
                                                               .digest = summarise,
                                                               .matches = values_present,
                                                               .cuts_ssh = true,
                                                               .indirect = true});
        const char *title = arena_printf(arena, "%s %s", table.family, table.name);
        /* nft -f appends, so the table is made if need be, and dropped. All on one line, so that nft's errors give
         * the line numbers of the user's text. */
        const char *text = arena_printf(arena, "add table %s; delete table %s", title, title);
        if (!absent)
            text = arena_printf(arena, "%s; table %s { %s\n}", text, title,
                                text_equal(item->text, "empty") ? "" : without_returns(arena, table.body));
        /* Rules fill some sets by themselves, and that is no tampering. */
        bool fills = strstr(text, "dynamic") || strstr(text, "meter ") || strstr(text, "timeout") ||
                     strstr(text, "add @") || strstr(text, "update @");
        recipe_line(&recipe->apply, "nftables_apply", name, title, text, NULL);
        recipe_line(&recipe->read, "nftables_read", name, title, fills ? "-st" : "-s", NULL);
        recipe_declare(recipe, TUNING_NFTABLES, title, text);
        buffer_printf(&recipe->plain, "printf '%%s\\n' %s | nft -f -\n", shell_quote(arena, text));
    }
}

static const struct schema table_text = {.type = SCHEMA_TEXT,
                                         .help = "The table's chains, as nft reads them; or `empty`, or `absent`."};

const struct tuning_kind nftables_kind = {
    .row = {.name = "nftables",
            .type = SCHEMA_NAMED,
            .each = &table_text,
            .help = "Whole nftables tables, by NAME (in the family inet) or FAMILY NAME."},
    .scope = "network namespace",
    .needs = "nft; `allow: [insecure]` to replace or remove a table of the host's own",
    .risk = "can cut SSH",
    .example = "nftables:\n  guard: |\n    chain input {\n      type filter hook input priority 0\n"
               "      tcp dport 23 drop\n    }",
    .library = "remote/tunings/kinds/nftables.sh",
    .stays = true,
    .expand = expand,
};
