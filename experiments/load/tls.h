/* `load.scheme: https` and the keys of `load.tls`, for all tools. */
#ifndef EXPERIMENTS_LOAD_TLS_H
#define EXPERIMENTS_LOAD_TLS_H

#include "experiments/load/job.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema load_tls_rows[];

/* `load.tls` with its defaults, and with its files as they lie on one client. Any text may be NULL. */
struct load_tls {
    const char *version, *ciphers, *groups, *sni;
    bool resumption, verifies;
    const char *ca; /* NULL for the host's own authorities */
    const char *cert, *key;
};

void load_tls_check(const struct load_settings *settings, const struct node *cell, struct problems *problems);
/* Adds the local files that `load.tls` names to FILES, which is a role's `files`. */
void load_tls_add_files(const struct node *load, struct node *files, struct arena *arena);
struct load_tls load_tls_of(const struct deployment *client, struct arena *arena);
/* The names in CIPHERS that are of TLS 1.3, or those that are not; NULL if there is none. */
const char *load_tls_ciphers(const char *ciphers, bool of_1_3, struct arena *arena);
/* TLS as flags of perfexp-load, quoted for a shell, each after a space. */
const char *load_tls_flags(const struct load_tls *tls, struct arena *arena);

/* Before another tool than perfexp-load: has that make one handshake, since the tool may check no certificate and
 * explain no failure. */
bool load_tls_try(struct job *job, struct error *err);
/* After such a tool has failed with plain requests: adds the cure to ERR if the port speaks TLS. */
void load_tls_explain(struct job *job, struct error *err);
/* Keeps what was agreed, a mapping with any of version, cipher, group, key_type and protocol, as evidence. Fails if it
 * is not what the keys ask for. */
bool load_tls_prove(struct job *job, const struct job_client *client, const struct node *agreed, struct error *err);

#endif
