#include "server/load/probe.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "server/load/tally.h"

enum {
    FIRST_PAUSE_US = 200,
    LONGEST_PAUSE_MS = 20,
    FIRST_HANDSHAKE_MS = 250, /* a lost SYN is not sent again for a second, so a new attempt is quicker */
};

struct probe {
    const struct load_settings *settings;
    uint64_t deadline_ns, handshake_ns, rtt_ns;
    size_t successes;
    bool failed;
    enum mishap mishap;
    int detail;
};

/* An attempt that the deadline cut short says less than an earlier one that ran its course. */
static bool fail(struct probe *probe, enum mishap mishap, int detail)
{
    if (!probe->failed || system_now_ns() < probe->deadline_ns) {
        probe->mishap = mishap;
        probe->detail = detail;
    }
    probe->failed = true;
    return false;
}

static bool send_request(struct probe *probe, int fd)
{
    for (struct span rest = probe->settings->request.bytes; rest.length;) {
        if (!system_await(fd, POLLOUT, probe->deadline_ns))
            return fail(probe, MISHAP_TIMEOUT, 0);
        ssize_t sent = send(fd, rest.at, rest.length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return fail(probe, MISHAP_CLOSED, errno);
        rest = span_after(rest, (size_t)MAX(sent, 0));
    }
    return true;
}

static bool accept_verdict(struct probe *probe, enum verdict verdict, const struct reply *reply)
{
    switch (verdict) {
    case VERDICT_RIGHT:
        return true;
    case VERDICT_WRONG_STATUS:
        return fail(probe, MISHAP_STATUS, reply->status);
    case VERDICT_WRONG_BODY:
        return fail(probe, MISHAP_BODY, 0);
    case VERDICT_MALFORMED:
        return fail(probe, MISHAP_MALFORMED, 0);
    default:
        return fail(probe, MISHAP_CLOSED, 0);
    }
}

static bool read_answer(struct probe *probe, int fd)
{
    const struct expectation *expected = &probe->settings->expected;
    char bytes[HTTP_REPLY_HEAD_BYTES];
    struct reply reply = {0};
    struct reply_memo memo = {0};
    struct span input = {bytes, 0};
    enum verdict verdict = VERDICT_PENDING;
    while (verdict == VERDICT_PENDING) {
        if (system_now_ns() >= probe->deadline_ns || !system_await(fd, POLLIN, probe->deadline_ns))
            return fail(probe, MISHAP_TIMEOUT, 0);
        input.at = memmove(bytes, input.at, input.length);
        ssize_t count = recv(fd, bytes + input.length, sizeof bytes - input.length, 0);
        if (count == 0)
            return accept_verdict(probe, reply_read_end(&reply, expected), &reply);
        if (count < 0 && errno != EAGAIN)
            return fail(probe, MISHAP_CLOSED, errno);
        input.length += (size_t)MAX(count, 0);
        verdict = reply_read(&reply, expected, &memo, &input);
    }
    return accept_verdict(probe, verdict, &reply);
}

/* With nothing listening, a connection to a local port can be given that same port as its own, and so succeed. */
static bool reached_itself(int fd)
{
    struct address own = {.length = sizeof own.storage}, peer = own;
    return getsockname(fd, (struct sockaddr *)&own.storage, &own.length) == 0 &&
           getpeername(fd, (struct sockaddr *)&peer.storage, &peer.length) == 0 &&
           memcmp(&own.storage, &peer.storage, own.length) == 0;
}

static bool attempt(struct probe *probe, const struct address *address)
{
    uint64_t began_ns = system_now_ns();
    int fd = url_connect(address, MIN(probe->deadline_ns, began_ns + probe->handshake_ns));
    if (fd < 0) {
        if (errno == ETIMEDOUT)
            probe->handshake_ns *= 2;
        return fail(probe, MISHAP_CONNECT, errno);
    }
    uint64_t rtt_ns = system_now_ns() - began_ns;
    bool ok = (!reached_itself(fd) || fail(probe, MISHAP_CONNECT, ECONNREFUSED)) &&
              (text_equal(probe->settings->probe, "tcp") || (send_request(probe, fd) && read_answer(probe, fd)));
    close(fd);
    if (ok)
        probe->rtt_ns = MIN(probe->rtt_ns, rtt_ns);
    return ok;
}

static bool explain(const struct probe *probe, struct error *err)
{
    if (system_stopped())
        return error_as(err, ERROR_INTERRUPTED, "interrupted");
    char reason[160];
    mishap_describe(reason, sizeof reason, probe->mishap, probe->detail);
    return error_set(err, "%s was not ready within %s: %s", probe->settings->url.text,
                     units_duration((double)probe->settings->timeout_ns / 1e9).text, reason);
}

bool probe_server(const struct load_settings *settings, uint64_t *rtt_ns, struct arena *arena, struct error *err)
{
    uint64_t began_ns = system_now_ns();
    struct probe probe = {settings, began_ns + settings->timeout_ns, FIRST_HANDSHAKE_MS * NS_PER_MS,
                          .rtt_ns = NEVER_NS};
    struct address *addresses;
    size_t count;
    if (!url_resolve(&settings->url, &addresses, &count, arena, err))
        return false;
    for (size_t failures = 0; probe.successes < settings->samples;) {
        if (attempt(&probe, &addresses[failures % count])) {
            probe.successes++;
            continue;
        }
        failures++;
        /* The pause stays a small part of the time that the server has taken so far. */
        uint64_t now_ns = system_now_ns();
        uint64_t pause_ns =
            MIN(MAX((now_ns - began_ns) / 16, FIRST_PAUSE_US * NS_PER_US), LONGEST_PAUSE_MS * NS_PER_MS);
        system_await(-1, 0, MIN(now_ns + pause_ns, probe.deadline_ns));
        if (system_stopped() || system_now_ns() >= probe.deadline_ns)
            break;
    }
    *rtt_ns = probe.rtt_ns;
    return probe.successes > 0 || explain(&probe, err);
}
