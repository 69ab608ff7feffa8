/* Reading a summary for people, whose lines are a label and a number. */
#ifndef EXPERIMENTS_LOAD_TOOLS_SUMMARY_H
#define EXPERIMENTS_LOAD_TOOLS_SUMMARY_H

#include <stdbool.h>

/* The number after LABEL in the last line of TEXT that starts with it, after any spaces. Unless that is a finite one of
 * 0 or more, the result is false and *VALUE stays. */
bool summary_number(const char *text, const char *label, double *value);

#endif
