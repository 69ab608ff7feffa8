/* A system call filter like a container runtime's, for measuring what having one costs. It is no sandbox. */
#ifndef SERVER_HTTPD_SECCOMP_H
#define SERVER_HTTPD_SECCOMP_H

#include "base/error.h"

/* Covers this thread and all that it starts later. Succeeds only once the filter was seen to refuse a call. */
bool seccomp_install(struct error *err);
/* Whether any filter covers this thread. */
bool seccomp_active(void);

#endif
