/* When a change pays, where too few pairs of cells differ in it alone. The model's gain is split by the factor that
 * parts it most, and each side again, while the two sides' gains differ by more than the margin and than chance. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/corners.h"

enum {
    DEEPEST = 3,
    MAX_CUTS = 7, /* that are tried in one factor */
};
static const double LEAST_RELEVANCE = 0.002, LEAST_EXPLAINED = 0.05;

struct tree {
    struct analysis *analysis;
    struct change *change;
    struct arena scratch;
    double most_explained; /* by the main condition */
};

/* The change's gain under a condition. */
struct side {
    struct condition condition;
    struct model_sum gain;
    double cells, value;
};

static struct side side_of(struct tree *tree, const struct condition *parent, const struct level_set *own)
{
    struct side side = {0};
    conditions_narrow(&tree->scratch, &side.condition, parent->when, parent->when_count);
    conditions_narrow(&tree->scratch, &side.condition, own, own != NULL);
    struct corners corners;
    struct axis axis = corners_axis(tree->analysis, tree->change);
    corners_open(&corners, tree->analysis, &axis, 1, side.condition.when, side.condition.when_count);
    side.cells = corners.cells;
    if (side.cells > 0) {
        corners_add(&corners, (const double[]){-1, 1, 0, 0}, &tree->scratch, &side.gain);
        side.value = model_sum_value(prediction_model(tree->analysis), side.gain);
    }
    arena_release(&corners.arena);
    return side;
}

/* ONE times its weight, plus OTHER times its own. */
static struct number combine(struct tree *tree, struct model_sum one, double weight, struct model_sum other,
                             double other_weight)
{
    struct model_sum sum = {0};
    for (size_t i = 0; i < one.count + other.count; i++) {
        struct model_term term = i < one.count ? one.terms[i] : other.terms[i - one.count];
        term.weight *= i < one.count ? weight : other_weight;
        *ARENA_PUSH(&tree->scratch, sum.terms, sum.count) = term;
    }
    return weights_predict(tree->analysis, sum);
}

/* The factor's levels under a condition, numbers in their order. */
static struct level_set levels_under(struct tree *tree, const struct condition *condition, size_t factor)
{
    size_t all = tree->analysis->data->factors[factor].level_count, count = 0;
    const uint16_t *rising = tree->analysis->level_orders[factor].rising;
    uint16_t *levels = ARENA_NEW(&tree->scratch, uint16_t, all);
    for (size_t rank = 0; rank < all; rank++) {
        bool held = true;
        levels[count] = rising ? rising[rank] : (uint16_t)rank;
        for (size_t i = 0; i < condition->when_count; i++)
            held &= condition->when[i].factor != factor || level_set_has(condition->when[i], levels[count]);
        count += held;
    }
    return (struct level_set){factor, levels, count};
}

/* Numbers are cut in two, and of names one is set against the rest. The side with the baseline comes first. */
static void cut_levels(struct tree *tree, struct level_set all, size_t at, struct level_set halves[2])
{
    uint16_t *levels = arena_copy(&tree->scratch, all.levels, all.count * sizeof *levels);
    if (!tree->analysis->level_orders[all.factor].rising) {
        memmove(levels + 1, levels, (at - 1) * sizeof *levels);
        levels[0] = all.levels[at - 1];
        at = 1;
    }
    struct level_set low = {all.factor, levels, at}, high = {all.factor, levels + at, all.count - at};
    bool swapped = level_set_has(high, tree->analysis->data->factors[all.factor].baseline);
    halves[swapped] = low;
    halves[!swapped] = high;
}

