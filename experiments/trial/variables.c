#include "experiments/trial/variables.h"

#include "base/text.h"
#include "experiments/matrix/secrets.h"
#include "experiments/validate/service_rows.h"

enum {
    PORT,
    SERVER_ADDR,
    BUILD_DIR,
    FILES_DIR,
    TRIAL_DIR,
    ROUND,
    OWN_COUNT
};

static const char *const own_names[OWN_COUNT] = {"PORT", "SERVER_ADDR", "BUILD_DIR", "FILES_DIR", "TRIAL_DIR", "ROUND"};

void variables_add(struct arena *arena, struct trial_post *post, const char *name, const char *value)
{
    *ARENA_PUSH(arena, post->variables, post->variable_count) = (struct process_variable){name, value};
}

static void add_from_matrix(struct trial_post *post, const struct matrix *matrix, const struct cell *cell,
                            const struct node *settings, struct arena *arena)
{
    const struct node *mappings[] = {node_get(settings, "env"), matrix_variables(matrix, cell, arena)};
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        for (size_t j = 0; j < node_count(mappings[i]); j++)
            variables_add(arena, post, mappings[i]->items[j]->key, mappings[i]->items[j]->text);
    for (size_t i = 0; i < matrix->secret_count; i++)
        variables_add(arena, post, matrix->secrets[i], secrets_value(matrix, i));
}

void variables_fill(const struct trial *trial, struct trial_post *post)
{
    struct arena *arena = trial->arena;
    /* A client on the server's host, with no build of its own, can use the server's. */
    const struct trial_post *builder =
        post->build || post->post->host != trial->posts[0].post->host ? post : trial->posts;
    const char *values[OWN_COUNT] = {
        [PORT] = arena_printf(arena, "%d", server_port(trial->settings)),
        [SERVER_ADDR] = trial->station->testbed.server->address,
        [BUILD_DIR] = builder->build ? builder->build->folder : post->post->trial_folder,
        [FILES_DIR] = post->post->files_folder,
        [TRIAL_DIR] = post->post->trial_folder,
        [ROUND] = arena_printf(arena, "%zu", trial->order.round),
    };
    add_from_matrix(post, trial->station->request.plan->matrix, &trial->order.cell, trial->settings, arena);
    for (size_t i = 0; i < OWN_COUNT; i++)
        variables_add(arena, post, own_names[i], values[i]);
}

const char *variables_get(const struct trial_post *post, const char *name)
{
    for (size_t i = post->variable_count; i-- > 0;)
        if (text_equal(post->variables[i].name, name))
            return post->variables[i].value;
    return NULL;
}

const char **variables_names(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                             struct arena *arena)
{
    struct trial_post post = {0};
    add_from_matrix(&post, matrix, cell, settings, arena);
    const char **names = ARENA_NEW(arena, const char *, OWN_COUNT + post.variable_count + 1);
    for (size_t i = 0; i < OWN_COUNT; i++)
        names[i] = own_names[i];
    for (size_t i = 0; i < post.variable_count; i++)
        names[OWN_COUNT + i] = post.variables[i].name;
    return names;
}
