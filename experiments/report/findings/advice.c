/* What to do: the best order, the smallest set, and the best cell where that is not "everything". */
#include "base/text.h"
#include "experiments/report/findings/words.h"

static const char *name_at(const struct speaker *speaker, const struct ladder *ladder, size_t step)
{
    return speaker->part->credits[ladder->steps[step].factor].target->name;
}

static const char *sequence_of(const struct speaker *speaker, const struct ladder *ladder)
{
    struct word_list names = {0};
    for (size_t i = 0; i < ladder->step_count; i++)
        words_add(speaker->arena, &names, "%s", name_at(speaker, ladder, i));
    return text_join(speaker->arena, names.items, names.count, ", ");
}

static const char *doubts_about(const struct speaker *speaker, const struct ladder *ladder)
{
    struct word_list swaps = {0};
    for (size_t i = 0; i + 1 < ladder->step_count; i++)
        if (!ladder->steps[i].firm)
            words_add(speaker->arena, &swaps, "%s and %s", name_at(speaker, ladder, i),
                      name_at(speaker, ladder, i + 1));
    if (!swaps.count)
        return "";
    if (swaps.count > 1 && swaps.count == ladder->step_count - 1)
        return "; any two neighbours could swap";
    if (swaps.count > speaker->most)
        return arena_printf(speaker->arena, "; %zu pairs of neighbours could swap", swaps.count);
    return arena_printf(speaker->arena, "; %s could swap%s%s", swaps.items[0], swaps.count > 1 ? ", as could " : "",
                        text_join(speaker->arena, swaps.items + 1, swaps.count - 1, ", and "));
}

void say_best_order(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (part->no_order)
        say(speaker, FINDING_ADVICE, "No order makes all the changes one by one: `requires` and `exclude` leave none.");
    if (!part->best)
        return;
    const char *mark = words_mark(part->order_tier);
    say(speaker, FINDING_ADVICE, "The order that collects the gain soonest is %s%s%s.",
        sequence_of(speaker, part->best), mark, doubts_about(speaker, part->best));
    if (part->best_working)
        say(speaker, FINDING_ADVICE, "That order passes a cell that always failed. The best that does not is %s%s%s.",
            sequence_of(speaker, part->best_working), mark, doubts_about(speaker, part->best_working));
    else if (ladder_fails(part->best))
        say(speaker, FINDING_ADVICE, "That order passes a cell that always failed, and so does every other.");
}

static const char *reach_of(const struct speaker *speaker, const struct smallest_set *smallest)
{
    const char *verb = smallest->set & (smallest->set - 1) ? "give" : "gives";
    if (smallest->set == analysis_all(speaker->part))
        return "90% of the total gain takes every change";
    if (smallest->reach > 1.05) {
        struct number gain = analysis_gain(speaker->part, 0, smallest->set);
        return arena_printf(speaker->arena, "%s alone %s %s, against %s for all changes together",
                            words_set(speaker, smallest->set), verb, words_gain(speaker, &gain),
                            words_gain(speaker, &speaker->part->total));
    }
    uint64_t rest = analysis_all(speaker->part) & ~smallest->set;
    if (__builtin_popcountll(smallest->set) > __builtin_popcountll(rest) + 2)
        return arena_printf(speaker->arena, "%.0f%% of the total gain remains without %s", 100 * smallest->reach,
                            words_set(speaker, rest));
    return arena_printf(speaker->arena, "%s alone %s %.0f%% of the total gain", words_set(speaker, smallest->set), verb,
                        100 * smallest->reach);
}

static void say_smallest_set(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    /* A share of a gain that may be noise would be noise too. */
    if (!part->smallest || part->total.p >= part->alpha)
        return;
    const char *mark = words_mark(part->order_tier);
    say(speaker, FINDING_ADVICE, "%s%s%s.", reach_of(speaker, part->smallest), mark,
        part->smallest->fails ? ", but that cell always failed" : "");
    if (part->smallest_working)
        say(speaker, FINDING_ADVICE, "Without a cell that always failed, %s%s.",
            reach_of(speaker, part->smallest_working), mark);
}

static size_t best_cell(const struct analysis *part)
{
    size_t best = DATASET_NONE;
    for (size_t cell = 0; cell < part->data->cell_count; cell++) {
        const struct cell_summary *summary = &part->summaries[cell];
        if (summary->used &&
            (best == DATASET_NONE || part->sign * summary->mean.value > part->sign * part->summaries[best].mean.value))
            best = cell;
    }
    return best;
}

static bool hurts(const struct analysis *part, const struct number *gain)
{
    if (number_has_interval(gain))
        return part->sign * gain->est < 0 && gain->p < part->alpha / (double)part->data->factor_count;
    return part->sign * gain->est < -part->margin;
}

/* Among many cells one is always on top by luck, so it is named only where making every change is a bad idea. */
static bool should_leave_something_out(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    uint64_t all = analysis_all(part);
    if (!analysis_allows(part, all) || analysis_fails(part, all))
        return true;
    for (size_t f = 0; f < part->data->factor_count; f++) {
        if (hurts(part, &part->credits[f].last) || part->credits[f].target->effect.verdict == VERDICT_WORSE)
            return true;
    }
    return false;
}

static void say_best_cell(const struct speaker *speaker)
{
    const struct analysis *part = speaker->part;
    if (!should_leave_something_out(speaker))
        return;
    uint16_t all_on[DATASET_MAX_FACTORS];
    analysis_levels(part, analysis_all(part), all_on);
    size_t cell = best_cell(part);
    if (cell == dataset_find_cell(part->data, all_on))
        return;
    struct number gain = analysis_cell_gain(part, cell);
    const char *worth = number_known(&gain) && gain.weight_squares > 0
                            ? words_estimate(speaker, &gain)
                            : words_amount(speaker, part->summaries[cell].mean);
    say(speaker, FINDING_ADVICE, "Do not make every change: the best cell measured is %s, at %s.",
        words_cell(speaker, cell), worth);
}

void say_advice(const struct speaker *speaker)
{
    if (speaker->part->data->factor_count < 2 || !speaker->part->cells)
        return;
    say_best_cell(speaker);
    say_best_order(speaker);
    say_smallest_set(speaker);
}
