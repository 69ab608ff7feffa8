/* AWS keys, from the environment or a profile. They are kept only in memory. */
#ifndef REMOTE_TESTBEDS_EC2_CREDENTIALS_H
#define REMOTE_TESTBEDS_EC2_CREDENTIALS_H

#include "base/arena.h"

struct ec2_credentials {
    const char *key, *secret;
    const char *token;   /* or NULL */
    const char *profile; /* that they came from, or NULL */
};

/* Those of PROFILE; if that is NULL, of the environment, else of AWS_PROFILE, else of the default profile. */
bool ec2_credentials_find(struct ec2_credentials *found, const char *profile, struct arena *arena, struct error *err);
/* TEXT without them. AWS quotes a request whose signature it refuses. */
const char *ec2_credentials_mask(const struct ec2_credentials *credentials, const char *text, struct arena *arena);

#endif
