#include <string.h>

#include "base/text.h"
#include "remote/tunings/kind.h"

static const char TASK_CAVEAT[] = "A rule for tasks holds only for processes that start after it is set.";

static void add_rule(struct recipe *recipe, const struct node *node)
{
    static const char *const shapes[] = {"never,[a-z]*", "always,[a-z]*", "[a-z]*,never*", "[a-z]*,always*", NULL};
    struct arena *arena = recipe->arena;
    if (!name_among(node->key, shapes) || strpbrk(node->key, "\t\r\n")) {
        recipe_refuse(recipe, node,
                      "'%s' is not an audit rule; write what follows -a in `auditctl -l`, such as 'never,task'",
                      node->key);
        return;
    }
    bool present = text_equal(node->text, "present");
    char **words = text_split(arena, node->key, " ", NULL);
    bool silences = strstr(words[0], "never") != NULL;
    const char *name = recipe_add(recipe, (struct setting){.node = node,
                                                           .name = arena_printf(arena, "rules.%s", node->key),
                                                           .cure = "write the rule as `auditctl -l` lists it",
                                                           .caveat = strstr(words[0], "task") ? TASK_CAVEAT : NULL,
                                                           .host_wide = true,
                                                           .insecure = silences == present});
    struct buffer quoted = {0};
    for (; *words; words++)
        buffer_printf(&quoted, " %s", shell_quote(arena, *words));
    /* The first rule that fits decides, so an exemption goes in front. */
    const char *add = silences ? "-A" : "-a", *rule = buffer_finish(&quoted, arena);
    recipe_call(recipe, "audit_rule", name, node->key, node->text, add, rule, NULL);
    /* auditctl refuses both to add a rule that is there and to delete one that is not. */
    buffer_printf(&recipe->plain, "auditctl -d%s >/dev/null 2>&1 || true\n", rule);
    if (present)
        buffer_printf(&recipe->plain, "auditctl %s%s\n", add, rule);
}

static void expand(struct recipe *recipe, const struct node *node)
{
    recipe_needs(recipe, "auditctl");
    const struct node *enabled = node_get(node, "enabled"), *rules = node_get(node, "rules");
    if (enabled) {
        bool on = node_switch(node, "enabled", true);
        const char *name = recipe_add(
            recipe,
            (struct setting){
                .node = enabled, .name = "enabled", .wanted = on ? "on" : "off", .host_wide = true, .insecure = !on});
        recipe_call(recipe, "audit_enabled", name, on ? "1" : "0", NULL);
        buffer_printf(&recipe->plain, "auditctl -e %d\n", on);
    }
    for (size_t i = 0; i < node_count(rules); i++)
        add_rule(recipe, rules->items[i]);
}

static const char *const states[] = {"present", "absent", NULL};
static const struct schema state = {.type = SCHEMA_CHOICE, .choices = states};
static const struct schema rows[] = {
    {.name = "enabled", .type = SCHEMA_SWITCH, .help = "Whether the kernel audits at all."},
    {.name = "rules",
     .type = SCHEMA_NAMED,
     .each = &state,
     .help = "Rules, by what follows -a in `auditctl -l`: present or absent."},
    {0},
};

const struct tuning_kind audit_kind = {
    .row = {.name = "audit", .type = SCHEMA_MAP, .rows = rows, .help = "The kernel's auditing of system calls."},
    .scope = "host",
    .needs = "auditctl; `allow: [insecure]` to audit less",
    .risk = "lowers security",
    .example = "audit: {enabled: on, rules: {\"never,task\": present}}",
    .library = "remote/tunings/kinds/audit.sh",
    .stays = true,
    .expand = expand,
};
