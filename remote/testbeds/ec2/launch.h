/* Making a launch's resources. What a failure leaves is found by its tags, so nothing is undone here. */
#ifndef REMOTE_TESTBEDS_EC2_LAUNCH_H
#define REMOTE_TESTBEDS_EC2_LAUNCH_H

#include "remote/ssh/key.h"
#include "remote/testbeds/ec2/record.h"
#include "remote/testbeds/ec2/site.h"

struct ec2_plan {
    const struct node *options;
    struct ec2_order order;
    struct ec2_site site;
    struct ssh_key user_key, host_key;
};

/* Makes all, and sets the record's field `instances` to their ids, in the order of the hosts, parted by spaces. */
bool ec2_launch(struct ec2_api *api, const struct ec2_plan *plan, const struct ec2_record *record, struct error *err);
/* Waits until all of the record's instances run and have addresses. *INSTANCES lists their descriptions in its order.
 * Unless they are FRESH, it fails at once if they do not. */
bool ec2_await(struct ec2_api *api, const struct ec2_record *record, bool fresh, const struct node **instances,
               struct error *err);

#endif
