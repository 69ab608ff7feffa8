#include "remote/testbeds/ec2/launch.h"

#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "remote/embedded.h"
#include "remote/testbeds/ec2/resources.h"

enum {
    POLL_S = 2,
    MAX_GROUP_LOOKS = 30,
    START_TIMEOUT_S = 20 * 60,
};

struct launch {
    struct ec2_api *api;
    const struct ec2_plan *plan;
    const struct ec2_record *record;
    struct ec2_tags tags; /* its name is also that of the key pair and of both groups */
    const char *group;
    const char **instances;
    size_t instance_count;
};

static const char *base64_of(struct arena *arena, const char *text)
{
    return wire_to_base64(arena, (struct wire){(const unsigned char *)text, strlen(text)});
}

static void set_all(const struct launch *self, struct ec2_request *request, const struct fact *parameters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ec2_set(self->api, request, parameters[i].name, parameters[i].value);
}

/* The record is touched first too, in case perfexp is killed during the call. */
static bool create(const struct launch *self, struct ec2_request *request, const char *kind, struct error *err)
{
    ec2_tag(self->api, request, 1, kind, &self->tags);
    ec2_record_touch(self->record);
    bool ok = ec2_call(self->api, request, err);
    ec2_record_touch(self->record);
    return ok;
}

/* Here and below, a duplicate of a name so random is the work of a try whose reply was lost. */
static bool import_key(const struct launch *self, struct error *err)
{
    struct arena *arena = self->api->arena;
    struct ec2_request request = {.action = "ImportKeyPair", .as_good = "InvalidKeyPair.Duplicate"};
    ec2_set(self->api, &request, "KeyName", self->tags.name);
    ec2_set(self->api, &request, "PublicKeyMaterial", base64_of(arena, ssh_key_line(arena, self->plan->user_key.blob)));
    return create(self, &request, "key-pair", err);
}

static bool create_placement_group(const struct launch *self, struct error *err)
{
    struct ec2_request request = {.action = "CreatePlacementGroup", .as_good = "InvalidPlacementGroup.Duplicate"};
    ec2_set(self->api, &request, "GroupName", self->tags.name);
    ec2_set(self->api, &request, "Strategy", "cluster");
    return create(self, &request, "placement-group", err);
}

static bool create_security_group(struct launch *self, struct error *err)
{
    struct ec2_request request = {.action = "CreateSecurityGroup", .as_good = "InvalidGroup.Duplicate"};
    ec2_set(self->api, &request, "GroupName", self->tags.name);
    ec2_set(self->api, &request, "GroupDescription", "A test bed of perfexp");
    ec2_set(self->api, &request, "VpcId", self->plan->site.vpc);
    if (!create(self, &request, "security-group", err))
        return false;
    self->group = node_text(request.reply, "groupId", NULL);
    for (int looks = 0; !self->group && looks < MAX_GROUP_LOOKS; looks++) {
        const struct node *found;
        if (!interrupt_sleep(ec2_paced_s(POLL_S), err) ||
            !ec2_describe(self->api, EC2_SECURITY_GROUP, self->tags.launch, &found, err))
            return false;
        self->group = found->count ? node_text(found->items[0], "groupId", NULL) : NULL;
    }
    return self->group || error_set(err, "EC2 made the security group %s, but does not show it", self->tags.name);
}

static bool open_ports(const struct launch *self, struct error *err)
{
    struct ec2_request request = {
        .action = "AuthorizeSecurityGroupIngress", .as_good = "InvalidPermission.Duplicate", .names_new = true};
    const struct fact parameters[] = {
        {"GroupId", self->group},
        {"IpPermissions.1.IpProtocol", "tcp"},
        {"IpPermissions.1.FromPort", "22"},
        {"IpPermissions.1.ToPort", "22"},
        {"IpPermissions.1.IpRanges.1.CidrIp", node_text(self->plan->options, "ssh_from", NULL)},
        {"IpPermissions.2.IpProtocol", "-1"},
        {"IpPermissions.2.Groups.1.GroupId", self->group},
    };
    set_all(self, &request, parameters, COUNT_OF(parameters));
    return ec2_call(self->api, &request, err);
}

/* For cloud-init, which reads JSON as the YAML that it is. */
static const char *user_data(const struct launch *self)
{
    struct arena *arena = self->api->arena;
    const struct ssh_key *host_key = &self->plan->host_key;
    const struct place nowhere = {0};
    const char *script = arena_printf(arena, "etc=/etc deadline=%s\n%s", self->tags.deadline,
                                      remote_script("remote/testbeds/ec2/deadline.sh"));
    struct node *config = node_new(arena, NODE_MAP, nowhere);
    struct node *commands = node_add(arena, config, "bootcmd", node_new(arena, NODE_LIST, nowhere));
    struct node *keys = node_add(arena, config, "ssh_keys", node_new(arena, NODE_MAP, nowhere));
    node_add(arena, commands, NULL, node_scalar(arena, script, nowhere));
    node_add(arena, keys, "ed25519_private", node_scalar(arena, ssh_key_private_text(host_key, arena), nowhere));
    node_add(arena, keys, "ed25519_public", node_scalar(arena, ssh_key_line(arena, host_key->blob), nowhere));
    struct buffer text = {0};
    buffer_add_text(&text, "#cloud-config\n");
    node_write(&text, config, false);
    return base64_of(arena, buffer_finish(&text, arena));
}

