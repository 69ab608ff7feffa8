/* A gate for CI on two builds that are the levels of one factor, in one run. */
#ifndef EXPERIMENTS_ANALYSIS_GATE_H
#define EXPERIMENTS_ANALYSIS_GATE_H

#include "experiments/analysis/analysis.h"

/* From the best to the worst. */
enum gate_verdict {
    GATE_PROVED,   /* there is no loss beyond the margin */
    GATE_UNPROVED, /* there may be */
    GATE_FAILED,
};
const char *gate_verdict_name(enum gate_verdict verdict);

enum gate_subject {
    GATE_BROKEN_CELL, /* one always fails with the change, and works without it */
    GATE_FAILURES,    /* more trials fail with it */
    GATE_GAIN,
};

/* One question that the gate asked of one change in one part. */
struct gate_check {
    enum gate_verdict verdict;
    enum gate_subject subject;
    const struct analysis *part;
    const struct change *change;
    const struct condition *condition; /* of a gain; NULL for its average */
    const struct number *gain;
};

struct gate {
    enum gate_verdict verdict;
    bool strict;               /* it lets only what is proved through */
    struct gate_check *checks; /* the worst first */
    size_t check_count;
};

/* NAMES are factors, as typed; ERROR_INPUT if one has no effect. */
bool gate_judge(const struct analyses *analyses, const char *const *names, size_t count, struct gate *out,
                struct error *err);
/* ERROR_INPUT if a gain has no interval, so that the gate had nothing to go by. */
bool gate_check_evidence(const struct gate *gate, struct error *err);
/* The worse end of a gain's interval, towards the better: a loss is below 0. */
double gate_worst_case(const struct analysis *part, const struct number *gain);

#endif
