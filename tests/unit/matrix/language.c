/* What good matrices mean. */
#include <assert.h>

#include "base/text.h"
#include "tests/support/matrix.h"
#include "tests/support/unit.h"

static struct arena arena;

static struct loaded load_good(struct matrix_request request)
{
    request.text = arena_printf(&arena, "name: t\n%s\n", request.text);
    struct loaded loaded = test_load(&arena, request);
    assert_string_equal(loaded.problems, "");
    assert(loaded.matrix && loaded.plan);
    return loaded;
}

/* JSON with ' for ", which keeps the table below readable. */
static const char *written(const struct node *node)
{
    struct buffer text = {0};
    node_write(&text, node, false);
    char *result = buffer_finish(&text, &arena);
    for (char *quote; (quote = strchr(result, '"'));)
        *quote = '\'';
    return result;
}

static const char *section_of(const struct matrix *matrix, const char *name, const char *section)
{
    struct cell cell;
    struct error err;
    if (!cell_parse(matrix, name, &cell, &err))
        fail_msg("%s", err.message);
    return written(node_get(matrix_resolve(matrix, &cell, &arena), section));
}

static const struct {
    const char *yaml, *cell, *section, *expected;
} patches[] = {
    {"load: {connections: 1, duration: 1s}\nfactors: {a: {load: {connections: 2}}}", "a=on", "load",
     "{'connections':'2','duration':'1s'}"},
    {"load: {connections: 1}\nfactors: {a: {load: {connections: 2}}}", "a=off", "load", "{'connections':'1'}"},
    {"build: {cflags: [-O0]}\nfactors: {a: {build: {cflags: [-a]}}, b: {build: {cflags: [-b]}}}", "b=on,a=on", "build",
     "{'cflags':['-O0','-a','-b']}"},
    {"build: {cflags: [-O0]}\nfactors: {a: {build: {cflags: !replace []}}}", "a=on", "build", "{'cflags':[]}"},
    {"env: {A: 1}\nfactors: {a: {env: !replace {B: 2}}}", "a=on", "env", "{'B':'2'}"},
    {"env: {A: 1, B: 2, C: 3}\nfactors: {a: {env: {A: !unset, C: !unset}}}", "a=on", "env", "{'B':'2'}"},
    {"env: {\"A\": 'é !unset}', B: 2}\nfactors: {a: {env: {B: !unset}}}", "a=on", "env", "{'A':'é !unset}'}"},
    {"env: {A: 1}\nfactors:\n  a:\n    env: !unset\n", "a=on", "env", "null"},
    {"factors: {a: {env: {A: 1}}, b: {overrides: [a], env: {A: !unset}}}", "b=on", "env", "null"},
    {"factors: {a: {overrides: [b], env: {A: 1}}, b: {env: {A: 2}}}", "a=on,b=on", "env", "{'A':'1'}"},
    {"factors: {a: {env: {A: 1}}, b: {env: {A: 1}}}", "a=on,b=on", "env", "{'A':'1'}"},
    {"factors: {a: {env: {A: 1}}, b: {env: {A: 2}}}\nexclude: [{a: on, b: on}]", "b=on", "env", "{'A':'2'}"},
    {"factors: {a: {env: {A: 1}}, b: {env: {A: 2}}}\ndesign: one-at-a-time", "a=on", "env", "{'A':'1'}"},
    {"build: none\nfactors: {a: {build: {cflags: [-O1]}}}", "a=on", "build", "{'cflags':['-O1']}"},
    {"build: none\nfactors: {a: {build: {}}}", "a=on", "build", "'none'"},
    {"tune: {sysctl: {a: 1}}\nfactors:\n  a:\n    tune:\n", "a=on", "tune", "{'sysctl':{'a':'1'}}"},
    {"env: {A: on, B: no, C: 010, D: 1.10, E: ~, F: }", "", "env",
     "{'A':'on','B':'no','C':'010','D':'1.10','E':'~','F':''}"},
    {".a: &a {A: 1, B: 1}\n.b: &b {B: 2, C: 2}\nenv: {<<: [*a, *b], A: 3}", "", "env", "{'B':'1','C':'2','A':'3'}"},
    {"factors: {n: {set: load.connections, values: [64, 256]}}", "", "load", "{'connections':'64'}"},
    {"factors: {n: {set: tune.sysctl.net.core.somaxconn, values: [!unset , 9]}}", "n=9", "tune",
     "{'sysctl':{'net.core.somaxconn':'9'}}"},
    {"build: {cflags: [-g]}\nfactors: {o: {set: build.cflags, values: [-O2, [-O3, -flto]]}}", "o=-O3 -flto", "build",
     "{'cflags':['-O3','-flto']}"},
    {"build: {cflags: [-g]}\nfactors: {o: {set: build.cflags, values: [-O2, -O3]}}", "", "build", "{'cflags':['-O2']}"},
    {"factors: {c: {set: files.a.conf.text, values: [x, y]}}", "c=y", "files", "{'a.conf':{'text':'y'}}"},
    {"files: {f: {text: x}}\nfactors: {a: {files: {f: {expand: [PORT]}}}}", "a=on", "files",
     "{'f':{'text':'x','expand':['PORT']}}"},
    {"deadlines: {ready: 1s, hook: 2s}\nfactors: {a: {deadlines: {ready: !unset}}}", "a=on", "deadlines",
     "{'build':'1h','ready':'30s','hook':'2s','boot':'10m'}"},
};

