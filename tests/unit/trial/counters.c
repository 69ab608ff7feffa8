#include "tests/support/unit.h"

#include <math.h>

#include "base/cpus.h"
#include "experiments/trial/counters/window.h"
#include "store/rows/series.h"

static const char opening[] = "sample 100.00\n"
                              "cpu0 10 0 10 100 0 0 0 0 50\n"
                              "cpu1 10 0 10 100 0 0 0 0 70\n"
                              "disk 1000\n"
                              "context_switches 1000\nretransmits 5\ndrops 9\ncpu_pressure_pct 0\n"
                              "role 0 100 10 0 \nthread 8 0 0 0\nthread 7 0 0 10\n"
                              "allowance bw_in_allowance_exceeded 3\n"
                              "allowance pps_allowance_exceeded 100\n";
static const char closing[] = "sample 102.00\n"
                              "cpu0 70 0 50 120 20 0 40 20 80\n"
                              "cpu1 10 0 10 300 0 0 0 0 75\n"
                              "disk 1500\n"
                              "context_switches 1900\nretransmits 12\ndrops 0\ncpu_pressure_pct 200000\n"
                              "role 0 200 30 2 \nthread 7 800000000 400000000 50\nthread 8 200000000 0 5\n"
                              "allowance bw_in_allowance_exceeded 3\n"
                              "allowance pps_allowance_exceeded 112\n";

static struct arena arena;

static struct counter_values change(const char *first, const char *last, const char *cpus, bool shared)
{
    struct subject subject = {.shared = shared};
    assert_true(cpus_parse(cpus, &subject.cpus));
    struct samples samples = samples_parse(&arena, first, last);
    assert_true(samples.count >= 2);
    return samples_change(samples.items, samples.items + samples.count - 1, &subject);
}

TEST(only_the_given_cpus_count)
{
    struct counter_values first = change(opening, closing, "0", false), both = change(opening, closing, "0-1", false);
    const double expected[][2] = {{COUNTER_CPU, 70},    {COUNTER_STEAL, 10},   {COUNTER_USER, 30},
                                  {COUNTER_SYSTEM, 20}, {COUNTER_SOFTIRQ, 20}, {COUNTER_IOWAIT, 10}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_near(first.of[(int)expected[i][0]], expected[i][1], 1e-9);
        assert_near(both.of[(int)expected[i][0]], expected[i][1] / 2, 1e-9);
    }
    assert_near(both.of[COUNTER_BUSIEST_CPU], 70, 1e-9);
    assert_true(isnan(change(opening, closing, "7", false).of[COUNTER_CPU]));
}

TEST(what_a_host_does_not_give_or_resets_is_unknown)
{
    struct counter_values values = change(opening, closing, "0", false);
    assert_near(values.of[COUNTER_RETRANSMITS], 7, 0);
    assert_near(values.of[COUNTER_CPU_PRESSURE], 10, 1e-9);
    assert_near(values.of[COUNTER_DISK_BUSY], 25, 1e-9);
    assert_true(isnan(values.of[COUNTER_DROPS]) && isnan(values.of[COUNTER_IO_PRESSURE]));
    assert_true(isnan(values.of[COUNTER_THROTTLED]));
    assert_int_equal(samples_parse(&arena, opening, "").count, 0);
}

TEST(a_role_that_shares_its_machine_gets_its_own_counts)
{
    struct counter_values alone = change(opening, closing, "0", false), shared = change(opening, closing, "0", true);
    assert_near(alone.of[COUNTER_CONTEXT_SWITCHES], 900, 0);
    assert_near(shared.of[COUNTER_CONTEXT_SWITCHES], 45, 0);
    assert_near(shared.of[COUNTER_INTERRUPTS], 30, 0);
    assert_near(shared.of[COUNTER_PAGE_FAULTS], 20, 0);
    assert_near(shared.of[COUNTER_BUSIEST_THREAD], 40, 1e-9);
    assert_near(shared.of[COUNTER_RUN_QUEUE], 20, 1e-9);
}

