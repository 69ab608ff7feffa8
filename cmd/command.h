/* A subcommand is one file under commands/ and one row in commands.c. Parsing, help, the man page and completions
 * all read these rows. */
#ifndef CMD_COMMAND_H
#define CMD_COMMAND_H

#include "base/arena.h"

/* A table of flags ends with {0}. */
struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what help calls its value, or NULL for a switch */
    const char *help;
    const char *const *choices; /* if only these values are allowed; ends with NULL */
    bool takes_others;          /* too, so `choices` are only for the shell's completion */
    char letter;
    bool repeatable; /* otherwise a second one is an error */
};

struct invocation;

struct command {
    const char *name;
    const char *operands;        /* as help shows them, such as "[SOURCE]" */
    size_t least, most;          /* how many it takes */
    const char *summary;         /* one short line */
    const char *description;     /* paragraphs, parted by "\n\n"; help wraps them */
    const struct flag *flags[8]; /* tables, so that commands can share them */
    /* On false, main prints the error and exits with the status of its kind. */
    bool (*run)(struct invocation *call, struct error *err);
};

struct given_flag {
    const struct flag *flag;
    const char *value;
};

struct invocation {
    const struct command *command;
    struct arena *arena; /* lasts until the program ends */
    char **operands;
    size_t operand_count;
    struct given_flag *given;
    size_t given_count;
    char **argv; /* the whole command line, which ends with NULL */
};

/* In help's order; ends with NULL. */
extern const struct command *const commands[];

/* A group of the help. It has the commands from its first to the next group's. */
struct command_task {
    const char *title;
    const struct command *first;
};

/* Ends with {0}. */
extern const struct command_task command_tasks[];

/* --db FILE, and --format text|json. */
extern const struct flag db_flags[], format_flags[];

/* All of the command's flags; --help is the last. */
const struct flag **command_flags(const struct command *command, struct arena *arena, size_t *count);
/* With --help, the operands are not counted. */
bool invocation_parse(struct invocation *call, int argc, char **argv, struct error *err);
bool flag_given(const struct invocation *call, const char *name);
const char *flag_value(const struct invocation *call, const char *name, const char *fallback);
/* Every value of a repeatable flag. */
const char **flag_values(const struct invocation *call, const char *name, size_t *count);
/* The value of --db, or its default. */
const char *flag_db(const struct invocation *call);
/* Whether --format json was given. */
bool flag_json(const struct invocation *call);
/* As it is stored with a run: quoted for a shell, and starting with "perfexp" wherever the program lies. */
const char *command_line(const struct invocation *call);

#endif
