/* Settings that would be accepted and then change nothing: a run would measure something else than was meant. */
#include "base/text.h"
#include "experiments/matrix/layers.h"

/* The keys that lead to a node, from the node upwards. */
struct trail {
    const char *key;
    const struct trail *parent;
};

/* What TREE holds at the end of TRAIL. With STOP_AT_TAG, a tagged node on the way there stands for it. */
static const struct node *follow(const struct node *tree, const struct trail *trail, bool stop_at_tag)
{
    if (!trail)
        return tree;
    const struct node *parent = follow(tree, trail->parent, stop_at_tag);
    return parent && stop_at_tag && parent->tag != NODE_PLAIN ? parent : node_get(parent, trail->key);
}

static bool set_by_another(const struct matrix_layers *layers, size_t factor, const struct trail *trail)
{
    for (size_t other = 0; other < layers->count; other++) {
        for (size_t level = 0; other != factor && level < layers->declared[other].level_count; level++) {
            const struct node *node = follow(layers->declared[other].levels[level].patch, trail, false);
            if (node && node->tag != NODE_UNSET)
                return true;
        }
    }
    return false;
}

/* Only for a switch: among named levels or swept values, !unset is a fair way to say "without it". */
static void check_unsets(const struct matrix *matrix, size_t factor, const struct node *patch,
                         const struct trail *trail, struct problems *problems)
{
    if (patch->tag == NODE_UNSET && !follow(matrix->base, trail, false) &&
        !set_by_another(matrix->layers, factor, trail))
        problems_add(problems, patch->place,
                     "!unset removes nothing, as neither the base nor another factor sets "
                     "'%s'; check its spelling, or set it in the base",
                     patch->key);
    for (size_t i = 0; patch->type == NODE_MAP && i < patch->count && !problems->overflowed; i++)
        check_unsets(matrix, factor, patch->items[i], &(struct trail){patch->items[i]->key, trail}, problems);
}

static bool replaced_by_every_level(const struct matrix_factor *factor, const struct trail *trail)
{
    for (size_t level = 0; level < factor->level_count; level++) {
        const struct node *node = follow(factor->levels[level].patch, trail, true);
        if (!node || (node->type != NODE_SCALAR && node->tag == NODE_PLAIN))
            return false;
    }
    return true;
}

static void check_sets(const struct matrix_layers *layers, const struct node *node, const struct trail *trail,
                       struct problems *problems)
{
    for (size_t i = 0; node->type == NODE_MAP && i < node->count; i++)
        check_sets(layers, node->items[i], &(struct trail){node->items[i]->key, trail}, problems);
    for (size_t i = 0; node->type != NODE_MAP && text_equal(node->place.file, "--set") && i < layers->count; i++)
        if (replaced_by_every_level(&layers->declared[i], trail))
            problems_add(problems, node->place,
                         "'%s' would have no effect, as every level of the factor '%s' replaces "
                         "it; set the factor's values or levels instead, as in factors.%s.values=[...]",
                         node->key, layers->declared[i].name, layers->declared[i].name);
}

void no_effect_check(const struct matrix *matrix, struct problems *problems)
{
    const struct matrix_layers *layers = matrix->layers;
    for (size_t i = 0; i < layers->count; i++) {
        const struct matrix_factor *factor = &layers->declared[i];
        if (!layers->held[i] && factor->level_count == 2 && factor->levels[0].patch->count == 0)
            check_unsets(matrix, i, factor->levels[1].patch, NULL, problems);
    }
    check_sets(layers, matrix->base, NULL, problems);
}
