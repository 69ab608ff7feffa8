/* Prints a load's result, for people or as the JSON that server/contract/load.h describes. */
#ifndef SERVER_LOAD_REPORT_H
#define SERVER_LOAD_REPORT_H

#include "server/load/probe.h"
#include "server/load/search.h"

/* FAILURE is NULL if there was none. */
void report_print(const struct run *run, const struct tally *tally, const struct search *search, const char *failure);
void report_print_probe(const struct load_settings *settings, const struct probe_result *result);

#endif
