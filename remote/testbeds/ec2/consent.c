#include "remote/testbeds/ec2/consent.h"

#include <stdio.h>

#include "remote/testbeds/ec2/record.h"

static struct ec2_consent given;
static char id[32];

void ec2_consent_give(struct ec2_consent consent)
{
    struct arena arena = {0};
    given = consent;
    snprintf(id, sizeof id, "%s", ec2_random_id(&arena));
    arena_release(&arena);
}

const struct ec2_consent *ec2_consent(void)
{
    return *id ? &given : NULL;
}

const char *ec2_consent_id(void)
{
    return id;
}
