/* How often the verdicts are wrong: seeded experiments of 16 cells whose truth is known, with drift between rounds.
 * Exits 1 if more than 5% of the experiments without an interaction claim one, or if fewer than 94% or more than 98% of
 * the intervals hold the truth.
 *
 *     build/bench/verdicts [EXPERIMENTS]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/units.h"
#include "experiments/analysis/planning.h"
#include "experiments/analysis/rules.h"
#include "experiments/analysis/sample.h"

enum {
    FACTORS = 4,
    CELLS = 1 << FACTORS,
    ROUNDS = 5
};

static const double GAINS[FACTORS] = {1.25, 1.10, 1.04, 1};
static const double DRIFT = 0.05, PLANTED = 1.12;

struct experiment {
    struct random *random;
    double noise;
    double interaction; /* of the first two factors; 1 for none */
    struct dataset *data;
    size_t rounds;
};

/* Box and Muller's transform. */
static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

static struct dataset *empty_data(struct arena *arena)
{
    static const char *names[FACTORS] = {"a", "b", "c", "d"}, *levels[] = {"off", "on"};
    struct dataset *data = dataset_new(arena, "simulation");
    for (size_t f = 0; f < FACTORS; f++)
        *ARENA_PUSH(arena, data->factors, data->factor_count) =
            (struct dataset_factor){.name = names[f], .levels = levels, .level_count = 2};
    *ARENA_PUSH(arena, data->metrics, data->metric_count) = (struct dataset_metric){.name = "rps"};
    return data;
}

/* Row `round * CELLS + set` is that set's trial in that round. */
static void run_until(struct experiment *experiment, size_t rounds)
{
    for (; experiment->rounds < rounds; experiment->rounds++) {
        double level = 1000 * exp(DRIFT * normal(experiment->random));
        for (uint64_t set = 0; set < CELLS; set++) {
            uint16_t levels[FACTORS];
            double value = level * exp(experiment->noise * normal(experiment->random));
            for (size_t f = 0; f < FACTORS; f++) {
                levels[f] = set_has(set, f);
                value *= levels[f] ? GAINS[f] : 1;
            }
            value *= levels[0] && levels[1] ? experiment->interaction : 1;
            struct dataset_row row = {.cell = (uint32_t)dataset_add_cell(experiment->data, levels),
                                      .round = (uint32_t)experiment->rounds + 1};
            dataset_add_row(experiment->data, row, &value);
        }
    }
}

static void require(bool ok, const struct error *err)
{
    if (!ok) {
        fprintf(stderr, "verdicts: %s\n", err->message);
        exit(1);
    }
}

static const struct analysis *analyse(const struct experiment *experiment)
{
    struct analyses analyses;
    struct error err;
    require(analyses_run(experiment->data, &analyses, &err), &err);
    return analyses.parts;
}

static const struct analysis *analyse_with_auto_rounds(struct experiment *experiment)
{
    struct error err;
    for (struct look look = {0}; !look.stop;) {
        run_until(experiment, planning_next_look(experiment->rounds));
        require(planning_look(experiment->data, experiment->rounds, &look, &err), &err);
    }
    experiment->data->settings.sequential = true;
    return analyse(experiment);
}

static bool is_claim(const struct number *number)
{
    return number->verdict == VERDICT_SYNERGY || number->verdict == VERDICT_OVERLAP;
}

static bool claims_interaction(const struct analysis *found)
{
    bool claims = false;
    for (size_t i = 0; i < found->pair_count; i++)
        claims |= is_claim(&found->pairs[i].interaction);
    for (size_t f = 0; f < FACTORS; f++)
        claims |= is_claim(&found->credits[f].gap);
    return claims;
}

