/* What bad matrices are told. */
#include "tests/support/matrix.h"
#include "tests/support/unit.h"

static struct arena arena;

static const char *problems_of(const char *text)
{
    return test_load(&arena, (struct matrix_request){.text = text}).problems;
}

/* Each follows the line `name: t`, and is the file's only mistake. */
static const struct {
    const char *yaml, *expected;
} mistakes[] = {
    {"load:\n    durtion: 1s", "m.yaml:3:5: unknown key 'durtion'; did you mean 'duration'?"},
    {"connections: 1", "2:1: unknown key 'connections'; did you mean to put it inside 'load'?"},
    {"load: {zzz: 1}", "the keys here are: connections, duration, command"},
    {"rounds: 1\nrounds: 2", "3:1: repeated key 'rounds' (first on line 2)"},
    {"load: {duration: 10}", "2:18: 'duration' must be a duration (such as 500ms, 10s or 5m), not '10'"},
    {"load: {connections: 0}", "must be a whole number from 1 to 100,000, not '0'"},
    {"rounds: atuo", "or auto, not 'atuo'; did you mean 'auto'?"},
    {"margin: 5", "must be a percentage"},
    {"alpha: nan", "must be a number"},
    {"version: 2", "reads version 1"},
    {"build: {cflags: -O3}", "'cflags' must be a list, not '-O3'; write [-O3]"},
    {"build: {cflags: [[a]]}", "an item of 'cflags' must be text, not a list"},
    {"build: nome", "must be none, or a mapping, not 'nome'; did you mean 'none'?"},
    {"files: {f: {expand: [A]}}", "2:12: 'text' is missing"},
    {"files: {f: no-such-file}", "2:12: cannot read 'no-such-file'"},
    {"env: {PORT: 1}", "perfexp sets the variable 'PORT' itself"},
    {"env: {A-B: 1}", "'A-B' cannot name a variable"},
    {"env: {A: \"x\\0y\"}", "NUL"},
    {"secrets: [A]\nenv: {A: x}", "3:7: 'A' is a secret"},
    {"env: {A: !unset }", "!unset works only on a key of a factor's patch"},
    {"env: {A: !rplace 1}", "unknown tag '!rplace'"},
    {"env:\n\tA: 1", "3:1: not valid YAML: found character that cannot start any token; indent with spaces"},
    {"load:\n  command: echo a: b", "put text that holds ': ' in quotes"},
    {"about: 'open\nrounds: 1", "that starts on line 2; close the quote"},
    {"about: caf\xe9\nrounds: 1", "2:12: this is not UTF-8 text"},
    {"seed:\u00a01\nrounds: 1", "2:6: a no-break space"},
    {"factors: {a: {levels: [x,\u00a0y]}}", "2:26: a no-break space"},
    {"```yaml", "remove the ``` line"},
    {"metric: *.rps", "put text that starts with any of * "},
    {"env: *nowhere", "2:6: no anchor '&nowhere'"},
    {"env: &self {A: *self}", "no anchor '&self'"},
    {"env: {<<: 1}", "<< takes a mapping"},
    {"env: {[a]: 1}", "a key must be plain text"},
    {"---\nname: u", "3:1: a second YAML document"},
    {"testbed: lba", "there is no test bed or file 'lba'; did you mean 'lab'?"},
    {"testbed: {}", "'ssh' is missing"},
    {"factors: {3d: {}}", "2:11: '3d' cannot name a factor"},
    {"factors: {a-b: {}, A_B: {}}", "would both be FACTOR_A_B"},
    {"factors: {a: {build: {cflags: []}}}", "2:31: a bare [] in a patch appends nothing; write !replace []"},
    {"factors: {a: {build: {cflags: [!unset ]}}}", "!unset works only on a key"},
    {"env: {A: 1}\nfactors: {a: {env: {A: !unset 1}}}", "!unset takes no value"},
    {"env: {A: 1}\nfactors: {a: {env: {B: !unset}}}", "3:24: !unset removes nothing"},
    {"factors: {a: !replace {env: {A: 1}}}", "a tag cannot stand on a whole level"},
    {"factors: {a: {setup: {packages: [x]}}}", "no patch can hold it"},
    {"factors: {a: {levels: [x, y], env: {A: 1}}}", "mixes forms"},
    {"factors: {a: {levels: {}}}", "has 0 levels"},
    {"factors: {a: {levels: [x, y], target: z}}", "the factor 'a' has no level 'z'; choose from x, y"},
    {"factors: {a: {levels: [x, y], target: x}}", "is its baseline"},
    {"factors: {a: {values: [1, 2]}}", "a sweep needs both"},
    {"factors: {a: {set: load.conections, values: [1, 2]}}", "did you mean 'connections'?"},
    {"factors: {a: {set: load.connections, values: [1, x]}}", "2:50: 'connections' must be a whole number"},
    {"factors: {a: {set: load.connections, values: [1, 1]}}", "2:50: the factor 'a' has the level '1' twice"},
    {"factors: {a: {cost: 0}}", "'cost' must be a number"},
    {"factors: {reno: {}}\nexclude: [{rneo: on}]", "3:12: there is no factor 'rneo'; did you mean 'reno'?"},
    {"factors: {a: {}}\nexclude: [{}]", "matches every cell"},
    {"factors: {a: {}}\nexclude: [{a: on}, {a: off}]", "rules out every cell"},
    {"factors: {a: {requires: {a: on}}}", "cannot require itself"},
    {"factors: {a: {}, b: {requires: {a: true}}}", "has no level 'true'; choose from off, on"},
    {"factors: {a: {overrides: [b]}, b: {overrides: [a]}}", "in a circle"},
    {"factors:\n a: {env: {A: 1}}\n b: {env: {A: 2}}", "4:15: b=on and a=on (line 3) set 'env.A' differently"},
    {"env: {A: 1}\nfactors: {a: {env: !unset}, b: {env: {B: 2}}}", "set 'env' differently"},
    {"factors: {a: {build: {cflags: !replace [x]}}, b: {build: {cflags: [y]}}}", "set 'build.cflags' differently"},
    {"factors: {a: {levels: {x: {env: {A: 1}}}}, b: {env: {A: 2}}}", "b=on and a=x"},
    {"design: ful", "did you mean 'full'?"},
    {"design: []", "has no cell"},
    {"factors: {a: {}}\ndesign: {pair: [a]}", "a pair is two factors"},
    {"factors: {a: {}}\ndesign: [{ladder: [a, a]}]", "names 'a' twice"},
    {"factors: {a: {context: on}}\ndesign: {ladder: [a]}", "'a' is a context factor"},
    {"factors: {a: {}, b: {requires: {a: on}}}\ndesign: {ladder: [b, a]}", "takes 'b' before what it requires"},
};

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

