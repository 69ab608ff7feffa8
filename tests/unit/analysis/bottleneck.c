#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/analysis/movement.h"

static struct arena arena;

/* Of an idle trial of 10 s, but for CHANGES: "name=value ...". */
static const char *limit_with(const char *changes)
{
    size_t count;
    char **names = text_split(&arena,
                              arena_printf(&arena,
                                           "%s window_s=10 rps=1000 server_cpu_pct=5 server_softirq_pct=1 "
                                           "server_packets_out=10000 client_cpu_pct=5 client_softirq_pct=1",
                                           changes),
                              " ", &count);
    double *values = ARENA_NEW(&arena, double, count);
    for (size_t i = 0; i < count; i++) {
        char *equals = strchr(names[i], '=');
        *equals = '\0';
        values[i] = strtod(equals + 1, NULL);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(names[earlier], names[i]))
                *names[i] = '\0';
    }
    return bottleneck_find(bottleneck_rules(&arena, (const char *const *)names, count), values, &arena).name;
}

TEST(each_rule_names_its_limit_and_the_doubtful_are_unknown)
{
    static const char *const cases[][2] = {
        {"", "waiting"},
        {"offered_rps=1020 server_cpu_pct=95", "rate"},
        {"offered_rps=1100 enough_rps=950", "rate"},
        {"offered_rps=2000 server_cpu_pct=95", "server-cpu"},
        {"server_cpu_pct=60 server_steal_pct=38", "server-cpu"},
        {"server_cpu_pct=40 server_throttled_pct=60", "server-cpu"},
        {"db_cpu_pct=99 db_softirq_pct=0 db_own_cpu_pct=90 db_steal_pct=0 server_cpu_pct=99 server_own_cpu_pct=9 "
         "server_steal_pct=0",
         "db-cpu"},
        {"server_cpu_pct=99 client_cpu_pct=97", "unknown"},
        {"client_cpu_pct=100 client_own_cpu_pct=23 client_steal_pct=0", "unknown"},
        {"server_cpu_pct=25 server_busiest_thread_pct=99", "one-cpu"},
        {"client_cpu_pct=25 client_busiest_thread_pct=99", "client-cpu"},
        {"server_cpu_pct=30 server_busiest_cpu_pct=99 server_softirq_pct=22", "one-cpu"},
        {"server_cpu_pct=30 server_busiest_cpu_pct=99", "unknown"},
        {"server_disk_busy_pct=90 server_iowait_pct=60", "disk"},
        {"server_disk_busy_pct=90 server_iowait_pct=0", "unknown"},
        {"server_disk_busy_pct=90 server_iowait_pct=60 server_major_faults=3000", "memory"},
        {"server_retransmits=200", "packet-loss"},
        {"server_retransmits=30", "unknown"},
        {"server_bytes_out=1.17e9", "unknown"},
        {"server_cpu_pct=75", "unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!text_equal(limit_with(cases[i][0]), cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], limit_with(cases[i][0]));
}

/* Two cells in five rounds, with 50 metrics of which the first moves by SHIFT. */
static struct movements simulate(struct arena *scratch, double shift)
{
    static unsigned short seed[3] = {1, 2, 3};
    struct dataset *data = dataset_new(scratch, "test");
    *ARENA_PUSH(scratch, data->factors, data->factor_count) = (struct factor){.name = "a", .level_count = 2};
    double values[50];
    for (size_t m = 0; m < COUNT_OF(values); m++)
        *ARENA_PUSH(scratch, data->metrics, data->metric_count) = (struct dataset_metric){.name = "m"};
    for (uint32_t trial = 0; trial < 10; trial++) {
        for (size_t m = 0; m < COUNT_OF(values); m++) {
            double size = sqrt(-2 * log(1 - erand48(seed)));
            values[m] = exp(0.1 * size * cos(2 * M_PI * erand48(seed)) + (m == 0 && trial % 2 ? shift : 0));
        }
        size_t cell = dataset_add_cell(data, &(uint16_t){(uint16_t)(trial % 2)});
        dataset_add_row(data, (struct dataset_row){.cell = (uint32_t)cell, .round = 1 + trial / 2}, values);
    }
    return movements_find(data, (const size_t[]){DATASET_NONE, 0});
}

TEST(fifty_metrics_give_no_more_false_findings_than_one)
{
    enum {
        RUNS = 400
    };
    size_t wrong = 0, found = 0;
    for (size_t run = 0; run < RUNS; run++) {
        struct arena scratch = {0};
        wrong += simulate(&scratch, 0).sure_count > 0;
        struct movements moved = simulate(&scratch, log(4));
        found += moved.sure_count && moved.items->after > 2;
        arena_release(&scratch);
    }
    printf("of %d runs, %zu had a false finding and %zu found the true one\n", RUNS, wrong, found);
    assert_true((double)wrong <= RUNS * 0.07 && (double)found >= RUNS * 0.9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_names_its_limit_and_the_doubtful_are_unknown),
        cmocka_unit_test(fifty_metrics_give_no_more_false_findings_than_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
