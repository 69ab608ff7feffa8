#include "experiments/trial/variables.h"

#include "experiments/bed/files.h"
#include "experiments/builds/build.h"
#include "experiments/matrix/secrets.h"

static void set_all(struct variables *variables, const struct node *mapping, struct arena *arena)
{
    for (size_t i = 0; i < node_count(mapping); i++)
        variables_set(arena, variables, mapping->items[i]->key, mapping->items[i]->text);
}

struct variables variables_of_role(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                                   const struct roles *roles, const struct role *role, struct arena *arena)
{
    static const char *const of_trial[] = {"BUILD_DIR", "FILES_DIR", "TRIAL_DIR", "ROUND"};
    struct variables variables = {0};
    /* These come first, since `env` may set CLIENT, CLIENTS and SERVER_PORT. */
    if (role->client) {
        variables_set(arena, &variables, "CLIENT", arena_printf(arena, "%zu", role->client));
        variables_set(arena, &variables, "CLIENTS", arena_printf(arena, "%zu", roles->count - roles->service_count));
    }
    for (const struct role *service = roles->items; service < roles->items + roles->service_count; service++) {
        variables_set(arena, &variables, role_variable(service, "_ADDR", arena), "");
        variables_set(arena, &variables, role_variable(service, "_PORT", arena),
                      arena_printf(arena, "%d", service->port));
    }
    set_all(&variables, node_get(settings, "env"), arena);
    set_all(&variables, role->env, arena);
    set_all(&variables, matrix_variables(matrix, cell, arena), arena);
    for (size_t i = 0; i < matrix->secret_count; i++)
        variables_set(arena, &variables, matrix->secrets[i], secrets_value(matrix, i));
    int port = role->client ? role_of_server(settings).port : role->port;
    variables_set(arena, &variables, "PORT", arena_printf(arena, "%d", port));
    for (size_t i = 0; i < COUNT_OF(of_trial); i++)
        variables_set(arena, &variables, of_trial[i], "");
    if (node_get(role->program, "data"))
        variables_set(arena, &variables, "DATA_DIR", "");
    if (role->gets_certificate) {
        variables_set(arena, &variables, "TLS_CERT", "");
        variables_set(arena, &variables, "TLS_KEY", "");
    }
    return variables;
}

void variables_fill(const struct matrix *matrix, const struct cell *cell, const struct node *settings, size_t round,
                    struct deployments *deployments, struct arena *arena)
{
    const struct deployment *server = deployments->server;
    struct roles roles = roles_of(settings, deployments->client_count, arena);
    for (struct deployment *each = deployments->items; each < deployments->items + deployments->count; each++) {
        /* A role on the server's host, with no build of its own, can use the server's. */
        const struct build *build = !each->build && each->host == server->host ? server->build : each->build;
        each->variables = variables_of_role(matrix, cell, settings, &roles, each->role, arena);
        for (const struct deployment *service = deployments->items; service <= server; service++)
            variables_set(arena, &each->variables, role_variable(service->role, "_ADDR", arena),
                          service->host->address);
        variables_set(arena, &each->variables, "BUILD_DIR", build ? build->folder : each->trial_folder);
        variables_set(arena, &each->variables, "FILES_DIR", each->files_folder);
        variables_set(arena, &each->variables, "TRIAL_DIR", each->trial_folder);
        if (node_get(each->role->program, "data"))
            variables_set(arena, &each->variables, "DATA_DIR",
                          arena_printf(arena, "%s/%s.data", each->trial_folder, each->role->name));
        variables_set(arena, &each->variables, "ROUND", arena_printf(arena, "%zu", round));
        if (each->role->gets_certificate) {
            variables_set(arena, &each->variables, "TLS_CERT", deployment_file(each, FILES_CERT, arena));
            variables_set(arena, &each->variables, "TLS_KEY", deployment_file(each, FILES_KEY, arena));
        }
    }
}
