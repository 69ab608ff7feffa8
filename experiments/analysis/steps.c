/* Values that lie far from their neighbours' median are set aside. The rest is cut into stretches by least squares,
 * with a small cost for each cut, and then the weakest cut is taken back until all that remain pass a test. */
#include "experiments/analysis/steps.h"

#include <math.h>
#include <string.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/sample.h"

enum {
    NEIGHBOURS = 2 * STEPS_SHORTEST_STRETCH - 1 /* their median follows a stretch, and nothing shorter */
};
/* In standard deviations, and in variances. */
static const double FAR = 4, COST_OF_A_CUT = 8;

/* The values that are not set aside. */
struct series {
    size_t *places, count;
    double *sums, *squares; /* of the first so many, less the first value */
};

/* From the differences between neighbours, which few steps and few odd runs hardly move. */
static double rough_spread(struct arena *arena, const struct steps_request *request)
{
    size_t count = request->count - 1;
    double *gaps = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(request->values[i + 1] - request->values[i]);
    sample_sort(gaps, count);
    return fmax(count ? sample_median(gaps, count) / (0.6745 * M_SQRT2) : 0, request->least_spread);
}

static bool is_far_from_neighbours(const struct steps_request *request, size_t place, double limit)
{
    if (request->count < NEIGHBOURS)
        return false;
    size_t first = place < NEIGHBOURS / 2 ? 0 : place - NEIGHBOURS / 2;
    double window[NEIGHBOURS];
    memcpy(window, request->values + (first + NEIGHBOURS > request->count ? request->count - NEIGHBOURS : first),
           sizeof window);
    sample_sort(window, NEIGHBOURS);
    return fabs(request->values[place] - sample_median(window, NEIGHBOURS)) > limit;
}

static struct series keep_near(struct arena *arena, const struct steps_request *request, double limit)
{
    size_t size = request->count + 1;
    struct series series = {ARENA_NEW(arena, size_t, size), 0, ARENA_NEW(arena, double, size),
                            ARENA_NEW(arena, double, size)};
    for (size_t place = 0; place < request->count; place++) {
        if (is_far_from_neighbours(request, place, limit))
            continue;
        double value = request->values[place] - request->values[0];
        series.sums[series.count + 1] = series.sums[series.count] + value;
        series.squares[series.count + 1] = series.squares[series.count] + value * value;
        series.places[series.count++] = place;
    }
    return series;
}

static double mean_of(const struct series *series, size_t from, size_t to)
{
    return (series->sums[to] - series->sums[from]) / (double)(to - from);
}

static double squares_of(const struct series *series, size_t from, size_t to)
{
    double sum = series->sums[to] - series->sums[from];
    return fmax(series->squares[to] - series->squares[from] - sum * sum / (double)(to - from), 0);
}

/* Stretch i is from `at[i]` up to `at[i + 1]`. */
struct cuts {
    size_t *at, stretch_count;
};

static struct cuts cheapest_cuts(struct arena *arena, const struct series *series, double cost_of_a_cut)
{
    size_t count = series->count, *starts = ARENA_NEW(arena, size_t, count + 1);
    double *costs = ARENA_NEW(arena, double, count + 1);
    for (size_t to = 1; to <= count; to++) {
        costs[to] = squares_of(series, 0, to);
        for (size_t from = STEPS_SHORTEST_STRETCH; from + STEPS_SHORTEST_STRETCH <= to; from++) {
            double cost = costs[from] + cost_of_a_cut + squares_of(series, from, to);
            if (cost < costs[to]) {
                costs[to] = cost;
                starts[to] = from;
            }
        }
    }
    struct cuts cuts = {.at = ARENA_NEW(arena, size_t, count + 1)};
    for (size_t to = count; to > 0; to = starts[to])
        cuts.stretch_count++;
    for (size_t to = count, i = cuts.stretch_count; to > 0; to = starts[to])
        cuts.at[i--] = to;
    return cuts;
}

