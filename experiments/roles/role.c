#include "experiments/roles/role.h"

#include <ctype.h>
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

static bool has_tls_option(const struct node *program)
{
    return node_switch(node_get(program, "options"), "tls", false);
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
        .user = node_text(node_get(program, "user"), "if_root", node_text(program, "user", NULL)),
        .user_if_root = node_get(node_get(program, "user"), "if_root") != NULL,
        .speaks_tls = has_tls_option(program) || node_get(node_get(program, "ready"), "https"),
        .runs = !program || program->type == NODE_MAP,
        .program = program,
        .container = node_get(program, "container"),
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
    const char *scheme = node_text(node_get(settings, "load"), "scheme", NULL);
    if (scheme)
        role.speaks_tls = text_equal(scheme, "https");
    if (load_takes_build(settings))
        role.build = NULL;
    return role;
}

/* Follows `host` from service to service. A circle ends at some service that has a `host` too. */
static const char *host_of_service(const struct node *services, const char *name)
{
    for (size_t hops = 0; hops < services->count; hops++)
        name = node_text(node_get(services, name), "host", name);
    return name;
}

static struct role named_service_role(const struct node *services, const struct node *service, struct arena *arena)
{
    struct role role = service_role(service->key, service, service);
    role.title = arena_printf(arena, "the service '%s'", role.name);
    role.key = arena_printf(arena, "services.%s", role.name);
    role.host = host_of_service(services, role.name);
    if (testbed_client_number(role.host))
        role.host = testbed_client_name(arena, testbed_client_number(role.host));
    role.env = node_get(service, "env");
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

const struct node *role_sets_variable(const struct role *role, const struct node *settings, const char *name)
{
    const struct node *secrets = node_get(settings, "secrets");
    for (size_t i = 0; i < node_count(secrets); i++)
        if (text_equal(secrets->items[i]->text, name))
            return secrets->items[i];
    return node_get(role->env, name) ? node_get(role->env, name) : node_get(node_get(settings, "env"), name);
}

bool roles_use_tls(const struct roles *roles, const struct node *settings)
{
    bool used = node_get(settings, "certificate") != NULL;
    for (size_t i = 0; i < roles->service_count; i++)
        used |= roles->items[i].speaks_tls;
    return used;
}

struct roles roles_of(const struct node *settings, size_t clients, struct arena *arena)
{
    struct roles roles = {0};
    const struct node *services = node_get(settings, "services");
    for (size_t i = 0; i < node_count(services); i++)
        *ARENA_PUSH(arena, roles.items, roles.count) = named_service_role(services, services->items[i], arena);
    *ARENA_PUSH(arena, roles.items, roles.count) = role_of_server(settings);
    roles.service_count = roles.count;
    for (size_t number = 1; number == 1 || number <= clients; number++)
        *ARENA_PUSH(arena, roles.items, roles.count) = client_role(settings, number, arena);
    bool tls = roles_use_tls(&roles, settings);
    for (struct role *role = roles.items; tls && role < roles.items + roles.count; role++)
        role->gets_certificate =
            !role_sets_variable(role, settings, "TLS_CERT") && !role_sets_variable(role, settings, "TLS_KEY");
    return roles;
}

const struct role *roles_find(const struct roles *roles, const char *name)
{
    for (size_t i = 0; i < roles->count; i++)
        if (text_equal(roles->items[i].name, name))
            return &roles->items[i];
    return NULL;
}

const char *roles_names(const struct roles *roles, struct arena *arena)
{
    struct buffer names = {0};
    for (size_t i = 0; i < roles->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", roles->items[i].name);
    return buffer_finish(&names, arena);
}

bool role_is_named_service(const struct role *role)
{
    return text_starts(role->key, "services.");
}

const char *role_variable(const struct role *role, const char *ending, struct arena *arena)
{
    char *name = arena_printf(arena, "%s%s", role->name, ending);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return name;
}

bool role_is_perfexp_server(const struct role *role)
{
    return role->runs && !role->client && !node_get(role->program, "command");
}

bool role_may_speak_tls(const struct role *role)
{
    return role->speaks_tls || has_tls_option(role->program) || command_names(role->program, "tls");
}

bool role_is_probed(const struct role *role)
{
    bool has_own_test = node_get(node_get(role->program, "ready"), "command");
    return role_is_perfexp_server(role) || role->speaks_tls || (role->runs && !role->client && !has_own_test);
}

bool role_builds_other_software(const struct role *role)
{
    return is_other_software(role->build);
}

/* Whether PATCH may add or remove a service, or sets one of the KEYS of one. */
static bool patches_services(const struct matrix *matrix, const struct node *patch, const char *const *keys)
{
    const struct node *services = node_get(patch, "services");
    bool may = services && services->tag != NODE_PLAIN;
    for (size_t i = 0; services && i < services->count; i++) {
        const struct node *service = services->items[i];
        may |= service->tag != NODE_PLAIN || !node_get(node_get(matrix->base, "services"), service->key);
        for (const char *const *key = keys; *key; key++)
            may |= node_get(service, *key) != NULL;
    }
    return may;
}

uint64_t roles_factors(const struct matrix *matrix, enum role_aspect aspect)
{
    static const struct {
        const char *sections[5], *service_keys[5];
    } aspects[] = {
        [ROLE_PROGRAM] = {{"build", "server", "load"}, {"build", "command", "ready", "host"}},
        [ROLE_FILES] = {{"files", "files_client", "load"}, {"files"}},
        [ROLE_PLACE] = {{NULL}, {"host", "port", "setup"}},
    };
    uint64_t factors = 0;
    for (const char *const *section = aspects[aspect].sections; *section; section++)
        factors |= matrix_factors_of(matrix, *section);
    for (size_t i = 0; i < matrix->factor_count; i++)
        for (size_t level = 0; level < matrix->factors[i].level_count; level++)
            if (patches_services(matrix, matrix->factors[i].levels[level].patch, aspects[aspect].service_keys))
                factors |= FACTOR_BIT(i);
    return factors;
}

bool roles_start_alike(const struct node *settings, const struct node *other)
{
    static const char *const sections[] = {"build", "server", "services", "files", "env", "hooks", "certificate"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!node_equal(node_get(settings, sections[i]), node_get(other, sections[i])))
            return false;
    return true;
}

static bool only_tunes(const struct node *services)
{
    bool only = services && services->tag == NODE_PLAIN;
    for (size_t i = 0; only && i < services->count; i++) {
        const struct node *service = services->items[i];
        only = service->tag == NODE_PLAIN && service->count == 1 && node_get(service, "tune");
    }
    return only;
}

bool roles_only_tuned_by(const struct node *patch)
{
    return node_count(patch) == (size_t)(node_get(patch, "tune") != NULL) + (node_get(patch, "tune_client") != NULL) +
                                    only_tunes(node_get(patch, "services"));
}
