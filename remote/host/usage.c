#include "remote/host/usage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum {
    TICKS_PER_S = 100, /* USER_HZ, the unit of /proc/PID/stat */
    /* Fields of that file after the command's name. */
    STAT_PARENT = 1,
    STAT_CHILD_FAULTS = 8,
    STAT_UTIME = 11, /* then come stime, cutime and cstime */
    STAT_IGNORED = 30,
    SIGCHLD_BIT = 1 << 16,
    FEW_FORKS = 50, /* more than the readings themselves make */
};

struct member {
    long pid, parent;
    bool leader; /* a thread's files repeat its process's totals */
    bool ignores_children;
    double peak_bytes;
    double child_faults; /* rises whenever it waits for a child, however short that one's life was */
};

struct snapshot {
    struct member *members;
    size_t count;
    double cpu_s, peak_bytes;
    double clock_s; /* by task_clock.sh, or NAN */
    long newest_pid;
};

/* A process's lines are "/proc/PID/FILE:TEXT", and the one of stat is last. */
static void read_line(struct arena *arena, const char *line, struct member *member, struct snapshot *snapshot)
{
    char *text;
    long pid = strtol(line + strlen("/proc/"), &text, 10);
    if (pid != member->pid)
        *member = (struct member){.pid = pid};
    const char *value = strrchr(text, ':'), *name_end = strrchr(text, ')');
    if (text_starts(text, "/status:Tgid:"))
        member->leader = strtol(value + 1, NULL, 10) == pid;
    if (text_starts(text, "/status:VmHWM:"))
        member->peak_bytes = 1024 * strtod(value + 1, NULL);
    if (!text_starts(text, "/stat:") || !name_end || !member->leader)
        return;
    size_t count;
    char **fields = text_split(arena, name_end + 1, " ", &count);
    if (count <= STAT_IGNORED)
        return;
    for (size_t i = STAT_UTIME; i < STAT_UTIME + 4; i++)
        snapshot->cpu_s += strtod(fields[i], NULL) / TICKS_PER_S;
    if (!strstr(text, " (perfexp-reaper) "))
        snapshot->peak_bytes += member->peak_bytes;
    member->parent = strtol(fields[STAT_PARENT], NULL, 10);
    member->child_faults = strtod(fields[STAT_CHILD_FAULTS], NULL);
    member->ignores_children = strtoul(fields[STAT_IGNORED], NULL, 10) & SIGCHLD_BIT;
    *ARENA_PUSH(arena, snapshot->members, snapshot->count) = *member;
}

static struct snapshot read_snapshot(struct arena *arena, const char *output)
{
    struct snapshot snapshot = {.clock_s = NAN};
    struct member member = {0};
    for (char **line = text_split(arena, output, "\n", NULL); *line; line++) {
        const char *value = strchrnul(*line, ' ');
        if (text_starts(*line, "/proc/"))
            read_line(arena, *line, &member, &snapshot);
        else if (text_starts(*line, "process-clock ") && value[1])
            snapshot.clock_s = strtod(value, NULL);
        else if (text_starts(*line, "process-newest "))
            snapshot.newest_pid = strtol(value, NULL, 10);
    }
    return snapshot;
}

static const struct member *find(const struct snapshot *snapshot, long pid)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot->members[i].pid == pid)
            return &snapshot->members[i];
    return NULL;
}

/* Whether ENDED left a living parent that did not wait for it. */
static bool ended_unwaited(const struct member *ended, const struct snapshot *old, const struct snapshot *new)
{
    const struct member *before = find(old, ended->parent), *after = find(new, ended->parent);
    return before && after && after->child_faults == before->child_faults;
}

struct usage usage_between(const char *before, const char *after, long our_forks)
{
    struct arena arena = {0};
    struct snapshot old = read_snapshot(&arena, before), new = read_snapshot(&arena, after);
    struct usage usage = {.cpu_s = new.cpu_s - old.cpu_s, .peak_bytes = new.peak_bytes};
    size_t ended = 0;
    for (const struct member *each = old.members; each < old.members + old.count; each++) {
        bool gone = !find(&new, each->pid);
        ended += gone;
        usage.cpu_lost |= gone && ended_unwaited(each, &old, &new);
        /* Children that both began and ended in between show only in the pids that were given out. */
        usage.cpu_lost |= each->ignores_children && labs(new.newest_pid - old.newest_pid) > FEW_FORKS + our_forks;
    }
    usage.replaced = MIN(ended, new.count + ended - old.count);
    if (isfinite(new.clock_s - old.clock_s)) {
        usage.cpu_s = new.clock_s - old.clock_s;
        usage.cpu_lost = false;
    }
    arena_release(&arena);
    return usage;
}
