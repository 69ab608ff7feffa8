#include "remote/testbeds/ec2/resources.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"

#define LAUNCH_TAG "perfexp:launch"
#define OWNER_TAG "perfexp:owner"
#define DEADLINE_TAG "perfexp:deadline"

enum {
    SETTLE_S = 30,              /* within which EC2 is taken to show what it has made */
    REMOVE_TIMEOUT_S = 30 * 60, /* bare metal is slow to end */
    REMOVE_PAUSE_S = 3,
};

static const struct type {
    const char *kind;
    const char *describe, *set, *id;
    const char *remove, *parameter;
    const char *gone, *busy; /* error codes of `remove` */
} types[] = {
    [EC2_INSTANCE] = {"instance", "DescribeInstances", "reservationSet", "instanceId", "TerminateInstances",
                      "InstanceId.1", "InvalidInstanceID.NotFound", NULL},
    [EC2_KEY_PAIR] = {"key-pair", "DescribeKeyPairs", "keySet", "keyName", "DeleteKeyPair", "KeyName",
                      "InvalidKeyPair.NotFound", NULL},
    [EC2_PLACEMENT_GROUP] = {"placement-group", "DescribePlacementGroups", "placementGroupSet", "groupName",
                             "DeletePlacementGroup", "GroupName", "InvalidPlacementGroup.Unknown",
                             "InvalidPlacementGroup.InUse"},
    [EC2_SECURITY_GROUP] = {"security-group", "DescribeSecurityGroups", "securityGroupInfo", "groupId",
                            "DeleteSecurityGroup", "GroupId", "InvalidGroup.NotFound", "DependencyViolation"},
};

void ec2_tag(struct ec2_api *api, struct ec2_request *request, int number, const char *kind,
             const struct ec2_tags *tags)
{
    const struct fact pairs[] = {
        {"Name", tags->name}, {LAUNCH_TAG, tags->launch}, {OWNER_TAG, tags->owner}, {DEADLINE_TAG, tags->deadline}};
    const char *prefix = arena_printf(api->arena, "TagSpecification.%d", number);
    ec2_set(api, request, arena_printf(api->arena, "%s.ResourceType", prefix), kind);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        ec2_set(api, request, arena_printf(api->arena, "%s.Tag.%zu.Key", prefix, i + 1), pairs[i].name);
        ec2_set(api, request, arena_printf(api->arena, "%s.Tag.%zu.Value", prefix, i + 1), pairs[i].value);
    }
}

static const char *tag_of(const struct node *item, const char *key)
{
    const struct node *tags = node_get(item, "tagSet");
    for (size_t i = 0; i < node_count(tags); i++)
        if (text_equal(node_text(tags->items[i], "key", NULL), key))
            return node_text(tags->items[i], "value", NULL);
    return NULL;
}

/* What is found may be removed, so the filter is not relied on. */
static void add_if_tagged(struct arena *arena, struct node *list, struct node *item, const char *launch)
{
    const char *tag = tag_of(item, LAUNCH_TAG);
    if (tag && *tag && (!launch || text_equal(tag, launch)))
        node_add(arena, list, NULL, item);
}

bool ec2_describe(struct ec2_api *api, enum ec2_type type, const char *launch, const struct node **items,
                  struct error *err)
{
    struct ec2_request request = {.action = types[type].describe};
    ec2_filter(api, &request, launch ? "tag:" LAUNCH_TAG : "tag-key", launch ? launch : LAUNCH_TAG);
    const struct node *found;
    if (!ec2_list(api, &request, types[type].set, &found, err))
        return false;
    struct node *list = node_new(api->arena, NODE_LIST, (struct place){0});
    for (size_t i = 0; i < found->count; i++) {
        const struct node *reserved = node_get(found->items[i], "instancesSet");
        for (size_t j = 0; j < node_count(reserved); j++)
            add_if_tagged(api->arena, list, reserved->items[j], launch);
        if (type != EC2_INSTANCE)
            add_if_tagged(api->arena, list, found->items[i], launch);
    }
    *items = list;
    return true;
}

struct ec2_resource ec2_resource_of(enum ec2_type type, const struct node *item)
{
    struct ec2_resource resource = {
        .kind = types[type].kind,
        .id = node_text(item, types[type].id, ""),
        .state = node_text(node_get(item, "instanceState"), "name", node_text(item, "state", NULL)),
        .instance_type = node_text(item, "instanceType", NULL),
        .launch = tag_of(item, LAUNCH_TAG),
        .owner = tag_of(item, OWNER_TAG),
    };
    const char *deadline = tag_of(item, DEADLINE_TAG);
    if (!deadline || !units_parse_number(deadline, &resource.deadline_s))
        resource.deadline_s = 0;
    return resource;
}

bool ec2_resource_ended(const struct ec2_resource *resource)
{
    return text_equal(resource->state, "terminated") || text_equal(resource->state, "deleted");
}

/* One at a time, since one id that EC2 does not know yet would fail a call for all. */
static bool remove_one(struct ec2_api *api, enum ec2_type type, const struct ec2_resource *resource, struct error *err)
{
    if (text_equal(resource->state, "shutting-down"))
        return true;
    struct ec2_request request = {.action = types[type].remove, .as_good = types[type].gone};
    ec2_set(api, &request, types[type].parameter, resource->id);
    return ec2_call(api, &request, err) || (request.code && text_equal(request.code, types[type].busy));
}

/* Asks for the removal of each, even after one has failed. *LEFT is one that was still there, or is unchanged. */
static bool remove_type(struct ec2_api *api, enum ec2_type type, const char *launch, const char **left,
                        struct error *err)
{
    const struct node *items;
    if (!ec2_describe(api, type, launch, &items, err))
        return false;
    bool ok = true;
    for (size_t i = 0; i < items->count; i++) {
        struct ec2_resource resource = ec2_resource_of(type, items->items[i]);
        struct error later;
        if (ec2_resource_ended(&resource))
            continue;
        *left = resource.id;
        ok = remove_one(api, type, &resource, ok ? err : &later) && ok;
    }
    return ok;
}

/* The rest has to wait for the instances. */
static bool remove_all_once(struct ec2_api *api, const char *launch, const char **left, struct error *err)
{
    *left = NULL;
    if (!remove_type(api, EC2_INSTANCE, launch, left, err))
        return false;
    bool instances_left = *left != NULL;
    for (enum ec2_type type = EC2_KEY_PAIR; !instances_left && type < EC2_TYPE_COUNT; type++)
        if (!remove_type(api, type, launch, left, err))
            return false;
    return true;
}

/* One empty look proves little, since EC2 is only eventually consistent. */
bool ec2_remove_tagged(struct ec2_api *api, const char *launch, double age_s, bool *found, struct error *err)
{
    double start_s = clock_now_s(), settled_s = start_s + ec2_paced_s(SETTLE_S) - age_s;
    *found = false;
    for (int empty_looks = 0;;) {
        bool settled = clock_now_s() >= settled_s;
        const char *left;
        if (!remove_all_once(api, launch, &left, err))
            return false;
        *found |= left != NULL;
        empty_looks = left ? 0 : empty_looks + 1;
        if (empty_looks >= 2 && settled)
            return true;
        if (left && clock_now_s() - start_s > REMOVE_TIMEOUT_S)
            return error_set(err, "%s is still there after %s", left, units_duration(REMOVE_TIMEOUT_S).text);
        if (!interrupt_sleep(ec2_paced_s(REMOVE_PAUSE_S), err))
            return false;
    }
}
