/* The distributions that the analysis needs. Only distribution.c sees GSL. */
#ifndef EXPERIMENTS_ANALYSIS_DISTRIBUTION_H
#define EXPERIMENTS_ANALYSIS_DISTRIBUTION_H

/* The value that Student's t exceeds with probability TAIL. */
double distribution_t_above(double tail, double df);
/* The chance that it lies further from 0 than T. */
double distribution_t_beyond(double t, double df);
/* The chance that Fisher's F exceeds F. */
double distribution_f_beyond(double f, double df_above, double df_below);

#endif
