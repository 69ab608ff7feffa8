/* What ec2_consent_give was told. It is the process's, so that the workers forked afterwards have it too. */
#ifndef REMOTE_TESTBEDS_EC2_CONSENT_H
#define REMOTE_TESTBEDS_EC2_CONSENT_H

#include "remote/testbeds/ec2/ec2.h"

/* NULL until it is given. */
const struct ec2_consent *ec2_consent(void);
/* Marks the records that were used under it; "" until it is given. */
const char *ec2_consent_id(void);

#endif
