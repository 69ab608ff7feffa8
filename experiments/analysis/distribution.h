/* The distributions that the analysis needs. */
#ifndef EXPERIMENTS_ANALYSIS_DISTRIBUTION_H
#define EXPERIMENTS_ANALYSIS_DISTRIBUTION_H

#include <stddef.h>

/* The value that Student's t exceeds with probability TAIL. */
double distribution_t_above(double tail, double df);
/* The chance that it lies further from 0 than T. */
double distribution_t_beyond(double t, double df);
/* The chance that Fisher's F exceeds F. */
double distribution_f_beyond(double f, double df_above, double df_below);

/* Fisher's exact test: the chance that DRAWN items of TOTAL, of which MARKED are marked, hold SEEN marked ones or
 * more. */
double distribution_marked_from(size_t seen, size_t marked, size_t total, size_t drawn);
/* The logarithm of the number of ways to choose CHOSEN of TOTAL. */
double distribution_log_ways(double total, double chosen);

#endif
