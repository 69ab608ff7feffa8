/* The resources of launches: tagging them, finding them by their tags, and removing them. */
#ifndef REMOTE_TESTBEDS_EC2_RESOURCES_H
#define REMOTE_TESTBEDS_EC2_RESOURCES_H

#include "remote/testbeds/ec2/api.h"
#include "remote/testbeds/ec2/ec2.h"

/* In the order in which they can be removed. */
enum ec2_type {
    EC2_INSTANCE,
    EC2_KEY_PAIR,
    EC2_PLACEMENT_GROUP,
    EC2_SECURITY_GROUP,
    EC2_TYPE_COUNT,
};

struct ec2_tags {
    const char *name, *launch, *owner, *deadline;
};

/* Has REQUEST tag what it makes of the resource type KIND, as its specification NUMBER, from 1. */
void ec2_tag(struct ec2_api *api, struct ec2_request *request, int number, const char *kind,
             const struct ec2_tags *tags);
/* *ITEMS lists EC2's descriptions of what bears the tag of LAUNCH, or with NULL of any launch. */
bool ec2_describe(struct ec2_api *api, enum ec2_type type, const char *launch, const struct node **items,
                  struct error *err);
struct ec2_resource ec2_resource_of(enum ec2_type type, const struct node *item);
/* Whether it is only EC2's memory of an instance that has ended. */
bool ec2_resource_ended(const struct ec2_resource *resource);

/* Removes all that bears the tag of LAUNCH, and waits until EC2 shows none of it. AGE_S is the time since the last of
 * it may have been made. *FOUND is whether there was anything. */
bool ec2_remove_tagged(struct ec2_api *api, const char *launch, double age_s, bool *found, struct error *err);

#endif
