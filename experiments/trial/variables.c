#include "experiments/trial/variables.h"

#include "experiments/builds/build.h"
#include "experiments/matrix/secrets.h"

struct variables variables_of_role(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                                   const struct role *role, struct arena *arena)
{
    static const char *const of_trial[] = {"SERVER_ADDR", "BUILD_DIR", "FILES_DIR", "TRIAL_DIR", "ROUND"};
    struct variables variables = {0};
    const struct node *mappings[] = {node_get(settings, "env"), matrix_variables(matrix, cell, arena)};
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        for (size_t j = 0; j < node_count(mappings[i]); j++)
            variables_set(arena, &variables, mappings[i]->items[j]->key, mappings[i]->items[j]->text);
    for (size_t i = 0; i < matrix->secret_count; i++)
        variables_set(arena, &variables, matrix->secrets[i], secrets_value(matrix, i));
    int port = role->client ? role_of_server(settings).port : role->port;
    variables_set(arena, &variables, "PORT", arena_printf(arena, "%d", port));
    for (size_t i = 0; i < COUNT_OF(of_trial); i++)
        variables_set(arena, &variables, of_trial[i], "");
    return variables;
}

void variables_fill(const struct matrix *matrix, const struct cell *cell, const struct node *settings, size_t round,
                    struct deployments *deployments, struct arena *arena)
{
    const struct deployment *server = deployments->server;
    for (struct deployment *each = deployments->items; each < deployments->items + deployments->count; each++) {
        /* A role on the server's host, with no build of its own, can use the server's. */
        const struct build *build = !each->build && each->host == server->host ? server->build : each->build;
        each->variables = variables_of_role(matrix, cell, settings, each->role, arena);
        variables_set(arena, &each->variables, "SERVER_ADDR", server->host->address);
        variables_set(arena, &each->variables, "BUILD_DIR", build ? build->folder : each->trial_folder);
        variables_set(arena, &each->variables, "FILES_DIR", each->files_folder);
        variables_set(arena, &each->variables, "TRIAL_DIR", each->trial_folder);
        variables_set(arena, &each->variables, "ROUND", arena_printf(arena, "%zu", round));
    }
}
