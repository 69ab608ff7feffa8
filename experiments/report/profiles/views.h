/* The tables, graphs and files that are made of profiles. */
#ifndef EXPERIMENTS_REPORT_PROFILES_VIEWS_H
#define EXPERIMENTS_REPORT_PROFILES_VIEWS_H

#include "experiments/report/charts/svg.h"
#include "experiments/report/profiles/profiles.h"

enum {
    FLAME_WIDTH = 1000
};

/* User code is blue and the kernel red. */
void flame_draw(struct svg *svg, const struct profiles *profiles, const struct profile *profile);
/* Each frame is as wide as it is in either, so that what vanished stays in sight, and is coloured by its change. */
void flame_draw_difference(struct svg *svg, const struct profiles *profiles, const struct profile *before,
                           const struct profile *after);

/* The functions that cost most in their own code. LIMIT rows at most. */
void functions_list(struct table *table, const struct profiles *profiles, const struct profile *profile, size_t limit);
/* The functions whose cost changed, the clearest first. LIMIT rows at most. */
void functions_compare(struct table *table, const struct profiles *profiles, const struct profile *before,
                       const struct profile *after, size_t limit);

/* Four profiles that differ only in a pair's two changes. */
struct square {
    const struct profile *neither, *a, *b, *both;
};
/* On false, the error gives the command that takes them. */
bool functions_find_square(const struct writeup *writeup, const struct analysis *part, const struct pair *pair,
                           const struct profiles *profiles, struct square *out, struct error *err);
/* The functions whose cost with both changes departs most from what the two predict apart. */
void functions_explain(struct table *table, const struct profiles *profiles, const struct pair *pair,
                       struct square square, size_t limit);

/* All of PROFILES, in speedscope's own format. */
void stacks_write_speedscope(struct buffer *out, const struct profiles *profiles, const char *name);
/* Folded stacks, counted in picoseconds per request (or nanoseconds per trial) so that cells can be compared. With
 * several cells, each one's name is its root frame. */
void stacks_write_folded(struct buffer *out, const struct profiles *profiles);

#endif
