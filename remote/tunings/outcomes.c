#include "remote/tunings/outcomes.h"

#include "base/text.h"

struct outcome {
    const char *setting, *asked;
    const char *observed;
    const char *idle; /* why it changed nothing, if that held in every cell; else NULL */
    bool steady;      /* it read the same in every cell, and never failed */
};

static struct outcome *find(const struct outcomes *outcomes, const struct setting *setting)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        struct outcome *outcome = &outcomes->items[i];
        if (text_equal(outcome->setting, setting->name) && text_equal(outcome->asked, setting->asked))
            return outcome;
    }
    return NULL;
}

static const char *idle_reason(const struct proof *proof, struct arena *arena)
{
    const struct tuning_evidence *evidence = &proof->evidence;
    if (evidence->status == TUNING_NO_EFFECT)
        return arena_printf(arena, "%s has no effect: %s", evidence->setting, proof->inert);
    return arena_printf(arena, "%s is %s anyway", evidence->setting, evidence->observed);
}

void outcomes_add(struct outcomes *outcomes, const struct applied *applied)
{
    struct arena *arena = &outcomes->arena;
    for (size_t i = 0; i < applied->recipe.count; i++) {
        const struct setting *setting = &applied->recipe.settings[i];
        const struct proof *proof = &applied->proofs[i];
        bool good = !proof->evidence.problem;
        bool idle = good && (proof->unchanged || proof->evidence.status == TUNING_NO_EFFECT);
        struct outcome *known = find(outcomes, setting);
        if (known) {
            known->idle = idle ? known->idle : NULL;
            known->steady &= good && text_equal(known->observed, proof->evidence.observed);
            continue;
        }
        struct outcome outcome = {.setting = arena_text(arena, setting->name),
                                  .asked = arena_text(arena, setting->asked),
                                  .observed = arena_text(arena, proof->evidence.observed),
                                  .idle = idle ? idle_reason(proof, arena) : NULL,
                                  .steady = good};
        *ARENA_PUSH(arena, outcomes->items, outcomes->count) = outcome;
    }
}

/* Why it makes no difference whether the host has SETTING or OTHER, which is NULL for its own value. */
static const char *why_alike(const struct outcomes *outcomes, const struct setting *setting,
                             const struct setting *other, struct arena *arena)
{
    const struct outcome *outcome = find(outcomes, setting), *other_outcome = other ? find(outcomes, other) : NULL;
    if (!outcome || (other && !other_outcome))
        return NULL;
    if (outcome->idle && (!other || other_outcome->idle))
        return outcome->idle;
    if (other && outcome->steady && other_outcome->steady && text_equal(outcome->observed, other_outcome->observed))
        return arena_printf(arena, "%s reads %s either way", setting->name, outcome->observed);
    return NULL;
}

/* Adds a reason for each setting that only SIDE has, and with SHARED for each that differs. False if one has none. */
static bool explain(const struct outcomes *outcomes, const struct applied *side, const struct applied *opposite,
                    bool shared, struct buffer *reasons, struct arena *arena)
{
    for (size_t i = 0; i < side->recipe.count; i++) {
        const struct setting *setting = &side->recipe.settings[i], *other = applied_find(opposite, setting->name);
        if (other && (!shared || text_equal(setting->asked, other->asked)))
            continue;
        const char *reason = why_alike(outcomes, setting, other, arena);
        if (!reason)
            return false;
        buffer_printf(reasons, "%s%s", reasons->length ? "; " : "", reason);
    }
    return true;
}

const char *outcomes_changes_nothing(const struct outcomes *outcomes, const struct node *from, const struct node *to,
                                     struct arena *arena)
{
    struct buffer reasons = {0};
    bool nothing = true;
    for (size_t i = 0; nothing && i < TUNING_KIND_COUNT; i++) {
        const struct tuning_kind *kind = tuning_kinds[i];
        struct applied before, after;
        applied_init(&before, kind, node_get(from, kind->row.name), NULL);
        applied_init(&after, kind, node_get(to, kind->row.name), NULL);
        nothing = explain(outcomes, &after, &before, true, &reasons, arena) &&
                  explain(outcomes, &before, &after, false, &reasons, arena);
        applied_release(&before);
        applied_release(&after);
    }
    const char *text = buffer_finish(&reasons, arena);
    return nothing && *text ? text : NULL;
}
