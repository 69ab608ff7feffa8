#include "cmd/cluster.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/experiment.h"
#include "cmd/progress.h"
#include "cmd/running.h"
#include "cmd/source.h"
#include "experiments/run/slurm.h"

const struct flag cluster_flags[] = {
    {.name = "slurm",
     .value = "N",
     .help = "Run N shards as a Slurm job array, each on a node for each host, and merge them."},
    {.name = "slurm-arg",
     .value = "ARGUMENT",
     .help = "Passed to sbatch, as in --slurm-arg=--time=2:00:00.",
     .repeatable = true},
    {0},
};

/* The nodes take the place of the test bed's hosts, and its consent goes for them. */
static bool read_consent(const struct invocation *call, const char **allowed, struct error *err)
{
    const struct node **testbeds;
    size_t count;
    if (!experiment_load_testbeds(call, call->operands[0], &testbeds, &count, err))
        return false;
    const struct node *allow = node_get(testbeds[0], "allow");
    const char **words = ARENA_NEW(call->arena, const char *, node_count(allow));
    for (size_t i = 0; i < node_count(allow); i++)
        words[i] = allow->items[i]->text;
    *allowed = text_join(call->arena, words, node_count(allow), ",");
    return count == 1 || error_input(err, "--slurm finds its own hosts; give at most one --testbed, for its 'allow'");
}

static bool load_on(const struct invocation *call, const char *hosts, const struct plan **plan, struct error *err)
{
    static const struct flag testbed = {.name = "testbed"};
    struct invocation on_hosts = *call;
    on_hosts.given = NULL;
    on_hosts.given_count = 0;
    for (size_t i = 0; i < call->given_count; i++)
        if (!text_equal(call->given[i].flag->name, testbed.name))
            *ARENA_PUSH(call->arena, on_hosts.given, on_hosts.given_count) = call->given[i];
    *ARENA_PUSH(call->arena, on_hosts.given, on_hosts.given_count) = (struct given_flag){&testbed, hosts};
    return experiment_load(&on_hosts, plan, err);
}

/* Checks the matrix as the tasks will, against hosts like theirs. Guests refuse nothing, and tell which are needed. */
static bool load_for_nodes(const struct invocation *call, struct slurm_request *request, const struct plan **plan,
                           struct error *err)
{
    if (!load_on(call, "vm", plan, err))
        return false;
    request->services = (*plan)->service_hosts;
    struct buffer nodes = {0};
    buffer_printf(&nodes, "{server: {ssh: node-2}, client: {ssh: node-1}, allow: [%s], services: {", request->allowed);
    for (size_t i = 0; i < request->services->count; i++)
        buffer_printf(&nodes, "%s: {ssh: node-%zu}, ", request->services->items[i]->key, i + 3);
    buffer_add_text(&nodes, "}}");
    return load_on(call, buffer_finish(&nodes, call->arena), plan, err);
}

static const char *real_path(const char *path, struct arena *arena)
{
    char *resolved = realpath(path, NULL);
    const char *copy = arena_text(arena, resolved ? resolved : path);
    free(resolved);
    return copy;
}

/* A link stays a link, since a matrix's relative paths start beside the name that it was given by. */
static const char *absolute(const char *path, struct arena *arena)
{
    return *path == '/' ? path : arena_printf(arena, "%s/%s", real_path(".", arena), path);
}

static const char **task_command(const struct invocation *call)
{
    const char **words = ARENA_NEW(call->arena, const char *, call->given_count + 4);
    size_t count = 0;
    words[count++] = real_path("/proc/self/exe", call->arena);
    words[count++] = "run";
    words[count++] = absolute(call->operands[0], call->arena);
    for (size_t i = 0; i < call->given_count; i++) {
        const char *name = call->given[i].flag->name;
        if (text_equal(name, "set") || text_equal(name, "without") || text_equal(name, "only") ||
            text_equal(name, "label"))
            words[count++] = arena_printf(call->arena, "--%s=%s", name, call->given[i].value);
    }
    return words;
}

bool cluster_run(const struct invocation *call, struct error *err)
{
    struct progress progress = {0};
    struct slurm_request request = {.command = task_command(call), .listener = progress_listener(&progress)};
    const struct plan *plan;
    int64_t shards;
    size_t count;
    if (!units_parse_integer(flag_value(call, "slurm", ""), &shards) || shards < 1)
        return error_input(err, "--slurm cannot be '%s'; give the number of shards", flag_value(call, "slurm", ""));
    request.shards = (size_t)shards;
    request.arguments = flag_values(call, "slurm-arg", &count);
    request.db = absolute(flag_db(call), call->arena);
    if (!read_consent(call, &request.allowed, err) || !load_for_nodes(call, &request, &plan, err) ||
        !running_can_shard(plan, request.shards, err))
        return false;
    request.matrix = plan->matrix;
    interrupt_catch();
    struct run_outcome outcome = {0};
    return slurm_run(&request, &outcome, err) && source_print_run(call, flag_db(call), outcome.run, err) &&
           running_verdict(&outcome, false, err);
}
