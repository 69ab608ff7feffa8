/* Fits z = mean[cell] + drift[round] by least squares, once with all rounds and once without each.
 *
 * With the rounds eliminated, the normal equations in the cells' means x are, for each cell c,
 *     sum over c's rounds r of (x[c] - mean of x in r) = sum over c's rounds r of (z[c, r] - mean of z in r).
 * They leave the common level free. "The drifts add up to 0" fixes it, and is added to both sides as a term of rank
 * one, which makes the system positive definite. Conjugate gradients then solve it without ever forming the matrix.
 * Rounds that lack the same cells are handled together, so a step costs one pass over the cells and the distinct
 * holes; with no holes, one step is exact. That serves 65,536 cells by 3 rounds as well as 2 cells by 100,000. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/fit.h"

/* Rounds that lack the same cells. */
struct pattern {
    size_t *holes;
    size_t hole_count;
    double rounds, cells;
    double mean; /* scratch */
};

struct round {
    double *z; /* for each cell, less its plain mean; NAN in a hole */
    double mean;
    struct pattern own, *shared;
};

struct system {
    size_t cell_count, round_count, pattern_count;
    struct round *rounds;
    struct pattern **patterns;
    double level_scale; /* any positive number would do; this one makes a system with no holes diagonal */
    /* Over all rounds: the sum of their means, and for each cell its rounds, its right-hand side without the level's
     * term, and its weight in the sum of the rounds' means. */
    double level, *all_counts, *all_sides, *all_weights;
    double *counts, *residual, *direction, *product; /* of the fit in hand */
};

static int by_holes(const void *left, const void *right)
{
    const struct pattern *a = &(*(struct round *const *)left)->own, *b = &(*(struct round *const *)right)->own;
    if (a->hole_count != b->hole_count)
        return a->hole_count < b->hole_count ? -1 : 1;
    return a->hole_count ? memcmp(a->holes, b->holes, a->hole_count * sizeof *a->holes) : 0;
}

static void share_patterns(struct arena *arena, struct system *system)
{
    struct round **sorted = ARENA_NEW(arena, struct round *, system->round_count);
    for (size_t r = 0; r < system->round_count; r++)
        sorted[r] = &system->rounds[r];
    qsort(sorted, system->round_count, sizeof *sorted, by_holes);
    for (size_t r = 0; r < system->round_count; r++) {
        if (r == 0 || by_holes(&sorted[r - 1], &sorted[r]) != 0)
            *ARENA_PUSH(arena, system->patterns, system->pattern_count) = &sorted[r]->own;
        sorted[r]->shared = system->patterns[system->pattern_count - 1];
        sorted[r]->shared->rounds++;
    }
}

static void add_round(struct arena *arena, struct system *system, struct round *round)
{
    for (size_t c = 0; c < system->cell_count; c++) {
        if (isnan(round->z[c]))
            *ARENA_PUSH(arena, round->own.holes, round->own.hole_count) = c;
        else
            round->mean += round->z[c];
    }
    round->own.cells = (double)(system->cell_count - round->own.hole_count);
    round->mean /= round->own.cells;
    system->level += round->mean;
    for (size_t c = 0; c < system->cell_count; c++) {
        if (isnan(round->z[c]))
            continue;
        system->all_counts[c]++;
        system->all_sides[c] += round->z[c] - round->mean;
        system->all_weights[c] += 1 / round->own.cells;
    }
}

static struct system build_system(struct arena *arena, const struct fit *fit, const struct observations *seen)
{
    struct system system = {.cell_count = fit->count, .round_count = fit->rounds};
    double **vectors[] = {&system.all_counts, &system.all_sides, &system.all_weights, &system.counts,
                          &system.residual,   &system.direction, &system.product};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = ARENA_NEW(arena, double, fit->count);

    double *z = ARENA_NEW(arena, double, fit->rounds * fit->count);
    for (size_t i = 0; i < fit->rounds * fit->count; i++)
        z[i] = NAN;
    for (size_t i = 0; i < seen->count; i++) {
        size_t place = fit->places[seen->items[i].cell];
        z[seen->items[i].round * fit->count + place] = seen->items[i].z - fit->cells[place].mean;
    }
    system.rounds = ARENA_NEW(arena, struct round, fit->rounds);
    for (size_t r = 0; r < fit->rounds; r++) {
        system.rounds[r].z = z + r * fit->count;
        add_round(arena, &system, &system.rounds[r]);
    }
    share_patterns(arena, &system);
    return system;
}

