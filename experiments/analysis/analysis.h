/* Numbers out of a data set; docs/method.md states the method. Everything lives in the data set's arena.
 *
 * A set of factors is a bit mask, with bit 0 for the first of `data->factors`. It stands for the cell that has those
 * factors at their targets and the others at their baselines. */
#ifndef EXPERIMENTS_ANALYSIS_ANALYSIS_H
#define EXPERIMENTS_ANALYSIS_ANALYSIS_H

#include "experiments/analysis/dataset.h"
#include "experiments/analysis/number.h"
#include "experiments/analysis/numeric.h"
#include "experiments/model/model.h"

enum {
    ANALYSIS_MAX_FACTORS = 16,   /* above it there is no best order, and only the pairs among so many */
    ANALYSIS_MAX_CHANGES = 2048, /* above it there is no analysis */
    ANALYSIS_MAX_PAIRS = 2016,   /* above it only the factors' targets are paired */
    ANALYSIS_FEW_NUMBERS = 8,    /* a factor with more is told as a curve, and not level by level */
};

/* How the standard errors were found. */
enum method {
    METHOD_BY_ROUND,
    METHOD_RESIDUALS,
    METHOD_WELCH,
    METHOD_POOLED,
    METHOD_LENTH,
    METHOD_MODEL,
    METHOD_NONE,
};
const char *method_name(enum method method);

/* A value in the metric's own units, with its interval. */
struct amount {
    enum tier tier;
    double value, lo, hi;
};

/* What was seen in one of `data->cells`. */
struct cell_summary {
    size_t trials, failed;       /* trials counts the valid ones; a cell always failed if it has only failed ones */
    bool used;                   /* false if it has no valid trial, or was seen in only one of the rounds */
    struct amount mean;          /* geometric on the log scale, and corrected for drift; unknown unless used */
    double median, min, max, sd; /* of its valid trials */
    const char *bottleneck;      /* that most of them had, or NULL */
};

/* A factor at any of some levels. */
struct level_set {
    size_t factor;
    const uint16_t *levels;
    size_t count;
};

bool level_set_has(struct level_set set, size_t level);

/* A comparison is two measured cells that differ in one change alone. A change's comparisons form a tree of
 * conditions: the root has them all, and a condition is split in two where the change pays differently. */
struct condition {
    struct condition *parent, *sides[2]; /* NULL for the root, and for a leaf */
    struct level_set *when;              /* all that holds here, by factor; empty for the root */
    size_t when_count;
    size_t comparisons; /* 0 where they were too few, and the model stood in */
    struct number gain; /* their mean */
    double p;           /* the gain's own or, without repeats, from how well the comparisons agree; or NAN */
    bool sure;          /* of a leaf: its gain is clear of 0, though there are many leaves */
};

/* How a change's gain depends on the other factors. */
struct conditions {
    const struct condition *root; /* NULL if the change has no comparison */
    struct condition **leaves;
    size_t leaf_count;
    /* With several leaves: the condition that differs most from the rest, and the mean gain in that rest. */
    const struct condition *main;
    struct number otherwise;
    const struct condition *largest_otherwise; /* of the leaves in the rest */
    bool little_otherwise;                     /* its gain is within the margin, or a fifth of the main one's at most */
    uint64_t group;                            /* three or more factors that act together in `main`; else 0 */
    double saving_s; /* the time that it saves in every comparison alike, if that explains the leaves; else NAN */
};

/* A level other than the baseline. */
struct change {
    const char *name;  /* "o3", or "backend=uring" where the factor has more than two levels */
    const char *title; /* for people: also "mitigations=off", where the level is not "on" or the like */
    size_t factor, level;
    struct number effect;
    struct conditions conditions;
    /* Where the constraints never let it be made alone: the levels that come with it, in comparisons too. */
    struct dataset_term *companions;
    size_t companion_count;
    bool repeats_earlier; /* it and an earlier change are each other's companions */

    bool always_fails;
    size_t failed, tried, failed_without, tried_without; /* trials at its level, and at its factor's baseline */
    bool failures_follow;                                /* those two rates differ by more than chance */
    bool failures_lopsided; /* in cells that sometimes work, they differ enough to look further */
    double p_fails_more;    /* the chance that it would fail so much more there, if it made no difference */
    bool unreliable;        /* and it fails more, even in cells that sometimes work */
};

/* Enough for their mean to say something, even where no cell was repeated. */
bool change_has_many_comparisons(const struct change *change);

