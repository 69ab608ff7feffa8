/* The sections of a matrix that the runner carries out: their rows, and all that can be checked without a host. */
#ifndef EXPERIMENTS_VALIDATE_VALIDATE_H
#define EXPERIMENTS_VALIDATE_VALIDATE_H

#include "experiments/builds/build.h"
#include "experiments/design/design.h"

/* For struct matrix_request. */
const struct schema *sections_rows(void);
const struct schema *sections_testbed(void);

/* Checks the test beds, and every planned cell against each of them. Sets plan->reboot_factors. */
void sections_check(struct plan *plan, struct problems *problems);
/* Whether any planned cell needs a reboot of the hosts that SECTION, tune or tune_client, is for. */
bool sections_need_boots(const struct plan *plan, const char *section);

/* Calls VISIT with one planned cell, resolved, for each combination of the levels of FACTORS that the plan holds.
 * SETTINGS lasts until VISIT returns. */
typedef bool sections_visitor(void *context, const struct cell *cell, const struct node *settings, struct error *err);
bool sections_each_variant(const struct plan *plan, uint64_t factors, sections_visitor *visit, void *context,
                           struct error *err);
/* The factors on which a cell's builds, server and load depend. */
uint64_t sections_program_factors(const struct matrix *matrix);
/* Settles what the plan takes from this machine, before any host is touched: its secrets, and its sources. */
bool sections_pin(const struct plan *plan, struct builder *builder, struct error *err);

#endif
