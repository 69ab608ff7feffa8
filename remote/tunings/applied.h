/* One kind as it stands on one host: its recipe, what the host has reported of each setting, and the verdicts. */
#ifndef REMOTE_TUNINGS_APPLIED_H
#define REMOTE_TUNINGS_APPLIED_H

#include "remote/tunings/kind.h"
#include "remote/tunings/tuning.h"

/* A line or more of the host's output, as tuner.sh describes it. */
struct readback {
    const char *tag, *setting, *item, *value;
};

struct readbacks {
    struct readback *items;
    size_t count;
};

struct readbacks readbacks_parse(struct arena *arena, const char *output);

/* `struct applied applied = {0}` is a kind of which nothing is set. */
struct applied {
    struct arena arena;
    const char *identity; /* equal for equal nodes; the nodes themselves may be gone */
    struct recipe recipe;
    struct proof *proofs; /* one for each setting, once it was read back */
    bool stale;           /* the host may not be as the recipe says, so it must be undone and applied anew */
};

/* What the first reading back found. */
struct proof {
    struct readbacks old, now; /* digested */
    struct tuning_evidence evidence;
    const char *inert; /* why, for TUNING_NO_EFFECT */
    bool unchanged;    /* it reads as it did before */
    bool matches;      /* it reads as wanted, whatever else is wrong */
};

/* NODE has passed tuning_check. CPUS are the host's. APPLIED must stay in place. */
void applied_init(struct applied *applied, const struct tuning_kind *kind, const struct node *node, const char *cpus);
void applied_release(struct applied *applied);
/* Or NULL. */
const struct setting *applied_find(const struct applied *applied, const char *name);

/* Fills the proofs from the readbacks of the script that applied the recipe and read it back. */
void applied_prove(struct applied *applied, const struct readbacks *readbacks);
/* The evidence for setting INDEX in a later reading. Its text lives in ARENA or in APPLIED. */
struct tuning_evidence applied_recheck(const struct applied *applied, size_t index, const struct readbacks *readbacks,
                                       struct arena *arena);
/* What SETTING read as after its undo, or NULL if it was not read. */
const char *applied_undone_value(const struct setting *setting, const struct readbacks *readbacks, struct arena *arena);
/* Fails if a setting was read after its undo and is not as it was found. */
bool applied_check_undone(const struct applied *applied, const struct readbacks *readbacks, struct error *err);

#endif
