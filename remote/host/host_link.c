#include "remote/host/host_link.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"

enum {
    MAX_MISSED_BEATS = 8,
    SILENCE_MARGIN_S = 10,
};

static void keep_others_going(void *host)
{
    link_pump_all(host);
}

bool link_connect(struct host *host, double timeout_s, struct ssh_connection **connection, struct error *err)
{
    struct ssh_wait wait = {
        .start_s = clock_now_s(), .timeout_s = timeout_s, .idle = keep_others_going, .context = host};
    return ssh_connect(&host->link->target, &wait, connection, err);
}

void link_lose(struct host *host, const char *cause)
{
    struct link *link = host->link;
    if (!link->connection)
        return;
    error_fill(&link->loss, ERROR_HOST_LOST, "lost the connection to %s: %s", link->label, cause);
    ssh_disconnect(link->connection);
    link->connection = NULL;
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        link->shells[slot].channel = NULL;
}

bool link_check(const struct host *host, struct error *err)
{
    if (!host->link->connection)
        *err = host->link->loss;
    return host->link->connection != NULL;
}

bool link_open_channel(struct host *host, struct shell *shell, const char *command, struct error *err)
{
    shell_close(shell);
    if (shell_open(shell, host->link->connection, command, err))
        return true;
    if (err->kind != ERROR_HOST_LOST)
        return error_wrap(err, "%s", host->link->label);
    link_lose(host, err->message);
    return link_check(host, err);
}

void link_send(struct shell *shell, struct host_call *call)
{
    const struct link *link = call->host->link;
    while (shell->libraries < link->library_count)
        shell_load(shell, link->libraries[shell->libraries++]);
    shell_send(shell, call);
}

static void beat_if_due(struct link *link)
{
    struct shell *shell = &link->shells[SLOT_HEARTBEAT];
    if (!link->heartbeat.script || !shell->channel || !shell->group || shell->call ||
        clock_now_s() < link->heartbeat_due_s)
        return;
    buffer_release(&link->heartbeat.out);
    buffer_release(&link->heartbeat.errors);
    link->heartbeat_due_s = clock_now_s() + link->heartbeat_interval_s;
    link_send(shell, &link->heartbeat);
}

/* A frozen host's kernel, or a proxy, may keep the connection alive, and a step's own deadline can be an hour away. */
static void lose_if_silent(struct host *host)
{
    const struct link *link = host->link;
    double patience_s = MAX_MISSED_BEATS * link->heartbeat_interval_s + SILENCE_MARGIN_S;
    double sent_s = link->heartbeat_due_s - link->heartbeat_interval_s;
    if (!link->heartbeat.script || !link->shells[SLOT_HEARTBEAT].call || clock_now_s() < sent_s + patience_s)
        return;
    struct error why;
    error_fill(&why, ERROR_HOST_LOST, "it has not answered for %s", units_duration(patience_s).text);
    link_lose(host, why.message);
}

static void pump(struct host *host)
{
    struct link *link = host->link;
    struct error err;
    beat_if_due(link);
    bool ok = !link->connection || ssh_receive(link->connection, &err);
    /* Also without a connection: a call whose output had ended is done once its lines were taken. */
    for (size_t slot = 0; ok && slot < SLOT_COUNT; slot++)
        ok = shell_pump(&link->shells[slot], &err);
    if (!ok || (link->connection && !ssh_send(link->connection, &err)))
        link_lose(host, err.message);
    lose_if_silent(host);
}

void link_pump_all(struct host *host)
{
    struct host *each = host;
    do
        pump(each);
    while ((each = each->link->next) != host);
}

void link_poll_all(struct host *host, double timeout_s)
{
    struct pollfd *wanted = NULL;
    size_t count = 0;
    struct host *each = host;
    do {
        if (each->link->connection) {
            wanted = memory_resize(wanted, count + 1, sizeof *wanted);
            wanted[count++] = ssh_pollfd(each->link->connection);
        }
    } while ((each = each->link->next) != host);
    ppoll(wanted, count, &(struct timespec){.tv_nsec = (long)(fmax(0, fmin(timeout_s, 0.1)) * 1e9)}, NULL);
    free(wanted);
}
