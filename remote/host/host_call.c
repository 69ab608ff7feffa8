/* Running scripts: the host_call half of host.h. */
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/embedded.h"
#include "remote/host/host_link.h"

enum {
    KILL_TIMEOUT_S = 20
};

/* An interrupt lets a step this short finish, which is gentler and quicker than killing its shell. */
static const double interrupt_grace_s = 0.2;

static const char *describe(const struct host_call *call)
{
    return call->what ? call->what : "a command";
}

static struct shell *shell_running(const struct host_call *call)
{
    for (size_t slot = 0; call->host && !call->done && slot < SLOT_COUNT; slot++)
        if (call->host->link->shells[slot].call == call)
            return &call->host->link->shells[slot];
    return NULL;
}

static bool explain_no_shell(const struct host_call *greeting, bool with_sudo, struct error *err)
{
    struct link *link = greeting->host->link;
    const char *said =
        text_last_words(&link->arena, buffer_text(greeting->errors.length ? &greeting->errors : &greeting->out));
    if (!with_sudo)
        return error_set(err, "%s gave no shell (status %d: %s); log in as a user who has one", link->label,
                         greeting->status, said);
    const char *rule = strstr(said, "must have a tty")
                           ? arena_printf(&link->arena, "Defaults:%s !requiretty", link->target.user)
                           : arena_printf(&link->arena, "%s ALL=(ALL) NOPASSWD: ALL", link->target.user);
    error_fill(&link->no_root, ERROR_FAILED,
               "cannot become root on %s: %s; log in as root, or run there as root: echo %s >>/etc/sudoers.d/perfexp",
               link->label, said, shell_quote(&link->arena, rule));
    *err = link->no_root;
    return false;
}

/* The greeting also takes up whatever the login scripts print. */
static bool open_shell(struct host *host, struct shell *shell, bool privileged, double timeout_s, struct error *err)
{
    bool with_sudo = privileged && host->link->needs_sudo;
    if (with_sudo && *host->link->no_root.message)
        return error_set(err, "%s", host->link->no_root.message);
    if (!link_open_channel(host, shell, with_sudo ? "exec sudo -n sh" : "exec sh", err))
        return false;
    shell->privileged = privileged;
    shell_prepare(shell);
    struct host_call greeting = {.host = host, .what = "the shell's start", .timeout_s = timeout_s};
    greeting.script = remote_script("remote/host/shell_greeting.sh");
    shell_send(shell, &greeting);
    bool ok = host_wait((struct host_call *[]){&greeting}, 1, err);
    const char *last_word = strrchr(buffer_text(&greeting.out), ' ');
    int64_t group;
    if (ok && shell->channel && last_word && units_parse_integer(last_word + 1, &group) && group > 1 && group < INT_MAX)
        shell->group = (int)group;
    else if (ok)
        ok = explain_no_shell(&greeting, with_sudo, err);
    if (!ok)
        shell_close(shell);
    host_call_release(&greeting);
    return ok;
}

bool link_start(struct host_call *call, size_t slot, struct error *err)
{
    struct host *host = call->host;
    struct shell *shell = &host->link->shells[slot];
    buffer_release(&call->out);
    buffer_release(&call->errors);
    call->timed_out = call->truncated = false;
    call->done = true;
    call->status = -1;
    /* To learn whether the shell has ended, and to drop what was printed since its last script. */
    link_pump_all(host);
    if (!interrupt_check(err) || !link_check(host, err))
        return false;
    assert(!shell->call);
    double timeout_s = slot == SLOT_KILLER ? KILL_TIMEOUT_S : HOST_TIMEOUT_S;
    if (!shell->channel && !open_shell(host, shell, call->shell == HOST_ROOT, timeout_s, err))
        return false;
    link_send(shell, call);
    link_pump_all(host);
    return true;
}

bool host_start(struct host_call *call, struct error *err)
{
    if (fault_due("ssh"))
        link_lose(call->host, "injected fault");
    call->host->link->script_count++;
    return link_start(call, call->shell, err);
}

/* Returns once the group is gone, so that nothing of the old script can run beside the next. */
static void kill_group(struct host *host, int group, bool privileged)
{
    struct buffer script = {0};
    buffer_printf(&script, "group=%d\n%s", group, remote_script("remote/host/shell_kill.sh"));
    struct host_call call = {
        .host = host, .what = "ending a command", .script = script.data, .timeout_s = KILL_TIMEOUT_S};
    call.shell = privileged ? HOST_ROOT : HOST_USER;
    struct error err;
    interrupt_hold(true);
    if (!link_start(&call, SLOT_KILLER, &err) || !host_wait((struct host_call *[]){&call}, 1, &err))
        link_lose(host, err.message);
    interrupt_hold(false);
    shell_close(&host->link->shells[SLOT_KILLER]);
    host_call_release(&call);
    buffer_release(&script);
}

