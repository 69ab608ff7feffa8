/* The journal for scripts that write their own entries, so that a change and its
 * record cost one round trip together, and for reboots. The shell's side is in journal.sh. */
#ifndef REMOTE_HOST_JOURNAL_SCRIPTS_H
#define REMOTE_HOST_JOURNAL_SCRIPTS_H

#include "remote/host/host.h"
#include "remote/host/journal.h"

/* A script that runs BODY, with $journal set, only while the hold is in force. */
const char *journal_script(const struct journal *journal, struct arena *arena, const char *body);
/* host_succeeded for such a script. A hold that has lapsed is ERROR_HOST_LOST. */
bool journal_succeeded(const struct host_call *call, struct error *err);
/* Runs BODY as such a script and requires status 0. Its standard output is added to OUT, unless NULL. */
bool journal_do(struct journal *journal, enum host_shell shell, const char *what, const char *body, struct buffer *out,
                struct error *err);

const char *journal_folder(const struct journal *journal);
const char *journal_boot_id(const struct journal *journal);
double journal_lease_s(const struct journal *journal);

/* An id that no other process has had, which the journal's replay ends, and a slot that no live process has. */
struct journal_ticket {
    char id[24];
    size_t slot;
};
struct journal_ticket journal_ticket_take(struct journal *journal);
void journal_ticket_return(struct journal *journal, const struct journal_ticket *ticket);

/* Waits for the reboot that the caller has set off, and takes the host again with its lasting entries kept. */
bool journal_after_reboot(struct journal *journal, double timeout_s, struct error *err);
/* Connects anew, lets the host replay everything, and takes it again. */
bool journal_start_over(struct journal *journal, double timeout_s, struct error *err);

#endif
