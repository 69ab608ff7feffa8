/* The ways to write a factor (a switch, levels, a sweep and a range), each as a list of patches. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/matrix/key_path.h"
#include "experiments/matrix/layers.h"
#include "experiments/matrix/patch.h"

enum {
    MAX_NAMES_OFFERED = 12
};

static bool refuse_name(const char *problem, struct spelling *spelling, const char *const *names, size_t count,
                        struct error *err)
{
    struct arena arena = {0};
    for (size_t i = 0; i < count; i++)
        spelling_offer(spelling, names[i]);
    error_input(err, "%s '%s'%s", problem, spelling->typed, spelling_hint(spelling, &arena));
    if (!spelling->best && count > 0 && count <= MAX_NAMES_OFFERED)
        error_suffix(err, "choose from %s", text_join(&arena, names, count, ", "));
    arena_release(&arena);
    return false;
}

const char *matrix_held_level(const struct matrix *matrix, const char *name)
{
    for (size_t i = 0; i < matrix->held_count; i++)
        if (text_starts(matrix->held[i], name) && matrix->held[i][strlen(name)] == '=')
            return matrix->held[i] + strlen(name) + 1;
    return NULL;
}

bool matrix_find_factor(const struct matrix *matrix, const char *name, size_t *index, struct error *err)
{
    const char *names[MATRIX_MAX_FACTORS];
    for (*index = 0; *index < matrix->factor_count; ++*index) {
        names[*index] = matrix->factors[*index].name;
        if (text_equal(names[*index], name))
            return true;
    }
    if (matrix_held_level(matrix, name))
        return error_input(err, "the factor '%s' is held at one level, so it is no part of a cell; leave it out", name);
    return refuse_name("there is no factor", &(struct spelling){.typed = name}, names, matrix->factor_count, err);
}

bool matrix_find_level(const struct matrix_factor *factor, const char *name, size_t *index, struct error *err)
{
    for (*index = 0; *index < factor->level_count; ++*index) {
        const char *own = factor->levels[*index].name;
        if (text_equal(own, name) || (text_starts(own, name) && text_equal(own + strlen(name), factor->unit)))
            return true;
    }
    struct arena arena = {0};
    const char **names = ARENA_NEW(&arena, const char *, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        names[i] = factor->levels[i].name;
    refuse_name(arena_printf(&arena, "the factor '%s' has no level", factor->name), &(struct spelling){.typed = name},
                names, factor->level_count, err);
    arena_release(&arena);
    return false;
}

const char *factor_variable(const char *name, struct arena *arena)
{
    char *variable = arena_printf(arena, "FACTOR_%s", name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return variable;
}

static void add_level(struct matrix_factor *factor, const char *name, struct place place, const struct node *patch,
                      struct problems *problems)
{
    if (patch && patch->tag != NODE_PLAIN)
        problems_add(problems, patch->place, "a tag cannot stand on a whole level; put it on a key inside");
    if (!patch || patch->type != NODE_MAP || patch->tag != NODE_PLAIN)
        patch = node_new(problems->arena, NODE_MAP, place);
    patch_check(patch, problems);
    *ARENA_PUSH(problems->arena, factor->levels, factor->level_count) = (struct matrix_level){name, place, patch};
}

/* A swept value as the name of its level: "64", "-O3 -flto", "http=/json". */
static void name_value(struct buffer *name, const struct node *value)
{
    if (value->tag == NODE_UNSET)
        buffer_add_text(name, "unset");
    else if (value->type == NODE_SCALAR)
        buffer_add_text(name, value->text);
    for (size_t i = 0; i < value->count; i++) {
        const char *key = value->items[i]->key;
        buffer_printf(name, "%s%s%s", i ? " " : "", key ? key : "", key ? "=" : "");
        name_value(name, value->items[i]);
    }
}

