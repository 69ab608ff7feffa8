/* What a command has systemd start is no descendant of it, and may be meant to stay. So it is named, not ended. */
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "experiments/bed/bed.h"

extern const struct embedded_file bed_files[];

/* Each host's list has a newline before and after every name. */
bool bed_list_units(struct bed *bed, struct arena *arena, const char ***units, struct error *err)
{
    struct host_call *calls = ARENA_NEW(arena, struct host_call, bed->host_count);
    *units = ARENA_NEW(arena, const char *, bed->host_count);
    for (size_t i = 0; i < bed->host_count; i++)
        calls[i] = (struct host_call){.host = bed->hosts[i].host,
                                      .script = embedded_text(bed_files, "experiments/bed/units.sh"),
                                      .what = "listing systemd's units"};
    bool ok = host_run_all(calls, bed->host_count, err);
    for (size_t i = 0; i < bed->host_count; i++) {
        (*units)[i] = arena_printf(arena, "\n%s", buffer_text(&calls[i].out));
        host_call_release(&calls[i]);
    }
    return ok;
}

bool bed_find_left_units(struct bed *bed, const char *const *before, struct arena *arena, struct error *err)
{
    const char **now;
    if (!bed_list_units(bed, arena, &now, err))
        return false;
    struct buffer left = {0};
    for (size_t i = 0; i < bed->host_count; i++) {
        for (char **unit = text_split(arena, now[i], "\n", NULL); *unit; unit++) {
            const char *name = arena_printf(arena, "%s on '%s'", *unit, bed->hosts[i].host->name);
            bool started = !strstr(before[i], arena_printf(arena, "\n%s\n", *unit));
            if (started)
                listener_note(&bed->listener,
                              "%s was started during a trial and outlived it. perfexp does not end what systemd "
                              "starts; if a command of yours started it, stop it in an after_stop hook.",
                              name);
            if (started || (bed->left_units && strstr(bed->left_units, name)))
                buffer_printf(&left, "%s%s", left.length ? ", " : "", name);
        }
    }
    bed->left_units = left.length ? buffer_finish(&left, &bed->arena) : NULL;
    return true;
}
