/* A gate's verdict and its reasons, in words. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_GATE_H
#define EXPERIMENTS_REPORT_FINDINGS_GATE_H

#include <jansson.h>

#include "experiments/analysis/comparison.h"
#include "experiments/report/findings/words.h"

struct gate_words {
    enum gate_verdict verdict;
    bool strict;
    bool blind;               /* a gain has no interval, and nothing failed */
    struct word_list reasons; /* one or more clauses, the weightiest first */
};

struct gate_words gate_words_of(struct arena *arena, const struct gate *gate);
struct gate_words gate_words_of_comparison(struct arena *arena, const struct comparison *comparison);
void say_gate(const struct speaker *speaker, struct gate_words words);
json_t *gate_json(struct gate_words words);
/* ERROR_GATE if it does not let the change through. */
bool gate_conclude(struct gate_words words, struct error *err);

/* "the baseline", "the mean of 4 cells". */
const char *compared_value_name(struct arena *arena, const struct compared_part *part, size_t value);

#endif
