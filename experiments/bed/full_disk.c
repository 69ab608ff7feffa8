#include "experiments/bed/full_disk.h"

#include "base/text.h"

/* The columns of df -P are the device, the size, what is used and what is left. A disk with no count of inodes has a
 * size of 0. */
static const char IS_FULL[] =
    "{ df -Pk %s; df -Pi %s; } | awk '$2 ~ /^[1-9][0-9]*$/ && $4 + 0 < 16 { full = 1 } END { exit !full }'";

bool full_disk_explain(const struct testbed *testbed, struct error *err)
{
    if (err->kind != ERROR_FAILED && err->kind != ERROR_HOST_LOST)
        return false;
    struct arena arena = {0};
    for (size_t i = 0; i < testbed->host_count; i++) {
        struct host *host = testbed->hosts[i];
        const char *folder = shell_quote(&arena, host->work);
        struct error ignored;
        if (host_do(host, "df", arena_printf(&arena, IS_FULL, folder, folder), &ignored))
            error_suffix(err, "on '%s' the disk of %s is full, so free some space there", host->name, host->work);
    }
    arena_release(&arena);
    return false;
}
