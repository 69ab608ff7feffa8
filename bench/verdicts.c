/* How often the findings are wrong, in seeded experiments whose truth is known. NOISE is a CSV file of real noise, with
 * a `value` column in time order. Exits 1 if a target is missed.
 *
 *     build/bench/verdicts [EXPERIMENTS [NOISE]]
 */
#include "base/units.h"
#include "bench/simulation.h"
#include "experiments/analysis/rules.h"
#include "experiments/analysis/sample.h"

static const double GAINS[] = {1.25, 1.10, 1.04, 1}, PLANTED = 1.12;

/* The truths. */

static double with_pair(const uint16_t *levels, double interaction)
{
    double value = levels[0] && levels[1] ? interaction : 1;
    for (size_t f = 0; f < COUNT_OF(GAINS); f++)
        value *= pow(GAINS[f], levels[f]);
    return value;
}

static double needing_others(const uint16_t *levels, double needed)
{
    bool pays = levels[4];
    for (size_t f = 0; f < (size_t)needed; f++)
        pays = pays && levels[f];
    return with_pair(levels, 1) * (pays ? 1.3 : 1);
}

static double by_account(const uint16_t *levels, double account)
{
    static const double sizes[] = {0.30, 0.20, 0.15, 0.10};
    double sum = 0, product = 1;
    for (size_t f = 0; f < COUNT_OF(sizes); f++) {
        sum += levels[f] * sizes[f];
        product *= 1 + 1.5 * levels[f] * sizes[f];
    }
    switch ((enum account)account) {
    case ACCOUNT_TIME_ADDS:
        return 1 / (1 - sum);
    case ACCOUNT_UNITS_ADD:
        return 1 + 3 * sum;
    case ACCOUNT_CEILING:
        return fmin(product, 1.7);
    case ACCOUNT_NONE:
        return product * (levels[0] && levels[2] ? 1.2 : 1) * (levels[1] && levels[3] ? 0.85 : 1);
    default:
        return product;
    }
}

static double two_useful(const uint16_t *levels, double size)
{
    return pow(1.12, size * levels[0]) * pow(1.07, size * levels[1]);
}

static double nothing(const uint16_t *levels, double unused)
{
    (void)levels;
    (void)unused;
    return 1;
}

/* What is counted. Each gives 1 or 0, or a share. */

static double claims_interaction(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    bool claims = false;
    for (size_t i = 0; i < found->pair_count; i++)
        claims |= number_interacts(&found->pairs[i].interaction);
    for (size_t f = 0; f < found->data->factor_count; f++)
        claims |= number_interacts(&found->credits[f].gap);
    return claims;
}

static double claims_with_auto_rounds(struct experiment *experiment, const struct analysis *found)
{
    (void)found;
    struct error err;
    for (struct look look = {0}; !look.stop;) {
        require(planning_look(experiment->data, experiment->rounds, &look, &err), &err);
        if (!look.stop)
            experiment_run(experiment, planning_next_look(experiment->rounds));
    }
    experiment->data->settings.sequential = true;
    return claims_interaction(experiment, experiment_analyse(experiment));
}

/* The usual way: the median of three trials, and belief in any gap between first and last of more than 5%. */
static double medians_claim_interaction(struct experiment *experiment, const struct analysis *found)
{
    (void)found;
    enum {
        CELLS = 1 << COUNT_OF(GAINS)
    };
    const struct dataset *data = experiment->data;
    double trials[CELLS][3], medians[CELLS];
    for (size_t r = 0; r < (size_t)3 * CELLS; r++)
        trials[data->rows[r].cell][data->rows[r].round - 1] = data->metrics->values[r];
    for (size_t set = 0; set < CELLS; set++) {
        sample_sort(trials[set], 3);
        medians[set] = log(sample_median(trials[set], 3));
    }
    bool claims = false;
    for (size_t f = 0; f < COUNT_OF(GAINS); f++) {
        double first = medians[set_of(f)] - medians[0], last = medians[CELLS - 1] - medians[CELLS - 1 - set_of(f)];
        claims |= fabs(last - first) > log(1.05);
    }
    return claims;
}

static double holds(const struct number *number, double truth)
{
    return number->lo <= truth && truth <= number->hi;
}

