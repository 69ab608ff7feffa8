/* The pieces from which sentences are made. Private to this folder. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_WORDS_H
#define EXPERIMENTS_REPORT_FINDINGS_WORDS_H

#include "experiments/report/findings/findings.h"
#include "experiments/report/writeup.h"

/* Who speaks of which part, and at what length. */
struct speaker {
    struct arena *arena;
    struct findings *findings;
    const struct analysis *part;
    const char *label; /* goes before each sentence, unless NULL */
    size_t most;       /* sentences of one sort, before the rest are only counted */
};

void say(const struct speaker *speaker, enum finding_kind kind, const char *format, ...) PRINTF_LIKE(3);

/* The sorts of sentence, a file each. */
void say_results(const struct speaker *speaker);
void say_advice(const struct speaker *speaker);
void say_open_questions(const struct speaker *speaker);
void say_cautions(const struct speaker *speaker);
/* Parts of those, which other screens use too. */
void say_order_dependence(const struct speaker *speaker);
void say_best_order(const struct speaker *speaker);
void say_unknown_gaps(const struct speaker *speaker);
void say_failures(const struct speaker *speaker);
void say_method(const struct speaker *speaker);

/* Gains are percentages on the log scale, and in the metric's unit on the linear. */
/* "+25%" */
const char *words_gain(const struct speaker *speaker, const struct number *number);
/* "+25% (+22 to +28)", with words_mark. */
const char *words_estimate(const struct speaker *speaker, const struct number *number);
/* The same with no signs and no mark, for a sentence that gives the direction in words. */
const char *words_size(const struct speaker *speaker, const struct number *number);
/* "-3% to +9%" */
const char *words_range(const struct speaker *speaker, const struct number *number);
/* "224,000", with words_mark. */
const char *words_amount(const struct speaker *speaker, struct amount amount);
/* " [predicted]", " [assumed]" or "". */
const char *words_mark(enum tier tier);
/* "5%", or "5% of the baseline". */
const char *words_margin(const struct speaker *speaker);
/* "rps, higher is better", and "log scale, 95% intervals, 5% margin". */
const char *words_metrics(struct arena *arena, const struct dataset *data);
const char *words_settings(struct arena *arena, const struct analysis *part);
/* "1 round", "1,200 trials". */
const char *words_count(struct arena *arena, size_t count, const char *noun);
/* The changes of a set: "o3 and reno". */
const char *words_set(const struct speaker *speaker, uint64_t set);
/* A cell by what differs from the baseline: "o3 + reno", or "the baseline". */
const char *words_cell(const struct speaker *speaker, size_t cell);

struct word_list {
    const char **items;
    size_t count;
};
void words_add(struct arena *arena, struct word_list *list, const char *format, ...) PRINTF_LIKE(3);
/* "a, b and c"; past MOST items, "a, b and 5 more". */
const char *words_join(struct arena *arena, struct word_list list, size_t most);

/* A number and what it is of, to be ranked by size. */
struct ranked {
    const struct number *number;
    size_t index; /* in the part's changes, pairs or credits */
};

struct ranking {
    struct ranked *items;
    size_t count;
};

/* The numbers whose verdict is in VERDICTS, the largest first. Pairs that the constraints rule out, and gaps of
 * factors that have only one place, are left out. */
#define VERDICTS(verdict) (1U << (verdict))
struct ranking rank_effects(const struct speaker *speaker, unsigned verdicts);
struct ranking rank_pairs(const struct speaker *speaker, unsigned verdicts);
struct ranking rank_gaps(const struct speaker *speaker, unsigned verdicts);
void ranking_sort(struct ranking *ranking);

#endif
