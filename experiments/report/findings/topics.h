/* What a finding can be about. A new one is a row here and a row in docs/json.md. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_TOPICS_H
#define EXPERIMENTS_REPORT_FINDINGS_TOPICS_H

enum finding_kind {
    FINDING_RESULT,  /* what the data show */
    FINDING_ADVICE,  /* what to do */
    FINDING_OPEN,    /* what cannot be told yet, and what would tell */
    FINDING_CAUTION, /* failed cells, flags, the method's limits and the run's notes */
};

/* Its claim to one of the few lines above the tables, from the strongest. */
enum prominence {
    PROMINENCE_HEADLINE,
    PROMINENCE_WARNING, /* it may overturn the headline */
    PROMINENCE_MAIN,
    PROMINENCE_DETAIL,
    PROMINENCE_FOOTNOTE,
};

/* Name, code, kind and prominence, in the order of reading. A flag or a note brings its own code. */
#define TOPICS(X)                                                  \
    X(GATE, "gate", RESULT, HEADLINE)                              \
    X(GATE_REASON, "gate-reason", RESULT, WARNING)                 \
    X(COMMIT, "commit", RESULT, HEADLINE)                          \
    X(STEP, "step", RESULT, HEADLINE)                              \
    X(NO_STEP, "no-step", RESULT, HEADLINE)                        \
    X(ODD_RUN, "odd-run", RESULT, MAIN)                            \
    X(RECOMMENDED, "recommended", ADVICE, HEADLINE)                \
    X(CONFIRMED, "best", RESULT, HEADLINE)                         \
    X(BEYOND_LIMITS, "limits", CAUTION, HEADLINE)                  \
    X(WITHIN_LIMITS, "limits", RESULT, MAIN)                       \
    X(ADDS, "adds", RESULT, MAIN)                                  \
    X(VALUE, "value", RESULT, HEADLINE)                            \
    X(TOTAL, "total", RESULT, HEADLINE)                            \
    X(BEST_ONLY, "best-measured", RESULT, HEADLINE)                \
    X(BEST_MEASURED, "best-measured", RESULT, DETAIL)              \
    X(COMPARED_VALUE, "compared-value", RESULT, MAIN)              \
    X(LEADING_CONDITION, "condition", RESULT, MAIN)                \
    X(SHAPE, "shape", RESULT, MAIN)                                \
    X(HELPS, "helps", RESULT, MAIN)                                \
    X(MOVES, "moves", RESULT, MAIN)                                \
    X(ACROSS_PARTS, "across-analyses", RESULT, MAIN)               \
    X(CONDITION, "condition", RESULT, MAIN)                        \
    X(ACCOUNT, "account", RESULT, MAIN)                            \
    X(CEILING, "ceiling", RESULT, WARNING)                         \
    X(HELD_BACK, "held-back", RESULT, MAIN)                        \
    X(SAVINGS, "savings", RESULT, MAIN)                            \
    X(INTERACTION, "interaction", RESULT, MAIN)                    \
    X(ORDER_MATTERS, "order-matters", RESULT, MAIN)                \
    X(BEST_ORDER, "best-order", ADVICE, MAIN)                      \
    X(MORE_CONDITIONS, "condition", RESULT, DETAIL)                \
    X(BOTTLENECK, "bottleneck", RESULT, DETAIL)                    \
    X(LEVELS, "levels-ranked", RESULT, DETAIL)                     \
    X(HURTS, "hurts", RESULT, DETAIL)                              \
    X(NEEDED, "needed", ADVICE, DETAIL)                            \
    X(EQUIVALENT, "equivalent", RESULT, DETAIL)                    \
    X(FLAT, "shape", RESULT, DETAIL)                               \
    X(NO_ACCOUNT, "account", RESULT, DETAIL)                       \
    X(INDEPENDENT, "independent", RESULT, DETAIL)                  \
    X(EFFECT_MOVED, "effect-moved", RESULT, DETAIL)                \
    X(UNDECIDED, "undecided", OPEN, DETAIL)                        \
    X(ROUNDS_NEEDED, "rounds-needed", OPEN, DETAIL)                \
    X(BUDGET, "budget", OPEN, DETAIL)                              \
    X(NOT_REPEATED, "not-repeated", OPEN, DETAIL)                  \
    X(DESIGN, "design-cannot-tell", OPEN, DETAIL)                  \
    X(NO_TRIALS, "no-trials", CAUTION, HEADLINE)                   \
    X(DIRECTION, "direction-guessed", CAUTION, WARNING)            \
    X(SERIOUS_NOTE, NULL, CAUTION, WARNING)                        \
    X(LEVEL_FAILS, "level-always-fails", CAUTION, WARNING)         \
    X(FAILURES_FOLLOW, "failures-follow-change", CAUTION, WARNING) \
    X(CELL_FAILS, "cell-always-fails", CAUTION, WARNING)           \
    X(FLAG, NULL, CAUTION, WARNING)                                \
    X(FIXED_ORDER, "fixed-order", CAUTION, WARNING)                \
    X(FEW_ROUNDS, "few-rounds", CAUTION, WARNING)                  \
    X(ONE_LAYOUT, "one-layout", CAUTION, WARNING)                  \
    X(LEVELS_UNMEASURED, "levels-unmeasured", CAUTION, WARNING)    \
    X(BASELINE, "baseline-moved", CAUTION, WARNING)                \
    X(STALLS, "rare-stalls", CAUTION, DETAIL)                      \
    X(CONSTRAINTS, "constraints-found", CAUTION, DETAIL)           \
    X(TRIALS_FAILED, "trials-failed", CAUTION, DETAIL)             \
    X(RARE_FLAG, NULL, CAUTION, DETAIL)                            \
    X(REUSED, "reused", CAUTION, DETAIL)                           \
    X(DROPPED, "dropped", CAUTION, DETAIL)                         \
    X(OUTLIER, "outlier", CAUTION, DETAIL)                         \
    X(BIMODAL, "bimodal", CAUTION, DETAIL)                         \
    X(HISTORY, "history", CAUTION, DETAIL)                         \
    X(DRIFT, "drift", CAUTION, FOOTNOTE)                           \
    X(METHOD, "method", CAUTION, FOOTNOTE)                         \
    X(NO_NOISE, "no-noise", CAUTION, FOOTNOTE)                     \
    X(OVERRIDES, "overrides", CAUTION, FOOTNOTE)                   \
    X(RULED_OUT, "ruled-out", CAUTION, FOOTNOTE)                   \
    X(LIMIT, "limit", CAUTION, FOOTNOTE)                           \
    X(PREDICTED, "predicted", CAUTION, FOOTNOTE)                   \
    X(ASSUMED, "assumed", CAUTION, FOOTNOTE)                       \
    X(NOTE, NULL, CAUTION, FOOTNOTE)

#define TOPIC_ENUMERATOR(name, code, kind, prominence) TOPIC_##name,
enum topic {
    TOPICS(TOPIC_ENUMERATOR) TOPIC_COUNT
};

struct topic_row {
    const char *code;
    enum finding_kind kind;
    enum prominence prominence;
};

extern const struct topic_row topic_rows[TOPIC_COUNT];

#endif
