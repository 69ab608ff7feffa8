/* The certificate that perfexp makes for cells that use TLS. It signs itself, names every host of the test bed, and
 * serves both ends of a connection. Its key is only ever in a worker's memory and in the hosts' FILES_DIR. */
#ifndef EXPERIMENTS_BED_CERTIFICATE_H
#define EXPERIMENTS_BED_CERTIFICATE_H

#include "base/schema.h"
#include "remote/testbeds/testbed.h"

/* The values of the section `certificate`, with the default first. Ends with NULL. */
extern const char *const certificate_key_types[];

struct certificate {
    const char *key_type, *name; /* NAME is one more that it has, or NULL */
    const char *pem, *key_pem;
};

/* Those made so far. Zero is none. */
struct certificates {
    struct certificate *items;
    size_t count;
};

/* The one for a cell's SETTINGS, which is made in ARENA the first time. */
bool certificates_get(struct certificates *made, const struct testbed *testbed, const struct node *settings,
                      struct arena *arena, struct certificate *certificate, struct error *err);

#endif
