#include "experiments/report/findings/bisected.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/values.h"
#include "experiments/report/findings/words.h"

enum {
    MAX_LISTED = 12
};

static bool is_confirmed(const struct bisection *result)
{
    return result->state == BISECTION_SEARCHING || result->state == BISECTION_FOUND || result->state == BISECTION_RANGE;
}

static const struct number *gain_of(const struct bisection *result)
{
    return result->state == BISECTION_FOUND || result->state == BISECTION_RANGE ? &result->gain : &result->total;
}

static const char *condition_of(const struct speaker *speaker, const struct bisection *result)
{
    struct word_list terms = {0};
    for (size_t i = 0; i < result->when_count; i++) {
        const struct factor *factor = &result->basis.data->factors[result->when[i].factor];
        struct word_list levels = {0};
        for (size_t level = 0; level < result->when[i].count; level++)
            words_add(speaker->arena, &levels, "%s", factor->levels[result->when[i].levels[level]]);
        words_add(speaker->arena, &terms, "%s=%s", factor->name,
                  text_join(speaker->arena, levels.items, levels.count, " or "));
    }
    bool elsewhere = result->otherwise.p < result->basis.alpha && fabs(result->otherwise.est) > result->basis.margin;
    return terms.count ? arena_printf(speaker->arena, ", %s with %s", elsewhere ? "measured" : "only",
                                      words_join(speaker->arena, terms, SIZE_MAX))
                       : "";
}

/* "costs 18%" */
static const char *cost_or_gain(const struct speaker *speaker, const struct number *gain)
{
    const char *size = words_gain(speaker, gain);
    return arena_printf(speaker->arena, "%s %s", speaker->part->sign * gain->est < 0 ? "costs" : "gains",
                        size + (*size == '+' || *size == '-'));
}

static void say_commit(const struct speaker *speaker, const struct bisected *bisected)
{
    const struct bisection *result = bisected->result;
    const struct store_source *first = &bisected->commits[result->suspects[0]],
                              *last = &bisected->commits[result->suspects[1]];
    const char *deed = cost_or_gain(speaker, gain_of(result)), *condition = condition_of(speaker, result);
    size_t count = (size_t)(last - first) + 1;
    if (result->state == BISECTION_FOUND)
        say(speaker, TOPIC_COMMIT, "%.12s %s%s: %s", last->id, deed, condition, last->subject);
    else if (result->state == BISECTION_SEARCHING)
        say(speaker, TOPIC_COMMIT, "No commit is proved yet. The difference %s%s; if one commit makes it, that is %s.",
            deed, condition,
            count == 1
                ? arena_printf(speaker->arena, "likely %.12s", last->id)
                : arena_printf(speaker->arena, "one of the %zu from %.12s to %.12s", count, first->id, last->id));
    else if (result->state == BISECTION_RANGE && !result->pairs)
        say(speaker, TOPIC_COMMIT,
            "No one commit explains the difference. Together, the %zu commits make a change that %s%s.", count, deed,
            condition);
    else
        say(speaker, TOPIC_COMMIT,
            "One of the %zu commits from %.12s to %.12s %s%s. They cannot be told apart, since all but the last do not "
            "build or run.",
            count, first->id, last->id, deed, condition);
    if (result->pairs && result->state != BISECTION_SEARCHING)
        say(speaker, TOPIC_STEP, "Against %.12s in the same %s, %s moves by %s.", first[-1].id,
            words_count(speaker->arena, result->pairs, "round"), words_metric(speaker),
            words_estimate(speaker, &result->gain));
}

static void say_ends(const struct speaker *speaker, const struct bisection *result)
{
    double rest = result->total.est - result->gain.est,
           reach = hypot(result->total.hi - result->total.est, result->gain.hi - result->gain.est);
    const char *otherwise = number_known(&result->otherwise)
                                ? arena_printf(speaker->arena, " there, and by %s in the other cells",
                                               words_estimate(speaker, &result->otherwise))
                                : "";
    say(speaker, TOPIC_TOTAL, "From the good commit to the bad one, %s moves by %s%s.%s", words_metric(speaker),
        words_estimate(speaker, &result->total), otherwise,
        result->state == BISECTION_FOUND && fabs(rest) > fmax(reach, result->basis.margin)
            ? " So other commits move it too; search on either side of this one."
            : "");
}

