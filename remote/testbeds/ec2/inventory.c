#include "remote/testbeds/ec2/inventory.h"

#include <math.h>

#include "base/text.h"
#include "remote/testbeds/ec2/consent.h"
#include "remote/testbeds/ec2/resources.h"
#include "remote/testbeds/ec2/site.h"

bool ec2_recorded(struct ec2_launches *launches, struct arena *arena, struct error *err)
{
    struct ec2_record *records;
    size_t count;
    if (!ec2_records(arena, &records, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct ec2_record *record = &records[i];
        struct ec2_launch launch = {
            .id = record->id,
            .region = ec2_record_get(record, "region"),
            .profile = ec2_record_get(record, "profile"),
            .use = ec2_record_get(record, "kept") ? EC2_KEPT : EC2_LEFT,
            .ours_now = text_equal(ec2_record_get(record, "consent"), ec2_consent_id()),
            .deadline_s = ec2_record_deadline_s(record),
        };
        if (!ec2_record_hold(record))
            launch.use = EC2_IN_USE;
        ec2_record_release(record);
        if (launch.region) /* or it has just been dropped */
            *ARENA_PUSH(arena, launches->items, launches->count) = launch;
    }
    return true;
}

/* Adds RESOURCE to its launch, or else to a new one like UNKNOWN. */
static void file_resource(struct ec2_launches *launches, const struct ec2_launch *unknown,
                          const struct ec2_resource *resource, struct arena *arena)
{
    size_t index = 0;
    while (index < launches->count && !text_equal(launches->items[index].id, resource->launch))
        index++;
    if (index == launches->count)
        *ARENA_PUSH(arena, launches->items, launches->count) = *unknown;
    struct ec2_launch *launch = &launches->items[index];
    for (size_t i = 0; i < launch->resource_count; i++)
        if (text_equal(launch->resources[i].id, resource->id) && text_equal(launch->resources[i].kind, resource->kind))
            return; /* two profiles can be one account */
    *ARENA_PUSH(arena, launch->resources, launch->resource_count) = *resource;
}

bool ec2_discover(struct ec2_launches *launches, const char *region, const char *profile, struct arena *arena,
                  struct error *err)
{
    struct ec2_api api;
    const char *owner;
    bool ok = ec2_api_open(&api, region, profile, arena, err) && ec2_owner(arena, &owner, err);
    for (enum ec2_type type = 0; ok && type < EC2_TYPE_COUNT; type++) {
        const struct node *items;
        ok = ec2_describe(&api, type, NULL, &items, err);
        for (size_t i = 0; ok && i < items->count; i++) {
            struct ec2_resource resource = ec2_resource_of(type, items->items[i]);
            struct ec2_launch unknown = {.id = resource.launch,
                                         .region = region,
                                         .profile = profile,
                                         .use = text_equal(resource.owner, owner) ? EC2_LEFT : EC2_FOREIGN,
                                         .deadline_s = resource.deadline_s};
            if (!ec2_resource_ended(&resource))
                file_resource(launches, &unknown, &resource, arena);
        }
    }
    ec2_api_close(&api);
    return ok;
}

/* Another account's keys find nothing too, and must not pass for proof that nothing is left. */
static bool check_account(struct ec2_api *api, const struct ec2_record *record, struct error *err)
{
    const char *id = ec2_record_get(record, "subnet");
    const struct node *subnet;
    return ec2_subnet_find(api, id, NULL, &subnet, err) &&
           (subnet || error_set(err,
                                "these AWS keys do not see its subnet %s, so they may be another account's; use the "
                                "keys that launched it, or if the subnet was deleted, remove the folder '%s'",
                                id, record->folder));
}

bool ec2_remove_held(struct ec2_api *api, struct ec2_record *record, struct error *err)
{
    bool found;
    if (!ec2_remove_tagged(api, record->id, ec2_record_age_s(record), &found, err) ||
        (!found && !check_account(api, record, err)))
        return false;
    ec2_record_drop(record);
    return true;
}

/* The record is looked for afresh, since a launch may have begun after the caller read them. */
static bool remove_launch(struct ec2_api *api, const char *id, struct error *err)
{
    struct ec2_record *records;
    size_t count;
    if (!ec2_records(api->arena, &records, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!text_equal(records[i].id, id))
            continue;
        if (!ec2_record_hold(&records[i]))
            return error_set(err, "a live perfexp is using it; stop that one, which removes it");
        bool ok = ec2_remove_held(api, &records[i], err);
        ec2_record_release(&records[i]);
        return ok;
    }
    bool found;
    return ec2_remove_tagged(api, id, INFINITY, &found, err);
}

bool ec2_remove(const struct ec2_launch *launch, struct error *err)
{
    struct arena arena = {0};
    struct ec2_api api;
    bool ok = ec2_api_open(&api, launch->region, launch->profile, &arena, err) && remove_launch(&api, launch->id, err);
    ec2_api_close(&api);
    arena_release(&arena);
    return ok || error_wrap(err, "cannot remove the launch %s in %s", launch->id, launch->region);
}
