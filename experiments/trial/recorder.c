#include "experiments/trial/recorder.h"

#include <string.h>

#include "base/text.h"
#include "experiments/matrix/secrets.h"

static const char *kept(struct trial *trial, const char *text)
{
    return text ? arena_text(trial->arena, text) : NULL;
}

void trial_add_metric(struct trial *trial, const char *name, double value)
{
    struct store_metric metric = {kept(trial, name), value};
    *ARENA_PUSH(trial->arena, trial->record.metrics, trial->record.metric_count) = metric;
}

void trial_add_evidence(struct trial *trial, struct store_evidence evidence)
{
    evidence = (struct store_evidence){kept(trial, evidence.host),     kept(trial, evidence.phase),
                                       kept(trial, evidence.setting),  kept(trial, evidence.wanted),
                                       kept(trial, evidence.observed), kept(trial, evidence.status)};
    *ARENA_PUSH(trial->arena, trial->record.evidence, trial->record.evidence_count) = evidence;
}

void trial_add_flag(struct trial *trial, const char *name, const char *detail)
{
    struct store_flag flag = {kept(trial, name), kept(trial, detail)};
    *ARENA_PUSH(trial->arena, trial->record.flags, trial->record.flag_count) = flag;
}

void trial_add_artefact(struct trial *trial, const char *name, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    struct store_artefact artefact = {kept(trial, name), arena_copy(trial->arena, bytes, length), length};
    *ARENA_PUSH(trial->arena, trial->record.artefacts, trial->record.artefact_count) = artefact;
}

double trial_deadline_s(const struct trial *trial, const char *name)
{
    return node_seconds(node_get(trial->settings, "deadlines"), name, 0);
}

struct process_spec trial_spec(const struct trial_post *post, const char *command)
{
    return (struct process_spec){.command = command,
                                 .folder = post->post->trial_folder,
                                 .variables = post->variables,
                                 .variable_count = post->variable_count};
}

const char *trial_last_words(const struct trial *trial, const char *output)
{
    /* Masked before it is cut, since half of a secret would no longer be recognised. */
    const char *masked = secrets_mask(trial->station->request.plan->matrix, output ? output : "", trial->arena);
    const char *words = text_last_words(trial->arena, masked);
    return arena_printf(trial->arena, "%s%s", *words ? ": " : "", words);
}
