/* Stands in for the other files of this folder on a host without liburing. */
#include "server/net/backend.h"

static bool refuse(struct loop *loop, struct error *err)
{
    (void)loop;
    return error_set(err, "this build has no io_uring; install liburing 2.3 or later with its headers (liburing-dev, "
                          "or liburing-devel) and build again, or choose the backend epoll");
}

static void close_nothing(struct loop *loop)
{
    (void)loop;
}

const struct backend uring_backend = {.name = "io_uring", .open = refuse, .close = close_nothing};
