#include "server/load/search.h"

#include <stdlib.h>

#include "base/units.h"
#include "server/contract/load.h"
#include "server/load/meter.h"

static const struct latency_goal *missed_goal(const struct load_settings *settings, const struct tally *tally)
{
    for (size_t i = 0; i < settings->goal_count; i++) {
        const struct latency_goal *goal = &settings->goals[i];
        if (histogram_percentile_ns(&tally->latency, goal->percent) > goal->limit_ns)
            return goal;
    }
    return NULL;
}

static bool meets_goals(const struct load_settings *settings, const struct tally *tally, struct error *why_not)
{
    if (!run_judge(settings, tally, why_not))
        return false;
    const struct latency_goal *goal = missed_goal(settings, tally);
    return !goal ||
           error_set(why_not, "p%g was %s, and the goal is %s", goal->percent,
                     units_duration((double)histogram_percentile_ns(&tally->latency, goal->percent) / 1e9).text,
                     units_duration((double)goal->limit_ns / 1e9).text);
}

/* Each step's tally is in TRIED; the one to report is swapped into BEST. */
static bool bisect(struct run *run, struct search *search, struct tally *best, struct tally *tried, struct arena *arena,
                   struct error *err)
{
    const struct load_settings *settings = run->settings;
    double too_high = tally_rps(best);
    while (search->count < settings->slo_steps && (run->rate = load_search_next(search->rate, too_high)) > 0) {
        if (!run_load(run, tried, err))
            return false;
        bool met = meets_goals(settings, tried, err);
        *ARENA_PUSH(arena, search->steps, search->count) =
            (struct search_step){run->rate,
                                 tally_rps(tried),
                                 tally_errors(tried),
                                 met,
                                 histogram_percentile_ns(&tried->latency, 50),
                                 histogram_percentile_ns(&tried->latency, 99)};
        if (met || search->rate == 0) {
            tally_release(best);
            tally_merge(best, tried);
        }
        tally_release(tried);
        if (met)
            search->rate = run->rate;
        else
            too_high = run->rate;
    }
    return search->rate > 0 || error_wrap(err, "no rate meets the goal, down to %.4g requests a second", too_high);
}

bool search_rate(struct run *run, struct search *search, struct tally *tally, struct arena *arena, struct error *err)
{
    run->last = false;
    bool ok = run_load(run, tally, err);
    bool began = tally->duration_ns > 0;
    run->first = false;
    /* Errors under the closed loop's full load do not fail the search: a lower rate may have none. */
    ok = ok && (tally->requests || run_judge(run->settings, tally, err));
    if (ok) {
        struct tally *tried = memory_new(1, sizeof *tried);
        ok = bisect(run, search, tally, tried, arena, err);
        tally_release(tried);
        free(tried);
    }
    if (began && run->settings->announce)
        meter_announce(LOAD_END_LINE);
    return ok;
}
