#include "experiments/report/findings/topics.h"

#include <stddef.h>

#define ROW(name, code, kind, prominence) {code, FINDING_##kind, PROMINENCE_##prominence},
const struct topic_row topic_rows[TOPIC_COUNT] = {TOPICS(ROW)};
