/* What cannot be told yet, and the rounds or the design that would tell. None of it may read as "no interaction". */
#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/rules.h"
#include "experiments/analysis/sample.h"
#include "experiments/report/findings/words.h"

/* The sizes for which there is a `fraction`; below them, the full design is no larger. */
enum {
    SMALLEST_FRACTION = 5,
    LARGEST_FRACTION = 11
};

/* One sort of undecided verdict. */
struct sort {
    struct ranking (*rank)(const struct speaker *speaker, unsigned verdicts);
    const char *(*question)(const struct speaker *speaker, size_t index);
    uint64_t (*factors)(const struct analysis *part, size_t index); /* that interact in it; NULL if none do */
    const char *other;                                              /* the noun for the rest */
};

static const char *effect_question(const struct speaker *speaker, size_t index)
{
    return arena_printf(speaker->arena, "whether %s is better or worse", speaker->part->changes[index].title);
}

static const char *pair_question(const struct speaker *speaker, size_t index)
{
    const struct pair *pair = &speaker->part->pairs[index];
    return arena_printf(speaker->arena, "whether %s and %s interact", pair->a->title, pair->b->title);
}

static const char *gap_question(const struct speaker *speaker, size_t index)
{
    return arena_printf(speaker->arena, "whether the gain of %s depends on the order",
                        speaker->part->credits[index].target->title);
}

static uint64_t factors_of_pair(const struct analysis *part, size_t index)
{
    return pair_factors(&part->pairs[index]);
}

static uint64_t factors_of_gap(const struct analysis *part, size_t index)
{
    (void)part;
    return set_of(index);
}

static const struct sort sorts[] = {
    {rank_effects, effect_question, NULL, "other change"},
    {rank_pairs, pair_question, factors_of_pair, "other pair"},
    {rank_gaps, gap_question, factors_of_gap, "other change"},
};

/* Beside the other recommended changes, whatever its average. */
static bool is_shown_to_add(const struct analysis *part, const struct change *change)
{
    const struct recommendation *recommended = part->recommended;
    return part->confirmed && recommended && recommended->cell.levels[change->factor] == change->level &&
           recommended->adds[change->factor].p < part->alpha;
}

/* The undecided verdicts, less those on interactions that a condition or the account has already told. */
static struct ranking rank_open(const struct speaker *speaker, const struct sort *sort)
{
    const struct analysis *part = speaker->part;
    bool explained = analysis_has_account(part) && !part->linear && part->explanation.account != ACCOUNT_MULTIPLIES;
    struct ranking all = sort->rank(speaker, VERDICTS(VERDICT_UNDECIDED)), open = {all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (sort->factors ? !(explained || told_together(speaker, sort->factors(part, all.items[i].index)))
                          : !is_one_of_many(part, &part->changes[all.items[i].index]) &&
                                !is_shown_to_add(part, &part->changes[all.items[i].index]))
            open.items[open.count++] = all.items[i];
    return open;
}

static bool has_sort(const struct analysis *part, const struct sort *sort)
{
    /* With two factors, both gaps are the pair over again. */
    return sort->rank != rank_gaps || part->data->factor_count > 2 || part->pairs_omitted;
}

enum {
    MAX_ROUNDS_ADVISED = 1000
};

/* For each undecided verdict, how many more rounds it needs. */
struct waits {
    double *rounds;
    size_t count;
    size_t for_cells; /* and how many no rounds would settle, as the model knows too little */
};

static void say_undecided(const struct speaker *speaker, const struct sort *sort, struct waits *waits)
{
    struct ranking undecided = rank_open(speaker, sort);
    const struct ranked *largest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < undecided.count; i++) {
        size_t rounds = undecided.items[i].number->rounds_needed;
        if (!rounds && !(undecided.items[i].number->ignorance > 0) && speaker->part->method != METHOD_MODEL)
            continue;
        if (rounds > MAX_ROUNDS_ADVISED && undecided.items[i].number->ignorance > 0)
            rounds = 0;
        largest = largest ? largest : &undecided.items[i];
        count++;
        waits->for_cells += !rounds;
        if (rounds)
            *ARENA_PUSH(speaker->arena, waits->rounds, waits->count) =
                (double)(rounds - analysis_repeats(speaker->part));
    }
    if (!largest)
        return;
    bool clear_of_zero = largest->number->lo > 0 || largest->number->hi < 0;
    const char *others = count == 1 ? ""
                                    : arena_printf(speaker->arena, " Likewise for %s.",
                                                   words_count(speaker->arena, count - 1, sort->other));
    say(speaker, TOPIC_UNDECIDED, "Cannot tell yet %s: %s%s.%s", sort->question(speaker, largest->index),
        words_range(speaker, largest->number), clear_of_zero ? ", which among this many questions may be chance" : "",
        others);
}

