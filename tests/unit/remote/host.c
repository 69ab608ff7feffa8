/* Kept shells and uploads, through a real sshd in the lab. */
#include "tests/support/unit.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "remote/host/files.h"
#include "remote/testbeds/testbed.h"

static struct testbed lab;
static struct arena arena;
static struct error err;
static char scratch[] = "/tmp/perfexp-host-XXXXXX";

static void assert_ok(bool ok)
{
    if (!ok)
        fail_msg("%s", err.message);
}

static int open_lab(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(scratch));
    setenv("XDG_CACHE_HOME", scratch, 1);
    assert_ok(testbed_open(&lab, &(struct testbed_request){0}, &err));
    return 0;
}

static int close_lab(void **state)
{
    (void)state;
    testbed_close(&lab);
    file_remove_tree(scratch);
    arena_release(&arena);
    return 0;
}

static const char *output_in(struct host *host, enum host_shell shell, const char *script)
{
    char *out;
    assert_ok(host_ask((struct host_call){.host = host, .shell = shell, .script = script}, &arena, NULL, &out, &err));
    return out;
}

static const char *output_of(const char *script)
{
    return output_in(lab.server, HOST_USER, script);
}

static const char *in_work(const char *name)
{
    return arena_printf(&arena, "%s/%s", lab.server->work, name);
}

