/* The matrix's design beside the others that it could have: what each costs, and what it can answer. */
#ifndef CMD_DESIGNS_H
#define CMD_DESIGNS_H

#include <jansson.h>

#include "experiments/design/coverage.h"
#include "experiments/report/table.h"
#include "experiments/validate/estimate.h"

struct design_option {
    const struct plan *plan;
    struct estimate estimate;
    bool worked_out; /* false if the plan is too large for `coverage` */
    struct coverage coverage;
};

struct designs {
    struct design_option *items; /* the first is the matrix's own */
    size_t count;
    size_t change_count; /* the factors that are no context */
};

struct designs designs_gather(const struct plan *chosen, struct arena *arena);
struct table designs_cost_table(const struct designs *designs, struct arena *arena);
struct table designs_answer_table(const struct designs *designs, struct arena *arena);
json_t *design_option_json(const struct design_option *option);
/* "3 min 20 s", or why it is unknown. */
const char *design_option_time(const struct design_option *option, struct arena *arena);

#endif
