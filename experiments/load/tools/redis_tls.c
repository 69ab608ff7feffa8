#include "experiments/load/tools/redis_tls.h"

#include "experiments/load/tls.h"

const char *redis_tls_flags(const struct job *job, const struct job_client *client)
{
    if (!job->settings.https)
        return "";
    struct load_tls tls = load_tls_of(client->deployment, job->arena);
    const char *const flags[][2] = {
        {"sni", tls.sni}, {"cacert", tls.verifies ? tls.ca : NULL}, {"cert", tls.cert}, {"key", tls.key}};
    struct buffer words = {0};
    buffer_add_text(&words, tls.verifies ? " --tls" : " --tls --insecure");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1])
            buffer_printf(&words, " --%s %s", flags[i][0], shell_quote(job->arena, flags[i][1]));
    return buffer_finish(&words, job->arena);
}