static bool read_sweep(struct matrix_factor *factor, const struct node *set, const struct node *values,
                       const struct matrix_rows *rows, struct problems *problems)
{
    if (!set || set->type != NODE_SCALAR || !values || values->type != NODE_LIST) {
        problems_add(problems, factor->place,
                     "a sweep needs both `set: KEY` and `values: [A, B]`; for levels that "
                     "only set a FACTOR_ variable, write `levels: [A, B]`");
        return false;
    }
    struct key_path path;
    bool known = key_path_parse(&rows->patch, set->text, set->place, &path, problems);
    for (size_t i = 0; i < values->count; i++) {
        struct buffer name = {0};
        name_value(&name, values->items[i]);
        if (name.length == 0)
            buffer_add_text(&name, "empty");
        struct node *patch = NULL;
        if (known) {
            patch = key_path_patch(&path, node_copy(problems->arena, values->items[i]), problems->arena);
            rows_settle(&rows->patch, patch, rows->paths_exist, problems);
            schema_check_part(&rows->patch, patch, problems);
        }
        add_level(factor, buffer_finish(&name, problems->arena), values->items[i]->place, patch, problems);
    }
    return true;
}

static void read_named_levels(struct matrix_factor *factor, const struct node *levels, struct problems *problems)
{
    for (size_t i = 0; i < levels->count; i++) {
        const struct node *item = levels->items[i];
        if (item->key)
            add_level(factor, item->key, item->key_place, item, problems);
        else if (item->type == NODE_SCALAR)
            add_level(factor, item->text, item->place, NULL, problems);
    }
}

static bool read_range(const struct matrix *matrix, struct matrix_factor *factor, const struct node *node,
                       struct problems *problems)
{
    const struct node *design = node_count(matrix->design) == 1 ? matrix->design->items[0] : matrix->design;
    bool searched = text_equal(design->text, "search") && !factor->context;
    const struct node *values = range_values(node, searched, problems);
    factor->unit = node_text(node_get(node, "range"), "unit", NULL);
    if (values && node_get(node, "set"))
        return read_sweep(factor, node_get(node, "set"), values, &matrix->layers->rows, problems);
    if (values)
        read_named_levels(factor, values, problems);
    return values != NULL;
}

static bool read_levels(const struct matrix *matrix, struct matrix_factor *factor, const struct node *node,
                        struct problems *problems)
{
    const struct matrix_rows *rows = &matrix->layers->rows;
    struct node *patch = node_new(problems->arena, NODE_MAP, node->place);
    patch->tag = node->tag;
    for (size_t i = 0; node->type == NODE_MAP && i < node->count; i++) {
        struct node *item = node->items[i];
        if (schema_find(rows->patch.rows, item->key))
            node_add(problems->arena, patch, item->key, item);
        else if (item->tag != NODE_PLAIN || text_equal(item->key, "requires"))
            patch_refuse_tags(item, problems);
    }
    const struct node *levels = node_get(node, "levels");
    const struct node *range = node_get(node, "range"), *values = node_get(node, "values");
    bool sweep = values || (node_get(node, "set") && !range);
    if ((patch->count > 0) + (levels != NULL) + sweep + (range != NULL) > 1)
        problems_add(problems, factor->place,
                     "the factor '%s' mixes forms; give it either sections (a switch), or "
                     "`levels`, or `set` and `values`, or a `range`",
                     factor->name);
    if (levels) {
        read_named_levels(factor, levels, problems);
    } else if (range) {
        return read_range(matrix, factor, node, problems);
    } else if (sweep) {
        return read_sweep(factor, node_get(node, "set"), values, rows, problems);
    } else {
        add_level(factor, "off", factor->place, NULL, problems);
        add_level(factor, "on", factor->place, patch, problems);
    }
    return true;
}

static int by_name_then_place(const void *left, const void *right)
{
    const struct matrix_level *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = a->place.line != b->place.line ? a->place.line - b->place.line : a->place.column - b->place.column;
    return order;
}

