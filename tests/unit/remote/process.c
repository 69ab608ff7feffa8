/* Processes, callers' journal entries and the tuner's round trips, in the lab. */
#include "tests/support/unit.h"

#include <signal.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "remote/host/process.h"
#include "remote/host/usage.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"

static struct testbed lab;
static struct journal *journal;
static struct arena arena;
static struct error err;
static char scratch[] = "/tmp/perfexp-process-XXXXXX";

static void assert_ok(bool ok)
{
    if (!ok)
        fail_msg("%s", err.message);
}

static int take_lab(void **state)
{
    (void)state;
    assert_ok(mkdtemp(scratch) && setenv("XDG_CACHE_HOME", scratch, 1) == 0 &&
              testbed_open(&lab, &(struct testbed_request){0}, &err) &&
              journal_take(lab.server, "test", &journal, &err));
    return 0;
}

static int release_lab(void **state)
{
    (void)state;
    bool released = journal_release(journal, &err);
    testbed_close(&lab);
    file_remove_tree(scratch);
    arena_release(&arena);
    return released ? 0 : -1;
}

static struct process_run run_for(const char *command, double timeout_s)
{
    struct process_run run = {.journal = journal, .spec.command = command, .timeout_s = timeout_s};
    assert_ok(process_run(&run, 1, &arena, &err));
    return run;
}

static struct process_run run(const char *command)
{
    return run_for(command, 60);
}

static struct process *start(const char *command)
{
    struct process *process;
    assert_ok(process_start(journal, &(struct process_spec){.command = command}, &arena, &process, &err));
    return process;
}

/* Waits for the file NAME, in which a process has written its pid. */
static const char *pid_in(const char *name)
{
    const char *command = arena_printf(&arena, "until [ -s %s ]; do sleep 0.01; done; cat %s", name, name);
    return text_trim(arena_text(&arena, run(command).out));
}

static bool lives(const char *pid)
{
    return process_succeeded(run(arena_printf(&arena, "[ -e /proc/%s/exe ]", pid)).end);
}

TEST(a_signal_is_told_from_an_exit_status)
{
    assert_string_equal(process_describe(&arena, run("kill -s KILL $$").end), "was killed by SIGKILL");
    assert_string_equal(process_describe(&arena, run("exit 3").end), "exited with status 3");
    struct process_end end = run("exit 137").end;
    assert_int_equal(end.state, PROCESS_EXITED);
    assert_int_equal(end.code, 137);

    struct process *process = start("echo last words; kill -s USR1 $$");
    const char *log = "";
    assert_ok(process_wait(process, 60, &end, &err) && process_stop(process, NULL, &log, &err));
    assert_int_equal(end.state, PROCESS_KILLED);
    assert_int_equal(end.code, SIGUSR1);
    assert_string_equal(log, "last words\n");
}

TEST(outputs_come_back_as_written_whatever_they_imitate)
{
    struct process_run result = run("printf 'a\\0b'; printf 'x\\nprocess-end exited 0\\ny' >&2; exit 74");
    assert_string_equal(result.out, "a?b");
    assert_string_equal(result.errors, "x\nprocess-end exited 0\ny");
    assert_int_equal(result.end.code, 74);
}

TEST(variables_reach_the_command_but_no_argument_list_or_file)
{
    struct variables variables = {0};
    variables_set(&arena, &variables, "TOKEN", "it's $(hush) 4711");
    variables_set(&arena, &variables, "PATH", "/usr/bin:/bin");
    struct process_run result = {
        .journal = journal,
        .spec = {.command = "echo \"$TOKEN\"; grep -rlsa -D skip 'hush. [4]711' /proc/[0-9]*/cmdline .",
                 .variables = variables},
        .timeout_s = 60};
    assert_ok(process_run(&result, 1, &arena, &err));
    assert_string_equal(result.out, "it's $(hush) 4711\n");
}

TEST(a_command_that_hangs_is_ended_with_its_children)
{
    struct process_run result = run_for("sleep 600 & echo $! >child; echo begun; sleep 600", 3);
    assert_int_equal(result.end.state, PROCESS_TIMED_OUT);
    assert_string_equal(result.out, "begun\n");
    assert_false(lives(pid_in("child")));
}

