#include "experiments/analysis/rules.h"

/* False if the exclusion names a level that no set has. */
static bool to_rule(const struct dataset *data, const uint16_t *targets, const struct dataset_exclusion *exclusion,
                    struct rule *rule)
{
    for (size_t i = 0; i < exclusion->term_count; i++) {
        struct dataset_term term = exclusion->terms[i];
        if (term.level == data->factors[term.factor].baseline)
            rule->off |= set_of(term.factor);
        else if (term.level == targets[term.factor])
            rule->on |= set_of(term.factor);
        else
            return false;
    }
    return true;
}

struct rules rules_of(const struct dataset *data, const uint16_t *targets, uint64_t failing)
{
    struct rules rules = {.factor_count = data->factor_count};
    for (size_t i = 0; i < data->exclusion_count; i++) {
        struct rule rule = {0};
        if (to_rule(data, targets, &data->exclusions[i], &rule))
            *ARENA_PUSH(data->arena, rules.items, rules.count) = rule;
    }
    /* What requires a failing change cannot be made either. */
    for (uint64_t before = 0; before != failing;) {
        before = failing;
        for (size_t i = 0; i < rules.count; i++)
            if (set_size(rules.items[i].on) == 1 && rules.items[i].off && !(rules.items[i].off & ~failing))
                failing |= rules.items[i].on;
    }
    for (size_t f = 0; f < data->factor_count; f++) {
        if (set_has(failing, f))
            *ARENA_PUSH(data->arena, rules.items, rules.count) = (struct rule){.on = set_of(f)};
        else
            rules.all |= set_of(f);
    }
    return rules;
}

static const struct rule *broken_by(const struct rules *rules, uint64_t set)
{
    for (size_t i = 0; i < rules->count; i++)
        if ((set & rules->items[i].on) == rules->items[i].on && !(set & rules->items[i].off))
            return &rules->items[i];
    return NULL;
}

bool rules_allow(const struct rules *rules, uint64_t set)
{
    return !broken_by(rules, set);
}

/* A rule that forbids SET either before or after FACTOR is added. */
static const struct rule *broken_by_step(const struct rules *rules, uint64_t set, size_t factor)
{
    const struct rule *rule = broken_by(rules, set | set_of(factor));
    return rule ? rule : broken_by(rules, set);
}

bool rules_before_first(const struct rules *rules, size_t factor, uint64_t *set)
{
    *set = 0;
    for (const struct rule *rule; (rule = broken_by_step(rules, *set, factor));) {
        uint64_t cures = rule->off & ~set_of(factor);
        if (!cures)
            return false;
        *set |= set_of((size_t)__builtin_ctzll(cures)); /* the earliest declared */
    }
    return true;
}

bool rules_before_last(const struct rules *rules, size_t factor, uint64_t *set)
{
    uint64_t prerequisites;
    if (!rules_before_first(rules, factor, &prerequisites)) {
        *set = 0;
        return false;
    }
    *set = rules->all & ~set_of(factor);
    for (const struct rule *rule; (rule = broken_by_step(rules, *set, factor));) {
        uint64_t cures = rule->on & ~set_of(factor) & ~prerequisites;
        if (!cures)
            return false;
        *set &= ~set_of((size_t)(63 - __builtin_clzll(cures))); /* the latest declared */
    }
    return true;
}

static size_t earliest_allowed(const struct rules *rules, uint64_t done)
{
    for (size_t f = 0; f < rules->factor_count; f++)
        if (!set_has(done, f) && rules_allow(rules, done | set_of(f)))
            return f;
    return DATASET_NONE;
}

bool rules_finish_order(const struct rules *rules, size_t *sequence, size_t fixed)
{
    uint64_t done = 0;
    bool allowed = rules_allow(rules, done);
    for (size_t step = 0; step < set_size(rules->all); step++) {
        if (step >= fixed) {
            size_t next = earliest_allowed(rules, done);
            sequence[step] = next != DATASET_NONE ? next : (size_t)__builtin_ctzll(rules->all & ~done);
        }
        done |= set_of(sequence[step]);
        allowed = allowed && rules_allow(rules, done);
    }
    return allowed;
}
