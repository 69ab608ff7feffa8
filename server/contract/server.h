/* perfexp-server, as perfexp sees it.
 *
 *     sh server/build.sh server OUTPUT            (CC, CFLAGS and LDFLAGS come from the environment)
 *     perfexp-server --port P [--address IP] [--identity TOKEN] [--KEY=VALUE]...
 *
 * KEY is the name of a row of server_option_rows, as it stands; VALUE is as the matrix has it. Without --address it
 * listens on every IPv4 and IPv6 address. `GET /identity` answers with TOKEN and nothing more.
 *
 * When every worker listens it flushes one line to stdout, a flat JSON object in which every value is a string:
 *
 *     {"event":"ready","port":"8080","backend":"epoll","threads":"2","model":"threads","syscalls":"recv-send",
 *      "idle_thread":"off","pin":"off","steer":"off","busy_poll":"0us","seccomp":"off","tls":"off","cpus":"0-1",
 *      "seccomp_inherited":"off","compiler":"gcc 12.2.0","optimization":"-O2","lto":"off","scanner":"sse2"}
 *
 * Every option is there, with what is in force; server_tls_options and "tls_library" only with "tls":"on". On SIGTERM
 * or SIGINT it frees the port, prints what it saw, and exits at once with status 0. The shares, from 0 to 1, are of the
 * connections that arrived on their worker's CPU (SO_INCOMING_CPU), and of those that came through a device that can be
 * busy-polled:
 *
 *     {"event":"stopped","connections":"65","requests":"91234","incoming_cpu_share":"1.000","napi_share":"0.000"}
 *
 * With TLS that line also counts "handshakes", those of them that were "resumed", and "failed_handshakes".
 *
 * What cannot be put in force, a port that anything else holds and the death of a worker are each a line on stderr,
 * "perfexp-server: CAUSE; CURE", and exit status 1. Bad usage is status 2. */
#ifndef SERVER_CONTRACT_SERVER_H
#define SERVER_CONTRACT_SERVER_H

#include "base/schema.h"

#define SERVER_IDENTITY_PATH "/identity"
#define SERVER_READY_PREFIX "{\"event\":\"ready\""
#define SERVER_STOPPED_PREFIX "{\"event\":\"stopped\""

/* The keys of `server.options`, which are the server's flags too. */
extern const struct schema server_option_rows[];
/* Those that mean nothing without `tls`. Ends with NULL. */
extern const char *const server_tls_options[];

/* Whether OBSERVED, from the ready line, is what WANTED asks of the option NAME: "yes" is "on", "0.05ms" is "50us",
 * and "auto" is any number. */
bool server_option_agrees(const char *name, const char *wanted, const char *observed);

#endif