TEST(each_mistake_is_named_once_with_its_place_and_cure)
{
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *problems = problems_of(arena_printf(&arena, "name: t\n%s\n", mistakes[i].yaml));
        if (count_lines(problems) != 1 || !strstr(problems, mistakes[i].expected))
            fail_msg("%s\nexpected only: %s\ngot: %s", mistakes[i].yaml, mistakes[i].expected, problems);
    }
}

TEST(mistakes_of_every_kind_are_reported_together_in_order)
{
    const char *problems = problems_of("rouns: 1\n"
                                       "load: {duration: 1}\n"
                                       "factors:\n"
                                       "  a: {env: {A: 1}, requires: {c: on}}\n"
                                       "  b: {env: {A: 2}}\n"
                                       "seed: x\n");
    static const char *const parts[] = {"no 'name'", "'rouns'", ":2:18", "no factor 'c'", "differently", "'seed'"};
    assert_int_equal(count_lines(problems), COUNT_OF(parts));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(problems, parts[i]);
        problems = strstr(problems, parts[i]);
    }
}

TEST(what_is_no_matrix_is_pointed_to_init)
{
    assert_contains(problems_of(""), "'perfexp init'");
    assert_contains(problems_of("- a\n- b\n"), "'perfexp init'");
    assert_contains(problems_of("\xff\xfen"), "save the file as plain UTF-8");
}

