#include "experiments/trial/unsteady.h"

#include <math.h>

#include "base/text.h"
#include "experiments/analysis/steadiness.h"
#include "experiments/load/load.h"

/* The sum over all hosts, with no values if there is none. */
static struct store_series sum_of(const struct recorder *recorder, const char *metric, double window_s)
{
    const struct store_trial *trial = &recorder->trial;
    struct store_series sum = {0};
    for (const struct store_series *part = trial->series; part < trial->series + trial->series_count; part++) {
        if (!text_equal(part->metric, metric))
            continue;
        if (!sum.values) {
            sum = *part;
            sum.values = ARENA_NEW(recorder->arena, double, sum.count);
            /* A last step that is mostly beyond the window is too short to judge. */
            sum.count = window_s > 0 ? (size_t)round(window_s / (double)sum.step_s) : sum.count - 1;
        }
        sum.count = part->count < sum.count ? part->count : sum.count;
        for (size_t i = 0; i < sum.count; i++)
            sum.values[i] += part->values[i];
    }
    return sum;
}

void unsteady_review(struct recorder *recorder, const struct node *settings)
{
    double window_s = load_planned_window_s(settings);
    struct store_series rates = sum_of(recorder, "rps", window_s);
    /* A tool that repeats one request, and does not tell its seconds, shows them in what its host receives. */
    if (!rates.values && window_s > 0)
        rates = sum_of(recorder, "client_bytes_in", window_s);
    struct steadiness found = steadiness_judge(rates.values, rates.count, (double)rates.step_s);
    if (found.state == UNSTEADY_STALLED)
        recorder_add_flag(recorder, "unsteady",
                          arena_printf(recorder->arena, "the rate stalled: in second %zu it was %.0f%% below the usual",
                                       found.at * rates.step_s, -100 * found.change));
    else if (found.state != STEADY)
        recorder_add_flag(recorder, "unsteady",
                          arena_printf(recorder->arena, "the rate %s by %.0f%% within the window; %s",
                                       found.state == UNSTEADY_RISING ? "rose" : "fell", 100 * fabs(found.change),
                                       found.state == UNSTEADY_RISING ? "lengthen load.warmup, or set it to auto"
                                                                      : "the number depends on load.duration"));
}
