/* Stands in for the other files of this folder on a host without OpenSSL. No context opens, so there is no session. */
#include <stdlib.h>

#include "server/net/tls.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool tls_context_open(const struct tls_settings *settings, struct tls_context **context, struct error *err)
{
    *context = NULL;
    return error_set(err, "this build has no TLS; install OpenSSL 3 or later with its headers (libssl-dev, or "
                          "openssl-devel) and build again");
}

const char *tls_library(void)
{
    return "none";
}

void tls_context_close(struct tls_context *context)
{
}

void tls_close(struct tls_session *session)
{
}

void tls_release_ticket(struct tls_ticket *ticket)
{
}

struct tls_session *tls_open(struct tls_context *context, int fd, struct buffer *out, struct tls_ticket *ticket)
{
    abort();
}

enum tls_progress tls_read(struct tls_session *session, struct span *wire, char *plain, size_t room, size_t *count)
{
    abort();
}

void tls_write(struct tls_session *session, struct span plain)
{
    abort();
}

void tls_shut(struct tls_session *session)
{
    abort();
}

bool tls_holds_input(const struct tls_session *session)
{
    abort();
}

bool tls_resumed(const struct tls_session *session)
{
    abort();
}

struct tls_facts tls_facts_of(const struct tls_session *session)
{
    abort();
}

void tls_keep_ticket(struct tls_session *session, struct tls_ticket **ticket)
{
    abort();
}

int tls_failure(const struct tls_session *session)
{
    abort();
}

void tls_describe(char *text, size_t size, int failure)
{
    abort();
}

/* NOLINTEND(misc-unused-parameters) */
