#include "experiments/report/profiles/align.h"

#include <math.h>

#include "base/text.h"

/* For each function, its share of one profile's time. */
struct shares {
    double *as_caller, *own;
};

static struct shares find_shares(struct arena *arena, size_t function_count, const struct profile *profile)
{
    struct shares shares = {ARENA_NEW(arena, double, function_count), ARENA_NEW(arena, double, function_count)};
    for (const struct stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count; stack++) {
        double share = stack->cost.value / profile->total.value;
        shares.own[stack->frames[stack->depth - 1]] += share;
        for (size_t i = 0; i + 1 < stack->depth; i++)
            shares.as_caller[stack->frames[i]] += share;
    }
    return shares;
}

/* Marks the user functions that all but stop being callers from ONE to OTHER, while most of their callees' work is
 * still there. The kernel is the same build in both. */
static void mark_hidden(struct arena *arena, const struct profiles *profiles, const struct profile *one,
                        struct shares here, struct shares there, bool *hidden)
{
    double *surviving = ARENA_NEW(arena, double, profiles->functions.count);
    for (const struct stack *stack = one->stacks; stack < one->stacks + one->stack_count; stack++) {
        uint32_t leaf = stack->frames[stack->depth - 1];
        double share = stack->cost.value / one->total.value * fmin(there.own[leaf] / here.own[leaf], 1);
        for (size_t i = 0; i + 1 < stack->depth; i++)
            surviving[stack->frames[i]] += share;
    }
    for (uint32_t f = 0; f < profiles->functions.count; f++)
        hidden[f] |= !profiles_in_kernel(profiles, f) && there.as_caller[f] < here.as_caller[f] / 10 &&
                     surviving[f] > here.as_caller[f] / 2;
}

static const struct profile *without(struct arena *arena, const struct profile *profile, const bool *hidden)
{
    struct profile *copy = arena_copy(arena, profile, sizeof *profile);
    copy->stacks = ARENA_NEW(arena, struct stack, profile->stack_count);
    for (size_t s = 0; s < profile->stack_count; s++) {
        const struct stack *stack = &profile->stacks[s];
        uint32_t *frames = ARENA_NEW(arena, uint32_t, stack->depth);
        size_t depth = 0;
        for (size_t i = 0; i < stack->depth; i++)
            if (!hidden[stack->frames[i]] || i + 1 == stack->depth)
                frames[depth++] = stack->frames[i];
        copy->stacks[s] = (struct stack){frames, depth, stack->cost};
    }
    return copy;
}

const char *align_profiles(struct arena *arena, const struct profiles *profiles, const struct profile **sides,
                           size_t count)
{
    size_t function_count = profiles->functions.count, hidden_count = 0;
    bool *hidden = ARENA_NEW(arena, bool, function_count);
    struct shares *shares = ARENA_NEW(arena, struct shares, count);
    for (size_t side = 0; side < count; side++)
        shares[side] = find_shares(arena, function_count, sides[side]);
    for (size_t side = 0; side < count; side++)
        for (size_t other = 0; other < count; other++)
            if (other != side)
                mark_hidden(arena, profiles, sides[side], shares[side], shares[other], hidden);
    for (size_t f = 0; f < function_count; f++)
        hidden_count += hidden[f];
    if (hidden_count == 0)
        return NULL;
    for (size_t side = 0; side < count; side++)
        sides[side] = without(arena, sides[side], hidden);
    return arena_printf(arena,
                        "Where one side lacks a function but not its callees, as after inlining, only its own code "
                        "is counted (%zu function%s).",
                        hidden_count, text_plural(hidden_count));
}
