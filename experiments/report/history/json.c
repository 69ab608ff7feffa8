#include "base/timestamp.h"
#include "experiments/report/findings/values.h"
#include "experiments/report/history/history.h"

static json_t *run_json(struct arena *arena, const struct run_history *past, size_t i)
{
    const struct run_history_entry *run = &past->runs[i];
    const struct history_point *point = &past->history.points[i];
    struct interval shown = history_interval(&past->history, &point->number);
    return json_pack("{sI ss? ss? so so so so sb}", "run", (json_int_t)run->id, "label", run->label, "started",
                     timestamp_utc(arena, run->started_s), "sources", value_sources(run->sources, run->source_count),
                     "value", value_real(shown.value), "lo", value_real(shown.low), "hi", value_real(shown.high), "odd",
                     point->odd);
}

static json_t *step_json(const struct run_history *past, size_t i)
{
    const struct history *history = &past->history;
    const struct history_step *step = &history->steps[i];
    json_t *object = json_pack("{sI}", "run", (json_int_t)past->runs[step->point].id), *changed = json_array();
    for (size_t c = 0; c < past->changes[i].count; c++) {
        const struct run_history_change *change = &past->changes[i].items[c];
        json_array_append_new(changed, json_pack("{ss sI ss}", "kind", change->kind, "run", (json_int_t)change->run,
                                                 "text", change->text));
    }
    json_object_update_new(object, value_number(&step->size));
    json_object_update_new(object, json_pack("{ss so so so}", "verdict", verdict_name(step->size.verdict), "before",
                                             value_real(history_shown(history, step->before)), "after",
                                             value_real(history_shown(history, step->after)), "changed", changed));
    return object;
}

json_t *history_json(struct arena *arena, const struct run_history *past)
{
    const struct history *history = &past->history;
    json_t *object = value_heading(history->basis.data, &history->basis), *runs = json_array(), *steps = json_array();
    for (size_t i = 0; i < history->point_count; i++)
        json_array_append_new(runs, run_json(arena, past, i));
    for (size_t i = 0; i < history->step_count; i++)
        json_array_append_new(steps, step_json(past, i));
    json_object_update_new(object, json_pack("{ss ss so so so so}", "name", past->name, "subject", past->subject,
                                             "spread", value_real(history->spread), "steps", steps, "runs", runs,
                                             "findings", value_findings(history_findings(arena, past))));
    return object;
}