/* Why changes interact: the simplest rule that gives the cells from one number for each change. */
enum account {
    ACCOUNT_UNKNOWN, /* the trials cannot tell */
    ACCOUNT_MULTIPLIES,
    ACCOUNT_TIME_ADDS,
    ACCOUNT_UNITS_ADD,
    ACCOUNT_CEILING, /* gains multiply up to a limit */
    ACCOUNT_NONE,
};
/* As JSON spells it; NULL for ACCOUNT_UNKNOWN. */
const char *account_name(enum account account);

struct explanation {
    enum account account;
    size_t exceptions; /* pairs that go beyond it */
    /* Under time-adds: the baseline's time for a unit of work, and what each change saves of it. They are seconds if
     * the metric's unit is known, and else shares of the baseline's time. */
    bool in_seconds;
    double baseline_time, *savings;
    /* Under ceiling: its height in the metric's units, and how many cells reach it. */
    double ceiling;
    size_t cells_at_ceiling;
};

struct pair {
    const char *name; /* "o3:reno" */
    const struct change *a, *b;
    struct number interaction;
    /* Gains over having neither, averaged over the other factors. Expected is what the two alone predict. */
    struct number a_alone, b_alone, expected, observed;
    bool by_construction; /* one overrides a setting of the other */
    bool ruled_out;       /* the constraints forbid one of its four combinations */
    bool in_group;        /* it is only an average of three or more changes that act together */

    enum account explained_by; /* ACCOUNT_UNKNOWN if nothing explains it */
};

uint64_t pair_factors(const struct pair *pair);

/* What one factor is worth at its target. */
struct credit {
    const struct change *target;
    uint64_t before_first, before_last; /* the sets to which `first` and `last` add it; if equal, gap says nothing */
    struct number first, last, gap, step, shapley;
    double share; /* of the total */
    /* Its least and greatest gain at any place in any order, as percentages, and the sets that then precede it. */
    double least_pct, most_pct;
    uint64_t before_least, before_most;
};

struct ladder_step {
    size_t factor;
    struct amount value;      /* after this step */
    struct number gain;       /* over the step before */
    struct number cumulative; /* over the baseline */
    bool firm;                /* this step is surely better before the next than after it; false for the last */
    bool fails;               /* the cell that it reaches always failed */
    bool ruled_out;           /* the constraints forbid that cell, so the step has no numbers */
};

/* An order, priced. */
struct ladder {
    struct ladder_step *steps;
    size_t step_count;
    enum tier tier;          /* the weakest of its steps' */
    double score, score_pct; /* the mean gain in hand while the work is under way */
};

struct smallest_set {
    uint64_t set;
    double reach; /* its share of the total gain */
    bool fails;   /* its cell always failed */
};

/* A cell, and what it gives. */
struct priced_cell {
    const uint16_t *levels;
    struct amount value;
    struct number gain; /* over the reference cell */
};

struct recommendation {
    struct priced_cell cell;    /* its interval allows for levels that were picked as the best of several */
    uint64_t changed, needed;   /* the factors that it changes; and those of them that are there for another's sake */
    const struct ladder *order; /* the best one for those changes, or NULL */
    const struct priced_cell *surely_better; /* a measured cell that beats it by more than the margin, or NULL */
    struct number *adds; /* for each factor that it changes: its gain over the same cell without that */
};

enum shape_kind {
    SHAPE_UNCLEAR,
    SHAPE_FLAT,    /* no value differs from the best by more than the margin */
    SHAPE_SLOPE,   /* it is best at one end */
    SHAPE_PLATEAU, /* it is as good over a stretch that reaches one end */
    SHAPE_PEAK,    /* it is worse at both ends */
};
const char *shape_name(enum shape_kind kind);

/* How the metric goes with a factor whose levels are numbers, averaged over the other factors. */
struct factor_shape {
    size_t factor;
    enum shape_kind kind;
    size_t best, from, to; /* levels: those from `from` up to `to` are within the margin of the best */
    size_t ends[2];        /* the least and the greatest level that have a result */
    struct number over[2]; /* the best's gain over each of them */
    bool falls[2];         /* that gain is beyond the margin, and not chance */
};

/* The trials that were taken over from an earlier run. */
struct reuse {
    size_t trials, cells;
    size_t measured_again; /* of those cells */
    struct number shift;   /* of those, from then to now; it is taken out */
};

