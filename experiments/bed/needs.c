#include "experiments/bed/needs.h"

#include "remote/tunings/tuning.h"

static void add_for_cell(const struct matrix *matrix, const struct cell *cell, const char *name, size_t clients,
                         struct names *programs)
{
    struct arena arena = {0};
    const struct node *settings = matrix_resolve(matrix, cell, &arena);
    struct roles roles = roles_of(settings, clients, &arena);
    const struct role *role = roles_find(&roles, name);
    bool compiles = role && role->own_program;
    for (size_t i = 0; role && role->client == 1 && i < roles.service_count; i++)
        compiles |= role_is_probed(&roles.items[i]);
    if (compiles)
        names_add(programs, "cc");
    if (compiles && (role->client ? roles_use_tls(&roles, settings) : role->speaks_tls))
        names_add(programs, "openssl/ssl.h");
    if (role)
        tuning_programs(role->tune, programs);
    arena_release(&arena);
}

void needs_of_role(const struct matrix *matrix, const char *name, size_t clients, struct names *programs)
{
    add_for_cell(matrix, &(struct cell){{0}}, name, clients, programs);
    for (size_t i = 0; i < matrix->factor_count; i++) {
        for (size_t level = 1; level < matrix->factors[i].level_count; level++) {
            struct cell cell = {{0}};
            cell.levels[i] = (uint16_t)level;
            add_for_cell(matrix, &cell, name, clients, programs);
        }
    }
}
