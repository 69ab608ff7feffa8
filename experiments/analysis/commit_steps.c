/* A sweep of commits is cut where that explains most, and each side again, while the cut is real and beyond the margin.
 */
#include <math.h>
#include <string.h>

#include "experiments/analysis/engine.h"

struct sweep {
    struct analysis *analysis;
    size_t factor;
    uint16_t *levels; /* that have a result */
    double *sums;     /* of the first so many levels' gains over the baseline */
    size_t count;
    bool *cuts; /* before each of those */
};

bool analysis_sweeps_commits(const struct analysis *analysis, size_t factor)
{
    return analysis->data->factors[factor].commits && analysis->data->factors[factor].level_count > 2;
}

/* Whether the cell was run at each level in RANGE. Adds the weights for a cut at its middle one, unless EACH is 0. */
static bool weigh_row(const struct sweep *sweep, const uint16_t *cell, const size_t range[3], double each)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    memcpy(levels, cell, sweep->analysis->data->factor_count * sizeof *levels);
    for (size_t i = range[0]; i < range[2]; i++) {
        levels[sweep->factor] = sweep->levels[i];
        if (engine_place(sweep->analysis, levels) == DATASET_NONE)
            return false;
        weights_add_cell(sweep->analysis, levels,
                         i < range[1] ? -each / (double)(range[1] - range[0]) : each / (double)(range[2] - range[1]));
    }
    return true;
}

/* RANGE is from, at and to. It is averaged over the settings of the other factors that all of those commits have. */
static struct number gain_at(const struct sweep *sweep, const size_t range[3])
{
    const struct dataset *data = sweep->analysis->data;
    size_t rows = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t cell = 0; cell < data->cell_count; cell++) {
            const uint16_t *levels = data->cells[cell].levels;
            if (levels[sweep->factor] != sweep->levels[range[0]] || !weigh_row(sweep, levels, range, 0))
                continue;
            rows += pass == 0;
            weigh_row(sweep, levels, range, pass / (double)rows);
        }
    }
    return rows ? weights_estimate(sweep->analysis, TIER_MEASURED) : number_unknown();
}

static void cut(struct sweep *sweep, size_t from, size_t to)
{
    const struct analysis *analysis = sweep->analysis;
    size_t best = 0;
    double most = 0;
    for (size_t at = from + 1; at < to; at++) {
        double before = (double)(at - from), after = (double)(to - at);
        double gap = (sweep->sums[to] - sweep->sums[at]) / after - (sweep->sums[at] - sweep->sums[from]) / before;
        best = gap * gap * before * after > most ? at : best;
        most = fmax(most, gap * gap * before * after);
    }
    if (!best)
        return;
    struct number gain = gain_at(sweep, (size_t[]){from, best, to});
    double choices = (double)((sweep->count - 1) * analysis->engine->part_count);
    if (!(gain.p * choices < analysis->alpha))
        return;
    /* A small cut may lead to a large one, as where a commit is reverted. */
    sweep->cuts[best] = true;
    cut(sweep, from, best);
    cut(sweep, best, to);
}

static size_t next_cut(const struct sweep *sweep, size_t after)
{
    do
        after++;
    while (after < sweep->count && !sweep->cuts[after]);
    return after;
}

static void list_steps(struct sweep *sweep)
{
    struct analysis *analysis = sweep->analysis;
    for (size_t from = 0, at = next_cut(sweep, 0); at < sweep->count; at = next_cut(sweep, at)) {
        struct number gain = gain_at(sweep, (size_t[]){from, at, next_cut(sweep, at)});
        if (!(fabs(gain.est) > quantities_margin(analysis)))
            continue;
        *ARENA_PUSH(analysis->data->arena, analysis->commit_steps, analysis->commit_step_count) =
            (struct commit_step){sweep->factor, sweep->levels[at], sweep->levels[at - 1], gain};
        from = at;
    }
}

static void find_in(struct analysis *analysis, size_t f, struct arena *scratch)
{
    const struct factor *factor = &analysis->data->factors[f];
    struct sweep sweep = {analysis,
                          f,
                          ARENA_NEW(scratch, uint16_t, factor->level_count),
                          ARENA_NEW(scratch, double, factor->level_count + 1),
                          0,
                          ARENA_NEW(scratch, bool, factor->level_count)};
    for (size_t level = 0; level < factor->level_count; level++) {
        const struct condition *root =
            level == factor->baseline ? NULL : analysis_change(analysis, f, level)->conditions.root;
        if (!root && level != factor->baseline)
            continue;
        sweep.sums[sweep.count + 1] = sweep.sums[sweep.count] + (root ? root->gain.est : 0);
        sweep.levels[sweep.count++] = (uint16_t)level;
    }
    cut(&sweep, 0, sweep.count);
    list_steps(&sweep);
}

void commit_steps_find(struct analysis *analysis)
{
    struct arena scratch = {0};
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        if (analysis_sweeps_commits(analysis, f))
            find_in(analysis, f, &scratch);
    arena_release(&scratch);
}
