/* What changed between two runs, as sentences, as a screen and as JSON. */
#include "experiments/report/findings/gate.h"
#include "experiments/report/findings/json.h"
#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/values.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/tables/columns.h"

enum {
    MAX_SENTENCES = 5,
    MAX_ROWS = 24
};

static const char *const value_keys[COMPARED_COUNT] = {"baseline", "all_on", "mean"};

static struct speaker speaker_for(struct speaker speaker, const struct compared_part *part)
{
    speaker.part = part->before;
    speaker.label = *part->before->label ? part->before->label : NULL;
    return speaker;
}

static void say_values(const struct speaker *speaker, const struct compared_part *part, enum verdict verdict)
{
    struct word_list values = {0};
    for (size_t i = 0; i < COMPARED_COUNT; i++) {
        const struct compared *value = &part->values[i];
        if (value->present && !value->now_fails && value->difference.verdict == verdict)
            words_add(speaker->arena, &values, "%s %s", compared_value_name(speaker->arena, part, i),
                      words_estimate(speaker, &value->difference));
    }
    const char *list = words_join(speaker->arena, values, SIZE_MAX);
    if (!values.count)
        return;
    if (verdict == VERDICT_UNDECIDED)
        say(speaker, TOPIC_UNDECIDED, "Cannot tell whether these moved by more than %s: %s.", words_margin(speaker),
            list);
    else if (verdict == VERDICT_UNCHANGED)
        say(speaker, TOPIC_COMPARED_VALUE, "Unchanged to within %s: %s.", words_margin(speaker), list);
    else
        say(speaker, TOPIC_COMPARED_VALUE, "Improved: %s.", list);
}

static void say_effects_moved(const struct speaker *speaker, const struct compared_part *part)
{
    struct word_list moved = {0};
    for (size_t i = 0; i < part->before->change_count; i++)
        if (part->effects[i].verdict == VERDICT_IMPROVED || part->effects[i].verdict == VERDICT_REGRESSED)
            words_add(speaker->arena, &moved, "%s from %s to %s%s", part->before->changes[i].name,
                      words_gain(speaker, &part->before->changes[i].effect),
                      words_gain(speaker, &part->after->changes[i].effect), words_mark(part->effects[i].tier));
    if (moved.count)
        say(speaker, TOPIC_EFFECT_MOVED, "Effects that moved, which never fails the gate: %s.",
            words_join(speaker->arena, moved, speaker->most));
}

static void say_details(const struct speaker *speaker, const struct comparison *comparison)
{
    const enum verdict verdicts[] = {VERDICT_IMPROVED, VERDICT_UNDECIDED, VERDICT_UNCHANGED};
    size_t limit = speaker->findings->count + MAX_SENTENCES;
    for (size_t v = 0; v <= COUNT_OF(verdicts); v++) {
        for (size_t p = 0; p < comparison->part_count && speaker->findings->count < limit; p++) {
            const struct compared_part *part = &comparison->parts[p];
            struct speaker own = speaker_for(*speaker, part);
            if (v < COUNT_OF(verdicts))
                say_values(&own, part, verdicts[v]);
            else
                say_effects_moved(&own, part);
        }
    }
}

static void say_caveats(const struct speaker *speaker, const struct comparison *comparison)
{
    if (comparison->parts->past_runs)
        say(speaker, TOPIC_HISTORY,
            "The differences are judged against the spread between %zu past runs, which covers shifts from day to day.",
            comparison->parts->past_runs);
    else
        say(speaker, TOPIC_METHOD,
            "These intervals leave out shifts from day to day and from machine to machine. The sound test of two "
            "builds makes them one factor of one run, with `perfexp analyze --gate FACTOR`.");
    const struct analysis *sides[] = {comparison->parts->before, comparison->parts->after};
    const struct dataset *wholes[] = {comparison->before, comparison->after};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        struct speaker own =
            speaker_of(speaker->arena, speaker->findings, sides[side], wholes[side]->title, speaker->most);
        say_failures(&own);
        say_flagged(&own);
        say_method(&own);
        for (size_t i = 0; i < wholes[side]->note_count; i++)
            say_note(speaker, &wholes[side]->notes[i]);
    }
}

static struct findings findings_of_comparison(struct arena *arena, const struct comparison *comparison)
{
    struct findings findings = {0};
    struct speaker speaker = speaker_of(arena, &findings, comparison->parts->before, NULL, 3);
    say_gate(&speaker, gate_words_of_comparison(arena, comparison));
    say_details(&speaker, comparison);
    say_direction(&speaker);
    say_caveats(&speaker, comparison);
    return findings_sorted(arena, findings);
}

static void add_value(struct table *table, const struct compared_part *part, size_t index)
{
    static const enum table_tone tones[] = {[VERDICT_IMPROVED] = TABLE_GOOD, [VERDICT_REGRESSED] = TABLE_BAD};
    const struct compared *value = &part->values[index];
    enum table_tone tone = tones[value->difference.verdict];
    table_text(table, part->before->label);
    table_text(table, compared_value_name(table->arena, part, index));
    table_value(table, writeup_amount(value->before), value->before.tier)->range = NULL;
    table_value(table, writeup_amount(value->after), value->after.tier)->range = NULL;
    cells_gain(table, part->before, &value->difference)->tone = tone;
    table_printf(table, "%s%s", verdict_name(value->difference.verdict), value->now_fails ? " (now fails)" : "")->tone =
        tone;
}

