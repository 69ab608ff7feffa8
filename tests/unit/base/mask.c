#include "base/mask.h"
#include "base/memory.h"
#include "tests/support/unit.h"

TEST(secrets_are_hidden_whole_cut_or_line_by_line)
{
    static const struct {
        const char *secrets[2], *text, *masked;
    } cases[] = {
        {{"pw", ""}, "a pw, pw.", "a ***, ***."},
        {{"22", "hunter22"}, "hunter22 hunter", "*** hunter"},
        {{"abcdef", "defghi"}, "<abcdefghi>", "<***>"},
        {{"hunter2\r\n", ""}, "bad: hunter2", "bad: ***"},
        {{"0123456789abcdefghij", ""}, "6789abcdefghij, 0123456789abc[cut]", "***, ***[cut]"},
        {{"postgres://me:pw@db", ""}, "postgres is up", "postgres is up"},
        {{"{\nfirst-line\na-much-longer-line\n}", ""}, "{ / first-line / a-much-longer-line", "{ / *** / ***"},
        {{"a\nb", ""}, "a, a\nb", "a, ***"},
        {{"secret", ""}, "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        mask_add(&out, cases[i].text, strlen(cases[i].text), cases[i].secrets, 2);
        assert_string_equal(buffer_text(&out), cases[i].masked);
        buffer_release(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(secrets_are_hidden_whole_cut_or_line_by_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
