/* From a cell to its settings. */
#include "base/text.h"
#include "experiments/matrix/layers.h"
#include "experiments/matrix/patch.h"

/* The level that the declared factor has in CELL. */
static const struct matrix_level *layer_level(const struct matrix *matrix, size_t declared, const struct cell *cell)
{
    const struct matrix_layers *layers = matrix->layers;
    size_t varying = layers->varying[declared];
    return layers->held[declared] ? layers->held[declared] : &matrix->factors[varying].levels[cell->levels[varying]];
}

const struct node *matrix_resolve(const struct matrix *matrix, const struct cell *cell, struct arena *arena)
{
    const struct node *settings = matrix->base;
    for (size_t i = 0; i < matrix->layers->count; i++) {
        const struct node *patch = layer_level(matrix, matrix->layers->order[i], cell)->patch;
        if (patch->count > 0)
            settings = patch_apply(settings, patch, arena);
    }
    if (node_get(settings, "deadlines") == node_get(matrix->base, "deadlines"))
        return settings;
    /* A patch may have removed a deadline, which brings its default back. */
    struct node *defaults = node_new(arena, NODE_MAP, settings->place);
    struct node *deadlines = node_add(arena, defaults, "deadlines", node_new(arena, NODE_MAP, settings->place));
    rows_fill_defaults(schema_find(matrix->layers->rows.base.rows, "deadlines")->rows, deadlines, arena);
    return patch_apply(defaults, settings, arena);
}

const struct node *matrix_variables(const struct matrix *matrix, const struct cell *cell, struct arena *arena)
{
    struct node *variables = node_new(arena, NODE_MAP, matrix->base->place);
    for (size_t i = 0; i < matrix->layers->count; i++) {
        const struct matrix_level *level = layer_level(matrix, i, cell);
        node_add(arena, variables, factor_variable(matrix->layers->declared[i].name, arena),
                 node_scalar(arena, level->name, level->place));
    }
    return variables;
}

uint64_t matrix_factors_of(const struct matrix *matrix, const char *section)
{
    uint64_t factors = 0;
    for (size_t i = 0; i < matrix->factor_count; i++)
        for (size_t level = 0; level < matrix->factors[i].level_count; level++)
            if (node_get(matrix->factors[i].levels[level].patch, section))
                factors |= FACTOR_BIT(i);
    return factors;
}

bool matrix_check_resolved(const struct matrix *matrix, const struct node *resolved, struct problems *problems)
{
    for (size_t i = 0; i < matrix->secret_count; i++) {
        const struct node *variable = node_get(node_get(resolved, "env"), matrix->secrets[i]);
        if (variable)
            problems_add(problems, variable->key_place,
                         "'%s' is a secret, so its value comes from perfexp's own "
                         "environment; remove it from 'env'",
                         variable->key);
    }
    return schema_check(&matrix->layers->rows.cell, resolved, problems);
}

static bool layers_conflict(const struct matrix_layers *layers, const size_t factors[2],
                            const struct matrix_level *const levels[2], struct problems *problems)
{
    const struct matrix_factor *a = &layers->declared[factors[0]], *b = &layers->declared[factors[1]];
    if (a->overrides & FACTOR_BIT(factors[1]) || b->overrides & FACTOR_BIT(factors[0]))
        return false;
    if (!problems)
        return patch_clash(levels[0]->patch, levels[1]->patch, NULL, NULL);
    struct patch_clash clash;
    if (!patch_clash(levels[0]->patch, levels[1]->patch, &clash, problems->arena))
        return false;
    problems_add(problems, clash.b->place,
                 "%s=%s and %s=%s (line %d) set '%s' differently, and a planned cell has both; say which wins with "
                 "`overrides: [%s]` in '%s', or `exclude` the combination",
                 b->name, levels[1]->name, a->name, levels[0]->name, clash.a->place.line, clash.key, a->name, b->name);
    return true;
}

static size_t declared_index(const struct matrix_layers *layers, size_t varying)
{
    size_t index = 0;
    while (layers->varying[index] != varying)
        index++;
    return index;
}

bool matrix_conflict(const struct matrix *matrix, struct factor_term a, struct factor_term b, struct problems *problems)
{
    size_t factors[] = {declared_index(matrix->layers, a.factor), declared_index(matrix->layers, b.factor)};
    const struct matrix_level *levels[] = {&matrix->factors[a.factor].levels[a.level],
                                           &matrix->factors[b.factor].levels[b.level]};
    return layers_conflict(matrix->layers, factors, levels, problems);
}

void matrix_check_held(const struct matrix *matrix, const struct cell *cell, struct problems *problems)
{
    const struct matrix_layers *layers = matrix->layers;
    for (size_t b = 0; matrix->held_count > 0 && b < layers->count; b++) {
        for (size_t a = 0; a < b; a++) {
            const struct matrix_level *levels[] = {layer_level(matrix, a, cell), layer_level(matrix, b, cell)};
            if (layers->held[a] || layers->held[b])
                layers_conflict(layers, (size_t[]){a, b}, levels, problems);
        }
    }
}
