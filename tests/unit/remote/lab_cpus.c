#include "tests/support/unit.h"

#include "base/cpus.h"
#include "remote/testbeds/lab.h"

TEST(hosts_get_cpus_of_their_own_where_there_are_enough)
{
    /* Four cores, each with the threads N and N + 4. */
    static const size_t allowed[] = {0, 4, 1, 5, 2, 6, 3, 7};
    static const struct {
        size_t cpus, clients, index, labs;
        const char *hosts;
        bool separate;
        size_t services;
    } cases[] = {
        {8, 1, 0, 1, "0-1,4-5 2-3,6-7 ", true, 0},
        {8, 2, 0, 1, "0-1,4-5 2,6 3,7 ", true, 0},
        {8, 1, 1, 2, "2,6 3,7 ", true, 0},
        {4, 3, 0, 1, "0 4 1 5 ", true, 0},
        {3, 1, 0, 1, "0 1,4 ", true, 0},
        {2, 2, 0, 1, "0 4 4 ", true, 0},
        {2, 1, 1, 2, "4 4 ", false, 0},
        {2, 1, 2, 3, "0 0 ", false, 0},
        {1, 1, 0, 1, "0 0 ", false, 0},
        {8, 1, 0, 1, "0,4 1,5 2-3,6-7 ", true, 1},
        {4, 1, 0, 1, "0 4 1 5 ", true, 2},
        {3, 1, 0, 1, "0 4 1 ", true, 1},
        {2, 1, 0, 1, "0 0 4 ", true, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct lab_host hosts[4];
        struct lab lab = {
            .hosts = hosts, .host_count = 1 + cases[i].services + cases[i].clients, .client_count = cases[i].clients};
        assert_int_equal(lab_share_cpus(&lab, allowed, cases[i].cpus, cases[i].index, cases[i].labs),
                         cases[i].separate);
        struct buffer given = {0};
        for (size_t host = 0; host < lab.host_count; host++)
            buffer_printf(&given, "%s ", cpus_format(&arena, &hosts[host].cpus));
        assert_string_equal(buffer_finish(&given, &arena), cases[i].hosts);
        arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hosts_get_cpus_of_their_own_where_there_are_enough)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