/* The trials that carry one of the data set's flags. */
struct flagged {
    const char *name;
    size_t trials;
    size_t *cells;                   /* that have such a trial, those with the greatest share first */
    size_t cell_count, mostly_count; /* in the first `mostly_count`, a third of the trials or more are flagged */
    bool *doubted;                   /* for each change: whether its gain rests on one of those */
    bool doubts_recommendation;
};

/* A change's comparisons that go from one bottleneck to another, or stay at one. */
struct bottleneck_gain {
    const struct change *change;
    const char *before, *after;
    size_t comparisons;
    struct number gain; /* their mean */
};

/* Where the metric moves, in a factor whose levels are commits. */
struct commit_step {
    size_t factor, level, level_before; /* between those two, no level has a result */
    struct number gain;                 /* of the commits from here to the next step, over those since the last */
};

/* They never change a number. */
struct analysis_flags {
    bool rounds_ignored, dropped, drift, outlier, bimodal;
    size_t dropped_rounds, dropped_cells;
    size_t outlier_row, outlier_count; /* the worst one, in `data->rows` */
    size_t *stalls, stall_count;       /* the rows that the model of a chosen design took for accidents */
    size_t bimodal_cell;
    bool exact;                       /* there are intervals, and the trials show no noise at all */
    bool few_rounds;                  /* so few that an interval may be very wide or, by chance, too narrow */
    bool shared_boots, boots_unknown; /* why such rounds were not helped by the residuals */
    bool fixed_order;                 /* a file has its cells in the same order in every round */
};

/* One metric, at one level of each context factor. */
struct analysis {
    const struct dataset *data; /* without context factors and those with one level; only this part's rows */
    const struct dataset_metric *metric;
    bool geometric_mean;                /* of the metrics that the pattern matched */
    const struct dataset_term *context; /* in the factors of the whole data set */
    size_t context_count;
    const char *label; /* what tells it from the other parts: "GET.rps, connections=64"; "" if there are none */

    const struct level_order *level_orders; /* for each factor */

    bool linear;
    double sign;   /* +1 if higher is better, else -1 */
    double alpha;  /* as used: a third of the setting under `rounds: auto` */
    double margin; /* on the analysis scale; NAN if that is linear and the baseline is 0 or unknown */
    enum method method;
    size_t trials, failed, cells, rounds;
    struct cell_summary *summaries; /* one for each of `data->cells` */
    struct analysis_flags flags;

    struct flagged *flagged;
    size_t flagged_count;
    struct bottleneck_gain *bottleneck_gains; /* by change; only between cells that have a bottleneck */
    size_t bottleneck_gain_count;
    struct dataset_term *failing_levels; /* every trial with one of these failed, so they are set aside */
    size_t failing_level_count;

    struct amount baseline, all_on;
    /* The baseline cell or, if that has no result, the nearest that has. `levels` is NULL if no cell has. */
    struct priced_cell reference;
    bool reference_is_baseline;
    struct number total;

    struct change *changes; /* by factor, then by level; numbers in their order */
    size_t change_count;
    struct pair *pairs;
    size_t pair_count;
    bool pairs_omitted;          /* some are, because of either limit */
    struct factor_shape *shapes; /* of the factors whose levels are numbers */
    size_t shape_count;
    struct credit *credits; /* one for each factor */

    enum tier order_tier;          /* also covers the smallest set */
    bool no_order;                 /* the constraints leave no complete order */
    const struct ladder *declared; /* never NULL; a factor waits for those that it requires */
    /* NULL where there is none. The `working` ones are there only if the plain one meets a cell that always failed. */
    const struct ladder *best, *worst, *best_working;
    const struct smallest_set *smallest, *smallest_working;

    struct commit_step *commit_steps;
    size_t commit_step_count;
    struct explanation explanation;
    const struct recommendation *recommended; /* NULL if the trials cannot tell a gain from noise */
    const struct priced_cell *best_measured;  /* the top one, by luck or not; NULL if no cell has a result */
    /* A search's choice, from the trials that confirm it alone; else NULL. */
    const struct priced_cell *confirmed;
    size_t confirming_pairs;
    bool beyond_limits; /* no cell is known to keep them */
    struct reuse reuse;

    struct engine *engine; /* private */
};

