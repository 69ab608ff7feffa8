/* `testbed: lab`: hosts in namespaces on this machine, or where those are denied, on its loopback. */
#include "remote/testbeds/lab.h"

#include <errno.h>
#include <glob.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/testbeds/kind.h"

enum {
    SET_UP_TIMEOUT_S = 60
};

const struct schema lab_rows[] = {
    {"clients", SCHEMA_INTEGER, "How many hosts send the load.", "1", .min = 1, .max = 32},
    {"count", SCHEMA_INTEGER, "How many such labs share the rounds.", "1", .min = 1, .max = 64},
    {0},
};

const char *lab_path(const struct lab *lab, const char *name)
{
    return supervisor_path(&lab->supervisor, lab->arena, name);
}

static bool start(struct lab *lab, const struct supervisor_task *task, struct error *err)
{
    for (size_t i = 0; i < lab->host_count; i++) {
        struct lab_host *host = &lab->hosts[i];
        host->address = lab->isolated ? arena_printf(lab->arena, "10.0.0.%zu", i + 1) : "127.0.0.1";
        host->work =
            arena_printf(lab->arena, "%s/%s", lab->isolated ? LAB_HOSTS_FOLDER : lab_path(lab, "hosts"), host->name);
    }
    return lab_configure_sshd(lab, err) && supervisor_start(&lab->supervisor, task, SET_UP_TIMEOUT_S, err);
}

static bool start_isolated(struct lab *lab, struct error *err)
{
    lab->isolated = true;
    lab->user = "lab";
    struct supervisor_task task = {lab_enter_namespaces, lab_build_hosts, lab_serve, lab};
    return start(lab, &task, err);
}

static bool start_on_loopback(struct lab *lab, struct error *err)
{
    const struct passwd *account = getpwuid(geteuid());
    if (!account)
        return error_set(err, "sshd needs an account for user %u; run perfexp as a user who has one", geteuid());
    lab->isolated = false;
    lab->user = arena_text(lab->arena, account->pw_name);
    /* As root sshd insists on this empty folder, which only its service makes. */
    if (!lab->rootless && mkdir("/run/sshd", 0755) != 0 && errno != EEXIST)
        return error_set(err, "sshd needs /run/sshd: %s; run perfexp as an ordinary user", strerror(errno));
    supervisor_close(&lab->supervisor);
    return supervisor_open(&lab->supervisor, lab->arena, err) &&
           start(lab, &(struct supervisor_task){.serve = lab_serve, .context = lab}, err);
}

/* ERR says why there are no namespaces. */
static bool fall_back(struct testbed *testbed, struct lab *lab, size_t labs, struct error *err)
{
    const char *cure = lab->rootless ? "run perfexp with sudo, or allow unprivileged user namespaces"
                                     : "in a container, start it with --privileged";
    const char *cause = arena_printf(lab->arena, "the lab cannot use namespaces here (%s)", err->message);
    if (labs > 1)
        return error_set(err, "%s, and without them several labs would share their ports; leave out 'count', or %s",
                         cause, cure);
    testbed_notice(testbed,
                   "%s, so its hosts share this machine's loopback and nothing can be tuned; for the whole lab, %s",
                   cause, cure);
    return start_on_loopback(lab, err) || error_wrap(err, "%s, nor run without them", cause);
}

static void plan_hosts(struct testbed *testbed, struct lab *lab, const struct testbed_request *request)
{
    struct testbed_outline outline = testbed_outline(request->node);
    lab->host_count = testbed->name_count;
    lab->client_count = testbed->client_count;
    lab->hosts = ARENA_NEW(lab->arena, struct lab_host, lab->host_count);
    for (size_t i = 0; i < lab->host_count; i++)
        lab->hosts[i] = (struct lab_host){.lab = lab, .name = testbed->names[i]};
    size_t count;
    const size_t *cpus = lab_list_cpus(lab->arena, &count);
    if (!lab_share_cpus(lab, cpus, count, request->index, outline.count))
        testbed_notice(testbed, "with %zu CPU%s for %zu hosts, the lab's server shares its CPU with the load", count,
                       text_plural(count), outline.count * lab->host_count);
    for (size_t i = 1; i <= testbed->service_count; i++)
        if (CPU_EQUAL(&lab->hosts[i].cpus, &lab->hosts[0].cpus))
            testbed_notice(testbed, "with %zu CPU%s for %zu hosts, the lab's server shares its CPU with '%s'", count,
                           text_plural(count), outline.count * lab->host_count, lab->hosts[i].name);
}

