/* A host's connection from login to logout: the rest of host.h, and host_open.h. */
#include "remote/host/host_open.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/embedded.h"
#include "remote/host/facts.h"
#include "remote/host/host_link.h"

enum {
    LOGIN_TIMEOUT_S = 30
};

static const double retry_pause_s = 0.5;

static double login_timeout_s(const struct host *host)
{
    /* ConnectTimeout covers only the start of a login, so it may lengthen the deadline but not shorten it. */
    return fmax(host->link->target.timeout_s, LOGIN_TIMEOUT_S);
}

/* The kernel may list CPUs that could be plugged in among those allowed. */
static bool learn_cpus(struct host *host, const struct facts *found)
{
    cpu_set_t allowed, online;
    if (!facts_get(found, "allowed") || !cpus_parse(facts_get(found, "allowed"), &allowed))
        return false;
    if (facts_get(found, "online") && cpus_parse(facts_get(found, "online"), &online))
        CPU_AND(&allowed, &allowed, &online);
    host->cpus = cpus_format(&host->link->arena, &allowed);
    host->cpu_count = (size_t)CPU_COUNT(&allowed);
    return host->cpu_count > 0;
}

static bool survey(struct host *host, struct error *err)
{
    struct link *link = host->link;
    struct arena *arena = &link->arena;
    const char *script = arena_printf(
        arena, "(work=%s cache=%s address=%s\n%s)", shell_quote(arena, host->work ? host->work : ""),
        shell_quote(arena, host->cache ? host->cache : ""), shell_quote(arena, host->address ? host->address : ""),
        remote_script("remote/host/host_survey.sh"));
    struct facts found = {0};
    if (!facts_ask(host, "making perfexp's folders", script, arena, &found, err))
        return false;
    if (!facts_get(&found, "boot_id") || !learn_cpus(host, &found))
        return error_set(err, "%s has no /proc that perfexp can read; hosts must run Linux", link->label);
    if (!facts_get(&found, "address"))
        return error_set(err, "cannot tell the address of %s; give it 'address:' in the test bed", link->label);
    host->work = facts_get(&found, "work");
    host->cache = facts_get(&found, "cache");
    host->address = facts_get(&found, "address");
    link->boot_id = facts_get(&found, "boot_id");
    link->network = facts_get(&found, "network");
    link->needs_sudo = !host->traits.confined && !text_equal(facts_get(&found, "uid"), "0");
    return true;
}

static void disconnect(struct host *host)
{
    link_lose(host, "perfexp closed it");
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        shell_close(&host->link->shells[slot]);
}

static bool pause_for(struct host *host, double seconds, bool needs_connection, struct error *err)
{
    double end_s = clock_now_s() + seconds;
    for (;;) {
        link_pump_all(host);
        if (!interrupt_check(err) || (needs_connection && !link_check(host, err)))
            return false;
        if (clock_now_s() >= end_s)
            return true;
        link_poll_all(host, end_s - clock_now_s());
    }
}

bool host_sleep(struct host *host, double seconds, struct error *err)
{
    return pause_for(host, seconds, true, err);
}

static bool log_in_once(struct host *host, const char *old_boot_id, double timeout_s, struct error *err)
{
    struct link *link = host->link;
    if (link_connect(host, timeout_s, &link->connection, err) && survey(host, err) &&
        (!text_equal(link->boot_id, old_boot_id) || error_set(err, "it still runs the same boot")))
        return true;
    disconnect(host);
    return false;
}

/* Any failure is tried again: a host that is starting refuses logins in many ways. */
static bool log_in_patiently(struct host *host, const char *old_boot_id, double patience_s, struct error *err)
{
    double end_s = clock_now_s() + patience_s;
    for (;;) {
        double timeout_s = fmin(login_timeout_s(host), fmax(end_s - clock_now_s(), 2));
        if (log_in_once(host, old_boot_id, timeout_s, err))
            return true;
        if (err->kind == ERROR_INTERRUPTED || clock_now_s() + retry_pause_s >= end_s ||
            !pause_for(host, retry_pause_s, false, err))
            return false;
    }
}

