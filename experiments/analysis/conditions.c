/* When each change pays. Its comparisons are split again and again by whichever factor parts their gains best. A gain
 * that needs four other changes hardly shows in the first of those splits, so all are made first, and then those are
 * taken back that neither are real nor lead to one that is. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/gains.h"

enum {
    DEEPEST = 5
};

struct node {
    struct condition condition; /* first, so that its links lead to nodes */
    struct gains gains;         /* its two sides' lie side by side in it */
    struct level_set *own;      /* what tells it from its other side */
    size_t own_count;
};

struct tree {
    struct analysis *analysis;
    struct change *change;
    struct arena *scratch;
    uint64_t others; /* the factors that may split it */
};

/* The gains at one level of a factor. */
struct level_sum {
    uint16_t level;
    double sum, count;
};

struct split {
    struct level_sum *levels; /* those that occur, by their mean gain; the first `cut` make one side */
    size_t factor, level_count, cut;
    double explained; /* sum of squares */
};

static struct node *side_of(const struct node *node, size_t side)
{
    return (struct node *)node->condition.sides[side];
}

static int by_mean(const void *left, const void *right)
{
    const struct level_sum *a = left, *b = right;
    double difference = a->sum / a->count - b->sum / b->count;
    return difference != 0 ? (difference > 0) - (difference < 0) : a->level - b->level;
}

static double squares_between(double sum, double count, double whole_sum, double whole_count)
{
    double gap = sum / count - (whole_sum - sum) / (whole_count - count);
    return gap * gap * count * (whole_count - count) / whole_count;
}

static struct split split_by(const struct tree *tree, struct gains gains, size_t factor)
{
    size_t level_count = tree->analysis->data->factors[factor].level_count;
    struct split split = {.levels = ARENA_NEW(tree->scratch, struct level_sum, level_count), .factor = factor};
    double whole = 0, sum = 0, count = 0;
    for (size_t i = 0; i < gains.count; i++) {
        struct level_sum *level = &split.levels[gain_level(tree->analysis, gains.items[i], factor)];
        level->sum += gains.items[i].value;
        level->count++;
        whole += gains.items[i].value;
    }
    for (size_t level = 0; level < level_count; level++) {
        split.levels[level].level = (uint16_t)level;
        if (split.levels[level].count > 0)
            split.levels[split.level_count++] = split.levels[level];
    }
    qsort(split.levels, split.level_count, sizeof *split.levels, by_mean);
    for (size_t cut = 1; cut < split.level_count; cut++) {
        sum += split.levels[cut - 1].sum;
        count += split.levels[cut - 1].count;
        double explained = squares_between(sum, count, whole, (double)gains.count);
        if (explained > split.explained) {
            split.explained = explained;
            split.cut = cut;
        }
    }
    return split;
}

static struct level_set levels_in(const struct tree *tree, struct gains gains, size_t factor, struct arena *arena)
{
    size_t level_count = tree->analysis->data->factors[factor].level_count, count = 0;
    uint16_t *levels = ARENA_NEW(arena, uint16_t, level_count);
    for (size_t i = 0; i < gains.count; i++)
        levels[gain_level(tree->analysis, gains.items[i], factor)] = true;
    for (size_t level = 0; level < level_count; level++)
        if (levels[level])
            levels[count++] = (uint16_t)level;
    return (struct level_set){factor, levels, count};
}

/* Moves to the front the gains that match every one of SETS, and returns how many they are. */
static size_t gather(const struct tree *tree, struct gains gains, const struct level_set *sets, size_t set_count)
{
    size_t count = 0;
    for (size_t i = 0; i < gains.count; i++) {
        struct gain gain = gains.items[i];
        size_t held = 0;
        while (held < set_count && level_set_has(sets[held], gain_level(tree->analysis, gain, sets[held].factor)))
            held++;
        if (held == set_count) {
            gains.items[i] = gains.items[count];
            gains.items[count++] = gain;
        }
    }
    return count;
}

