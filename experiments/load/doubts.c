#include "experiments/load/doubts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "experiments/load/tool.h"

#define UNSERVED_LABEL "perfexp-unserved"

extern const struct embedded_file load_files[];

static const double LOOK_AT = 0.8, WAITED = 0.5; /* shares of the phase */

void doubts_watch_connections(const struct job *job, struct job_client *client, const struct phase *phase)
{
    const char *command = buffer_finish(&client->command, job->arena);
    buffer_printf(
        &client->command,
        "command -v ss >/dev/null || echo " UNSERVED_LABEL " unknown\n"
        "{ sleep %.3f; ss -tin state established 'dport = :%d' | awk -v waited_ms=%.0f -v label=" UNSERVED_LABEL
        " %s; } 2>/dev/null &\n%s%s",
        phase->warmup_s + LOOK_AT * phase->duration_s, job->request->port, 1e3 * WAITED * phase->duration_s,
        shell_quote(job->arena, embedded_text(load_files, "experiments/load/unserved.awk")),
        client->compound ? "" : "exec ", command);
    client->compound = true;
}

void doubts_count_unserved(struct job *job, struct job_client *client)
{
    const char *line = strstr(client->run->out, UNSERVED_LABEL " ");
    if (!line)
        return;
    if (text_starts(line, UNSERVED_LABEL " unknown")) {
        job_warn(job,
                 "'%s' has no ss, so connections that the server never answers go unnoticed; install iproute2 "
                 "there, which Red Hat calls iproute.",
                 client->host->name);
        return;
    }
    double count = strtod(line + strlen(UNSERVED_LABEL), NULL);
    reading_add_errors(job->arena, &client->reading, "on connections that the server never answered", count);
    job_flag(job, "starved", "the server never answered %.0f of the %" PRId64 " connections from '%s'", count,
             client->connections, client->host->name);
}

/* Why the latencies cannot be right, or NULL. The tools round them to three digits. */
static const char *impossible_latency(struct arena *arena, const struct reading *total)
{
    const double *mean = reading_get(total, "mean_us"), *max = reading_get(total, "max_us");
    if (mean && max && *mean > 1.02 * *max)
        return arena_printf(arena, "a mean_us of %g beside a max_us of %g", *mean, *max);
    const char *lower_name = NULL;
    double lower = 0;
    for (const struct histogram_metric *row = histogram_metrics; row->name; row++) {
        const double *value = row->percent > 0 ? reading_get(total, row->name) : NULL;
        if (!value)
            continue;
        if (*value <= 0 && mean && *mean >= 1)
            return arena_printf(arena, "a %s of %g beside a mean_us of %g", row->name, *value, *mean);
        if (1.02 * *value < lower)
            return arena_printf(arena, "a %s of %g beside a %s of %g", row->name, *value, lower_name, lower);
        lower = *value;
        lower_name = row->name;
    }
    return NULL;
}

static void review_latencies(struct job *job, struct reading *total)
{
    const char *tool = job->settings.tool->name, *impossible = impossible_latency(job->arena, total);
    if (impossible) {
        job_flag(job, "mistimed", "%s gave %s, so its latencies were left out", tool, impossible);
        size_t kept = 0;
        for (size_t i = 0; i < total->metric_count; i++)
            if (!text_ends(total->metrics[i].name, "_us"))
                total->metrics[kept++] = total->metrics[i];
        total->metric_count = kept;
    } else if (!reading_get(total, "mean_us") || (total->unreadable && !reading_get(total, total->unreadable))) {
        job_flag(job, "mistimed", "%s gave no %s that perfexp can read", tool,
                 total->unreadable ? total->unreadable : "mean_us");
    }
}

void doubts_review(struct job *job, struct reading *total)
{
    if (!total->counted)
        return;
    review_latencies(job, total);
    const double *resent = reading_get(total, "resent");
    if (resent && *resent > job->request->max_errors * total->requests)
        job_flag(job, "dropping",
                 "the server closed connections without answering, and %.0f requests were sent again "
                 "for %.0f answers",
                 *resent, total->requests);
}