static bool check_levels(const struct matrix_factor *factor, struct problems *problems)
{
    size_t count = factor->level_count;
    if (count == 0 || count > MATRIX_MAX_LEVELS) {
        problems_add(problems, factor->place, "the factor '%s' has %zu levels; give it from 1 to the limit of %s",
                     factor->name, count, units_grouped(MATRIX_MAX_LEVELS).text);
        return false;
    }
    struct matrix_level *sorted = arena_copy(problems->arena, factor->levels, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_name_then_place);
    for (size_t i = 0; i < count; i++) {
        if (!*sorted[i].name)
            problems_add(problems, sorted[i].place, "a level of '%s' has no name; give it one", factor->name);
        else if (i > 0 && text_equal(sorted[i].name, sorted[i - 1].name))
            problems_add(problems, sorted[i].place, "the factor '%s' has the level '%s' twice; keep one", factor->name,
                         sorted[i].name);
    }
    return true;
}

static void read_baseline(struct matrix_factor *factor, const struct node *node, struct problems *problems)
{
    const struct node *baseline = node_get(node, "baseline");
    if (!baseline || baseline->type != NODE_SCALAR || node_get(node, "range"))
        return;
    struct error err;
    size_t index;
    if (!matrix_find_level(factor, baseline->text, &index, &err)) {
        problems_add(problems, baseline->place, "%s", err.message);
        return;
    }
    struct matrix_level level = factor->levels[index];
    memmove(factor->levels + 1, factor->levels, index * sizeof level);
    factor->levels[0] = level;
}

static void read_target(struct matrix_factor *factor, const struct node *target, struct problems *problems)
{
    size_t level = factor->level_count - 1;
    factor->target = level;
    if (!target || target->type != NODE_SCALAR)
        return;
    struct error err;
    if (!matrix_find_level(factor, target->text, &level, &err))
        problems_add(problems, target->place, "%s", err.message);
    else if (level == 0)
        problems_add(problems, target->place, "the target of '%s' is its baseline; name a later level", factor->name);
    else
        factor->target = level;
}

static void check_name(const struct matrix *matrix, size_t index, struct problems *problems)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    const struct matrix_factor *factor = &matrix->factors[index];
    if (!isalpha((unsigned char)*factor->name) || factor->name[strspn(factor->name, letters)]) {
        problems_add(problems, factor->place,
                     "'%s' cannot name a factor; start with a letter, and go on with "
                     "letters, digits, _ and -",
                     factor->name);
        return;
    }
    const char *variable = factor_variable(factor->name, problems->arena);
    for (size_t i = 0; i < index; i++)
        if (text_equal(variable, factor_variable(matrix->factors[i].name, problems->arena)))
            problems_add(problems, factor->place, "the factors '%s' and '%s' would both be %s; rename one",
                         matrix->factors[i].name, factor->name, variable);
}

bool factors_read(struct matrix *matrix, const struct node *factors, struct problems *problems)
{
    if (!factors)
        return true;
    if (factors->type != NODE_MAP)
        return false;
    if (factors->count > MATRIX_MAX_FACTORS) {
        problems_add(problems, factors->items[MATRIX_MAX_FACTORS]->key_place,
                     "there are %zu factors, past the limit of %d factors; join some, or split the matrix",
                     factors->count, MATRIX_MAX_FACTORS);
        return false;
    }
    bool ok = true;
    matrix->factor_count = factors->count;
    matrix->factors = ARENA_NEW(problems->arena, struct matrix_factor, matrix->factor_count);
    for (size_t i = 0; i < factors->count; i++) {
        const struct node *node = factors->items[i];
        struct matrix_factor *factor = &matrix->factors[i];
        *factor = (struct matrix_factor){
            .name = node->key,
            .place = node->key_place,
            .about = node_text(node, "about", NULL),
            .cost = node_number(node, "cost", 1),
            .context = node_switch(node, "context", false),
        };
        check_name(matrix, i, problems);
        if (!read_levels(matrix, factor, node, problems) || !check_levels(factor, problems)) {
            ok = false;
            continue;
        }
        read_baseline(factor, node, problems);
        read_target(factor, node_get(node, "target"), problems);
    }
    return ok;
}
