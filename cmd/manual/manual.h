/* What gets installed beside the program, written from the tables that drive its parsing. */
#ifndef CMD_MANUAL_MANUAL_H
#define CMD_MANUAL_MANUAL_H

#include <stdio.h>

#include "base/schema.h"
#include "cmd/command.h"

/* A command, with what help and completion need to know of it. */
struct manual_entry {
    const struct command *command;
    const struct flag **flags; /* --help is the last */
    size_t flag_count;
    const char *words; /* what its operand may be, parted by spaces, or NULL */
    bool takes_files;  /* as operands */
};

struct manual {
    struct arena *arena;
    struct manual_entry *commands;
    size_t command_count;
    const struct schema *matrix;
};

void manual_write_commands(FILE *out, const struct manual *manual);
void manual_write_matrix(FILE *out, const struct manual *manual);
void manual_write_bash(FILE *out, const struct manual *manual);
void manual_write_zsh(FILE *out, const struct manual *manual);
void manual_write_fish(FILE *out, const struct manual *manual);
void manual_write_schema(FILE *out, const struct manual *manual);

#endif