static struct findings findings_of_bisection(struct arena *arena, const struct bisected *bisected)
{
    const struct bisection *result = bisected->result;
    struct findings findings = {0};
    struct speaker speaker = speaker_of(arena, &findings, &result->basis, NULL, MAX_LISTED);
    if (is_confirmed(result))
        say_commit(&speaker, bisected);
    else if (result->state == BISECTION_SAME)
        say(&speaker, TOPIC_NO_STEP,
            "No commit is blamed: in every cell, the good and the bad one are the same to within %s.",
            words_margin(&speaker));
    else
        say(&speaker, TOPIC_NO_STEP,
            "No commit is blamed: the trials do not confirm that the good and the bad one differ.");
    if (number_known(&result->total) && (is_confirmed(result) || !result->when_count))
        say_ends(&speaker, result);
    if (bisected->out_of_budget)
        say(&speaker, TOPIC_ROUNDS_NEEDED, "The budget is spent. The same command goes on with a larger `--budget`.");
    struct word_list skipped = {0};
    for (size_t i = 0; i < bisected->commit_count; i++)
        if (result->skipped[i])
            words_add(arena, &skipped, "%.12s", bisected->commits[i].id);
    if (skipped.count)
        say(&speaker, TOPIC_TRIALS_FAILED, "Stepped over, as they did not build or run: %s.",
            words_join(arena, skipped, 3));
    say_direction(&speaker);
    return findings_sorted(arena, findings);
}

void bisected_print(const struct screen *screen, const struct bisected *bisected)
{
    const struct bisection *result = bisected->result;
    struct arena *arena = screen->arena;
    struct findings rest = screen_lead(screen, findings_of_bisection(arena, bisected));
    size_t count = is_confirmed(result) ? result->suspects[1] - result->suspects[0] + 1 : 0;
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, "Commit");
    table_column(&table, TABLE_PROSE, NULL, "Subject");
    for (size_t i = 0; count <= MAX_LISTED && i < count; i++) {
        table_text(&table, bisected->commits[result->suspects[0] + i].id);
        table_text(&table, bisected->commits[result->suspects[0] + i].subject);
    }
    if (table.cell_count)
        screen_table(screen, &table);
    screen_findings(screen, rest);
    screen_footer(screen, arena_printf(arena, "run %" PRId64, bisected->run),
                  arena_printf(arena, "%s; %s among %s; %s", words_metrics(arena, result->basis.data),
                               words_count(arena, bisected->trials, "trial"),
                               words_count(arena, bisected->commit_count - 1, "commit"),
                               words_settings(arena, &result->basis)));
}

json_t *bisected_json(struct arena *arena, const struct bisected *bisected)
{
    const struct bisection *result = bisected->result;
    struct store_source found =
        result->state == BISECTION_FOUND ? bisected->commits[result->suspects[1]] : (struct store_source){0};
    bool confirmed = is_confirmed(result);
    json_t *object = value_heading(result->basis.data, &result->basis), *range = json_array(), *skipped = json_array();
    for (size_t i = 0; i < bisected->commit_count; i++) {
        if (confirmed && result->suspects[0] <= i && i <= result->suspects[1])
            json_array_append_new(range, json_string(bisected->commits[i].id));
        if (result->skipped[i])
            json_array_append_new(skipped, json_string(bisected->commits[i].id));
    }
    json_object_update_new(object,
                           json_pack("{ss? ss? so? so so so so sb sI sI so}", "commit", found.id, "subject",
                                     found.subject, "gain", confirmed ? value_number(gain_of(result)) : NULL, "when",
                                     value_when(result->basis.data, result->when, confirmed ? result->when_count : 0),
                                     "total", value_number(&result->total), "range", range, "skipped", skipped,
                                     "out_of_budget", bisected->out_of_budget, "run", (json_int_t)bisected->run,
                                     "trials", (json_int_t)bisected->trials, "findings",
                                     value_findings(findings_of_bisection(arena, bisected))));
    return object;
}
