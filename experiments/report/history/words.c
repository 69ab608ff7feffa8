/* A history's findings, and its screen. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "experiments/analysis/steps.h"
#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/history/history.h"

enum {
    MAX_NAMED = 5,
    MAX_ROWS = 30,
};

struct interval history_interval(const struct history *history, const struct number *number)
{
    return (struct interval){history_shown(history, number->est), history_shown(history, number->lo),
                             history_shown(history, number->hi)};
}

static const char *level_text(struct arena *arena, const struct history *history, double level)
{
    struct interval shown = {history_shown(history, level), NAN, NAN};
    return arena_text(arena, (!history->of_gain       ? digits_value
                              : history->basis.linear ? digits_change
                                                      : digits_percent)(shown)
                                 .value);
}

static const char *what_is_followed(struct arena *arena, const struct run_history *past)
{
    const char *metric = past->history.basis.metric->name;
    return past->history.of_gain ? arena_printf(arena, "%s in %s", past->subject, metric)
           : *past->subject      ? arena_printf(arena, "%s (%s)", metric, past->subject)
                                 : metric;
}

static void say_step(const struct speaker *speaker, const struct run_history *past, size_t index)
{
    struct arena *arena = speaker->arena;
    const struct history *history = &past->history;
    const struct history_step *step = &history->steps[index];
    int64_t run = past->runs[step->point].id;
    struct buffer changes = {0};
    for (size_t i = 0; i < past->changes[index].count; i++) {
        const struct run_history_change *change = &past->changes[index].items[i];
        buffer_printf(&changes, change->run == run ? " At that run, " : " At run %" PRId64 ", ", change->run);
        buffer_printf(&changes, "%s.", change->text);
    }
    say(speaker, TOPIC_STEP, "At run %" PRId64 ", %s %s from %s to %s, by %s.%s", run, what_is_followed(arena, past),
        verdict_name(step->size.verdict), level_text(arena, history, step->before),
        level_text(arena, history, step->after), words_estimate(speaker, &step->size), buffer_finish(&changes, arena));
}

static void say_no_step(const struct speaker *speaker, const struct run_history *past)
{
    const struct history *history = &past->history;
    size_t last = history->point_count - 1;
    while (isnan(history->points[last].level))
        last--;
    bool enough = history->numbered >= (size_t)2 * STEPS_SHORTEST_STRETCH;
    say(speaker, TOPIC_NO_STEP, "%s: %s is about %s over %s.",
        enough ? "No lasting step" : "Too few runs to show a step", what_is_followed(speaker->arena, past),
        level_text(speaker->arena, history, history->points[last].level),
        words_count(speaker->arena, history->numbered, "run"));
}

static void say_odd_runs(const struct speaker *speaker, const struct run_history *past)
{
    const struct history *history = &past->history;
    struct word_list odd[2] = {0}, empty = {0};
    for (size_t i = history->point_count; i-- > 0;) {
        const struct history_point *point = &history->points[i];
        if (!number_known(&point->number))
            words_add(speaker->arena, &empty, "%" PRId64, past->runs[i].id);
        else if (point->odd)
            words_add(speaker->arena, &odd[point->recent], "%" PRId64 " (%s)", past->runs[i].id,
                      level_text(speaker->arena, history, point->number.est));
    }
    if (odd[true].count)
        say(speaker, TOPIC_ODD_RUN,
            "The latest run%s, %s, stand%s apart. It takes %d such runs to tell a step from a bad night.",
            text_plural(odd[true].count), words_join(speaker->arena, odd[true], MAX_NAMED),
            odd[true].count == 1 ? "s" : "", STEPS_SHORTEST_STRETCH);
    if (odd[false].count)
        say(speaker, TOPIC_ODD_RUN, "Run%s %s stood apart, and that did not last.", text_plural(odd[false].count),
            words_join(speaker->arena, odd[false], MAX_NAMED));
    if (empty.count)
        say(speaker, TOPIC_TRIALS_FAILED, "Run%s %s gave no such number.", text_plural(empty.count),
            words_join(speaker->arena, empty, MAX_NAMED));
}

struct findings history_findings(struct arena *arena, const struct run_history *past)
{
    const struct history *history = &past->history;
    struct findings findings = {0};
    struct speaker speaker = speaker_of(arena, &findings, &history->basis, NULL, MAX_NAMED);
    for (size_t i = history->step_count; i-- > 0;)
        say_step(&speaker, past, i);
    if (!history->step_count)
        say_no_step(&speaker, past);
    say_odd_runs(&speaker, past);
    say_direction(&speaker);
    if (isfinite(history->spread))
        say(&speaker, TOPIC_HISTORY,
            "Runs scatter by about %s%s. A step's interval comes from that, and a run's own only from its trials.",
            digits_value((struct interval){history->basis.linear ? history->spread : 100 * history->spread, NAN, NAN})
                .value,
            history->basis.linear ? "" : "%");
    return findings_sorted(arena, findings);
}

const char *history_basis(struct arena *arena, const struct run_history *past)
{
    const struct analysis *basis = &past->history.basis;
    return arena_printf(arena, "%s, %s; %s; %s", what_is_followed(arena, past), writeup_direction(basis),
                        words_count(arena, past->history.point_count, "run"), words_settings(arena, basis));
}

static const struct history_step *step_at(const struct history *history, size_t point)
{
    for (size_t i = 0; i < history->step_count; i++)
        if (history->steps[i].point == point)
            return &history->steps[i];
    return NULL;
}

static void add_row(struct table *table, const struct run_history *past, size_t i)
{
    const struct history *history = &past->history;
    const struct run_history_entry *run = &past->runs[i];
    const struct history_point *point = &history->points[i];
    const struct history_step *step = step_at(history, i);
    table_shown(table, (double)run->id, arena_printf(table->arena, "%" PRId64, run->id));
    table_text(table, timestamp_utc(table->arena, run->started_s));
    table_text(table, run->label);
    table_text(table, store_sources_brief(table->arena, run->sources, run->source_count));
    (!history->of_gain       ? table_value
     : history->basis.linear ? table_change
                             : table_percent)(table, history_interval(history, &point->number), point->number.tier);
    if (step)
        table_printf(table, "step of %s",
                     words_gain(&(struct speaker){table->arena, .part = &history->basis}, &step->size))
            ->tone = step->size.verdict == VERDICT_IMPROVED ? TABLE_GOOD : TABLE_BAD;
    else
        table_text(table, point->odd ? "stands apart" : NULL);
}

struct table history_table(struct arena *arena, const struct run_history *past, size_t most)
{
    const struct history *history = &past->history;
    bool any_label = false, any_source = false;
    for (size_t i = 0; i < history->point_count; i++) {
        any_label |= past->runs[i].label != NULL;
        any_source |= past->runs[i].source_count > 0;
    }
    struct table table = {.arena = arena};
    table_column(&table, TABLE_NUMBER, "run", "Run");
    table_column(&table, TABLE_TEXT, "started", "Started");
    table_column(&table, TABLE_TEXT, "label", any_label ? "Label" : NULL);
    table_column(&table, TABLE_TEXT, "source", any_source ? "Source" : NULL);
    table_column(&table, TABLE_ESTIMATE, "value", history->of_gain ? "Gain" : history->basis.metric->name);
    table_column(&table, TABLE_TEXT, "mark", "Mark");
    size_t shown = 0;
    for (size_t i = 0; i < history->point_count; i++) {
        bool wanted = history->point_count - i <= most || history->points[i].odd || step_at(history, i) ||
                      step_at(history, i + 1);
        shown += wanted;
        if (wanted)
            add_row(&table, past, i);
    }
    if (shown < history->point_count)
        table_note(&table, "%zu of the %zu runs: the latest, and the marked ones. `--format json` has all.", shown,
                   history->point_count);
    return table;
}

void history_print(const struct screen *screen, const struct run_history *past)
{
    struct findings rest = screen_lead(screen, history_findings(screen->arena, past));
    struct table table = history_table(screen->arena, past, MAX_ROWS);
    screen_table(screen, &table);
    screen_findings(screen, rest);
    screen_footer(screen, past->name, history_basis(screen->arena, past));
}
