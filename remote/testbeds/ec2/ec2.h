/* What commands need of EC2 test beds: their size, the user's consent, and finding and removing what they made.
 *
 * A LAUNCH is all that one test bed makes: instances, a key pair, a security group and a placement group. It has a
 * record on this machine before any of them exists, and each bears its id and its owner's id as tags. */
#ifndef REMOTE_TESTBEDS_EC2_EC2_H
#define REMOTE_TESTBEDS_EC2_EC2_H

#include "base/tree.h"

/* The instances of one test bed. */
struct ec2_order {
    const char *region, *server_type, *client_type;
    size_t services, clients; /* a service's instance is like the server's */
    double lifetime_s;
};
/* OPTIONS is the checked mapping under `ec2`. PLANNED_S is how long the work should take, or NAN. */
struct ec2_order ec2_order(const struct node *options, size_t services, double planned_s);

struct ec2_consent {
    bool keep;
    double planned_s; /* or NAN */
};
/* No EC2 test bed opens until this process, or the one that it was forked from, has called this. */
void ec2_consent_give(struct ec2_consent consent);

enum ec2_use {
    EC2_IN_USE, /* by a live perfexp */
    EC2_KEPT,
    EC2_LEFT,    /* by one that died, or could not remove it */
    EC2_FOREIGN, /* another user's, or another machine's */
};

struct ec2_resource {
    const char *kind; /* as EC2 names resource types: "instance", "key-pair" */
    const char *id;
    const char *state, *instance_type; /* of an instance */
    const char *launch, *owner;
    double deadline_s; /* since 1970 */
};

struct ec2_launch {
    const char *id, *region;
    const char *profile; /* NULL for the environment's credentials */
    enum ec2_use use;
    bool ours_now; /* last used under this process's consent */
    double deadline_s;
    struct ec2_resource *resources;
    size_t resource_count;
};

struct ec2_launches {
    struct ec2_launch *items;
    size_t count;
};

/* Adds the launches that have a record, without their resources. It asks nothing of EC2. */
bool ec2_recorded(struct ec2_launches *launches, struct arena *arena, struct error *err);
/* Adds what EC2 has in REGION, whoever's perfexp made it, to its launch, which is added if need be. */
bool ec2_discover(struct ec2_launches *launches, const char *region, const char *profile, struct arena *arena,
                  struct error *err);
/* Removes the launch's resources, waits until they are gone, and then drops its record. One in use is refused. */
bool ec2_remove(const struct ec2_launch *launch, struct error *err);

#endif
