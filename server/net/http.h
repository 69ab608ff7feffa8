/* Scans the heads of HTTP/1.1 messages (RFC 9112). Nothing here allocates or does I/O: results point into the input.
 * A head that is not all there yet is scanned again from its start once more has come, and the outcome does not depend
 * on how the bytes were split. */
#ifndef SERVER_NET_HTTP_H
#define SERVER_NET_HTTP_H

#include <stdint.h>

#include "server/net/span.h"

enum {
    HTTP_REQUEST_HEAD_BYTES = 16 * 1024,
    HTTP_REPLY_HEAD_BYTES = 64 * 1024,
};

enum http_scan {
    HTTP_COMPLETE,
    HTTP_PARTIAL,
    HTTP_MALFORMED,
};

enum http_framing {
    HTTP_BY_LENGTH, /* content_length, which is 0 without a body */
    HTTP_CHUNKED,
    HTTP_UNTIL_CLOSE,
};

struct http_head {
    size_t length;              /* with the empty line */
    struct span method, target; /* of a request */
    uint64_t content_length;
    enum http_framing framing;
    int status;       /* of a reply; for a malformed request, the status that refuses it */
    bool version_1_0; /* else 1.1 */
    bool closes;      /* the connection ends after this exchange */
    bool expects_continue;
};

enum http_scan http_scan_request(struct span input, struct http_head *head);
/* AFTER_HEAD says that the request was a HEAD, whose reply has no body whatever its fields say. */
enum http_scan http_scan_reply(struct span input, bool after_head, struct http_head *head);

/* Whether TEXT can be a method or a field's name. */
bool http_is_token(struct span text);
/* Decimal digits and nothing else, below 10^18. */
bool http_parse_decimal(struct span text, uint64_t *value);

#endif
