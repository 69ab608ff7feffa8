/* Bringing hosts to the settings of a cell, proving them, and putting everything back.
 *
 * A TUNE is a cell's `tune` or `tune_client` node, already passed by tuning_rows. NULL is the host as it was found. */
#ifndef REMOTE_TUNINGS_TUNING_H
#define REMOTE_TUNINGS_TUNING_H

#include "base/names.h"
#include "base/schema.h"
#include "remote/host/journal.h"

struct host_traits;

/* ---- With no host ---- */

/* The rows of the mapping `tune`: one for each kind, in the order in which they are applied. */
const struct schema *tuning_rows(void);
/* Adds what hosts with these traits refuse in a cell's merged TUNE: host-wide knobs in the lab, missing consent. */
void tuning_check(const struct node *tune, const struct host_traits *traits, struct problems *problems);
/* Adds the programs that a host needs for TUNE, beyond those that every host has. */
void tuning_programs(const struct node *tune, struct names *programs);
/* Cells whose keys are equal can share a boot. It is "" for a TUNE that the host's own boot serves. */
const char *tuning_boot_key(struct arena *arena, const struct node *tune);
/* Plain shell commands, for root, that give a host these settings; "" if there are none. */
const char *tuning_script(struct arena *arena, const struct node *tune);

/* ---- Evidence ---- */

enum tuning_status {
    TUNING_APPLIED,     /* we changed it, and it reads as wanted */
    TUNING_ALREADY,     /* it was so before */
    TUNING_ADJUSTED,    /* the kernel took a value near the one wanted: worth a warning, but the trial counts */
    TUNING_NO_EFFECT,   /* it is set, but means nothing on this host, as on a CPU that is "Not affected" */
    TUNING_UNSUPPORTED, /* the host has no such knob; this and the next fail the trial */
    TUNING_FAILED,
};

/* "applied", "already", "adjusted", "no-effect", "unsupported", "failed": the store's `status`. */
const char *tuning_status_name(enum tuning_status status);

/* Valid during the callback. */
struct tuning_evidence {
    const struct host *host;
    const char *setting; /* its path below `tune`, such as "sysctl.net.core.somaxconn" */
    const char *wanted, *observed;
    enum tuning_status status;
    const char *problem; /* if unsupported or failed: a sentence with the setting, the cause and the cure; else NULL */
};

struct tuning_listener {
    void (*evidence)(void *context, const struct tuning_evidence *evidence);
    void *context;
    /* Optional: a setting that the host had until this move, as it reads after its undo. */
    void (*undone)(void *context, const struct host *host, const char *setting, const char *observed);
};

/* ---- On hosts ---- */

/* Reads TUNE's settings as root, with no journal and no change, and tells LISTENER of each. One that is as wanted is
 * TUNING_ALREADY or TUNING_NO_EFFECT. One that merely has another value is TUNING_ADJUSTED if that is near, and else
 * TUNING_FAILED with no `problem`. */
bool tuning_read(struct host *host, const struct node *tune, const struct tuning_listener *listener, struct error *err);

struct tuner;

/* Touches no host, and needs no privilege until a TUNE asks for something. The interface that carries the load is the
 * one that holds the host's address. BOOT_TIMEOUT_S is how long a reboot may take. */
struct tuner *tuner_open(struct journal *journal, double boot_timeout_s);
/* Undoes everything, reads it back, reboots if the host is on a boot of ours, and frees the tuners, whatever it
 * returns. NULL ones are skipped. Interrupts are held meanwhile. */
bool tuner_close(struct tuner *const *tuners, size_t count, struct error *err);

/* The functions below work on COUNT hosts at once; TUNES[i] is for TUNERS[i], and a NULL tuner is skipped. They go
 * through every setting even after one has failed, so LISTENER (which may be NULL) hears of all that a host lacks; the
 * error names the host and the first few. After ERROR_FAILED the tuners can go on to another cell; after
 * ERROR_HOST_LOST they can only be closed. */

/* Boots afresh into the kernel arguments of TUNES, once, even if the host has them now or TUNES[i] has none. Call it at
 * the start of each boot group, for just those hosts whose boot key is not "" in some cell of the plan. The hosts'
 * shells, processes and runtime settings are gone afterwards. */
bool tuner_boot(struct tuner *const *tuners, const struct node *const *tunes, size_t count, struct error *err);
/* Undoes what differs, applies TUNES and reads every setting back, in one round trip. A change that could cut SSH
 * costs a new connection too; if that fails, the host undoes the change and this returns ERROR_FAILED. A host that is
 * on the wrong boot is rebooted first. */
bool tuner_move(struct tuner *const *tuners, const struct node *const *tunes, size_t count,
                const struct tuning_listener *listener, struct error *err);
/* Reads every setting back again, in one round trip, and fails if any has changed since tuner_move. */
bool tuner_verify(struct tuner *const *tuners, size_t count, const struct tuning_listener *listener, struct error *err);

/* The id of the boot that the host is on. */
const char *tuner_boot_id(const struct tuner *tuner);
/* Whether going from FROM to TO, which differ, changes nothing on this host, by the evidence so far: each setting in
 * which they differ was already so, has no effect, or reads the same. If so, returns why, in ARENA; else NULL. */
const char *tuner_changes_nothing(const struct tuner *tuner, const struct node *from, const struct node *to,
                                  struct arena *arena);

#endif
