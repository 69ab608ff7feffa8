#include "experiments/dataset/origin.h"
#include "tests/support/stored.h"

struct example {
    const char *text;
    const char *expected; /* what `summary` gives, or part of the error */
    const char *note;     /* part of the first note */
    struct origin_request request;
};

/* "a:off/on rps | 1 off 10 | ...", or the error. */
static const char *summary(const struct example *example, size_t length, const char **note)
{
    struct origin_request request = example->request;
    request.source = "x.csv";
    assert_ok(file_write(request.source, example->text, length, &err));
    struct origin *origin;
    struct dataset *data;
    if (!origin_open(&request, &arena, &origin, &err)) {
        assert_int_equal(err.kind, ERROR_INPUT);
        return err.message;
    }
    assert_ok(origin_dataset(origin, NULL, &data, &err));
    origin_close(origin);
    *note = data->note_count ? data->notes[0].text : NULL;

    struct buffer out = {0};
    for (const struct factor *factor = data->factors; factor < data->factors + data->factor_count; factor++)
        for (size_t i = 0; i < factor->level_count; i++)
            buffer_printf(&out, "%s%s%s%s", i ? "" : factor->name, i ? "/" : ":", factor->levels[i],
                          i + 1 == factor->level_count ? " " : "");
    for (size_t i = 0; i < data->metric_count; i++)
        buffer_printf(&out, "%s ", data->metrics[i].name);
    for (size_t row = 0; row < data->row_count; row++) {
        buffer_printf(&out, "| %u ", data->rows[row].round);
        for (size_t i = 0; i < data->factor_count; i++)
            buffer_printf(&out, "%u", data->cells[data->rows[row].cell].levels[i]);
        buffer_printf(&out, " %.10g ", data->metrics[0].values[row]);
    }
    buffer_truncate(&out, out.length - 1);
    return buffer_finish(&out, &arena);
}

static void check_read(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *note = NULL;
        assert_string_equal(summary(&examples[i], strlen(examples[i].text), &note), examples[i].expected);
        if (examples[i].note)
            assert_contains(note, examples[i].note);
        else if (note)
            fail_msg("unexpected note: %s", note);
    }
}

#define CLEAN "a:off/on rps | 1 1 1250.5 | 1 0 980.25 | 2 0 1000"
#define SAME(...)                              \
    {                                          \
        .expected = CLEAN, .text = __VA_ARGS__ \
    }

TEST(files_as_people_save_them_give_the_clean_result)
{
    static const struct example examples[] = {
        SAME("round,a,rps\n1,on,1250.5\n1,off,980.25\n2,off,1000\n"),
        SAME("round;a;rps\r\n1;on;1250,5\r\n1;off;980,25\r\n2;off;1000"),
        SAME("round\ta\trps\r1\ton\t1250.5\r1\toff\t980.25\r2\toff\t1000\r"),
        SAME("\ufeff\"round\",\"a\",\"rps\"\n\"1\",\"on\",\"1250,5\"\n\"1\",\"off\",\"980,25\"\n\"2\",\"off\","
             "\"1000\"\n"),
        SAME(" Round , a , RPS \n 1 , \" on\" , 1250.5 \n1.0,off\u00a0,980.25\n2, OFF,1e3\n"),
        SAME("\nround,a,rps,\n,,,\n1,on,1250.5,\n  \n1,off,980.25,\n---,---,---\n2,off,1000,\n\n"),
        SAME("Tuning, day 2, lab B\nmetric,rps\n\nround,a,rps\n1,on,1250.5\n1,off,980.25\n2,off,1000\n"),
        SAME("sep=;\nResults;;\nround;a;rps\n1;on;1.250,5\n1;off;980,25\n2;off;1.000\n"),
        SAME("round,a,rps\n1,on,\"1,250.5\"\n1,off,980.25\nround,a,rps\n2,off,\"1,000\"\n"),
        SAME("round,a,rps\n0,on,1 250.5\n0,off,+980.25\n1,off,1\u202f000\n"),
        SAME("round,a,rps\nMon,on,1250.5\nmon,off,980.25\nTue,off,1000\n"),
        SAME("trial,round,a,metric:rps,metric:p99_us,trial:cause\n7,1,on,1250.5,1,\n8,1,off,980.25,1,\n9,2,off,1000,1,"
             "\n"),
        SAME("round,a,rps,Notes\n1,on,1250.5,5\" disk\n1,off,980.25,\"hot,\nsay \"\"40\"\"\"\n2,off,1000\n",
             .note = "'Notes'"),
        SAME("round,a,why,rps\n1,on,,1250.5\n1,off,fan was off,980.25\n2,off,,1000\n", .note = "looks like notes"),
        SAME("```csv\nround,a,rps\n,,req/s\n1,on,1250.5\n1,off,980.25\n2,off,1000\n```\n", .note = "Row 3"),
        SAME("round,a,b,rps\n1,on,,1250.5\n1,off,,980.25\n2,off,,1000\n", .note = "'b' was left out, as it is empty"),
        SAME(",round,a,rps\n0,1,on,1250.5\n1,1,off,980.25\n2,2,off,1000\n", .note = "Column 1"),
        SAME("round,a,rps\n1,on,1250.5\n# later\n1,off,980.25\n2,off,1000\nTotal,,3230.75\n", .note = "Rows 3, 6"),
        SAME("round,A,b,rps\n1,on,x,1250.5\n1,off,x,980.25\n2,off,x,1000\n", .request.factors = "a",
             .note = "'b' was left out, as it never changes"),
    };
    check_read(examples, COUNT_OF(examples));
}

