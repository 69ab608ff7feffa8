/* What an analysis reads: factors, constraints, and one row for each trial. It knows nothing of where they came from.
 *
 * To fill one: start with dataset_new, push every factor and metric with ARENA_PUSH, then add the rows. Levels may
 * still be added to a factor between rows; factors and metrics may not. Everything lives in the data set's arena. */
#ifndef EXPERIMENTS_ANALYSIS_DATASET_H
#define EXPERIMENTS_ANALYSIS_DATASET_H

#include <stdint.h>

#include "base/arena.h"
#include "base/factor.h"
#include "experiments/analysis/metric_kind.h"

enum {
    DATASET_MAX_FACTORS = 64,
    DATASET_MAX_LEVELS = UINT16_MAX,
    DATASET_MAX_FLAGS = 32,
};

/* "No such factor, level or cell." */
#define DATASET_NONE SIZE_MAX

struct dataset_term {
    size_t factor, level;
};

/* No cell may match all of the terms. */
struct dataset_exclusion {
    struct dataset_term *terms;
    size_t term_count;
};

struct dataset_metric {
    const char *name;
    bool lower_is_better;
    double *values; /* one for each row, kept by dataset_add_row; not finite where the trial failed */
    struct metric_kind kind;
    bool better_guessed; /* nothing said which way is better */
    bool undirected;     /* neither way is */
    const char *unit;    /* if it was stated, and is not in the name; else NULL */
};

struct dataset_cell {
    const uint16_t *levels; /* one for each factor */
    const char *cause;      /* why its latest failed trial failed, or NULL */
};

/* The names of the flags that tell a trial's kind. They are no doubts. */
#define DATASET_REUSED "reused"
#define DATASET_CONFIRMING "confirming"

enum trial_kind {
    TRIAL_ORDINARY,
    TRIAL_REUSED,     /* taken over from an earlier run */
    TRIAL_CONFIRMING, /* of a search's choice or of its reference, once that was made; one of each in a round */
};

struct dataset_row {
    uint32_t cell;
    uint32_t round;         /* any number that names it; 0 in every row if there are no rounds */
    int64_t trial;          /* what names it to the user: a trial's number, or a file's row */
    uint32_t boot;          /* any number that names its hosts' boot; 0 if that is unknown */
    uint32_t flags;         /* bit i: it carries the data set's flags[i] */
    const double *limited;  /* its value of the metric of each of the data set's limits, or NAN */
    const char *bottleneck; /* as in struct bottleneck; NULL if its hosts were not counted */
    enum trial_kind kind;
};

/* A sentence that the findings repeat: extended by hand, one host, --set, a column that was left out... */
struct dataset_note {
    const char *code; /* of the finding */
    const char *text;
    bool serious; /* it may overturn the numbers */
};

/* Bounds on another metric, which a recommended cell must keep. */
struct dataset_limit {
    const char *metric;
    double min, max; /* infinite where there is none */
};

/* How much of an analysis is wanted. */
enum depth {
    DEPTH_ALL,
    DEPTH_VERDICTS, /* and order-free credit, but no conditions, orders or advice */
    DEPTH_TIERS,    /* of made-up values, so no model is fitted */
};

struct dataset_settings {
    bool linear;       /* gains add, where by default percentages multiply */
    double margin;     /* 0.05 for 5% */
    double alpha;      /* as the user gave it */
    bool sequential;   /* the run was `rounds: auto`, so alpha is shared among its looks */
    size_t extensions; /* how often rounds were added by hand */
    size_t layouts;    /* rounds that are this far apart ran the same binaries; 0 if all did */
    bool chosen; /* cells were chosen by the results so far, so rounds are no repeats, and rows are in time order */
    enum depth depth;
    const double *model_start; /* the `parameters` of a model of nearly the same rows, to save time; or NULL */
};

struct dataset {
    struct arena *arena;
    const char *title;   /* "run 3 (json-tuning)", or a file's name */
    bool stored;         /* a run, and not a file: `rounds` and `design` are the cures, and `trial` is no row */
    const char *pattern; /* such as "*.rps", if that chose the metrics, which then get a geometric mean; or NULL */
    struct dataset_settings settings;

    struct factor *factors; /* in declared order */
    size_t factor_count;
    struct dataset_exclusion *exclusions;
    size_t exclusion_count;
    struct dataset_metric *metrics;
    size_t metric_count;
    const struct dataset_limit *limits;
    size_t limit_count;
    /* A file states no constraints, so the analysis looks for them in its cells. */
    bool constraints_unstated;
    const char **flags; /* such as "client-bound" */
    size_t flag_count;
    struct dataset_note *notes;
    size_t note_count;