static double intervals_hold(struct experiment *experiment, const struct analysis *found)
{
    double pair = log(experiment->truth->parameter), total = pair, held = 0;
    for (size_t f = 0; f < COUNT_OF(GAINS); f++) {
        const struct credit *credit = &found->credits[f];
        double alone = log(GAINS[f]), gap = f < 2 ? pair : 0;
        total += alone;
        held += holds(&found->changes[f].effect, alone + gap / 2) + holds(&credit->shapley, alone + gap / 2) +
                holds(&credit->first, alone) + holds(&credit->last, alone + gap) + holds(&credit->gap, gap);
    }
    for (size_t i = 0; i < found->pair_count; i++)
        held += holds(&found->pairs[i].interaction, i == 0 ? pair : 0);
    size_t count = 5 * found->change_count + found->pair_count + 1;
    return (held + holds(&found->total, total)) / (double)count;
}

static double finds_pair(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    return found->pairs->interaction.verdict == VERDICT_SYNERGY;
}

static double shows_condition(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    bool shown = false;
    for (size_t i = 0; i < found->change_count; i++)
        shown |= found->changes[i].conditions.leaf_count > 1;
    return shown;
}

static double finds_condition(struct experiment *experiment, const struct analysis *found)
{
    const struct condition *main = found->changes[4].conditions.main;
    bool right = main && main->when_count == (size_t)experiment->truth->parameter && analysis_matters(found, main);
    for (size_t f = 0; right && f < main->when_count; f++)
        right = main->when[f].factor == f && main->when[f].levels[0] == 1;
    return right;
}

static double names_account(struct experiment *experiment, const struct analysis *found)
{
    return found->explanation.account == (enum account)experiment->truth->parameter;
}

static double names_wrong_account(struct experiment *experiment, const struct analysis *found)
{
    return found->explanation.account != ACCOUNT_UNKNOWN && names_account(experiment, found) == 0;
}

static double recommends_useless(struct experiment *experiment, const struct analysis *found)
{
    return found->recommended && found->recommended->changed >> (experiment->truth->parameter > 0 ? 2 : 0);
}

static double recommends_useful(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    return found->recommended && (found->recommended->changed & 3) == 3;
}

static double top_cell_is_useless(struct experiment *experiment, const struct analysis *found)
{
    return dataset_find_cell(experiment->data, found->best_measured->levels) >> 2 != 0;
}

static double best_level_looks_real(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    return found->best_measured->gain.lo > 0 || (found->recommended && found->recommended->cell.gain.lo > 0);
}

static double blames_first(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    return found->changes->failures_follow;
}

static double blames_any(struct experiment *experiment, const struct analysis *found)
{
    (void)experiment;
    bool blamed = false;
    for (size_t i = 0; i < found->change_count; i++)
        blamed |= found->changes[i].failures_follow;
    return blamed;
}

struct rate {
    const char *title;
    struct truth truth;
    double (*count)(struct experiment *experiment, const struct analysis *found);
    double least, most; /* in percent. A least that has no most is a power, which is asked only at 2% noise */
};

#define ACCOUNT_RATES(name, account)                                                                     \
    {name ": named", {"2222", by_account, account, .rounds = 5}, names_account, 90, 100},                \
    {                                                                                                    \
        name ": another is named", {"2222", by_account, account, .rounds = 5}, names_wrong_account, 0, 5 \
    }