TEST(scripts_give_their_status_and_both_outputs_exactly)
{
    static const struct {
        const char *script, *out, *errors;
        int status;
    } cases[] = {
        {"", "", "", 0},
        {"printf out; printf 'err\\n' >&2; false", "out", "err\n", 1},
        {"echo \"it's\" # a comment with no newline", "it's\n", "", 0},
        {"printf '\\036\\036half a mark\\036'", "\036\036half a mark\036", "", 0},
        {"cat; read -r line || echo no input", "no input\n", "", 0},
        {"cat <<E\nhere\nE\nreturn 7; echo unreached", "here\n", "", 7},
        {"echo bye; exit 3", "bye\n", "", 3},
        {"set -e; false; echo unreached", "", "", 1},
        {"kill -s KILL $$", "", "", 137},
        {"echo $#", "0\n", "", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct host_call call = {.host = lab.server, .script = cases[i].script};
        assert_ok(host_run(&call, &err));
        assert_string_equal(buffer_text(&call.out), cases[i].out);
        assert_string_equal(buffer_text(&call.errors), cases[i].errors);
        assert_int_equal(call.status, cases[i].status);
        host_call_release(&call);
    }
}

TEST(the_shell_is_kept_through_a_syntax_error_and_a_trace)
{
    const char *first = output_of("kept=yes; greet() { echo hello $1; }; echo $$");
    assert_false(host_do(lab.server, "the typo", "echo 'unclosed (", &err));
    assert_contains(err.message, "the typo on 'server' exited with 2: ");
    output_of("set -x; set");
    assert_string_equal(output_of("echo $$"), first);
    assert_string_equal(output_of("greet $kept"), "hello yes\n");
}

TEST(random_text_goes_through_the_shell_unchanged)
{
    static const char awkward[] = "'\"\\$`!#&;|<>(){}*?~% \t\r\n\036\201\210\377";
    struct random random = {1};
    for (int round = 0; round < 500; round++) {
        char text[40] = "";
        for (size_t i = random_below(&random, sizeof text); i > 0; i--) {
            bool any = random_below(&random, 4) == 0;
            text[i - 1] =
                (char)(any ? (char)(1 + random_below(&random, 255)) : awkward[random_below(&random, strlen(awkward))]);
        }
        assert_string_equal(output_of(arena_printf(&arena, "printf %%s %s", shell_quote(&arena, text))), text);
    }
}

TEST(a_library_is_loaded_once_in_every_shell)
{
    static const char library[] = "loads=$((loads + 1))";
    size_t before = host_script_count(lab.server);
    host_load(lab.server, library);
    host_load(lab.server, library);
    for (enum host_shell shell = HOST_USER; shell <= HOST_ROOT; shell++) {
        assert_string_equal(output_in(lab.server, shell, "echo $loads"), "1\n");
        int status;
        assert_ok(host_ask((struct host_call){lab.server, shell, .script = "exit 0"}, NULL, &status, NULL, &err));
        assert_int_equal(status, 255);
        assert_string_equal(output_in(lab.server, shell, "echo $loads"), "1\n");
    }
    assert_int_equal(host_script_count(lab.server), before + 12);
}

TEST(a_flood_on_both_outputs_keeps_its_head_and_tail)
{
    struct host_call call = {.host = lab.server, .cap = 8};
    call.script = "printf head; head -c 9000000 /dev/zero >&2; head -c 9000000 /dev/zero; printf tail";
    assert_ok(host_run(&call, &err));
    assert_string_equal(call.out.data, "head\n[9,000,000 bytes left out]\ntail");
    assert_true(call.truncated);
    host_call_release(&call);
}

static bool count_line(void *count, const char *line, struct error *failure)
{
    (void)failure;
    assert_int_equal(strtol(line, NULL, 10), ++*(long *)count);
    return true;
}

TEST(every_line_arrives_whatever_the_cap_and_however_late_the_wait)
{
    long count = 0;
    struct host_call call = {.host = lab.server, .script = "seq 499999; printf 500000", .cap = 8};
    call.on_line = count_line;
    call.context = &count;
    assert_ok(host_start(&call, &err) && host_sleep(lab.server, 0.2, &err));
    assert_int_equal(count, 0);
    assert_ok(host_wait((struct host_call *[]){&call}, 1, &err));
    assert_int_equal(count, 500000);
    host_call_release(&call);
}

static bool answer_line(void *context, const char *line, struct error *failure)
{
    (void)context;
    if (text_equal(line, "stop"))
        return error_set(failure, "told to stop");
    output_of(arena_printf(&arena, "echo stop >%s", in_work("fifo")));
    return true;
}

TEST(a_line_callback_can_run_scripts_and_fail_the_wait)
{
    output_of(arena_printf(&arena, "mkfifo %s", in_work("fifo")));
    struct host_call call = {.host = lab.server, .shell = HOST_SECOND, .on_line = answer_line};
    call.script = arena_printf(&arena, "echo ready; cat %s; sleep 1000", in_work("fifo"));
    assert_false(host_run(&call, &err));
    assert_string_equal(err.message, "told to stop");
    assert_int_equal(call.status, -1);
    assert_string_equal(call.out.data, "ready\nstop\n");
    host_call_release(&call);
}

TEST(hosts_work_at_the_same_time)
{
    const char *fifo = in_work("meeting");
    output_of(arena_printf(&arena, "mkfifo %s", fifo));
    struct host_call reader = {.host = lab.server, .script = arena_printf(&arena, "cat %s", fifo)};
    struct host_call writer = {.host = lab.hosts[1], .script = arena_printf(&arena, "echo met >%s; sleep 1000", fifo)};
    assert_ok(host_start(&reader, &err) && host_start(&writer, &err));
    assert_ok(host_wait((struct host_call *[]){&reader}, 1, &err));
    assert_string_equal(reader.out.data, "met\n");
    assert_false(writer.done);
    host_call_release(&reader);
    host_call_release(&writer);
}

TEST(a_missed_deadline_kills_the_script_and_leaves_the_host_usable)
{
    const char *script = "trap '' TERM; sleep 1000 & echo $! >%s; wait";
    struct host_call call = {.host = lab.server, .shell = HOST_SECOND, .what = "the hook", .timeout_s = 0.05};
    call.script = arena_printf(&arena, script, in_work("pid"));
    assert_ok(host_start(&call, &err));
    output_of(arena_printf(&arena, "until [ -s %s ]; do sleep 0.01; done", in_work("pid")));
    assert_false(host_wait((struct host_call *[]){&call}, 1, &err));
    assert_true(call.timed_out);
    assert_int_equal(err.kind, ERROR_FAILED);
    assert_string_equal(err.message, "the hook on 'server' did not end within 50 ms");
    const char *look = arena_printf(&arena, "grep -c ') [^Z]' /proc/$(cat %s)/stat || :", in_work("pid"));
    assert_string_not_equal(output_in(lab.server, HOST_SECOND, look), "1\n");
    host_call_release(&call);
}

TEST(cancelled_shells_do_not_use_up_the_sessions)
{
    for (int i = 0; i < 12; i++) {
        struct host_call call = {.host = lab.server, .script = "sleep 1000"};
        assert_ok(host_start(&call, &err));
        host_call_release(&call);
    }
    assert_string_equal(output_of("echo alive"), "alive\n");
}

TEST(the_heartbeat_goes_on_while_another_host_is_waited_for)
{
    const char *beats = in_work("beats");
    assert_ok(host_heartbeat(lab.server, HOST_ROOT, arena_printf(&arena, "echo $$ >>%s", beats), 0.01, &err));
    output_of(arena_printf(&arena, "[ -s %s ]", beats));
    output_in(lab.hosts[1], HOST_USER,
              arena_printf(&arena, "until [ $(wc -l <%s) -gt 3 ]; do sleep 0.02; done", beats));
    assert_ok(host_heartbeat(lab.server, HOST_ROOT, NULL, 0, &err));
    assert_string_equal(output_of(arena_printf(&arena, "sort -u %s | wc -l", beats)), "1\n");
}

TEST(a_lost_host_is_named_and_can_be_reconnected)
{
    assert_false(host_do(lab.server, NULL, "kill -s KILL $PPID; sleep 5", &err));
    assert_int_equal(err.kind, ERROR_HOST_LOST);
    assert_contains(err.message, "lost the connection to 'server'");
    assert_false(
        host_ask((struct host_call){.host = lab.server, .shell = HOST_SECOND, .script = ":"}, NULL, NULL, NULL, &err));
    assert_int_equal(err.kind, ERROR_HOST_LOST);
    assert_string_equal(output_in(lab.hosts[1], HOST_USER, "echo unharmed"), "unharmed\n");
    assert_ok(host_reconnect(lab.server, NULL, 60, &err) && host_try_login(lab.server, 60, &err));
    assert_string_equal(output_of("echo back"), "back\n");
}

TEST(waiting_for_a_new_boot_does_not_accept_the_old_one)
{
    struct facts facts;
    assert_ok(facts_gather(lab.server, &arena, &facts, &err));
    assert_false(host_reconnect(lab.server, facts_get(&facts, "boot_id"), 0.1, &err));
    assert_int_equal(err.kind, ERROR_HOST_LOST);
    assert_contains(err.message, "'server' did not come back within 100 ms");
    assert_ok(host_reconnect(lab.server, "an-earlier-boot", 60, &err));
}

TEST(uploads_arrive_byte_for_byte_with_their_mode)
{
    static char large[5000000];
    for (size_t i = 0; i < sizeof large; i++)
        large[i] = (char)(i * 7 % 251);
    static const char text[] = "'$(touch x)' %s \\n \xff\n\n";
    const struct {
        const char *bytes;
        size_t length;
    } cases[] = {{"", 0}, {text, sizeof text - 1}, {"a\0b", 3}, {large, sizeof large}};
    const char *path = arena_printf(&arena, "%s/new 'folder'/$file", scratch);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer copy = {0};
        struct stat status = {0};
        assert_ok(host_upload(lab.server, cases[i].bytes, cases[i].length, path, 0750, &err));
        assert_ok(file_read(path, sizeof large, &copy, &err) && stat(path, &status) == 0);
        assert_int_equal(copy.length, cases[i].length);
        assert_int_equal(memcmp(buffer_text(&copy), cases[i].bytes, copy.length), 0);
        assert_int_equal(status.st_mode & 0777, 0750);
        buffer_release(&copy);
    }
    assert_false(host_upload(lab.server, large, sizeof large, "/proc/none/file", 0644, &err));
    assert_contains(err.message, "writing /proc/none/file on 'server' exited with 1: mkdir");
    assert_false(host_upload(lab.server, "x", 1, in_work("gone/./sub/file"), 0644, &err));
    assert_false(host_upload_tree(lab.server, scratch, (const char *[]){"."}, 1, in_work("gone/./sub"), &err));
    assert_int_equal(access(in_work("gone"), F_OK), -1);
    assert_ok(host_upload(lab.server, "x", 1, in_work("./sub/deeper/file"), 0644, &err));
}

