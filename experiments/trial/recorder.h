/* What the steps of a trial share: adding to its record, and running a command in its name. Text is copied. */
#ifndef EXPERIMENTS_TRIAL_RECORDER_H
#define EXPERIMENTS_TRIAL_RECORDER_H

#include "experiments/trial/trial.h"

void trial_add_metric(struct trial *trial, const char *name, double value);
void trial_add_evidence(struct trial *trial, struct store_evidence evidence);
void trial_add_flag(struct trial *trial, const char *name, const char *detail);
/* An empty one is left out. */
void trial_add_artefact(struct trial *trial, const char *name, const void *bytes, size_t length);

/* One of the cell's `deadlines`. */
double trial_deadline_s(const struct trial *trial, const char *name);
/* COMMAND as it runs on a post: in TRIAL_DIR, with the trial's variables. */
struct process_spec trial_spec(const struct trial_post *post, const char *command);
/* ": " and the last lines of a program's OUTPUT, for the end of a message; "" if there are none. */
const char *trial_last_words(const struct trial *trial, const char *output);

#endif
