#include "experiments/trial/recorder.h"

#include <string.h>

#include "base/text.h"
#include "experiments/matrix/secrets.h"

static const char *kept(struct recorder *recorder, const char *text)
{
    return text ? arena_text(recorder->arena, text) : NULL;
}

void recorder_add_metric(struct recorder *recorder, const char *name, double value)
{
    struct store_metric metric = {kept(recorder, name), value};
    *ARENA_PUSH(recorder->arena, recorder->trial.metrics, recorder->trial.metric_count) = metric;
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
