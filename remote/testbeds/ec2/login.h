/* From running instances to a test bed's hosts. */
#ifndef REMOTE_TESTBEDS_EC2_LOGIN_H
#define REMOTE_TESTBEDS_EC2_LOGIN_H

#include "remote/testbeds/ec2/launch.h"
#include "remote/testbeds/testbed.h"

/* Adds a host for each of INSTANCES, as ec2_await lists them, logs in, and proves that it will end itself. PLAN
 * must outlive the hosts. */
bool ec2_log_in(struct testbed *testbed, const struct testbed_request *request, const struct ec2_plan *plan,
                const struct node *instances, struct error *err);

#endif
