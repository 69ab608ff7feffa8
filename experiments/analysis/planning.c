/* How many rounds: the pilot, the rounds that a margin needs, and the stopping rule. */
#include "experiments/analysis/planning.h"

#include <math.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

enum {
    FEWEST_ROUNDS = 3
};

static bool measure_noise(const double *a, const double *b, size_t count, struct dataset_settings settings,
                          double *differences, struct pilot *out, struct error *err)
{
    *out = (struct pilot){.difference = number_unknown()};
    double level = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(a[i]) || !isfinite(b[i]))
            continue;
        if (!settings.linear && fmin(a[i], b[i]) <= 0)
            return error_input(err,
                               "the pilot measured %g, and the log scale needs values above 0; set `scale: linear`",
                               fmin(a[i], b[i]));
        differences[out->rounds++] = settings.linear ? b[i] - a[i] : log(b[i] / a[i]);
        level += settings.linear ? (a[i] + b[i]) / 2 : 1;
    }
    if (out->rounds < FEWEST_ROUNDS)
        return error_set(err, "only %zu of the pilot's %zu rounds worked, and it needs %d", out->rounds, count,
                         FEWEST_ROUNDS);

    double rounds = (double)out->rounds, reference = level != 0 ? fabs(level) / rounds : NAN;
    double spread = sqrt(sample_squares(differences, out->rounds) / (rounds - 1));
    out->sigma = spread / sqrt(2);
    out->sigma_pct = 100 * (settings.linear ? out->sigma / reference : expm1(out->sigma));
    out->margin = dataset_margin(settings, reference);
    out->difference.tier = TIER_MEASURED;
    out->difference.est = sample_mean(differences, out->rounds);
    out->difference.se = spread / sqrt(rounds);
    out->difference.df = rounds - 1;
    number_infer(&out->difference, settings.alpha, 1e-12 * fabs(level) / rounds);
    number_add_percentages(&out->difference, settings.linear, reference);
    out->biased = out->difference.p < settings.alpha;
    return true;
}

bool planning_pilot(const double *a, const double *b, size_t count, struct dataset_settings settings, struct pilot *out,
                    struct error *err)
{
    struct arena scratch = {0};
    bool ok = measure_noise(a, b, count, settings, ARENA_NEW(&scratch, double, count), out, err);
    arena_release(&scratch);
    return ok;
}

/* The fewest rounds at which the two quantiles, in standard errors, fit into ROOM. */
static size_t fewest_rounds(double spread, double room, double test_tail, double miss_tail)
{
    size_t low = FEWEST_ROUNDS, high = PLANNING_MAX_ROUNDS;
    while (low < high) {
        size_t rounds = (low + high) / 2;
        double df = (double)rounds - 1;
        double errors = distribution_t_above(test_tail, df) + distribution_t_above(miss_tail, df);
        if (errors * spread / sqrt((double)rounds) <= room)
            high = rounds;
        else
            low = rounds + 1;
    }
    return low;
}

/* The interval can leave the margin at either end, so each gets half of the one chance in five. */
size_t planning_rounds_to_clear(double sigma, double weight_squares, double margin, double alpha)
{
    return fewest_rounds(sigma * sqrt(weight_squares), margin, alpha / 2, 0.1);
}

size_t planning_rounds_to_detect(double sigma, double weight_squares, double size, double alpha, size_t family_size)
{
    return fewest_rounds(sigma * sqrt(weight_squares), size, alpha / 2 / fmax((double)family_size, 1), 0.2);
}

bool planning_rounds_are_few(size_t rounds, size_t cells, bool shared_boots)
{
    return rounds <= PLANNING_FEW_ROUNDS && (shared_boots || (rounds - 1) * (cells - 1) <= PLANNING_FEW_ROUNDS);
}

double planning_alpha(struct dataset_settings settings)
{
    double look = (double)settings.extensions;
    return look > 0 ? settings.alpha / (2 * look * (look + 1))
                    : settings.alpha / (settings.sequential ? PLANNING_LOOKS : 1);
}

size_t planning_next_look(size_t rounds_done)
{
    for (size_t look = PLANNING_FIRST_LOOK; look <= PLANNING_LAST_LOOK; look *= 2)
        if (look > rounds_done)
            return look;
    return 0;
}

/* More rounds never give an assumed number an interval, nor tell what only more cells could. */
static bool is_open(const struct number *number)
{
    return number->verdict == VERDICT_UNDECIDED && number->tier != TIER_ASSUMED &&
           (number->rounds_needed || number->ignorance == 0);
}

static size_t count_open(const struct analysis *part)
{
    size_t count = 0;
    for (size_t i = 0; i < part->change_count; i++)
        count += is_open(&part->changes[i].effect) || part->changes[i].failures_lopsided;
    for (size_t i = 0; i < part->pair_count; i++)
        count += is_open(&part->pairs[i].interaction);
    for (size_t f = 0; f < part->data->factor_count; f++)
        count += is_open(&part->credits[f].gap);
    return count;
}

bool planning_look(const struct dataset *data, size_t rounds_done, struct look *out, struct error *err)
{
    *out = (struct look){0};
    bool last = rounds_done >= PLANNING_LAST_LOOK;
    if (!last && (!rounds_done || planning_next_look(rounds_done - 1) != rounds_done))
        return true;

    struct arena scratch = {0};
    struct dataset copy = *data;
    copy.arena = &scratch;
    copy.settings.sequential = true;
    struct analyses analyses;
    bool ok = analyses_run(&copy, &analyses, err);
    for (size_t p = 0; ok && p < analyses.part_count; p++)
        out->undecided += count_open(&analyses.parts[p]);
    out->stop = ok && (last || !out->undecided);
    arena_release(&scratch);
    return ok;
}
