#include "base/cpus.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"

static bool scan_cpu(const char **text, size_t *cpu)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *rest;
    *cpu = strtoul(*text, &rest, 10);
    *text = rest;
    return *cpu < CPU_SETSIZE;
}

bool cpus_parse(const char *text, cpu_set_t *set)
{
    CPU_ZERO(set);
    while (*text) {
        size_t first, last;
        if (!scan_cpu(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            if (!scan_cpu(&text, &last) || last < first)
                return false;
        }
        for (size_t cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, set);
        if (*text && (*text++ != ',' || !*text))
            return false;
    }
    return true;
}

const char *cpus_format(struct arena *arena, const cpu_set_t *set)
{
    struct buffer text = {0};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, set))
            continue;
        size_t first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, set))
            cpu++;
        buffer_printf(&text, "%s%zu", text.length ? "," : "", first);
        if (cpu > first)
            buffer_printf(&text, "-%zu", cpu);
    }
    return buffer_finish(&text, arena);
}

size_t cpus_nth(const cpu_set_t *set, size_t n)
{
    n %= (size_t)CPU_COUNT(set);
    size_t cpu = 0;
    while (!CPU_ISSET(cpu, set) || n-- > 0)
        cpu++;
    return cpu;
}