/* The side that has the factor's baseline comes first. */
static void divide(const struct tree *tree, struct gains gains, const struct split *split, struct gains sides[2])
{
    bool baseline_is_low = false;
    for (size_t i = 0; i < split->cut; i++)
        baseline_is_low |= split->levels[i].level == tree->analysis->data->factors[split->factor].baseline;
    size_t from = baseline_is_low ? 0 : split->cut, to = baseline_is_low ? split->cut : split->level_count;
    uint16_t *levels = ARENA_NEW(tree->scratch, uint16_t, to - from);
    for (size_t i = from; i < to; i++)
        levels[i - from] = split->levels[i].level;
    size_t count = gather(tree, gains, &(struct level_set){split->factor, levels, to - from}, 1);
    sides[0] = (struct gains){gains.items, count};
    sides[1] = (struct gains){gains.items + count, gains.count - count};
}

static bool repeats_earlier(const struct tree *tree, size_t factor)
{
    const struct analysis *analysis = tree->analysis;
    const struct change *first = &analysis->changes[analysis->engine->first_change[factor]];
    return first->repeats_earlier && analysis->data->factors[factor].level_count == 2;
}

/* In a design such as first-and-last, other factors part the gains in just the same way. Any of them may be the cause,
 * so all are named. */
static void name_sides(const struct tree *tree, struct node *sides, size_t factor)
{
    struct arena *arena = tree->analysis->data->arena;
    for (size_t next = 0; next <= tree->analysis->data->factor_count; next++) {
        size_t f = next ? next - 1 : factor;
        if (next && (f == factor || !set_has(tree->others, f)))
            continue;
        struct level_set first = levels_in(tree, sides[0].gains, f, tree->scratch);
        bool apart = true;
        for (size_t i = 0; apart && i < sides[1].gains.count; i++)
            apart = !level_set_has(first, gain_level(tree->analysis, sides[1].gains.items[i], f));
        for (size_t side = 0; apart && side < 2; side++)
            *ARENA_PUSH(arena, sides[side].own, sides[side].own_count) = levels_in(tree, sides[side].gains, f, arena);
    }
}

static double range_of(struct gains gains)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < gains.count; i++) {
        least = gains.items[i].value < least ? gains.items[i].value : least;
        most = gains.items[i].value > most ? gains.items[i].value : most;
    }
    return most - least;
}

/* NODE is one of CHOICES that could have stood at its depth. */
static void grow(const struct tree *tree, struct node *node, size_t depth, double choices)
{
    const struct analysis *analysis = tree->analysis;
    if (depth == DEEPEST || range_of(node->gains) <= quantities_margin(analysis))
        return;
    struct split best = {0};
    double splits = 0;
    for (size_t f = 0; f < analysis->data->factor_count; f++) {
        struct split split = set_has(tree->others, f) ? split_by(tree, node->gains, f) : (struct split){0};
        if (split.level_count > 1)
            splits += exp2((double)split.level_count - 1) - 1;
        if (split.explained > best.explained * (1 + 1e-9))
            best = split;
    }
    if (!best.cut)
        return;
    splits = fmin(splits, exp2((double)node->gains.count - 1) - 1);

    struct gains halves[2];
    divide(tree, node->gains, &best, halves);
    struct node sides[] = {{.gains = halves[0]}, {.gains = halves[1]}};
    /* Each depth gets half the chance of the one above it, and the same node is reached by any order of its splits. */
    for (size_t side = 0; side < 2; side++)
        grow(tree, &sides[side], depth + 1, 2 * choices * 2 * splits / (double)(depth + 1));
    if (!sides[0].condition.sides[0] && !sides[1].condition.sides[0] &&
        !gains_differ(analysis, halves, 2, 2 * choices * splits))
        return;
    name_sides(tree, sides, best.factor);
    for (size_t side = 0; side < 2; side++)
        node->condition.sides[side] = arena_copy(analysis->data->arena, &sides[side], sizeof *sides);
}

