/* The sections `files` and `files_client`: keeping a post's FILES_DIR as the cell wants it. */
#ifndef EXPERIMENTS_BED_FILES_H
#define EXPERIMENTS_BED_FILES_H

#include "experiments/trial/trial.h"

/* The row of one file, and the check of the mapping that names them. */
extern const struct schema placement_row;
void placement_check_names(const struct node *files, struct problems *problems);
/* Checks a resolved cell: each file has one origin, and `expand` names only variables that will exist. */
void placement_check(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                     struct problems *problems);

/* Remembers what was placed, so that a trial sends only what differs. */
struct placement *placement_open(void);
/* The folder is new, so the next trial sends everything. */
void placement_forget(struct placement *placement);
void placement_close(struct placement *placement);
bool placement_apply(struct station *station, const struct trial_post *post, const struct node *files,
                     struct error *err);
/* Notes what the levels' local files hold now, since a trial may first need one hours later. */
bool placement_pin(struct station *station, struct error *err);

#endif
