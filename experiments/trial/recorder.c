#include "experiments/trial/recorder.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/dataset.h"
#include "experiments/matrix/secrets.h"

static const char *kept(struct recorder *recorder, const char *text)
{
    return text ? arena_text(recorder->arena, text) : NULL;
}

static void set_metric(struct recorder *recorder, struct store_metric metric)
{
    struct store_trial *trial = &recorder->trial;
    struct store_metric *known = trial->metrics;
    while (known < trial->metrics + trial->metric_count && !text_equal(known->name, metric.name))
        known++;
    if (known == trial->metrics + trial->metric_count)
        *ARENA_PUSH(recorder->arena, trial->metrics, trial->metric_count) = metric;
    else if (known->secondary || !metric.secondary)
        *known = metric;
}

void recorder_add_metric(struct recorder *recorder, const char *name, double value)
{
    set_metric(recorder, (struct store_metric){kept(recorder, name), value, false});
}

void recorder_add_secondary(struct recorder *recorder, const char *name, double value)
{
    set_metric(recorder, (struct store_metric){kept(recorder, name), value, true});
}

bool recorded_metric_is_main(const struct store_trial *trial, const struct store_metric *metric, const char *pattern)
{
    bool chosen = dataset_matches(pattern, metric->name);
    for (size_t i = 0; chosen && metric->secondary && i < trial->metric_count; i++)
        chosen = trial->metrics[i].secondary || !dataset_matches(pattern, trial->metrics[i].name);
    return chosen;
}

void recorder_add_series(struct recorder *recorder, struct store_series series)
{
    bool any = false;
    for (size_t i = 0; i < series.count; i++)
        any |= isfinite(series.values[i]);
    series.host = kept(recorder, series.host);
    series.metric = kept(recorder, series.metric);
    if (any)
        *ARENA_PUSH(recorder->arena, recorder->trial.series, recorder->trial.series_count) = series;
}

void recorder_add_evidence(struct recorder *recorder, struct store_evidence evidence)
{
    evidence = (struct store_evidence){kept(recorder, evidence.host),     kept(recorder, evidence.phase),
                                       kept(recorder, evidence.setting),  kept(recorder, evidence.wanted),
                                       kept(recorder, evidence.observed), kept(recorder, evidence.status)};
    *ARENA_PUSH(recorder->arena, recorder->trial.evidence, recorder->trial.evidence_count) = evidence;
}

void recorder_add_flag(struct recorder *recorder, const char *name, const char *detail)
{
    struct store_flag flag = {kept(recorder, name), kept(recorder, detail)};
    *ARENA_PUSH(recorder->arena, recorder->trial.flags, recorder->trial.flag_count) = flag;
}

void recorder_add_artefact(struct recorder *recorder, const char *name, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    struct store_artefact artefact = {kept(recorder, name), arena_copy(recorder->arena, bytes, length), length};
    *ARENA_PUSH(recorder->arena, recorder->trial.artefacts, recorder->trial.artefact_count) = artefact;
}

const char *recorder_last_words(const struct recorder *recorder, const char *output)
{
    /* Masked before it is cut, since half of a secret would no longer be recognised. */
    const char *masked = secrets_mask(recorder->listener->matrix, output ? output : "", recorder->arena);
    const char *words = text_last_words(recorder->arena, masked);
    return arena_printf(recorder->arena, "%s%s", *words ? ": " : "", words);
}
