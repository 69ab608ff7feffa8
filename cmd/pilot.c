#include "cmd/pilot.h"

#include <math.h>

#include "cmd/terminal.h"
#include "experiments/design/coverage.h"
#include "experiments/report/findings/values.h"
#include "experiments/report/table.h"

static const char *const question_words[QUESTION_COUNT] = {
    [QUESTION_EFFECTS] = "what each change is worth",
    [QUESTION_PAIRS] = "which pairs interact",
    [QUESTION_GAP] = "whose gain depends on the order",
    [QUESTION_STEPS] = "each step of the ladder",
};

static size_t most_needed(const struct rounds_needed *needs, size_t count)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = needs[i].to_clear > most ? needs[i].to_clear : most;
    return most;
}

static bool print_json(const struct run_outcome *outcome, const struct pilot *pilot, const struct rounds_needed *needs,
                       size_t count, struct error *err)
{
    json_t *by_question = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(by_question, question_name(needs[i].question),
                            json_pack("{sI sI}", "to_clear", (json_int_t)needs[i].to_clear, "to_detect",
                                      (json_int_t)needs[i].to_detect));
    return terminal_json(json_pack("{sI sI so so so sb so so}", "run", (json_int_t)outcome->run, "pilot_rounds",
                                   (json_int_t)pilot->rounds, "sigma", value_real(pilot->sigma), "sigma_pct",
                                   value_real(pilot->sigma_pct), "difference_pct", value_real(pilot->difference.pct),
                                   "biased", pilot->biased, "rounds_needed",
                                   count ? json_integer((json_int_t)most_needed(needs, count)) : json_null(),
                                   "questions", by_question),
                         err);
}

static void print_text(const struct matrix *matrix, const struct pilot *pilot, const struct rounds_needed *needs,
                       size_t count, struct arena *arena)
{
    printf("One trial's %s varies by %.2g%%, by %zu rounds of the baseline against itself.\n", matrix->metric,
           pilot->sigma_pct, pilot->rounds);
    if (count == 0)
        return;
    size_t most = most_needed(needs, count);
    printf("A margin of %g%% needs %zu rounds%s: set 'rounds: %zu', or lengthen the trials.\n\n", 100 * matrix->margin,
           most, most == PLANNING_MAX_ROUNDS ? " or more" : "", most);
    struct table table = {.arena = arena};
    table_column(&table, TABLE_TEXT, "question", "Rounds needed to tell");
    table_column(&table, TABLE_NUMBER, "to_clear", "that it is within the margin");
    table_column(&table, TABLE_NUMBER, "to_detect", "one of twice the margin");
    for (size_t i = 0; i < count; i++) {
        table_text(&table, question_words[needs[i].question]);
        table_count(&table, (int64_t)needs[i].to_clear);
        table_count(&table, (int64_t)needs[i].to_detect);
    }
    table_note(&table, "Each succeeds 4 times in 5, if the noise stays as the pilot found it.");
    table_print(&table, stdout, terminal_style());
}

bool pilot_print(const struct invocation *call, const struct plan *plan, const struct run_outcome *outcome,
                 struct error *err)
{
    struct pilot pilot;
    if (!planning_pilot(outcome->pilot[0], outcome->pilot[1], PILOT_ROUNDS,
                        plan_dataset(plan->matrix, call->arena)->settings, &pilot, err))
        return false;
    if (pilot.biased)
        terminal_warn("the baseline differs from itself by %+.2g%% (%+.2g to %+.2g), as it does by chance once in %.0f "
                      "pilots; if it does again, something carries over from one trial to the next",
                      pilot.difference.pct, pilot.difference.pct_lo, pilot.difference.pct_hi, 1 / plan->matrix->alpha);
    else if (pilot.sigma == 0)
        terminal_warn("every trial gave the same number, which may only mean that the metric is coarsely rounded");
    struct rounds_needed needs[QUESTION_COUNT];
    size_t count = plan_rounds_needed(plan, &pilot, needs);
    if (flag_json(call))
        return print_json(outcome, &pilot, needs, count, err);
    print_text(plan->matrix, &pilot, needs, count, call->arena);
    return true;
}
