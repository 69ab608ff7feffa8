/* What makes two runs the same, and what local files have to do with it. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/matrix/digest.h"
#include "tests/support/matrix.h"
#include "tests/support/unit.h"

static struct arena arena;
static char folder[] = "/tmp/perfexp-identity-XXXXXX";

static void put_bytes(const char *path, const char *bytes, size_t length)
{
    struct error err;
    assert_true(file_make_folders(file_beside(&arena, path, "."), &err));
    assert_true(file_write(path, bytes, length, &err));
}

static void put(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

static const char *identity_of(struct matrix_request request, const char *pins)
{
    struct loaded loaded = test_load(&arena, request);
    assert_string_equal(loaded.problems, "");
    const char *identity;
    struct error err;
    assert_true(matrix_identity(loaded.matrix, pins, &arena, &identity, &err));
    return identity;
}

static const char plain[] = "name: t\nload: {connections: 1, duration: 1s}\n"
                            "factors: {a: {env: {A: 1}}, b: {}, n: {levels: [x, y, z]}}\n";

static const char *identity_with(const char *set)
{
    return identity_of((struct matrix_request){.text = plain, .sets = &set, .set_count = set != NULL}, "");
}

/* Unfinished runs in users' databases are found by this hash. */
TEST(the_hash_never_changes)
{
    assert_string_equal(identity_with(NULL), "cc851dd31876bdb8e8de7230f1f3ab33ff8b2e23c07775b3d495bf977cc7f1f9");
}

TEST(what_is_not_measured_leaves_the_identity_alone)
{
    static const char *const sets[] = {
        "rounds=9",      "about=x",      "factors.a.about=x", "factors.a.cost=3", "metric=p99_us",
        "better=lower",  "scale=linear", "margin=1%",         "alpha=0.01",       "secrets=[TOKEN]",
        "testbed.ssh=h", "seed=1",       "design=full",       "version=1",        "deadlines.hook=5m",
    };
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        assert_string_equal(identity_with(sets[i]), identity_with(NULL));
    const char *restyled =
        "# note\n.one: &one 1\nfactors:\n  a:\n    env: {A: *one}\n  b:\n  n: {levels: {x: , y: , z: }}\n"
        "load: {duration: '1s', connections: 1}\nname: t\n";
    assert_string_equal(identity_of((struct matrix_request){.text = restyled}, ""), identity_with(NULL));
}

TEST(what_is_measured_changes_the_identity)
{
    static const char *const sets[] = {
        "name=u",        "load.connections=2", "factors.a.env.A=2",  "factors.n.levels=[x, z, y]",
        "seed=2",        "design=ladder",      "factors.n.target=y", "exclude=[{a: on, b: on}]",
        "max_errors=1%", "factors.c={}",       "deadlines.hook=1s",  "factors.a.overrides=[b]",
    };
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        assert_string_not_equal(identity_with(sets[i]), identity_with(NULL));
    const char *without = "n=y";
    struct matrix_request request = {.text = plain, .withouts = &without};
    assert_string_not_equal(identity_of(request, "a commit"), identity_with(NULL));
    request.without_count = 1;
    assert_string_not_equal(identity_of(request, ""), identity_with(NULL));
}

static const char project[] = "name: t\nbuild: {source: .}\nfactors: {a: {files: {conf: ../a.conf}}}\n";

static const char *identity_in(const char *checkout)
{
    return identity_of((struct matrix_request){.path = arena_printf(&arena, "%s/src/m.yaml", checkout)}, "");
}

static void make_checkout(const char *checkout)
{
    put(arena_printf(&arena, "%s/src/m.yaml", checkout), project);
    put(arena_printf(&arena, "%s/src/lib/main.c", checkout), "int x;");
    put(arena_printf(&arena, "%s/a.conf", checkout), "one");
}

TEST(files_count_by_content_wherever_they_lie)
{
    make_checkout("here");
    make_checkout("there");
    const char *before = identity_in("there"), *after;
    assert_string_equal(identity_in("here"), before);
    put("here/a.conf", "two");
    assert_string_not_equal(after = identity_in("here"), before);
    put("here/src/lib/main.c", "int y;");
    assert_string_not_equal(before = identity_in("here"), after);
    assert_int_equal(chmod("here/src/lib/main.c", 0755), 0);
    assert_string_not_equal(after = identity_in("here"), before);
    assert_int_equal(rename("here/src/lib", "here/src/lib2"), 0);
    assert_string_not_equal(identity_in("here"), after);
}

TEST(neither_a_run_nor_a_comment_changes_a_source_folder)
{
    make_checkout("used");
    const char *before = identity_in("used");
    char database[100] = "SQLite format 3";
    memcpy(database + 68, "Pexp", sizeof "Pexp");
    put_bytes("used/src/results.db", database, sizeof database);
    put("used/src/results.db-wal", "x");
    put("used/src/report.html", "<!doctype html><meta name=\"generator\" content=\"perfexp 0.1.0\">");
    put("used/src/.git/HEAD", "x");
    put("used/src/m.yaml", arena_printf(&arena, "# note\n%s", project));
    assert_int_equal(mkfifo("used/src/pipe", 0600), 0);
    assert_string_equal(identity_in("used"), before);

    memcpy(database + 68, "else", sizeof "else");
    put_bytes("used/src/fixture.db", database, sizeof database);
    assert_int_equal(symlink("nowhere", "used/src/link"), 0);
    struct folder_digest digest;
    struct error err;
    assert_true(digest_folder(&arena, "used/src", "used/src/m.yaml", DIGEST_LINKS_KEPT, &digest, &err));
    assert_string_equal(text_join(&arena, digest.paths, digest.count, " "), "fixture.db lib lib/main.c link");
}

TEST(a_file_has_the_digest_that_sha256sum_gives)
{
    const char *hex;
    struct error err;
    put("abc", "abc");
    assert_true(digest_file(&arena, "abc", &hex, &err));
    assert_string_equal(hex, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_false(digest_file(&arena, "/dev/zero", &hex, &err));
    assert_contains(err.message, "not a plain file");
}

TEST(a_path_is_relative_to_the_file_that_holds_it)
{
    put("beds/pair.yaml", "ssh: h\nidentity: key.pem\n");
    put("study/m.yaml", "name: t\ntestbed: ../beds/pair.yaml\n");
    const char *const beds[] = {"vm", "{ssh: g, identity: own.pem}", "study/m.yaml"};
    struct loaded loaded =
        test_load(&arena, (struct matrix_request){.path = "study/m.yaml", .testbeds = beds, .testbed_count = 3});
    assert_string_equal(loaded.problems, "");
    const struct node **testbeds = loaded.matrix->testbeds;
    assert_string_equal(testbeds[0]->text, "vm");
    assert_string_equal(node_text(testbeds[1], "identity", ""), arena_printf(&arena, "%s/own.pem", folder));
    assert_string_equal(node_text(testbeds[2], "identity", ""),
                        arena_printf(&arena, "%s/study/../beds/key.pem", folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_never_changes),
        cmocka_unit_test(what_is_not_measured_leaves_the_identity_alone),
        cmocka_unit_test(what_is_measured_changes_the_identity),
        cmocka_unit_test(files_count_by_content_wherever_they_lie),
        cmocka_unit_test(neither_a_run_nor_a_comment_changes_a_source_folder),
        cmocka_unit_test(a_file_has_the_digest_that_sha256sum_gives),
        cmocka_unit_test(a_path_is_relative_to_the_file_that_holds_it),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    file_remove_tree(folder);
    arena_release(&arena);
    return failures;
}
