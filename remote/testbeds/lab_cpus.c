/* Which CPUs each host of the lab runs on. */
#include <assert.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/testbeds/lab.h"

size_t *lab_list_cpus(struct arena *arena, size_t *count)
{
    cpu_set_t left;
    if (sched_getaffinity(0, sizeof left, &left) != 0)
        cpus_parse("0", &left);
    size_t *list = NULL;
    *count = 0;
    while (CPU_COUNT(&left) > 0) {
        size_t first = cpus_nth(&left, 0);
        const char *path = arena_printf(arena, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", first);
        struct buffer text = {0};
        struct error ignored;
        cpu_set_t core;
        bool readable = file_read(path, 4096, &text, &ignored);
        if (!cpus_parse(text_trim(buffer_finish(&text, arena)), &core) || !readable)
            CPU_ZERO(&core);
        CPU_SET(first, &core);
        CPU_AND(&core, &core, &left);
        CPU_XOR(&left, &left, &core);
        for (size_t i = 0; i < (size_t)CPU_COUNT(&core); i++)
            *ARENA_PUSH(arena, list, *count) = cpus_nth(&core, i);
    }
    return list;
}

struct span {
    size_t first, count;
};

/* The INDEXth of PARTS equal parts. With too few CPUs, parts take turns at them. */
static struct span part_of(struct span whole, size_t index, size_t parts)
{
    assert(whole.count > 0 && parts > 0);
    if (whole.count < parts)
        return (struct span){whole.first + index % whole.count, 1};
    return (struct span){whole.first + index * (whole.count / parts), whole.count / parts};
}

bool lab_share_cpus(struct lab *lab, const size_t *allowed, size_t count, size_t index, size_t labs)
{
    struct span ours = part_of((struct span){0, count}, index, labs), serving = ours, rest = ours;
    size_t clients = lab->client_count, servers = lab->host_count - clients;
    if (ours.count > 1) {
        /* The server, each service and the load get equal parts; the load gets more if its clients would share. */
        serving.count = ours.count > servers ? ours.count / (servers + 1) * servers : ours.count - 1;
        if (ours.count > clients && ours.count - clients < serving.count)
            serving.count = ours.count - clients;
        rest = (struct span){ours.first + serving.count, ours.count - serving.count};
    }
    for (size_t i = 0; i < lab->host_count; i++) {
        struct span span = i < servers ? part_of(serving, i, servers) : part_of(rest, i - servers, clients);
        CPU_ZERO(&lab->hosts[i].cpus);
        for (size_t n = 0; n < span.count; n++)
            CPU_SET(allowed[span.first + n], &lab->hosts[i].cpus);
    }
    return ours.count > 1;
}
