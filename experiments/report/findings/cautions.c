/* What a reader must know before trusting the numbers. */
#include <math.h>

#include "experiments/report/findings/words.h"

/* A difference between two builds may come from their layouts if it is below the first, and matters above the second.
 */
static const double LUCK_PCT = 10, TRIFLE_PCT = 1;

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
        say(speaker, TOPIC_DROPPED, "Left out: %s.", words_join(speaker->arena, dropped, SIZE_MAX));
}

/* What the numbers that are shown have among them. */
struct survey {
    bool used[TIER_UNKNOWN + 1];

    bool widthless; /* an interval */
};

static void survey_number(struct survey *survey, const struct number *number)
{
    survey->used[number->tier] = true;
    survey->widthless |= number->se == 0 && number->weight_squares > 0;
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
        [METHOD_MODEL] = NULL,
        [METHOD_NONE] = NULL,
    };
    const struct analysis *part = speaker->part;
    const char *why = part->flags.rounds_ignored ? "Fewer than two rounds hold most of the cells"
                      : part->data->stored       ? "There is only one round"
                                                 : "The trials are not grouped in rounds";
    if (part->method == METHOD_RESIDUALS)
        say(speaker, TOPIC_METHOD, "With only %zu rounds, the intervals come from each cell's own scatter.",
            part->rounds);
    if (part->flags.few_rounds)
        say(speaker, TOPIC_FEW_ROUNDS,
            "With only %zu rounds%s, an interval may be very wide or, by chance, too narrow.%s", part->rounds,
            part->flags.shared_boots    ? " of trials that share boots"
            : part->flags.boots_unknown ? " of trials that may share boots"
                                        : "",
            said_already(speaker, TOPIC_ROUNDS_NEEDED) ? ""
            : part->data->stored                       ? " Set `rounds: 5` and run again."
                                                       : " Measure 5 rounds.");
    if (sources[part->method])
        say(speaker, TOPIC_METHOD,
            "%s, so the intervals come from %s. They are too narrow if the machine drifted "
            "or trials shared a boot.",
            why, sources[part->method]);
    if (part->flags.exact || survey_numbers(part).widthless)
        say(speaker, TOPIC_NO_NOISE,
            "%s repeats show no noise at all, so their intervals have no width. That may only mean that %s is "
            "coarsely rounded.",
            part->flags.exact ? "The" : "Some", part->metric->name);
    if (isnan(part->margin) && part->change_count)
        say(speaker, TOPIC_LIMIT,
            "The baseline is 0 or unknown, so there are no percentages, and nothing can be "
            "called equivalent or independent.");
}

static void say_flags(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct analysis_flags *flags = &part->flags;
    if (flags->fixed_order)
        say(speaker, TOPIC_FIXED_ORDER,
            "Every round has the cells in the same order. If they ran so, warming up or a slow drift would look like a "
            "gain; shuffle each round.");
    if (flags->drift)
        say(speaker, TOPIC_DRIFT,
            part->method == METHOD_MODEL
                ? "The machine drifted during the run. The model takes that out."
                : "The machine drifted between rounds. Gains are compared within each round, which removes that.");
    if (flags->stall_count)
        say(speaker, TOPIC_OUTLIER,
            "%s, such as %s %lld, came out far worse than the model expected, and count%s for little.",
            words_count(speaker->arena, flags->stall_count, "trial"), part->data->stored ? "trial" : "row",
            (long long)part->data->rows[flags->stalls[0]].trial, flags->stall_count == 1 ? "s" : "");
    if (flags->outlier) {
        const struct dataset_row *row = &part->data->rows[flags->outlier_row];
        const char *others = flags->outlier_count == 1
                                 ? " It is kept"
                                 : arena_printf(speaker->arena, " It and %s like it are kept",
                                                words_count(speaker->arena, flags->outlier_count - 1, "other"));
        say(speaker, TOPIC_OUTLIER, "%s %lld (%s) is an outlier, at %s.%s.", part->data->stored ? "Trial" : "Row",
            (long long)row->trial, words_cell(speaker, row->cell),
            digits_plain(part->metric->values[flags->outlier_row]).value, others);
    }
    if (flags->bimodal)
        say(speaker, TOPIC_BIMODAL, "The trials of %s fall into two distinct groups, so their mean describes neither.",
            words_cell(speaker, flags->bimodal_cell));
}

static void say_tiers(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct survey tiers = survey_numbers(part);
    const struct model *model = analysis_model(part);
    if (tiers.used[TIER_PREDICTED] && model)
        say(speaker, TOPIC_PREDICTED,
            "A predicted number rests in part on a model of the cells that were not run, and its interval includes "
            "what that model does not know. Shown all of %s but one, it misses that one by about %s, and accounts for "
            "%.0f%% of their variance.",
            words_count(speaker->arena, model->check.cells, "cell"),
            part->linear
                ? digits_plain(model->check.error).value
                : arena_printf(speaker->arena, "%.*f%%", model->check.error < 0.1, 100 * expm1(model->check.error)),
            floor(100 * model->check.explained));
    if (tiers.used[TIER_ASSUMED] || part->order_tier == TIER_ASSUMED)
        say(speaker, TOPIC_ASSUMED, "An assumed number supposes that no changes interact, and has no interval.");
}