TEST(columns_and_levels_are_what_the_rules_say)
{
    static const struct example examples[] = {
        {.text = "a,rps\nx,\ny,NA\nz,#DIV/0!\nx,-inf\ny,1e999\nz,0\n",
         .expected = "a:x/y/z rps | 0 0 nan | 0 1 nan | 0 2 nan | 0 0 nan | 0 1 nan | 0 2 0"},
        {.text = "a,rps\n1.0,1\n0.0,2\n", .expected = "a:0.0/1.0 rps | 0 1 1 | 0 0 2"},
        {.text = "param_a,rps\n,-\nx,1\ny,2\n", .expected = "param_a:x/y rps | 0 0 1 | 0 1 2", .note = "Row 2"},
        {.text = "a,b,rps\nYes,1,1\nNo,0,\u22122\n", .expected = "a:No/Yes b:0/1 rps | 0 11 1 | 0 00 -2"},
        {.text = "a,rps\n\u00c9t\u00e9,1\n\u00e9T\u00c9,2\nhiver,3\n",
         .expected = "a:\u00c9t\u00e9/hiver rps | 0 0 1 | 0 0 2 | 0 1 3"},
        {.text = "a,rps\n'-O3,1\n''=x,2\n'b,3\n", .expected = "a:-O3/'=x/'b rps | 0 0 1 | 0 1 2 | 0 2 3"},
        {.text = "factor:round=on,metric:score\noff,1\nOFF,2\n,3\ntotal,4\n",
         .expected = "round:on/off/OFF//total score | 0 1 1 | 0 2 2 | 0 3 3 | 0 4 4"},
        {.text = "a,rps\nx,1\ny,2\nx,3\ny,4\nx.,5\n",
         .expected = "a:x/y/x. rps | 0 0 1 | 0 1 2 | 0 0 3 | 0 1 4 | 0 2 5",
         .note = "Only row 6 has the level 'x.'"},
        {.text = "rps\n1,5\n2\n", .expected = "rps | 0  1.5 | 0  2"},
        {.text = "a,rps\nx,1.234\ny,987\n", .expected = "a:x/y rps | 0 0 1.234 | 0 1 987"},
        {.text = "a;rps\nx;1,234\ny;0,987\n", .expected = "a:x/y rps | 0 0 1.234 | 0 1 0.987"},
        {.text = "a;rps\nx;1.234\ny;2.345\n",
         .expected = "a:x/y rps | 0 0 1.234 | 0 1 2.345",
         .note = "--decimal comma"},
        {.text = "a;rps\nx;1.234\ny;987\n", .expected = "a:x/y rps | 0 0 1234 | 0 1 987", .request.decimal = "comma"},
        {.text = "a;rps\nx;1,234\ny;987\n", .expected = "a:x/y rps | 0 0 1234 | 0 1 987", .request.decimal = "point"},
        {.text = "a,p99,rps\nx,5,1\ny,6,2\nx,7,3\ny,8,4\n",
         .expected = "a:x/y rps | 0 0 1 | 0 1 2 | 0 0 3 | 0 1 4",
         .note = "'p99'"},
        {.text = "a,GET.rps,SET.rps\nx,1,2\ny,3,4\n",
         .expected = "a:x/y GET.rps SET.rps | 0 0 1 | 0 1 3",
         .request.metric = "*.rps"},
        {.text = "a;time, ms\nx;1\ny;3\n", .expected = "a:x/y time, ms | 0 0 1 | 0 1 3", .request.metric = "time, ms"},
    };
    check_read(examples, COUNT_OF(examples));
}

