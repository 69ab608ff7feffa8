/* A run's hold on a host, and the host's own record of how to undo what the run did.
 *
 * Before each change, the shell command that undoes it is written on the host. One script there replays the entries:
 * at journal_release, at once when the connection closes, when the lease lapses on a silent one, and before any later
 * run. So no way of ending the controller leaves a host changed. The lease is renewed by the host's heartbeat. */
#ifndef REMOTE_HOST_JOURNAL_H
#define REMOTE_HOST_JOURNAL_H

#include "base/arena.h"

struct host;
struct journal;

/* Takes HOST, after replaying what an earlier run left there. Fails, naming the holder, if a live run has it; a dead
 * holder's lock is taken over. PURPOSE is what others are told, such as "run json-tuning".
 * Call it once for each `struct host`. Two of them may be one machine, which then has one lock and one journal. */
bool journal_take(struct host *host, const char *purpose, struct journal **journal, struct error *err);
/* Replays, lets the host go and frees JOURNAL, whatever it returns; NULL is fine. Interrupts are held meanwhile.
 * Release in the reverse order of taking, and after tuner_close. */
bool journal_release(struct journal *journal, struct error *err);

struct host *journal_host(const struct journal *journal);
/* Whether the two hosts turned out to be one machine, so that tuning one tunes the other. */
bool journal_same_machine(const struct journal *a, const struct journal *b);
/* What journal_take had to undo, one description a line; "" if the host was clean. */
const char *journal_recovered(const struct journal *journal);

struct journal_entry {
    const char *about;   /* for people, such as "container perfexp-12" */
    const char *command; /* POSIX shell that stands alone, and succeeds if there is nothing left to undo */
    bool privileged;     /* run it as root */
    bool lasting;        /* the change outlives a boot: the entry does too, and is on disk before journal_add returns */
};

/* Call it before the change. Entries are replayed newest first, before any tuning. ID may be NULL. */
bool journal_add(struct journal *journal, const struct journal_entry *entry, size_t *id, struct error *err);
/* Runs that entry now, and drops it if it succeeds. */
bool journal_undo(struct journal *journal, size_t id, struct error *err);

/* The path of a file that is removed with the journal, as is any that starts like it. NAME starts with a letter. */
const char *journal_scratch(const struct journal *journal, struct arena *arena, const char *name);

#endif
