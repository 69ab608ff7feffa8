/* The pieces that the JSON of every command shares. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_VALUES_H
#define EXPERIMENTS_REPORT_FINDINGS_VALUES_H

#include <jansson.h>

#include "experiments/report/findings/findings.h"
#include "store/rows/run.h"

/* null unless it is finite. */
json_t *value_real(double value);
json_t *value_number(const struct number *number);
/* A number with `p_holm`, `verdict` and `rounds_needed`. */
json_t *value_judged(const struct number *number);
json_t *value_amount(struct amount amount);
/* The names of a set's factors, and of a ladder's. */
json_t *value_set(const struct analysis *part, uint64_t set);
json_t *value_sequence(const struct analysis *part, const struct ladder *ladder);
/* For each pair of neighbours, whether they are surely in the right order. */
json_t *value_firmness(const struct ladder *ladder);
/* Factor to level. */
json_t *value_cell(const struct dataset *data, const uint16_t *levels);
json_t *value_terms(const struct dataset *data, const struct dataset_term *terms, size_t count);
/* Factor to levels. */
json_t *value_when(const struct dataset *data, const struct level_set *sets, size_t count);
json_t *value_sources(const struct store_source *sources, size_t count);
json_t *value_findings(struct findings findings);
/* An object with the keys that say what was analysed, and how. WHOLE is the data set that PART is a part of. */
json_t *value_heading(const struct dataset *whole, const struct analysis *part);
/* The first of PARTS, with the key `parts`: null if there is no other, or else all of them. Takes PARTS over. */
json_t *value_parts(json_t *parts);

#endif
