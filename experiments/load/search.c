#include "experiments/load/search.h"

#include <string.h>

#include "base/artefact.h"
#include "base/units.h"
#include "server/contract/load.h"

struct step_result {
    struct job_client *clients;
    struct load_result result;
};

static bool meets_goals(const struct job *job, struct error *why_not)
{
    struct reading total = job_total(job);
    if (total.errors > job->request->max_errors * (total.requests + total.errors))
        return error_set(why_not, "there were %.0f errors (%s)", total.errors, total.error_kinds);
    for (size_t i = 0; i < job->settings.slo->count; i++) {
        const char *name = job->settings.slo->items[i]->key;
        double percent = 100, limit_s = node_seconds(job->settings.slo, name, 0);
        if (name[0] == 'p')
            units_parse_number(name + 1, &percent);
        double observed_s = (double)histogram_percentile_ns(total.histogram, percent) / 1e9;
        if (observed_s > limit_s)
            return error_set(why_not, "%s was %s, and the goal is %s", name, units_duration(observed_s).text,
                             units_duration(limit_s).text);
    }
    return true;
}

static const char *step_line(const struct job *job, double rate, bool met)
{
    struct reading total = job_total(job);
    return arena_printf(job->arena, ARTEFACT_SEARCH_LINE, rate, total.rps,
                        (double)histogram_percentile_ns(total.histogram, 50) / 1e3,
                        (double)histogram_percentile_ns(total.histogram, 99) / 1e3, met);
}

static struct step_result keep(struct job *job)
{
    struct step_result kept = {arena_copy(job->arena, job->clients, job->client_count * sizeof *job->clients),
                               *job->result};
    job->result->artefacts = NULL; /* the next step starts its own */
    job->result->artefact_count = 0;
    return kept;
}

static void restore(struct job *job, const struct step_result *kept)
{
    job->result->artefacts = kept->result.artefacts;
    job->result->artefact_count = kept->result.artefact_count;
    for (size_t i = 0; i < job->client_count; i++) {
        job->clients[i].reading = kept->clients[i].reading;
        job->clients[i].reading.series_count = 0; /* its seconds are not the window's */
        reading_set(job->arena, &job->clients[i].reading, "slo_rps", kept->clients[i].rate);
    }
}

static bool bisect(struct job *job, const struct phase *phase, struct error *err)
{
    size_t evidence_count = job->result->evidence_count, steps = job->settings.brief ? 1 : LOAD_SLO_STEPS;
    if (!job_run_phase(job, phase, err))
        return false;
    double met = 0, too_high = job_total(job).rps, rate;
    struct step_result best = {0};
    const char *tried = "";
    while (steps-- > 0 && (rate = load_search_next(met, too_high)) > 0) {
        job->result->evidence_count = evidence_count; /* every step gives the same */
        job_set_rate(job, rate);
        if (!job_run_phase(job, phase, err))
            return error_wrap(err, "at %.4g requests a second", rate);
        bool meets = meets_goals(job, err);
        tried = arena_printf(job->arena, "%s%s", tried, step_line(job, rate, meets));
        if (meets) {
            met = rate;
            best = keep(job);
        } else {
            too_high = rate;
        }
    }
    if (!best.clients)
        return error_wrap(err, "no rate meets the goal, down to %.4g requests a second", too_high);
    restore(job, &best);
    job_artefact(job, ARTEFACT_SEARCH, tried);
    return true;
}

bool search_together(struct job *job, struct phase phase, struct error *err)
{
    const struct load_request *request = job->request;
    phase.in_search = true;
    return request->on_moment(request->context, LOAD_WINDOW_OPENS, err) && bisect(job, &phase, err) &&
           request->on_moment(request->context, LOAD_WINDOW_CLOSES, err);
}
