/* Reading what counters.sh prints. */
#include "experiments/trial/counters/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

/* The next number of the line, or NAN. */
static double take(char **rest)
{
    char *start = *rest;
    double value = strtod(start, rest);
    return *rest > start && isfinite(value) && value >= 0 ? value : NAN;
}

static void read_cpu(struct arena *arena, char *rest, struct sample *sample)
{
    struct sample_cpu cpu = {.number = strtoul(rest, &rest, 10)};
    for (size_t i = 0; i < CPU_COLUMNS; i++)
        cpu.columns[i] = take(&rest);
    if (cpu.number < CPU_SETSIZE)
        *ARENA_PUSH(arena, sample->cpus, sample->cpu_count) = cpu;
}

static void read_role(struct arena *arena, char *rest, struct sample *sample)
{
    struct sample_role role = {.index = strtoul(rest, &rest, 10)};
    role.cpu_s = take(&rest) / 100;
    role.faults = take(&rest);
    role.major_faults = take(&rest);
    role.throttled_s = take(&rest) / 1e6;
    *ARENA_PUSH(arena, sample->roles, sample->role_count) = role;
}

static void read_thread(struct arena *arena, char *rest, struct sample_role *role)
{
    struct sample_thread thread = {.id = strtol(rest, &rest, 10)};
    thread.running_s = take(&rest) / 1e9;
    thread.queued_s = take(&rest) / 1e9;
    thread.switches = take(&rest);
    (void)ARENA_PUSH(arena, role->threads, role->thread_count);
    size_t at = role->thread_count - 1;
    for (; at > 0 && role->threads[at - 1].id > thread.id; at--)
        role->threads[at] = role->threads[at - 1];
    role->threads[at] = thread;
}

static void read_line(struct arena *arena, const char *word, char *rest, struct sample *sample)
{
    if (text_equal(word, "disk"))
        *ARENA_PUSH(arena, sample->disks_busy_s, sample->disk_count) = take(&rest) / 1e3;
    else if (text_equal(word, "role"))
        read_role(arena, rest, sample);
    else if (text_equal(word, "thread") && sample->role_count)
        read_thread(arena, rest, &sample->roles[sample->role_count - 1]);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (text_equal(word, counter_names[counter]))
            sample->totals[counter] = take(&rest);
}

static struct samples read_samples(struct arena *arena, const char *output)
{
    struct samples all = {0};
    for (char **line = text_split(arena, output, "\n", NULL); *line; line++) {
        char *rest = strchrnul(*line, ' ');
        if (text_starts(*line, "sample ")) {
            struct sample *sample = ARENA_PUSH(arena, all.items, all.count);
            *sample = (struct sample){.at_s = take(&rest)};
            for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
                sample->totals[counter] = NAN;
        } else if (all.count && text_starts(*line, "cpu") && strspn(*line + 3, "0123456789")) {
            read_cpu(arena, *line + 3, &all.items[all.count - 1]);
        } else if (all.count && *rest) {
            *rest = '\0';
            read_line(arena, *line, rest + 1, &all.items[all.count - 1]);
        }
    }
    return all;
}

struct samples samples_parse(struct arena *arena, const char *opening, const char *closing)
{
    /* The closing sample is printed before those that were taken on the way. */
    struct samples opened = read_samples(arena, opening), later = read_samples(arena, closing), all = {0};
    if (!opened.count || !later.count || !(later.items->at_s > opened.items->at_s))
        return all;
    *ARENA_PUSH(arena, all.items, all.count) = opened.items[0];
    for (const struct sample *each = later.items + 1; each < later.items + later.count; each++)
        if (each->at_s > all.items[all.count - 1].at_s && each->at_s < later.items->at_s)
            *ARENA_PUSH(arena, all.items, all.count) = *each;
    *ARENA_PUSH(arena, all.items, all.count) = later.items[0];
    return all;
}

static char **next_allowance(char **lines)
{
    while (*lines && !text_starts(*lines, "allowance "))
        lines++;
    return lines;
}

/* Both outputs list the same counters in the same order, as "allowance NAME COUNT". */
const char *samples_allowances_exceeded(struct arena *arena, const char *before, const char *after)
{
    char **old = text_split(arena, before, "\n", NULL), **now = text_split(arena, after, "\n", NULL);
    if (!*next_allowance(now))
        return NULL;
    struct buffer text = {0};
    for (; *(old = next_allowance(old)) && *(now = next_allowance(now)); old++, now++) {
        const char *name = *now + strlen("allowance "), *count = strrchr(*now, ' ');
        double rise = strtod(count, NULL) - strtod(strrchr(*old, ' '), NULL);
        if (rise > 0)
            buffer_printf(&text, "%s%.*s +%.0f", text.length ? ", " : "", (int)(count - name), name, rise);
    }
    return buffer_finish(&text, arena);
}