TEST(a_daemon_is_noticed_and_ended_though_it_sheds_its_session_and_environment)
{
    struct process *bystander = start("echo $$ >bystander; exec sleep 600");
    struct process *process = start("env -i setsid sh -c 'echo $$ >daemon; exec sleep 600' >/dev/null 2>&1 &");
    struct process_end end;
    assert_ok(process_wait(process, 60, &end, &err));
    assert_int_equal(end.state, PROCESS_DAEMONISED);
    assert_true(lives(pid_in("daemon")));
    assert_ok(process_stop(process, NULL, NULL, &err));
    assert_false(lives(pid_in("daemon")));
    assert_true(lives(pid_in("bystander")));
    assert_ok(process_stop(bystander, &end, NULL, &err));
    assert_int_equal(end.state, PROCESS_RUNNING);
}

TEST(one_that_ignores_sigterm_is_killed)
{
    struct process *process = start("trap '' TERM; echo $$ >stubborn; exec sleep 600");
    const char *pid = pid_in("stubborn");
    assert_ok(process_stop(process, NULL, NULL, &err));
    assert_false(lives(pid));
}

TEST(a_process_and_its_child_each_get_one_sigterm)
{
    struct process *process =
        start("count() { trap 'echo $1 >>terms; sleep 0.3; done=1' TERM; echo $$ >$1; until [ \"$done\" ]; do "
              "sleep 9 & wait; done; }; count young & count old");
    pid_in("young");
    pid_in("old");
    assert_ok(process_stop(process, NULL, NULL, &err));
    assert_string_equal(run("sort terms").out, "old\nyoung\n");
}

TEST(one_that_sheds_its_id_too_is_noticed_and_ended)
{
    const char *daemon = "(ulimit -S -w unlimited; setsid sh -c 'echo $$ >shed; exec sleep 600' >/dev/null 2>&1 &)";
    struct process *process = start(daemon);
    struct process_end end;
    assert_ok(process_wait(process, 60, &end, &err));
    assert_int_equal(end.state, PROCESS_DAEMONISED);
    assert_true(lives(pid_in("shed")));
    assert_ok(process_stop(process, NULL, NULL, &err));
    assert_false(lives(pid_in("shed")));

    run(arena_printf(&arena, "rm shed; %s; until [ -s shed ]; do sleep 0.01; done", daemon));
    assert_false(lives(pid_in("shed")));
}

/* A process's lines, with those fields of its stat that count. */
static const char *member(int pid, int leader, int parent, int child_faults, int ticks, int child_ticks)
{
    return arena_printf(
        &arena,
        "/proc/%d/status:Tgid:\t%d\n/proc/%d/status:VmHWM:\t 100 kB\n/proc/%d/stat:%d (a: b) c) S %d 7 7 "
        "0 -1 0 0 %d 0 0 %d 0 %d 0 20 0 1 0 1 1 1 1 0 0 0 0 0 0 0 0 0\n",
        pid, leader, pid, pid, pid, parent, child_faults, ticks, child_ticks);
}

TEST(usage_counts_each_process_once_and_knows_when_time_was_lost)
{
    const char *before = arena_printf(&arena, "%s%s", member(7, 7, 1, 0, 10, 0), member(9, 9, 7, 0, 5, 0));
    const char *thread = member(8, 7, 1, 50, 20, 25), *young = member(11, 11, 7, 0, 10, 0);
    struct usage usage =
        usage_between(before, arena_printf(&arena, "%s%s%s", member(7, 7, 1, 50, 20, 25), thread, young), 0);
    assert_near(usage.cpu_s, 0.40, 1e-9);
    assert_near(usage.peak_bytes, 200 * 1024, 0.5);
    assert_int_equal(usage.replaced, 1);
    assert_false(usage.cpu_lost);
    assert_true(usage_between(before, arena_printf(&arena, "%s%s", member(7, 7, 1, 0, 20, 0), young), 0).cpu_lost);
}

TEST(a_flood_is_drained_and_takes_no_disk)
{
    struct process *process =
        start("head -c 100000000 /dev/zero | tr '\\0' x; echo end; echo $$ >flood; exec sleep 600");
    pid_in("flood");
    assert_in_range(strtol(run("du -sk journal").out, NULL, 10), 1, 500);
    const char *log = "";
    assert_ok(process_stop(process, NULL, &log, &err));
    assert_true(text_starts(log, "[earlier output was dropped]\nxxx") && text_ends(log, "xend\n"));
    assert_in_range(strlen(log), 65536, 66000);
}

