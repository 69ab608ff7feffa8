/* The seam through which tests fail the Nth operation of a kind. In a build with PERFEXP_TESTS, the variable
 * PERFEXP_FAULT=SITE:N fails that one call, and SITE:N+ that call and all later ones. Other builds have no seam. */
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include <stdbool.h>

#ifdef PERFEXP_FAULTS
/* SITE is "alloc", "ssh" or "store". The first injected fault is announced on stderr. */
bool fault_due(const char *site);
#else
#define fault_due(site) false
#endif

#endif
