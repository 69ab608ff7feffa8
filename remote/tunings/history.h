/* What each setting came to on a host, over all the cells so far: enough to tell that a factor changes nothing. */
#ifndef REMOTE_TUNINGS_HISTORY_H
#define REMOTE_TUNINGS_HISTORY_H

#include "remote/tunings/applied.h"

/* `struct history history = {0}` is empty. It grows with the distinct settings, not with the trials. */
struct history {
    struct arena arena;
    struct outcome *outcomes;
    size_t count;
};

/* APPLIED has its proofs. */
void history_add(struct history *history, const struct applied *applied);
/* As tuner_changes_nothing. */
const char *history_changes_nothing(const struct history *history, const struct node *from, const struct node *to,
                                    struct arena *arena);

#endif