static void say_rounds_needed(const struct speaker *speaker, struct waits waits)
{
    const struct analysis *part = speaker->part;
    sample_sort(waits.rounds, waits.count);
    size_t for_half = (size_t)waits.rounds[(waits.count - 1) / 2], for_all = (size_t)waits.rounds[waits.count - 1];
    if (for_half > MAX_ROUNDS_ADVISED) {
        say(speaker, TOPIC_ROUNDS_NEEDED,
            "At this noise, even %s more rounds would not tell; use longer trials, a quieter host or a wider margin.",
            units_grouped(MAX_ROUNDS_ADVISED).text);
        return;
    }
    bool all_at_once = for_all <= 2 * for_half;
    size_t more = all_at_once ? for_all : for_half;
    const char *which = waits.for_cells    ? " for some of the open questions"
                        : waits.count == 1 ? ""
                        : all_at_once      ? " for all that is open"
                                           : " for half of the open questions";
    if (!all_at_once && !waits.for_cells && for_all <= MAX_ROUNDS_ADVISED)
        which = arena_printf(speaker->arena, "%s (%zu for all)", which, for_all);
    const char *cure = !part->data->stored ? ""
                                           : arena_printf(speaker->arena, ": set `rounds: %zu` and run again",
                                                          analysis_repeats(part) + more);
    say(speaker, TOPIC_ROUNDS_NEEDED, "About %s%s would tell%s%s.", words_count(speaker->arena, more, "more round"),
        part->rounds ? "" : " of every cell", which, cure);
}

static void say_cells_needed(const struct speaker *speaker, struct waits waits)
{
    const struct analysis *part = speaker->part;
    if (part->data->settings.chosen)
        say(speaker, TOPIC_BUDGET,
            part->confirmed
                ? "A search spends its trials near the best cell; `design: adaptive` with `--reuse` would tell."
                : "More trials would tell: raise `budget` and run again.");
    else
        say(speaker, TOPIC_DESIGN, "For %s, only more cells would tell, and not more rounds%s.",
            waits.count ? words_count(speaker->arena, waits.for_cells, "open question") : "that",
            part->data->stored ? ": run `design: adaptive` with `--reuse`" : "");
}

static void say_not_repeated(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    for (const struct sort *sort = sorts + 1; sort < sorts + COUNT_OF(sorts); sort++) {
        struct ranking undecided = rank_open(speaker, sort);
        if (!undecided.count || !has_sort(part, sort))
            continue;
        say(speaker, TOPIC_UNDECIDED, "Cannot tell %s: %s, not repeated.",
            sort->question(speaker, undecided.items->index), words_estimate(speaker, undecided.items->number));
        break;
    }
    say(speaker, TOPIC_NOT_REPEATED, "No cell was measured twice, so no number has an interval%s. %s",
        said_already(speaker, TOPIC_HELPS) || said_already(speaker, TOPIC_HURTS) || speaker->told->set_count
            ? "; a gain or loss is named only where several pairs of cells agree"
            : " and any of them may be noise",
        part->data->stored ? "Set `rounds: 5` and run again."
                           : "Measure every cell in 5 rounds, with a `round` column.");
}

/* The cheapest that gives every pair. */
static const char *design_for_pairs(const struct analysis *part)
{
    size_t count = part->data->factor_count;
    if (count <= LARGEST_FRACTION && (count < SMALLEST_FRACTION || part->change_count > count))
        return "full";
    return count <= LARGEST_FRACTION ? "fraction" : "adaptive";
}