static bool log_in(struct testbed *testbed, struct lab_host *place, const struct testbed_request *request,
                   struct error *err)
{
    const struct lab *lab = place->lab;
    struct host *host = testbed_add_host(testbed, request, place->name);
    host->address = place->address;
    host->work = place->work;
    host->cache = lab->cache;
    host->traits.unisolated = !lab->isolated;
    struct ssh_target target = {
        .typed = host->target,
        .user = lab->user,
        .key = &lab->user_key,
        .host_key = lab->host_key.blob,
        .dial = lab_dial,
        .context = place,
        .log = lab_path(lab, arena_printf(lab->arena, "%s.log", host->name)),
    };
    return host_open(host, &target, testbed_peer(testbed, host), 0, err);
}

static bool open_lab(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                     struct error *err)
{
    struct arena *arena = &testbed->arena;
    struct lab *lab = testbed->state = ARENA_NEW(arena, struct lab, 1);
    *lab = (struct lab){.arena = arena, .rootless = geteuid() != 0};
    plan_hosts(testbed, lab, request);
    if (!child_find(arena, "sshd", "openssh-server", &lab->sshd, err) ||
        !child_find(arena, "ip", "iproute2", &lab->ip, err) || !file_cache_folder(arena, "lab", &lab->cache, err) ||
        !ssh_key_generate(&lab->host_key, arena, err) || !ssh_key_generate(&lab->user_key, arena, err) ||
        !supervisor_open(&lab->supervisor, arena, err))
        return error_wrap(err, "cannot start the lab");
    if (!start_isolated(lab, err) &&
        (err->kind != ERROR_FAILED || !fall_back(testbed, lab, (size_t)node_integer(options, "count", 1), err)))
        return false;
    facts_add(&testbed->facts, arena, "isolation", lab->isolated ? "namespaces" : "none");
    for (size_t i = 0; i < lab->host_count; i++)
        if (!log_in(testbed, &lab->hosts[i], request, err))
            return false;
    return true;
}

/* The host's kept shell has another pid in the lab than out here, where it is known by the pipe that it writes to. */
static bool enter_lab(struct testbed *testbed, size_t index, const char **command, struct error *err)
{
    const struct lab *lab = testbed->state;
    struct host_call call = {.host = testbed->hosts[index], .script = "readlink /proc/$$/fd/1"};
    char *output;
    if (!lab->isolated)
        return true;
    if (!host_ask(call, lab->arena, NULL, &output, err))
        return false;
    glob_t found = {0};
    glob("/proc/[0-9]*/fd/1", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char link[64] = "";
        if (readlink(found.gl_pathv[i], link, sizeof link - 1) > 0 && text_equal(link, text_trim(output)))
            *command = arena_printf(lab->arena, "nsenter --target %ld --net --mount --uts --pid%s",
                                    strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10),
                                    lab->rootless ? " --user --preserve-credentials" : "");
    }
    globfree(&found);
    return true;
}

static void close_lab(struct testbed *testbed)
{
    struct lab *lab = testbed->state;
    supervisor_close(&lab->supervisor);
    ssh_key_release(&lab->host_key);
    ssh_key_release(&lab->user_key);
}

const struct testbed_kind lab_kind = {
    .name = "lab",
    .traits = {.confined = true, .local = true, .allow_reboot = true, .allow_insecure = true},
    .outline = testbed_outline_own,
    .open = open_lab,
    .entry = enter_lab,
    .close = close_lab,
};
