/* Makes the profiles of different builds comparable.
 *
 * A function that one build inlines, or that its stacks skip for want of frame pointers, is missing there although all
 * that it calls still runs. Compared as they are, all that lies above it would seem to have vanished, and as much
 * to have appeared. So such a function is taken out as a caller, everywhere; the time in its own code stays.
 * Where one side's stacks cannot be walked at all, all callers in user code are taken out. */
#ifndef EXPERIMENTS_REPORT_PROFILES_ALIGN_H
#define EXPERIMENTS_REPORT_PROFILES_ALIGN_H

#include "experiments/report/profiles/profiles.h"

/* Replaces SIDES with copies. Returns a sentence that says what was taken out, or NULL if nothing was. */
const char *align_profiles(struct arena *arena, const struct profiles *profiles, const struct profile **sides,
                           size_t count);

#endif
