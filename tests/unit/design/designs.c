/* Which cells each design runs, what they can answer, and their order. */
#include "experiments/design/coverage.h"
#include "tests/support/matrix.h"
#include "tests/support/unit.h"

static struct arena arena;

static struct plan *plan_of(const char *factors, const char *design)
{
    const char *text = arena_printf(&arena, "name: t\ndesign: %s\nfactors: %s\n", design, factors);
    struct loaded loaded = test_load(&arena, (struct matrix_request){.text = text});
    assert_string_equal(loaded.problems, "");
    return loaded.plan;
}

static struct plan *switches(size_t count, const char *design)
{
    struct buffer factors = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&factors, "\n  f%zu:", i);
    return plan_of(buffer_finish(&factors, &arena), design);
}

/* A digit for each factor's level. */
static const char *digits(const struct plan *plan)
{
    struct buffer text = {0};
    for (size_t i = 0; i < plan->cell_count; i++) {
        buffer_add_text(&text, i ? " " : "");
        for (size_t factor = 0; factor < plan->matrix->factor_count; factor++)
            buffer_printf(&text, "%d", plan_cell(plan, i).levels[factor]);
    }
    return buffer_finish(&text, &arena);
}

#define FOUR "{a: , b: , c: , d: }"
#define MIXED "{a: , n: {levels: [x, y, z], target: y}}"
#define CHAINED "{a: {requires: {b: on}}, b: , c: }"

static const struct {
    const char *factors, *design, *cells;
} cases[] = {
    {MIXED, "full", "00 01 02 10 11 12"},
    {MIXED, "one-at-a-time", "00 01 02 10"},
    {MIXED, "ladder", "00 10 11"},
    {MIXED, "fraction", "00 01 10 11"},
    {FOUR, "ladder", "0000 1000 1100 1110 1111"},
    {FOUR, "{ladder: [d, b]}", "0000 0001 0101"},
    {FOUR, "first-and-last", "0000 0001 0010 0100 0111 1000 1011 1101 1110 1111"},
    {FOUR, "{pair: [a, c]}", "0000 0010 0101 0111 1000 1010 1101 1111"},
    {FOUR, "[ladder, one-at-a-time, ladder]", "0000 0001 0010 0100 1000 1100 1110 1111"},
    {CHAINED, "full", "000 001 010 011 110 111"},
    {CHAINED, "ladder", "000 010 110 111"},
    {CHAINED, "one-at-a-time", "000 001 010 110"},
    {CHAINED, "first-and-last", "000 001 010 011 110 111"},
    {"{a: {requires: {n: y}}, n: {levels: [x, y, z]}}", "one-at-a-time", "00 01 02 11"},
    {"{a: , b: , c: }\nexclude: [{a: on, b: on}]", "first-and-last", "000 001 010 011 100 101"},
    {"{a: , n: {levels: [x, y, z], context: on}, b: }", "ladder", "000 010 020 100 101 110 111 120 121"},
    {"{a: , n: {context: on}, b: }\nexclude: [{n: on, a: on}]", "ladder", "000 010 011 100 101"},
    {"{}", "[fraction, permutations, ladder]", ""},
};

TEST(designs_run_the_cells_that_define_them)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(digits(plan_of(cases[i].factors, cases[i].design)), cases[i].cells);
}

static enum tier tier_of(const struct plan *plan, enum question question)
{
    struct coverage coverage;
    assert_true(plan_coverage(plan, &coverage));
    return coverage.answers[question].tier;
}

TEST(twenty_cells_tell_which_of_nine_factors_depend_on_the_order)
{
    const struct plan *plan = switches(9, "first-and-last");
    assert_int_equal(plan->cell_count, 20);
    assert_int_equal(tier_of(plan, QUESTION_GAP), TIER_MEASURED);
    assert_int_equal(tier_of(plan, QUESTION_SHAPLEY), TIER_PREDICTED);
    assert_int_equal(tier_of(plan, QUESTION_PAIRS), TIER_UNKNOWN);
    assert_int_equal(tier_of(switches(9, "ladder"), QUESTION_STEPS), TIER_MEASURED);
    assert_int_equal(tier_of(switches(9, "ladder"), QUESTION_GAP), TIER_UNKNOWN);
}

TEST(constrained_designs_run_the_cells_that_the_analysis_needs)
{
    const char *factors = "{a: {requires: {c: on}}, b: , c: {requires: {e: on}}, d: , e: , f: }";
    assert_int_equal(tier_of(plan_of(factors, "first-and-last"), QUESTION_GAP), TIER_MEASURED);
    assert_int_equal(tier_of(plan_of(factors, "one-at-a-time"), QUESTION_FIRST), TIER_MEASURED);
    assert_int_equal(tier_of(plan_of(factors, "ladder"), QUESTION_STEPS), TIER_MEASURED);
    assert_in_range(tier_of(plan_of(factors, "permutations"), QUESTION_ORDER), TIER_MEASURED, TIER_PREDICTED);
}

TEST(fractions_have_their_sizes_and_tell_every_pair_apart)
{
    /* With one more where the baseline is not among the runs. */
    static const size_t runs[] = {[4] = 16, 16, 32, 64, 64, 128, 128, 128, 256, 256, 256};
    for (size_t count = 4; count < COUNT_OF(runs); count++) {
        const struct plan *plan = switches(count, "fraction");
        assert_in_range(plan->cell_count, runs[count], runs[count] + 1);
        assert_int_equal(tier_of(plan, QUESTION_TOTAL), TIER_MEASURED);
        assert_int_equal(tier_of(plan, QUESTION_PAIRS), count == 4 ? TIER_MEASURED : TIER_PREDICTED);
    }
    assert_in_range(switches(MATRIX_MAX_FACTORS, "fraction")->cell_count, 8192, 8193);
}

