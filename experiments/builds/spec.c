#include "experiments/builds/spec.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "experiments/builds/source.h"

static void check_sees_no_factor(const struct node *node, struct problems *problems)
{
    for (const char *at = node->text; (at = strstr(at, "FACTOR_")); at++) {
        bool whole_name = at == node->text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        if (whole_name)
            problems_add(problems, node->place,
                         "a build cannot see FACTOR_* variables, as cells share it; have each level set what differs "
                         "in the build's `env` or `cflags`");
    }
}

static void check_variables(const struct node *env, struct problems *problems)
{
    static const char *const own[][2] = {{"CC", "cc"}, {"CFLAGS", "cflags"}, {"LDFLAGS", "ldflags"}};
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    for (size_t i = 0; i < env->count; i++) {
        const char *name = env->items[i]->key;
        struct place place = env->items[i]->key_place;
        if (!*name || isdigit((unsigned char)*name) || name[strspn(name, letters)])
            problems_add(problems, place, "'%s' cannot name a variable; use letters, digits and _", name);
        if (text_equal(name, "BUILD_DIR"))
            problems_add(problems, place, "perfexp sets BUILD_DIR itself; choose another name");
        for (size_t j = 0; j < COUNT_OF(own); j++)
            if (text_equal(name, own[j][0]))
                problems_add(problems, place, "%s comes from the build's '%s'; set that key", name, own[j][1]);
    }
}

static const struct schema build_text = {.type = SCHEMA_TEXT, .check = check_sees_no_factor};

static const struct schema build_rows[] = {
    {"cc", SCHEMA_TEXT, "The compiler, as $CC; it may be several words.", "cc", .check = check_sees_no_factor},
    {"cflags", SCHEMA_LIST, "The words of $CFLAGS; for perfexp's own programs, they follow -O2.", .each = &build_text},
    {"ldflags", SCHEMA_LIST, "The words of $LDFLAGS.", .each = &build_text},
    {"env", SCHEMA_NAMED, "More variables for the build and its check.", .each = &build_text, .check = check_variables},
    {"source", SCHEMA_EITHER, "Other software: a folder, {url, sha256} or {git, ref}.", .rows = source_forms},
    {"command", SCHEMA_TEXT, "What builds it, in a fresh copy of the source.", .check = check_sees_no_factor},
    {"check", SCHEMA_TEXT, "A command that must pass, once, before the build is measured.",
     .check = check_sees_no_factor},
    {"layouts", SCHEMA_INTEGER, "How many layouts of its code the rounds take in turn; a command sees $LAYOUT.", "1",
     .min = 1, .max = 100},
    {0},
};

const struct schema build_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"none", NULL}},
    {.type = SCHEMA_MAP, .rows = build_rows},
    {0},
};

static bool is_none(const struct node *section)
{
    return section && text_equal(section->text, "none");
}

static const char *flags_of(struct arena *arena, const char *first, const struct node *list)
{
    struct buffer flags = {0};
    buffer_add_text(&flags, first);
    for (size_t i = 0; i < node_count(list); i++)
        buffer_printf(&flags, "%s%s", flags.length ? " " : "", list->items[i]->text);
    return buffer_finish(&flags, arena);
}

struct build_spec build_spec_of(struct arena *arena, const struct role *role)
{
    const struct node *section = role->build;
    if (is_none(section))
        return (struct build_spec){0};
    bool other = role_builds_other_software(role);
    return (struct build_spec){
        .wanted = other || role->own_program,
        .own = other ? NULL : role->own_program,
        .without_tls = !other && text_equal(role->own_program, "server") && !role_may_speak_tls(role),
        .section = section,
        .source = node_get(section, "source"),
        .env = node_get(section, "env"),
        .command = node_text(section, "command", NULL),
        .check = node_text(section, "check", NULL),
        .cc = node_text(section, "cc", "cc"),
        .cflags = flags_of(arena, other ? "" : "-O2", node_get(section, "cflags")),
        .ldflags = flags_of(arena, "", node_get(section, "ldflags")),
        .layouts = (size_t)node_integer(section, "layouts", 1),
        .layout = node_get(section, "layouts") != NULL,
    };
}

size_t build_layouts(const struct role *role)
{
    struct arena arena = {0};
    struct build_spec spec = build_spec_of(&arena, role);
    arena_release(&arena);
    return spec.wanted ? spec.layouts : 0;
}

struct role build_probe_role(const struct role *client)
{
    struct role probe = *client;
    if (!client->own_program || is_none(client->build) || role_builds_other_software(client))
        probe.build = NULL;
    probe.own_program = "load";
    return probe;
}

const char *build_spec_text(struct arena *arena, const struct build_spec *spec)
{
    const char *const parts[] = {spec->own, spec->command, spec->check, spec->cc, spec->cflags, spec->ldflags};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        node_write(&text, &(struct node){.text = parts[i] ? parts[i] : ""}, true);
    if (node_count(spec->env))
        node_write(&text, spec->env, true);
    if (spec->without_tls)
        buffer_add_text(&text, " without TLS");
    if (spec->layout)
        buffer_printf(&text, " layout %zu", spec->layout);
    return buffer_finish(&text, arena);
}

const char *build_plan_key(struct arena *arena, const struct role *role)
{
    struct build_spec spec = build_spec_of(arena, role);
    if (!spec.wanted)
        return NULL;
    struct buffer key = {0};
    buffer_add_text(&key, build_spec_text(arena, &spec));
    node_write(&key, spec.source, true);
    buffer_printf(&key, " of %zu", spec.layouts);
    return buffer_finish(&key, arena);
}

static void check_section(const struct node *section, struct problems *problems)
{
    static const char *const for_a_command[] = {"cc", "cflags", "ldflags"};
    const struct node *source = node_get(section, "source"), *cc = node_get(section, "cc");
    const struct node *layouts = node_get(section, "layouts"), *variable = node_get(node_get(section, "env"), "LAYOUT");
    source_check(source, problems);
    if (layouts && variable)
        problems_add(problems, variable->key_place, "with 'layouts', perfexp sets LAYOUT itself; choose another name");
    if (layouts && source && !node_get(section, "command"))
        problems_add(problems, layouts->key_place,
                     "nothing is built, so there are no layouts; add a 'command' that uses $LAYOUT");
    if (cc && !cc->text[strspn(cc->text, " \t\n")])
        problems_add(problems, cc->place, "'cc' is empty; name a compiler, such as gcc");
    for (size_t i = 0; source && !node_get(section, "command") && i < COUNT_OF(for_a_command); i++)
        if (node_get(section, for_a_command[i]))
            problems_add(problems, node_get(section, for_a_command[i])->key_place,
                         "'%s' has no effect, as nothing compiles this source; add a 'command', such as make",
                         for_a_command[i]);
}

void build_check(const struct role *role, struct problems *problems)
{
    check_section(role->build, problems);
    if (role_is_perfexp_server(role) && is_none(role->build))
        problems_add(problems, role->build->place,
                     "perfexp-server has to be built; remove 'build: none', or start your own with %s.command",
                     role->key);
    if (role_is_perfexp_server(role) && role_builds_other_software(role))
        problems_add(problems, role->build->key_place,
                     "this builds other software, but nothing starts it; add %s.command%s", role->key,
                     text_equal(role->key, "server") ? ", or 'server: none' if load.command runs it" : "");
}
