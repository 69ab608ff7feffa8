/* Where and from what a test bed is launched. Finding it out makes nothing, so most mistakes cost nothing. */
#ifndef REMOTE_TESTBEDS_EC2_SITE_H
#define REMOTE_TESTBEDS_EC2_SITE_H

#include "remote/testbeds/ec2/api.h"
#include "remote/testbeds/ec2/ec2.h"
#include "remote/testbeds/testbed.h"

struct ec2_machine {
    const char *type;
    const struct node *image; /* as DescribeImages gives it */
};

struct ec2_site {
    const char *subnet, *vpc, *zone, *zone_id;
    struct ec2_machine server, client;
};

bool ec2_site_find(struct ec2_site *site, struct ec2_api *api, const struct node *options,
                   const struct ec2_order *order, const struct testbed_request *request, struct error *err);
/* *SUBNET is the one with that ID, or if ID is NULL the default one of ZONE; NULL if this account sees none. */
bool ec2_subnet_find(struct ec2_api *api, const char *id, const char *zone, const struct node **subnet,
                     struct error *err);

#endif
