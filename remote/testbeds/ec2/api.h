/* Signed calls to the EC2 Query API. Throttling, server errors and lost replies are tried again, so each request must
 * be safe to repeat. */
#ifndef REMOTE_TESTBEDS_EC2_API_H
#define REMOTE_TESTBEDS_EC2_API_H

#include "base/random.h"
#include "base/tree.h"
#include "remote/host/facts.h"
#include "remote/testbeds/ec2/credentials.h"

struct ec2_api {
    struct arena *arena; /* holds requests and replies */
    const char *region, *url;
    struct ec2_credentials credentials;
    struct random jitter;
    void *curl;
    struct curl_slist *headers;
};

struct ec2_request {
    const char *action;
    struct facts parameters;
    const char *as_good; /* an error code that means the work is done already, or NULL */
    bool names_new;      /* it names what was only just made, which EC2 may not know of yet */

    const struct node *reply; /* NULL after `as_good` */
    const char *code;         /* of the error, if EC2 gave one */
};

/* Sends nothing yet. Call ec2_api_close either way. */
bool ec2_api_open(struct ec2_api *api, const char *region, const char *profile, struct arena *arena, struct error *err);
void ec2_api_close(struct ec2_api *api);

/* A NULL or empty VALUE is left out. */
void ec2_set(struct ec2_api *api, struct ec2_request *request, const char *name, const char *value);
void ec2_filter(struct ec2_api *api, struct ec2_request *request, const char *name, const char *value);

bool ec2_call(struct ec2_api *api, struct ec2_request *request, struct error *err);
/* *ITEMS is a list of what the element SET holds, on every page of the reply. */
bool ec2_list(struct ec2_api *api, struct ec2_request *request, const char *set, const struct node **items,
              struct error *err);

/* A wait for EC2, which tests shorten. */
double ec2_paced_s(double seconds);

#endif
