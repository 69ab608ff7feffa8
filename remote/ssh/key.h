/* Keys. perfexp reads them and signs with them itself, since libssh2 1.10 signs RSA only with SHA-1, which
 * servers refuse. */
#ifndef REMOTE_SSH_KEY_H
#define REMOTE_SSH_KEY_H

#include "remote/ssh/wire.h"

struct ssh_key {
    struct wire blob;           /* the public half as SSH sends it; empty if a file does not reveal it */
    struct evp_pkey_st *secret; /* NULL unless ssh_key_sign can use it */
    bool locked;                /* by a passphrase */
    bool public_only;           /* the file was a .pub */
};

/* A new Ed25519 key. */
bool ssh_key_generate(struct ssh_key *key, struct arena *arena, struct error *err);
/* A file in OpenSSH's format or PEM, or a public key's line. */
bool ssh_key_read(struct ssh_key *key, struct arena *arena, const char *path, struct error *err);
void ssh_key_release(struct ssh_key *key);
/* ALGORITHM is SSH's name for it, such as rsa-sha2-256. The bare signature is added to OUT. */
bool ssh_key_sign(const struct ssh_key *key, struct wire algorithm, struct wire data, struct buffer *out);
/* A generated key as the text of a private key file for sshd. */
const char *ssh_key_private_text(const struct ssh_key *key, struct arena *arena);

/* Of a public half: "ssh-ed25519"; "ssh-ed25519 AAAA..."; "SHA256:...". */
const char *ssh_key_type(struct arena *arena, struct wire blob);
const char *ssh_key_line(struct arena *arena, struct wire blob);
const char *ssh_key_fingerprint(struct arena *arena, struct wire blob);

#endif
