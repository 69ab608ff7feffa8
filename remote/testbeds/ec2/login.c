#include "remote/testbeds/ec2/login.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/seam.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/embedded.h"
#include "remote/testbeds/kind.h"

enum {
    SSH_PORT = 22,
    STATUS_NOT_WAITED = 9, /* as in ready.sh */
    BOOT_TIMEOUT_S = 5 * 60,
    METAL_BOOT_TIMEOUT_S = 25 * 60,
    FIRST_BOOT_TIMEOUT_S = 15 * 60,
};

/* A mock's addresses may be strangers' real ones. */
static bool aim_at_mock(struct ssh_target *target, struct error *err)
{
    const char *text = seam_value("PERFEXP_TEST_EC2_SSH_PORT");
    struct in_addr address;
    int64_t port;
    if (!text || !units_parse_integer(text, &port) || inet_pton(AF_INET, target->hostname, &address) != 1 ||
        !ssh_target_is_loopback(target))
        return error_set(err, "a test build logs in only to a mock's sshd at 127.x.x.x, not to %s", target->hostname);
    target->port = (int)port;
    return true;
}

static bool prove_deadline(struct host *host, struct arena *arena, struct error *err)
{
    struct host_call call = {
        .host = host,
        .script = arena_printf(arena, "(%s)", remote_script("remote/testbeds/ec2/ready.sh")),
        .what = "waiting for cloud-init",
        .timeout_s = FIRST_BOOT_TIMEOUT_S,
    };
    int status;
    char *said;
    if (!host_ask(call, arena, &status, &said, err))
        return false;
    if (status == STATUS_NOT_WAITED)
        return error_set(
            err,
            "cannot wait for the first boot of '%s' to end: %s; choose an image with cloud-init and password-less sudo",
            host->name, text_last_words(arena, said));
    return status == 0 || error_set(err,
                                    "'%s' has not armed its deadline, so it could be billed for ever; choose "
                                    "an image with cloud-init and systemd",
                                    host->name);
}

static bool log_in(struct testbed *testbed, struct host *host, const struct ec2_plan *plan, const struct node *instance,
                   struct error *err)
{
    struct ssh_target target = {
        .user = node_text(plan->options, "user", NULL),
        .hostname = node_text(instance, "ipAddress", NULL),
        .port = SSH_PORT,
        .key = &plan->user_key,
        .host_key = plan->host_key.blob,
    };
    target.typed = host->target = arena_printf(&testbed->arena, "%s@%s", target.user, target.hostname);
    host->address = node_text(instance, "privateIpAddress", NULL);
    host->instance_type = node_text(instance, "instanceType", "");
    host->region = plan->order.region;
    host->zone = plan->site.zone;
    host->zone_id = plan->site.zone_id;
    facts_add(&testbed->facts, &testbed->arena, arena_printf(&testbed->arena, "%s_image", host->name),
              node_text(instance, "imageId", NULL));
    if (SEAMS_BUILT && !aim_at_mock(&target, err))
        return false;
    double patience_s = strstr(host->instance_type, "metal") ? METAL_BOOT_TIMEOUT_S : BOOT_TIMEOUT_S;
    if (!host_open(host, &target, testbed_peer(testbed, host), patience_s, err))
        return err->kind != ERROR_INTERRUPTED &&
               error_cure(err, "check that 'ssh_from' holds this machine's public address, that 'user' is the "
                               "image's, and that the subnet has a route to the internet");
    return prove_deadline(host, &testbed->arena, err);
}

bool ec2_log_in(struct testbed *testbed, const struct testbed_request *request, const struct ec2_plan *plan,
                const struct node *instances, struct error *err)
{
    for (size_t i = 0; i < instances->count && i < testbed->name_count; i++)
        if (!log_in(testbed, testbed_add_host(testbed, request, testbed->names[i]), plan, instances->items[i], err))
            return false;
    return true;
}