void host_cancel(struct host_call *call)
{
    struct shell *shell = shell_running(call);
    if (!shell)
        return;
    bool must_kill = shell->channel && shell->group && shell != &call->host->link->shells[SLOT_KILLER];
    shell_close(shell);
    if (must_kill)
        kill_group(call->host, shell->group, shell->privileged);
}

void host_call_release(struct host_call *call)
{
    host_cancel(call);
    buffer_release(&call->out);
    buffer_release(&call->errors);
}

/* The lines are taken from the shell first, since the callback may wait, and so add more. */
static bool deliver_lines(struct host_call *call, struct shell *shell, struct error *err)
{
    struct buffer lines = shell->frames[0].lines;
    shell->frames[0].lines = (struct buffer){0};
    bool ok = true;
    for (char *line = lines.data, *end = line + lines.length; ok && line < end;) {
        char *newline = memchr(line, '\n', (size_t)(end - line));
        for (char *nul = line; (nul = memchr(nul, '\0', (size_t)(newline - nul)));)
            *nul = HOST_NUL;
        *newline = '\0';
        ok = call->on_line(call->context, line, err);
        line = newline + 1;
    }
    buffer_release(&lines);
    return ok;
}

/* Lowers PAUSE_S to when the call next needs looking at. */
static bool check_call(struct host_call *call, double *pause_s, struct error *err)
{
    struct shell *shell = shell_running(call);
    if (!shell)
        return true;
    double timeout_s = call->timeout_s > 0 ? call->timeout_s : HOST_TIMEOUT_S;
    double left_s = shell->active_s + timeout_s - clock_now_s();
    bool ended = shell->frames[0].ended, has_lines = shell->frames[0].lines.length > 0;
    *pause_s = fmin(*pause_s, has_lines ? 0 : left_s);
    if (has_lines && !deliver_lines(call, shell, err))
        return false;
    if (has_lines && ended)
        return true;
    if (!link_check(call->host, err))
        return false;
    call->timed_out = left_s <= 0;
    return !call->timed_out || error_set(err, "%s on '%s' did not end within %s", describe(call), call->host->name,
                                         units_duration(timeout_s).text);
}

static bool cancel_all(struct host_call *const *calls, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        host_cancel(calls[i]);
        /* Only now is a script that hangs told from a host that does. */
        if (calls[i]->timed_out)
            link_check(calls[i]->host, err);
    }
    return false;
}

static bool wait_for(struct host_call *const *calls, size_t count, size_t needed, struct error *err)
{
    double start_s = clock_now_s();
    while (count) {
        link_pump_all(calls[0]->host);
        size_t done = 0;
        for (size_t i = 0; i < count; i++)
            done += !shell_running(calls[i]);
        if (done >= needed)
            break;
        double pause_s = INFINITY;
        for (size_t i = 0; i < count; i++)
            if (!check_call(calls[i], &pause_s, err))
                return cancel_all(calls, count, err);
        if (clock_now_s() - start_s > interrupt_grace_s && !interrupt_check(err))
            return cancel_all(calls, count, err);
        link_poll_all(calls[0]->host, pause_s);
    }
    return true;
}

bool host_wait(struct host_call *const *calls, size_t count, struct error *err)
{
    return wait_for(calls, count, count, err);
}

bool host_wait_any(struct host_call *const *calls, size_t count, struct error *err)
{
    return wait_for(calls, count, 1, err);
}

bool host_run(struct host_call *call, struct error *err)
{
    return host_start(call, err) && host_wait(&call, 1, err);
}

bool host_run_all(struct host_call *calls, size_t count, struct error *err)
{
    struct arena arena = {0};
    struct host_call **started = ARENA_NEW(&arena, struct host_call *, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = host_start(started[i] = &calls[i], err);
    ok = ok && host_wait(started, count, err);
    arena_release(&arena);
    return ok;
}

bool host_succeeded(const struct host_call *call, struct error *err)
{
    if (call->status == 0)
        return true;
    struct arena arena = {0};
    const char *said = text_last_words(&arena, buffer_text(call->errors.length ? &call->errors : &call->out));
    error_fill(err, ERROR_FAILED, "%s on '%s' exited with %d%s%s", describe(call), call->host->name, call->status,
               *said ? ": " : "", said);
    arena_release(&arena);
    return false;
}

bool host_ask(struct host_call call, struct arena *arena, int *status, char **answer, struct error *err)
{
    bool ok = host_run(&call, err) && (status || host_succeeded(&call, err));
    if (status)
        *status = call.status;
    if (answer)
        *answer = buffer_finish(call.status == 0 || call.out.length ? &call.out : &call.errors, arena);
    host_call_release(&call);
    return ok;
}

bool host_do(struct host *host, const char *what, const char *script, struct error *err)
{
    return host_ask((struct host_call){.host = host, .what = what, .script = script}, NULL, NULL, NULL, err);
}

bool host_become_root(struct host *host, struct error *err)
{
    struct shell *shell = &host->link->shells[HOST_ROOT];
    return link_check(host, err) && (shell->channel || open_shell(host, shell, true, HOST_TIMEOUT_S, err));
}
