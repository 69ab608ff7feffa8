/* The pieces from which sentences are made. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_WORDS_H
#define EXPERIMENTS_REPORT_FINDINGS_WORDS_H

#include "base/word_list.h"
#include "experiments/report/findings/findings.h"
#include "experiments/report/writeup.h"

/* What earlier sentences have covered, so that a change has one figure and an interaction one mention. */
struct told {
    bool topics[TOPIC_COUNT];
    bool *changes;
    uint64_t *sets; /* of factors that act together */
    size_t set_count;
};

/* Who speaks of which part, and at what length. */
struct speaker {
    struct arena *arena;
    struct findings *findings;
    const struct analysis *part;
    const char *label; /* goes before each sentence, unless NULL */
    size_t most;       /* sentences of one sort, before the rest are only counted */
    struct told *told;
};

struct speaker speaker_of(struct arena *arena, struct findings *findings, const struct analysis *part,
                          const char *label, size_t most);
void say(const struct speaker *speaker, enum topic topic, const char *format, ...) PRINTF_LIKE(3);
/* For a topic without a code of its own. */
void say_coded(const struct speaker *speaker, enum topic topic, const char *code, const char *text);
void say_note(const struct speaker *speaker, const struct dataset_note *note);
bool said_already(const struct speaker *speaker, enum topic topic);
/* In the order of their topics, and within one in the order in which they were said. */
struct findings findings_sorted(struct arena *arena, struct findings findings);

/* Whether an earlier sentence gave the change's figure. If none did, the caller's is taken to. */
bool told_before(const struct speaker *speaker, const struct change *change);
/* Whether an earlier sentence said that all of the factors in SET act together. */
bool told_together(const struct speaker *speaker, uint64_t set);

/* The sorts of sentence, a file each. The earlier have the first claim to a change's figure. */
void say_commit_steps(const struct speaker *speaker);
void say_advice(const struct speaker *speaker);
void say_shapes(const struct speaker *speaker);
void say_conditions(const struct speaker *speaker);
void say_account(const struct speaker *speaker);
void say_bottlenecks(const struct speaker *speaker);
void say_results(const struct speaker *speaker);
void say_interactions(const struct speaker *speaker);
void say_open_questions(const struct speaker *speaker);
void say_failures(const struct speaker *speaker);
void say_cautions(const struct speaker *speaker);
/* Parts of those, which other sentences and screens use too. */
bool shape_is_told(const struct analysis *part, size_t factor);
/* Whether it is a commit of a sweep, or one of many numbers: nothing is said of those one by one. */
bool is_one_of_many(const struct analysis *part, const struct change *change);
void say_order_dependence(const struct speaker *speaker);
void say_best_order(const struct speaker *speaker);
void say_unknown_gaps(const struct speaker *speaker);
void say_held_back(const struct speaker *speaker);
void say_flagged(const struct speaker *speaker);
void say_method(const struct speaker *speaker);
void say_direction(const struct speaker *speaker);

/* Gains are percentages on the log scale, and in the metric's unit on the linear. */
/* "+25%", or "89 times". */
const char *words_gain(const struct speaker *speaker, const struct number *number);
/* "+25% (+22 to +28)", with words_mark. */
const char *words_estimate(const struct speaker *speaker, const struct number *number);
/* words_gain with words_mark. */
const char *words_marked(const struct speaker *speaker, const struct number *number);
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
/* "three", "12". */
const char *words_number(struct arena *arena, size_t count);
/* The changes of a set: "o3 and reno". */
const char *words_set(const struct speaker *speaker, uint64_t set);
/* A cell by what differs from the baseline: "o3 + reno", or "the baseline". */
const char *words_levels(const struct speaker *speaker, const uint16_t *levels);
const char *words_cell(const struct speaker *speaker, size_t cell);
/* A change, with those that can only be made with it. */
const char *words_change(const struct speaker *speaker, const struct change *change);
/* "rps", or "the geometric mean". */
const char *words_metric(const struct speaker *speaker);
/* " on average" where there are more factors than the COUNT that a number is about; else "". */
const char *words_average(const struct speaker *speaker, size_t count);
/* Whether neither change does harm without the other. Only then do they "reinforce each other" or "overlap", and else
 * they just "interact". */
bool words_harmless(const struct speaker *speaker, const struct pair *pair);
const char *words_interaction(const struct speaker *speaker, const struct pair *pair);
/* "a gives +25% first and +40% last" */
const char *words_first_and_last(const struct speaker *speaker, const struct credit *credit);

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
#define INTERACTING (VERDICTS(VERDICT_SYNERGY) | VERDICTS(VERDICT_OVERLAP))
struct ranking rank_effects(const struct speaker *speaker, unsigned verdicts);
struct ranking rank_pairs(const struct speaker *speaker, unsigned verdicts);
struct ranking rank_gaps(const struct speaker *speaker, unsigned verdicts);
/* Of the changes that surely help, each factor's best, the greatest first. */
struct ranking rank_helpers(const struct speaker *speaker);
/* Whether CHANGE is the first of those, and clearly ahead of the second. */
bool rank_leads(const struct speaker *speaker, const struct change *change);
void ranking_sort(struct ranking *ranking);

#endif
