#include "experiments/analysis/bisection_ends.h"

#include <math.h>
#include <string.h>

#include "experiments/analysis/engine.h"

/* Sums of squares, in variances. */
static const double COST_OF_A_TERM = 2, CLEAR_LEAD = 5;

struct paired *ends_pair(const struct ends *ends, size_t from, size_t to)
{
    const struct bisection_trial *trials = ends->request->trials;
    size_t count = ends->request->trial_count;
    struct paired *cells = ARENA_NEW(ends->arena, struct paired, ends->request->plan->cell_count);
    for (size_t i = 0, start = 0; i < count; i++) {
        start = trials[i].round == trials[start].round ? start : i;
        for (size_t j = start; trials[i].slot.commit == to && j < count && trials[j].round == trials[i].round; j++) {
            double difference = ends->values[i] - ends->values[j];
            if (trials[j].slot.commit != from || trials[j].slot.cell != trials[i].slot.cell || !isfinite(difference))
                continue;
            struct paired *cell = &cells[trials[i].slot.cell];
            *cell = (struct paired){cell->count + 1, cell->sum + difference, cell->squares + difference * difference};
        }
    }
    return cells;
}

static void add_scatter(const struct paired *cells, size_t count, double *squares, double *df)
{
    for (const struct paired *cell = cells; cell < cells + count; cell++) {
        *squares += cell->count > 0 ? fmax(cell->squares - cell->sum * cell->sum / cell->count, 0) : 0;
        *df += fmax(cell->count - 1, 0);
    }
}

static struct number number_of(const struct ends *ends, struct paired paired, double variance, double df)
{
    if (paired.count == 0)
        return number_unknown();
    struct number number = number_measured(paired.sum / paired.count);
    if (df > 0) {
        number.se = sqrt(variance / paired.count);
        number.df = df;
        number_infer(&number, ends->basis->alpha, 1e-7 * fabs(number.est));
    }
    number_add_percentages(&number, ends->basis->linear, ends->reference);
    return number;
}

struct number ends_number(const struct ends *ends, struct paired paired)
{
    return number_of(ends, paired, ends->variance, ends->df);
}

static struct paired sum_where(const struct ends *ends, const struct paired *cells, const bool *shows, bool shown)
{
    struct paired all = {0};
    for (size_t cell = 0; cell < ends->request->plan->cell_count; cell++) {
        all.count += shows[cell] == shown ? cells[cell].count : 0;
        all.sum += shows[cell] == shown ? cells[cell].sum : 0;
    }
    return all;
}

struct number ends_mean(const struct ends *ends, const struct paired *cells, bool shown)
{
    double squares = ends->variance * ends->df, df = ends->df;
    if (cells != ends->cells)
        add_scatter(cells, ends->request->plan->cell_count, &squares, &df);
    return number_of(ends, sum_where(ends, cells, ends->shows, shown), squares / df, df);
}

/* A set of cells, and how much of the differences it explains if the others have none. */
struct cell_set {
    bool *shows;
    double score, count;
    struct level_set term; /* the last that narrowed it */
};

static struct cell_set narrowed(const struct ends *ends, const struct cell_set *wider, struct level_set term,
                                size_t terms)
{
    const struct dataset *plan = ends->request->plan;
    struct cell_set set = {ARENA_NEW(ends->arena, bool, plan->cell_count), .term = term};
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        set.shows[cell] = !wider;
        for (size_t i = 0; wider && wider->shows[cell] && i < term.count; i++)
            set.shows[cell] |= plan->cells[cell].levels[term.factor] == term.levels[i];
    }
    struct paired all = sum_where(ends, ends->cells, set.shows, true);
    set.count = all.count;
    set.score = all.sum * all.sum / all.count - COST_OF_A_TERM * ends->variance * (double)terms;
    return set;
}

/* A factor at one level or, with OTHERS, at any other. */
static struct level_set term_of(const struct ends *ends, size_t factor, size_t level, bool others)
{
    size_t level_count = ends->request->plan->factors[factor].level_count, count = 0;
    uint16_t *levels = ARENA_NEW(ends->arena, uint16_t, level_count);
    for (size_t i = 0; i < level_count; i++)
        if ((i == level) != others)
            levels[count++] = (uint16_t)i;
    return (struct level_set){factor, levels, count};
}

/* Returns the best of FROM and its narrowings by a factor outside USED. *RIVAL is the best score of any other set. */
static struct cell_set narrow_once(struct ends *ends, struct cell_set from, uint64_t used, double *rival)
{
    const struct dataset *plan = ends->request->plan;
    struct cell_set best = from;
    for (size_t f = 0; f < plan->factor_count; f++) {
        size_t levels = set_has(used, f) ? 0 : plan->factors[f].level_count;
        for (size_t i = 0; i < (levels > 2 ? 2 * levels : levels); i++) {
            struct cell_set next = narrowed(ends, &from, term_of(ends, f, i % levels, i >= levels), set_size(used) + 1);
            if (next.count == 0 || next.count == from.count || !memcmp(next.shows, best.shows, plan->cell_count))
                continue;
            ends->choices++;
            *rival = fmax(*rival, fmin(next.score, best.score));
            best = next.score > best.score ? next : best;
        }
    }
    return best;
}

static void find_where_it_shows(struct ends *ends, struct bisection *out)
{
    struct cell_set best = narrowed(ends, NULL, (struct level_set){0}, 0);
    double rival = -INFINITY;
    ends->choices = 1;
    for (uint64_t used = 0;;) {
        struct cell_set next = narrow_once(ends, best, used, &rival);
        if (next.shows == best.shows)
            break;
        best = next;
        used |= set_of(best.term.factor);
        *ARENA_PUSH(ends->arena, out->when, out->when_count) = best.term;
    }
    ends->shows = best.shows;
    ends->settled = best.score - rival >= CLEAR_LEAD * ends->variance;
}

struct ends ends_of(struct arena *arena, const struct bisection_request *request, struct bisection *out)
{
    const struct dataset *plan = request->plan;
    struct ends ends = {arena, request, &out->basis, ARENA_NEW(arena, double, request->trial_count),
                        .rounds = SIZE_MAX};
    size_t *tries = ARENA_NEW(arena, size_t, plan->cell_count);
    double good = 0, good_count = 0, squares = 0;
    for (size_t i = 0; i < request->trial_count; i++) {
        const struct bisection_trial *trial = &request->trials[i];
        ends.values[i] = out->basis.linear ? trial->value : log(trial->value);
        tries[trial->slot.cell] += trial->slot.commit == 0 || trial->slot.commit + 1 == request->commit_count;
        good += trial->slot.commit == 0 && isfinite(trial->value) ? trial->value : 0;
        good_count += trial->slot.commit == 0 && isfinite(trial->value) ? 1 : 0;
    }
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        ends.rounds = tries[cell] / 2 < ends.rounds ? tries[cell] / 2 : ends.rounds;
    ends.reference = good != 0 ? fabs(good / good_count) : NAN;
    out->basis.margin = dataset_margin(plan->settings, ends.reference);
    ends.cells = ends_pair(&ends, 0, request->commit_count - 1);
    add_scatter(ends.cells, plan->cell_count, &squares, &ends.df);
    ends.variance = ends.df > 0 ? squares / ends.df : 0;
    find_where_it_shows(&ends, out);
    out->total = ends_mean(&ends, ends.cells, true);
    out->otherwise = ends_mean(&ends, ends.cells, false);
    return ends;
}
