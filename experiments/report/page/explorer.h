/* What explorer.js needs to show any order. The page does no statistics and, where there is room for every step, no
 * rounding either: it shows text that was made here, as for the tables. */
#ifndef EXPERIMENTS_REPORT_PAGE_EXPLORER_H
#define EXPERIMENTS_REPORT_PAGE_EXPLORER_H

#include "experiments/report/writeup.h"

/* Whether PART has changes to reorder, and numbers for them. */
bool explorer_suits(const struct analysis *part);
/* JSON that is safe inside <script>. ORDERS become buttons. */
const char *explorer_data(const struct writeup *writeup, const struct analysis *part, struct named_orders orders);

#endif
