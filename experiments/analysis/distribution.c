#include "experiments/analysis/distribution.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

/* Each function turns off GSL's error handler, which would abort on a p-value that merely underflows. */

double distribution_t_above(double tail, double df)
{
    /* The search is slow, and thousands of cells in a row ask for the same value. */
    static _Thread_local struct {
        double tail, df, value;
    } last;
    if (tail != last.tail || df != last.df) {
        gsl_set_error_handler_off();
        last.tail = tail;
        last.df = df;
        last.value = gsl_cdf_tdist_Qinv(tail, df);
    }
    return last.value;
}

/* Through the beta function, since above 30 degrees of freedom gsl_cdf_tdist_Q is only an approximation. */
double distribution_t_beyond(double t, double df)
{
    gsl_set_error_handler_off();
    return gsl_cdf_beta_P(df / (df + t * t), df / 2, 0.5);
}

double distribution_f_beyond(double f, double df_above, double df_below)
{
    gsl_set_error_handler_off();
    return gsl_cdf_fdist_Q(f, df_above, df_below);
}

double distribution_marked_from(size_t seen, size_t marked, size_t total, size_t drawn)
{
    gsl_set_error_handler_off();
    if (!seen)
        return 1;
    return gsl_cdf_hypergeometric_Q((unsigned)seen - 1, (unsigned)marked, (unsigned)(total - marked), (unsigned)drawn);
}

double distribution_log_ways(double total, double chosen)
{
    return chosen > total ? -INFINITY : lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1);
}