static const char *cure_by_design(const struct speaker *speaker, const char *design)
{
    if (dataset_is_full(speaker->part->data))
        return "the cells that it needs have no results, or are ruled out";
    if (speaker->part->data->settings.chosen)
        return "raise `budget` and run again";
    return arena_printf(speaker->arena, "run `design: %s`", design);
}

/* A caution speaks for a level that has none. */
static bool has_results(const struct analysis *part, const struct change *change)
{
    return !change->always_fails && dataset_has_level(part->data, (struct dataset_term){change->factor, change->level});
}

static void say_unknown_pairs(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking all = rank_pairs(speaker, VERDICTS(VERDICT_UNKNOWN)), unknown = {all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (has_results(part, part->pairs[all.items[i].index].a) &&
            has_results(part, part->pairs[all.items[i].index].b))
            unknown.items[unknown.count++] = all.items[i];
    if (!unknown.count)
        return;
    const struct pair *pair = &part->pairs[unknown.items->index];
    const char *design = design_for_pairs(part), *question = pair_question(speaker, unknown.items->index);
    const char *one_pair = "";
    if (!dataset_is_full(part->data) && !text_equal(design, "full") && !part->pairs_omitted &&
        !part->data->settings.chosen)
        one_pair = arena_printf(speaker->arena, ", or for one pair add `{pair: [%s, %s]}` to the list of designs",
                                part->data->factors[pair->a->factor].name, part->data->factors[pair->b->factor].name);
    if (unknown.count > 1 && unknown.count == part->pair_count)
        question = "which pairs of changes interact";
    else if (unknown.count > 1)
        question = arena_printf(speaker->arena, "%s, nor for %s", question,
                                words_count(speaker->arena, unknown.count - 1, "other pair"));
    say(speaker, TOPIC_DESIGN, "This design cannot tell %s; %s%s.", question, cure_by_design(speaker, design),
        one_pair);
}

void say_unknown_gaps(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking unknown = rank_gaps(speaker, VERDICTS(VERDICT_UNKNOWN));
    struct word_list names = {0};
    for (size_t i = 0; i < unknown.count; i++)
        if (has_results(part, part->credits[unknown.items[i].index].target))
            words_add(speaker->arena, &names, "%s", part->credits[unknown.items[i].index].target->title);
    if (!names.count || !has_sort(part, &sorts[2]))
        return;
    const char *whose =
        names.count == part->data->factor_count ? "any change" : words_join(speaker->arena, names, speaker->most);
    say(speaker, TOPIC_DESIGN, "This design cannot tell whether the gain of %s depends on the order; %s.", whose,
        cure_by_design(speaker, "first-and-last"));
}

/* Then another change's figure is of both. */
static bool is_companion(const struct analysis *part, const struct change *change)
{
    for (const struct change *other = part->changes; other < part->changes + part->change_count; other++)
        for (size_t i = 0; i < other->companion_count; i++)
            if (other->companions[i].factor == change->factor && other->companions[i].level == change->level)
                return true;
    return false;
}

static void say_unknown_effects(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct ranking unknown = rank_effects(speaker, VERDICTS(VERDICT_UNKNOWN));
    struct word_list names = {0};
    for (size_t i = 0; i < unknown.count; i++) {
        const struct change *change = &part->changes[unknown.items[i].index];
        if (has_results(part, change) && !change->conditions.root && !is_companion(part, change))
            words_add(speaker->arena, &names, "%s", change->title);
    }
    if (!names.count)
        return;
    say(speaker, TOPIC_DESIGN, "This design cannot tell the effect of %s; %s.",
        words_join(speaker->arena, names, speaker->most), cure_by_design(speaker, "one-at-a-time"));
}

void say_open_questions(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    struct waits waits = {0};
    for (const struct sort *sort = sorts; sort < sorts + COUNT_OF(sorts); sort++)
        if (has_sort(part, sort))
            say_undecided(speaker, sort, &waits);
    if (waits.count)
        say_rounds_needed(speaker, waits);
    if (waits.for_cells)
        say_cells_needed(speaker, waits);
    if (part->method == METHOD_NONE && !analysis_model(part))
        say_not_repeated(speaker);
    say_unknown_effects(speaker);
    say_unknown_gaps(speaker);
    say_unknown_pairs(speaker);
}
