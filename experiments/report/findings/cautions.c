/* What a reader must know before trusting the numbers. */
#include <math.h>
#include <string.h>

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

void say_failures(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list cells = {0};
    size_t first = DATASET_NONE, in_those = 0;
    for (size_t cell = 0; cell < part->data->cell_count; cell++) {
        if (!analysis_cell_fails(part, cell))
            continue;
        first = cells.count ? first : cell;
        in_those += part->summaries[cell].failed;
        words_add(speaker->arena, &cells, "%s%s", cells.count <= speaker->most ? words_cell(speaker, cell) : "",
                  cell == first ? cause_of(speaker, cell) : "");
    }
    if (!part->trials) {
        say(speaker, FINDING_CAUTION, "No trial has a value of %s%s, so there is nothing to analyse.",
            part->metric->name, cells.count ? cause_of(speaker, first) : "");
        return;
    }
    if (cells.count)
        say(speaker, FINDING_CAUTION,
            "%s always failed: %s. A number that leans on %s describes something that may not work.",
            words_count(speaker->arena, cells.count, "cell"), words_join(speaker->arena, cells, speaker->most),
            cells.count == 1 ? "it" : "them");
    size_t others = part->failed - in_those;
    if (others)
        say(speaker, FINDING_CAUTION, "%s failed and %s left out.",
            words_count(speaker->arena, others, cells.count ? "other trial" : "trial"), others == 1 ? "is" : "are");
}

static void say_what_was_dropped(const struct speaker *speaker)
{
    const struct analysis_flags *flags = &speaker->part->flags;
    struct word_list dropped = {0};
    if (flags->dropped_rounds)
        words_add(speaker->arena, &dropped, "%s with half of the cells or fewer",
                  words_count(speaker->arena, flags->dropped_rounds, "round"));
    if (flags->dropped_cells)
        words_add(speaker->arena, &dropped, "%s that worked in fewer than two whole rounds",
                  words_count(speaker->arena, flags->dropped_cells, "cell"));
    if (dropped.count)
        say(speaker, FINDING_CAUTION, "Left out: %s.", words_join(speaker->arena, dropped, SIZE_MAX));
}

/* What the numbers that are shown have among them. */
struct survey {
    bool used[TIER_UNKNOWN + 1];
    double most_unmeasured;
    bool widthless; /* an interval */
};

static void survey_number(struct survey *survey, const struct number *number)
{
    survey->used[number->tier] = true;
    survey->widthless |= number->se == 0 && number->weight_squares > 0;
    if (number->tier == TIER_PREDICTED)
        survey->most_unmeasured = fmax(survey->most_unmeasured, number->unmeasured);
}

static struct survey survey_numbers(const struct analysis *part)
{
    struct survey survey = {0};
    survey_number(&survey, &part->total);
    for (size_t i = 0; i < part->change_count; i++)
        survey_number(&survey, &part->changes[i].effect);
    for (size_t i = 0; i < part->pair_count; i++)
        survey_number(&survey, &part->pairs[i].interaction);
    for (const struct credit *credit = part->credits; credit < part->credits + part->data->factor_count; credit++) {
        survey_number(&survey, &credit->first);
        survey_number(&survey, &credit->last);
        survey_number(&survey, &credit->gap);
        survey_number(&survey, &credit->shapley);
    }
    return survey;
}