bool host_open(struct host *host, const struct ssh_target *target, struct host *peer, double patience_s,
               struct error *err)
{
    struct link *link = host->link = memory_new(1, sizeof *link);
    link->target = *target;
    link->label = target->key ? arena_printf(&link->arena, "'%s'", host->name)
                              : arena_printf(&link->arena, "'%s' (%s)", host->name, host->target);
    error_fill(&link->loss, ERROR_HOST_LOST, "%s is not connected", link->label);
    link->next = peer ? peer->link->next : host;
    if (peer)
        peer->link->next = host;
    if (patience_s > 0 ? log_in_patiently(host, NULL, patience_s, err)
                       : log_in_once(host, NULL, login_timeout_s(host), err))
        return true;
    return err->kind != ERROR_INTERRUPTED && error_wrap(err, "cannot use %s", link->label);
}

void host_close(struct host *host)
{
    struct link *link = host->link;
    if (!link)
        return;
    disconnect(host);
    struct host *before = host;
    while (before->link->next != host)
        before = before->link->next;
    before->link->next = link->next;
    host_call_release(&link->heartbeat);
    arena_release(&link->arena);
    free(link);
    host->link = NULL;
}

bool host_is_same(const struct host *a, const struct host *b)
{
    return text_equal(a->link->boot_id, b->link->boot_id) && text_equal(a->link->network, b->link->network) &&
           text_equal(a->work, b->work);
}

static bool start_heartbeat(struct host *host, struct error *err)
{
    host->link->heartbeat_due_s = INFINITY;
    bool ok = link_start(&host->link->heartbeat, SLOT_HEARTBEAT, err);
    host->link->heartbeat_due_s = clock_now_s() + host->link->heartbeat_interval_s;
    return ok;
}

bool host_heartbeat(struct host *host, enum host_shell shell, const char *script, double interval_s, struct error *err)
{
    struct link *link = host->link;
    struct host_call *beat = &link->heartbeat;
    bool same_shell = script && beat->script && (beat->shell == HOST_ROOT) == (shell == HOST_ROOT);
    beat->script = NULL;
    if (!same_shell)
        shell_close(&link->shells[SLOT_HEARTBEAT]);
    else if (!host_wait(&beat, 1, err))
        return false;
    host_call_release(beat);
    link_pump_all(host);
    if (!script)
        return true;
    *beat = (struct host_call){.host = host, .shell = shell, .script = script, .what = "the heartbeat", .cap = 1024};
    link->heartbeat_interval_s = interval_s;
    return start_heartbeat(host, err) && host_wait(&beat, 1, err);
}

bool host_reconnect(struct host *host, const char *boot_id, double timeout_s, struct error *err)
{
    struct link *link = host->link;
    disconnect(host);
    if (log_in_patiently(host, boot_id, timeout_s, err))
        return !link->heartbeat.script || start_heartbeat(host, err);
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    error_fill(&link->loss, ERROR_HOST_LOST, "%s did not come back within %s: %s", link->label,
               units_duration(timeout_s).text, err->message);
    return link_check(host, err);
}

bool host_try_login(struct host *host, double timeout_s, struct error *err)
{
    struct ssh_connection *connection;
    if (link_connect(host, timeout_s, &connection, err)) {
        ssh_disconnect(connection);
        return true;
    }
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    return error_set(err, "%s takes no new login: %s", host->link->label, err->message);
}

void host_load(struct host *host, const char *library)
{
    struct link *link = host->link;
    for (size_t i = 0; i < link->library_count; i++)
        if (link->libraries[i] == library)
            return;
    *ARENA_PUSH(&link->arena, link->libraries, link->library_count) = library;
}

double host_round_trip_s(const struct host *host)
{
    return host->link->shells[HOST_USER].quickest_s;
}

size_t host_script_count(const struct host *host)
{
    return host->link->script_count;
}
