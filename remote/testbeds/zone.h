/* Whether a test bed's hosts are in one availability zone. */
#ifndef REMOTE_TESTBEDS_ZONE_H
#define REMOTE_TESTBEDS_ZONE_H

#include "remote/testbeds/testbed.h"

/* Asks each host of an open test bed where it is, unless it is on this machine or its cloud has said so already, and
 * fills in its region, zone, zone id and instance type. Two zones are ERROR_INPUT without `allow: [cross-zone]`.
 * Doubts become the test bed's notices. */
bool zone_check(struct testbed *testbed, struct error *err);

#endif
