/* How `plan` shows the designs. */
#ifndef CMD_DESIGNS_H
#define CMD_DESIGNS_H

#include <jansson.h>

#include "experiments/report/table.h"
#include "experiments/validate/designs.h"

struct table designs_cost_table(const struct designs *designs, struct arena *arena);
struct table designs_answer_table(const struct designs *designs, struct arena *arena);
json_t *design_option_json(const struct design_option *option);
/* "3 min 20 s", or why it is unknown. */
const char *design_option_time(const struct design_option *option, struct arena *arena);

#endif