TEST(what_is_unclear_is_refused_with_its_row_and_column)
{
    static const struct example examples[] = {
        {.text = "a,rps\nx,987\n\ny,\"1,234\"\n", .expected = "x.csv: row 4, column 2 (rps): '1,234' is ambiguous"},
        {.text = "a,rps\nx,98.5\ny,\"1,234\"\n", .expected = "row 3, column 2 (rps): '1,234' is ambiguous"},
        {.text = "a;rps\nx;987\ny;1.234\n", .expected = "row 3, column 2 (rps): '1.234' is ambiguous"},
        {.text = "a;rps\nx;98,5\ny;1\n",
         .expected = "row 2, column 2 (rps): '98,5' is not",
         .request.decimal = "point"},
        {.text = "a,rps\nx,987\ny,1,234\n", .expected = "row 3, column 2 (rps): '1,234' looks like one number"},
        {.text = "a,rps,\nx,987,\ny,1,234,\n", .expected = "'1,234' looks like one number"},
        {.text = "a,rps,notes\nx,987,\ny,1,234,\n", .expected = "'1,234' looks like one number"},
        {.text = "a,rps\r\nx,1\r\ncaf\xe9,2\r\n", .expected = "row 3, column 1: the text is not UTF-8"},
        {.text = "a,rps\nx,12 ms\ny,2\n", .expected = "row 2, column 2 (rps): '12 ms' is not a number"},
        {.text = "a,rps\nx,0x10\ny,2\n", .expected = "'0x10' is not a number"},
        {.text = "a,rps\nx,1\ny,2,extra\n", .expected = "row 3, column 3: the header in row 1 has only 2"},
        {.text = "a,b,rps\nx,p,1\ny,2\n", .expected = "row 3, column 3 (rps): the row ends before"},
        {.text = "a,b,rps\nx,p,1\n,q,2\ny,q,3\n", .expected = "row 3, column 1 (a): the level is missing"},
        {.text = "round,a,rps\n1,x,1\n1,y,2\n2,x,1\n2o,y,2\n", .expected = "row 5, column 1 (round)"},
        {.text = "round,a,rps\n1,x,1\n,y,2\n", .expected = "row 3, column 1 (round): the round is missing"},
        {.text = "a,A,rps\nx,p,1\ny,q,2\n", .expected = "column 1 has this name too"},
        {.text = "a,rps\n\"x,1\ny,2\n", .expected = "row 2, column 1: a quote opens here and is never closed"},
        {.text = "a,rps\n\"x\" y,1\nz,2\n", .expected = "row 2, column 1: text follows a closing quote"},
        {.text = "a;rsp\nx;1,5\ny;2,5\n",
         .expected = "no column 'rps' to use for --metric; it names a, rsp; did you mean 'rsp'?"},
        {.text = "a,rps\nx,1\ny,2\n", .expected = "no column 'b' to use for --factors", .request.factors = "a,b"},
        {.text = "a,rps\n", .expected = "no trials follow the header"},
        {.text = "\n\n", .expected = "is empty"},
    };
    const char *note;
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_contains(summary(&examples[i], strlen(examples[i].text), &note), examples[i].expected);
    assert_contains(summary(&(struct example){.text = "\xff\xfer\0p\0s\0"}, 8, &note),
                    "row 1, column 1: the text is not UTF-8");
}

TEST(failures_are_counted_by_cell_and_cause)
{
    static const char text[] = "a,rps,trial:cause\nx,1,\ny,,crashed\nx,NA,\ny,,crashed\ny,2,\n";
    struct origin *origin;
    assert_ok(file_write("x.csv", text, strlen(text), &err) &&
              origin_open(&(struct origin_request){.source = "x.csv"}, &arena, &origin, &err));
    const struct record *record = origin_record(origin);
    assert_true(record->trial_count == 5 && record->failed_count == 3 && record->failure_count == 2);
    assert_string_equal(record->failures[0].cell, "a=y");
    assert_string_equal(record->failures[0].cause, "crashed");
    assert_true(record->failures[0].count == 2 && record->failures[0].first_trial == 3);
    origin_close(origin);
}

static const char *summary_of_repeated(const char *start, const char *piece, size_t times)
{
    struct buffer text = {0};
    buffer_add_text(&text, start);
    for (size_t i = 0; i < times; i++)
        buffer_add_text(&text, piece);
    const char *note, *result = summary(&(struct example){.text = text.data}, text.length, &note);
    buffer_release(&text);
    return result;
}

TEST(limits_are_refused_by_name)
{
    assert_contains(summary_of_repeated("rps", ",x", 2000), "limit of 2,000 columns");
    assert_contains(summary_of_repeated("a,rps\n\"", "x,1\n", 300000), "row 2, column 1: a quote opens here");
    assert_contains(summary_of_repeated("a,rps\n", "\n", 4000000), "limit of 4,000,000");
    struct origin *origin;
    assert_int_equal(truncate("x.csv", (1L << 30) + 1), 0);
    assert_false(origin_open(&(struct origin_request){.source = "x.csv"}, &arena, &origin, &err));
    assert_contains(err.message, "limit of 1 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(files_as_people_save_them_give_the_clean_result),
        TEST_IN_FOLDER(columns_and_levels_are_what_the_rules_say),
        TEST_IN_FOLDER(what_is_unclear_is_refused_with_its_row_and_column),
        TEST_IN_FOLDER(failures_are_counted_by_cell_and_cause),
        TEST_IN_FOLDER(limits_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
