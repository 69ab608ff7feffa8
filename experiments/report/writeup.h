/* What every table, chart and report is made from, and the wording that they share. */
#ifndef EXPERIMENTS_REPORT_WRITEUP_H
#define EXPERIMENTS_REPORT_WRITEUP_H

#include "experiments/analysis/analysis.h"
#include "experiments/record/record.h"
#include "experiments/report/table.h"

/* For a reader to paste into a shell. Any may be NULL. */
struct writeup_commands {
    const char *source;    /* the words that name this source and its analysis, such as "3 --metric p99_us" */
    const char *again;     /* writes the same again, from the same trials */
    const char *measure;   /* made the trials */
    bool profiles_ladder;  /* and with them profiles of the baseline and each rung */
    const char *profile;   /* adds profiles to that run, once it is given cells */
    const char *of_latest; /* writes the same of the run that `measure` has just made */
};

struct writeup {
    struct arena *arena;
    const struct analyses *analyses;
    const struct record *record;
    const struct table_format *format; /* that tables will be written in; NULL for people */
    struct writeup_commands commands;
    bool traceable; /* rows and marks say which cells they rest on, for page/tracer.js */
    /* As typed after the flags of those names. */
    const char *const *orders; /* "a,b,c", or declared, best or worst */
    size_t order_count;
    const char *const *cells; /* "a=on,b=off" */
    size_t cell_count;
    const char *pair;   /* "a,b", or NULL */
    const char *x, *by; /* factors, or NULL */
};

bool writeup_for_programs(const struct writeup *writeup);

struct named_order {
    const char *name; /* "declared", "best", "best that works", "worst", or the order as typed */
    const struct ladder *ladder;
    bool typed;
};

struct named_orders {
    struct named_order *items;
    size_t count;
};

/* The write-up's own orders, or else the declared one. WITH_EXTREMES puts the declared, best and worst first. */
bool writeup_orders(const struct writeup *writeup, const struct analysis *part, bool with_extremes,
                    struct named_orders *out, struct error *err);
/* The write-up's own pair, or else the clearest interaction. ERROR_INPUT if there is none. */
bool writeup_pair(const struct writeup *writeup, const struct analysis *part, const struct pair **out,
                  struct error *err);
/* PART's pairs: those that interact unexplained, those that are explained, then the rest; each the largest first. */
const struct pair **writeup_ranked_pairs(struct arena *arena, const struct analysis *part);

/* A gain as write-ups show it: in percent on the log scale, and in the metric's units on the linear. */
struct interval writeup_gain(const struct analysis *part, const struct number *gain);
struct digits writeup_digits(const struct analysis *part, struct interval gain);
/* "+25%†", and the same with " (+22 to +28)". */
const char *writeup_gain_text(struct arena *arena, const struct analysis *part, const struct number *gain);
const char *writeup_gain_full(struct arena *arena, const struct analysis *part, const struct number *gain);
/* The mean gain in hand while an order's work is under way. */
struct digits writeup_score(const struct analysis *part, const struct ladder *ladder);
struct interval writeup_amount(struct amount amount);
/* "224,000†" */
const char *writeup_amount_text(struct arena *arena, struct amount amount);
/* "3.2 µs" */
const char *writeup_seconds(struct arena *arena, double seconds);
/* One of the times of PART's explanation: in seconds, or as a share of the baseline's. */
const char *writeup_time(struct arena *arena, const struct analysis *part, double time);
/* " per request" or " per operation" for a rate; else "". */
const char *writeup_per_work(struct arena *arena, const struct analysis *part);
/* Good or bad only where the interval lies on one side of 0, and a verdict, if there is one, agrees. */
enum table_tone writeup_tone(const struct analysis *part, const struct number *gain);

/* "connections=64", or "" if there is no context factor. */
const char *writeup_context(const struct writeup *writeup, const struct analysis *part);
/* TITLE, followed by the context if there is one. */
const char *writeup_title(const struct writeup *writeup, const struct analysis *part, const char *title);
/* Where the only factor has many levels, they stand without its name: a change's heading is then its level, and
 * the lone baseline, which is otherwise NULL, is the baseline's. */
const char *writeup_change_heading(const struct analysis *part, size_t change);
const char *writeup_lone_baseline(const struct analysis *part);
/* Of the table and the map of many metrics. */
const char *writeup_metrics_title(struct arena *arena, const struct analysis *part);
/* "95%" */
const char *writeup_confidence(struct arena *arena, const struct analysis *part);
/* "95% intervals from 40 trials in 5 rounds", or that there are none. */
const char *writeup_sample(struct arena *arena, const struct analysis *part);
/* "higher", "lower" or "neither", and "higher is better". */
const char *writeup_better(const struct analysis *part);
const char *writeup_direction(const struct analysis *part);
/* Indexes of the changes that a picture has room for: of a factor with many numbers, beside others, only the best. */
const size_t *writeup_shown_changes(struct arena *arena, const struct analysis *part, size_t *count);

#endif
