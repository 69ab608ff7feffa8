/* A test host: one SSH connection with kept shells, so that a step costs one round trip and no login.
 *
 * A script runs in the kept shell itself, with no fork: its functions, variables and working folder stay for the
 * next one. Its input is /dev/null, and PATH includes the sbin folders. Wrap a user's command in `sh -c QUOTED`, and
 * redirect both outputs of whatever is left in the background. A script reaches the host on the shell's input and is
 * in no argument list, so it may hold secrets. `exit` is a failure, even with 0, and costs a new shell.
 *
 * Errors name the host. A dead connection is ERROR_HOST_LOST, until host_reconnect. */
#ifndef REMOTE_HOST_HOST_H
#define REMOTE_HOST_HOST_H

#include "base/buffer.h"

/* What is known of a test bed's hosts without reaching them, except for `unisolated`, which opening finds out. */
struct host_traits {
    bool confined;   /* shares this machine's kernel: only what belongs to a network namespace may be tuned */
    bool unisolated; /* shares this machine's network too: nothing may be tuned */
    bool emulated;   /* a guest whose timings mean nothing */
    bool local;      /* is on this machine, so it has no zone */
    bool allow_reboot, allow_insecure, allow_cross_zone, allow_install;
};

struct host {
    const char *name;    /* for messages and records: "server", "client", "client-2" */
    const char *target;  /* `ssh:` as typed; for lab hosts and guests, the kind of test bed */
    const char *address; /* where load is sent */
    /* Each is NULL if unknown: see testbeds/zone.h. */
    const char *region, *zone, *zone_id, *instance_type;
    const char *cpus; /* those that its commands run on, as in base/cpus.h */
    size_t cpu_count;
    const char *work;  /* an absolute folder of the login user, for this host alone; it survives a reboot */
    const char *cache; /* likewise for builds; other hosts and other runs may be using it at the same time */
    struct host_traits traits;
    struct link *link; /* private */
};

/* Each shell is started on first use and runs one script at a time. */
enum host_shell {
    HOST_USER,   /* the login user */
    HOST_SECOND, /* the same, for a long script during which HOST_USER is needed */
    HOST_TIMED,  /* the same again, for a script that sleeps until its moment beside those two */
    HOST_ROOT,   /* root, the lab's capabilities, or `sudo -n sh` */
};

enum {
    HOST_OUTPUT_CAP = 256 * 1024,
    HOST_TIMEOUT_S = 60,
    HOST_NUL = 0x1a, /* ASCII's "substitute", which stands for a NUL in a line given to on_line */
};

/* One script. Fill the first part and leave the rest zero. It must stay in place from host_start until it is done. */
struct host_call {
    struct host *host;
    enum host_shell shell;
    const char *script;
    const char *what; /* for messages, such as "the build"; by default "a command" */
    double timeout_s; /* 0 for HOST_TIMEOUT_S */
    size_t cap;       /* of each output; 0 for HOST_OUTPUT_CAP */
    /* Gets each line of standard output as it comes, without its newline, however much the cap leaves out. A line
     * is cut at 64 KiB. It may run scripts in other shells. Returning false fails the wait with that error. */
    bool (*on_line)(void *context, const char *line, struct error *err);
    void *context;

    bool done;
    bool timed_out;
    int status; /* as $? gives it; -1 if the script was cancelled */
    /* Past the cap, the head and the tail with a line between them that counts the rest. They are filled when the
     * call is done, even if it failed. */
    struct buffer out, errors;
    bool truncated; /* either of them */
};

/* Sends the script and returns. Starting on several hosts and then waiting costs one round trip for all. */
bool host_start(struct host_call *call, struct error *err);
/* Waits for all of CALLS, whose hosts are of one test bed; any exit status is success. Other started calls go on
 * meanwhile, but get their lines only when they are waited for. On a missed deadline, an interrupt or any other
 * failure, all of CALLS are cancelled. */
bool host_wait(struct host_call *const *calls, size_t count, struct error *err);
/* Likewise, but returns once any of CALLS is done. */
bool host_wait_any(struct host_call *const *calls, size_t count, struct error *err);
/* host_start and host_wait. */
bool host_run(struct host_call *call, struct error *err);
/* Likewise for several, at one round trip for all. */
bool host_run_all(struct host_call *calls, size_t count, struct error *err);
/* For a call that is done: fails, with the end of its error output, unless its status is 0. */
bool host_succeeded(const struct host_call *call, struct error *err);
/* Ends a call that is not done, by killing its shell's process group; what has a group of its own lives on. The
 * host stays usable, and the next script gets a new shell. */
void host_cancel(struct host_call *call);
/* Cancels if need be, and frees the outputs. Every call needs it, started or not. */
void host_call_release(struct host_call *call);

/* Runs CALL and releases it. With a NULL STATUS, any but 0 is an error. *ANSWER, unless NULL, is its standard output
 * in ARENA; or its error output, if it failed and printed nothing else. */
bool host_ask(struct host_call call, struct arena *arena, int *status, char **answer, struct error *err);
/* Runs SCRIPT as the login user, under the default deadline, and requires status 0. */
bool host_do(struct host *host, const char *what, const char *script, struct error *err);

/* Every shell of the host, now or later, runs LIBRARY once before its next script, at no round trip. The text must
 * outlive the host; giving the same pointer again does nothing. */
void host_load(struct host *host, const char *library);

/* Starts HOST_ROOT if need be. The error names the cure; the answer is remembered. */
bool host_become_root(struct host *host, struct error *err);

/* Runs SCRIPT about every INTERVAL_S in a shell of its own, as privileged as SHELL, during every wait on any host
 * of the test bed, and again after host_reconnect. It has run once when this returns. Its output and status are
 * dropped, and a late beat is left alone. A NULL script stops it and ends the shell's input. */
bool host_heartbeat(struct host *host, enum host_shell shell, const char *script, double interval_s, struct error *err);
/* Sleeps, with heartbeats and keepalives going for the whole test bed. Fails if interrupted or if HOST is lost. */
bool host_sleep(struct host *host, double seconds, struct error *err);

/* Logs in afresh beside the kept connection and logs out: proof that a change has not locked SSH out. */
bool host_try_login(struct host *host, double timeout_s, struct error *err);
/* Drops the connection with its shells, and tries for up to TIMEOUT_S to make a new one. With BOOT_ID, as in
 * /proc/sys/kernel/random/boot_id, it goes on trying until the host has a different one. */
bool host_reconnect(struct host *host, const char *boot_id, double timeout_s, struct error *err);
/* The least time that a script has taken, which is about one round trip of the connection. */
double host_round_trip_s(const struct host *host);
/* How many scripts were sent so far, without heartbeats: for tests and benchmarks that count round trips. */
size_t host_script_count(const struct host *host);

#endif
