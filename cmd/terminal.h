/* What commands say to the person at the terminal. Results go to stdout, and all else to stderr. */
#ifndef CMD_TERMINAL_H
#define CMD_TERMINAL_H

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"
#include "experiments/report/table.h"

/* Whether STREAM may be coloured and redrawn: a capable terminal, and no NO_COLOR. */
bool terminal_styled(FILE *stream);
/* Columns of STREAM's terminal, or 100 in a pipe. */
size_t terminal_width(FILE *stream);
/* Both of these, for a table on stdout. */
struct table_style terminal_style(void);
/* A line on stderr. */
void terminal_note(const char *format, ...) PRINTF_LIKE(1);
/* A line on stderr, after "warning: ". */
void terminal_warn(const char *format, ...) PRINTF_LIKE(1);
/* Asks on stderr. False unless someone at a terminal says yes. */
bool terminal_confirm(const char *question);
/* Prints a result for --format json, and releases it. */
bool terminal_json(json_t *value, struct error *err);

#endif