static int by_factor(const void *left, const void *right)
{
    const struct level_set *a = left, *b = right;
    return (a->factor > b->factor) - (a->factor < b->factor);
}

void conditions_narrow(struct arena *arena, struct condition *condition, const struct level_set *own, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < condition->when_count && condition->when[at].factor != own[i].factor)
            at++;
        if (at == condition->when_count)
            (void)ARENA_PUSH(arena, condition->when, condition->when_count);
        condition->when[at] = own[i];
    }
    if (condition->when_count)
        qsort(condition->when, condition->when_count, sizeof *condition->when, by_factor);
}

/* Gives each node that was kept its numbers, and finds the leaves and the main condition. */
static void describe(const struct tree *tree, struct node *node, double *most_explained)
{
    struct arena *arena = tree->analysis->data->arena;
    struct conditions *conditions = &tree->change->conditions;
    struct condition *condition = &node->condition;
    condition->comparisons = node->gains.count;
    condition->gain = gains_mean(tree->analysis, &node->gains, 1);
    condition->p = gains_p(tree->analysis, node->gains, &condition->gain);
    if (condition->parent) {
        conditions_narrow(arena, condition, condition->parent->when, condition->parent->when_count);
        conditions_narrow(arena, condition, node->own, node->own_count);
        double count = (double)condition->comparisons, whole = (double)conditions->root->comparisons;
        double explained =
            squares_between(count * condition->gain.est, count, whole * conditions->root->gain.est, whole);
        /* The root's two sides tie. The one with fewer levels, or else the second, is the easier to name. */
        bool ties =
            conditions->main && conditions->main->parent == conditions->root && condition->parent == conditions->root;
        if (ties ? node->own->count <= conditions->main->when->count : explained > *most_explained) {
            conditions->main = condition;
            *most_explained = explained;
        }
    }
    if (!condition->sides[0])
        *ARENA_PUSH(arena, conditions->leaves, conditions->leaf_count) = condition;
    for (size_t side = 0; condition->sides[0] && side < 2; side++) {
        condition->sides[side]->parent = condition;
        describe(tree, side_of(node, side), most_explained);
    }
}

static bool is_within(const struct condition *condition, const struct condition *ancestor)
{
    while (condition && condition != ancestor)
        condition = condition->parent;
    return condition != NULL;
}

void conditions_describe_rest(const struct analysis *analysis, struct conditions *conditions)
{
    double largest = -1;
    for (size_t i = 0; i < conditions->leaf_count; i++) {
        const struct condition *leaf = conditions->leaves[i];
        if (!is_within(leaf, conditions->main) && !(fabs(leaf->gain.est) <= largest)) {
            conditions->largest_otherwise = leaf;
            largest = fabs(leaf->gain.est);
        }
    }
    conditions->little_otherwise = largest <= fmax(quantities_margin(analysis), fabs(conditions->main->gain.est) / 5);
}

static void describe_the_rest(const struct tree *tree, struct gains all)
{
    struct conditions *conditions = &tree->change->conditions;
    struct gains main = ((const struct node *)conditions->main)->gains;
    size_t before = (size_t)(main.items - all.items);
    struct gains rest[] = {{all.items, before}, {main.items + main.count, all.count - before - main.count}};
    conditions->otherwise = gains_mean(tree->analysis, rest, COUNT_OF(rest));
    conditions_describe_rest(tree->analysis, conditions);
}

static struct node *other_side(const struct node *node)
{
    const struct condition *parent = node->condition.parent;
    return (struct node *)parent->sides[parent->sides[0] == &node->condition];
}

