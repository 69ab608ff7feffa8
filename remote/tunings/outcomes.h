/* What each setting came to on a host, over all the cells so far: enough to tell that a factor changes nothing. */
#ifndef REMOTE_TUNINGS_OUTCOMES_H
#define REMOTE_TUNINGS_OUTCOMES_H

#include "remote/tunings/applied.h"

/* `struct outcomes outcomes = {0}` is empty. It grows with the distinct settings, not with the trials. */
struct outcomes {
    struct arena arena;
    struct outcome *items;
    size_t count;
};

/* APPLIED has its proofs. */
void outcomes_add(struct outcomes *outcomes, const struct applied *applied);
/* As tuner_changes_nothing. */
const char *outcomes_changes_nothing(const struct outcomes *outcomes, const struct node *from, const struct node *to,
                                     struct arena *arena);

#endif
