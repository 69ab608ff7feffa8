/* Commands on a host that leave nothing behind.
 *
 * Each runs in its own session and process group, with no input, through the journal. It carries a random id, and so
 * does its parent, which adopts every orphan below it. Only processes with that id or below that parent are ever
 * signalled, so a daemon is found, also through sudo, and a reused pid is left alone. One that cannot be ended is
 * ERROR_HOST_LOST, since it would spoil whatever came next. */
#ifndef REMOTE_HOST_PROCESS_H
#define REMOTE_HOST_PROCESS_H

#include "base/variables.h"
#include "remote/host/journal.h"

struct process_spec {
    const char *command; /* POSIX shell */
    bool words;          /* COMMAND is only a program and its quoted arguments, which saves starting a shell */
    bool single;         /* it starts no other process, which saves the parent and every search */
    bool no_reaper;      /* what sheds the id is meant to go unseen */
    const char *folder;  /* the working folder, which must exist; NULL for the host's work folder */
    const char *cpus;    /* such as "0-3"; NULL for all that the host was given */
    bool as_root;        /* only for process_start, and after host_become_root */
    /* These travel on the shell's input, and are in no command line and no file: secrets belong here. */
    struct variables variables;
};

enum process_state {
    PROCESS_RUNNING,
    PROCESS_EXITED,     /* with the status `code` */
    PROCESS_KILLED,     /* by the signal `code` */
    PROCESS_DAEMONISED, /* the command exited with 0 and left others running */
    PROCESS_TIMED_OUT,  /* only from process_run, which has then ended it */
};

struct process_end {
    enum process_state state;
    int code;
};

/* Whether it exited with 0. */
bool process_succeeded(struct process_end end);
/* "exited with status 3", "was killed by SIGSEGV", "went into the background"... */
const char *process_describe(struct arena *arena, struct process_end end);

/* ---- To the end: hooks, loads, builds ---- */

struct process_run {
    struct journal *journal;
    struct process_spec spec;
    double timeout_s;
    size_t cap; /* of each output; 0 for HOST_OUTPUT_CAP */
    /* Optional: each line of standard output as it comes, without its newline. */
    void (*on_line)(void *context, const char *line);
    void *context;

    /* Filled in. The texts are capped, with their head and tail kept. */
    struct process_end end; /* exited, killed or timed out */
    const char *out, *errors;
};

/* "exited with status 3: ITS LAST WORDS", from its error output if it has any. */
const char *process_outcome(struct arena *arena, const struct process_run *run);
/* Runs all COUNT at once, in one round trip, and then ends whatever they left running. A command that fails or times
 * out is a result; false means that a host or the user stopped us. ON_LINE may start scripts on other shells. */
bool process_run(struct process_run *runs, size_t count, struct arena *arena, struct error *err);

/* ---- In the background: servers, profilers, hooks that may leave something running for the trial ---- */

struct process;

/* One round trip, which does not wait for the program to load. The last 64 KiB of its output are kept in memory on the
 * host, and the rest is dropped there. PROCESS lives in ARENA; after true, call process_stop. */
bool process_start(struct journal *journal, const struct process_spec *spec, struct arena *arena,
                   struct process **process, struct error *err);
/* The shell that started it, which may look into it. */
enum host_shell process_shell(const struct process *process);
/* Shell, for the caller's own scripts on that host: sets $ids to the pids of the process and its descendants. */
const char *process_ids_script(const struct process *process);

/* Shell for HOST_USER that prints one line: the pid from which all of its processes descend, or 0. */
const char *process_root_script(const struct process *process);

/* One round trip, and no fork while it runs. */
bool process_poll(struct process *process, struct process_end *end, struct error *err);
/* Returns when the command has ended, or with PROCESS_RUNNING after TIMEOUT_S. */
bool process_wait(struct process *process, double timeout_s, struct process_end *end, struct error *err);

/* Shell whose output is for usage.h. Its lines start with "process-" or "/proc/". */
const char *process_usage_script(const struct process *process);
/* Shell to run once before that, so that children which nobody waits for count too; NULL if it has no children. */
const char *process_clock_script(const struct process *process);

/* Sends SIGTERM to it and its descendants, and SIGKILL to those still there after 5 s. END is how it stood just
 * before, so anything but PROCESS_RUNNING was its own doing. LOG is its output. Either may be NULL. Interrupts are held
 * meanwhile. A NULL or stopped PROCESS is fine. */
bool process_stop(struct process *process, struct process_end *end, const char **log, struct error *err);

/* Whether the host has an interpreter for that parent. Without one, what resets its limits is lost from sight. */
bool process_can_reap(struct journal *journal, bool *can, struct error *err);

#endif