static void find_spread(const struct series *series, struct cuts cuts, double least, struct steps *out)
{
    double squares = 0;
    for (size_t i = 0; i < cuts.stretch_count; i++)
        squares += squares_of(series, cuts.at[i], cuts.at[i + 1]);
    out->df = (double)(series->count - cuts.stretch_count);
    out->spread = fmax(out->df > 0 ? sqrt(squares / out->df) : 0, least);
}

/* The cut that fails most plainly, or 0 if all pass. */
static size_t weakest_cut(const struct steps_request *request, const struct series *series, struct cuts cuts,
                          const struct steps *steps)
{
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t i = 1; i < cuts.stretch_count; i++) {
        size_t from = cuts.at[i - 1], at = cuts.at[i], to = cuts.at[i + 1];
        double size = fabs(mean_of(series, at, to) - mean_of(series, from, at));
        double weight = size / sqrt(1 / (double)(at - from) + 1 / (double)(to - at));
        /* A stretch with a cut at each end was chosen among many more. */
        double choices = (double)series->count * (cuts.stretch_count > 2 ? 4 : 1);
        bool passes = size > request->margin &&
                      weight > steps->spread * distribution_t_above(request->alpha / 2 / choices, steps->df);
        if (!passes && weight < least) {
            least = weight;
            weakest = i;
        }
    }
    return weakest;
}

/* Once a cut is taken back, its neighbours may lie better elsewhere. */
static void settle(const struct series *series, struct cuts cuts)
{
    for (size_t i = 1; i < cuts.stretch_count; i++) {
        size_t from = cuts.at[i - 1], to = cuts.at[i + 1];
        double least = INFINITY;
        for (size_t at = from + STEPS_SHORTEST_STRETCH; at + STEPS_SHORTEST_STRETCH <= to; at++) {
            double squares = squares_of(series, from, at) + squares_of(series, at, to);
            cuts.at[i] = squares < least ? at : cuts.at[i];
            least = fmin(least, squares);
        }
    }
}

static void mark_odd(const struct steps_request *request, struct steps *steps)
{
    double errors =
        steps->df > 0 ? distribution_t_above(request->alpha / 2 / (double)request->count, steps->df) : INFINITY;
    for (size_t place = 0, i = 0; place < request->count; place++) {
        i += i + 1 < steps->stretch_count && place == steps->stretches[i + 1].start;
        double miss = fabs(request->values[place] - steps->stretches[i].mean);
        steps->odd[place] = miss > request->margin && miss > errors * steps->spread;
    }
}

struct steps steps_find(struct arena *arena, const struct steps_request *request)
{
    double rough = rough_spread(arena, request);
    struct series series = keep_near(arena, request, fmax(FAR * rough, request->margin));
    if (2 * series.count <= request->count) /* what is so common is no exception */
        series = keep_near(arena, request, INFINITY);
    struct cuts cuts =
        cheapest_cuts(arena, &series, COST_OF_A_CUT * fmax(rough * rough, pow(request->margin / 100, 2)));
    struct steps steps = {.odd = ARENA_NEW(arena, bool, request->count)};
    for (;;) {
        find_spread(&series, cuts, request->least_spread, &steps);
        size_t weakest = weakest_cut(request, &series, cuts, &steps);
        if (!weakest)
            break;
        memmove(&cuts.at[weakest], &cuts.at[weakest + 1], (cuts.stretch_count-- - weakest) * sizeof *cuts.at);
        settle(&series, cuts);
    }
    steps.stretches = ARENA_NEW(arena, struct stretch, steps.stretch_count = cuts.stretch_count);
    for (size_t i = 0; i < cuts.stretch_count; i++)
        steps.stretches[i] = (struct stretch){i ? series.places[cuts.at[i]] : 0, (double)(cuts.at[i + 1] - cuts.at[i]),
                                              request->values[0] + mean_of(&series, cuts.at[i], cuts.at[i + 1])};
    mark_odd(request, &steps);
    return steps;
}
