/* on_hosts TESTBED [STEP...]: opens a test bed, given as --testbed takes it, and takes the steps in order.
 *   HOST:SCRIPT  runs the script on that host and prints its output; root@HOST does so as root
 *   describe     prints the test bed's facts, and each host's
 *   rtt          prints the round-trip time from each client to port 8080
 *   upload FILE  (as one word) copies the file to `upload` in the server's work folder
 *   login        logs in afresh on the server
 *   reboot       reboots the server, which must be a guest, and waits for it
 * INDEX and DEADLINE in the environment give the test bed's index and each script's seconds. Notices go to stderr. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/matrix/matrix.h"
#include "remote/host/files.h"
#include "remote/testbeds/testbed.h"

static struct arena arena;

static double from_environment(const char *name)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

static void print_facts(const char *owner, const struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        printf("%s.%s=%s\n", owner, facts->items[i].name, facts->items[i].value);
}

static struct host *client(const struct testbed *testbed, size_t number)
{
    return testbed_host(testbed, testbed_client_name(&arena, number));
}

static bool describe(struct testbed *testbed, struct error *err)
{
    print_facts("testbed", &testbed->facts);
    for (size_t i = 1; i == 1 || i <= testbed->client_count; i++)
        printf("load from %s\n", client(testbed, i)->name);
    for (size_t i = 0; i < testbed->host_count; i++) {
        struct host *host = testbed->hosts[i];
        struct facts facts;
        if (!facts_gather(host, &arena, &facts, err))
            return false;
        facts_add(&facts, &arena, "work", host->work);
        facts_add(&facts, &arena, "cache", host->cache);
        const struct host_traits *is = &host->traits;
        facts_add(&facts, &arena, "traits",
                  arena_printf(&arena, "%s%s%s%s%s%s%s", is->confined ? "confined," : "",
                               is->unisolated ? "unisolated," : "", is->emulated ? "emulated," : "",
                               is->local ? "local," : "", is->allow_reboot ? "reboot," : "",
                               is->allow_insecure ? "insecure," : "", is->allow_cross_zone ? "cross-zone," : ""));
        print_facts(host->name, &facts);
    }
    return true;
}

static bool time_network(struct testbed *testbed, struct error *err)
{
    for (size_t i = 1; i == 1 || i <= testbed->client_count; i++) {
        double seconds;
        if (!testbed_round_trip(client(testbed, i), testbed->server, 8080, &seconds, err))
            return false;
        printf("%s.rtt=%.9f\n", client(testbed, i)->name, seconds);
    }
    return true;
}

static bool reboot_guest(struct host *host, struct error *err)
{
    struct facts facts;
    struct host_call reboot = {.host = host, .shell = HOST_ROOT, .script = "(sleep 1; reboot) >/dev/null 2>&1 &"};
    return (host->traits.emulated || error_set(err, "only guests are rebooted")) &&
           facts_gather(host, &arena, &facts, err) && host_ask(reboot, NULL, NULL, NULL, err) &&
           host_reconnect(host, facts_get(&facts, "boot_id"), 900, err);
}

static bool run_script(struct testbed *testbed, const char *step, struct error *err)
{
    struct host_call call = {.shell = text_starts(step, "root@") ? HOST_ROOT : HOST_USER};
    step += call.shell == HOST_ROOT ? strlen("root@") : 0;
    for (size_t i = 0; i < testbed->host_count; i++)
        if (text_starts(step, arena_printf(&arena, "%s:", testbed->hosts[i]->name)))
            call.host = testbed->hosts[i];
    if (!call.host)
        return error_input(err, "no such step or host: %s", step);
    call.script = strchr(step, ':') + 1;
    call.timeout_s = from_environment("DEADLINE");
    bool ok = host_run(&call, err) && host_succeeded(&call, err);
    fputs(buffer_text(&call.out), stdout);
    host_call_release(&call);
    return ok;
}

static bool take_step(struct testbed *testbed, const char *step, struct error *err)
{
    if (text_equal(step, "describe"))
        return describe(testbed, err);
    if (text_equal(step, "rtt"))
        return time_network(testbed, err);
    if (text_starts(step, "upload "))
        return host_upload_file(testbed->server, step + strlen("upload "),
                                arena_printf(&arena, "%s/upload", testbed->server->work), err);
    if (text_equal(step, "login"))
        return host_try_login(testbed->server, 2, err);
    if (text_equal(step, "reboot"))
        return reboot_guest(testbed->server, err);
    return run_script(testbed, step, err);
}

static void show_progress(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "%s\n", text);
}

static bool work(const char *value, char **steps, struct error *err)
{
    struct problems problems = {.arena = &arena};
    struct testbed_request request = {.index = (size_t)from_environment("INDEX"), .on_progress = show_progress};
    request.node = matrix_read_testbed(value, &testbed_schema, &problems);
    if (!request.node)
        return error_input(err, "%s", problems_text(&problems));
    struct testbed testbed;
    if (!testbed_open(&testbed, &request, err))
        return false;
    for (size_t i = 0; i < testbed.notice_count; i++)
        fprintf(stderr, "%s\n", testbed.notices[i]);
    bool ok = true;
    for (; ok && *steps; steps++)
        ok = take_step(&testbed, *steps, err);
    testbed_close(&testbed);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    setlinebuf(stdout);
    interrupt_catch();
    struct error err;
    bool ok = work(argv[1], argv + 2, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    arena_release(&arena);
    return ok ? 0 : err.kind == ERROR_INPUT ? 2 : err.kind == ERROR_INTERRUPTED ? 130 : 1;
}