TEST(entries_are_replayed_newest_first_and_once)
{
    size_t second;
    const char *path = arena_printf(&arena, "%s/order", lab.server->work);
    for (size_t i = 1; i <= 11; i++) {
        struct journal_entry entry = {.about = "a\nnote",
                                      .command = arena_printf(&arena, "printf '%zu ' >>%s", i, path),
                                      .privileged = i == 3,
                                      .lasting = i == 4};
        assert_ok(journal_add(journal, &entry, i == 2 ? &second : NULL, &err));
    }
    start("echo $$ >forgotten; exec sleep 600");
    const char *pid = pid_in("forgotten");
    assert_ok(journal_undo(journal, second, &err));
    assert_ok(journal_undo(journal, second, &err));
    assert_ok(journal_release(journal, &err) && journal_take(lab.server, "test", &journal, &err));
    assert_string_equal(run("cat order").out, "2 11 10 9 8 7 6 5 4 3 1 ");
    assert_string_equal(journal_recovered(journal), "");
    assert_false(lives(pid));
}

TEST(a_second_name_for_a_host_shares_its_hold)
{
    struct journal *again = NULL, *other = NULL;
    assert_ok(journal_take(lab.server, "test", &again, &err) && journal_take(lab.hosts[1], "test", &other, &err));
    assert_true(journal_same_machine(journal, again));
    assert_int_equal(journal_same_machine(journal, other), lab.server->traits.unisolated);
    assert_ok(journal_release(other, &err) && journal_release(again, &err));
    assert_true(process_succeeded(run("true").end));
}

static const struct node *sysctls(size_t count, const char *value)
{
    static const char *const names[] = {"tcp_syn_retries",    "tcp_synack_retries",   "tcp_retries1",  "tcp_retries2",
                                        "tcp_orphan_retries", "tcp_keepalive_probes", "tcp_reordering"};
    struct place place = {"test", 1, 1};
    struct node *tune = node_new(&arena, NODE_MAP, place);
    struct node *map = node_add(&arena, tune, "sysctl", node_new(&arena, NODE_MAP, place));
    for (size_t i = 0; i < count; i++)
        node_add(&arena, map, arena_printf(&arena, "net.ipv4.%s", names[i]), node_scalar(&arena, value, place));
    return tune;
}

TEST(a_move_is_one_round_trip_however_much_differs)
{
    if (lab.server->traits.unisolated) {
        print_message("skipped: the lab has no namespaces here\n");
        skip();
    }
    const struct node *cells[] = {sysctls(1, "4"), sysctls(7, "5"), sysctls(7, "6"), NULL};
    struct tuner *tuner = tuner_open(journal, 60);
    assert_ok(tuner_move(&tuner, cells, 1, NULL, &err));
    for (size_t i = 1; i < COUNT_OF(cells); i++) {
        size_t before = host_script_count(lab.server);
        assert_ok(tuner_move(&tuner, &cells[i], 1, NULL, &err));
        assert_int_equal(host_script_count(lab.server) - before, 1);
    }
    assert_ok(tuner_close(&tuner, 1, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_is_told_from_an_exit_status),
        cmocka_unit_test(outputs_come_back_as_written_whatever_they_imitate),
        cmocka_unit_test(variables_reach_the_command_but_no_argument_list_or_file),
        cmocka_unit_test(a_command_that_hangs_is_ended_with_its_children),
        cmocka_unit_test(a_daemon_is_noticed_and_ended_though_it_sheds_its_session_and_environment),
        cmocka_unit_test(one_that_ignores_sigterm_is_killed),
        cmocka_unit_test(a_process_and_its_child_each_get_one_sigterm),
        cmocka_unit_test(one_that_sheds_its_id_too_is_noticed_and_ended),
        cmocka_unit_test(usage_counts_each_process_once_and_knows_when_time_was_lost),
        cmocka_unit_test(a_flood_is_drained_and_takes_no_disk),
        cmocka_unit_test(entries_are_replayed_newest_first_and_once),
        cmocka_unit_test(a_second_name_for_a_host_shares_its_hold),
        cmocka_unit_test(a_move_is_one_round_trip_however_much_differs),
    };
    return cmocka_run_group_tests(tests, take_lab, release_lab);
}
