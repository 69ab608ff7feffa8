#include "experiments/runner/sections.h"

#include <search.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/runner/builds/setup.h"
#include "experiments/runner/hooks.h"
#include "experiments/runner/placement.h"
#include "experiments/runner/server_settings.h"
#include "experiments/runner/tools/load.h"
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
    static const struct schema forms[] = {
        {.type = SCHEMA_CHOICE, .choices = testbed_names},
        {.type = SCHEMA_MAP, .rows = testbed_rows},
        {0},
    };
    static const struct schema row = {"testbed", SCHEMA_EITHER, "The hosts: lab, vm, a file's path, or a mapping.",
                                      "lab", .rows = forms};
    return &row;
}

static int by_levels(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct cell));
}

static void leave_to_arena(void *cell)
{
    (void)cell;
}

/* Whether the levels that CELL has of FACTORS are new to SEEN, a search tree whose keys live in ARENA. */
static bool first_of_its_kind(struct cell cell, uint64_t factors, void **seen, struct arena *arena)
{
    for (size_t i = 0; i < MATRIX_MOST_FACTORS; i++)
        if (!(factors >> i & 1))
            cell.levels[i] = 0;
    if (tfind(&cell, seen, by_levels))
        return false;
    if (!tsearch(arena_copy(arena, &cell, sizeof cell), seen, by_levels))
        memory_exhausted();
    return true;
}

bool sections_each_variant(const struct plan *plan, uint64_t factors, sections_visitor *visit, void *context,
                           struct error *err)
{
    struct arena kept = {0}, scratch = {0};
    void *seen = NULL;
    bool all_differ = (size_t)__builtin_popcountll(factors) == plan->matrix->factor_count, ok = true;
    for (size_t i = 0; ok && i < (factors ? plan->cell_count : 1); i++) {
        struct cell cell = plan_cell(plan, i);
        if (!all_differ && !first_of_its_kind(cell, factors, &seen, &kept))
            continue;
        ok = interrupt_check(err) && visit(context, &cell, matrix_resolve(plan->matrix, &cell, &scratch), err);
        arena_release(&scratch);
    }
    tdestroy(seen, leave_to_arena);
    arena_release(&kept);
    return ok;
}

uint64_t sections_program_factors(const struct matrix *matrix)
{
    return matrix_factors_of(matrix, "build") | matrix_factors_of(matrix, "server") | matrix_factors_of(matrix, "load");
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

/* Text that differs between two cells exactly when they cannot share a boot of SECTION's hosts. */
static const char *boot_key(const struct matrix *matrix, const struct cell *cell, const char *section,
                            struct arena *arena)
{
    return tuning_boot_key(arena, node_get(matrix_resolve(matrix, cell, arena), section));
}

/* A level may only remove or replace what the base or another factor set, so it is tried with the others off and on. */
static bool factor_reboots(const struct matrix *matrix, size_t factor, const char *section)
{
    struct arena arena = {0};
    struct cell surroundings[] = {{{0}}, cell_all_on(matrix)};
    bool differs = false;
    for (size_t i = 0; i < COUNT_OF(surroundings) && !differs; i++) {
        struct cell *cell = &surroundings[i];
        cell->levels[factor] = 0;
        const char *baseline = boot_key(matrix, cell, section, &arena);
        for (size_t level = 1; level < matrix->factors[factor].level_count && !differs; level++) {
            cell->levels[factor] = (uint16_t)level;
            differs = !text_equal(baseline, boot_key(matrix, cell, section, &arena));
        }
    }
    arena_release(&arena);
    return differs;
}

static uint64_t reboot_factors(const struct matrix *matrix, const char *section)
{
    uint64_t candidates = matrix_factors_of(matrix, section), factors = 0;
    for (size_t i = 0; i < matrix->factor_count; i++)
        if (candidates >> i & 1 && factor_reboots(matrix, i, section))
            factors |= UINT64_C(1) << i;
    return factors;
}

bool sections_need_boots(const struct plan *plan, const char *section)
{
    struct arena arena = {0};
    bool needed =
        reboot_factors(plan->matrix, section) || *boot_key(plan->matrix, &(struct cell){{0}}, section, &arena);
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
    if (matrix_factors_of(matrix, "files") || matrix_factors_of(matrix, "files_client") ||
        node_get(matrix->base, "files") || node_get(matrix->base, "files_client"))
        sections_each_variant(plan,
                              matrix_factors_of(matrix, "files") | matrix_factors_of(matrix, "files_client") |
                                  matrix_factors_of(matrix, "env"),
                              check_files, &review, &stopped);
    plan->reboot_factors = reboot_factors(matrix, "tune") | reboot_factors(matrix, "tune_client");
}
