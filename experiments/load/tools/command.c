/* `load.command`: any shell command that prints lines `METRIC name value`, or numbers that `load.metrics` finds. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "experiments/load/output_metrics.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"

enum {
    MAX_METRICS = 2000,
    MAX_NAME_BYTES = 200,
    MAX_SEARCHED_MIB = 16
};

static bool is_name(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || name[i] == 0x7f)
            return false;
    return length <= MAX_NAME_BYTES && utf8_valid_length(name, length) == length;
}

static bool add_metric(struct arena *arena, const char *name, const char *text, struct reading *reading,
                       struct error *err)
{
    double value;
    const double *known = reading_get(reading, name);
    if (!units_parse_number(text, &value))
        return error_set(err, "the value is not a finite number");
    if (known && *known != value)
        return error_set(err, "it had already reported %s; report each metric once", units_exact(*known).text);
    if (!known && reading->metric_count == MAX_METRICS)
        return error_set(err, "a trial holds at most %d metrics", MAX_METRICS);
    if (!known)
        reading_set(arena, reading, arena_text(arena, name), value);
    return true;
}

/* LINE ends at a carriage return. */
static bool parse_part(struct arena *arena, const char *line, struct reading *reading, struct error *err)
{
    const char *start = line;
    line += strspn(line, (const char[]){' ', '\t', HOST_NUL, '\0'});
    if (!text_starts(line, "METRIC ") && !text_starts(line, "METRIC\t"))
        return true;
    if (memchr(start, HOST_NUL, strcspn(start, "\r")))
        return error_set(err, "it printed a METRIC line with a NUL byte in it; print plain text");
    struct arena scratch = {0}; /* a flood of such lines must cost no memory */
    size_t count;
    char **words = text_split(&scratch, arena_copy(&scratch, line, strcspn(line, "\r")), " \t", &count);
    bool ok = count == 3 && is_name(words[1]) ? add_metric(arena, words[1], words[2], reading, err)
                                              : error_set(err, "the form is 'METRIC name value', with no unit");
    if (!ok)
        error_prefix(err, "it printed '%.*s'", (int)strcspn(arena_printf(&scratch, "%.120s", line), "\r"), line);
    arena_release(&scratch);
    return ok;
}

bool command_parse_line(struct arena *arena, const char *line, struct reading *reading, struct error *err)
{
    for (; *line; line += strcspn(line, "\r"), line += *line == '\r')
        if (!parse_part(arena, line, reading, err))
            return false;
    return true;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    const struct node *command = node_get(settings->typed, "command");
    if (command->text[strspn(command->text, " \t\r\n")] == '\0')
        problems_add(problems, command->place, "load.command is empty; give a command that prints 'METRIC name value'");
    if (plan->client_count > 1 && plan->metric && !reading_name_merges(plan->metric))
        problems_add(problems, command->key_place,
                     "the metric '%s' cannot be merged over %zu clients; use one client, or if its values add up, "
                     "name it rps or end its name in _total",
                     plan->metric, plan->client_count);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)phase, (void)err;
    buffer_add_text(&client->command, node_text(job->settings.typed, "command", ""));
    client->compound = true;
    return true;
}

static void on_line(struct job *job, struct job_client *client, const char *line)
{
    struct error error;
    if (!client->complaint && !command_parse_line(job->arena, line, &client->reading, &error))
        client->complaint = arena_text(job->arena, error.message);
    if (client->complaint || !node_count(node_get(job->settings.typed, "metrics")))
        return;
    buffer_printf(&client->output, "%s\n", line);
    if (client->output.length > (size_t)MAX_SEARCHED_MIB << 20)
        client->complaint = arena_printf(
            job->arena, "it printed more than the %d MiB that load.metrics searches; pass its output through `tail`",
            MAX_SEARCHED_MIB);
}

static bool take_metrics(struct job *job, struct job_client *client, struct error *err)
{
    const struct node *metrics = node_get(job->settings.typed, "metrics");
    /* The one has every line, and the other a long line whole. */
    const char *out = client->output.length > strlen(client->run->out) ? client->output.data : client->run->out;
    for (size_t i = 0; i < node_count(metrics); i++) {
        const char *name = metrics->items[i]->key;
        double value;
        if (!output_metric_take(metrics->items[i], out, client->run->errors, &value, err))
            return false;
        if (reading_get(&client->reading, name))
            return error_set(err, "it printed a METRIC line for '%s', which load.metrics has too; keep one", name);
        reading_set(job->arena, &client->reading, name, value);
    }
    return true;
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)phase;
    if (!job_exited_well(job, client, err))
        return false;
    if (client->complaint)
        return error_set(err, "%s", client->complaint);
    if (!take_metrics(job, client, err))
        return false;
    const double *requests = reading_get(&client->reading, "requests");
    client->reading.window_requests = requests && *requests > 0 ? *requests : 0;
    return true;
}

const struct tool command_tool = {
    .name = "command",
    .keys = (const char *const[]){"command", "metrics", "scheme", NULL},
    .merges = true,
    .check = check,
    .write = write_command,
    .on_line = on_line,
    .read = read_run,
};
