/* Command lines, checked against schema rows: the row `busy_poll` is the flag --busy-poll, or --busy_poll. A switch
 * needs no value. A duration without a unit is in seconds, as wrk has it. */
#ifndef SERVER_NET_FLAGS_H
#define SERVER_NET_FLAGS_H

#include "base/schema.h"

struct flag_letter {
    char letter;
    const char *name;
};

struct flag_value {
    const struct schema *row;
    const char *text;
};

struct flags {
    const char *usage;                  /* the text that --help starts with */
    const struct schema *const *tables; /* ends with NULL */
    const struct flag_letter *letters;  /* ends with {0}; may be NULL */
    bool takes_operand;

    /* Filled by flags_parse. */
    struct flag_value *values;
    size_t count;
    const char *operand;
    const char *answer; /* to --help or --version: print it and do nothing else */
};

/* Fails with ERROR_INPUT. */
bool flags_parse(struct flags *flags, char **argv, struct arena *arena, struct error *err);

bool flags_given(const struct flags *flags, const char *name);
/* ERROR_INPUT if both were given. */
bool flags_not_both(const struct flags *flags, const char *one, const char *other, struct error *err);
/* For a flag that may be repeated: its next value from *POSITION on, or NULL. */
const char *flags_next(const struct flags *flags, const char *name, size_t *position);
/* The last value given, else the row's fallback, else NULL. */
const char *flags_text(const struct flags *flags, const char *name);
/* The value of a row of any numeric type, with durations in seconds. 0 for a word, such as auto, or for none. */
double flags_number(const struct flags *flags, const char *name);
bool flags_switch(const struct flags *flags, const char *name);

#endif
