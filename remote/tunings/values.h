/* Comparing what was written to the kernel with what it reads back, as values and not as text. */
#ifndef REMOTE_TUNINGS_VALUES_H
#define REMOTE_TUNINGS_VALUES_H

#include "base/arena.h"

/* Word by word. Numbers are read as the kernel does, so 0x800 is 2048 and 010 is 8; 1 is Y and 0 is N; "0,1,2" is
 * "0-2". A vector of numbers may be wanted short, which sets only its leading fields. */
bool values_match(const char *wanted, const char *observed);
/* Whether each number is off by no more than rounding to a power of two or to a clock tick would make it. */
bool values_near(const char *wanted, const char *observed);
/* For rule sets, which read back rewritten: "absent" matches only itself, and anything else all but that. */
bool values_present(const char *wanted, const char *observed);

/* A digest of a rule set: "2 chains, 120 rules, checksum 1f0c93aa" for TEXT. */
const char *values_rule_summary(struct arena *arena, size_t chains, size_t rules, const char *text);

#endif
