/* What failed trials say about the levels. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/engine.h"

struct tally {
    size_t failed, tried;
    size_t always_failed; /* of the failed ones, those in a cell that never worked */
};

/* The chance that ONE would fail this much more than OTHER if they were alike. */
static double chance_of_more(struct tally one, struct tally other)
{
    return distribution_marked_from(one.failed, one.failed + other.failed, one.tried + other.tried, one.tried);
}

static struct tally in_working_cells(struct tally tally)
{
    return (struct tally){tally.failed - tally.always_failed, tally.tried - tally.always_failed, 0};
}

static bool are_lopsided(struct tally one, struct tally other)
{
    double gap = (double)one.failed / (double)one.tried - (double)other.failed / (double)other.tried;
    return fabs(gap) > 0.1 + 1e-9 || fmin(chance_of_more(one, other), chance_of_more(other, one)) < 0.1;
}

/* One tally for each level, of the cells that hold none of the levels that always fail. */
static struct tally *count_levels(const struct analysis *analysis, size_t factor, bool of_all_cells)
{
    const struct dataset *data = analysis->data;
    struct tally *tallies = memory_new(data->factors[factor].level_count, sizeof *tallies);
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        const struct cell_summary *summary = &analysis->summaries[cell];
        bool counts = true;
        for (size_t i = 0; !of_all_cells && i < analysis->failing_level_count; i++)
            counts &= data->cells[cell].levels[analysis->failing_levels[i].factor] != analysis->failing_levels[i].level;
        struct tally *tally = &tallies[data->cells[cell].levels[factor]];
        if (!counts)
            continue;
        tally->failed += summary->failed;
        tally->tried += summary->failed + summary->trials;
        /* One failed trial does not show that its cell never works. */
        tally->always_failed += !summary->trials && summary->failed > 1 ? summary->failed : 0;
    }
    return tallies;
}

static void find_failing_levels(struct analysis *analysis, size_t factor)
{
    const struct dataset *data = analysis->data;
    struct tally *tallies = count_levels(analysis, factor, true);
    /* A search leaves a failing region at once, so a level may have met nothing else. */
    size_t fewest = data->settings.chosen ? 3 : 1;
    for (size_t level = 0; level < data->factors[factor].level_count; level++) {
        if (tallies[level].failed < fewest || tallies[level].failed < tallies[level].tried)
            continue;
        *ARENA_PUSH(data->arena, analysis->failing_levels, analysis->failing_level_count) =
            (struct dataset_term){factor, level};
        if (level != data->factors[factor].baseline)
            analysis->changes[engine_change(analysis, factor, level)].always_fails = true;
    }
    free(tallies);
}

static void compare_rates(struct analysis *analysis, size_t factor)
{
    double alpha = analysis->alpha / (double)(2 * analysis->change_count * analysis->engine->part_count);
    struct tally *tallies = count_levels(analysis, factor, false);
    struct tally without = tallies[analysis->data->factors[factor].baseline];
    for (size_t i = analysis->engine->first_change[factor]; i < analysis->engine->first_change[factor + 1]; i++) {
        struct change *change = &analysis->changes[i];
        struct tally with = tallies[change->level];
        change->failed = with.failed;
        change->tried = with.tried;
        change->failed_without = without.failed;
        change->tried_without = without.tried;
        change->p_fails_more = chance_of_more(in_working_cells(with), in_working_cells(without));
        change->unreliable = change->p_fails_more < alpha;
        change->failures_lopsided = are_lopsided(in_working_cells(with), in_working_cells(without));
        change->failures_follow =
            change->unreliable || chance_of_more(with, without) < alpha || chance_of_more(without, with) < alpha;
    }
    free(tallies);
}

void failures_find(struct analysis *analysis)
{
    if (!analysis->failed || !analysis->trials)
        return;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        find_failing_levels(analysis, f);
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        compare_rates(analysis, f);
}
