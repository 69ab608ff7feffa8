/* Variables through which tests stand in for a cloud. Only a build with PERFEXP_TESTS reads them, and such a build
 * reaches no real cloud even when they are missing. */
#ifndef BASE_SEAM_H
#define BASE_SEAM_H

#include <stdbool.h>
#include <stdlib.h>

#ifdef PERFEXP_FAULTS
#define SEAMS_BUILT true
#define seam_value(variable) ((const char *)getenv(variable))
#else
#define SEAMS_BUILT false
#define seam_value(variable) ((const char *)NULL)
#endif

#endif
