/* One channel of a host and the call that it is running: a kept shell, or a single command that is fed a file.
 * Nothing here blocks but opening. Private to remote/host. */
#ifndef REMOTE_HOST_SHELL_H
#define REMOTE_HOST_SHELL_H

#include "remote/host/host.h"
#include "remote/host/shell_frame.h"
#include "remote/ssh/connection.h"

struct shell {
    struct ssh_channel *channel; /* NULL while it is not open */
    char mark[40];
    bool privileged, kept;
    double nudged_s;  /* when it was last sent an empty line */
    int group;        /* its process group on the host, or 0 */
    size_t libraries; /* how many of the host's it has run */
    struct buffer input;
    bool feeding; /* from `source` */
    int source;

    struct host_call *call; /* NULL while it is idle */
    double active_s;        /* when the call was sent, or last took some of its file */
    double quickest_s;      /* of its calls so far, or 0 */
    struct frame frames[2]; /* standard output, errors */
};

bool shell_open(struct shell *shell, struct ssh_connection *connection, const char *command, struct error *err);
/* Makes a newly opened `sh` a kept shell. */
void shell_prepare(struct shell *shell);
void shell_load(struct shell *shell, const char *library);
/* Sends CALL's script to a kept shell. */
void shell_send(struct shell *shell, struct host_call *call);
/* Makes CALL the command that the shell was opened with, and SOURCE its input. */
void shell_feed(struct shell *shell, struct host_call *call, int source);
/* Writes and reads all that it can. The call is done once its output has ended and its lines were taken. */
bool shell_pump(struct shell *shell, struct error *err);
/* Makes the call, if any, done with status -1, and closes the channel. */
void shell_close(struct shell *shell);

#endif
