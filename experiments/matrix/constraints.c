/* What factors say about one another: `exclude`, `requires` and `overrides`. */
#include "experiments/matrix/layers.h"

static bool read_term(const struct matrix *matrix, const struct node *node, struct factor_term *term,
                      struct problems *problems)
{
    struct error err;
    if (node->type != NODE_SCALAR || problems->overflowed)
        return false; /* already reported */
    if (!matrix_find_factor(matrix, node->key, &term->factor, &err))
        problems_add(problems, node->key_place, "%s", err.message);
    else if (!matrix_find_level(&matrix->factors[term->factor], node->text, &term->level, &err))
        problems_add(problems, node->place, "%s", err.message);
    else
        return true;
    return false;
}

static struct matrix_exclusion new_exclusion(size_t count, struct place place, struct arena *arena)
{
    return (struct matrix_exclusion){ARENA_NEW(arena, struct factor_term, count), count, place};
}

static void read_exclusion(struct matrix *matrix, const struct node *node, struct problems *problems)
{
    struct matrix_exclusion exclusion = new_exclusion(node->count, node->place, problems->arena);
    bool ok = node->count > 0;
    if (!ok)
        problems_add(problems, node->place,
                     "an empty entry of 'exclude' matches every cell; name a factor and a level");
    for (size_t i = 0; i < node->count; i++)
        ok = read_term(matrix, node->items[i], &exclusion.terms[i], problems) && ok;
    if (ok)
        *ARENA_PUSH(problems->arena, matrix->exclusions, matrix->exclusion_count) = exclusion;
}

static void read_requirement(struct matrix *matrix, size_t factor, const struct node *node, struct problems *problems)
{
    struct matrix_exclusion exclusion = new_exclusion(2, node->key_place, problems->arena);
    exclusion.terms[0] = (struct factor_term){.factor = factor, .negated = true};
    exclusion.terms[1].negated = true;
    if (!read_term(matrix, node, &exclusion.terms[1], problems))
        return;
    if (exclusion.terms[1].factor == factor)
        problems_add(problems, node->key_place, "'%s' cannot require itself; name another factor", node->key);
    else
        *ARENA_PUSH(problems->arena, matrix->exclusions, matrix->exclusion_count) = exclusion;
}

static void read_override(struct matrix *matrix, size_t factor, const struct node *name, struct problems *problems)
{
    struct error err;
    size_t other;
    if (name->type != NODE_SCALAR || problems->overflowed)
        return;
    if (!matrix_find_factor(matrix, name->text, &other, &err))
        problems_add(problems, name->place, "%s", err.message);
    else if (other == factor)
        problems_add(problems, name->place, "'%s' cannot override itself; name another factor", name->text);
    else
        matrix->factors[factor].overrides |= FACTOR_BIT(other);
}

static void order_layers(struct matrix *matrix, struct problems *problems)
{
    uint64_t placed = 0;
    for (size_t position = 0; position < matrix->factor_count; position++) {
        size_t next = SIZE_MAX, first_left = SIZE_MAX;
        for (size_t i = matrix->factor_count; i-- > 0;) {
            if (placed & FACTOR_BIT(i))
                continue;
            first_left = i;
            next = matrix->factors[i].overrides & ~placed ? next : i;
        }
        if (next == SIZE_MAX) {
            next = first_left;
            problems_add(problems, matrix->factors[next].place,
                         "the 'overrides' of '%s' lead round in a circle; let "
                         "only one of two factors override the other",
                         matrix->factors[next].name);
        }
        placed |= FACTOR_BIT(next);
        matrix->layers->order[position] = next;
    }
}

static size_t count_if(const struct node *node, enum node_type type)
{
    return node && node->type == type ? node->count : 0;
}

void constraints_read(struct matrix *matrix, const struct node *file, struct problems *problems)
{
    for (size_t factor = 0; factor < matrix->factor_count; factor++) {
        const struct node *node = node_get(file, "factors")->items[factor];
        const struct node *needs = node_get(node, "requires"), *overrides = node_get(node, "overrides");
        for (size_t i = 0; i < count_if(needs, NODE_MAP); i++)
            read_requirement(matrix, factor, needs->items[i], problems);
        for (size_t i = 0; i < count_if(overrides, NODE_LIST); i++)
            read_override(matrix, factor, overrides->items[i], problems);
    }
    const struct node *exclude = node_get(file, "exclude");
    for (size_t i = 0; i < count_if(exclude, NODE_LIST); i++)
        if (exclude->items[i]->type == NODE_MAP)
            read_exclusion(matrix, exclude->items[i], problems);
    order_layers(matrix, problems);
}

bool matrix_exclusion_holds(const struct matrix_exclusion *exclusion, const struct cell *cell)
{
    for (size_t i = 0; i < exclusion->count; i++) {
        const struct factor_term *term = &exclusion->terms[i];
        if ((cell->levels[term->factor] == term->level) == term->negated)
            return false;
    }
    return true;
}

const struct matrix_exclusion *matrix_excludes(const struct matrix *matrix, const struct cell *cell)
{
    for (size_t i = 0; i < matrix->exclusion_count; i++)
        if (matrix_exclusion_holds(&matrix->exclusions[i], cell))
            return &matrix->exclusions[i];
    return NULL;
}
