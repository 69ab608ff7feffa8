/* What the steps of a trial have found so far. Text is copied. */
#ifndef EXPERIMENTS_TRIAL_RECORDER_H
#define EXPERIMENTS_TRIAL_RECORDER_H

#include "experiments/roles/listener.h"
#include "store/rows/trial.h"

struct recorder {
    struct arena *arena; /* the trial's */
    const struct listener *listener;
    struct store_trial trial;
};

void recorder_add_metric(struct recorder *recorder, const char *name, double value);
/* A secondary metric, which replaces an earlier one of its kind but gives way to any other of that name. */
void recorder_add_secondary(struct recorder *recorder, const char *name, double value);
/* One without any value is left out. Its values are not copied. */
void recorder_add_series(struct recorder *recorder, struct store_series series);
void recorder_add_evidence(struct recorder *recorder, struct store_evidence evidence);
void recorder_add_flag(struct recorder *recorder, const char *name, const char *detail);
/* An empty one is left out. */
void recorder_add_artefact(struct recorder *recorder, const char *name, const void *bytes, size_t length);
/* ": " and the last lines of a program's OUTPUT, for the end of a message; "" if there are none. */
const char *recorder_last_words(const struct recorder *recorder, const char *output);

/* Whether the matrix's `metric`, a name or a PATTERN, chooses one of TRIAL's metrics. */
bool recorded_metric_is_main(const struct store_trial *trial, const struct store_metric *metric, const char *pattern);

#endif
