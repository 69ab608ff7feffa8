/* The time between two hosts, measured between them. Clouds often block ping, but never the server's own port. */
#include <math.h>

#include "base/units.h"
#include "remote/embedded.h"
#include "remote/testbeds/kind.h"

static const char *measuring_script(struct arena *arena, const struct host *from, const char *address, int port)
{
    const char *source = remote_script("remote/testbeds/round_trip.txt");
    const char *program = testbed_cached_path(arena, from->cache, "round-trip", source);
    return arena_printf(arena, "(source=%s program=%s address=%s port=%d\n%s)", shell_quote(arena, source),
                        shell_quote(arena, program), shell_quote(arena, address), port,
                        remote_script("remote/testbeds/round_trip.sh"));
}

bool testbed_round_trip(struct host *from, const struct host *to, int port, double *seconds, struct error *err)
{
    struct arena arena = {0};
    struct facts found = {0};
    bool ok =
        facts_ask(from, "timing the network", measuring_script(&arena, from, to->address, port), &arena, &found, err);
    const char *measured = facts_get(&found, "seconds"), *cause = facts_get(&found, "cause");
    if (!measured || !units_parse_number(measured, seconds))
        *seconds = NAN;
    if (cause)
        ok = error_set(
            err,
            "'%s' cannot reach port %d of '%s' at %s: %s; if that is the wrong address, set the %s's "
            "'address:' in the test bed. Otherwise let TCP from %s through the cloud's security group and the "
            "%s's firewall, as with: sudo iptables -I INPUT -p tcp -s %s --dport %d -j ACCEPT",
            from->name, port, to->name, to->address, cause, to->name, from->address, to->name, from->address, port);
    arena_release(&arena);
    return ok;
}