/* Every part of a data set. Verdicts are corrected over all of them together. */
struct analyses {
    const struct dataset *data; /* with the constraints that were found, and the baselines that were taken */
    /* By metric, the geometric mean first if there is one, then by context: baselines first, and last those in which
     * nothing worked. parts[0] is the one to show where there is room for one only. */
    struct analysis *parts;
    size_t part_count;
    size_t metric_count, context_count; /* their product is part_count */
    const struct gate *gate;            /* for the findings to open with; analyses_run leaves it NULL */
    bool constraints_found;             /* `data->exclusions` were not stated, but found in the cells */
    uint64_t baselines_moved;           /* factors of `data`, since the baseline cell cannot exist or cannot work */
};

/* Fails with ERROR_INPUT if a value does not suit the scale. With no valid trial, every number is unknown. */
bool analyses_run(const struct dataset *data, struct analyses *out, struct error *err);

/* The rounds that were used or, without rounds, the trials that a cell has on average. */
size_t analysis_repeats(const struct analysis *analysis);

/* Whether the factor is three commits or more, of which the findings name the steps. */
bool analysis_sweeps_commits(const struct analysis *analysis, size_t factor);
/* Whether it has more than ANALYSIS_FEW_NUMBERS levels that are numbers. */
bool analysis_has_many_numbers(const struct analysis *analysis, size_t factor);
/* Of changes of different factors, analysed or not. */
size_t analysis_possible_pairs(const struct analysis *analysis);
/* Whether its cells are single trials here and there, which only the model can compare. */
bool analysis_is_scattered(const struct analysis *analysis);
/* NULL if no number needed it. */
const struct model *analysis_model(const struct analysis *analysis);
/* The mean of a limit's metric in a cell, or NAN if no trial of it has one. */
double analysis_limited(const struct analysis *analysis, const uint16_t *levels, size_t limit);
/* Whether one rule explains the cells. */
bool analysis_has_account(const struct analysis *analysis);
/* Whether the change's main condition says something that the account does not. */
bool analysis_tells_condition(const struct analysis *analysis, const struct change *change);

/* The set of all factors, but those that cannot be changed without a level that always fails. */
uint64_t analysis_all(const struct analysis *analysis);
/* The set's cell: LEVELS receives one for each factor. */
void analysis_levels(const struct analysis *analysis, uint64_t set, uint16_t *levels);
/* Whether the constraints allow the set, and whether its cell always failed. */
bool analysis_allows(const struct analysis *analysis, uint64_t set);
bool analysis_fails(const struct analysis *analysis, uint64_t set);
/* Whether one of `data->cells` always failed; false for DATASET_NONE. */
bool analysis_cell_fails(const struct analysis *analysis, size_t cell);
/* The value of any set, and the gain from one set to another. Where a cell was not run, each call walks all that
 * were; analysis_quick_gain does not. */
struct amount analysis_value(const struct analysis *analysis, uint64_t set);
struct number analysis_gain(const struct analysis *analysis, uint64_t from, uint64_t to);
/* The `est` of the gain from the baseline to SET, and its tier. */
double analysis_quick_gain(const struct analysis *analysis, uint64_t set, enum tier *tier);
/* The gain of one of `data->cells` over the baseline cell. */
struct number analysis_cell_gain(const struct analysis *analysis, size_t cell);
/* The gain from any cell to another, each given by its levels. */
struct number analysis_levels_gain(const struct analysis *analysis, const uint16_t *from, const uint16_t *to);
/* NUMBER with an interval that allows for its having been picked as the best of CHOICES. */
struct number analysis_picked(const struct analysis *analysis, struct number number, double choices);
/* Whether a condition's gain is beyond the margin, and not by chance. */
bool analysis_matters(const struct analysis *analysis, const struct condition *condition);
/* The change that takes FACTOR to LEVEL, which is not its baseline. */
const struct change *analysis_change(const struct analysis *analysis, size_t factor, size_t level);
/* A difference on the analysis scale as a percentage. */
double analysis_pct(const struct analysis *analysis, double difference);
/* Prices the distinct factors of SEQUENCE, in that order. */
const struct ladder *analysis_ladder(const struct analysis *analysis, const size_t *sequence, size_t count);
/* Whether any of its steps reaches a cell that always failed. */
bool ladder_fails(const struct ladder *ladder);
/* Reads "a,b,c". Factors that it leaves out follow in declared order. ERROR_INPUT for an unknown or repeated name,
 * or an order that the constraints forbid. */
bool analysis_parse_order(const struct analysis *analysis, const char *text, const struct ladder **out,
                          struct error *err);

#endif
