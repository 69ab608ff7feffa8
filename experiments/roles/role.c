#include "experiments/roles/role.h"

#include <string.h>

#include "base/text.h"
#include "remote/testbeds/testbed.h"

enum {
    DEFAULT_PORT = 8080
};

static bool is_other_software(const struct node *build)
{
    return node_get(build, "source") || node_get(build, "command");
}

static bool command_names(const struct node *program, const char *name)
{
    return strstr(node_text(program, "command", ""), name) != NULL;
}

static bool tool_is_own(const struct node *load)
{
    return !node_get(load, "command") && text_equal(node_text(load, "tool", "perfexp-load"), "perfexp-load");
}

/* Whether `build` is the load's: the way to measure a program that is no server. */
static bool load_takes_build(const struct node *settings)
{
    const struct node *load = node_get(settings, "load");
    return node_text(settings, "server", NULL) && is_other_software(node_get(settings, "build")) &&
           !node_get(load, "build") && !tool_is_own(load);
}

/* PROGRAM is `none`, or holds the keys of `server`. REST holds those of the role's other sections. */
static struct role service_role(const char *name, const struct node *program, const struct node *rest)
{
    struct role role = {
        .name = name,
        .host = name,
        .port = (int)node_integer(program, "port", DEFAULT_PORT),
        .runs = !program || program->type == NODE_MAP,
        .program = program,
        .build = node_get(rest, "build"),
        .tune = node_get(rest, "tune"),
        .files = node_get(rest, "files"),
        .setup = node_get(rest, "setup"),
    };
    if (role_is_perfexp_server(&role) || command_names(program, "perfexp-server"))
        role.own_program = "server";
    return role;
}

struct role role_of_server(const struct node *settings)
{
    struct role role = service_role("server", node_get(settings, "server"), settings);
    role.title = "the server";
    role.key = "server";
    if (load_takes_build(settings))
        role.build = NULL;
    return role;
}

static struct role client_role(const struct node *settings, size_t number, struct arena *arena)
{
    const struct node *load = node_get(settings, "load");
    const char *name = testbed_client_name(arena, number);
    return (struct role){
        .name = name,
        .title = "the load",
        .host = name,
        .client = number,
        .runs = true,
        .key = "load",
        .program = load,
        .build = node_get(load_takes_build(settings) ? settings : load, "build"),
        .tune = node_get(settings, "tune_client"),
        .files = node_get(settings, "files_client"),
        .setup = node_get(settings, "setup_client"),
        .own_program = tool_is_own(load) || command_names(load, "perfexp-load") ? "load" : NULL,
    };
}

struct roles roles_of(const struct node *settings, size_t clients, struct arena *arena)
{
    struct roles roles = {0};
    *ARENA_PUSH(arena, roles.items, roles.count) = role_of_server(settings);
    roles.service_count = roles.count;
    for (size_t number = 1; number == 1 || number <= clients; number++)
        *ARENA_PUSH(arena, roles.items, roles.count) = client_role(settings, number, arena);
    return roles;
}

const struct role *roles_find(const struct roles *roles, const char *name)
{
    for (size_t i = 0; i < roles->count; i++)
        if (text_equal(roles->items[i].name, name))
            return &roles->items[i];
    return NULL;
}

bool role_is_perfexp_server(const struct role *role)
{
    return role->runs && !role->client && !node_get(role->program, "command");
}

bool role_is_probed(const struct role *role)
{
    bool has_own_test = node_get(node_get(role->program, "ready"), "command");
    return role_is_perfexp_server(role) || (role->runs && !role->client && !has_own_test);
}

bool role_builds_other_software(const struct role *role)
{
    return is_other_software(role->build);
}

uint64_t roles_factors(const struct matrix *matrix, enum role_aspect aspect)
{
    static const char *const sections[][4] = {
        [ROLE_PROGRAM] = {"build", "server", "load"},
        [ROLE_TUNE] = {"tune", "tune_client"},
        [ROLE_FILES] = {"files", "files_client"},
    };
    uint64_t factors = 0;
    for (const char *const *section = sections[aspect]; *section; section++)
        factors |= matrix_factors_of(matrix, *section);
    return factors;
}

bool roles_only_tuned_by(const struct node *patch)
{
    return node_count(patch) == (size_t)(node_get(patch, "tune") != NULL) + (node_get(patch, "tune_client") != NULL);
}
