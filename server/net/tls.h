/* TLS, by OpenSSL 3. A session turns bytes from the wire into plain ones and back, and leaves the socket to its owner,
 * so it serves both backends. In a build without OpenSSL, tls_context_open refuses. */
#ifndef SERVER_NET_TLS_H
#define SERVER_NET_TLS_H

#include "base/buffer.h"
#include "server/net/span.h"

enum {
    TLS_RECORD_BYTES = 16 * 1024, /* the most plain bytes in one record */
    /* Why a session failed is a negative number, which can stand where an errno does. */
    TLS_NOT_SPOKEN = -1,     /* the peer's first bytes were something else */
    TLS_HANDSHAKE_CUT = -2,  /* the peer closed in the middle of the handshake */
    TLS_HANDSHAKE_SLOW = -3, /* for an owner that gives up on one */
    TLS_NOT_OFFLOADED = -4,  /* the kernel did not take the keys */
    TLS_FAILED = -5,         /* and all below it, which tls_describe knows */
};

/* Any text may be NULL. */
struct tls_settings {
    bool serves;
    const char *version;    /* "1.2" or "1.3"; by default either */
    const char *ciphers;    /* names between colons; a version that none of them belongs to is not offered */
    const char *groups;     /* likewise */
    const char *cert, *key; /* PEM files: a server's, or a client's own certificate */
    bool verifies;          /* the peer's certificate */
    const char *ca;         /* a PEM file; by default the system's authorities */
    bool resumption;
    const char *sni;       /* of a client: the name that it sends */
    const char *peer_name; /* of a client: the name or address that the certificate must have */
    bool offloads;         /* of a server: the kernel encrypts what is sent */
};

/* What a handshake agreed on. All are empty before one. */
struct tls_facts {
    char version[16], cipher[64], group[32], key_type[32];
};

struct tls_context; /* shared by threads, and by forked processes, which then honour each other's tickets */
struct tls_session;
struct tls_ticket; /* what a client resumes with */

/* SETTINGS must outlive it. A setting that OpenSSL does not know is ERROR_INPUT. */
bool tls_context_open(const struct tls_settings *settings, struct tls_context **context, struct error *err);
void tls_context_close(struct tls_context *context);
/* Such as "OpenSSL 3.0.19", or "none". */
const char *tls_library(void);

/* All that the session has to send is added to OUT; a client starts its handshake at once. Only when the context
 * `offloads` does it use FD, and write there. TICKET may be NULL, and stays the caller's. */
struct tls_session *tls_open(struct tls_context *context, int fd, struct buffer *out, struct tls_ticket *ticket);
void tls_close(struct tls_session *session);

enum tls_progress {
    TLS_NEEDS_INPUT, /* all of the input is consumed */
    TLS_SECURED,     /* the handshake is over; call again */
    TLS_HAS_MORE,    /* there may not be room for another record; call again */
    TLS_ENDED,       /* by the peer's close_notify */
    TLS_BROKEN,      /* see tls_failure */
};

/* Takes from WIRE, and writes up to ROOM plain bytes, at least TLS_RECORD_BYTES. *COUNT holds whatever the result. */
enum tls_progress tls_read(struct tls_session *session, struct span *wire, char *plain, size_t room, size_t *count);
/* After TLS_SECURED, and unless the context `offloads`. A broken session sends nothing. */
void tls_write(struct tls_session *session, struct span plain);
/* Sends close_notify, once. */
void tls_shut(struct tls_session *session);

/* Whether part of a record has come, and not its end. */
bool tls_holds_input(const struct tls_session *session);
bool tls_resumed(const struct tls_session *session);
/* Of a client, after a full handshake. */
struct tls_facts tls_facts_of(const struct tls_session *session);
/* Replaces *TICKET, which may be NULL, if the session can be resumed. */
void tls_keep_ticket(struct tls_session *session, struct tls_ticket **ticket);
void tls_release_ticket(struct tls_ticket *ticket);

int tls_failure(const struct tls_session *session);
/* A client's words for a failure, with the cure. */
void tls_describe(char *text, size_t size, int failure);

#endif