/* The usual way: the median of three trials, and belief in any gap between first and last of more than 5%. */
static bool medians_claim_interaction(const struct dataset *data)
{
    double medians[CELLS];
    for (size_t set = 0; set < CELLS; set++) {
        const double *values = data->metrics->values + set;
        double three[] = {values[0], values[CELLS], values[2 * CELLS]};
        sample_sort(three, 3);
        medians[set] = log(sample_median(three, 3));
    }
    bool claims = false;
    for (size_t f = 0; f < FACTORS; f++) {
        double first = medians[set_of(f)] - medians[0], last = medians[CELLS - 1] - medians[CELLS - 1 - set_of(f)];
        claims |= fabs(last - first) > log(1.05);
    }
    return claims;
}

struct tally {
    double false_claims, false_claims_auto, false_claims_medians, found;
    double intervals, held;
};

static void count_interval(struct tally *tally, const struct number *number, double truth)
{
    tally->intervals++;
    tally->held += number->lo <= truth && truth <= number->hi;
}

static void count_intervals(struct tally *tally, const struct analysis *found, double interaction)
{
    double total = log(interaction);
    for (size_t f = 0; f < FACTORS; f++) {
        double alone = log(GAINS[f]), gap = f < 2 ? log(interaction) : 0;
        total += alone;
        count_interval(tally, &found->changes[f].effect, alone + gap / 2);
        count_interval(tally, &found->credits[f].shapley, alone + gap / 2);
        count_interval(tally, &found->credits[f].first, alone);
        count_interval(tally, &found->credits[f].last, alone + gap);
        count_interval(tally, &found->credits[f].gap, gap);
    }
    for (size_t i = 0; i < found->pair_count; i++)
        count_interval(tally, &found->pairs[i].interaction, i == 0 ? log(interaction) : 0);
    count_interval(tally, &found->total, total);
}

static void simulate(struct random *random, double noise, struct tally *tally)
{
    struct arena arena = {0};
    struct experiment nil = {random, noise, 1, empty_data(&arena), 0};
    run_until(&nil, ROUNDS);
    const struct analysis *found = analyse(&nil);
    count_intervals(tally, found, 1);
    tally->false_claims += claims_interaction(found);
    tally->false_claims_medians += medians_claim_interaction(nil.data);
    tally->false_claims_auto += claims_interaction(analyse_with_auto_rounds(&nil));

    struct experiment planted = {random, noise, PLANTED, empty_data(&arena), 0};
    run_until(&planted, ROUNDS);
    found = analyse(&planted);
    count_intervals(tally, found, PLANTED);
    tally->found += found->pairs[0].interaction.verdict == VERDICT_SYNERGY;
    arena_release(&arena);
}

int main(int argc, char **argv)
{
    int64_t count = 4000;
    if (argc > 2 || (argc == 2 && (!units_parse_count(argv[1], &count) || count < 1))) {
        fputs("usage: verdicts [EXPERIMENTS]\n", stderr);
        return 2;
    }
    printf("%s experiments at each noise: %d cells, %d rounds, %.0f%% drift\n\n", units_grouped(count).text, CELLS,
           ROUNDS, 100 * DRIFT);
    puts("       Any false interaction                       Intervals that  A 12% pair\n"
         "Noise  5 rounds  rounds: auto  median of three     hold the truth  is found");
    static const double noises[] = {0.02, 0.03, 0.05};
    struct random random = {1};
    bool met = true;
    for (size_t n = 0; n < COUNT_OF(noises); n++) {
        struct tally tally = {0};
        for (int64_t i = 0; i < count; i++)
            simulate(&random, noises[n], &tally);
        double percent = 100 / (double)count, held = 100 * tally.held / tally.intervals;
        printf("%4.0f%%  %7.1f%%  %11.1f%%  %14.1f%%     %13.1f%%  %7.1f%%\n", 100 * noises[n],
               percent * tally.false_claims, percent * tally.false_claims_auto, percent * tally.false_claims_medians,
               held, percent * tally.found);
        met = met && percent * fmax(tally.false_claims, tally.false_claims_auto) <= 5 && held >= 94 && held <= 98;
    }
    printf("\nTargets (at most 5%% false, 94-98%% held): %s\n", met ? "met" : "MISSED");
    return !met;
}
