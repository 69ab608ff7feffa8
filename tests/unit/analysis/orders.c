/* Orders, the smallest set and constraints; then properties that hold for any data. */
#include "experiments/analysis/rules.h"
#include "tests/support/trials.h"

/* Gains that add: a 1, b 6, c 3. */
static const char ADDING[] = "000:10,10 100:11,11 010:16,16 001:13,13 110:17,17 101:14,14 011:19,19 111:20,20";

static void exclude(struct dataset *data, struct dataset_term first, struct dataset_term second)
{
    struct dataset_term *terms = arena_copy(data->arena, (struct dataset_term[]){first, second}, 2 * sizeof first);
    *ARENA_PUSH(data->arena, data->exclusions, data->exclusion_count) = (struct dataset_exclusion){terms, 2};
}

TEST(the_best_order_takes_the_largest_gain_for_its_cost_first)
{
    struct dataset *data = trials_linear("222", ADDING);
    const struct analysis *found = trials_analyse(data);
    assert_string_equal(trials_sequence(found->best), "bca");
    assert_string_equal(trials_sequence(found->worst), "acb");
    assert_near(found->best->score, (0 + 6 + 9) / 3.0, 1e-12);
    assert_true(found->best->steps[0].firm && found->best->steps[1].firm);
    assert_int_equal(found->smallest->set, 6);
    assert_near(found->smallest->reach, 0.9, 1e-12);

    data->factors[1].cost = 4;
    found = trials_analyse(data);
    assert_string_equal(trials_sequence(found->best), "cba");
    assert_near(found->best->score, (0 + 4 * 3 + 9) / 6.0, 1e-12);
}

TEST(neighbours_with_equal_gains_keep_the_declared_order_and_could_swap)
{
    const struct analysis *found = trials_analyse(trials_linear("22", "00:10,10 10:13,11 01:11,13 11:15,15"));
    assert_string_equal(trials_sequence(found->best), "ab");
    assert_false(found->best->steps[0].firm);
}

TEST(a_factor_waits_for_the_one_that_it_requires)
{
    /* a requires c, so the orders are b c a, c a b and c b a. After c, b gains 2 more than before it. */
    struct dataset *data = trials_linear("222", "000:10 010:12 001:11 101:21 011:15 111:25");
    dataset_require(data, 0, (struct dataset_term){2, 1});
    const struct analysis *found = trials_analyse(data);
    assert_string_equal(trials_sequence(found->declared), "bca");
    assert_string_equal(trials_sequence(found->best), "cab");
    assert_int_equal(found->order_tier, TIER_MEASURED);
    assert_near(found->credits[0].first.est, 10, 1e-12);
    assert_near(found->credits[2].last.est, 3, 1e-12); /* after b, before a */
    assert_near(found->credits[1].shapley.est, (2 + 4 + 4) / 3.0, 1e-12);
    assert_int_equal(found->credits[1].shapley.tier, TIER_MEASURED);
    assert_true(found->pairs[1].ruled_out);

    const struct ladder *ladder = NULL;
    struct error err;
    assert_false(analysis_parse_order(found, "b,a,c", &ladder, &err));
    assert_contains(err.message, "forbids 'a' at step 2");
    assert_true(analysis_parse_order(found, "C", &ladder, &err));
    assert_string_equal(trials_sequence(ladder), "cab");
}

TEST(changes_that_exclude_each_other_leave_no_order)
{
    struct dataset *data = trials_linear("222", "000:10 100:11 010:16 001:13 101:15 011:19");
    exclude(data, (struct dataset_term){0, 1}, (struct dataset_term){1, 1});
    const struct analysis *found = trials_analyse(data);
    assert_true(found->no_order);
    assert_null(found->best);
    assert_null(found->smallest);
    assert_false(number_known(&found->credits[0].shapley));
    assert_near(found->credits[0].last.est, 2, 1e-12); /* after c only */
}

TEST(advice_through_a_failing_cell_is_followed_by_advice_around_it)
{
    const struct analysis *found =
        trials_analyse(trials_linear("222", "000:10 100:10.1 010:16 001:13 110:16.1 101:13.1 011:x 111:19.1"));
    assert_string_equal(trials_sequence(found->best), "bca");
    assert_string_equal(trials_sequence(found->best_working), "bac");
    assert_true(found->smallest->fails);
    assert_int_equal(found->smallest_working->set, 7);
}

static const char *const SHAPES[] = {"2", "22", "232", "2222", "23222", "222222"};

TEST(credits_add_up_to_the_total_and_so_do_the_steps)
{
    struct random random = {1};
    for (size_t attempt = 0; attempt < 24; attempt++) {
        struct dataset *data = trials_random(SHAPES[attempt % COUNT_OF(SHAPES)], 3, &random);
        if (attempt % 4 == 0 && data->factor_count > 1)
            dataset_require(data, 0, (struct dataset_term){data->factor_count - 1, 1});
        const struct analysis *found = trials_analyse(data);
        double credits = 0, steps = 0, shares = 0;
        for (size_t f = 0; f < data->factor_count; f++) {
            credits += found->credits[f].shapley.est;
            shares += found->credits[f].share;
            steps += found->credits[f].step.est;
        }
        assert_near(credits, found->total.est, 1e-12);
        assert_near(steps, found->total.est, 1e-12);
        assert_near(shares, 1, 1e-9);
    }
}

struct search {
    const struct analysis *found;
    double best, worst, gains[6];
};

