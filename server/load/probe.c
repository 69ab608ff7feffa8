#include "server/load/probe.h"

#include <errno.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "server/load/tally.h"
#include "server/load/wrong_scheme.h"
#include "server/net/loop.h"

enum {
    FIRST_PAUSE_US = 200,
    MAX_PAUSE_MS = 20,
    FIRST_HANDSHAKE_MS = 250, /* a lost SYN is not sent again for a second, so a new attempt is quicker */
    RECEIVE_BYTES = 32 * 1024,
};

struct attempt {
    uint64_t began_ns, rtt_ns;
    struct reply reply;
    bool over, succeeded;
};

struct probe {
    const struct load_settings *settings;
    struct probe_result *result;
    uint64_t deadline_ns, handshake_ns;
    struct loop loop;
    struct attempt attempt;
    size_t successes;
    bool failed, asked_for_tls, speaks_tls;
    enum load_error kind;
    int detail;
};

/* An attempt that the deadline cut short says less than an earlier one that ran its course. */
static void fail(struct probe *probe, enum load_error kind, int detail)
{
    if (probe->attempt.over)
        return;
    if (!probe->failed || system_now_ns() < probe->deadline_ns) {
        probe->kind = kind;
        probe->detail = detail;
    }
    probe->failed = probe->attempt.over = true;
}

static void accept_verdict(struct probe *probe, enum verdict verdict)
{
    if (verdict == VERDICT_RIGHT && !probe->attempt.over)
        probe->attempt.over = probe->attempt.succeeded = true;
    else if (verdict == VERDICT_WRONG_STATUS)
        fail(probe, LOAD_ERROR_STATUS, probe->attempt.reply.status);
    else if (verdict != VERDICT_PENDING)
        fail(probe, verdict == VERDICT_WRONG_BODY ? LOAD_ERROR_BODY : LOAD_ERROR_MALFORMED, 0);
}

/* With nothing listening, a connection to a local port can be given that same port as its own, and so succeed. */
static bool reached_itself(int fd)
{
    struct address own = {.length = sizeof own.storage}, peer = own;
    return getsockname(fd, (struct sockaddr *)&own.storage, &own.length) == 0 &&
           getpeername(fd, (struct sockaddr *)&peer.storage, &peer.length) == 0 &&
           memcmp(&own.storage, &peer.storage, own.length) == 0;
}

static void ask(struct probe *probe, struct link *link)
{
    if (text_equal(probe->settings->probe, "tcp"))
        accept_verdict(probe, VERDICT_RIGHT);
    else
        link_transmit(&probe->loop, link, probe->settings->mix.entries[0].bytes);
}

static void opened(struct loop *loop, struct link *link)
{
    struct probe *probe = loop->settings.owner;
    probe->attempt.rtt_ns = system_now_ns() - probe->attempt.began_ns;
    if (reached_itself(link->fd))
        fail(probe, LOAD_ERROR_CONNECT, ECONNREFUSED);
    else if (!probe->settings->tls)
        ask(probe, link);
}

static void secured(struct loop *loop, struct link *link)
{
    struct probe *probe = loop->settings.owner;
    probe->result->tls = tls_facts_of(link->tls);
    ask(probe, link);
}

static size_t received(struct loop *loop, struct link *link, struct span input)
{
    (void)link;
    struct probe *probe = loop->settings.owner;
    struct reply_memo memo = {0};
    struct span rest = input;
    accept_verdict(probe, reply_read(&probe->attempt.reply, &probe->settings->mix.entries[0].expected, &memo, &rest));
    return input.length - rest.length;
}

static void ended(struct loop *loop, struct link *link, int cause)
{
    struct probe *probe = loop->settings.owner;
    if (cause == 0 && !link_holds_input(link))
        accept_verdict(probe, reply_read_end(&probe->attempt.reply, &probe->settings->mix.entries[0].expected));
    if (cause < 0 || (link->tls && !link->secured))
        fail(probe, LOAD_ERROR_TLS, cause < 0 ? cause : TLS_HANDSHAKE_CUT);
    else
        fail(probe, link->connecting ? LOAD_ERROR_CONNECT : LOAD_ERROR_CLOSED, cause);
}

static void give_up(struct probe *probe, const struct link *link)
{
    if (link->connecting) {
        probe->handshake_ns *= 2;
        fail(probe, LOAD_ERROR_CONNECT, ETIMEDOUT);
    } else if (link->tls && !link->secured) {
        fail(probe, LOAD_ERROR_TLS, TLS_HANDSHAKE_SLOW);
    } else {
        fail(probe, LOAD_ERROR_TIMEOUT, 0);
    }
}

