#include "remote/testbeds/zone.h"

#include "base/seam.h"
#include "base/text.h"
#include "remote/embedded.h"
#include "remote/testbeds/kind.h"

/* Tests name a folder in each host's home and a URL. Without both, a test build asks nothing, and this is NULL. */
static const char *asking_script(struct arena *arena)
{
    const char *script = remote_script("remote/testbeds/zone.sh");
    if (!SEAMS_BUILT)
        return arena_printf(arena, "(dmi=/sys/class/dmi/id service=\n%s)", script);
    const char *dmi = seam_value("PERFEXP_TEST_DMI"), *service = seam_value("PERFEXP_TEST_METADATA");
    if (!dmi || !service || !*service)
        return NULL;
    return arena_printf(arena, "(dmi=$HOME/%s service=%s\n%s)", shell_quote(arena, dmi), shell_quote(arena, service),
                        script);
}

static bool locate(struct testbed *testbed, struct host *host, struct error *err)
{
    const char *script = asking_script(&testbed->arena);
    struct facts found = {0};
    if (script && !facts_ask(host, "asking for the zone", script, &testbed->arena, &found, err))
        return false;
    const char *cloud = facts_get(&found, "cloud"), *zone = facts_get(&found, "zone");
    const char *cause = facts_get(&found, "cause");
    if (cloud && !zone && !host->zone)
        testbed_notice(testbed, "the zone of '%s' on %s is unknown, as %s; give it 'zone:' in the test bed", host->name,
                       cloud, cause ? cause : "its metadata service named none");
    if (zone && host->zone && !text_equal(zone, host->zone))
        testbed_notice(testbed, "the test bed puts '%s' in zone '%s', but %s says '%s', which is taken instead",
                       host->name, host->zone, cloud, zone);
    if (zone)
        host->zone = zone;
    host->zone_id = facts_get(&found, "zone_id");
    host->region = facts_get(&found, "region");
    host->instance_type = facts_get(&found, "instance_type");
    return true;
}

/* EC2 maps names to zones differently in each account, so ids decide where both hosts have one. */
static bool known_apart(const struct host *a, const struct host *b)
{
    if (a->zone_id && b->zone_id)
        return !text_equal(a->zone_id, b->zone_id);
    if (a->zone && b->zone)
        return !text_equal(a->zone, b->zone);
    return a->region && b->region && !text_equal(a->region, b->region);
}

static const char *whereabouts(struct arena *arena, const struct host *host)
{
    if (host->zone_id)
        return arena_printf(arena, "zone '%s' (%s)", host->zone, host->zone_id);
    return host->zone ? arena_printf(arena, "zone '%s'", host->zone) : arena_printf(arena, "region '%s'", host->region);
}

/* Names the first two hosts that are known to be apart, or is NULL. */
static const char *find_split(struct testbed *testbed)
{
    struct arena *arena = &testbed->arena;
    for (size_t i = 0; i < testbed->host_count; i++) {
        for (size_t j = i + 1; j < testbed->host_count; j++) {
            const struct host *a = testbed->hosts[i], *b = testbed->hosts[j];
            if (known_apart(a, b))
                return arena_printf(arena, "'%s' is in %s and '%s' in %s", a->name, whereabouts(arena, a), b->name,
                                    whereabouts(arena, b));
        }
    }
    return NULL;
}

bool zone_check(struct testbed *testbed, struct error *err)
{
    for (size_t i = 0; i < testbed->host_count; i++) {
        struct host *host = testbed->hosts[i];
        if (!host->traits.local && !host->region && !locate(testbed, host, err))
            return false;
    }
    const char *split = find_split(testbed);
    if (split && !testbed->server->traits.allow_cross_zone)
        return error_input(err,
                           "%s, so the numbers would measure the network between them; move a host, or add "
                           "'allow: [cross-zone]' to the test bed",
                           split);
    if (split)
        testbed_notice(testbed, "%s, so the numbers include the network between them", split);
    return true;
}
