#include "experiments/load/tool.h"

#include "base/choices.h"

/* The first is the default. The schema needs the names as constants, so one list gives both arrays. */
#define TOOLS(ROW)                               \
    ROW("perfexp-load", perfexp_load_tool)       \
    ROW("wrk", wrk_tool)                         \
    ROW("twrk", twrk_tool)                       \
    ROW("wrk2", wrk2_tool)                       \
    ROW("redis-benchmark", redis_benchmark_tool) \
    ROW("h2load", h2load_tool)                   \
    ROW("pgbench", pgbench_tool)                 \
    ROW("sysbench", sysbench_tool)               \
    ROW("k6", k6_tool)

#define DECLARE(name, variable) extern const struct tool variable;
#define NAME(name, tool) name,
#define ADDRESS(name, tool) &(tool),
TOOLS(DECLARE)
const char *const tool_names[] = {TOOLS(NAME) NULL};
static const struct tool *const tools[] = {TOOLS(ADDRESS)};

const struct tool *tool_of(const struct node *load)
{
    if (node_get(load, "command"))
        return &command_tool;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equal(tool_names[i], node_text(load, "tool", NULL)))
            return tools[i];
    return tools[0];
}

bool tool_honours(const struct tool *tool, const char *key)
{
    return choices_have(tool->keys, key) || text_equal(key, "cpus") || text_equal(key, "build") ||
           (text_equal(key, "tool") && tool != &command_tool);
}

const char *tool_names_with(struct arena *arena, const char *key)
{
    const char *names[COUNT_OF(tools)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tool_honours(tools[i], key))
            names[count++] = tool_names[i];
    return text_join(arena, names, count, ", ");
}
