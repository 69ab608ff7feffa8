#include "experiments/report/when.h"

#include "base/text.h"
#include "base/word_list.h"

/* +1 if SET is a switch that is on, -1 if it is one that is off, and 0 if it is no switch. */
static int switch_state(const struct dataset *data, struct level_set set)
{
    const struct factor *factor = &data->factors[set.factor];
    if (factor->level_count != 2 || set.count != 1 ||
        dataset_switch_state(factor->levels[0]) * dataset_switch_state(factor->levels[1]) >= 0)
        return 0;
    return dataset_switch_state(factor->levels[set.levels[0]]);
}

/* "workers from 4 to 16", if the set is three or more numbers with none between them missing; else NULL. */
static const char *as_stretch(struct arena *arena, const struct factor *factor, struct level_set set)
{
    struct level_order order = numeric_order(arena, factor);
    size_t least = SIZE_MAX, most = 0;
    for (size_t i = 0; i < set.count; i++) {
        least = order.ranks[set.levels[i]] < least ? order.ranks[set.levels[i]] : least;
        most = order.ranks[set.levels[i]] > most ? order.ranks[set.levels[i]] : most;
    }
    if (!order.rising || set.count < 3 || most - least + 1 != set.count)
        return NULL;
    return arena_printf(arena, "%s from %s to %s", factor->name, factor->levels[order.rising[least]],
                        factor->levels[order.rising[most]]);
}

/* "tls", "no tls", "flush=dsync or direct", "workers other than 1". */
static const char *when_levels(struct arena *arena, const struct dataset *data, struct level_set set)
{
    const struct factor *factor = &data->factors[set.factor];
    int state = switch_state(data, set);
    if (state)
        return arena_printf(arena, "%s%s", state > 0 ? "" : "no ", factor->name);
    const char *stretch = as_stretch(arena, factor, set);
    if (stretch)
        return stretch;
    bool by_the_rest = set.count > 2 && 2 * set.count > factor->level_count;
    struct word_list names = {0};
    for (size_t level = 0; level < factor->level_count; level++)
        if (level_set_has(set, level) != by_the_rest)
            words_add(arena, &names, "%s", factor->levels[level]);
    return arena_printf(arena, "%s%s%s", factor->name, by_the_rest ? " other than " : "=",
                        text_join(arena, names.items, names.count, " or "));
}

static const char *of_all_others(struct arena *arena, const struct analysis *part, const struct condition *condition)
{
    size_t changed = 0, unchanged = 0, count = condition->when_count;
    if (count < 3 || count + 1 != part->data->factor_count)
        return NULL;
    for (const struct level_set *set = condition->when; set < condition->when + count; set++) {
        changed += set->count == 1 && set->levels[0] == part->credits[set->factor].target->level;
        unchanged += set->count == 1 && set->levels[0] == part->data->factors[set->factor].baseline;
    }
    if (changed == count && part->change_count == part->data->factor_count)
        return arena_printf(arena, "with all %zu other changes", count);
    return unchanged == count ? "with no other change" : NULL;
}

const char *when_text(struct arena *arena, const struct analysis *part, const struct condition *condition)
{
    const char *all = of_all_others(arena, part, condition);
    if (all || !condition->when_count)
        return all ? all : "everywhere";
    struct word_list with = {0}, without = {0};
    for (const struct level_set *set = condition->when; set < condition->when + condition->when_count; set++) {
        if (switch_state(part->data, *set) < 0)
            words_add(arena, &without, "%s", part->data->factors[set->factor].name);
        else
            words_add(arena, &with, "%s", when_levels(arena, part->data, *set));
    }
    /* "without" reads better than "with no" before a name such as no-firewall. */
    const char *absent = text_join(arena, without.items, without.count, " or ");
    if (!with.count)
        return arena_printf(arena, "without %s", absent);
    return arena_printf(arena, "with %s%s%s", words_join(arena, with, SIZE_MAX), without.count ? " but without " : "",
                        absent);
}
