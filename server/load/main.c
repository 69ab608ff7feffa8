/* perfexp-load. server/contract/load.h describes its command line and what it prints. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/load/report.h"
#include "server/load/wrong_scheme.h"

static bool probe(const struct load_settings *settings, struct arena *arena, struct error *err)
{
    struct probe_result result;
    if (!probe_server(settings, &result, arena, err))
        return false;
    report_print_probe(settings, &result);
    return true;
}

static bool load(const struct load_settings *settings, struct arena *arena, struct error *err)
{
    struct run run = {
        .settings = settings, .rate = settings->rate, .seeds = {settings->seed}, .first = true, .last = true};
    struct search search = {0};
    struct tally *tally = memory_new(1, sizeof *tally);
    bool ok = url_choose_address(&settings->url, settings->timeout_ns, &run.address, err);
    if (ok && settings->goal_count)
        ok = search_rate(&run, &search, tally, arena, err);
    else if (ok)
        ok = run_load(&run, tally, err) && run_judge(settings, tally, err);
    if (!ok && err->kind == ERROR_FAILED && !tally->requests && !settings->tls && tally->suggests_tls &&
        wrong_scheme_speaks_tls(&run.address))
        error_suffix(err, WRONG_SCHEME_CURE);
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
    bool ok = settings_read(flags, &settings, arena, err) && system_prepare(err) &&
              (settings.probe ? probe(&settings, arena, err) : load(&settings, arena, err));
    tls_context_close(settings.tls);
    return ok;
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