/* Returns the number of splits that it tried. */
static double find_split(struct tree *tree, const struct condition *parent, struct side best[2])
{
    const struct analysis *analysis = tree->analysis;
    double tried = 0, most = 0;
    for (size_t f = 0; f < analysis->data->factor_count; f++) {
        if (f == tree->change->factor)
            continue;
        struct level_set all = levels_under(tree, parent, f);
        bool named = !analysis->level_orders[f].rising && all.count > 2;
        size_t cuts = all.count - !named, stride = named ? 1 : 1 + cuts / (MAX_CUTS + 1);
        for (size_t at = stride; at <= cuts && at <= stride * MAX_CUTS; at += stride) {
            tried++;
            if (prediction_model(analysis)->relevance[f] < LEAST_RELEVANCE)
                continue;
            struct level_set halves[2];
            cut_levels(tree, all, at, halves);
            struct side sides[] = {side_of(tree, parent, &halves[0]), side_of(tree, parent, &halves[1])};
            double explained = pow(sides[0].value - sides[1].value, 2) / (1 / sides[0].cells + 1 / sides[1].cells);
            if (explained > most) {
                most = explained;
                memcpy(best, sides, sizeof sides);
            }
        }
    }
    return most > 0 ? tried : 0;
}

static struct condition *keep(struct tree *tree, const struct side *side, struct condition *parent)
{
    struct arena *arena = tree->analysis->data->arena;
    struct condition *condition = ARENA_NEW(arena, struct condition, 1);
    for (size_t i = 0; i < side->condition.when_count; i++) {
        struct level_set set = side->condition.when[i];
        set.levels = arena_copy(arena, set.levels, set.count * sizeof *set.levels);
        conditions_narrow(arena, condition, &set, 1);
    }
    condition->parent = parent;
    condition->gain = parent ? weights_predict(tree->analysis, side->gain) : tree->change->effect;
    condition->p = condition->gain.p;
    return condition;
}

/* Of the root's two sides, which tie, the second is the easier to name. */
static void consider_as_main(struct tree *tree, const struct side *root, const struct side *side,
                             const struct condition *condition)
{
    double share = side->cells / root->cells, gap = (side->value - root->value) / (1 - share);
    double explained = gap * gap * share * (1 - share);
    if (explained < tree->most_explained * (1 - 1e-6))
        return;
    tree->most_explained = explained;
    tree->change->conditions.main = condition;
    tree->change->conditions.otherwise = combine(tree, root->gain, 1 / (1 - share), side->gain, -share / (1 - share));
}

static void grow(struct tree *tree, const struct side *root, struct condition *node, size_t depth, double choices)
{
    const struct analysis *analysis = tree->analysis;
    struct conditions *conditions = &tree->change->conditions;
    struct side sides[2] = {0};
    double margin = quantities_margin(analysis), tried = depth < DEEPEST ? find_split(tree, node, sides) : 0;
    double alpha = analysis->alpha / (double)(analysis->data->factor_count * analysis->engine->part_count) / choices;
    if (tried == 0 || !(fabs(sides[0].value - sides[1].value) > margin) ||
        !(combine(tree, sides[0].gain, 1, sides[1].gain, -1).p < alpha / tried)) {
        *ARENA_PUSH(analysis->data->arena, conditions->leaves, conditions->leaf_count) = node;
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        node->sides[side] = keep(tree, &sides[side], node);
        consider_as_main(tree, root, &sides[side], node->sides[side]);
        grow(tree, root, node->sides[side], depth + 1, 4 * choices);
    }
}

void predicted_conditions_find(struct analysis *analysis, struct change *change)
{
    if (analysis->data->settings.depth != DEPTH_ALL ||
        (analysis_has_many_numbers(analysis, change->factor) && change != analysis->credits[change->factor].target))
        return;
    struct tree tree = {analysis, change, .most_explained = 0};
    struct side root = side_of(&tree, &(struct condition){0}, NULL);
    struct condition *kept = keep(&tree, &root, NULL);
    change->conditions.root = kept;
    const struct model *model = prediction_model(analysis);
    bool matters = model->relevance[change->factor] >= LEAST_RELEVANCE && model->check.explained >= LEAST_EXPLAINED;
    grow(&tree, &root, kept, matters ? 0 : DEEPEST, 1);
    if (change->conditions.main)
        conditions_describe_rest(analysis, &change->conditions);
    arena_release(&tree.scratch);
}
