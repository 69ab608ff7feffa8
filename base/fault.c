#include "base/fault.h"

#ifdef PERFEXP_FAULTS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fault_due(const char *site)
{
    static const char *wanted;
    static unsigned long calls;
    if (!wanted) {
        const char *value = getenv("PERFEXP_FAULT");
        wanted = value ? value : "";
    }
    size_t length = strlen(site);
    if (strncmp(wanted, site, length) != 0 || wanted[length] != ':')
        return false;
    char *rest;
    unsigned long nth = strtoul(wanted + length + 1, &rest, 10);
    if (++calls == nth)
        fprintf(stderr, "injected fault %s\n", wanted);
    return calls == nth || (calls > nth && *rest == '+');
}
#endif