TEST(permutations_take_just_enough_orders_to_tell_every_pair_apart)
{
    const struct plan *plan = switches(8, "permutations"), *fixed = switches(8, "{permutations: 8}");
    assert_true(fixed->cell_count <= 2 + 2 * 8 * 7);
    assert_int_equal(tier_of(plan, QUESTION_PAIRS), TIER_PREDICTED);
    assert_string_equal(digits(plan), digits(fixed));
    assert_string_not_equal(digits(plan), digits(switches(8, "permutations\nseed: 2")));
}

TEST(constraints_can_bring_a_full_design_under_the_limit)
{
    struct buffer factors = {0};
    buffer_add_text(&factors, "\n  f0:");
    for (size_t i = 1; i < MATRIX_MAX_FACTORS; i++)
        buffer_printf(&factors, "\n  f%zu: {requires: {f%zu: on}}", i, i - 1);
    assert_int_equal(plan_of(buffer_finish(&factors, &arena), "full")->cell_count, MATRIX_MAX_FACTORS + 1);
}

TEST(every_cell_is_found_again_by_its_name)
{
    const struct plan *plan =
        plan_of("{a: , n: {levels: ['1,2', 'a=b', '5%', '%2C', ' é']}, m: {levels: [x, y, z]}}", "full");
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct cell cell = plan_cell(plan, i), parsed;
        struct error err;
        size_t index;
        assert_true(cell_parse(plan->matrix, cell_name(plan->matrix, &cell, &arena), &parsed, &err));
        assert_true(plan_find(plan, &parsed, &index));
        assert_int_equal(index, i);
    }
    assert_string_equal(cell_name(plan->matrix, &(struct cell){{1, 0, 2}}, &arena), "a=on,n=1%2C2,m=z");
    assert_string_equal(cell_name(plan->matrix, &(struct cell){{0, 3}}, &arena), "a=off,n=%252C,m=x");
    assert_false(plan_find(switches(3, "ladder"), &(struct cell){{0, 1}}, NULL));
}

TEST(a_mistyped_cell_is_explained)
{
    static const char *const texts[][2] = {
        {"a", "FACTOR=LEVEL"}, {"q=on", "no factor 'q'"}, {"n=w", "choose from x, y, z"}, {"a=on,a=off", "twice"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error err;
        assert_false(cell_parse(plan_of(MIXED, "full")->matrix, texts[i][0], &(struct cell){{0}}, &err));
        assert_contains(err.message, texts[i][1]);
    }
}

static const char *order_text(const struct plan *plan, size_t round)
{
    struct round_order order = plan_round(plan, round, &arena);
    struct buffer text = {0};
    for (size_t i = 0; i < plan->cell_count; i++)
        buffer_printf(&text, "%zu", order.cells[i]);
    return buffer_finish(&text, &arena);
}

/* A run that an older release began must go on in the same order. */
TEST(the_order_of_a_round_never_changes)
{
    const struct plan *plan = switches(3, "full");
    assert_string_equal(order_text(plan, 2), "62435017");
    assert_string_not_equal(order_text(plan, 1), order_text(plan, 2));
    assert_string_not_equal(order_text(switches(3, "full\nseed: 2"), 1), order_text(plan, 1));
    assert_string_not_equal(order_text(switches(3, "full\nseed: 2"), 1), order_text(plan, 2));
}

TEST(a_round_runs_each_cell_once_in_boot_groups_and_favours_none)
{
    enum {
        ROUNDS = 3200,
        CELLS = 16
    };
    struct plan *plan = switches(4, "full");
    plan->reboot_factors = FACTOR_BIT(1) | FACTOR_BIT(3);
    size_t times_first[CELLS] = {0};
    for (size_t round = 1; round <= ROUNDS; round++) {
        struct round_order order = plan_round(plan, round, &arena);
        assert_int_equal(order.group_count, 4);
        unsigned seen = 0;
        for (size_t i = 0; i < CELLS; i++) {
            assert_int_equal(order.group_starts[i / 4], i / 4 * 4);
            struct cell cell = plan_cell(plan, order.cells[i]), first = plan_cell(plan, order.cells[i / 4 * 4]);
            assert_true(cell.levels[1] == first.levels[1] && cell.levels[3] == first.levels[3]);
            seen |= 1U << order.cells[i];
        }
        assert_int_equal(seen, 0xffff);
        times_first[order.cells[0]]++;
    }
    for (size_t i = 0; i < CELLS; i++) /* 200, give or take four standard deviations */
        assert_in_range(times_first[i], 145, 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(designs_run_the_cells_that_define_them),
        cmocka_unit_test(twenty_cells_tell_which_of_nine_factors_depend_on_the_order),
        cmocka_unit_test(constrained_designs_run_the_cells_that_the_analysis_needs),
        cmocka_unit_test(fractions_have_their_sizes_and_tell_every_pair_apart),
        cmocka_unit_test(permutations_take_just_enough_orders_to_tell_every_pair_apart),
        cmocka_unit_test(constraints_can_bring_a_full_design_under_the_limit),
        cmocka_unit_test(every_cell_is_found_again_by_its_name),
        cmocka_unit_test(a_mistyped_cell_is_explained),
        cmocka_unit_test(the_order_of_a_round_never_changes),
        cmocka_unit_test(a_round_runs_each_cell_once_in_boot_groups_and_favours_none),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
