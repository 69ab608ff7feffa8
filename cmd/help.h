/* --help, from the table of commands. */
#ifndef CMD_HELP_H
#define CMD_HELP_H

#include <stdio.h>

#include "cmd/command.h"

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command, struct arena *arena);
/* Prints TEXT from column START, breaking lines between words and indenting them to START, and ends the line. */
void help_wrap(FILE *out, const char *text, size_t start);

#endif
