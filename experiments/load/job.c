#include "experiments/load/job.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/text.h"
#include "experiments/load/tool.h"
#include "remote/host/files.h"

int64_t job_part(const struct job *job, const struct job_client *client, int64_t total)
{
    int64_t count = (int64_t)job->client_count;
    return total / count + ((int64_t)client->index < total % count);
}

static int64_t threads_of(const struct load_settings *settings, const struct job_client *client)
{
    if (settings->threads)
        return settings->threads;
    int64_t threads =
        client->connections < (int64_t)client->cpu_count ? client->connections : (int64_t)client->cpu_count;
    while (threads > 1 && settings->tool->even_threads && client->connections % threads != 0)
        threads--;
    return threads > 1 ? threads : 1;
}

static void init_client(struct job *job, struct job_client *client, size_t index)
{
    const struct load_settings *settings = &job->settings;
    const struct deployment *deployment = &job->request->clients[index];
    *client = (struct job_client){.deployment = deployment, .host = deployment->host, .index = index};
    cpu_set_t cpus;
    bool chosen = settings->cpus && cpus_parse(settings->cpus, &cpus);
    client->cpu_count = chosen ? (size_t)CPU_COUNT(&cpus) : client->host->cpu_count;
    client->connections = job_part(job, client, settings->connections);
    client->threads = threads_of(settings, client);
    client->variables = variables_copy(job->arena, &deployment->variables);
}

const char *load_url(bool https, const char *address, int port, const char *path, struct arena *arena)
{
    return arena_printf(arena, strchr(address, ':') ? "%s://[%s]:%d%s" : "%s://%s:%d%s", https ? "https" : "http",
                        address, port, path);
}

void job_set_rate(struct job *job, double rate)
{
    /* In proportion, so that every connection carries the same rate. */
    for (struct job_client *client = job->clients; client < job->clients + job->client_count; client++)
        client->rate = rate * (double)client->connections / (double)job->settings.connections;
}

void job_init(struct job *job, struct arena *arena, const struct load_request *request, struct load_result *result)
{
    *job = (struct job){
        .arena = arena,
        .request = request,
        .result = result,
        .settings = load_settings_of(request->cell),
        .deadline_at_s = clock_now_s() + request->deadline_s,
        .clients = ARENA_NEW(arena, struct job_client, request->client_count),
        .client_count = request->client_count,
    };
    job->gated = job->client_count > 1 || (request->slow_link_s > 0 && job->settings.tool->opens);
    job->url = load_url(job->settings.https, request->address ? request->address : "", request->port,
                        job->settings.path, arena);
    for (size_t i = 0; i < job->client_count; i++)
        init_client(job, &job->clients[i], i);
    job_set_rate(job, job->settings.rate);
}

void client_word(struct job_client *client, const char *format, ...)
{
    struct buffer word = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&word, format, arguments);
    va_end(arguments);
    if (client->command.length)
        buffer_add_char(&client->command, ' ');
    buffer_add_quoted(&client->command, buffer_text(&word));
    buffer_release(&word);
}

void client_plain_headers(const struct job *job, struct job_client *client)
{
    for (size_t i = 0; i < node_count(job->settings.headers); i++) {
        const struct node *header = job->settings.headers->items[i];
        if (header->type != NODE_SCALAR)
            continue;
        client_word(client, "-H");
        client_word(client, "%s: %s", header->key, header->text);
    }
}

/* The length of $NAME or ${NAME} at the start of TEXT, or 0. */
static size_t reference_length(const char *text, const char *name)
{
    if (*text != '$')
        return 0;
    bool braced = text[1] == '{';
    size_t start = braced ? 2 : 1, end = start + strlen(name);
    if (!text_starts(text + start, name))
        return 0;
    if (braced)
        return text[end] == '}' ? end + 1 : 0;
    return isalnum((unsigned char)text[end]) || text[end] == '_' ? 0 : end;
}

static size_t add_folder(struct buffer *out, const struct job_client *client, const char *text)
{
    static const char *const names[] = {"BUILD_DIR", "FILES_DIR", "TRIAL_DIR"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = reference_length(text, names[i]);
        if (length) {
            buffer_add_text(out, variables_get(&client->variables, names[i]));
            return length;
        }
    }
    return 0;
}

const char *client_expand(const struct job *job, const struct job_client *client, const char *word)
{
    struct buffer out = {0};
    while (*word) {
        size_t length = add_folder(&out, client, word);
        if (length)
            word += length;
        else
            buffer_add_char(&out, *word++);
    }
    return buffer_finish(&out, job->arena);
}

void client_arguments(const struct job *job, struct job_client *client)
{
    for (size_t i = 0; i < node_count(job->settings.args); i++)
        client_word(client, "%s", client_expand(job, client, job->settings.args->items[i]->text));
}

bool client_place(const struct job *job, const struct job_client *client, const char *name, const char *text,
                  struct error *err)
{
    const char *path = arena_printf(job->arena, "%s/./%s", client->deployment->trial_folder, name);
    return host_upload(client->host, text, strlen(text), path, 0600, err);
}

void job_warn(struct job *job, const char *format, ...)
{
    if (job->settings.brief)
        return;
    va_list arguments;
    va_start(arguments, format);
    listener_note(job->request->listener, "%s", arena_vprintf(job->arena, format, arguments));
    va_end(arguments);
}

void job_flag(struct job *job, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARENA_PUSH(job->arena, job->result->flags, job->result->flag_count) =
        (struct store_flag){name, arena_vprintf(job->arena, format, arguments)};
    va_end(arguments);
}

void job_evidence(struct job *job, const struct job_client *client, const char *setting, const char *wanted,
                  const char *observed)
{
    const char *key = arena_printf(job->arena, "load.%s", setting), *status = wanted ? "applied" : "observed";
    *ARENA_PUSH(job->arena, job->result->evidence, job->result->evidence_count) =
        (struct store_evidence){client->host->name, "load", key, wanted, observed, status};
}

void job_artefact(struct job *job, const char *name, const char *text)
{
    struct load_result *result = job->result;
    *ARENA_PUSH(job->arena, result->artefacts, result->artefact_count) =
        (struct store_artefact){name, text, strlen(text)};
}