TEST(patches_resolve_as_documented)
{
    for (size_t i = 0; i < COUNT_OF(patches); i++) {
        const struct matrix *matrix = load_good((struct matrix_request){.text = patches[i].yaml}).matrix;
        assert_string_equal(section_of(matrix, patches[i].cell, patches[i].section), patches[i].expected);
    }
}

TEST(a_name_alone_gets_every_default)
{
    struct loaded loaded = load_good((struct matrix_request){.text = ""});
    const struct matrix *matrix = loaded.matrix;
    assert_int_equal(loaded.plan->cell_count, 1);
    assert_string_equal(loaded.plan->design, "full");
    assert_string_equal(matrix->testbeds[0]->text, "lab");
    assert_true(matrix->rounds == 5 && !matrix->auto_rounds && matrix->seed == 1 && !matrix->better);
    assert_string_equal(matrix->metric, "rps");
    assert_string_equal(matrix->scale, "log");
    assert_near(matrix->margin, 0.05, 0);
    assert_near(matrix->alpha, 0.05, 0);
    assert_near(matrix->max_errors, 0.001, 1e-18);
}

TEST(settings_are_read)
{
    const char *yaml = "rounds: auto\nseed: 010\nmetric: '*.rps'\nbetter: lower\nmargin: 2%\nsecrets: [TOKEN]\n"
                       "factors: {n: {levels: [a, b, c], target: b, cost: 2.5, context: yes}}";
    const struct matrix *matrix = load_good((struct matrix_request){.text = yaml}).matrix;
    assert_true(matrix->auto_rounds && matrix->rounds == MATRIX_AUTO_ROUNDS && matrix->seed == 10);
    assert_string_equal(matrix->metric, "*.rps");
    assert_string_equal(matrix->better, "lower");
    assert_near(matrix->margin, 0.02, 0);
    assert_string_equal(matrix->secrets[0], "TOKEN");
    assert_true(matrix->factors[0].target == 1 && matrix->factors[0].context);
    assert_near(matrix->factors[0].cost, 2.5, 0);
}

TEST(files_as_editors_save_them_mean_the_same)
{
    static const char *const texts[] = {
        "\xef\xbb\xbfname: t\nenv:\n  A: |\n    x\n    y\n",
        "name: t\r\nenv:\r\n  A: |\r\n    x\r\n    y\r\n",
        "name: t\renv:\r  A: |\r    x\r    y\r",
        "%YAML 1.1\n---\nname: t  \n\n# note\nenv:\n  A: |\n    x\n    y\n...\n",
        "---\nname: t\nenv: {A: \"x\\ny\\n\"}\n---\n",
        "{\"name\": \"t\",\n\t\"env\": {\"A\": \"x\\ny\\n\"}}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct loaded loaded = test_load(&arena, (struct matrix_request){.text = texts[i]});
        assert_string_equal(loaded.problems, "");
        assert_string_equal(node_text(node_get(loaded.matrix->base, "env"), "A", ""), "x\ny\n");
    }
}

