/* A service's `data`: state that a command makes once, that the host caches, and of which each trial gets a copy. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_DATA_H
#define EXPERIMENTS_TRIAL_SERVICE_DATA_H

#include "experiments/trial/service.h"

/* The rows of a SCHEMA_EITHER. */
extern const struct schema service_data_forms[];
/* SETTINGS is the resolved cell. */
void service_data_check(const struct role *service, const struct node *settings, struct problems *problems);

/* Fills DATA_DIR, and flushes it to the disk. Call it once the service's files are placed and its user is open. */
bool service_data_place(const struct service *service, struct error *err);

#endif
