#include "tests/support/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/problems.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"

TEST(errors_gain_context_and_a_cure)
{
    struct error err;
    assert_false(error_input(&err, "no %s", "compiler"));
    assert_false(error_wrap(&err, "on '%s'", "server"));
    assert_false(error_cure(&err, "install gcc"));
    assert_string_equal(err.message, "on 'server': no compiler; install gcc");
    assert_int_equal(err.kind, ERROR_INPUT);
}

TEST(pushed_elements_survive_growth)
{
    struct arena arena = {0};
    size_t *items = NULL, count = 0;
    for (size_t i = 0; i < 1000; i++)
        *ARENA_PUSH(&arena, items, count) = i * i;
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(items[i], i * i);
    arena_release(&arena);
}

TEST(freeing_outgrown_copies_spares_the_elements_and_their_neighbours)
{
    struct arena arena = {0};
    size_t *items = arena_grow_freeing(&arena, NULL, 0, sizeof *items);
    const char *neighbour = arena_text(&arena, "kept");
    items[0] = 0;
    for (size_t i = 1; i < 100000; i++) {
        items = arena_grow_freeing(&arena, items, i, sizeof *items);
        items[i] = i * i;
    }
    for (size_t i = 0; i < 100000; i++)
        assert_int_equal(items[i], i * i);
    assert_string_equal(neighbour, "kept");
    arena_release(&arena);
}

TEST(a_shell_reads_quoted_words_back_unchanged)
{
    static const char *const words[] = {"",     "plain", "a b", "it's", "$(id) `id` $HOME",
                                        "a\nb", "*",     "~",   "a=b",  "\\'\""};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        FILE *shell = popen(arena_printf(&arena, "printf '[%%s]' %s", shell_quote(&arena, words[i])), "r");
        char echoed[64] = "";
        assert_true(fread(echoed, 1, sizeof echoed - 1, shell) > 0);
        pclose(shell);
        assert_string_equal(echoed, arena_printf(&arena, "[%s]", words[i]));
    }
    arena_release(&arena);
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    static const char *const bad[] = {"", " 1", "1 ", "inf", "nan", "0x10", "1e999", "1,5", "1s"};
    double number;
    int64_t integer;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_number(bad[i], &number) || units_parse_integer(bad[i], &integer));
    assert_true(units_parse_integer("010", &integer));
    assert_int_equal(integer, 10);
    assert_true(units_parse_count("1.2M", &integer));
    assert_int_equal(integer, 1200000);
    assert_false(units_parse_count("1.5", &integer));
    assert_true(units_parse_duration("250ms", &number));
    assert_near(number, 0.25, 0);
    assert_false(units_parse_duration("10", &number));
    assert_true(units_parse_percent("0.1%", &number));
    assert_near(number, 0.001, 0);
}

TEST(numbers_are_written_for_people)
{
    assert_string_equal(units_duration(0.00085).text, "850 us");
    assert_string_equal(units_duration(59.7).text, "1 min 00 s");
    assert_string_equal(units_duration(7500).text, "2 h 05 min");
    assert_string_equal(units_grouped(-123456).text, "-123,456");
    assert_string_equal(units_exact(0.1).text, "0.1");
}

TEST(cpu_lists_are_compared_as_sets)
{
    struct arena arena = {0};
    cpu_set_t set;
    assert_true(cpus_parse("8,0,1,2-3", &set));
    assert_string_equal(cpus_format(&arena, &set), "0-3,8");
    assert_int_equal(cpus_nth(&set, 9), 8);
    assert_false(cpus_parse("3-1", &set) || cpus_parse("1,", &set) || cpus_parse("99999", &set));
    arena_release(&arena);
}

TEST(only_close_names_are_suggested)
{
    struct spelling close = {.typed = "durtion"}, far = {.typed = "colour"};
    spelling_offer(&close, "function");
    spelling_offer(&close, "duration");
    spelling_offer(&far, "duration");
    assert_string_equal(close.best, "duration");
    assert_null(far.best);
}

TEST(the_random_sequence_never_changes)
{
    struct random random = {0};
    assert_int_equal(random_next(&random), 0xe220a8397b1dcdafU);
}

TEST(problems_are_listed_once_in_the_files_order)
{
    struct arena arena = {0};
    struct problems problems = {.arena = &arena};
    problems_add(&problems, (struct place){"m.yaml", 9, 1}, "late");
    problems_add(&problems, (struct place){"m.yaml", 2, 3}, "early");
    problems_add(&problems, (struct place){"m.yaml", 9, 1}, "late");
    assert_string_equal(problems_text(&problems), "m.yaml:2:3: early\nm.yaml:9:1: late\n");
    arena_release(&arena);
}

TEST(an_abandoned_output_leaves_the_old_file)
{
    char path[] = "/tmp/perfexp-output-XXXXXX";
    close(mkstemp(path));
    struct error err;
    struct output output;
    struct buffer text = {0};
    assert_true(file_write(path, "old", 3, &err));
    assert_true(output_open(&output, path, &err));
    fputs("new", output.stream);
    output_abandon(&output);
    assert_true(file_read(path, 3, &text, &err));
    assert_string_equal(text.data, "old");
    assert_false(file_read(path, 2, &text, &err));
    buffer_release(&text);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_gain_context_and_a_cure),
        cmocka_unit_test(pushed_elements_survive_growth),
        cmocka_unit_test(freeing_outgrown_copies_spares_the_elements_and_their_neighbours),
        cmocka_unit_test(a_shell_reads_quoted_words_back_unchanged),
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(numbers_are_written_for_people),
        cmocka_unit_test(cpu_lists_are_compared_as_sets),
        cmocka_unit_test(only_close_names_are_suggested),
        cmocka_unit_test(the_random_sequence_never_changes),
        cmocka_unit_test(problems_are_listed_once_in_the_files_order),
        cmocka_unit_test(an_abandoned_output_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