TEST(a_tree_is_copied_without_git_or_as_listed)
{
    const char *tree = arena_printf(&arena, "%s/tree", scratch);
    output_of(arena_printf(&arena,
                           "(mkdir -p %s/.git %s/-sub; cd %s; echo 1 >-sub/a; echo 2 >b; chmod 700 b; ln -s b c)", tree,
                           tree, tree));
    assert_ok(host_upload_tree(lab.server, tree, NULL, 0, in_work("whole"), &err));
    assert_ok(host_upload_tree(lab.server, tree, (const char *[]){"-sub", "b"}, 2, in_work("part"), &err));
    assert_ok(host_upload_file(lab.server, arena_printf(&arena, "%s/b", tree), in_work("part/copy"), &err));
    const char *list =
        "(cd %s; find whole part -mindepth 1 -printf '%%p %%y\\n' | LC_ALL=C sort; stat -c %%a part/b part/copy)";
    assert_string_equal(
        output_of(arena_printf(&arena, list, lab.server->work)),
        "part/-sub d\npart/b f\npart/copy f\nwhole/-sub d\nwhole/-sub/a f\nwhole/b f\nwhole/c l\n700\n700\n");
    assert_false(host_upload_tree(lab.server, tree, (const char *[]){"b", "missing"}, 2, in_work("part"), &err));
    assert_contains(err.message, "missing");
}

