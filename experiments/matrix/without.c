/* From the declared factors to those that vary. */
#include <string.h>

#include "base/text.h"
#include "experiments/matrix/layers.h"

/* What is left of one declared factor. */
struct remains {
    bool *dropped;
    size_t count;
    size_t *new_index; /* of each level that is left */
};

enum truth {
    NEVER,
    SOMETIMES,
    ALWAYS,
};

static enum truth truth_of(const struct factor_term *term, const struct remains *remains)
{
    const struct remains *left = &remains[term->factor];
    if (!left->dropped[term->level] && left->count > 1)
        return SOMETIMES;
    return left->dropped[term->level] == term->negated ? ALWAYS : NEVER;
}

/* Drops the levels for which TERM holds. */
static void drop(const struct matrix *matrix, struct factor_term term, struct remains *remains)
{
    struct remains *left = &remains[term.factor];
    for (size_t level = 0; level < matrix->factors[term.factor].level_count; level++) {
        if ((level == term.level) != term.negated && !left->dropped[level]) {
            left->dropped[level] = true;
            left->count--;
        }
    }
}

static bool drop_as_asked(const struct matrix *matrix, const char *asked, struct remains *remains,
                          struct problems *problems)
{
    const struct place place = {.file = "--without"};
    const char *equals = strchr(asked, '=');
    struct factor_term term = {.negated = !equals};
    struct error err;
    if (!matrix_find_factor(matrix, arena_copy(problems->arena, asked, strcspn(asked, "=")), &term.factor, &err) ||
        (equals && !matrix_find_level(&matrix->factors[term.factor], equals + 1, &term.level, &err))) {
        problems_add(problems, place, "%s", err.message);
        return true;
    }
    drop(matrix, term, remains);
    if (remains[term.factor].count == 0)
        problems_add(problems, place, "no level of '%s' is left; keep one", matrix->factors[term.factor].name);
    return remains[term.factor].count > 0;
}

/* Gives the terms that are still open in REST, whose room is the exclusion's. False if it can never hold. */
static bool simplify(const struct matrix_exclusion *exclusion, const struct remains *remains, struct factor_term *rest,
                     size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < exclusion->count; i++) {
        enum truth truth = truth_of(&exclusion->terms[i], remains);
        if (truth == NEVER)
            return false;
        if (truth == SOMETIMES)
            rest[(*count)++] = exclusion->terms[i];
    }
    return true;
}

/* A constraint with one open term rules those levels out everywhere, which may in turn close other terms. */
static bool drop_unreachable(const struct matrix *matrix, struct remains *remains, struct problems *problems)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < matrix->exclusion_count; i++) {
            struct factor_term rest[MATRIX_MAX_FACTORS];
            size_t count;
            if (!simplify(&matrix->exclusions[i], remains, rest, &count) || count > 1)
                continue;
            if (count == 0) {
                problems_add(problems, matrix->exclusions[i].place,
                             "this constraint rules out every cell that is "
                             "left; loosen it%s",
                             matrix->without_count ? ", or leave out less with --without" : "");
                return false;
            }
            drop(matrix, rest[0], remains);
            changed = true;
        }
    }
    return true;
}

static struct matrix_factor what_is_left(const struct matrix_factor *declared, struct remains *left,
                                         struct arena *arena)
{
    struct matrix_factor factor = *declared;
    factor.levels = ARENA_NEW(arena, struct matrix_level, left->count);
    factor.level_count = 0;
    for (size_t level = 0; level < declared->level_count; level++) {
        if (left->dropped[level])
            continue;
        left->new_index[level] = factor.level_count;
        factor.levels[factor.level_count++] = declared->levels[level];
    }
    size_t target = left->new_index[declared->target];
    factor.target = target ? target : factor.level_count - 1;
    return factor;
}

static void keep_varying(struct matrix *matrix, struct remains *remains, struct arena *arena)
{
    struct matrix_layers *layers = matrix->layers;
    layers->declared = matrix->factors;
    layers->count = matrix->factor_count;
    matrix->factors = ARENA_NEW(arena, struct matrix_factor, layers->count);
    matrix->factor_count = 0;
    for (size_t i = 0; i < layers->count; i++) {
        struct matrix_factor factor = what_is_left(&layers->declared[i], &remains[i], arena);
        layers->varying[i] = factor.level_count > 1 ? matrix->factor_count : SIZE_MAX;
        if (factor.level_count > 1) {
            matrix->factors[matrix->factor_count++] = factor;
            continue;
        }
        layers->held[i] = factor.levels;
        const char *held = arena_printf(arena, "%s=%s", factor.name, factor.levels->name);
        *ARENA_PUSH(arena, matrix->held, matrix->held_count) = held;
    }
    for (size_t i = 0; i < matrix->factor_count; i++) {
        uint64_t declared = matrix->factors[i].overrides;
        matrix->factors[i].overrides = 0;
        for (size_t other = 0; other < layers->count; other++)
            if (declared & FACTOR_BIT(other) && !layers->held[other])
                matrix->factors[i].overrides |= FACTOR_BIT(layers->varying[other]);
    }
}

static void keep_open_exclusions(struct matrix *matrix, const struct remains *remains)
{
    size_t kept = 0;
    for (size_t i = 0; i < matrix->exclusion_count; i++) {
        struct matrix_exclusion open = matrix->exclusions[i];
        if (!simplify(&matrix->exclusions[i], remains, open.terms, &open.count))
            continue;
        for (struct factor_term *term = open.terms; term < open.terms + open.count; term++) {
            term->level = remains[term->factor].new_index[term->level];
            term->factor = matrix->layers->varying[term->factor];
        }
        matrix->exclusions[kept++] = open;
    }
    matrix->exclusion_count = kept;
}

bool without_apply(struct matrix *matrix, struct problems *problems)
{
    struct arena *arena = problems->arena;
    struct remains *remains = ARENA_NEW(arena, struct remains, matrix->factor_count);
    for (size_t i = 0; i < matrix->factor_count; i++) {
        size_t count = matrix->factors[i].level_count;
        remains[i] = (struct remains){ARENA_NEW(arena, bool, count), count, ARENA_NEW(arena, size_t, count)};
    }
    for (size_t i = 0; i < matrix->without_count; i++)
        if (!drop_as_asked(matrix, matrix->withouts[i], remains, problems))
            return false;
    if (!drop_unreachable(matrix, remains, problems))
        return false;
    keep_varying(matrix, remains, arena);
    keep_open_exclusions(matrix, remains);
    return true;
}

void without_all_but(struct matrix *matrix, const char *only, struct problems *problems)
{
    const struct place place = {.file = "--only"};
    uint64_t kept = 0;
    size_t count = 0, named, factor;
    struct error err;
    for (char **name = text_split(problems->arena, only, ",", &named); *name; name++) {
        if (matrix_find_factor(matrix, text_trim(*name), &factor, &err))
            kept |= FACTOR_BIT(factor);
        else
            problems_add(problems, place, "%s", err.message);
    }
    if (!named)
        problems_add(problems, place, "it names no factor; write it as a,b");
    const char **all = NULL;
    for (size_t i = 0; i < matrix->without_count; i++)
        *ARENA_PUSH(problems->arena, all, count) = matrix->withouts[i];
    for (size_t i = 0; i < matrix->factor_count; i++)
        if (!(kept & FACTOR_BIT(i)))
            *ARENA_PUSH(problems->arena, all, count) = matrix->factors[i].name;
    matrix->withouts = all;
    matrix->without_count = count;
}
