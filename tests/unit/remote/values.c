/* What the kernel reads back is compared as values. */
#include "tests/support/unit.h"

#include "base/cpus.h"
#include "base/text.h"
#include "remote/tunings/cmdline.h"
#include "remote/tunings/queues.h"
#include "remote/tunings/values.h"

TEST(values_match_or_are_near_or_neither)
{
    static const struct {
        const char *wanted, *observed;
        bool matches, near;
    } cases[] = {
        {"0x800", "2048", true, true},
        {"010", "8", true, true},
        {"010", "10", false, true},
        {"1  2 3", "1\t2\t3", true, true},
        {"1 2", "1 2 3", true, true},
        {"1 2 3", "1 2", false, false},
        {"reno", "reno cubic", false, false},
        {"8080,8081,8082", "8080-8082", true, true},
        {"0,2", "0-2", false, false},
        {"", "", true, true},
        {"", "1", false, false},
        {"1", "Y", true, true},
        {"1", "N", false, false},
        {"18446744073709551615", "18446744073709551614", false, true},
        {"-1", "1", false, false},
        {"1000", "1024", false, true},
        {"1", "4", false, true},
        {"1000", "3", false, false},
        {"1", "0", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (values_match(cases[i].wanted, cases[i].observed) != cases[i].matches ||
            values_near(cases[i].wanted, cases[i].observed) != cases[i].near)
            fail_msg("'%s' against '%s'", cases[i].wanted, cases[i].observed);
}

TEST(masks_have_no_spare_groups_and_read_back_padded)
{
    static const char *const cases[][3] = {
        {"", "0", "00000000,00000000"}, {"0-1,4", "13", "0013"}, {"32", "1,00000000", "0000,00000001,00000000"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cpu_set_t set;
        assert_true(cpus_parse(cases[i][0], &set));
        assert_string_equal(queues_mask(&arena, &set), cases[i][1]);
        assert_string_equal(queues_unmask(&arena, cases[i][2]), *cases[i][0] ? cases[i][0] : "off");
    }
    arena_release(&arena);
}

TEST(kernel_arguments_replace_their_namesakes_and_stay_clear_of_inits)
{
    struct arena arena = {0};
    struct place place = {0};
    struct node *arguments = node_new(&arena, NODE_MAP, place);
    node_add(&arena, arguments, "skew_tick", node_scalar(&arena, "1", place));
    node_add(&arena, arguments, "quiet", node_scalar(&arena, "absent", place));
    node_add(&arena, arguments, "nosmt", node_scalar(&arena, "present", place));
    node_add(&arena, arguments, "panic", node_scalar(&arena, "3", place));
    struct cmdline line =
        cmdline_compose("BOOT_IMAGE=/k console=a console=b skew-tick=0 quiet quietly osi=\"a b\" -- quiet\n", arguments,
                        "panic=10 ours", &arena);
    assert_string_equal(text_join(&arena, line.words, line.count, "|"),
                        "console=a|console=b|quietly|osi=a b|skew_tick=1|nosmt|panic=3|ours|--|quiet");
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_match_or_are_near_or_neither),
        cmocka_unit_test(masks_have_no_spare_groups_and_read_back_padded),
        cmocka_unit_test(kernel_arguments_replace_their_namesakes_and_stay_clear_of_inits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