/* Whether LAST's split makes another difference where the split of ABOVE, an ancestor, went the other way. */
static bool depends_on(const struct tree *tree, const struct node *last, const struct node *above)
{
    struct level_set between[DEEPEST];
    size_t count = 0;
    for (const struct condition *next = last->condition.parent; next != &above->condition; next = next->parent)
        between[count++] = *((const struct node *)next)->own;
    struct gains away = other_side(above)->gains;
    away.items = arena_copy(tree->scratch, away.items, away.count * sizeof *away.items);
    away.count = gather(tree, away, between, count);
    size_t alike = gather(tree, away, last->own, 1);
    struct gains lists[] = {
        last->gains, other_side(last)->gains, {away.items, alike}, {away.items + alike, away.count - alike}};
    return alike && alike < away.count && gains_differ(tree->analysis, lists, COUNT_OF(lists), DEEPEST);
}

static void find_group(const struct tree *tree)
{
    struct conditions *conditions = &tree->change->conditions;
    const struct node *main = (const struct node *)conditions->main;
    uint64_t group = set_of(tree->change->factor) | set_of(main->own->factor);
    for (const struct condition *above = main->condition.parent; above->parent; above = above->parent)
        if (depends_on(tree, main, (const struct node *)above))
            group |= set_of(((const struct node *)above)->own->factor);
    conditions->group = set_size(group) > 2 ? group : 0;
}

static void find_tree(struct analysis *analysis, struct change *change, struct gains gains, struct arena *scratch)
{
    struct tree tree = {analysis, change, scratch, 0};
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        if (f != change->factor && !repeats_earlier(&tree, f))
            tree.others |= set_of(f);
    struct node *root = ARENA_NEW(analysis->data->arena, struct node, 1);
    root->gains = gains;
    grow(&tree, root, 0, 1);
    change->conditions.root = &root->condition;
    describe(&tree, root, &(double){0});
    if (change->companion_count && !number_known(&change->effect))
        change->effect = root->condition.gain;
    if (!change->conditions.main)
        return;
    describe_the_rest(&tree, gains);
    find_group(&tree);
    change->conditions.saving_s = gains_steady_saving_s(analysis, gains);
}

/* Where the comparisons are none, or too few to judge by without repeats. */
static bool needs_model(const struct analysis *analysis, const struct change *change, struct gains gains)
{
    return change->effect.tier == TIER_PREDICTED && (!gains.count || analysis_is_scattered(analysis));
}

void conditions_find(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->change_count; i++)
        analysis->changes[i].conditions = (struct conditions){.otherwise = number_unknown(), .saving_s = NAN};
    if (analysis->data->settings.depth == DEPTH_VERDICTS)
        return;
    struct arena lists = {0};
    /* All companions are found before any tree is grown. */
    struct gains *gains = ARENA_NEW(&lists, struct gains, analysis->change_count);
    for (size_t i = 0; i < analysis->change_count; i++)
        gains[i] = gains_of(analysis, &analysis->changes[i], &lists);
    for (size_t i = 0; i < analysis->change_count; i++) {
        struct arena scratch = {0};
        if (needs_model(analysis, &analysis->changes[i], gains[i]))
            predicted_conditions_find(analysis, &analysis->changes[i]);
        else if (gains[i].count)
            find_tree(analysis, &analysis->changes[i], gains[i], &scratch);
        arena_release(&scratch);
    }
    arena_release(&lists);
}

const struct condition *conditions_leaf(const struct change *change, const uint16_t *levels)
{
    const struct condition *node = change->conditions.root;
    while (node && node->sides[0]) {
        /* Where several factors part the sides alike, a cell that was not measured goes with most of them. */
        size_t votes[2] = {0};
        for (size_t side = 0; side < 2; side++)
            for (const struct level_set *set = node->sides[side]->when;
                 set < node->sides[side]->when + node->sides[side]->when_count; set++)
                votes[side] += level_set_has(*set, levels[set->factor]);
        node = node->sides[votes[1] > votes[0]];
    }
    return node;
}

bool change_has_many_comparisons(const struct change *change)
{
    enum {
        MANY = 8
    };
    return change->conditions.root && change->conditions.root->comparisons >= MANY;
}