    /* Kept by the functions below. */
    struct dataset_cell *cells;
    size_t cell_count;
    struct dataset_row *rows;
    size_t row_count;
    uint32_t *slots; /* a hash table of the cells */
    size_t slot_count;
};

/* Empty, with the default settings. */
struct dataset *dataset_new(struct arena *arena, const char *title);
/* The index of the cell with these levels, which is added if it is new. */
size_t dataset_add_cell(struct dataset *data, const uint16_t *levels);
/* VALUES holds one for each metric; NULL is a trial that failed. */
void dataset_add_row(struct dataset *data, struct dataset_row row, const double *values);
/* Adds SOURCE's rows. CELLS maps its cells to DATA's, or to DATASET_NONE to leave their rows out. COLUMNS holds, for
 * each of DATA's metrics, a value for each row of SOURCE. */
void dataset_copy_rows(struct dataset *data, const struct dataset *source, const size_t *cells,
                       const double *const *columns);
/* Says that FACTOR may leave its baseline only where NEEDED holds. Call it once all levels are there. */
void dataset_require(struct dataset *data, size_t factor, struct dataset_term needed);
/* The result lasts until the next note is added. */
struct dataset_note *dataset_note(struct dataset *data, const char *code, const char *format, ...) PRINTF_LIKE(3);
/* The flag's bit in a row's `flags`; 0 past DATASET_MAX_FLAGS. */
uint32_t dataset_flag(struct dataset *data, const char *name);

/* Whether the row has a value of any metric. */
bool dataset_row_worked(const struct dataset *data, size_t row);

/* Of the row's values of all metrics. */
double dataset_geometric_mean(const struct dataset *data, size_t row);

/* The margin on the analysis scale, where REFERENCE is 100% on the linear one. */
double dataset_margin(struct dataset_settings settings, double reference);

/* +1 for a level such as on, yes, true or 1; -1 for off, no, false or 0; else 0. */
int dataset_switch_state(const char *level);

/* Whether any cell has the level. */
bool dataset_has_level(const struct dataset *data, struct dataset_term term);

/* These give an index, or DATASET_NONE. */
size_t dataset_find_cell(const struct dataset *data, const uint16_t *levels);
size_t dataset_find_factor(const struct dataset *data, const char *name);
size_t dataset_find_level(const struct factor *factor, const char *name);
size_t dataset_find_metric(const struct dataset *data, const char *name);
/* For a name that someone typed: failing an exact match, one in another letter case does. */
size_t dataset_typed_level(const struct factor *factor, const char *name);
/* Likewise; with no match, ERROR_INPUT says which factors there are. */
bool dataset_typed_factor(const struct dataset *data, const char *name, size_t *factor, struct error *err);

/* Whether LEVELS matches every term of one of the exclusions. */
bool dataset_excluded(const struct dataset_exclusion *exclusions, size_t count, const uint16_t *levels);
/* Steps LEVELS, from all 0, through every combination, the first factor fastest; false after the last. */
bool dataset_next_levels(const struct dataset *data, uint16_t *levels);
/* How many combinations there are, allowed or not. */
double dataset_combinations(const struct dataset *data);
/* Whether it has every cell that the constraints allow, so that no other design could add one. */
bool dataset_is_full(const struct dataset *data);
/* The number of factors in which LEVELS differs from the baseline. */
size_t dataset_count_changes(const struct dataset *data, const uint16_t *levels);

/* Of the cells that are USABLE, the first that differs from the baseline in the fewest factors; or DATASET_NONE. */
size_t dataset_nearest_to_baseline(const struct dataset *data, const bool *usable);

/* A metric without values, in the direction that KIND implies. */
struct dataset_metric dataset_metric_of(const char *name, struct metric_kind kind);
/* For a direction that someone stated. */
void dataset_set_better(struct dataset_metric *metric, bool lower);
/* Whether METRIC holds a `*` or `?`, and whether NAME matches it; other characters match only themselves. */
bool dataset_is_pattern(const char *metric);
bool dataset_matches(const char *pattern, const char *name);

/* A copy with only the factors KEPT, in that order, and only the rows that match every term of WHERE. Cells that
 * differed only in other factors become one. */
struct dataset *dataset_select(const struct dataset *data, const size_t *kept, size_t kept_count,
                               const struct dataset_term *where, size_t where_count);

#endif
