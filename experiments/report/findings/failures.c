/* The trials that failed or were flagged, and what they put in doubt. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/report/findings/words.h"

static const char *cause_of(const struct speaker *speaker, size_t cell)
{
    enum {
        LONGEST = 160
    };
    const char *cause = speaker->part->data->cells[cell].cause;
    if (!cause)
        return "";
    size_t length = strcspn(cause, "\n");
    bool cut = length > LONGEST;
    if (cut)
        for (length = LONGEST; length && (cause[length] & 0xc0) == 0x80;) /* not inside a character */
            length--;
    return arena_printf(speaker->arena, " (%.*s%s)", (int)length, cause, cut ? "..." : "");
}

static bool has_level(const struct analysis *part, size_t cell, struct dataset_term term)
{
    return part->data->cells[cell].levels[term.factor] == term.level;
}

static bool is_set_aside(const struct analysis *part, size_t cell)
{
    for (size_t i = 0; i < part->failing_level_count; i++)
        if (has_level(part, cell, part->failing_levels[i]))
            return true;
    return false;
}

static void say_failing_levels(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    for (size_t i = 0; i < part->failing_level_count; i++) {
        struct dataset_term term = part->failing_levels[i];
        const struct factor *factor = &part->data->factors[term.factor];
        size_t cell = 0;
        while (!has_level(part, cell, term) || !part->summaries[cell].failed)
            cell++;
        words_add(speaker->arena, &names, "%s=%s%s", factor->name, factor->levels[term.level],
                  i ? "" : cause_of(speaker, cell));
    }
    if (names.count)
        say(speaker, TOPIC_LEVEL_FAILS, "%s always failed, so %s set aside.",
            words_join(speaker->arena, names, speaker->most), names.count == 1 ? "it is" : "they are");
}

static void say_what_failures_follow(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (size_t i = 0, said = 0; i < part->change_count && said < speaker->most; i++) {
        const struct change *change = &part->changes[i];
        if (!change->failures_follow || change->always_fails || change->repeats_earlier)
            continue;
        say(speaker, TOPIC_FAILURES_FOLLOW,
            "%zu of the %zu trials with %s failed, against %zu of %zu without. Its figures are only of those that "
            "worked.",
            change->failed, change->tried, change->title, change->failed_without, change->tried_without);
        said++;
    }
}

static void say_nothing_worked(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    size_t cell = 0;
    while (cell < part->data->cell_count && !analysis_cell_fails(part, cell))
        cell++;
    const char *cause = cell < part->data->cell_count ? cause_of(speaker, cell) : "";
    if (part->context_count)
        say(speaker, TOPIC_LEVEL_FAILS, "No trial has a value%s, so this context is set aside.", cause);
    else
        say(speaker, TOPIC_NO_TRIALS, "No trial has a value of %s%s, so there is nothing to analyse.",
            part->metric->name, cause);
}

void say_failures(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (!part->trials) {
        say_nothing_worked(speaker);
        return;
    }
    say_failing_levels(speaker);
    say_what_failures_follow(speaker);
    struct word_list cells = {0};
    size_t others = part->failed;
    for (size_t cell = 0; cell < part->data->cell_count; cell++) {
        if (!analysis_cell_fails(part, cell))
            continue;
        others -= part->summaries[cell].failed;
        if (!is_set_aside(part, cell))
            words_add(speaker->arena, &cells, "%s%s", cells.count <= speaker->most ? words_cell(speaker, cell) : "",
                      cells.count ? "" : cause_of(speaker, cell));
    }
    if (cells.count)
        say(speaker, TOPIC_CELL_FAILS,
            "%s always failed: %s. A number that leans on %s describes something that may not work.",
            words_count(speaker->arena, cells.count, "cell"), words_join(speaker->arena, cells, speaker->most),
            cells.count == 1 ? "it" : "them");
    if (others)
        say(speaker, TOPIC_TRIALS_FAILED, "%s failed and %s left out.",
            words_count(speaker->arena, others, others < part->failed ? "other trial" : "trial"),
            others == 1 ? "is" : "are");
}

static const char *meaning_of(const char *flag)
{
    static const char *const meanings[][2] = {
        {"client-bound", " (the client may be the limit)"},
        {"throttled", " (a host was held back)"},
        {"unsteady", " (the rate rose, fell or stalled while it was measured)"},
        {"neighbour", " (other processes took the CPUs)"},
        {"saturated", " (the load fell short of its rate)"},
        {"disturbed", " (an earlier trial left something running)"},
        {"restarted", " (workers were replaced while they were measured)"},
        {"starved", " (some connections never got an answer)"},
        {"dropping", " (requests went unanswered and were sent again)"},
        {"mistimed", " (the load tool's latencies were impossible or unreadable)"},
        {"missing", " (a Redis test found no data)"},
        {"coarse", " (one step of the load tool's clock is 5% or more)"},
    };
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (text_equal(flag, meanings[i][0]))
            return meanings[i][1];
    return "";
}

static const char *doubts_of(const struct speaker *speaker, const struct flagged *flagged)
{
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    for (size_t i = 0; i < part->change_count; i++)
        if (flagged->doubted[i])
            words_add(speaker->arena, &names, "%s", part->changes[i].title);
    if (!names.count)
        return "";
    const char *whose = names.count > 1 && names.count == part->change_count
                            ? "every change"
                            : words_join(speaker->arena, names, speaker->most);
    bool headline = flagged->doubts_recommendation && part->change_count > 1 && part->recommended->changed;
    return arena_printf(speaker->arena, " That puts in doubt %sthe gain of %s.", headline ? "the total and " : "",
                        whose);
}

void say_flagged(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (size_t f = 0; f < part->flagged_count; f++) {
        const struct flagged *flagged = &part->flagged[f];
        size_t count = flagged->mostly_count ? flagged->mostly_count : flagged->cell_count;
        struct word_list cells = {0};
        for (size_t i = 0; i < count; i++)
            words_add(speaker->arena, &cells, "%s", i <= speaker->most ? words_cell(speaker, flagged->cells[i]) : "");
        const char *where = count == part->cells ? "every cell" : words_join(speaker->arena, cells, speaker->most);
        const char *verb = text_equal(flagged->name, "neighbour") ? "had a" : flagged->trials == 1 ? "was" : "were";
        const char *text = arena_printf(
            speaker->arena, "%s of the %s %s %s%s, %sin %s.%s", units_grouped((int64_t)flagged->trials).text,
            words_count(speaker->arena, part->trials, "trial"), verb, flagged->name, meaning_of(flagged->name),
            count < flagged->cell_count ? "mostly " : "", where, doubts_of(speaker, flagged));
        say_coded(speaker, flagged->mostly_count ? TOPIC_FLAG : TOPIC_RARE_FLAG, flagged->name, text);
    }
}
