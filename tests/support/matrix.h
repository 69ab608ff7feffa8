/* Matrices from text, for tests. The rows are a small stand-in with every shape that the real sections have. */
#ifndef TESTS_SUPPORT_MATRIX_H
#define TESTS_SUPPORT_MATRIX_H

#include "experiments/design/design.h"

#define TEST_ROWS(...) ((const struct schema[]){__VA_ARGS__, {0}})
#define TEST_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct schema test_text = {.type = SCHEMA_TEXT};

static const struct schema test_file = {
    .type = SCHEMA_EITHER,
    .rows = TEST_ROWS({.type = SCHEMA_PATH}, {.type = SCHEMA_MAP,
                                              .rows = TEST_ROWS({"text", SCHEMA_TEXT, .required = true},
                                                                {"expand", SCHEMA_LIST, .each = &test_text})}),
};

static const struct schema test_sections[] = {
    {"build", SCHEMA_EITHER,
     .rows = TEST_ROWS(
         {.type = SCHEMA_CHOICE, .choices = TEST_WORDS("none")},
         {.type = SCHEMA_MAP,
          .rows = TEST_ROWS({"cflags", SCHEMA_LIST, .each = &test_text}, {.name = "source", .type = SCHEMA_PATH})})},
    {"load", SCHEMA_MAP,
     .rows = TEST_ROWS({"connections", SCHEMA_INTEGER, .min = 1, .max = 100000},
                       {.name = "duration", .type = SCHEMA_DURATION}, {.name = "command", .type = SCHEMA_TEXT})},
    {"tune", SCHEMA_MAP, .rows = TEST_ROWS({"sysctl", SCHEMA_NAMED, .each = &test_text})},
    {"files", SCHEMA_NAMED, .each = &test_file},
    {"setup", SCHEMA_MAP, .rows = TEST_ROWS({"packages", SCHEMA_LIST, .each = &test_text}), .base_only = true},
    {0},
};

static const struct schema test_testbed = {
    .type = SCHEMA_EITHER,
    .rows = TEST_ROWS(
        {.type = SCHEMA_CHOICE, .choices = TEST_WORDS("lab", "vm")},
        {.type = SCHEMA_MAP,
         .rows = TEST_ROWS({"ssh", SCHEMA_TEXT, .required = true}, {.name = "identity", .type = SCHEMA_PATH})}),
};

struct loaded {
    const struct matrix *matrix;
    struct plan *plan;
    const char *problems; /* as they are printed */
};

/* Reads and plans REQUEST, whose rows are filled in here, and checks its cells. */
static inline struct loaded test_load(struct arena *arena, struct matrix_request request)
{
    request.path = request.path ? request.path : "m.yaml";
    request.sections = test_sections;
    request.testbed = &test_testbed;
    request.design = design_row();
    struct problems problems = {.arena = arena};
    struct loaded loaded = {.matrix = matrix_read(&request, &problems)};
    loaded.plan = loaded.matrix ? plan_make(loaded.matrix, loaded.matrix->design, &problems) : NULL;
    if (loaded.plan)
        plan_check(loaded.plan, &problems);
    loaded.problems = problems_text(&problems);
    return loaded;
}

#endif
