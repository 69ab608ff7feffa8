#include "experiments/load/tools/redis_misses.h"

#include <ctype.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/load/tools/redis_tls.h"

/* Sets *NUMBER to what follows LABEL in the reply to COMMAND. */
static bool ask(struct job *job, const char *command, const char *label, double *number, struct error *err)
{
    static const char *const flags[][2] = {{"-a", "-a"}, {"--user", "--user"}, {"--dbnum", "-n"}};
    const struct job_client *client = &job->clients[0];
    const struct node *args = job->settings.args;
    struct buffer script = {0};
    buffer_printf(&script, "PATH=%s:$PATH timeout 10 %s -h %s -p %d",
                  shell_quote(job->arena, dirname(arena_text(job->arena, client->program))),
                  text_ends(client->program, "/redis6-benchmark") ? "redis6-cli" : "redis-cli",
                  shell_quote(job->arena, job->request->address), job->request->port);
    buffer_add_text(&script, redis_tls_flags(job, client));
    for (size_t i = 0; i + 1 < node_count(args); i++)
        for (size_t f = 0; f < COUNT_OF(flags); f++)
            if (text_equal(args->items[i]->text, flags[f][0]))
                buffer_printf(&script, " %s %s", flags[f][1], shell_quote(job->arena, args->items[i + 1]->text));
    buffer_printf(&script, " %s 2>/dev/null", command);
    struct host_call call = {
        .host = client->host, .script = buffer_finish(&script, job->arena), .what = "asking Redis"};
    char *reply;
    int status;
    if (!host_ask(call, job->arena, &status, &reply, err))
        return false;
    const char *found = strstr(reply, label);
    *number = found && isdigit((unsigned char)found[strlen(label)]) ? strtod(found + strlen(label), NULL) : NAN;
    if (isnan(*number))
        job_warn(job, "redis-cli could not ask the server whether the tests found any data, so they may have measured "
                      "only misses.");
    return true;
}

bool redis_misses_before_pops(struct job *job, const struct redis_test *test, int64_t count, struct error *err)
{
    double size;
    if (!ask(job, test->size_command, "", &size, err))
        return false;
    if (size < 0.5 * (double)count)
        job_flag(job, "missing", "%s had %.0f elements for its %" PRId64 " requests; add %s to load.tests", test->name,
                 size, count, test->drains);
    return true;
}

bool redis_misses_count(struct job *job, double *misses, struct error *err)
{
    return ask(job, "info stats", "keyspace_misses:", misses, err);
}
