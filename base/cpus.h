/* Sets of CPU numbers, written as the kernel writes them: "0-3,8". */
#ifndef BASE_CPUS_H
#define BASE_CPUS_H

#include <sched.h>
#include <stdbool.h>

#include "base/arena.h"

/* The empty text is the empty set. Numbers stop below CPU_SETSIZE. */
bool cpus_parse(const char *text, cpu_set_t *set);
const char *cpus_format(struct arena *arena, const cpu_set_t *set);
/* The Nth CPU of a set that is not empty, from 0 and wrapping round. */
size_t cpus_nth(const cpu_set_t *set, size_t n);

#endif
