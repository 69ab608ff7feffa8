#include "experiments/load/job.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/text.h"
#include "experiments/load/tool.h"
#include "remote/host/files.h"

int64_t job_part(const struct job *job, const struct share *share, int64_t total)
{
    int64_t count = (int64_t)job->share_count;
    return total / count + ((int64_t)share->index < total % count);
}

static int64_t threads_of(const struct load_settings *settings, const struct share *share)
{
    if (settings->threads)
        return settings->threads;
    int64_t threads = share->connections < (int64_t)share->cpu_count ? share->connections : (int64_t)share->cpu_count;
    while (threads > 1 && settings->tool->even_threads && share->connections % threads != 0)
        threads--;
    return threads > 1 ? threads : 1;
}

static void set_variable(struct arena *arena, struct share *share, const char *name, const char *value)
{
    for (size_t i = 0; i < share->variable_count; i++)
        if (text_equal(share->variables[i].name, name)) {
            share->variables[i].value = value;
            return;
        }
    *ARENA_PUSH(arena, share->variables, share->variable_count) = (struct process_variable){name, value};
}

static void init_share(struct job *job, struct share *share, size_t index)
{
    const struct load_settings *settings = &job->settings;
    const struct load_client *client = &job->request->clients[index];
    *share = (struct share){.client = client, .host = journal_host(client->journal), .index = index};
    cpu_set_t cpus;
    bool chosen = settings->cpus && cpus_parse(settings->cpus, &cpus);
    share->cpu_count = chosen ? (size_t)CPU_COUNT(&cpus) : share->host->cpu_count;
    share->connections = job_part(job, share, settings->connections);
    share->threads = threads_of(settings, share);
    /* In proportion, so that every connection carries the same rate. */
    share->rate = settings->rate * (double)share->connections / (double)settings->connections;

    set_variable(job->arena, share, "CLIENT", arena_printf(job->arena, "%zu", index + 1));
    set_variable(job->arena, share, "CLIENTS", arena_printf(job->arena, "%zu", job->share_count));
    for (size_t i = 0; i < client->variable_count; i++)
        set_variable(job->arena, share, client->variables[i].name, client->variables[i].value);
    if (client->build)
        set_variable(job->arena, share, "BUILD_DIR", client->build->folder);
}

void job_init(struct job *job, struct arena *arena, const struct load_request *request, struct load_result *result)
{
    *job = (struct job){
        .arena = arena,
        .request = request,
        .result = result,
        .settings = load_settings_of(request->cell),
        .deadline_at_s = clock_now_s() + request->deadline_s,
        .shares = ARENA_NEW(arena, struct share, request->client_count),
        .share_count = request->client_count,
    };
    const char *address = request->address ? request->address : "";
    const char *host = strchr(address, ':') ? arena_printf(arena, "[%s]", address) : address;
    job->url = arena_printf(arena, "http://%s:%d%s", host, request->port, job->settings.path);
    for (size_t i = 0; i < job->share_count; i++)
        init_share(job, &job->shares[i], i);
}

void share_word(struct share *share, const char *format, ...)
{
    struct buffer word = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&word, format, arguments);
    va_end(arguments);
    if (share->command.length)
        buffer_add_char(&share->command, ' ');
    buffer_add_quoted(&share->command, buffer_text(&word));
    buffer_release(&word);
}

void share_plain_headers(const struct job *job, struct share *share)
{
    for (size_t i = 0; i < node_count(job->settings.headers); i++) {
        const struct node *header = job->settings.headers->items[i];
        if (header->type != NODE_SCALAR)
            continue;
        share_word(share, "-H");
        share_word(share, "%s: %s", header->key, header->text);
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

static size_t add_folder(struct buffer *out, const struct share *share, const char *text)
{
    for (size_t i = 0; i < share->variable_count; i++) {
        const char *name = share->variables[i].name;
        bool folder = text_equal(name, "BUILD_DIR") || text_equal(name, "FILES_DIR") || text_equal(name, "TRIAL_DIR");
        size_t length = folder ? reference_length(text, name) : 0;
        if (length) {
            buffer_add_text(out, share->variables[i].value);
            return length;
        }
    }
    return 0;
}

const char *share_expand(const struct job *job, const struct share *share, const char *word)
{
    struct buffer out = {0};
    while (*word) {
        size_t length = add_folder(&out, share, word);
        if (length)
            word += length;
        else
            buffer_add_char(&out, *word++);
    }
    return buffer_finish(&out, job->arena);
}

void share_arguments(const struct job *job, struct share *share)
{
    for (size_t i = 0; i < node_count(job->settings.args); i++)
        share_word(share, "%s", share_expand(job, share, job->settings.args->items[i]->text));
}

bool share_place(const struct job *job, const struct share *share, const char *name, const char *text,
                 struct error *err)
{
    const char *path = arena_printf(job->arena, "%s/./%s", share->client->trial_folder, name);
    return host_upload(share->host, text, strlen(text), path, 0600, err);
}

void job_warn(struct job *job, const char *format, ...)
{
    if (job->settings.brief)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(job->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < job->result->warning_count; i++)
        if (text_equal(job->result->warnings[i], text))
            return;
    *ARENA_PUSH(job->arena, job->result->warnings, job->result->warning_count) = text;
}

void job_evidence(struct job *job, const struct share *share, const char *setting, const char *wanted,
                  const char *observed)
{
    struct load_evidence evidence = {share->host->name, arena_printf(job->arena, "load.%s", setting), observed, wanted};
    *ARENA_PUSH(job->arena, job->result->evidence, job->result->evidence_count) = evidence;
}

void job_artefact(struct job *job, const char *name, const char *text)
{
    struct load_result *result = job->result;
    *ARENA_PUSH(job->arena, result->artefacts, result->artefact_count) =
        (struct load_artefact){name, text, strlen(text)};
}
