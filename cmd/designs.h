/* The matrix's design beside the others that it could have: what each costs, and what it can answer. */
#ifndef CMD_DESIGNS_H
#define CMD_DESIGNS_H

#include <jansson.h>

#include "experiments/design/coverage.h"
#include "experiments/report/table.h"
#include "experiments/validate/estimate.h"

struct offer {
    const struct plan *plan;
    struct estimate estimate;
    bool worked_out; /* false if the plan is too large for `coverage` */
    struct coverage coverage;
};

struct offers {
    struct offer *items; /* the first is the matrix's own */
    size_t count;
    size_t change_count; /* the factors that are no context */
};

struct offers offers_gather(const struct plan *chosen, struct arena *arena);
struct table offers_cost_table(const struct offers *offers, struct arena *arena);
struct table offers_answer_table(const struct offers *offers, struct arena *arena);
json_t *offer_json(const struct offer *offer);
/* "3 min 20 s", or why it is unknown. */
const char *offer_time(const struct offer *offer, struct arena *arena);

#endif
