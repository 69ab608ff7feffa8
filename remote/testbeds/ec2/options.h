/* The mapping under `ec2`. Its rows are ec2_rows in kind.h, and ec2_order in ec2.h reads it too. */
#ifndef REMOTE_TESTBEDS_EC2_OPTIONS_H
#define REMOTE_TESTBEDS_EC2_OPTIONS_H

#include "base/problems.h"

void ec2_options_check(const struct node *options, struct problems *problems);
/* Whether TEXT can be a region, which becomes part of a host name that credentials are sent to. */
bool ec2_is_region(const char *text);

#endif
