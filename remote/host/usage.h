/* What a command's processes used between two outputs of process_usage_script. */
#ifndef REMOTE_HOST_USAGE_H
#define REMOTE_HOST_USAGE_H

#include <stdbool.h>
#include <stddef.h>

struct usage {
    double cpu_s;
    bool cpu_lost;     /* some ended whose time the kernel kept nowhere, so cpu_s is too low */
    double peak_bytes; /* resident, summed over those that live at the end */
    size_t replaced;   /* how many ended while others began */
};

/* OUR_FORKS is how many processes perfexp itself may have started on that machine in between. */
struct usage usage_between(const char *before, const char *after, long our_forks);

#endif
