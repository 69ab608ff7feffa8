/* A role is one part in a trial. A service is a role that listens on a port, and the server is the service that gets
 * the load. A client is a role that sends the load. Only role.c knows which keys of a cell describe which role.
 *
 * SETTINGS is always one resolved cell, and a role shares its memory. */
#ifndef EXPERIMENTS_ROLES_ROLE_H
#define EXPERIMENTS_ROLES_ROLE_H

#include "experiments/matrix/matrix.h"

struct role {
    const char *name;      /* "backend", "server", "client", "client-2" */
    const char *title;     /* for messages: "the service 'backend'", "the server", "the load" */
    const char *host;      /* the name of the host that it runs on */
    size_t client;         /* which client it is, from 1; 0 for a service */
    int port;              /* of a service */
    const char *user;      /* the account that a service runs as, or NULL for the login's */
    bool user_if_root;     /* only where the login is root */
    bool speaks_tls;       /* a service, on its port */
    bool gets_certificate; /* its TLS_CERT and TLS_KEY are perfexp's; only roles_of tells */

    bool runs;                  /* false for `server: none` */
    const char *key;            /* where a cell says what it runs: "services.backend", "server" or "load" */
    const struct node *program; /* what the cell says there. This and the next six may be NULL */
    const struct node *container, *build, *tune, *files, *setup, *env;
    const char *own_program; /* "server" or "load", if it runs perfexp-server or perfexp-load; else NULL */
};

struct roles {
    struct role *items; /* the services in the order in which they start, with the server last; then the clients */
    size_t count, service_count;
};

/* CLIENTS is the test bed's number of them; with none, one client runs on the server's host. */
struct roles roles_of(const struct node *settings, size_t clients, struct arena *arena);
struct role role_of_server(const struct node *settings);
/* Whether it is one of the cell's `services`. */
bool role_is_named_service(const struct role *role);
/* "BACKEND_PORT", for the ENDING "_PORT". */
const char *role_variable(const struct role *role, const char *ending, struct arena *arena);
/* Or NULL. */
const struct role *roles_find(const struct roles *roles, const char *name);
/* "backend, server, client". */
const char *roles_names(const struct roles *roles, struct arena *arena);

/* Whether perfexp itself starts perfexp-server for this service, which has no command. */
bool role_is_perfexp_server(const struct role *role);
/* Where the matrix sets that variable for the role, or NULL. */
const struct node *role_sets_variable(const struct role *role, const struct node *settings, const char *name);
/* Whether a service speaks TLS, or the cell asks for a `certificate`. */
bool roles_use_tls(const struct roles *roles, const struct node *settings);
/* Whether a service speaks TLS, or its own command may turn that on with a flag. */
bool role_may_speak_tls(const struct role *role);
/* Whether perfexp-load has to probe this service, to tell that it is ready or to try its TLS. */
bool role_is_probed(const struct role *role);
/* Whether its `build` makes other software than perfexp's own. */
bool role_builds_other_software(const struct role *role);

enum role_aspect {
    ROLE_PROGRAM, /* with its build */
    ROLE_FILES,
    ROLE_PLACE, /* whether it is there, its host, its port and its setup */
};
/* The factors that may change that aspect of some role. */
uint64_t roles_factors(const struct matrix *matrix, enum role_aspect aspect);
/* Whether two cells start the same programs in the same way, whatever their tunings and their load. */
bool roles_start_alike(const struct node *settings, const struct node *other);
/* Whether a level's PATCH changes nothing but tunings. */
bool roles_only_tuned_by(const struct node *patch);

#endif
