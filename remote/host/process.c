#include "remote/host/process.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "remote/host/journal_scripts.h"

enum {
    LOG_BYTES = 65536,  /* as in process.sh */
    SHELL_SIGNAL = 128, /* what a shell adds to a signal's number */
};

struct process {
    struct journal *journal;
    struct arena *arena;
    enum host_shell shell;
    struct journal_ticket ticket;
    const char *names; /* the arguments STATE and ID of process.sh */
    const char *marks; /* MARK, DRAIN and "single"; NULL once stopped */
    const char *ids_script, *poll_script, *usage_script, *clock_script;
};

/* ---- How a process ended ---- */

static const char *signal_name(struct arena *arena, int number)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
        [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS",
    };
    if (number > 0 && (size_t)number < COUNT_OF(names) && names[number])
        return names[number];
    return arena_printf(arena, "signal %d", number);
}

bool process_succeeded(struct process_end end)
{
    return end.state == PROCESS_EXITED && end.code == 0;
}

const char *process_describe(struct arena *arena, struct process_end end)
{
    switch (end.state) {
    case PROCESS_RUNNING:
        return "is still running";
    case PROCESS_KILLED:
        return arena_printf(arena, "was killed by %s", signal_name(arena, end.code));
    case PROCESS_DAEMONISED:
        return "went into the background";
    case PROCESS_TIMED_OUT:
        return "missed its deadline";
    case PROCESS_EXITED:
        break;
    }
    if (end.code > SHELL_SIGNAL && end.code <= SHELL_SIGNAL + SIGSYS)
        return arena_printf(arena, "exited with status %d, as a shell does when its command is killed by %s", end.code,
                            signal_name(arena, end.code - SHELL_SIGNAL));
    return arena_printf(arena, "exited with status %d", end.code);
}

const char *process_outcome(struct arena *arena, const struct process_run *run)
{
    const char *words = text_last_words(arena, *run->errors ? run->errors : run->out);
    return arena_printf(arena, "%s%s%s", process_describe(arena, run->end), *words ? ": " : "", words);
}

static const char END_LINE[] = "process-end ";

static struct process_end parse_end(const char *ending)
{
    static const struct {
        const char *word;
        enum process_state state;
    } endings[] = {{"exited ", PROCESS_EXITED}, {"killed ", PROCESS_KILLED}, {"daemonised", PROCESS_DAEMONISED}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!text_starts(ending, endings[i].word))
            continue;
        bool has_code = endings[i].state != PROCESS_DAEMONISED;
        return (struct process_end){endings[i].state,
                                    has_code ? (int)strtol(ending + strlen(endings[i].word), NULL, 10) : 0};
    }
    return (struct process_end){PROCESS_RUNNING, 0};
}

static struct process_end parse_end_line(const char *text)
{
    return parse_end(text_starts(text, END_LINE) ? text + strlen(END_LINE) : "");
}

/* Output as a string: a NUL in it would hide all that follows. */
static char *output_text(struct arena *arena, const struct buffer *output)
{
    char *text = arena_copy(arena, buffer_text(output), output->length);
    for (size_t i = 0; i < output->length; i++)
        if (!text[i])
            text[i] = '?';
    return text;
}

static char *after_line(char *text)
{
    char *end = strchrnul(text, '\n');
    return *end ? end + 1 : end;
}

/* ---- Starting ---- */

static const char *ticket_names(struct arena *arena, const struct journal *journal, const struct journal_ticket *ticket)
{
    const char *state = arena_printf(arena, "%s/process-%zu", journal_folder(journal), ticket->slot);
    return arena_printf(arena, "%s %s", shell_quote(arena, state), ticket->id);
}

