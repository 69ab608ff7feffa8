/* Programs that run on this machine: ssh, ssh-keygen, tar, ip, QEMU. Each gets a session of its own, so that Ctrl-C
 * at the terminal does not cut a connection that the clean-up needs, and each dies with the process that started it. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

#include "base/buffer.h"

/* Looks on PATH and in the sbin folders. The error names the Debian PACKAGE to install. */
bool child_find(struct arena *arena, const char *name, const char *package, const char **path, struct error *err);
/* ARGV[0] is a path. A descriptor of -1 is /dev/null. */
bool child_start(const char *const *argv, int input, int output, int errors, pid_t *child, struct error *err);
/* Kills the child's process group and reaps the child. */
void child_stop(pid_t child);
/* Gives the status as a shell would. The child is stopped on an interrupt or after TIMEOUT_S. */
bool child_wait(pid_t child, double timeout_s, int *status, struct error *err);
/* Runs ARGV to its end and adds its standard output to OUT, unless NULL. With a NULL STATUS, any but 0 is an error
 * that quotes the program. */
bool child_run(const char *const *argv, double timeout_s, struct buffer *out, int *status, struct error *err);

/* A file with no name, to take a child's output. */
bool child_scratch_file(int *descriptor, struct error *err);
/* Adds the whole of such a file to OUT. */
void child_read_scratch(int descriptor, struct buffer *out);

#endif
