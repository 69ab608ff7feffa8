/* The guests' disk image, built once and kept in the cache, and how this machine can run it. */
#ifndef REMOTE_TESTBEDS_VM_IMAGE_H
#define REMOTE_TESTBEDS_VM_IMAGE_H

#include "remote/testbeds/testbed.h"

struct vm_image {
    const char *qemu;
    const char *disk; /* raw; never to be written */
    bool kvm;
};

/* Of several processes that find no image, one builds it and the others wait. */
bool vm_image_get(struct vm_image *image, struct arena *arena, const struct testbed_request *request,
                  struct error *err);

/* A command line for QEMU, which ends with NULL. */
struct qemu_command {
    struct arena *arena;
    const char **words;
    size_t count;
};

/* A machine with no display and no devices, whose serial console goes to the file LOG. */
struct qemu_command qemu_begin(const struct vm_image *image, struct arena *arena, const char *log);
/* A NULL FORMAT is for an option that takes no value. */
void qemu_add(struct qemu_command *command, const char *option, const char *format, ...) PRINTF_LIKE(3);
/* OPTIONS follow the file's name, as in ",snapshot=on". */
void qemu_add_disk(struct qemu_command *command, const char *path, const char *options);

#endif