/* A call of FUNCTION with the arguments STATE ID FOLDER TEXT [reaped]. */
static const char *launch_script(struct arena *arena, struct journal *journal, const char *function,
                                 const struct journal_ticket *ticket, const struct process_spec *spec)
{
    struct buffer text = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        const struct variable *variable = &spec->variables.items[i];
        buffer_add_text(&text, "export ");
        buffer_add_quoted(&text, arena_printf(arena, "%s=%s", variable->name, variable->value));
        buffer_add_char(&text, '\n');
    }
    buffer_add_text(&text, "exec \"$process_setsid\" ");
    if (spec->cpus && *spec->cpus)
        buffer_printf(&text, "\"$process_taskset\" -c %s ", shell_quote(arena, spec->cpus));
    if (spec->words)
        buffer_add_text(&text, spec->command);
    else
        buffer_printf(&text, "/bin/sh -c %s", shell_quote(arena, spec->command));
    const char *folder = spec->folder ? spec->folder : journal_host(journal)->work;
    return arena_printf(arena, "%s %s %s %s%s", function, ticket_names(arena, journal, ticket),
                        shell_quote(arena, folder), shell_quote(arena, buffer_finish(&text, arena)),
                        spec->single || spec->no_reaper ? "" : " reaped");
}

/* ---- To the end ---- */

static bool pass_line(void *context, const char *line, struct error *err)
{
    (void)err;
    const struct process_run *run = context;
    run->on_line(run->context, line);
    return true;
}

/* Takes process_run's last line off the error output. A call without it was cancelled. */
static void read_result(struct process_run *run, const struct host_call *call, struct arena *arena)
{
    char *errors = output_text(arena, &call->errors), *last = NULL;
    const char *end_line = arena_printf(arena, "\n%s", END_LINE);
    for (char *at = errors; call->status == 0 && (at = strstr(at, end_line)); at++)
        last = at;
    run->out = output_text(arena, &call->out);
    run->errors = errors;
    run->end = (struct process_end){PROCESS_TIMED_OUT, 0};
    if (last) {
        run->end = parse_end(last + strlen(end_line));
        *last = '\0';
    }
}

/* After a cancelled call, the command lives on in its own session. */
static bool end_cancelled(struct journal *journal, enum host_shell shell, const struct journal_ticket *ticket,
                          struct arena *arena, struct error *err)
{
    interrupt_hold(true);
    bool ok =
        journal_do(journal, shell, "ending a command", arena_printf(arena, "process_end %s", ticket->id), NULL, err);
    interrupt_hold(false);
    return ok;
}

static struct host_call run_call(struct process_run *runs, size_t index, const struct journal_ticket *ticket,
                                 struct arena *arena)
{
    struct process_run *run = &runs[index];
    struct host *host = journal_host(run->journal);
    bool second_is_busy = false;
    for (size_t i = 0; i < index; i++)
        second_is_busy |= journal_host(runs[i].journal) == host;
    /* The hold is checked afterwards too, since a host that restores itself ends the command. */
    const char *body =
        arena_printf(arena, "%s && %s", launch_script(arena, run->journal, "process_run", ticket, &run->spec),
                     journal_script(run->journal, arena, "true"));
    return (struct host_call){.host = host,
                              .shell = second_is_busy ? HOST_USER : HOST_SECOND,
                              .script = journal_script(run->journal, arena, body),
                              .timeout_s = run->timeout_s,
                              .cap = run->cap,
                              .on_line = run->on_line ? pass_line : NULL,
                              .context = run};
}

bool process_run(struct process_run *runs, size_t count, struct arena *arena, struct error *err)
{
    struct journal_ticket *tickets = ARENA_NEW(arena, struct journal_ticket, count);
    struct host_call *calls = ARENA_NEW(arena, struct host_call, count);
    struct host_call **waited = ARENA_NEW(arena, struct host_call *, count);
    for (size_t i = 0; i < count; i++) {
        tickets[i] = journal_ticket_take(runs[i].journal);
        calls[i] = run_call(runs, i, &tickets[i], arena);
        waited[i] = &calls[i];
    }
    size_t started = 0;
    while (started < count && host_start(&calls[started], err))
        started++;
    bool ok = started == count && host_wait(waited, count, err);
    for (size_t i = 0; i < count; i++)
        ok |= calls[i].timed_out && err->kind == ERROR_FAILED;

    for (size_t i = 0; i < count; i++) {
        struct error later;
        host_cancel(&calls[i]);
        if (i < started && calls[i].status < 0)
            ok &= end_cancelled(runs[i].journal, calls[i].shell, &tickets[i], arena, ok ? err : &later);
        else if (ok)
            ok = journal_succeeded(&calls[i], err);
        read_result(&runs[i], &calls[i], arena);
        host_call_release(&calls[i]);
        journal_ticket_return(runs[i].journal, &tickets[i]);
    }
    return ok;
}

/* ---- In the background ---- */

