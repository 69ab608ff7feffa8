/* Reading a matrix, from its text to its model. */
#include "experiments/matrix/matrix.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/matrix/layers.h"
#include "experiments/matrix/patch.h"
#include "experiments/matrix/yaml.h"

static struct node *read_tree(struct matrix *matrix, const struct matrix_request *request, struct problems *problems)
{
    matrix->text = request->text;
    struct node *file = request->text ? yaml_read(request->path, request->text, strlen(request->text), problems)
                                      : yaml_read_file(request->path, (struct place){0}, &matrix->text, problems);
    if (!file)
        return NULL;
    if (file->type != NODE_MAP || file->count == 0) {
        problems_add(problems, file->place,
                     "a matrix is a mapping with keys such as 'name' and 'factors'; "
                     "'perfexp init' writes one to start from");
        return NULL;
    }
    yaml_drop_anchor_holders(file, problems->arena);
    for (size_t i = 0; i < request->set_count; i++)
        set_apply(&matrix->layers->rows.file, file, request->sets[i], problems);
    return file;
}

static void fill_defaults(struct node *file, const struct matrix_rows *rows, struct arena *arena)
{
    for (const struct schema *row = rows->file.rows; row->type != SCHEMA_END; row++)
        if (!schema_find(rows->base.rows, row->name)) /* the other sections have their own readers */
            rows_fill_defaults((const struct schema[]){*row, {0}}, file, arena);
    struct node *deadlines = (struct node *)node_get(file, "deadlines");
    if (!deadlines)
        deadlines = node_add(arena, file, "deadlines", node_new(arena, NODE_MAP, file->place));
    if (deadlines->type == NODE_MAP)
        rows_fill_defaults(schema_find(rows->base.rows, "deadlines")->rows, deadlines, arena);
}

/* Checks all but the test bed, which may be a file's name, or be overridden. */
static void check_tree(struct node *file, const struct matrix_rows *rows, struct problems *problems)
{
    struct node *rest = node_new(problems->arena, NODE_MAP, file->place);
    for (size_t i = 0; i < file->count; i++) {
        struct node *item = file->items[i];
        if (!text_equal(item->key, "factors") || item->tag != NODE_PLAIN)
            patch_refuse_tags(item, problems);
        if (!text_equal(item->key, "testbed"))
            node_add(problems->arena, rest, item->key, item);
    }
    rows_settle(&rows->file, rest, rows->paths_exist, problems);
    schema_check_part(&rows->file, rest, problems);
    if (!node_get(file, "name"))
        problems_add(problems, file->place, "the matrix has no 'name'; add a line such as `name: my-tuning`");
}

static void read_testbeds(struct matrix *matrix, struct node *file, const struct matrix_request *request,
                          struct problems *problems)
{
    struct node *own = (struct node *)node_get(file, "testbed");
    for (size_t i = 0; i == 0 || i < request->testbed_count; i++) {
        const struct node *testbed = request->testbed_count
                                         ? matrix_read_testbed(request->testbeds[i], request->testbed, problems)
                                         : testbed_from_node(own, request->testbed, problems);
        if (testbed)
            *ARENA_PUSH(problems->arena, matrix->testbeds, matrix->testbed_count) = testbed;
    }
    if (matrix->testbed_count > 0)
        *own = *matrix->testbeds[0]; /* the record shows what was used */
}

bool matrix_parse_budget(const char *text, struct matrix_budget *budget)
{
    int64_t trials;
    *budget = (struct matrix_budget){0};
    if (!units_parse_integer(text, &trials))
        return units_parse_duration(text, &budget->seconds) && budget->seconds > 0;
    budget->trials = (size_t)trials;
    return trials > 0;
}

static const char *read_limits(const struct node *limits, struct arena *arena)
{
    struct buffer text = {0};
    for (size_t i = 0; limits && limits->type == NODE_MAP && i < limits->count; i++) {
        const struct node *limit = limits->items[i];
        const char *bounds[][2] = {
            {"=", limit->text}, {">=", node_text(limit, "min", NULL)}, {"<=", node_text(limit, "max", NULL)}};
        for (size_t b = 0; b < COUNT_OF(bounds); b++)
            if (bounds[b][1])
                buffer_printf(&text, "%s%s%s%s", text.length ? "," : "", limit->key, bounds[b][0], bounds[b][1]);
    }
    return buffer_finish(&text, arena);
}

static void read_settings(struct matrix *matrix, const struct node *file, struct arena *arena)
{
    matrix->name = node_text(file, "name", "");
    matrix->about = node_text(file, "about", NULL);
    matrix->design = node_get(file, "design");
    matrix->auto_rounds = text_equal(node_text(file, "rounds", NULL), "auto");
    matrix->rounds = (size_t)node_integer(file, "rounds", MATRIX_AUTO_ROUNDS);
    matrix_parse_budget(node_text(file, "budget", ""), &matrix->budget);
    matrix->seed = (uint64_t)node_integer(file, "seed", 0);
    matrix->limits = read_limits(node_get(file, "limits"), arena);
    matrix->metric = node_text(file, "metric", "");
    matrix->better = node_text(file, "better", NULL);
    matrix->scale = node_text(file, "scale", "");
    matrix->margin = node_share(file, "margin", 0);
    matrix->alpha = node_number(file, "alpha", 0);
    matrix->max_errors = node_share(file, "max_errors", 0);
    const struct node *secrets = node_get(file, "secrets");
    for (size_t i = 0; i < node_count(secrets); i++)
        if (secrets->items[i]->text)
            *ARENA_PUSH(arena, matrix->secrets, matrix->secret_count) = secrets->items[i]->text;
    struct node *base = node_new(arena, NODE_MAP, file->place);
    for (size_t i = 0; i < file->count; i++)
        if (schema_find(matrix->layers->rows.cell.rows, file->items[i]->key))
            node_add(arena, base, file->items[i]->key, file->items[i]);
    matrix->base = base;
    matrix->resolved = file;
}

struct matrix *matrix_read(const struct matrix_request *request, struct problems *problems)
{
    struct arena *arena = problems->arena;
    struct matrix *matrix = ARENA_NEW(arena, struct matrix, 1);
    *matrix = (struct matrix){
        .path = request->path,
        .sets = request->sets,
        .set_count = request->set_count,
        .withouts = request->withouts,
        .without_count = request->without_count,
        .layers = ARENA_NEW(arena, struct matrix_layers, 1),
    };
    matrix->layers->rows = rows_join(request, arena);
    struct node *file = read_tree(matrix, request, problems);
    if (!file)
        return NULL;
    check_tree(file, &matrix->layers->rows, problems);
    fill_defaults(file, &matrix->layers->rows, arena);
    if (!request->stored)
        read_testbeds(matrix, file, request, problems);
    read_settings(matrix, file, arena);
    if (!factors_read(matrix, node_get(file, "factors"), problems))
        return NULL;
    constraints_read(matrix, file, problems);
    if (request->only)
        without_all_but(matrix, request->only, problems);
    if (!without_apply(matrix, problems))
        return NULL;
    no_effect_check(matrix, problems);
    return matrix;
}
