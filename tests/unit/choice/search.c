/* Searches of functions whose best cell is known, with 2% of noise. */
#include "bench/chosen.h"
#include "tests/support/unit.h"

enum {
    RUNS = 5,
    SWITCHES = 8,
};

/* The first two switches each lose 15% alone, and together gain 25%, but only with the next three, which all help. */
static double two_at_once(void *random, const struct dataset *data, const uint16_t *on)
{
    (void)data;
    double rate = pow(1.5, on[2] + on[3] + on[4]);
    rate *= on[0] && on[1] && on[2] && on[3] && on[4] ? 1.25 : pow(0.85, on[0] + on[1]);
    return rate * exp(0.02 * normal(random));
}

/* The second switch pays only with the first, which is plain from the start. */
static double one_needs_another(void *random, const struct dataset *data, const uint16_t *on)
{
    (void)data;
    return pow(1.25, on[0]) * pow(1.2, on[0] * on[1]) * pow(2, on[2]) * exp(0.02 * normal(random));
}

static const struct analysis *searched(struct arena *arena, chosen_measure *measure, uint64_t seed)
{
    struct random random = {seed << 32};
    struct dataset *data = knobs_dataset(arena, SWITCHES, 0);
    struct analyses found;
    struct error err;
    chosen_run(data, CHOICE_SEARCH, 60, seed, measure, &random);
    assert_true(analyses_run(data, &found, &err));
    return found.parts;
}

TEST(an_optimum_that_takes_two_changes_at_once_is_found)
{
    for (uint64_t seed = 1; seed <= RUNS; seed++) {
        struct arena arena = {0};
        const uint16_t *best = searched(&arena, two_at_once, seed)->confirmed->levels;
        assert_true(best[0] && best[1]);
        arena_release(&arena);
    }
}

TEST(what_a_change_adds_is_learnt_beside_the_best_cell)
{
    for (uint64_t seed = 1; seed <= RUNS; seed++) {
        struct arena arena = {0};
        const struct recommendation *recommended = searched(&arena, one_needs_another, seed)->recommended;
        assert_int_equal(recommended->changed & 7, 7);
        assert_in_range(__builtin_popcountll(recommended->changed), 3, 4);
        assert_near(recommended->adds[1].pct, 20, 8);
        arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_optimum_that_takes_two_changes_at_once_is_found),
        cmocka_unit_test(what_a_change_adds_is_learnt_beside_the_best_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
