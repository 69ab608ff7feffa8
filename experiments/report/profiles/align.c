#include "experiments/report/profiles/align.h"

#include <math.h>

#include "base/text.h"

/* A build with frame pointers loses a few percent of its stacks too, in its libraries. */
static const double BROKEN_GAP = 0.15;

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

/* How much of the function's time HERE, with its callees, is still THERE. */
static double kept_share(struct shares here, struct shares there, uint32_t f)
{
    return fmin((there.own[f] + there.as_caller[f]) / (here.own[f] + here.as_caller[f]), 1);
}

/* Marks the user functions that all but stop being callers from ONE to OTHER, while most of their callees' work is
 * still there. A stack's work is known by its last frame or, since few samples seldom end in the same one, by a callee
 * in user code. The kernel is the same build in both, and its entry points serve every caller. */
static void mark_hidden(struct arena *arena, const struct profiles *profiles, const struct profile *one,
                        struct shares here, struct shares there, bool *hidden)
{
    double *surviving = ARENA_NEW(arena, double, profiles->functions.count);
    for (const struct stack *stack = one->stacks; stack < one->stacks + one->stack_count; stack++) {
        uint32_t leaf = stack->frames[stack->depth - 1];
        double kept = fmin(there.own[leaf] / here.own[leaf], 1);
        for (size_t i = stack->depth - 1; i-- > 0;) {
            surviving[stack->frames[i]] += kept * stack->cost.value / one->total.value;
            if (!profiles_in_kernel(profiles, stack->frames[i]))
                kept = fmax(kept, kept_share(here, there, stack->frames[i]));
        }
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

/* ---- Stacks that could not be walked ---- */

/* Where a stack's user code ends. Its first frame is the thread's name. */
static size_t user_end(const struct profiles *profiles, const struct stack *stack)
{
    size_t end = 1;
    while (end < stack->depth && !profiles_in_kernel(profiles, stack->frames[end]))
        end++;
    return end;
}

/* Marks the functions that some stack shows to have a caller. */
static void mark_called(const struct profiles *profiles, const struct profile *profile, bool *called)
{
    for (const struct stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count; stack++)
        for (size_t i = 2, end = user_end(profiles, stack); i < end; i++)
            called[stack->frames[i]] |= stack->frames[i] != stack->frames[1];
}

/* The share of the time whose stacks begin nowhere, or in the middle of a chain of calls. */
static double broken_share(const struct profiles *profiles, const struct profile *profile, const bool *called)
{
    double broken = 0;
    for (const struct stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count; stack++) {
        const char *root = user_end(profiles, stack) > 1 ? profiles->functions.texts[stack->frames[1]] : NULL;
        if (root && (*root == '[' ? text_equal(root, "[unknown]") : called[stack->frames[1]]))
            broken += stack->cost.value;
    }
    return broken / profile->total.value;
}

/* The side that lacks far more of its callers than another does, or NULL. */
static const struct profile *find_unwalked(struct arena *arena, const struct profiles *profiles,
                                           const struct profile *const *sides, size_t count)
{
    bool *called = ARENA_NEW(arena, bool, profiles->functions.count);
    for (size_t side = 0; side < count; side++)
        mark_called(profiles, sides[side], called);
    const struct profile *worst = NULL;
    double least = INFINITY, most = -INFINITY;
    for (size_t side = 0; side < count; side++) {
        double share = broken_share(profiles, sides[side], called);
        worst = share > most ? sides[side] : worst;
        least = fmin(least, share);
        most = fmax(most, share);
    }
    return most - least > BROKEN_GAP ? worst : NULL;
}

/* Keeps the thread, the function that was running or that entered the kernel, and the kernel's frames. */
static const struct profile *without_callers(struct arena *arena, const struct profiles *profiles,
                                             const struct profile *profile)
{
    struct profile *copy = arena_copy(arena, profile, sizeof *profile);
    copy->stacks = ARENA_NEW(arena, struct stack, profile->stack_count);
    for (size_t s = 0; s < profile->stack_count; s++) {
        const struct stack *stack = &profile->stacks[s];
        size_t end = user_end(profiles, stack), cut = end > 2 ? end - 2 : 0;
        uint32_t *frames = arena_copy(arena, stack->frames + cut, (stack->depth - cut) * sizeof *frames);
        frames[0] = stack->frames[0];
        copy->stacks[s] = (struct stack){frames, stack->depth - cut, stack->cost};
    }
    return copy;
}

const char *align_profiles(struct arena *arena, const struct profiles *profiles, const struct profile **sides,
                           size_t count)
{
    const struct profile *unwalked = find_unwalked(arena, profiles, sides, count);
    for (size_t side = 0; unwalked && side < count; side++)
        sides[side] = without_callers(arena, profiles, sides[side]);
    if (unwalked)
        return arena_printf(arena,
                            "The stacks of %s lack their callers, so callers in user code are left out on every side. "
                            "Building with -fno-omit-frame-pointer keeps them.",
                            unwalked->name);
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
