/* What a bed does once, before its first trial: setup, measuring the network, and builds. */
#include <math.h>

#include "experiments/bed/bed.h"
#include "experiments/bed/setup.h"
#include "experiments/load/load.h"

static const struct node *first_settings(struct bed *bed)
{
    struct cell first = plan_cell(bed->plan, 0);
    return matrix_resolve(bed->plan->matrix, &first, &bed->arena);
}

bool bed_set_up(struct bed *bed, struct error *err)
{
    const struct node *settings = first_settings(bed);
    struct roles roles = bed_roles(bed, settings, &bed->arena);
    double deadline_s = node_seconds(node_get(settings, "deadlines"), "build", 0);
    for (const struct role *role = roles.items; role < roles.items + roles.count; role++)
        if (!setup_host(bed_host_of(bed, role)->journal, role->setup, deadline_s, &bed->listener, err))
            return false;
    return true;
}

bool bed_measure_network(struct bed *bed, struct error *err)
{
    const struct node *settings = first_settings(bed);
    struct roles roles = bed_roles(bed, settings, &bed->arena);
    struct role server = role_of_server(settings);
    for (size_t i = roles.service_count; i < roles.count; i++) {
        struct host *client = bed_host_of(bed, &roles.items[i])->host;
        double seconds = NAN;
        /* With no server, the port need not be open. */
        if (client != bed->testbed.server && !testbed_round_trip(&bed->testbed, client, server.port, &seconds, err) &&
            (err->kind != ERROR_FAILED || server.runs))
            return false;
        struct facts facts = {0};
        if (isfinite(seconds))
            facts_add(&facts, &bed->arena, "round_trip_us", arena_printf(&bed->arena, "%.1f", seconds * 1e6));
        listener_facts(&bed->listener, client->name, &facts);
    }
    return true;
}

/* Keeps the first failure. */
static bool make_build(struct bed *bed, const struct deployment *deployment, const struct role *role,
                       const char *cell_name, const struct build **build, const char **failure, struct error *err)
{
    struct build_request request = {role, deployment->journal, cell_name, deployment_deadline_s(deployment, "build"),
                                    &bed->listener};
    if (!builder_make(bed->builder, &request, build, err))
        return false;
    if (*build && !*failure)
        *failure = (*build)->failure;
    return true;
}

bool bed_deploy(struct bed *bed, const struct cell *cell, const struct node *settings, struct arena *arena,
                struct deployments *deployments, const char **failure, struct error *err)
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
        items[i] = (struct deployment){
            .role = role,
            .host = held->host,
            .journal = held->journal,
            .trial_folder = held->trial_folder,
            .files_folder = arena_printf(arena, "%s/files-%s", held->folder, role->name),
            .deadlines = node_get(settings, "deadlines"),
        };
        if (!make_build(bed, &items[i], role, name, &items[i].build, failure, err))
            return false;
        probed |= role_is_probed(role);
    }
    struct role probe = build_probe_role(clients->role);
    return !probed || make_build(bed, clients, &probe, name, &deployments->probe, failure, err);
}

bool bed_prepare_cell(struct bed *bed, const struct cell *cell, const char **failure, struct error *err)
{
    struct arena arena = {0};
    struct deployments all;
    bool ok = bed_deploy(bed, cell, matrix_resolve(bed->plan->matrix, cell, &arena), &arena, &all, failure, err);
    for (const struct deployment *client = all.clients; ok && client < all.clients + all.client_count; client++)
        ok = (client->build && client->build->failure) || load_find_tool(client, err);
    arena_release(&arena);
    return ok;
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