TEST(set_replaces_one_key_and_keeps_text_as_typed)
{
    const char *const sets[] = {"load.command=echo a: 'b' # [c]", "tune.sysctl.net.core.busy_poll=1", "env.A=!unset",
                                "build.cflags=[-O1, -g]",         "factors.n.values=[3, 4, 5]",       "rounds=7"};
    const char *yaml =
        "env: {A: 1, B: 2}\nbuild: {cflags: [-O0]}\nfactors: {n: {set: load.connections, values: [1, 2]}}";
    const struct matrix *matrix =
        load_good((struct matrix_request){.text = yaml, .sets = sets, .set_count = COUNT_OF(sets)}).matrix;
    assert_string_equal(section_of(matrix, "n=5", "load"), "{'command':'echo a: 'b' # [c]','connections':'5'}");
    assert_string_equal(section_of(matrix, "", "tune"), "{'sysctl':{'net.core.busy_poll':'1'}}");
    assert_string_equal(section_of(matrix, "", "env"), "{'B':'2'}");
    assert_string_equal(section_of(matrix, "", "build"), "{'cflags':['-O1','-g']}");
    assert_int_equal(matrix->rounds, 7);
}

TEST(a_stored_matrix_outlives_its_files)
{
    const char *yaml = "testbed: gone.yaml\nfiles: {f: /gone}\nfactors: {s: {set: build.source, values: [/a, /b]}}";
    const struct matrix *matrix = load_good((struct matrix_request){.text = yaml, .stored = true}).matrix;
    assert_string_equal(section_of(matrix, "s=/b", "build"), "{'source':'/b'}");
}

static const char constrained[] = "factors:\n"
                                  "  a: {env: {A: 1}}\n"
                                  "  needs-a: {requires: {a: on}}\n"
                                  "  n: {set: load.connections, values: [1, 2, 3], overrides: [z]}\n"
                                  "  z: {load: {connections: 9}}\n"
                                  "exclude: [{n: 3, z: on}]";

static struct loaded load_without(const char *without)
{
    return load_good((struct matrix_request){.text = constrained, .withouts = &without, .without_count = 1});
}

TEST(holding_a_factor_holds_those_that_require_it)
{
    struct loaded loaded = load_without("a");
    const struct matrix *matrix = loaded.matrix;
    assert_string_equal(text_join(&arena, matrix->held, matrix->held_count, ","), "a=off,needs-a=off");
    assert_int_equal(loaded.plan->cell_count, 5);
    assert_int_equal(matrix->factors[0].overrides, FACTOR_BIT(1));
    assert_string_equal(written(matrix_variables(matrix, &(struct cell){{1}}, &arena)),
                        "{'FACTOR_A':'off','FACTOR_NEEDS_A':'off','FACTOR_N':'2','FACTOR_Z':'off'}");
}

TEST(leaving_out_the_baseline_promotes_the_next_level)
{
    struct loaded loaded = load_without("n=1");
    assert_string_equal(section_of(loaded.matrix, "", "load"), "{'connections':'2'}");
    assert_int_equal(loaded.plan->cell_count, 3 * 3);
    assert_non_null(matrix_excludes(loaded.matrix, &(struct cell){{0, 0, 1, 1}}));
    loaded = load_without("a=off");
    assert_string_equal(section_of(loaded.matrix, "", "env"), "{'A':'1'}");
    assert_int_equal(loaded.plan->cell_count, 2 * 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_resolve_as_documented),
        cmocka_unit_test(a_name_alone_gets_every_default),
        cmocka_unit_test(settings_are_read),
        cmocka_unit_test(files_as_editors_save_them_mean_the_same),
        cmocka_unit_test(set_replaces_one_key_and_keeps_text_as_typed),
        cmocka_unit_test(a_stored_matrix_outlives_its_files),
        cmocka_unit_test(holding_a_factor_holds_those_that_require_it),
        cmocka_unit_test(leaving_out_the_baseline_promotes_the_next_level),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