bool process_start(struct journal *journal, const struct process_spec *spec, struct arena *arena,
                   struct process **started, struct error *err)
{
    struct process *process = ARENA_NEW(arena, struct process, 1);
    *process = (struct process){.journal = journal, .arena = arena, .ticket = journal_ticket_take(journal)};
    process->shell = spec->as_root ? HOST_ROOT : HOST_USER;
    process->names = ticket_names(arena, journal, &process->ticket);
    process->ids_script = arena_printf(arena, "process_find %s", process->ticket.id);
    process->poll_script = arena_printf(arena, "process_poll %s", process->names);

    struct buffer out = {0};
    const char *body = launch_script(arena, journal, "process_start", &process->ticket, spec);
    interrupt_hold(true);
    /* The slot's files must stay the login's, for the next process that has the slot. */
    const char *prepare = arena_printf(arena, "process_prepare %s", process->names);
    bool ok = (!spec->as_root || journal_do(journal, HOST_USER, "starting a command", prepare, NULL, err)) &&
              journal_do(journal, process->shell, "starting a command", body, &out, err);
    interrupt_hold(false);
    const char *marks = text_trim(buffer_finish(&out, arena)), *single = spec->single ? " single" : "";
    const char *found = arena_printf(arena, "%s %.*s", process->names, (int)strcspn(marks, " "), marks);
    process->marks = arena_printf(arena, "%s%s", marks, single);
    process->usage_script = arena_printf(arena, "process_usage %s%s", found, single);
    process->clock_script = spec->single ? NULL : arena_printf(arena, "task_clock_start %s", found);
    /* After a failure the slot stays taken: the command may have started, and then only the replay ends it. */
    *started = ok ? process : NULL;
    return ok;
}

enum host_shell process_shell(const struct process *process)
{
    return process->shell;
}

const char *process_ids_script(const struct process *process)
{
    return process->ids_script;
}

const char *process_root_script(const struct process *process)
{
    return arena_printf(process->arena, "process_root %s", process->names);
}

const char *process_usage_script(const struct process *process)
{
    return process->usage_script;
}

const char *process_clock_script(const struct process *process)
{
    return process->clock_script;
}

static bool ask(struct process *process, const char *body, double timeout_s, struct process_end *end, struct error *err)
{
    struct arena arena = {0};
    struct host_call call = {.host = journal_host(process->journal),
                             .script = journal_script(process->journal, &arena, body),
                             .what = "watching a command",
                             .timeout_s = timeout_s + HOST_TIMEOUT_S};
    bool ok = host_run(&call, err) && journal_succeeded(&call, err);
    *end = parse_end_line(buffer_text(&call.out));
    host_call_release(&call);
    arena_release(&arena);
    return ok;
}

bool process_poll(struct process *process, struct process_end *end, struct error *err)
{
    return ask(process, process->poll_script, 0, end, err);
}

bool process_wait(struct process *process, double timeout_s, struct process_end *end, struct error *err)
{
    const char *body = arena_printf(process->arena, "process_wait %s %.0f", process->names, ceil(100 * timeout_s));
    return ask(process, body, timeout_s, end, err);
}

bool process_stop(struct process *process, struct process_end *end, const char **log, struct error *err)
{
    if (!process || !process->marks)
        return true;
    struct arena *arena = process->arena;
    struct buffer out = {0};
    const char *body = arena_printf(arena, "process_stop %s %s", process->names, process->marks);
    process->marks = NULL;
    interrupt_hold(true);
    bool ok = journal_do(process->journal, process->shell, "stopping a command", body, &out, err);
    interrupt_hold(false);
    if (ok)
        journal_ticket_return(process->journal, &process->ticket);

    char *text = output_text(arena, &out), *kept = after_line(text);
    buffer_release(&out);
    if (end)
        *end = parse_end_line(text);
    if (log)
        *log = strlen(kept) < LOG_BYTES ? kept : arena_printf(arena, "[earlier output was dropped]\n%s", kept);
    return ok;
}

bool process_can_reap(struct journal *journal, bool *can, struct error *err)
{
    int status;
    struct host_call call = {.host = journal_host(journal), .script = "reaper_find", .what = "looking for Perl"};
    bool ok = host_ask(call, NULL, &status, NULL, err);
    *can = status == 0;
    return ok;
}
