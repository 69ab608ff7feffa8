/* Which source to read, and how. */
#ifndef EXPERIMENTS_RECORD_REQUEST_H
#define EXPERIMENTS_RECORD_REQUEST_H

#include <stdbool.h>

struct origin_request {
    const char *source; /* a CSV file, "-" for standard input, or [FILE.db:]RUN; NULL for the latest run */
    const char *db;     /* the file for a RUN that names none */
    /* The rest is as typed after the flag of that name, or NULL. */
    const char *metric;  /* names and patterns such as *.rps, parted by commas */
    const char *factors; /* a,b,c: a CSV file's factors and their declared order. A stored run ignores it */
    const char *decimal; /* "point" or "comma", for a CSV file whose numbers could be read either way */
    const char *scale;
    const char *limits; /* METRIC=BOUND, with <= or >= if need be, parted by commas */
    bool public;        /* see public.h */
};

#endif
