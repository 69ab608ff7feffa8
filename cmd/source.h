/* From a SOURCE operand and `analyze`'s flags to an analysis, for every command that takes a SOURCE. */
#ifndef CMD_SOURCE_H
#define CMD_SOURCE_H

#include "cmd/command.h"
#include "experiments/analysis/analysis.h"
#include "experiments/report/findings/text.h"

/* A paragraph for a command's description. */
#define SOURCE_HELP                                                                                                   \
    "SOURCE is a CSV file or [FILE.db:]RUN, by default the latest run. RUN is a number, a label, or a matrix's name " \
    "for its latest finished run; NAME~1 is the one before."

/* The flags that say how to read and analyse a SOURCE. They need db_flags. */
extern const struct flag source_flags[];

struct source {
    struct dataset *data; /* with the flags applied */
    struct analyses analyses;
    const struct record *record; /* what else a write-up needs */
    struct origin *origin;
    const struct invocation *call;
};

/* Reads and analyses OPERAND, or the latest run if it is NULL. Memory is the call's. After true, call source_close. */
bool source_open(const struct invocation *call, const char *operand, struct source *out, struct error *err);
/* Likewise for the call's own operand, but it is an error if no trial has a value. */
bool source_open_with_trials(const struct invocation *call, struct source *out, struct error *err);
/* Only reads: the flags of cmd/overrides.h are not applied, and nothing is analysed. METRIC stands in for a --metric
 * that was not given, unless it is NULL. */
bool source_read(const struct invocation *call, const char *operand, const char *metric, struct source *out,
                 struct error *err);
/* With the same flags, every metric of the source that suits the scale, and no geometric mean. The hosts'
 * counters are among them only with SECONDARY. */
bool source_analyse_all(const struct source *source, bool secondary, struct analyses *out, struct error *err);
void source_close(struct source *source);
/* The first operand, or NULL. */
const char *source_operand(const struct invocation *call);

/* If *CELL, as typed after --cell, is `recommended` or `best`, puts in its place the levels of that cell of RUN. */
bool source_resolve_cell(const struct invocation *call, const char *run, const char **cell, struct error *err);

/* --format with markdown too, and --strict. */
extern const struct flag markdown_format_flags[], strict_flags[];
/* Standard output, in the form that --format asks for. */
struct screen source_screen(const struct invocation *call);
/* Prints what `analyze` does. */
bool source_print(const struct invocation *call, const struct analyses *analyses, struct error *err);
/* Prints what `analyze` would for a stored run, by the run's own settings. A run in which nothing worked is no
 * error here: the findings say so. */
bool source_print_run(const struct invocation *call, const char *db, int64_t run, struct error *err);

#endif
