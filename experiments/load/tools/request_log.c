#include "experiments/load/tools/request_log.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tools/parsers.h"

extern const struct embedded_file load_files[];

bool request_log_parse(struct arena *arena, const char *text, struct reading *reading, struct error *err)
{
    reading->histogram = ARENA_NEW(arena, struct histogram, 1);
    for (char **word = text_split(arena, text, " \n", NULL); *word; word += 2) {
        int64_t microseconds, count;
        if (!word[1] || !units_parse_integer(word[0], &microseconds) || !units_parse_integer(word[1], &count) ||
            microseconds < 0 || microseconds > INT64_MAX / 1000 || count < 1 || count > UINT32_MAX)
            return error_set(err, "perfexp cannot read its log of requests");
        histogram_add(reading->histogram, (uint64_t)microseconds * 1000, (uint64_t)count);
    }
    return true;
}

bool request_log_read(struct job *job, struct job_client *client, const char *is_right, struct error *err)
{
    struct arena *arena = job->arena;
    const char *program = arena_printf(arena, "%s\n%s { count($3) }",
                                       embedded_text(load_files, "experiments/load/tools/request_log.awk"), is_right);
    const char *log = shell_quote(arena, arena_printf(arena, "%s/" REQUEST_LOG, client->deployment->trial_folder));
    struct host_call call = {
        .host = client->host,
        .script = arena_printf(arena, "awk %s %s* && rm -f %s*", shell_quote(arena, program), log, log),
        .what = "reading the log of requests",
        .timeout_s = fmax(job->deadline_at_s - clock_now_s(), HOST_TIMEOUT_S),
    };
    client->reading.metric_count = 0; /* the histogram has them all */
    bool ok = host_run(&call, err) && host_succeeded(&call, err) &&
              request_log_parse(arena, buffer_text(&call.out), &client->reading, err);
    host_call_release(&call);
    if (ok && (double)client->reading.histogram->count < 0.99 * client->reading.requests)
        return error_set(err, "its log holds only %" PRIu64 " of %.0f requests; is the disk full?",
                         client->reading.histogram->count, client->reading.requests);
    return ok;
}