static const struct {
    const char *set, *without, *expected;
} flag_mistakes[] = {
    {"rounds", NULL, "--set: 'rounds' has no value"},
    {"load.durtion=1s", NULL, "--set: unknown key 'durtion' in 'load.durtion'; did you mean 'duration'?"},
    {"load.duration=1", NULL, "--set: 'duration' must be a duration"},
    {"about=caf\xe9", NULL, "--set: this is not UTF-8"},
    {"rounds.x=1", NULL, "--set: unknown key 'x'"},
    {"build.cflags=[a", NULL, "--set: not valid YAML"},
    {"load.connections=5", NULL, "--set: 'connections' would have no effect, as every level of the factor 'n'"},
    {"factors.m.cost=2", NULL, "--set: there is no factor 'm'"},
    {NULL, "m", "--without: there is no factor 'm'"},
    {NULL, "n=3", "--without: the factor 'n' has no level '3'"},
    {NULL, "one=x", "--without: no level of 'one' is left"},
};

TEST(mistakes_in_flags_name_the_flag)
{
    for (size_t i = 0; i < COUNT_OF(flag_mistakes); i++) {
        struct matrix_request request = {
            .text = "name: t\nfactors: {n: {set: load.connections, values: [1, 2]}, one: {levels: [x]}}",
            .sets = &flag_mistakes[i].set,
            .set_count = flag_mistakes[i].set != NULL,
            .withouts = &flag_mistakes[i].without,
            .without_count = flag_mistakes[i].without != NULL,
        };
        assert_contains(test_load(&arena, request).problems, flag_mistakes[i].expected);
    }
}

/* START, then COUNT times ITEM with its number in place of a #, then END. */
static const char *repeated(const char *start, const char *item, size_t count, const char *end)
{
    struct buffer text = {0};
    buffer_printf(&text, "name: t\n%s", start);
    const char *mark = strchr(item, '#');
    for (size_t i = 0; i < count; i++) {
        if (mark)
            buffer_printf(&text, "%.*s%zu", (int)(mark - item), item, i);
        buffer_add_text(&text, mark ? mark + 1 : item);
    }
    buffer_add_text(&text, end);
    return buffer_finish(&text, &arena);
}

TEST(limits_are_refused_by_name)
{
    assert_contains(problems_of(repeated("about: ", "x", 1 << 20, "")), "limit of 1 MiB");
    assert_contains(problems_of(repeated(".a: ", "[", 500000, "")), "depth limit of 64");
    assert_contains(problems_of(repeated(".a: [", "x,", 100000, "]")), "limit of 100,000 nodes");
    assert_contains(problems_of(repeated("factors:\n", " f#: {}\n", 65, "")), "67:2: there are 65 factors");
    assert_contains(problems_of(repeated("factors:\n", " f#: {}\n", 21, "")), "limit of 1,048,576 cells");
    assert_contains(problems_of(repeated("factors: {f: {levels: [", "#,", 65536, "]}}")), "limit of 65,535");
    assert_string_equal(problems_of(repeated("design: ladder\nfactors:\n", " f#: {}\n", 64, "")), "");
    assert_string_equal(problems_of(repeated(".a: ", "[", 63, repeated("", "]", 63, "") + strlen("name: t\n"))), "");
}

TEST(aliases_count_against_the_limits)
{
    struct buffer laughs = {0}, deep = {0};
    buffer_add_text(&laughs, "name: t\n.0: &0 [x, x]\n");
    buffer_add_text(&deep, "name: t\n.0: &0 [x]\n");
    for (int i = 1; i < 70; i++) {
        buffer_printf(&laughs, ".%d: &%d [*%d, *%d]\n", i, i, i - 1, i - 1);
        buffer_printf(&deep, ".%d: &%d [*%d]\n", i, i, i - 1);
    }
    assert_contains(problems_of(buffer_finish(&laughs, &arena)), "limit of 100,000 nodes");
    assert_contains(problems_of(buffer_finish(&deep, &arena)), "depth limit of 64");
    const char *long_text = repeated(".a: &a ", "x", 500000, "\n.b: [") + strlen("name: t\n");
    assert_contains(problems_of(repeated(long_text, "*a,", 1000, "]")), "limit of 16 MiB of text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_is_named_once_with_its_place_and_cure),
        cmocka_unit_test(mistakes_of_every_kind_are_reported_together_in_order),
        cmocka_unit_test(what_is_no_matrix_is_pointed_to_init),
        cmocka_unit_test(mistakes_in_flags_name_the_flag),
        cmocka_unit_test(limits_are_refused_by_name),
        cmocka_unit_test(aliases_count_against_the_limits),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
