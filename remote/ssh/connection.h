/* An SSH connection and the commands that run over it. Only ssh_connect and ssh_channel_open block. A caller's loop
 * is: ssh_receive; write to and read from every channel until it has no more; ssh_send; poll.
 * After ERROR_HOST_LOST only ssh_disconnect is of use. Messages do not name the host. */
#ifndef REMOTE_SSH_CONNECTION_H
#define REMOTE_SSH_CONNECTION_H

#include "remote/ssh/target.h"
#include "remote/ssh/wait.h"

struct ssh_connection;
struct ssh_channel;

/* Connects, checks the host key and logs in. What trying again may cure is ERROR_HOST_LOST. */
bool ssh_connect(const struct ssh_target *target, const struct ssh_wait *wait, struct ssh_connection **connection,
                 struct error *err);
/* Frees its channels too. Their commands see the end of their input. */
void ssh_disconnect(struct ssh_connection *connection);
bool ssh_receive(struct ssh_connection *connection, struct error *err);
/* Also sends keepalives. */
bool ssh_send(struct ssh_connection *connection, struct error *err);
struct pollfd ssh_pollfd(const struct ssh_connection *connection);

/* The login shell parses COMMAND. */
bool ssh_channel_open(struct ssh_connection *connection, const char *command, const struct ssh_wait *wait,
                      struct ssh_channel **channel, struct error *err);
/* Takes from INPUT as much as the host has room for. What a command that has ended cannot take is dropped. */
bool ssh_channel_write(struct ssh_channel *channel, struct buffer *input, struct error *err);
/* False while new keys are being agreed; call it again then. */
bool ssh_channel_end_input(struct ssh_channel *channel);
/* STREAM is 0 for standard output and 1 for errors. LENGTH is the room, then what came; 0 if there is nothing now. */
bool ssh_channel_read(struct ssh_channel *channel, int stream, char *bytes, size_t *length, struct error *err);
/* Whether the command has ended and all its output was read. STATUS is as a shell would give it. */
bool ssh_channel_ended(struct ssh_channel *channel, int *status);
/* Does not end the command. */
void ssh_channel_close(struct ssh_channel *channel);

#endif