void say_method(const struct speaker *speaker)
{
    static const char *const sources[] = {
        [METHOD_WELCH] = "each cell's own repeats",
        [METHOD_POOLED] = "the cells that were repeated, supposing the others as noisy",
        [METHOD_LENTH] = "the smallest effects (Lenth's method), supposing that most effects are nil",
        [METHOD_NONE] = NULL,
    };
    const struct analysis *part = speaker->part;
    const char *why = part->flags.rounds_ignored ? "Fewer than two rounds hold most of the cells"
                      : part->data->stored       ? "There is only one round"
                                                 : "The trials are not grouped in rounds";
    if (sources[part->method])
        say(speaker, FINDING_CAUTION,
            "%s, so the intervals come from %s. They are too narrow if the machine drifted "
            "or trials shared a boot.",
            why, sources[part->method]);
    if (part->flags.exact || survey_numbers(part).widthless)
        say(speaker, FINDING_CAUTION,
            "%s repeats show no noise at all, so their intervals have no width. That may only mean that %s is "
            "coarsely rounded.",
            part->flags.exact ? "The" : "Some", part->metric->name);
    if (isnan(part->margin) && part->change_count)
        say(speaker, FINDING_CAUTION,
            "The baseline is 0 or unknown, so there are no percentages, and nothing can be "
            "called equivalent or independent.");
}

static void say_flags(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct analysis_flags *flags = &part->flags;
    if (flags->drift)
        say(speaker, FINDING_CAUTION,
            "The machine drifted between rounds. Gains are compared within each round, which "
            "removes that.");
    if (flags->outlier) {
        const struct dataset_row *row = &part->data->rows[flags->outlier_row];
        const char *others = flags->outlier_count == 1
                                 ? " It is kept"
                                 : arena_printf(speaker->arena, " It and %s like it are kept",
                                                words_count(speaker->arena, flags->outlier_count - 1, "other"));
        say(speaker, FINDING_CAUTION, "%s %lld (%s) is an outlier, at %s.%s.", part->data->stored ? "Trial" : "Row",
            (long long)row->trial, words_cell(speaker, row->cell),
            digits_plain(part->metric->values[flags->outlier_row]).value, others);
    }
    if (flags->bimodal)
        say(speaker, FINDING_CAUTION,
            "The trials of %s fall into two distinct groups, so their mean describes neither.",
            words_cell(speaker, flags->bimodal_cell));
}

static void say_tiers(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct survey tiers = survey_numbers(part);
    if (tiers.used[TIER_PREDICTED])
        say(speaker, FINDING_CAUTION,
            "A predicted number has up to %.3g%% of its weight on cells that were not measured, "
            "and supposes that no three changes interact.",
            100 * tiers.most_unmeasured);
    if (tiers.used[TIER_ASSUMED] || part->order_tier == TIER_ASSUMED)
        say(speaker, FINDING_CAUTION, "An assumed number supposes that no changes interact, and has no interval.");
}

static void say_construction(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list overriding = {0}, ruled_out = {0};
    for (const struct pair *pair = part->pairs; pair && pair < part->pairs + part->pair_count; pair++) {
        if (pair->ruled_out)
            words_add(speaker->arena, &ruled_out, "%s", pair->name);
        else if (pair->by_construction)
            words_add(speaker->arena, &overriding, "%s", pair->name);
    }
    if (overriding.count)
        say(speaker, FINDING_CAUTION,
            "In %s one change overrides a setting of the other, so they overlap by construction.",
            words_join(speaker->arena, overriding, speaker->most));
    if (ruled_out.count)
        say(speaker, FINDING_CAUTION,
            "%s cannot be tested for an interaction: `requires` or `exclude` forbids one of "
            "the four combinations.",
            words_join(speaker->arena, ruled_out, speaker->most));
    if (!part->complete)
        say(speaker, FINDING_CAUTION,
            "Above %d factors there are no effects, pairs, credits or best order. Run the "
            "changes that matter most again, without the others.",
            ANALYSIS_MAX_FACTORS);
    else if (part->pairs_omitted)
        say(speaker, FINDING_CAUTION,
            "The levels make more than %s pairs, so none is analysed. Use fewer levels, or mark "
            "a sweep as `context`.",
            units_grouped(ANALYSIS_MAX_PAIRS).text);
}

void say_cautions(const struct speaker *speaker)
{
    say_failures(speaker);
    if (!speaker->part->trials)
        return;
    say_what_was_dropped(speaker);
    say_flags(speaker);
    say_method(speaker);
    say_construction(speaker);
    say_tiers(speaker);
}
