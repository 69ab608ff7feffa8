#include "server/load/wrong_scheme.h"

#include <poll.h>
#include <unistd.h>

#include "server/load/url.h"

enum {
    RECORD_ALERT = 21,
    RECORD_HANDSHAKE = 22,
};

/* An alert is as good an answer as any, so the least ClientHello will do (RFC 5246, section 7.4.1.2). */
static const char HELLO[] = "\x16\x03\x01\x00\x2d"             /* a handshake record */
                            "\x01\x00\x00\x29\x03\x03"         /* ClientHello, TLS 1.2 */
                            "perfexp asks if this is TLS     " /* its 32 random bytes */
                            "\x00\x00\x02\xc0\x2f\x01\x00";    /* no session, one cipher, no compression */

bool wrong_scheme_speaks_tls(const struct address *address)
{
    uint64_t deadline_ns = system_now_ns() + NS_PER_S;
    int fd = url_connect(address, deadline_ns);
    if (fd < 0)
        return false;
    unsigned char start[2] = {0};
    /* The end of input stops a plain server from waiting for the end of a line. */
    bool answered = send(fd, HELLO, sizeof HELLO - 1, MSG_NOSIGNAL) > 0 && shutdown(fd, SHUT_WR) == 0 &&
                    system_await(fd, POLLIN, deadline_ns) && recv(fd, start, sizeof start, 0) == sizeof start;
    close(fd);
    return answered && (start[0] == RECORD_ALERT || start[0] == RECORD_HANDSHAKE) && start[1] == 3;
}
