#include "tests/support/unit.h"

#include <stdlib.h>

#include "experiments/report/formats/format.h"
#include "experiments/report/table.h"

/* Releases the table. */
static void assert_renders(struct table *table, const struct table_format *format, struct table_style style,
                           const char *expected)
{
    char *text = NULL;
    size_t length = 0;
    struct error err;
    FILE *out = open_memstream(&text, &length);
    assert_true(table_write(table, format, out, style, &err));
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
    arena_release(table->arena);
}

TEST(wide_characters_and_intervals_line_up)
{
    struct table table = {.arena = &(struct arena){0}};
    table_column(&table, TABLE_TEXT, "change", "Change");
    table_column(&table, TABLE_ESTIMATE, "gain", "Gain");
    table_column(&table, TABLE_NUMBER, "hidden", NULL);
    table_column(&table, TABLE_NUMBER, "n", "n");
    table_text(&table, "优化编译");
    table_percent(&table, (struct interval){125.1, 121.9, 128.4}, TIER_MEASURED);
    table_count(&table, 1);
    table_count(&table, 1200);
    table_text(&table, "e\xcc\x81");
    table_percent(&table, (struct interval){-5, NAN, NAN}, TIER_ASSUMED);
    table_count(&table, 1);
    table_blank(&table);
    assert_renders(&table, &table_format_text, (struct table_style){0},
                   "Change    Gain                       n\n"
                   "--------  ---------------------  -----\n"
                   "优化编译   +125% (+122 to +128)  1,200\n"
                   "e\xcc\x81         -5.0%‡\n"
                   "‡ Assumes that the changes do not interact; it was not measured.\n");
}

TEST(prose_wraps_and_controls_never_reach_the_terminal)
{
    struct table table = {.arena = &(struct arena){0}};
    table_column(&table, TABLE_TEXT, "level", "Level");
    table_column(&table, TABLE_PROSE, "cause", "Cause");
    table_text(&table, "a\033[2J\nb\xff");
    table_text(&table, "the server did not answer within thirty seconds of its start");
    assert_renders(&table, &table_format_text, (struct table_style){.width = 40, .indent = 2},
                   "  Level     Cause\n"
                   "  --------  ----------------------------\n"
                   "  a\\x1b[2J  the server did not answer\n"
                   "  b\uFFFD        within thirty seconds of its\n"
                   "            start\n");
}

static bool count_to_ten_thousand(struct table *table, void *context, struct error *err)
{
    (void)context, (void)err;
    for (int64_t i = 1; i <= 10000; i *= 100)
        table_count(table, i);
    assert_int_equal(table->cell_count, 0);
    return true;
}

TEST(a_streamed_table_is_aligned_without_being_held)
{
    struct table table = {.arena = &(struct arena){0}, .stream = count_to_ten_thousand};
    table_column(&table, TABLE_NUMBER, "n", "n");
    assert_renders(&table, &table_format_text, (struct table_style){0}, "     n\n------\n     1\n   100\n10,000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_characters_and_intervals_line_up),
        cmocka_unit_test(prose_wraps_and_controls_never_reach_the_terminal),
        cmocka_unit_test(a_streamed_table_is_aligned_without_being_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
