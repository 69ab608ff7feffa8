/* What the files of the lab share. lab.c runs in the controller. The rest runs in the supervisor and its child, which
 * is the first process of the lab's PID namespace and starts an sshd for each connection. */
#ifndef REMOTE_TESTBEDS_LAB_H
#define REMOTE_TESTBEDS_LAB_H

#include <sched.h>

#include "remote/ssh/key.h"
#include "remote/testbeds/supervisor.h"

/* Where the hosts see the supervisor's folder `hosts`: a short path, which a server that drops root can still enter. */
#define LAB_HOSTS_FOLDER "/run/perfexp"

enum {
    LAB_NETWORK,
    LAB_MOUNTS,
    LAB_HOSTNAME,
    LAB_NAMESPACE_COUNT,
};

struct lab_host {
    struct lab *lab;
    const char *name, *address, *work;
    cpu_set_t cpus;
    int namespaces[LAB_NAMESPACE_COUNT]; /* open in the supervisor's child */
};

struct lab {
    struct arena *arena;
    struct supervisor supervisor;
    bool isolated; /* false: the fallback, with no namespaces */
    bool rootless;
    const char *sshd, *ip, *cache, *user;
    struct ssh_key host_key, user_key;
    struct lab_host *hosts;
    size_t host_count, client_count; /* the clients are the last */
};

/* lab_cpus.c: fills in the hosts' CPUs from ALLOWED, a list in which the threads of a core are neighbours. Returns
 * whether the load keeps off the server's CPUs. */
bool lab_share_cpus(struct lab *lab, const size_t *allowed, size_t count, size_t index, size_t labs);
/* That list, for this process. */
size_t *lab_list_cpus(struct arena *arena, size_t *count);

/* lab_namespaces.c: a supervisor_task's `prepare` and `set_up`, whose context is the lab; joining one host. */
bool lab_enter_namespaces(void *context, struct error *err);
bool lab_build_hosts(void *context, struct error *err);
bool lab_join(const struct lab_host *host);

/* lab_sshd.c: writes sshd's files into the supervisor's folder; a supervisor_task's `serve`; an ssh_target's `dial`,
 * whose context is a lab_host. */
bool lab_configure_sshd(const struct lab *lab, struct error *err);
void lab_serve(void *context, int socket);
bool lab_dial(void *context, int *socket, struct error *err);

/* NAME in the supervisor's folder. */
const char *lab_path(const struct lab *lab, const char *name);

#endif
