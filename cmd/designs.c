#include "cmd/designs.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

enum {
    MANY_FACTORS = 8
};

static const struct {
    const char *word, *meaning;
} questions[QUESTION_COUNT] = {
    [QUESTION_TOTAL] = {"total", "the gain of all changes together"},
    [QUESTION_FIRST] = {"first", "each change's gain when it is made first"},
    [QUESTION_LAST] = {"last", "each change's gain when it is made last"},
    [QUESTION_GAP] = {"gap", "which changes depend on the order"},
    [QUESTION_STEPS] = {"steps", "the gains in the declared order"},
    [QUESTION_EFFECTS] = {"effects", "each level's average gain"},
    [QUESTION_PAIRS] = {"pairs", "which two changes interact"},
    [QUESTION_SHAPLEY] = {"credit", "each change's gain averaged over all orders"},
    [QUESTION_ORDER] = {"order", "the best order"},
};

const char *design_option_time(const struct design_option *option, struct arena *arena)
{
    return isnan(option->estimate.seconds) ? "unknown"
                                           : arena_text(arena, units_duration(option->estimate.seconds).text);
}

static void add_name(struct table *table, const struct designs *designs, size_t index)
{
    table_printf(table, "%s%s", designs->items[index].plan->design, index == 0 ? " (chosen)" : "");
}

struct table designs_cost_table(const struct designs *designs, struct arena *arena)
{
    struct table table = {.arena = arena};
    table_column(&table, TABLE_TEXT, NULL, "Design");
    static const char *const titles[] = {"Cells", "Trials", "Builds", "Boots", "Time"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_column(&table, TABLE_NUMBER, NULL, titles[i]);
    for (size_t i = 0; i < designs->count; i++) {
        const struct design_option *option = &designs->items[i];
        const struct estimate *estimate = &option->estimate;
        add_name(&table, designs, i);
        if (option->plan->goal)
            table_text(&table, "as needed");
        else
            table_count(&table, (int64_t)option->plan->cell_count);
        if (estimate->trials)
            table_count(&table, (int64_t)estimate->trials);
        else
            table_text(&table, "unknown");
        table_printf(&table, "%s%s", estimate->builds_at_most ? "up to " : "",
                     units_grouped((int64_t)estimate->builds).text);
        table_count(&table, (int64_t)estimate->boots);
        table_shown(&table, estimate->seconds, design_option_time(option, arena));
    }
    return table;
}

static size_t number_count(const struct answer *answer)
{
    size_t count = 0;
    for (size_t tier = 0; tier < COUNT_OF(answer->counts); tier++)
        count += answer->counts[tier];
    return count;
}

static bool answers(const struct design_option *option, enum question question)
{
    return option->worked_out && option->coverage.answers[question].tier <= TIER_PREDICTED;
}

/* The questions whose weakest number has a tier from LEAST to MOST. */
static const char *list_questions(const struct coverage *coverage, enum tier least, enum tier most, struct arena *arena)
{
    struct buffer list = {0};
    size_t asked = 0, listed = 0;
    for (size_t i = 0; i < QUESTION_COUNT; i++) {
        const struct answer *answer = &coverage->answers[i];
        size_t count = number_count(answer), weak = answer->counts[TIER_ASSUMED] + answer->counts[TIER_UNKNOWN];
        asked += count > 0;
        if (count == 0 || answer->tier < least || answer->tier > most)
            continue;
        buffer_add_text(&list, listed++ ? ", " : "");
        if (weak > 0 && weak < count)
            buffer_printf(&list, "%s (%zu of %zu)", questions[i].word, weak, count);
        else
            buffer_add_text(&list, questions[i].word);
    }
    const char *text = buffer_finish(&list, arena);
    return listed == 0 ? NULL : listed == asked ? "everything" : text;
}

static void add_advice(struct table *table, const struct designs *designs)
{
    static const enum question wanted[] = {QUESTION_GAP, QUESTION_PAIRS};
    for (size_t w = 0; w < COUNT_OF(wanted) && designs->items[0].worked_out; w++) {
        const struct design_option *cheapest = NULL;
        for (const struct design_option *option = designs->items; option < designs->items + designs->count; option++)
            if (answers(option, wanted[w]) && (!cheapest || option->plan->cell_count < cheapest->plan->cell_count))
                cheapest = option;
        if (cheapest && !answers(&designs->items[0], wanted[w]))
            table_note(table, "To learn %s, use `design: %s` (%s cells).", questions[wanted[w]].meaning,
                       cheapest->plan->design, units_grouped((int64_t)cheapest->plan->cell_count).text);
    }
    if (designs->factor_count >= MANY_FACTORS && !designs->items[0].plan->goal)
        table_note(table, "With so many factors, a `budget` goes further: `design: search` finds the best cell, and "
                          "`design: adaptive` says what each change does.");
}

static void add_legend(struct table *table)
{
    struct buffer legend = {0};
    for (size_t i = 0; i < QUESTION_COUNT; i++)
        buffer_printf(&legend, "%s%s: %s", i ? "; " : "", questions[i].word, questions[i].meaning);
    table_note(table,
               "%s. A prediction comes from a model, and its interval is the wider, the less the cells can tell.",
               buffer_text(&legend));
    buffer_release(&legend);
}

struct table designs_answer_table(const struct designs *designs, struct arena *arena)
{
    struct table table = {.arena = arena};
    table_column(&table, TABLE_TEXT, NULL, "Design");
    table_column(&table, TABLE_PROSE, NULL, "Measures");
    table_column(&table, TABLE_PROSE, NULL, "Predicts");
    table_column(&table, TABLE_PROSE, NULL, "Cannot answer");
    for (size_t i = 0; i < designs->count; i++) {
        const struct design_option *option = &designs->items[i];
        if (option->plan->goal)
            continue;
        add_name(&table, designs, i);
        if (option->worked_out)
            table_text(&table, list_questions(&option->coverage, TIER_MEASURED, TIER_MEASURED, arena));
        else
            table_text(&table, text_equal(option->plan->design, "full") ? "every cell" : "(too large to say)");
        table_text(&table, list_questions(&option->coverage, TIER_PREDICTED, TIER_PREDICTED, arena));
        table_text(&table, list_questions(&option->coverage, TIER_ASSUMED, TIER_UNKNOWN, arena));
    }
    add_legend(&table);
    add_advice(&table, designs);
    return table;
}

json_t *design_option_json(const struct design_option *option)
{
    const struct estimate *estimate = &option->estimate;
    json_t *tiers = option->worked_out ? json_object() : json_null();
    for (enum question question = 0; option->worked_out && question < QUESTION_COUNT; question++)
        json_object_set_new(tiers, question_name(question),
                            json_string(tier_name(option->coverage.answers[question].tier)));
    return json_pack("{s:s, s:o, s:o, s:I, s:b, s:I, s:o, s:o}", "design", option->plan->design, "cells",
                     option->plan->goal ? json_null() : json_integer((json_int_t)option->plan->cell_count), "trials",
                     estimate->trials ? json_integer((json_int_t)estimate->trials) : json_null(), "builds",
                     (json_int_t)estimate->builds, "builds_at_most", estimate->builds_at_most, "boots",
                     (json_int_t)estimate->boots, "seconds",
                     isnan(estimate->seconds) ? json_null() : json_real(estimate->seconds), "answers", tiers);
}
