#include "tests/support/unit.h"

#include "experiments/report/charts/lettering.h"
#include "experiments/report/formats/escape.h"

TEST(what_a_format_cannot_hold_stays_visible)
{
    static const struct {
        void (*escape)(struct buffer *, const char *);
        const char *text, *expected;
    } cases[] = {
        {escape_xml, "\033[0m\r\x7f\xff\xef\xbf\xbf", "\u241B[0m\u240D\u2421\uFFFD\uFFFD"},
        {escape_xml, "cut \xe4\xbc", "cut \uFFFD\uFFFD"},
        {escape_json, "\033<\"\xff", "\"\\u001b\\u003c\\\"\uFFFD\""},
        {escape_json, NULL, "null"},
        {escape_markdown, " a  b ", "&#32;a &#32;b&#32;"},
        {escape_markdown, "1. first", "1\\. first"},
        {escape_markdown, "- item", "\\- item"},
        {escape_markdown, "p99_us is -1.5", "p99_us is -1.5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        cases[i].escape(&out, cases[i].text);
        assert_string_equal(buffer_text(&out), cases[i].expected);
        buffer_release(&out);
    }
}

TEST(a_long_name_breaks_at_its_hyphens_and_then_gives_way_to_an_ellipsis)
{
    static const char name[] = "perfect-locality-with-rss-and-xps";
    struct arena arena = {0};
    struct lines lines = lettering_wrap(&arena, name, LETTERING_NORMAL, 110, 3);
    assert_int_equal(lines.count, 2);
    assert_string_equal(lines.texts[0], "perfect-locality-");
    assert_null(lines.whole);

    lines = lettering_wrap(&arena, name, LETTERING_NORMAL, 110, 1);
    assert_string_equal(lines.texts[0], "perfect-locality-…");
    assert_ptr_equal(lines.whole, name);
    assert_int_equal(lettering_wrap(&arena, "优化", LETTERING_NORMAL, 1, 3).count, 2);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_format_cannot_hold_stays_visible),
        cmocka_unit_test(a_long_name_breaks_at_its_hyphens_and_then_gives_way_to_an_ellipsis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
