#include "experiments/roles/boots.h"

#include "experiments/roles/role.h"
#include "remote/tunings/tuning.h"

struct question {
    const struct testbed *testbed;
    const struct host *host;
};

static const char *describe_boots(const void *context, const struct node *settings, struct arena *arena)
{
    const struct question *asked = context;
    struct roles roles = roles_of(settings, asked->host ? asked->testbed->client_count : 1, arena);
    struct buffer text = {0};
    for (const struct role *role = roles.items; role < roles.items + roles.count; role++) {
        const char *key = tuning_boot_key(arena, role->tune);
        if (*key && (!asked->host || testbed_host(asked->testbed, role->host) == asked->host))
            buffer_printf(&text, "%s %s\n", role->host, key);
    }
    return buffer_finish(&text, arena);
}

uint64_t boots_factors(const struct matrix *matrix)
{
    return plan_factors_changing(matrix, describe_boots, &(struct question){0});
}

bool boots_needed(const struct matrix *matrix, const struct testbed *testbed, const struct host *host)
{
    struct arena arena = {0};
    struct question asked = {testbed, host};
    bool needed = *describe_boots(&asked, matrix_resolve(matrix, &(struct cell){{0}}, &arena), &arena) ||
                  plan_factors_changing(matrix, describe_boots, &asked);
    arena_release(&arena);
    return needed;
}
