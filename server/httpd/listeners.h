/* The listening sockets: one for each worker, in one SO_REUSEPORT group that nothing else belongs to. */
#ifndef SERVER_HTTPD_LISTENERS_H
#define SERVER_HTTPD_LISTENERS_H

#include "base/error.h"
#include "server/httpd/settings.h"

/* Fills FDS with one socket for each worker, and gives the port, which the kernel chooses if the settings say 0. */
bool listeners_open(const struct server_settings *settings, int *fds, uint16_t *port, struct error *err);
/* Frees the port at once, though io_uring holds the sockets for a moment after their process has gone. */
void listeners_shut(const int *fds, size_t count);

#endif