/* False if the loop broke. */
static bool attempt(struct probe *probe, const struct address *address, struct error *err)
{
    probe->attempt = (struct attempt){.began_ns = system_now_ns()};
    struct link *link = loop_connect(&probe->loop, address);
    if (!link) {
        fail(probe, LOAD_ERROR_CONNECT, errno);
        return true;
    }
    while (!probe->attempt.over) {
        bool connecting = link->connecting;
        uint64_t deadline_ns =
            MIN(probe->deadline_ns, connecting ? probe->attempt.began_ns + probe->handshake_ns : NEVER_NS);
        if (!loop_turn(&probe->loop, deadline_ns, err))
            return false;
        if (probe->loop.stopped || (system_now_ns() >= deadline_ns && connecting == link->connecting))
            give_up(probe, link);
    }
    link_close(&probe->loop, link);
    return true;
}

/* A server that is starting may close connections or keep them waiting, but it does not change its protocol. */
static bool is_hopeless(struct probe *probe, const struct address *address)
{
    if (probe->kind == LOAD_ERROR_TLS)
        return probe->detail != TLS_HANDSHAKE_CUT && probe->detail != TLS_HANDSHAKE_SLOW;
    if (!probe->settings->tls && !probe->asked_for_tls && load_error_suggests_tls(probe->kind, probe->detail)) {
        probe->asked_for_tls = true;
        probe->speaks_tls = wrong_scheme_speaks_tls(address);
    }
    return probe->speaks_tls;
}

static bool explain(const struct probe *probe, bool hopeless, struct error *err)
{
    if (system_stopped())
        return error_as(err, ERROR_INTERRUPTED, "interrupted");
    char reason[TALLY_ERROR_BYTES];
    load_error_describe(reason, sizeof reason, probe->kind, probe->detail);
    if (hopeless)
        return error_set(err, "%s " LOAD_UNUSABLE "%s", probe->settings->url.text,
                         probe->speaks_tls ? WRONG_SCHEME_CURE : reason);
    return error_set(err, "%s was not ready within %s: %s", probe->settings->url.text,
                     units_duration((double)probe->settings->timeout_ns / 1e9).text, reason);
}

static bool retry(struct probe *probe, const struct address *addresses, size_t count, struct error *err)
{
    uint64_t began_ns = system_now_ns();
    for (size_t failures = 0; probe->successes < probe->settings->samples;) {
        const struct address *address = &addresses[failures % count];
        if (!attempt(probe, address, err))
            return false;
        if (probe->attempt.succeeded) {
            probe->result->rtt_ns = MIN(probe->result->rtt_ns, probe->attempt.rtt_ns);
            probe->successes++;
            continue;
        }
        if (is_hopeless(probe, address))
            return explain(probe, true, err);
        failures++;
        /* The pause stays a small part of the time that the server has taken so far. */
        uint64_t now_ns = system_now_ns();
        uint64_t pause_ns = MIN(MAX((now_ns - began_ns) / 16, FIRST_PAUSE_US * NS_PER_US), MAX_PAUSE_MS * NS_PER_MS);
        system_await(-1, 0, MIN(now_ns + pause_ns, probe->deadline_ns));
        if (system_stopped() || system_now_ns() >= probe->deadline_ns)
            break;
    }
    return probe->successes > 0 || explain(probe, false, err);
}

bool probe_server(const struct load_settings *settings, struct probe_result *result, struct arena *arena,
                  struct error *err)
{
    static const struct loop_handlers handlers = {
        .opened = opened, .secured = secured, .received = received, .ended = ended};
    *result = (struct probe_result){.rtt_ns = NEVER_NS};
    struct probe probe = {settings, result, system_now_ns() + settings->timeout_ns,
                          .handshake_ns = FIRST_HANDSHAKE_MS * NS_PER_MS};
    struct loop_settings loop = {"epoll", &handlers, &probe, .receive_bytes = RECEIVE_BYTES, .tls = settings->tls};
    struct address *addresses;
    size_t count;
    if (!url_resolve(&settings->url, &addresses, &count, arena, err) || !loop_open(&probe.loop, &loop, err))
        return false;
    bool ok = retry(&probe, addresses, count, err);
    loop_close(&probe.loop);
    return ok;
}