TEST(facts_and_the_round_trip_are_read_from_the_hosts)
{
    struct facts facts;
    assert_ok(facts_gather(lab.server, &arena, &facts, &err));
    assert_string_equal(facts_get(&facts, "kernel"), output_of("printf %s \"$(uname -r)\""));
    assert_int_equal(strtol(facts_get(&facts, "memory_bytes"), NULL, 10), sysconf(_SC_PHYS_PAGES) * getpagesize());
    assert_int_equal(strtol(output_of("nproc"), NULL, 10), lab.server->cpu_count);
    double seconds;
    assert_ok(testbed_round_trip(lab.hosts[1], lab.server, 8080, &seconds, &err));
    assert_true(seconds > 0 && seconds < 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_give_their_status_and_both_outputs_exactly),
        cmocka_unit_test(the_shell_is_kept_through_a_syntax_error_and_a_trace),
        cmocka_unit_test(random_text_goes_through_the_shell_unchanged),
        cmocka_unit_test(a_library_is_loaded_once_in_every_shell),
        cmocka_unit_test(a_flood_on_both_outputs_keeps_its_head_and_tail),
        cmocka_unit_test(every_line_arrives_whatever_the_cap_and_however_late_the_wait),
        cmocka_unit_test(a_line_callback_can_run_scripts_and_fail_the_wait),
        cmocka_unit_test(hosts_work_at_the_same_time),
        cmocka_unit_test(a_missed_deadline_kills_the_script_and_leaves_the_host_usable),
        cmocka_unit_test(cancelled_shells_do_not_use_up_the_sessions),
        cmocka_unit_test(the_heartbeat_goes_on_while_another_host_is_waited_for),
        cmocka_unit_test(a_lost_host_is_named_and_can_be_reconnected),
        cmocka_unit_test(waiting_for_a_new_boot_does_not_accept_the_old_one),
        cmocka_unit_test(uploads_arrive_byte_for_byte_with_their_mode),
        cmocka_unit_test(a_tree_is_copied_without_git_or_as_listed),
        cmocka_unit_test(facts_and_the_round_trip_are_read_from_the_hosts),
    };
    return cmocka_run_group_tests(tests, open_lab, close_lab);
}