static const struct rate rates[] = {
    {"A false interaction", {"2222", with_pair, 1, .rounds = 5}, claims_interaction, 0, 5},
    {"  with rounds: auto", {"2222", with_pair, 1, .rounds = 5}, claims_with_auto_rounds, 0, 5},
    {"  with 2 rounds", {"2222", with_pair, 1, .rounds = 2}, claims_interaction, 0, 5},
    {"  with 2 rounds and a noisy cell",
     {"2222", with_pair, 1, .rounds = 2, .noisy_cell = true},
     claims_interaction,
     0,
     100},
    {"  by the median of three", {"2222", with_pair, 1, .rounds = 5}, medians_claim_interaction, 0, 100},
    {"Intervals that hold the truth", {"2222", with_pair, PLANTED, .rounds = 5}, intervals_hold, 94, 98},
    {"  with 2 rounds", {"2222", with_pair, PLANTED, .rounds = 2}, intervals_hold, 94, 99},
    {"A 12% pair is found", {"2222", with_pair, PLANTED, .rounds = 5}, finds_pair, 90, 100},
    {"  with 2 rounds", {"2222", with_pair, PLANTED, .rounds = 2}, finds_pair, 80, 100},
    {"A false condition", {"2222", with_pair, 1, .rounds = 5}, shows_condition, 0, 5},
    {"  among 64 cells", {"222222", with_pair, 1, .rounds = 5}, shows_condition, 0, 5},
    {"  among 2 to 4 levels", {"2342", with_pair, 1, .rounds = 5}, shows_condition, 0, 5},
    {"A 30% gain that needs 2 others is found", {"22222", needing_others, 2, .rounds = 5}, finds_condition, 90, 100},
    {"  3 others", {"22222", needing_others, 3, .rounds = 5}, finds_condition, 90, 100},
    {"  4 others", {"22222", needing_others, 4, .rounds = 5}, finds_condition, 90, 100},
    ACCOUNT_RATES("multiplies", ACCOUNT_MULTIPLIES),
    ACCOUNT_RATES("time-adds", ACCOUNT_TIME_ADDS),
    ACCOUNT_RATES("units-add", ACCOUNT_UNITS_ADD),
    ACCOUNT_RATES("ceiling", ACCOUNT_CEILING),
    ACCOUNT_RATES("none", ACCOUNT_NONE),
    {"A useless change is recommended", {"222222", two_useful, 1, .rounds = 5}, recommends_useless, 0, 10},
    {"  where all are useless", {"222222", two_useful, 0, .rounds = 5}, recommends_useless, 0, 10},
    {"  is in the top cell", {"222222", two_useful, 1, .rounds = 5}, top_cell_is_useless, 0, 100},
    {"Both useful changes are recommended", {"222222", two_useful, 1, .rounds = 5}, recommends_useful, 90, 100},
    {"The best of 8 equal levels looks real", {"8", nothing, 0, .rounds = 5}, best_level_looks_real, 0, 2.5},
    {"A change that fails 30% is named",
     {"2222", with_pair, 1, .rounds = 5, .failing = {0, 0.3}},
     blames_first,
     90,
     100},
    {"One is named when any trial may fail",
     {"2222", with_pair, 1, .rounds = 5, .failing = {0.1, 0.1}},
     blames_any,
     0,
     5},
};

static double percent_of(const struct rate *rate, const struct noise *noise, int64_t count)
{
    double sum = 0;
    /* One factor is quick to analyse, and its rate lies close to its target. */
    count *= rate->truth.shape[1] ? 1 : 20;
    for (int64_t i = 0; i < count; i++) {
        struct arena arena = {0};
        struct experiment experiment = experiment_of(&rate->truth, noise, &arena);
        sum += rate->count(&experiment, experiment_analyse(&experiment));
        arena_release(&arena);
    }
    return 100 * sum / (double)count;
}

static bool print_rate(const struct rate *rate, const struct noise *noises, size_t noise_count, int64_t count)
{
    bool all_met = true;
    printf("%-40s", rate->title);
    for (const struct noise *noise = noises; noise < noises + noise_count; noise++) {
        double percent = percent_of(rate, noise, count);
        bool excused = rate->most == 100 && noise->size > noises->size;
        bool met = excused || (rate->least <= percent && percent <= rate->most);
        printf("  %8.1f%%%c", percent, met ? ' ' : '!');
        all_met &= met;
    }
    if (rate->least > 0 || rate->most < 100)
        printf("  %g to %g%%", rate->least, rate->most);
    putchar('\n');
    fflush(stdout);
    return all_met;
}

int main(int argc, char **argv)
{
    int64_t count = 1000;
    if (argc > 3 || (argc > 1 && (!units_parse_count(argv[1], &count) || count < 1))) {
        fputs("usage: verdicts [EXPERIMENTS [NOISE]]\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct random random = {1};
    struct noise noises[4] = {{&random, .size = 0.02}, {&random, .size = 0.05}};
    size_t noise_count = 2;
    if (argc == 3) {
        noises[2] = noises[3] = noise_read(argv[2], &random, &arena);
        noises[2].size = noises->size;
        noise_count = 4;
    }
    printf("%s experiments for each rate; ! marks a miss\n\n%40s", units_grouped(count).text, "");
    for (size_t n = 0; n < noise_count; n++)
        printf(" %6s %.1f%%", noises[n].recorded ? "Real" : "Normal", 100 * noises[n].size);
    puts("  Target");
    bool met = true;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        met &= print_rate(&rates[i], noises, noise_count, count);
    printf("\nTargets: %s\n", met ? "met" : "MISSED");
    arena_release(&arena);
    return !met;
}
