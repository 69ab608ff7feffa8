/* What a bed does once, before its first trial: setup, measuring the network, and builds. */
#include <math.h>

#include "base/names.h"
#include "experiments/bed/bed.h"
#include "experiments/bed/full_disk.h"
#include "experiments/bed/needs.h"
#include "experiments/bed/setup.h"
#include "experiments/load/load.h"

/* For a step that is taken once for each role in each place, however many cells have it there. */
struct once {
    struct bed *bed;
    struct names done;
    bool (*step)(struct bed *bed, const struct role *role, const struct node *settings, struct error *err);
};

static bool step_in_variant(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell;
    struct once *once = context;
    struct arena arena = {0};
    struct roles roles = bed_roles(once->bed, settings, &arena);
    bool ok = true;
    for (const struct role *role = roles.items; ok && role < roles.items + roles.count; role++) {
        size_t known = once->done.count;
        if (names_add(&once->done, arena_printf(&arena, "%s %s %d", role->name, role->host, role->port)) == known)
            ok = once->step(once->bed, role, settings, err);
    }
    arena_release(&arena);
    return ok;
}

static bool once_for_each_role(struct once once, struct error *err)
{
    const struct plan *plan = once.bed->plan;
    once.done.arena = &once.bed->arena;
    return plan_each_variant(plan, roles_factors(plan->matrix, ROLE_PLACE), step_in_variant, &once, err) ||
           full_disk_explain(&once.bed->testbed, err);
}

static bool set_up(struct bed *bed, const struct role *role, const struct node *settings, struct error *err)
{
    double deadline_s = node_seconds(node_get(settings, "deadlines"), "build", 0);
    struct names programs = {.arena = &bed->arena};
    if (bed_host_of(bed, role)->host->traits.allow_install)
        needs_of_role(bed->plan->matrix, role->name, bed->testbed.client_count, &programs);
    return setup_host(bed_host_of(bed, role)->journal, role->setup, &programs, deadline_s, &bed->listener, err);
}

bool bed_set_up(struct bed *bed, struct error *err)
{
    return once_for_each_role((struct once){bed, .step = set_up}, err);
}

/* Adds the time to FACTS, unless that is NULL. */
static bool reach(struct bed *bed, struct host *from, const struct role *service, struct facts *facts,
                  struct error *err)
{
    const struct host *to = bed_host_of(bed, service)->host;
    double seconds = NAN;
    /* With no server, the port need not be open. */
    if (from != to && !testbed_round_trip(from, to, service->port, &seconds, err) &&
        (err->kind != ERROR_FAILED || service->runs))
        return false;
    if (facts && isfinite(seconds))
        facts_add(facts, &bed->arena, "round_trip_us", arena_printf(&bed->arena, "%.1f", seconds * 1e6));
    return true;
}

/* A client has to reach the server. A service is reached by the server, and by the first client, which probes it. */
static bool measure_network(struct bed *bed, const struct role *role, const struct node *settings, struct error *err)
{
    struct host *host = bed_host_of(bed, role)->host;
    struct role server = role_of_server(settings);
    struct facts facts = {0};
    if (role->client && !reach(bed, host, &server, &facts, err))
        return false;
    if (role_is_named_service(role) &&
        (!reach(bed, bed->testbed.server, role, text_equal(host->name, role->name) ? &facts : NULL, err) ||
         (role_is_probed(role) && !reach(bed, testbed_host(&bed->testbed, "client"), role, NULL, err))))
        return false;
    listener_facts(&bed->listener, host->name, &facts);
    return true;
}

bool bed_measure_network(struct bed *bed, struct error *err)
{
    return once_for_each_role((struct once){bed, .step = measure_network}, err);
}

/* Keeps the first failure. */
static bool make_build(struct bed *bed, const struct deployment *deployment, const struct role *role,
                       const char *cell_name, size_t round, const struct build **build, const char **failure,
                       struct error *err)
{
    struct build_request request = {
        role, deployment->journal, cell_name, deployment_deadline_s(deployment, "build"), &bed->listener, round};
    if (!builder_make(bed->builder, &request, build, err))
        return false;
    if (*build && !*failure)
        *failure = (*build)->failure;
    return true;
}

static bool add_own_files(struct bed *bed, struct role *role, const struct node *settings, struct arena *arena,
                          struct error *err)
{
    struct certificate certificate;
    if (role->gets_certificate &&
        !certificates_get(&bed->certificates, &bed->testbed, settings, &bed->arena, &certificate, err))
        return false;
    role->files = files_of_role(role, role->gets_certificate ? &certificate : NULL, arena);
    return true;
}

bool bed_deploy(struct bed *bed, const struct cell *cell, const struct node *settings, size_t round,
                struct arena *arena, struct deployments *deployments, const char **failure, struct error *err)
{
    struct roles roles = bed_roles(bed, settings, arena);
    struct deployment *items = ARENA_NEW(arena, struct deployment, roles.count), *clients = &items[roles.service_count];
    *deployments = (struct deployments){items,
                                        roles.count,
                                        roles.service_count,
                                        .server = clients - 1,
                                        .clients = clients,
                                        .client_count = roles.count - roles.service_count};
    const char *name = cell_name(bed->plan->matrix, cell, arena);
    bool probed = false;
    *failure = NULL;
    for (size_t i = 0; i < roles.count; i++) {
        const struct role *role = &roles.items[i];
        const struct bed_host *held = bed_host_of(bed, role);
        if (!held)
            return error_input(err, "%s needs the host '%s', which no planned cell has; add --set design=full", name,
                               role->host);
        items[i] = (struct deployment){
            .role = role,
            .host = held->host,
            .journal = held->journal,
            .trial_folder =
                role->user ? arena_printf(arena, "%s-%s", held->trial_folder, role->name) : held->trial_folder,
            .files_folder = arena_printf(arena, "%s/files-%s", held->folder, role->name),
            .deadlines = node_get(settings, "deadlines"),
        };
        if (!add_own_files(bed, &roles.items[i], settings, arena, err) ||
            !make_build(bed, &items[i], role, name, round, &items[i].build, failure, err))
            return false;
        probed |= role_is_probed(role);
    }
    struct role probe = build_probe_role(clients->role);
    return !probed || make_build(bed, clients, &probe, name, round, &deployments->probe, failure, err);
}

bool bed_prepare_cell(struct bed *bed, const struct cell *cell, const char **failure, struct error *err)
{
    struct arena arena = {0};
    struct deployments all;
    bool ok = bed_deploy(bed, cell, matrix_resolve(bed->plan->matrix, cell, &arena), 0, &arena, &all, failure, err);
    for (const struct deployment *client = all.clients; ok && client < all.clients + all.client_count; client++)
        ok = (client->build && client->build->failure) || load_find_tool(client, err);
    arena_release(&arena);
    return ok || full_disk_explain(&bed->testbed, err);
}

static bool prepare_variant(void *bed, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)settings;
    const char *failure;
    return bed_prepare_cell(bed, cell, &failure, err);
}

bool bed_prepare(struct bed *bed, const struct cell *cells, size_t count, struct error *err)
{
    bool ok = bed_set_up(bed, err) && bed_measure_network(bed, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = prepare_variant(bed, &cells[i], NULL, err);
    return ok && (count || plan_each_variant(bed->plan, roles_factors(bed->plan->matrix, ROLE_PROGRAM), prepare_variant,
                                             bed, err));
}
