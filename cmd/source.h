/* From a SOURCE operand and `analyze`'s flags to an analysis, for every command that takes a SOURCE. */
#ifndef CMD_SOURCE_H
#define CMD_SOURCE_H

#include "cmd/command.h"
#include "experiments/analysis/analysis.h"

/* --metric, --better, --scale, --margin, --alpha, --factors, --baseline and --cost. Take db_flags with them. */
extern const struct flag source_flags[];

struct source {
    struct dataset *data; /* with the flags applied */
    struct analyses analyses;
    const struct record *record; /* what else a write-up needs */
    struct origin *origin;       /* private */
};

/* Reads and analyses OPERAND, or the latest run if it is NULL. Memory is the call's. After true, call source_close. */
bool source_open(const struct invocation *call, const char *operand, struct source *out, struct error *err);
void source_close(struct source *source);
/* The first operand, or NULL. */
const char *source_operand(const struct invocation *call);

/* Prints what `analyze` would for a stored run, by the run's own settings. A run in which nothing worked is no
 * error here: the findings say so. */
bool source_print_run(struct arena *arena, const char *db, int64_t run, bool json, struct error *err);

#endif
