/* ec2_recorded, ec2_discover and ec2_remove of ec2.h, and the last of these for a launch that is held already. */
#ifndef REMOTE_TESTBEDS_EC2_INVENTORY_H
#define REMOTE_TESTBEDS_EC2_INVENTORY_H

#include "remote/testbeds/ec2/api.h"
#include "remote/testbeds/ec2/record.h"

/* Removes the resources and then the record, which a failure leaves held. */
bool ec2_remove_held(struct ec2_api *api, struct ec2_record *record, struct error *err);

#endif