TEST(threads_that_ended_leave_their_counts_unknown)
{
    struct counter_values values = change(opening, "sample 102\nrole 0 200 30 2\nthread 8 200000000 0 5\n", "0", true);
    assert_true(isnan(values.of[COUNTER_CONTEXT_SWITCHES]) && isnan(values.of[COUNTER_BUSIEST_THREAD]));
    assert_near(values.own_cpu_s, 1, 1e-9);
}

TEST(a_busy_thread_that_moves_between_cpus_is_seen)
{
    struct counter_values values = change("sample 1\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\n",
                                          "sample 3\ncpu0 100 0 0 100 0 0 0 0\ncpu1 100 0 0 100 0 0 0 0\n"
                                          "sample 2\ncpu0 100 0 0 0 0 0 0 0\ncpu1 0 0 0 100 0 0 0 0\n",
                                          "0-1", false);
    assert_near(values.of[COUNTER_CPU], 50, 1e-9);
    assert_near(values.of[COUNTER_BUSIEST_CPU], 100, 1e-9);
}

TEST(only_allowances_that_rose_are_named)
{
    assert_string_equal(samples_allowances_exceeded(&arena, opening, closing), "pps_allowance_exceeded +12");
    assert_string_equal(samples_allowances_exceeded(&arena, closing, closing), "");
    assert_null(samples_allowances_exceeded(&arena, "cpu0 1 0 0 0", "cpu0 2 0 0 0"));
}

/* The flags of a second in which the server idles on CPU 0, and the client has OWN_TICKS of CPU 1, which is full. */
static const char *flags_with_client(int own_ticks)
{
    struct samples samples = samples_parse(
        &arena, "sample 1\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\nrole 1 0 0 0\n",
        arena_printf(&arena, "sample 2\ncpu0 0 0 0 100 0 0 0 0\ncpu1 100 0 0 0 0 0 0 0\nrole 1 %d 0 0\n", own_ticks));
    struct host host = {.name = "lab", .traits.confined = true};
    struct role server = {.name = "server", .title = "the server"}, client = {.title = "the load", .client = 1};
    struct deployment all[] = {{&server, &host, .process = arena_alloc(&arena, 1, 1)}, {&client, .host = &host}};
    struct window_role roles[] = {{&all[0], {.index = 0}, .samples = samples},
                                  {&all[1], {.index = 1}, .samples = samples}};
    assert_true(cpus_parse("0", &roles[0].subject.cpus) && cpus_parse("1", &roles[1].subject.cpus));
    struct recorder recorder = {.arena = &arena};
    window_record(&(struct window){&recorder, roles, COUNT_OF(roles), .length_s = 1});
    const char *names = "";
    for (size_t i = 0; i < recorder.trial.flag_count; i++)
        names = arena_printf(&arena, "%s%s", names, recorder.trial.flags[i].name);
    return names;
}

TEST(a_client_is_the_limit_only_if_it_fills_its_cpus_itself)
{
    assert_string_equal(flags_with_client(98), "client-bound");
    assert_string_equal(flags_with_client(5), "neighbour");
}

TEST(a_long_window_is_thinned)
{
    assert_true(store_series_step(128.2) == 1 && store_series_points(128.2) == 128);
    assert_true(store_series_step(3600) == 32 && store_series_points(3600) == 113);
    struct store_series all[100];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = (struct store_series){.step_s = 1, .values = ARENA_NEW(&arena, double, 127), .count = 127};
        all[i].values[0] = 4;
        all[i].values[2] = NAN;
        all[i].values[3] = 6;
    }
    store_series_thin(all, COUNT_OF(all));
    assert_true(all[99].step_s == 2 && all[99].count == 64 && all[99].values[0] == 2 && all[99].values[1] == 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_given_cpus_count),
        cmocka_unit_test(what_a_host_does_not_give_or_resets_is_unknown),
        cmocka_unit_test(a_role_that_shares_its_machine_gets_its_own_counts),
        cmocka_unit_test(threads_that_ended_leave_their_counts_unknown),
        cmocka_unit_test(a_busy_thread_that_moves_between_cpus_is_seen),
        cmocka_unit_test(only_allowances_that_rose_are_named),
        cmocka_unit_test(a_client_is_the_limit_only_if_it_fills_its_cpus_itself),
        cmocka_unit_test(a_long_window_is_thinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
