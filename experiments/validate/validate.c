#include "experiments/validate/validate.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/bed/files.h"
#include "experiments/bed/setup.h"
#include "experiments/load/load.h"
#include "experiments/matrix/secrets.h"
#include "experiments/trial/hooks.h"
#include "experiments/validate/service_rows.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"

const struct schema *sections_rows(void)
{
    const struct schema current[] = {
        {"build", SCHEMA_EITHER, "How to build the server, or none.", .rows = build_forms},
        {"server", SCHEMA_EITHER, "What to start on the server host, or none.", .rows = server_forms},
        {"load", SCHEMA_MAP, "What to run on the clients, and for how long.", .rows = load_rows},
        {"tune", SCHEMA_MAP, "Settings of the server host, by kind.", .rows = tuning_rows()},
        {"tune_client", SCHEMA_MAP, "Settings of the client hosts, by kind.", .rows = tuning_rows()},
        {"files", SCHEMA_NAMED, "Files to place in $FILES_DIR on the server host.", .each = &placement_row,
         .check = placement_check_names},
        {"files_client", SCHEMA_NAMED, "Files to place in $FILES_DIR on the client hosts.", .each = &placement_row,
         .check = placement_check_names},
        {"hooks", SCHEMA_MAP, "Commands to run at fixed points of every trial.", .rows = hook_rows},
        {"setup", SCHEMA_MAP, "Packages and commands for the server host, once.", .rows = setup_rows,
         .base_only = true},
        {"setup_client", SCHEMA_MAP, "Packages and commands for the client hosts, once.", .rows = setup_rows,
         .base_only = true},
        {0},
    };
    static struct schema rows[COUNT_OF(current)];
    return memcpy(rows, current, sizeof rows);
}

const struct schema *sections_testbed(void)
{
    return &testbed_schema;
}

bool sections_each_variant(const struct plan *plan, uint64_t factors, sections_visitor *visit, void *context,
                           struct error *err)
{
    struct arena arena = {0}, scratch = {0};
    struct round_order groups = plan_groups(plan, factors, &arena);
    bool ok = true;
    for (size_t i = 0; ok && i < groups.group_count; i++) {
        struct cell cell = plan_cell(plan, groups.cells[groups.group_starts[i]]);
        ok = interrupt_check(err) && visit(context, &cell, matrix_resolve(plan->matrix, &cell, &scratch), err);
        arena_release(&scratch);
    }
    arena_release(&arena);
    return ok;
}

uint64_t sections_program_factors(const struct matrix *matrix)
{
    return matrix_factors_of(matrix, "build") | matrix_factors_of(matrix, "server") | matrix_factors_of(matrix, "load");
}

static bool pin_sources(void *builder, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell;
    return builder_pin(builder, settings, err);
}

bool sections_pin(const struct plan *plan, struct builder *builder, struct error *err)
{
    return secrets_check(plan->matrix, err) &&
           sections_each_variant(plan, sections_program_factors(plan->matrix), pin_sources, builder, err);
}

struct review {
    const struct matrix *matrix;
    struct testbed_outline outline;
    struct problems *problems;
};

static bool check_programs(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell, (void)err;
    struct review *review = context;
    server_check(settings, review->problems);
    build_check(settings, review->problems);
    load_check(review->matrix, settings, review->outline.clients ? review->outline.clients : 1, review->problems);
    return !review->problems->overflowed;
}

static bool check_tunings(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell, (void)err;
    struct review *review = context;
    const struct node *client = node_get(settings, "tune_client");
    tuning_check(node_get(settings, "tune"), &review->outline.traits, review->problems);
    tuning_check(client, &review->outline.traits, review->problems);
    if (node_count(client) && review->outline.clients == 0)
        problems_add(review->problems, client->key_place,
                     "the test bed has no client to tune, as the load runs on the server's host; move these under "
                     "'tune', or give the test bed a 'client'");
    return !review->problems->overflowed;
}

static bool check_files(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)err;
    struct review *review = context;
    placement_check(review->matrix, cell, settings, review->problems);
    return !review->problems->overflowed;
}

static const char *server_boot_key(struct arena *arena, const struct node *settings)
{
    return tuning_boot_key(arena, node_get(settings, "tune"));
}

static const char *client_boot_key(struct arena *arena, const struct node *settings)
{
    return tuning_boot_key(arena, node_get(settings, "tune_client"));
}

bool sections_need_boots(const struct plan *plan, const char *section)
{
    struct arena arena = {0};
    const struct node *baseline = matrix_resolve(plan->matrix, &(struct cell){{0}}, &arena);
    bool needed = *tuning_boot_key(&arena, node_get(baseline, section)) ||
                  plan_factors_changing(plan->matrix, text_equal(section, "tune") ? server_boot_key : client_boot_key);
    arena_release(&arena);
    return needed;
}

void sections_check(struct plan *plan, struct problems *problems)
{
    const struct matrix *matrix = plan->matrix;
    struct review review = {.matrix = matrix, .problems = problems};
    struct error stopped;
    for (size_t i = 0; i < matrix->testbed_count; i++) {
        size_t known = problems->count;
        testbed_check(matrix->testbeds[i], problems);
        if (problems->count > known)
            continue;
        review.outline = testbed_outline(matrix->testbeds[i]);
        sections_each_variant(plan, sections_program_factors(matrix), check_programs, &review, &stopped);
        sections_each_variant(plan, matrix_factors_of(matrix, "tune") | matrix_factors_of(matrix, "tune_client"),
                              check_tunings, &review, &stopped);
    }
    uint64_t file_factors = matrix_factors_of(matrix, "files") | matrix_factors_of(matrix, "files_client");
    sections_each_variant(plan, file_factors | matrix_factors_of(matrix, "env"), check_files, &review, &stopped);
    plan->reboot_factors =
        plan_factors_changing(matrix, server_boot_key) | plan_factors_changing(matrix, client_boot_key);
}