static void say_construction(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list overriding = {0}, ruled_out = {0};
    for (const struct pair *pair = part->pairs; pair && pair < part->pairs + part->pair_count; pair++) {
        if (pair->a->always_fails || pair->b->always_fails)
            continue;
        if (pair->ruled_out)
            words_add(speaker->arena, &ruled_out, "%s", pair->name);
        else if (pair->by_construction)
            words_add(speaker->arena, &overriding, "%s", pair->name);
    }
    if (overriding.count)
        say(speaker, TOPIC_OVERRIDES,
            "In %s one change overrides a setting of the other, so they overlap by construction.",
            words_join(speaker->arena, overriding, speaker->most));
    if (ruled_out.count)
        say(speaker, TOPIC_RULED_OUT,
            "%s cannot be tested for an interaction: the constraints forbid one of the four combinations.",
            words_join(speaker->arena, ruled_out, speaker->most));
    if (part->data->factor_count > ANALYSIS_MAX_FACTORS)
        say(speaker, TOPIC_LIMIT,
            "Above %d factors there is no best order, and only those that matter most are paired.",
            ANALYSIS_MAX_FACTORS);
    else if (part->pairs_omitted)
        say(speaker, TOPIC_LIMIT, "Of a factor with many levels, only the best is paired with other changes.");
}

static void say_reuse(const struct speaker *speaker)
{
    const struct reuse *reuse = &speaker->part->reuse;
    if (!reuse->trials)
        return;
    const char *check =
        !reuse->measured_again
            ? "None has been measured again yet, so a shift of the day cannot be told from an effect"
            : arena_printf(speaker->arena, "%s measured again, and gave %s against then; that shift is taken out",
                           reuse->measured_again == 1
                               ? "One was"
                               : arena_printf(speaker->arena, "%zu of them were", reuse->measured_again),
                           words_estimate(speaker, &reuse->shift));
    say(speaker, TOPIC_REUSED, "%s of %s %s reused. %s.", words_count(speaker->arena, reuse->trials, "trial"),
        words_count(speaker->arena, reuse->cells, "cell"), reuse->trials == 1 ? "is" : "are", check);
}

void say_direction(const struct speaker *speaker)
{
    const struct dataset_metric *metric = speaker->part->metric;
    if (metric->better_guessed && !metric->undirected)
        say(speaker, TOPIC_DIRECTION, "It is a guess that a higher %s is better. If it is not, %s.", metric->name,
            speaker->part->data->stored ? "set `better: lower` or give `--better lower`" : "give `--better lower`");
}

static void say_unmeasured_levels(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (!dataset_has_level(part->data, (struct dataset_term){change->factor, change->level}) &&
            !is_one_of_many(part, change))
            words_add(speaker->arena, &names, "%s", change->title);
    if (names.count)
        say(speaker, TOPIC_LEVELS_UNMEASURED, "No trial has %s, so nothing here speaks for or against %s.",
            words_join(speaker->arena, names, speaker->most), names.count == 1 ? "it" : "them");
}

static bool may_be_luck(const struct number *number)
{
    return (number->lo > 0 || number->hi < 0) && fabs(number->pct) < LUCK_PCT && fabs(number->pct) >= TRIFLE_PCT;
}

/* In an interaction with a change that is no build, the luck cancels. */
static void say_one_layout(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    const struct factor *factors = part->data->factors;
    struct word_list names = {0};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (factors[change->factor].layouts == 1 && may_be_luck(&change->effect))
            words_add(speaker->arena, &names, "%s (%s)", change->title, words_gain(speaker, &change->effect));
    for (size_t i = 0; i < part->pair_count; i++) {
        const struct pair *pair = &part->pairs[i];
        size_t a = factors[pair->a->factor].layouts, b = factors[pair->b->factor].layouts;
        if (a && b && (a == 1 || b == 1) && may_be_luck(&pair->interaction))
            words_add(speaker->arena, &names, "%s (%s)", pair->name, words_gain(speaker, &pair->interaction));
    }
    if (names.count)
        say(speaker, TOPIC_ONE_LAYOUT,
            "%s may be the luck of where a build's code lies, as every round ran the same binaries. Set "
            "`build.layouts` to the number of rounds.",
            words_join(speaker->arena, names, speaker->most));
}

void say_cautions(const struct speaker *speaker)
{
    say_failures(speaker);
    if (!speaker->part->trials)
        return;
    if (speaker->part->change_count)
        say_direction(speaker);
    say_flagged(speaker);
    say_one_layout(speaker);
    say_unmeasured_levels(speaker);
    say_reuse(speaker);
    say_what_was_dropped(speaker);
    say_flags(speaker);
    say_method(speaker);
    say_construction(speaker);
    say_tiers(speaker);
}