static void print_values(const struct screen *screen, const struct comparison *comparison,
                         const struct writeup *writeup)
{
    /* With many metrics, each shows its mean, and its other values only where they moved. */
    bool all = COMPARED_COUNT * comparison->part_count <= MAX_ROWS;
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, *comparison->parts->before->label ? "Analysis" : NULL);
    table_column(&table, TABLE_TEXT, NULL, "Value");
    table_column(&table, TABLE_ESTIMATE, NULL, "Before");
    table_column(&table, TABLE_ESTIMATE, NULL, "After");
    columns_gain(writeup, &table, NULL, "Difference", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    for (size_t p = 0; p < comparison->part_count; p++) {
        const struct compared *values = comparison->parts[p].values;
        for (size_t i = 0; i < COMPARED_COUNT; i++) {
            enum verdict verdict = values[i].difference.verdict;
            bool main = i == COMPARED_MEAN || !values[COMPARED_MEAN].present;
            if (values[i].present && (all || main || verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED))
                add_value(&table, &comparison->parts[p], i);
        }
    }
    screen_table(screen, &table);
}

static void print_effects(const struct screen *screen, const struct compared_part *part, const struct writeup *writeup)
{
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, "Effect of");
    columns_gain(writeup, &table, NULL, "Before", NULL);
    columns_gain(writeup, &table, NULL, "After", NULL);
    columns_gain(writeup, &table, NULL, "Difference", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    table_note(&table, "Effects never fail the gate: a faster baseline shrinks every gain.");
    for (size_t i = 0; i < part->before->change_count && i < MAX_ROWS; i++) {
        table_text(&table, part->before->changes[i].name);
        cells_brief_gain(&table, part->before, &part->before->changes[i].effect);
        cells_brief_gain(&table, part->after, &part->after->changes[i].effect);
        cells_gain(&table, part->before, &part->effects[i]);
        table_text(&table, verdict_name(part->effects[i].verdict));
    }
    if (part->before->change_count > MAX_ROWS)
        table_note(&table, "The first %d of %zu; `--format json` has all.", MAX_ROWS, part->before->change_count);
    screen_table(screen, &table);
}

void comparison_print(const struct screen *screen, const struct comparison *comparison)
{
    struct analysis first = *comparison->parts->before;
    const struct writeup writeup = {
        screen->arena, .analyses = &(struct analyses){comparison->before, &first, 1, 1, .context_count = 1}};
    struct arena *arena = screen->arena;
    struct findings rest = screen_lead(screen, findings_of_comparison(arena, comparison));
    print_values(screen, comparison, &writeup);
    if (comparison->part_count == 1 && first.change_count)
        print_effects(screen, comparison->parts, &writeup);
    screen_findings(screen, rest);
    screen_footer(
        screen, arena_printf(arena, "From %s to %s", comparison->before->title, comparison->after->title),
        arena_printf(arena, "%s; %s", words_metrics(arena, comparison->before), words_settings(arena, &first)));
}

static json_t *compared_json(const struct compared *value)
{
    if (!value->present)
        return json_null();
    json_t *object = value_judged(&value->difference);
    json_object_update_new(object, json_pack("{so so sb}", "before", value_real(value->before.value), "after",
                                             value_real(value->after.value), "now_fails", value->now_fails));
    return object;
}

static json_t *part_json(const struct comparison *comparison, const struct compared_part *part)
{
    json_t *object = value_heading(comparison->before, part->before);
    json_t *values = json_object(), *effects = json_object(), *broken = json_array();
    for (size_t i = 0; i < COMPARED_COUNT; i++)
        json_object_set_new(values, value_keys[i], compared_json(&part->values[i]));
    for (size_t i = 0; i < part->before->change_count; i++)
        json_object_set_new(effects, part->before->changes[i].name, value_judged(&part->effects[i]));
    for (size_t i = 0; i < part->broken_count; i++)
        json_array_append_new(broken,
                              value_cell(part->after->data, part->after->data->cells[part->broken_cells[i]].levels));
    json_object_update_new(object, json_pack("{sI so so so}", "cells", (json_int_t)part->common_cells, "values", values,
                                             "effects", effects, "broken_cells", broken));
    json_t *losses = json_array();
    for (size_t i = 0; i < part->loss_count; i++)
        json_array_append_new(
            losses, json_pack("{so so}", "cell",
                              value_cell(part->after->data, part->after->data->cells[part->losses[i].cell].levels),
                              "difference", value_judged(&part->losses[i].difference)));
    json_object_update_new(object,
                           json_pack("{so sI}", "cell_losses", losses, "past_runs", (json_int_t)part->past_runs));
    return object;
}

json_t *comparison_json(struct arena *arena, const struct comparison *comparison)
{
    json_t *parts = json_array();
    for (size_t p = 0; p < comparison->part_count; p++)
        json_array_append_new(parts, part_json(comparison, &comparison->parts[p]));
    json_t *object = json_pack("{sb ss ss so}", "regressed", comparison->regressions > 0 || comparison->failed_run,
                               "before", comparison->before->title, "after", comparison->after->title, "findings",
                               value_findings(findings_of_comparison(arena, comparison)));
    json_object_set_new(object, "gate", gate_json(gate_words_of_comparison(arena, comparison)));
    json_object_update_new(object, value_parts(parts));
    return object;
}
