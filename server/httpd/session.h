/* One connection's HTTP: request bytes in, reply bytes out, and no I/O. `struct session s = {0}` is a new one. */
#ifndef SERVER_HTTPD_SESSION_H
#define SERVER_HTTPD_SESSION_H

#include "server/httpd/answer.h"
#include "server/net/body.h"

enum session_phase {
    SESSION_READING_HEAD,
    SESSION_SKIPPING_BODY,
    SESSION_WRITING_FILLER,
    SESSION_OVER, /* the last reply has been written */
};

struct session {
    enum session_phase phase;
    struct answer answer;
    struct body body;
};

struct exchange {
    struct span input; /* shrinks to what is not consumed */
    char *out, *out_end;
    uint64_t requests; /* counts those answered */
};

/* Goes on until it needs more input or the session is over, and then returns true; or until less than ANSWER_BYTES
 * of room are left, and then wants to be called again with new room. */
bool session_advance(struct session *session, const struct site *site, struct exchange *exchange);

#endif
