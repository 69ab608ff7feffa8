#include "experiments/validate/validate.h"

#include <math.h>
#include <string.h>

#include "experiments/bed/bed.h"
#include "experiments/bed/setup.h"
#include "experiments/design/coverage.h"
#include "experiments/roles/boots.h"
#include "experiments/trial/counters/counters.h"
#include "experiments/trial/hooks.h"
#include "experiments/trial/service_data.h"
#include "experiments/trial/service_verify.h"
#include "experiments/trial/variables.h"
#include "experiments/validate/estimate.h"
#include "experiments/validate/service_rows.h"
#include "experiments/validate/services.h"

struct matrix_request validate_rows(void)
{
    const struct schema current[] = {
        {"build", SCHEMA_EITHER, "How to build the server, or none.", .rows = build_forms},
        {"server", SCHEMA_EITHER, "What to start on the server host, or none.", .rows = server_forms},
        services_row(),
        {"load", SCHEMA_MAP, "What to run on the clients, and for how long.", .rows = load_rows},
        {"certificate", SCHEMA_CHOICE, "The key of the certificate that perfexp makes for TLS: $TLS_CERT and $TLS_KEY.",
         "ecdsa", .choices = certificate_key_types},
        {"tune", SCHEMA_MAP, "Settings of the server host, by kind.", .rows = tuning_rows()},
        {"tune_client", SCHEMA_MAP, "Settings of the client hosts, by kind.", .rows = tuning_rows()},
        {"files", SCHEMA_NAMED, "Files to place in $FILES_DIR on the server host.", .each = &files_row,
         .check = files_check_names},
        {"files_client", SCHEMA_NAMED, "Files to place in $FILES_DIR on the client hosts.", .each = &files_row,
         .check = files_check_names},
        {"hooks", SCHEMA_MAP, "Commands to run at fixed points of every trial.", .rows = hook_rows},
        counters_row,
        {"setup", SCHEMA_MAP, "Packages and commands for the server host, once.", .rows = setup_rows,
         .base_only = true},
        {"setup_client", SCHEMA_MAP, "Packages and commands for the client hosts, once.", .rows = setup_rows,
         .base_only = true},
        {0},
    };
    static struct schema rows[COUNT_OF(current)];
    return (struct matrix_request){
        .sections = memcpy(rows, current, sizeof rows), .testbed = &testbed_schema, .design = design_row()};
}

/* One cell on one test bed. */
struct review {
    const struct matrix *matrix;
    const struct services *services;
    const struct node *testbed_node;
    struct testbed_outline testbed;
    struct problems *problems;
    const struct cell *cell;
    const struct node *settings;
    struct roles roles;
    struct arena arena;
};

static void check_certificate(const struct review *review, const struct role *role)
{
    const struct node *cert = role_sets_variable(role, review->settings, "TLS_CERT");
    const struct node *key = role_sets_variable(role, review->settings, "TLS_KEY");
    const struct node *key_type = node_get(review->settings, "certificate");
    if (!cert != !key && roles_use_tls(&review->roles, review->settings))
        problems_add(review->problems, (cert ? cert : key)->place,
                     "TLS_CERT and TLS_KEY belong together; set both, or neither and perfexp makes them");
    else if (cert && key_type && role->client)
        problems_add(review->problems, key_type->key_place,
                     "'certificate' has no effect, since the matrix sets TLS_CERT and TLS_KEY; keep one of the two");
}

static void check_role(struct review *review, const struct role *role)
{
    struct problems *problems = review->problems;
    struct variables variables =
        variables_of_role(review->matrix, review->cell, review->settings, &review->roles, role, &review->arena);
    if (!role->client) {
        service_check(role, problems);
        service_verify_check(role, &variables, problems);
        service_data_check(role, review->settings, problems);
    }
    check_certificate(review, role);
    build_check(role, problems);
    tuning_check(role->tune, &review->testbed.traits, problems);
    files_check(role->files, &variables, problems);
    if (role->client && node_count(role->tune) && review->testbed.clients == 0)
        problems_add(problems, role->tune->key_place,
                     "the test bed has no client to tune, as the load runs on the server's host; move these under "
                     "'tune', or give the test bed a 'client'");
}

static void check_cell(struct review *review, const struct cell *cell)
{
    const struct roles *roles = &review->roles;
    review->cell = cell;
    review->settings = matrix_resolve(review->matrix, cell, &review->arena);
    review->roles = roles_of(review->settings, review->testbed.clients, &review->arena);
    for (size_t i = 0; i <= roles->service_count; i++) /* the clients are all alike */
        check_role(review, &roles->items[i]);
    services_check_cell(review->matrix, review->settings, roles, review->services, review->testbed_node,
                        review->problems);
    load_check(review->matrix, review->settings, counters_leave_to_load(review->matrix->metric, roles),
               roles->count - roles->service_count, review->problems);
    arena_release(&review->arena);
}

static void check_time_budget(const struct plan *plan, struct problems *problems)
{
    const struct matrix *matrix = plan->matrix;
    if (!plan->goal || matrix->budget.trials || problems->count)
        return;
    size_t least = choice_least_budget(plan->goal, plan_dataset(matrix, problems->arena));
    double seconds = estimate_chosen_s(plan, least);
    if (seconds > matrix->budget.seconds)
        problems_add(problems, node_get(matrix->resolved, "budget")->place,
                     "this budget is too small to say anything of these factors, which takes %zu trials; give %.0fs or "
                     "more, or vary fewer with --only",
                     least, ceil(seconds));
}

void validate_plan(struct plan *plan, struct problems *problems)
{
    const struct matrix *matrix = plan->matrix;
    const struct plan *sample = plan_check(plan, problems);
    if (!sample)
        return;
    plan_check_size(plan, problems);
    struct services services = services_gather(plan, problems);
    for (size_t i = 0; i < matrix->testbed_count; i++) {
        size_t known = problems->count;
        testbed_check(matrix->testbeds[i], problems);
        if (problems->count > known)
            continue;
        testbed_check_services(matrix->testbeds[i], services.with_host, problems);
        struct review review = {matrix, &services, matrix->testbeds[i], testbed_outline(matrix->testbeds[i]),
                                .problems = problems};
        for (size_t index = 0; index < sample->cell_count && !problems->overflowed; index++) {
            struct cell cell = plan_cell(sample, index);
            check_cell(&review, &cell);
        }
    }
    plan->services = services.all;
    plan->service_hosts = services.with_host;
    plan->reboot_factors = boots_factors(matrix);
    plan->build_factors = plan->goal && !problems->count ? estimate_build_factors(plan) : 0;
    check_time_budget(plan, problems);
}
