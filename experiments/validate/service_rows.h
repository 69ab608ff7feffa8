/* The section `server`. SETTINGS is a resolved cell. */
#ifndef EXPERIMENTS_VALIDATE_SERVICE_ROWS_H
#define EXPERIMENTS_VALIDATE_SERVICE_ROWS_H

#include "base/schema.h"

/* The rows of a SCHEMA_EITHER: `none`, or a mapping. */
extern const struct schema server_forms[];

/* Refuses keys that contradict one another. */
void server_check(const struct node *settings, struct problems *problems);
/* False for `server: none`. */
bool server_wanted(const struct node *settings);
/* Whether the server is perfexp-server. */
bool server_is_ours(const struct node *settings);
/* Whether perfexp-load's probe, and no command of the user's, tells that the server is ready. */
bool server_is_probed(const struct node *settings);
int server_port(const struct node *settings);

#endif
