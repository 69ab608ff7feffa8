/* What the tuner's files share: tuner.c, step.c, move.c, read.c and boot.c. */
#ifndef REMOTE_TUNINGS_TUNER_H
#define REMOTE_TUNINGS_TUNER_H

#include "remote/host/journal_scripts.h"
#include "remote/tunings/outcomes.h"

enum {
    TUNER_TIMEOUT_S = 300,               /* systemd gives a service 90 s to start or stop */
    TUNER_OUTPUT_CAP = 16 * 1024 * 1024, /* rule sets are read back whole */
};

struct tuner {
    struct arena arena;
    struct journal *journal;
    struct host *host;
    double boot_timeout_s;
    struct applied *kinds[TUNING_KIND_COUNT]; /* never NULL */
    struct outcomes outcomes;
    /* Hashes of the risky settings after which a new login has worked on this boot. */
    uint64_t *confirmed;
    size_t confirmed_count;

    const char *own_cmdline; /* of the boot that the host was found on; NULL until it is needed */
    const char *boot_key;    /* of the boot that it is on */
    bool on_our_boot;
    bool has_boot_entries;
};

/* One host's part in a step that several take at once. */
struct tuner_step {
    struct tuner *tuner;
    const struct node *tune;
    const char *boot_problem; /* why the host could not be given the tune's kernel arguments, or NULL */
    struct move *move;        /* move.c's */
    struct host_call call;    /* with no script if this host has nothing to do */
};

/* Gives the host's shells the functions that TUNE's recipes call. */
void tuner_load_libraries(struct host *host, const struct node *tune);
/* Gives each machine among TUNERS one step, with its tune. TUNES may be NULL. Fails if a machine is asked for two
 * different things, or for what its traits forbid. */
bool tuner_steps_make(struct tuner *const *tuners, const struct node *const *tunes, size_t *count, struct arena *arena,
                      struct tuner_step **steps, struct error *err);
/* Sets the step's script: BODY, as root, as one change that the journal's replay waits for. */
void tuner_step_set(struct tuner_step *step, const char *what, const char *body, struct arena *arena);
/* Runs the scripts at once. Any exit status is success. ON_DONE, unless NULL, hears of each as soon as it ends. */
bool tuner_steps_run(struct tuner_step *steps, size_t count, void (*on_done)(struct tuner_step *step),
                     struct arena *arena, struct error *err);
void tuner_steps_release(struct tuner_step *steps, size_t count);

/* Brings the hosts to their steps' tunes, on the boots that they are on. */
bool tuner_apply(struct tuner_step *steps, size_t count, const struct tuning_listener *listener, struct error *err);
/* Undoes all but the boot. */
bool tuner_undo(const struct tuner_step *steps, size_t count, struct error *err);
/* Makes every risky setting be confirmed anew. */
static inline void tuner_forget_confirmed(struct tuner *tuner)
{
    tuner->confirmed_count = 0;
}
/* For a host that has restored itself. */
void tuner_forget(struct tuner *tuner);

/* As tuner_boot. */
bool boot_into(struct tuner_step *steps, size_t count, struct error *err);
/* Removes our boot entries, and reboots the hosts that are on one. */
bool boot_back(struct tuner_step *steps, size_t count, struct error *err);

#endif
