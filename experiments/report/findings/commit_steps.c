/* Where a sweep of commits moves the metric. That takes the place of all that would be said of single commits. */
#include "experiments/report/findings/words.h"

static void say_step(const struct speaker *speaker, const struct commit_step *step)
{
    const struct analysis *part = speaker->part;
    const struct factor *factor = &part->data->factors[step->factor];
    const char *since =
        step->level_before + 1 == step->level
            ? ""
            : arena_printf(speaker->arena, ", or at one without results since %s", factor->levels[step->level_before]);
    say(speaker, TOPIC_STEP, "%s steps by %s%s at %s=%s%s.", words_metric(speaker),
        words_estimate(speaker, &step->gain), words_average(speaker, 1), factor->name, factor->levels[step->level],
        since);
}

void say_commit_steps(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (size_t f = 0; f < part->data->factor_count; f++) {
        if (!analysis_sweeps_commits(part, f))
            continue;
        size_t steps = 0;
        for (size_t i = 0; i < part->commit_step_count; i++) {
            steps += part->commit_steps[i].factor == f;
            if (part->commit_steps[i].factor == f)
                say_step(speaker, &part->commit_steps[i]);
        }
        if (!steps)
            say(speaker, TOPIC_NO_STEP, "No step of more than %s in %s is shown among the %zu commits.",
                words_margin(speaker), words_metric(speaker), part->data->factors[f].level_count);
        for (size_t level = 0; level < part->data->factors[f].level_count; level++)
            if (level != part->data->factors[f].baseline)
                told_before(speaker, analysis_change(part, f, level));
    }
}