/* Sets each pattern's mean of X, and returns the sum of those means over the rounds. */
static double average_patterns(const struct system *system, const double *x)
{
    double total = 0, level = 0;
    for (size_t c = 0; c < system->cell_count; c++)
        total += x[c];
    for (size_t p = 0; p < system->pattern_count; p++) {
        struct pattern *pattern = system->patterns[p];
        double sum = total;
        for (size_t h = 0; h < pattern->hole_count; h++)
            sum -= x[pattern->holes[h]];
        pattern->mean = sum / pattern->cells;
        level += pattern->rounds * pattern->mean;
    }
    return level;
}

/* OUT is the left-hand side for X. Every pattern is taken from every cell, and given back to its holes. */
static void multiply(const struct system *system, const double *x, double *out)
{
    double level = average_patterns(system, x), common = 0;
    memset(out, 0, system->cell_count * sizeof *out);
    for (size_t p = 0; p < system->pattern_count; p++) {
        const struct pattern *pattern = system->patterns[p];
        double term = pattern->rounds * (pattern->mean - system->level_scale * level / pattern->cells);
        common += term;
        for (size_t h = 0; h < pattern->hole_count; h++)
            out[pattern->holes[h]] += term;
    }
    for (size_t c = 0; c < system->cell_count; c++)
        out[c] += system->counts[c] * x[c] - common;
}

static double residual_size(const struct system *system)
{
    double size = 0;
    for (size_t c = 0; c < system->cell_count; c++)
        size += system->residual[c] * system->residual[c] / system->counts[c];
    return size;
}

/* Conjugate gradients, preconditioned by the cells' counts. `residual` starts as the right-hand side. */
static void solve(struct system *system, double *x)
{
    size_t count = system->cell_count;
    memset(x, 0, count * sizeof *x);
    double size = residual_size(system), small_enough = 1e-28 * size, carried = 0;
    /* Exact arithmetic would need no more steps than there are cells. */
    for (size_t steps = 0; size > small_enough && steps < 4 * count + 100; steps++) {
        for (size_t c = 0; c < count; c++)
            system->direction[c] = system->residual[c] / system->counts[c] + carried * system->direction[c];
        multiply(system, system->direction, system->product);
        double curvature = 0;
        for (size_t c = 0; c < count; c++)
            curvature += system->direction[c] * system->product[c];
        for (size_t c = 0; c < count; c++) {
            x[c] += size / curvature * system->direction[c];
            system->residual[c] -= size / curvature * system->product[c];
        }
        double next_size = residual_size(system);
        carried = next_size / size;
        size = next_size;
    }
}

/* X receives each cell's fitted mean less its plain one. LEFT_OUT may be NULL. */
static void fit_without(struct system *system, const struct round *left_out, double *x)
{
    double level = system->level - (left_out ? left_out->mean : 0);
    system->level_scale = (double)system->cell_count / (double)(system->round_count - (left_out != NULL));
    for (size_t c = 0; c < system->cell_count; c++) {
        double side = system->all_sides[c], weight = system->all_weights[c];
        system->counts[c] = system->all_counts[c];
        if (left_out && !isnan(left_out->z[c])) {
            system->counts[c]--;
            side -= left_out->z[c] - left_out->mean;
            weight -= 1 / left_out->own.cells;
        }
        system->residual[c] = side + system->level_scale * level * weight;
    }
    if (left_out)
        left_out->shared->rounds--;
    solve(system, x);
    if (left_out)
        left_out->shared->rounds++;
}

void jackknife_rounds(struct arena *arena, struct fit *fit, const struct observations *seen)
{
    struct arena scratch = {0};
    struct system system = build_system(&scratch, fit, seen);
    double *whole = ARENA_NEW(&scratch, double, fit->count), *partial = ARENA_NEW(&scratch, double, fit->count);
    fit->drift = ARENA_NEW(arena, double, fit->rounds);
    fit->shifts = ARENA_NEW(arena, double, fit->count * fit->rounds);

    fit_without(&system, NULL, whole);
    average_patterns(&system, whole);
    for (size_t r = 0; r < fit->rounds; r++)
        fit->drift[r] = system.rounds[r].mean - system.rounds[r].shared->mean;
    for (size_t place = 0; place < fit->count; place++)
        fit->cells[place].mean += whole[place];

    for (size_t r = 0; r < fit->rounds; r++) {
        fit_without(&system, &system.rounds[r], partial);
        for (size_t place = 0; place < fit->count; place++)
            fit->shifts[place * fit->rounds + r] = partial[place] - whole[place];
    }
    arena_release(&scratch);
}
