#include "experiments/validate/services.h"

#include "base/text.h"
#include "experiments/roles/host_tunings.h"
#include "experiments/trial/hooks.h"
#include "remote/testbeds/testbed.h"

struct gathering {
    struct services services;
    struct problems *problems;
};

static void keep(struct node *map, const struct node *service, struct arena *arena)
{
    if (!node_get(map, service->key))
        node_add(arena, map, service->key, node_copy(arena, service));
}

static bool gather_variant(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell, (void)err;
    struct gathering *self = context;
    struct arena arena = {0};
    struct roles roles = roles_of(settings, 1, &arena);
    for (const struct role *role = roles.items; role_is_named_service(role); role++) {
        keep(self->services.all, role->program, self->problems->arena);
        if (text_equal(role->host, role->name))
            keep(self->services.with_host, role->program, self->problems->arena);
        const struct node *first = node_get(node_get(self->services.all, role->name), "setup");
        if (!node_equal(first, role->setup))
            problems_add(self->problems, (role->setup ? role->setup : first)->key_place,
                         "'setup' is done once for each host, so it cannot differ between cells; give all of it where "
                         "the service '%s' is declared",
                         role->name);
    }
    arena_release(&arena);
    return true;
}

struct services services_gather(const struct plan *plan, struct problems *problems)
{
    struct gathering self = {{node_new(problems->arena, NODE_MAP, (struct place){0}),
                              node_new(problems->arena, NODE_MAP, (struct place){0})},
                             problems};
    if (node_get(plan->matrix->base, "services") || matrix_factors_of(plan->matrix, "services"))
        plan_each_variant(plan, roles_factors(plan->matrix, ROLE_PLACE), gather_variant, &self, &(struct error){0});
    return self.services;
}

/* One cell on one test bed. */
struct placement {
    const struct matrix *matrix;
    const struct node *settings;
    const struct roles *roles;
    const struct services *services;
    struct problems *problems;
    struct arena arena;
};

static void refuse_host(struct placement *self, const struct node *host)
{
    struct spelling spelling = {.typed = host->text};
    for (size_t i = 0; i < self->roles->count && !testbed_client_number(host->text); i++)
        spelling_offer(&spelling, self->roles->items[i].name);
    problems_add(self->problems, host->place, "there is no host '%s'%s", host->text,
                 spelling.best
                     ? spelling_hint(&spelling, &self->arena)
                     : arena_printf(&self->arena, "; name one of: %s", roles_names(self->roles, &self->arena)));
}

static void check_host(struct placement *self, const struct role *service)
{
    const struct node *host = node_get(service->program, "host");
    if (!host)
        return;
    size_t client = testbed_client_number(host->text);
    const struct role *owner = roles_find(self->roles, service->host);
    if (roles_find(self->roles, client ? testbed_client_name(&self->arena, client) : host->text)) {
        if (owner && !text_equal(node_text(owner->program, "host", owner->name), owner->name) &&
            role_is_named_service(owner))
            problems_add(self->problems, host->place,
                         "the services' 'host' keys lead in a circle; remove that of the one that has the host");
    } else if (node_get(self->services->all, host->text)) {
        problems_add(
            self->problems, host->place,
            "a planned cell has '%s' but not the service '%s', whose host it shares; remove or move both together",
            service->name, host->text);
    } else {
        refuse_host(self, host);
    }
}

/* A patch for a service that is not there would otherwise start a perfexp-server under its name. */
static void check_declared(struct placement *self, const struct role *service)
{
    const struct node *declared = node_get(self->matrix->base, "services"), *own = service->program;
    if (node_get(declared, service->name) || node_get(own, "command") || node_get(own, "options") ||
        node_get(own, "port"))
        return;
    struct spelling spelling = {.typed = service->name};
    for (size_t i = 0; i < node_count(declared); i++)
        spelling_offer(&spelling, declared->items[i]->key);
    problems_add(self->problems, own->key_place, "this patches the service '%s', which a planned cell does not have%s",
                 service->name,
                 spelling.best ? spelling_hint(&spelling, &self->arena)
                               : "; give it a 'command' or a 'port', or say which factor this one `requires`");
}

static bool is_secret(const struct matrix *matrix, const char *name)
{
    for (size_t i = 0; i < matrix->secret_count; i++)
        if (text_equal(matrix->secrets[i], name))
            return true;
    return false;
}

static void check_variable(struct placement *self, const struct role *service, const char *ending)
{
    const char *name = role_variable(service, ending, &self->arena);
    const struct node *set = node_get(node_get(self->settings, "env"), name);
    bool taken = is_secret(self->matrix, name) ||
                 node_get(matrix_variables(self->matrix, &(struct cell){{0}}, &self->arena), name);
    for (const struct role *other = self->roles->items; role_is_named_service(other); other++) {
        set = set ? set : node_get(other->env, name);
        taken |= other < service && text_equal(role_variable(other, ending, &self->arena), name);
    }
    if (set)
        problems_add(self->problems, set->key_place,
                     "perfexp sets the variable '%s' itself, for %s; choose another name", name, service->title);
    if (taken)
        problems_add(self->problems, service->program->key_place,
                     "the variable '%s' of %s is taken; give the service another name", name, service->title);
}

static void check_service(struct placement *self, const struct role *service)
{
    check_declared(self, service);
    check_host(self, service);
    check_variable(self, service, "_ADDR");
    check_variable(self, service, "_PORT");
    for (size_t i = 0; i < node_count(service->env); i++)
        if (is_secret(self->matrix, service->env->items[i]->key))
            problems_add(self->problems, service->env->items[i]->key_place,
                         "'%s' is a secret, so its value comes from perfexp's own environment; remove it from 'env'",
                         service->env->items[i]->key);
}

/* A comes before B, so it is one of `services` if both listen. */
static void check_neighbours(struct placement *self, const struct role *a, const struct role *b)
{
    host_tunings_check(a, b, self->problems);
    if (b->client || !b->runs || a->port != b->port)
        return;
    const struct node *port = node_get(role_is_named_service(b) ? b->program : a->program, "port");
    problems_add(self->problems, port ? port->place : (role_is_named_service(b) ? b : a)->program->key_place,
                 "%s and %s share a host, and both listen on port %d; give one another 'port'", a->title, b->title,
                 a->port);
}

/* A hook for a service that only other cells have is not run in this one. */
static void check_hook(struct placement *self, const struct node *hook)
{
    const struct node *host = node_get(hook, "host");
    bool known = host && node_get(self->services->all, host->text);
    for (size_t i = 0; i < self->roles->count; i++)
        known |= hook_runs_on(hook, &self->roles->items[i]);
    if (host && !known)
        refuse_host(self, host);
}

void services_check_cell(const struct matrix *matrix, const struct node *settings, const struct roles *roles,
                         const struct services *services, const struct node *testbed, struct problems *problems)
{
    struct placement self = {matrix, settings, roles, services, .problems = problems};
    for (const struct role *b = roles->items; b < roles->items + roles->count; b++) {
        if (role_is_named_service(b))
            check_service(&self, b);
        for (const struct role *a = roles->items; a < b && !a->client; a++)
            if (testbed_same_host(testbed, a->host, b->host))
                check_neighbours(&self, a, b);
    }
    const struct node *hooks = node_get(settings, "hooks");
    for (size_t point = 0; point < node_count(hooks); point++)
        for (size_t i = 0; i < hooks->items[point]->count; i++)
            check_hook(&self, hooks->items[point]->items[i]);
    arena_release(&self.arena);
}
