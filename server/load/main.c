/* perfexp-load. server/contract/load.h describes its command line and what it prints. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/load/probe.h"
#include "server/load/report.h"

static bool probe(const struct load_settings *settings, struct arena *arena, struct error *err)
{
    uint64_t rtt_ns;
    if (!probe_server(settings, &rtt_ns, arena, err))
        return false;
    printf(settings->json ? "{\"rtt_us\":%.1f}\n" : "ready; a handshake took %.1f us\n", (double)rtt_ns / 1e3);
    return true;
}

static bool load(const struct load_settings *settings, struct arena *arena, struct error *err)
{
    struct run run = {.settings = settings, .rate = settings->rate, .first = true, .last = true};
    struct search search = {0};
    struct tally *tally = memory_new(1, sizeof *tally);
    bool ok = url_choose_address(&settings->url, settings->timeout_ns, &run.address, err);
    if (ok && settings->goal_count)
        ok = search_rate(&run, &search, tally, arena, err);
    else if (ok)
        ok = run_load(&run, tally, err) && run_judge(settings, tally, err);
    report_print(&run, tally, &search, ok ? NULL : err->message);
    tally_release(tally);
    free(tally);
    return ok;
}

static bool act(const struct flags *flags, struct arena *arena, struct error *err)
{
    if (flags->answer) {
        fputs(flags->answer, stdout);
        return true;
    }
    struct load_settings settings;
    return settings_read(flags, &settings, arena, err) && system_prepare(err) &&
           (settings.probe ? probe(&settings, arena, err) : load(&settings, arena, err));
}

int main(int argc, char **argv)
{
    (void)argc;
    struct arena arena = {0};
    struct error err;
    struct flags flags = settings_flags();
    bool ok = flags_parse(&flags, argv, &arena, &err) && act(&flags, &arena, &err) &&
              (fflush(stdout) == 0 || error_set(&err, "cannot write the result: %s", strerror(errno)));
    arena_release(&arena);
    return ok ? 0 : system_report(&err);
}