/* Tries every way to finish an order. Returns how many there are. */
static double try_orders(struct search *search, uint64_t done, double collected)
{
    const struct analysis *found = search->found;
    if (done == analysis_all(found)) {
        search->best = fmax(search->best, found->sign * collected);
        search->worst = fmin(search->worst, found->sign * collected);
        return 1;
    }
    double orders = 0, in_hand = analysis_gain(found, 0, done).est;
    for (size_t f = 0; f < found->data->factor_count; f++) {
        if (set_has(done, f) || !analysis_allows(found, done | set_of(f)))
            continue;
        double through = try_orders(search, done | set_of(f), collected + found->data->factors[f].cost * in_hand);
        search->gains[f] += through * analysis_gain(found, done, done | set_of(f)).est;
        orders += through;
    }
    return orders;
}

TEST(best_worst_and_credit_agree_with_trying_every_order)
{
    struct random random = {2};
    for (size_t attempt = 0; attempt < 30; attempt++) {
        struct dataset *data = trials_random(SHAPES[attempt % COUNT_OF(SHAPES)], 2, &random);
        data->metrics->lower_is_better = attempt % 5 < 2;
        if (attempt >= 18 && data->factor_count > 2)
            dataset_require(data, 0, (struct dataset_term){2, 1});
        double effort = 0;
        for (size_t f = 0; f < data->factor_count; f++)
            effort += data->factors[f].cost = 1 + (double)random_below(&random, 4);
        struct search search = {trials_analyse(data), .best = -INFINITY, .worst = INFINITY};
        double orders = try_orders(&search, 0, 0);
        assert_near(search.found->sign * search.found->best->score, search.best / effort, 1e-9);
        assert_near(search.found->sign * search.found->worst->score, search.worst / effort, 1e-9);
        for (size_t f = 0; f < data->factor_count; f++)
            assert_near(search.found->credits[f].shapley.est, search.gains[f] / orders, 1e-12);
    }
}

static struct dataset *shuffled_and_scaled(const struct dataset *data, const char *shape, struct random *random)
{
    struct dataset *copy = trials_new(shape);
    copy->settings = data->settings;
    size_t *order = ARENA_NEW(data->arena, size_t, data->row_count);
    for (size_t r = 0; r < data->row_count; r++)
        order[r] = r;
    random_shuffle(random, order, data->row_count);
    for (size_t i = 0; i < data->row_count; i++) {
        const struct dataset_row *row = &data->rows[order[i]];
        trials_add(copy, data->cells[row->cell].levels, row->round, &(double){data->metrics->values[order[i]] * 1e6});
    }
    return copy;
}

static void assert_same_answer(const struct number *a, const struct number *b)
{
    assert_int_equal(a->verdict, b->verdict);
    assert_near(a->pct, b->pct, 1e-8);
    assert_near(a->p_holm, b->p_holm, 1e-8);
}

TEST(shuffling_rows_and_scaling_the_metric_change_no_verdict)
{
    struct random random = {3};
    for (size_t attempt = 0; attempt < 24; attempt++) {
        const char *shape = SHAPES[2 + attempt % 3];
        struct dataset *data = trials_random(shape, 5, &random);
        data->settings.linear = attempt % 2;
        data->metrics->values[random_below(&random, data->row_count)] = NAN;
        if (attempt % 4 == 0)
            trials_without_rounds(data);
        const struct analysis *a = trials_analyse(data), *b = trials_analyse(shuffled_and_scaled(data, shape, &random));
        for (size_t i = 0; i < a->change_count; i++)
            assert_same_answer(&a->changes[i].effect, &b->changes[i].effect);
        for (size_t i = 0; i < a->pair_count; i++)
            assert_same_answer(&a->pairs[i].interaction, &b->pairs[i].interaction);
        for (size_t f = 0; f < data->factor_count; f++)
            assert_same_answer(&a->credits[f].gap, &b->credits[f].gap);
        assert_string_equal(trials_sequence(a->best), trials_sequence(b->best));
    }
}

TEST(the_quick_gain_of_any_set_is_the_full_one_without_its_interval)
{
    struct random random = {4};
    size_t seen[TIER_UNKNOWN + 1] = {0};
    for (size_t attempt = 0; attempt < 30; attempt++) {
        struct dataset *data = trials_random("22222", 1, &random);
        for (size_t r = 0; r < data->row_count; r++)
            if (random_below(&random, 32) < attempt)
                data->metrics->values[r] = NAN;
        const struct analysis *found = trials_analyse(data);
        for (uint64_t set = 0; set < 32; set++) {
            enum tier tier;
            double quick = analysis_quick_gain(found, set, &tier);
            struct number full = analysis_gain(found, 0, set);
            assert_int_equal(tier, full.tier);
            assert_true(tier == TIER_UNKNOWN ? isnan(quick) : fabs(quick - full.est) < 1e-9);
            seen[tier]++;
        }
    }
    for (size_t tier = 0; tier <= TIER_UNKNOWN; tier++)
        assert_true(seen[tier] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_order_takes_the_largest_gain_for_its_cost_first),
        cmocka_unit_test(neighbours_with_equal_gains_keep_the_declared_order_and_could_swap),
        cmocka_unit_test(a_factor_waits_for_the_one_that_it_requires),
        cmocka_unit_test(changes_that_exclude_each_other_leave_no_order),
        cmocka_unit_test(advice_through_a_failing_cell_is_followed_by_advice_around_it),
        cmocka_unit_test(credits_add_up_to_the_total_and_so_do_the_steps),
        cmocka_unit_test(best_worst_and_credit_agree_with_trying_every_order),
        cmocka_unit_test(shuffling_rows_and_scaling_the_metric_change_no_verdict),
        cmocka_unit_test(the_quick_gain_of_any_set_is_the_full_one_without_its_interval),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
