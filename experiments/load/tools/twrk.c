/* twrk: the fork of wrk that pins its threads and warms up within a run. */
#include "experiments/load/tools/wrk.h"

#define OPENS_LINE "perfexp: the warm-up is over"

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    /* twrk does not say when it starts to count, so a timer beside it does. */
    buffer_printf(&client->command, "{ sleep %.0f; echo '" OPENS_LINE "'; } &\nexec", phase->warmup_s);
    client->compound = true;
    client_word(client, "%s", client->program);
    if (job->settings.pin)
        client_word(client, "--pin-cpus");
    if (phase->warmup_s > 0)
        client_word(client, "-D%.0fs", phase->warmup_s);
    return wrk_write(job, client, phase, err);
}

const struct tool twrk_tool = {
    .name = "twrk",
    .version_flag = "--version",
    .how_to_get = "build it with load.build, as docs/load-tools.md shows",
    .keys = (const char *const[]){WRK_KEYS, "pin", NULL},
    .tls_keys = wrk_tls_keys,
    .flags = wrk_flags,
    .warms_up = true,
    .whole_seconds = true,
    .even_threads = true,
    .hides_unserved = true,
    .opens = OPENS_LINE,
    .check = wrk_check,
    .brief_s = 1,
    .look = wrk_look,
    .write = write_command,
    .read = wrk_read,
};