/* An image may ask for disks that outlive the instance, and are billed for ever. */
static void add_disks(const struct launch *self, struct ec2_request *request, const struct node *image)
{
    struct arena *arena = self->api->arena;
    const struct node *disks = node_get(image, "blockDeviceMapping");
    int64_t root_gb = node_integer(self->plan->options, "disk_gb", 0);
    for (size_t i = 0, number = 0; i < node_count(disks); i++) {
        if (!node_get(disks->items[i], "ebs"))
            continue;
        const char *device = node_text(disks->items[i], "deviceName", NULL);
        const char *prefix = arena_printf(arena, "BlockDeviceMapping.%zu", ++number);
        ec2_set(self->api, request, arena_printf(arena, "%s.DeviceName", prefix), device);
        ec2_set(self->api, request, arena_printf(arena, "%s.Ebs.DeleteOnTermination", prefix), "true");
        if (root_gb && text_equal(device, node_text(image, "rootDeviceName", NULL)))
            ec2_set(self->api, request, arena_printf(arena, "%s.Ebs.VolumeSize", prefix),
                    arena_printf(arena, "%d", (int)root_gb));
    }
}

/* The client token makes a repeated request give the same instances. */
static bool run_instances(struct launch *self, const struct ec2_machine *machine, size_t count, struct error *err)
{
    struct arena *arena = self->api->arena;
    struct ec2_request request = {.action = "RunInstances", .names_new = true};
    const struct fact parameters[] = {
        {"ClientToken", arena_printf(arena, "%s-%zu", self->tags.name, self->instance_count)},
        {"ImageId", node_text(machine->image, "imageId", NULL)},
        {"InstanceType", machine->type},
        {"MinCount", arena_printf(arena, "%zu", count)},
        {"MaxCount", arena_printf(arena, "%zu", count)},
        {"KeyName", self->tags.name},
        {"Placement.GroupName", self->tags.name},
        {"NetworkInterface.1.DeviceIndex", "0"},
        {"NetworkInterface.1.SubnetId", self->plan->site.subnet},
        {"NetworkInterface.1.SecurityGroupId.1", self->group},
        {"NetworkInterface.1.AssociatePublicIpAddress", "true"},
        {"NetworkInterface.1.DeleteOnTermination", "true"},
        {"MetadataOptions.HttpTokens", "required"},
        {"InstanceInitiatedShutdownBehavior", "terminate"},
        {"UserData", user_data(self)},
    };
    set_all(self, &request, parameters, COUNT_OF(parameters));
    add_disks(self, &request, machine->image);
    ec2_tag(self->api, &request, 2, "volume", &self->tags);
    ec2_tag(self->api, &request, 3, "network-interface", &self->tags);
    if (!create(self, &request, "instance", err))
        return false;
    const struct node *made = node_get(request.reply, "instancesSet");
    if (node_count(made) != count)
        return error_set(err, "EC2 launched %zu of %zu %s instances", node_count(made), count, machine->type);
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, self->instances, self->instance_count) = node_text(made->items[i], "instanceId", "");
    return true;
}

/* A cluster is likelier to have room for instances that are asked for at once. */
static bool run_all(struct launch *self, struct error *err)
{
    const struct ec2_site *site = &self->plan->site;
    size_t servers = 1 + self->plan->order.services, clients = self->plan->order.clients;
    if (text_equal(site->server.type, site->client.type))
        return run_instances(self, &site->server, servers + clients, err);
    return run_instances(self, &site->server, servers, err) && run_instances(self, &site->client, clients, err);
}

bool ec2_launch(struct ec2_api *api, const struct ec2_plan *plan, const struct ec2_record *record, struct error *err)
{
    struct launch self = {.api = api, .plan = plan, .record = record};
    self.tags = (struct ec2_tags){.name = arena_printf(api->arena, "perfexp-%s", record->id),
                                  .launch = record->id,
                                  .deadline = arena_printf(api->arena, "%.0f", ec2_record_deadline_s(record))};
    return ec2_owner(api->arena, &self.tags.owner, err) && import_key(&self, err) &&
           create_security_group(&self, err) && open_ports(&self, err) && create_placement_group(&self, err) &&
           run_all(&self, err) &&
           ec2_record_set(record, "instances", text_join(api->arena, self.instances, self.instance_count, " "), err);
}

/* Adds the instance ID to READY if it is. Fails if it never will be. */
static bool add_if_ready(struct arena *arena, struct node *ready, const struct node *found, const char *id,
                         struct error *err)
{
    for (size_t i = 0; i < found->count; i++) {
        struct node *item = found->items[i];
        struct ec2_resource instance = ec2_resource_of(EC2_INSTANCE, item);
        if (!text_equal(instance.id, id) || !instance.state || text_equal(instance.state, "pending"))
            continue;
        if (!text_equal(instance.state, "running"))
            return error_set(err, "the instance %s is %s: %s", id, instance.state,
                             node_text(node_get(item, "stateReason"), "message", "EC2 gives no reason"));
        if (*node_text(item, "ipAddress", ""))
            node_add(arena, ready, NULL, item);
    }
    return true;
}

bool ec2_await(struct ec2_api *api, const struct ec2_record *record, bool fresh, const struct node **instances,
               struct error *err)
{
    const char *recorded = ec2_record_get(record, "instances");
    if (!recorded)
        return error_set(err, "'%s' names no instances", record->folder);
    size_t count;
    char **ids = text_split(api->arena, recorded, " ", &count);
    double end_s = clock_now_s() + START_TIMEOUT_S;
    do {
        const struct node *found;
        struct node *ready = node_new(api->arena, NODE_LIST, (struct place){0});
        if (!ec2_describe(api, EC2_INSTANCE, record->id, &found, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!add_if_ready(api->arena, ready, found, ids[i], err))
                return false;
        *instances = ready;
        if (ready->count == count)
            return true;
        if (!fresh || clock_now_s() > end_s)
            return error_set(err, "only %zu of the instances %s run and have a public address", ready->count, recorded);
    } while (interrupt_sleep(ec2_paced_s(POLL_S), err));
    return false;
}
