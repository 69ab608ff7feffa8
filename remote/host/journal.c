#include "remote/host/journal_scripts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/embedded.h"
#include "remote/host/journal_holder.h"

/* As in journal.sh. */
enum {
    STATUS_LOST = 74,
    STATUS_HELD = 75,
    STATUS_REBOOTING = 76,
    STATUS_UNSTOPPED = 77, /* process.sh */
};

enum {
    LEASE_S = 120,
    BEATS_PER_LEASE = 8,
    REPLAY_TIMEOUT_S = 900,
    REBOOT_TIMEOUT_S = 600,
};

struct journal {
    struct arena arena;
    struct host *host;
    struct journal *owner;   /* itself, or the earlier journal with the same folder, which has the hold */
    struct journal *machine; /* itself, or the earliest journal on the same machine */
    struct journal *next;
    const char *purpose, *folder, *boot_id, *recovered;
    const char *network; /* the name of its network namespace */
    const char *token;   /* new for each hold; NULL before the first */
    double lease_s;
    size_t entry_count;
    uint32_t process_prefix, process_count;
    bool *slots_used;
    size_t slot_count;
};

/* Oldest first. Only through this list can a second name for a machine be told from another run. */
static struct journal *open_journals;

/* Nine digits. */
static uint32_t random_number(void)
{
    uint32_t bits;
    while (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        continue;
    return 100000000 + bits % 900000000;
}

static bool read_lease(double *lease_s, struct error *err)
{
    const char *text = getenv("PERFEXP_LEASE");
    *lease_s = LEASE_S;
    if (text && *text && (!units_parse_duration(text, lease_s) || *lease_s < 1 || *lease_s > 86400))
        return error_input(err, "PERFEXP_LEASE is '%s'; give a duration from 1s to 24h, such as 2m", text);
    *lease_s = ceil(*lease_s);
    return true;
}

const char *journal_script(const struct journal *journal, struct arena *arena, const char *body)
{
    return arena_printf(arena, "journal_held %s %s && {\n%s\n}", shell_quote(arena, journal->folder),
                        journal->owner->token, body);
}

bool journal_succeeded(const struct host_call *call, struct error *err)
{
    if (call->status == STATUS_LOST)
        return error_as(err, ERROR_HOST_LOST,
                        "%s: the host heard nothing from this run for too long, and has restored itself; run the same "
                        "command to go on, with a longer PERFEXP_LEASE if the connection is often silent",
                        call->host->name);
    if (host_succeeded(call, err))
        return true;
    if (call->status == STATUS_UNSTOPPED) {
        struct arena arena = {0};
        char *said = text_trim(arena_text(&arena, buffer_text(&call->errors))), *last = strrchr(said, '\n');
        error_fill(err, ERROR_HOST_LOST, "%s: %s. It would spoil later trials, so the run stops", call->host->name,
                   last ? last + 1 : said);
        arena_release(&arena);
    }
    return false;
}

bool journal_do(struct journal *journal, enum host_shell shell, const char *what, const char *body, struct buffer *out,
                struct error *err)
{
    struct arena arena = {0};
    struct host_call call = {.host = journal->host,
                             .shell = shell,
                             .script = journal_script(journal, &arena, body),
                             .what = what,
                             .timeout_s = 3 * HOST_TIMEOUT_S};
    bool ok = host_run(&call, err) && journal_succeeded(&call, err);
    if (ok && out)
        buffer_add(out, buffer_text(&call.out), call.out.length);
    host_call_release(&call);
    arena_release(&arena);
    return ok;
}

/* Sets RECORD to the host's own lines and its holder's. */
static bool survey(struct journal *journal, const char **record, struct error *err)
{
    struct arena *arena = &journal->arena;
    struct host_call call = {.host = journal->host,
                             .what = "reading the journal",
                             .script = arena_printf(arena, "journal_survey %s", shell_quote(arena, journal->folder))};
    char *out;
    bool ok = host_ask(call, arena, NULL, &out, err);
    *record = out;
    journal->boot_id = holder_field(arena, *record, "boot");
    journal->network = holder_field(arena, *record, "network");
    return ok;
}

static const char *take_script(struct journal *journal, const char *record, const char *token, bool carry)
{
    struct arena *arena = &journal->arena;
    const char *folder = shell_quote(arena, journal->folder), *holder = holder_field(arena, record, "token");
    const char *text =
        arena_printf(arena, "%s\n%s", remote_script("remote/host/journal.sh"), remote_script("remote/host/process.sh"));
    const char *end_processes = arena_printf(arena, ". %s/library.sh && process_end '%" PRIu32 "[0-9]\\{9\\}'", folder,
                                             journal->process_prefix);
    struct buffer script = {0};
    if (!carry && (text_equal(holder, journal->token) || holder_is_dead(arena, record)))
        buffer_printf(&script, "journal_evict %s %s\n", folder, shell_quote(arena, holder));
    buffer_printf(&script, "journal_take %s %s %.0f %s %s '%s' %s &&\n", folder, token, journal->lease_s,
                  shell_quote(arena, holder_record(arena, token, journal->purpose)), shell_quote(arena, text),
                  carry ? journal->token : "", journal->machine == journal ? "alone" : "beside");
    buffer_printf(&script, "{ journal=%s; journal_write 9-processes runtime 'whatever processes were left' %s ||\n",
                  folder, shell_quote(arena, end_processes));
    buffer_printf(&script, "{ journal_evict %s %s; false; }; }", folder, token);
    return buffer_finish(&script, arena);
}

static void note_recovered(struct journal *journal, const char *output)
{
    struct arena *arena = &journal->arena;
    for (char **line = text_split(arena, output, "\n", NULL); *line; line++)
        if (text_starts(*line, "undid "))
            journal->recovered = arena_printf(arena, "%s%s\n", journal->recovered, *line + strlen("undid "));
}

static bool refuse_held(struct journal *journal, struct error *err)
{
    const char *record;
    if (!survey(journal, &record, err))
        return false;
    return error_set(err,
                     "%s: the host is held by another run, %s; wait for that run or stop it. If its machine is gone, "
                     "the host frees itself when its lease lapses",
                     journal->host->name, holder_field(&journal->arena, record, "about"));
}

/* Sets REBOOTING if undoing an earlier run's boot has set off a reboot, which may have closed the connection. */
static bool try_take(struct journal *journal, const char *record, bool carry, bool *rebooting, struct error *err)
{
    struct arena *arena = &journal->arena;
    const char *token = arena_printf(arena, "%" PRIu32 "%" PRIu32, random_number(), random_number());
    struct host_call call = {.host = journal->host,
                             .script = take_script(journal, record, token, carry),
                             .what = "starting the journal",
                             .timeout_s = REPLAY_TIMEOUT_S};
    bool ok = host_run(&call, err);
    note_recovered(journal, buffer_text(&call.out));
    if (ok)
        *rebooting = call.status == STATUS_REBOOTING;
    else
        *rebooting = err->kind == ERROR_HOST_LOST && !carry && *holder_field(arena, record, "one-shot");
    ok = ok && (call.status == STATUS_HELD ? refuse_held(journal, err) : host_succeeded(&call, err));
    host_call_release(&call);
    if (ok)
        journal->token = token;
    return ok;
}

static bool take(struct journal *journal, const char *record, bool carry, struct error *err)
{
    struct arena *arena = &journal->arena;
    bool rebooting;
    bool ok = try_take(journal, record, carry, &rebooting, err);
    if (rebooting)
        ok = host_reconnect(journal->host, journal->boot_id, REBOOT_TIMEOUT_S, err) && survey(journal, &record, err) &&
             try_take(journal, record, false, &rebooting, err);
    if (!ok)
        return false;
    const char *beat = arena_printf(arena, "journal_beat %s %s %.0f", shell_quote(arena, journal->folder),
                                    journal->token, journal->lease_s);
    return host_heartbeat(journal->host, HOST_USER, beat, journal->lease_s / BEATS_PER_LEASE, err);
}

static void join_open_journals(struct journal *journal)
{
    struct journal **end = &open_journals;
    for (; *end; end = &(*end)->next) {
        struct journal *other = *end;
        if (!text_equal(other->boot_id, journal->boot_id) || !text_equal(other->network, journal->network))
            continue;
        journal->machine = other->machine;
        if (text_equal(other->folder, journal->folder))
            journal->owner = other->owner;
    }
    *end = journal;
}

static void forget(struct journal *journal)
{
    struct journal **at = &open_journals;
    while (*at && *at != journal)
        at = &(*at)->next;
    if (*at)
        *at = journal->next;
    arena_release(&journal->arena);
    free(journal);
}

bool journal_take(struct host *host, const char *purpose, struct journal **taken, struct error *err)
{
    struct journal *journal = memory_new(1, sizeof *journal);
    journal->host = host;
    journal->owner = journal->machine = journal;
    journal->purpose = arena_text(&journal->arena, purpose);
    journal->folder = arena_printf(&journal->arena, "%s/journal", host->work);
    journal->recovered = "";
    journal->process_prefix = random_number();
    host_load(host, remote_script("remote/host/journal.sh"));
    host_load(host, remote_script("remote/host/process.sh"));
    host_load(host, remote_script("remote/host/packages.sh"));
    host_load(host, remote_script("remote/host/reaper.sh"));
    host_load(host, remote_script("remote/host/task_clock.sh"));

    const char *record;
    bool ok = read_lease(&journal->lease_s, err) && survey(journal, &record, err);
    if (ok)
        join_open_journals(journal);
    ok = ok && (journal->owner != journal || take(journal, record, false, err));
    if (!ok)
        forget(journal);
    *taken = ok ? journal : NULL;
    return ok;
}

static bool replay(struct journal *journal, struct error *err)
{
    struct arena *arena = &journal->arena;
    struct host_call call = {
        .host = journal->host,
        .script = arena_printf(arena, "journal_release %s %s", shell_quote(arena, journal->folder), journal->token),
        .what = "restoring the host",
        .timeout_s = REPLAY_TIMEOUT_S};
    /* If another run holds the host by now, it has replayed our entries first. */
    bool ok = host_run(&call, err) &&
              (call.status == STATUS_HELD || call.status == STATUS_REBOOTING || host_succeeded(&call, err));
    host_call_release(&call);
    if (!ok && err->kind == ERROR_HOST_LOST)
        return error_cure(err, "the host restores itself within %s, and `perfexp restore` makes sure",
                          units_duration(journal->lease_s).text);
    return ok;
}

bool journal_release(struct journal *journal, struct error *err)
{
    if (!journal)
        return true;
    bool ok = true;
    if (journal->owner == journal) {
        struct error ignored;
        interrupt_hold(true);
        ok = replay(journal, err);
        host_heartbeat(journal->host, HOST_USER, NULL, 0, &ignored);
        interrupt_hold(false);
    }
    forget(journal);
    return ok;
}

/* Every name for the machine has lost its connection, and every login its hold. */
static bool return_to_machine(struct journal *journal, bool rebooted, double timeout_s, struct error *err)
{
    for (struct journal *each = open_journals; each; each = each->next) {
        if (each->machine != journal->machine)
            continue;
        struct error ignored;
        const char *record;
        host_heartbeat(each->host, HOST_USER, NULL, 0, &ignored);
        if (!host_reconnect(each->host, rebooted ? each->boot_id : NULL, timeout_s, err) || !survey(each, &record, err))
            return false;
        if (each->owner == each && !take(each, record, rebooted, err))
            return false;
    }
    return true;
}

bool journal_after_reboot(struct journal *journal, double timeout_s, struct error *err)
{
    return return_to_machine(journal, true, timeout_s, err);
}

bool journal_start_over(struct journal *journal, double timeout_s, struct error *err)
{
    return return_to_machine(journal, false, timeout_s, err);
}

bool journal_add(struct journal *journal, const struct journal_entry *entry, size_t *id, struct error *err)
{
    struct arena arena = {0};
    size_t number = ++journal->owner->entry_count;
    /* The login user reads the first line of root's entries. */
    const char *body =
        arena_printf(&arena, "%sjournal_write 8-%012zu %s %s %s", entry->privileged ? "umask 022; " : "", number,
                     entry->lasting ? "lasting" : "runtime", shell_quote(&arena, holder_one_line(&arena, entry->about)),
                     shell_quote(&arena, entry->command));
    bool ok = journal_do(journal, entry->privileged ? HOST_ROOT : HOST_USER, "writing the journal", body, NULL, err);
    arena_release(&arena);
    if (id)
        *id = number;
    return ok;
}

bool journal_undo(struct journal *journal, size_t id, struct error *err)
{
    char body[128];
    snprintf(body, sizeof body, "set -- \"$journal/entries/8-%012zu\"; [ ! -s \"$1\" ] || journal_run \"$1\"", id);
    interrupt_hold(true);
    bool ok = journal_do(journal, HOST_USER, "undoing a change", body, NULL, err);
    interrupt_hold(false);
    return ok;
}

struct journal_ticket journal_ticket_take(struct journal *journal)
{
    struct journal *owner = journal->owner;
    struct journal_ticket ticket = {.slot = 0};
    snprintf(ticket.id, sizeof ticket.id, "%" PRIu32 "%09" PRIu32, owner->process_prefix,
             ++owner->process_count % 1000000000);
    while (ticket.slot < owner->slot_count && owner->slots_used[ticket.slot])
        ticket.slot++;
    if (ticket.slot == owner->slot_count)
        *ARENA_PUSH(&owner->arena, owner->slots_used, owner->slot_count) = true;
    owner->slots_used[ticket.slot] = true;
    return ticket;
}

void journal_ticket_return(struct journal *journal, const struct journal_ticket *ticket)
{
    journal->owner->slots_used[ticket->slot] = false;
}

struct host *journal_host(const struct journal *journal)
{
    return journal->host;
}

bool journal_same_machine(const struct journal *a, const struct journal *b)
{
    return a->machine == b->machine;
}

const char *journal_recovered(const struct journal *journal)
{
    return journal->recovered;
}

const char *journal_scratch(const struct journal *journal, struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/process-%s", journal->folder, name);
}

const char *journal_folder(const struct journal *journal)
{
    return journal->folder;
}

const char *journal_boot_id(const struct journal *journal)
{
    return journal->boot_id;
}

double journal_lease_s(const struct journal *journal)
{
    return journal->lease_s;
}
