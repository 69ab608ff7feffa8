#include "remote/host/journal_holder.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"

/* Where this process's pid has its meaning: a boot and a pid namespace. NULL if /proc does not say. */
static const char *pid_space(struct arena *arena)
{
    struct buffer boot = {0};
    struct error ignored;
    struct stat space;
    bool known =
        file_read("/proc/sys/kernel/random/boot_id", 64, &boot, &ignored) && stat("/proc/self/ns/pid", &space) == 0;
    char *id = text_trim(buffer_finish(&boot, arena));
    return known ? arena_printf(arena, "%s/%ju/", id, (uintmax_t)space.st_ino) : NULL;
}

const char *holder_one_line(struct arena *arena, const char *text)
{
    char *line = arena_text(arena, text);
    for (char *at = line; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    return line;
}

const char *holder_record(struct arena *arena, const char *token, const char *purpose)
{
    char machine[256] = "";
    gethostname(machine, sizeof machine - 1);
    const char *since = timestamp_utc(arena, clock_wall_s());
    const char *space = pid_space(arena);
    return arena_printf(arena, "token %s\ncontroller %s%d\nabout '%s' (pid %d on %s, since %s)", token,
                        space ? space : "", getpid(), holder_one_line(arena, purpose), getpid(), machine, since);
}

const char *holder_field(struct arena *arena, const char *record, const char *name)
{
    size_t length = strlen(name);
    for (char **line = text_split(arena, record, "\n", NULL); *line; line++)
        if (text_starts(*line, name) && (*line)[length] == ' ')
            return *line + length + 1;
    return "";
}

bool holder_is_dead(struct arena *arena, const char *record)
{
    const char *controller = holder_field(arena, record, "controller"), *space = pid_space(arena);
    int64_t pid;
    if (!space || !text_starts(controller, space) || !units_parse_integer(controller + strlen(space), &pid))
        return false;
    return pid > 0 && pid <= INT32_MAX && kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}
