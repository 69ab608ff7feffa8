/* Any bytes as a matrix, with the real rows. After a NUL come a --set and a --without, parted by another. */
#include <assert.h>
#include <string.h>

#include "experiments/validate/validate.h"

enum {
    MOST_COMBINATIONS = 512 /* larger plans are only slower */
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static bool is_small(const struct matrix *matrix)
{
    double combinations = 1;
    for (size_t i = 0; i < matrix->factor_count; i++)
        combinations *= (double)matrix->factors[i].level_count;
    return combinations <= MOST_COMBINATIONS;
}

static void check_round(const struct plan *plan, struct arena *arena)
{
    struct round_order order = plan_round(plan, 1, arena);
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, order.cells[i]), parsed;
        struct error err;
        size_t index;
        bool found = cell_parse(plan->matrix, cell_name(plan->matrix, &cell, arena), &parsed, &err) &&
                     plan_find(plan, &parsed, &index);
        assert(found && index == order.cells[i] && !matrix_excludes(plan->matrix, &cell));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    const char *text = arena_copy(&arena, bytes, length), *end = text + length;
    const char *set = strlen(text) < length ? text + strlen(text) + 1 : end;
    const char *without = set + strlen(set) < end ? set + strlen(set) + 1 : end;
    struct matrix_request request = validate_rows();
    request.path = "/nonexistent/m.yaml";
    request.text = text;
    request.sets = &set;
    request.set_count = *set != '\0';
    request.withouts = &without;
    request.without_count = *without != '\0';
    struct problems problems = {.arena = &arena};
    const struct matrix *matrix = matrix_read(&request, &problems);
    assert(matrix || problems.count > 0);
    struct plan *plan = matrix && is_small(matrix) ? plan_make(matrix, matrix->design, &problems) : NULL;
    if (plan)
        validate_plan(plan, &problems);
    if (plan && problems.count == 0)
        check_round(plan, &arena);
    problems_text(&problems);
    arena_release(&arena);
    return 0;
}
