/* Why changes interact. Each rule is fitted to the cells, and one is named only if it fits and its rivals do not. */
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "experiments/analysis/account_fit.h"
#include "experiments/analysis/distribution.h"

enum {
    MAX_CHANGES = 128,
    MAX_CELLS = 8192, /* a rule is fitted to so many, taken at random */
};

/* These are sums of squares, in units of the variance of a cell's mean. Whatever the truth, a lead of 5 goes to a
 * wrong one of two rules at most once in 80 times. */
static const double CLEAR_LEAD = 5, COST_OF_A_CAP = 7, COST_OF_AN_EXCEPTION = 14;
static const double BY_CHANCE = 0.002;

struct judge {
    struct analysis *analysis;
    struct rule_cells cells;
    double margin;          /* on the log scale */
    double noise, noise_df; /* of a cell's value */
    bool repeated;
};

struct candidate {
    enum account account;
    struct rule_fit fit;
    double score; /* the lower the better */
};

const char *account_name(enum account account)
{
    static const char *const names[] = {NULL, "multiplies", "time-adds", "units-add", "ceiling", "none"};
    return names[account];
}

bool analysis_has_account(const struct analysis *analysis)
{
    return analysis->explanation.account != ACCOUNT_UNKNOWN && analysis->explanation.account != ACCOUNT_NONE;
}

bool analysis_tells_condition(const struct analysis *analysis, const struct change *change)
{
    if (!change->conditions.main || !analysis_has_account(analysis))
        return change->conditions.main != NULL;
    return change->conditions.little_otherwise && analysis->explanation.account != ACCOUNT_CEILING;
}

/* False if a mean has no logarithm. */
static bool list_cells(struct judge *judge, struct arena *scratch)
{
    const struct analysis *analysis = judge->analysis;
    const struct dataset *data = analysis->data;
    const struct fit *fit = &analysis->engine->fit;
    struct rule_cells *cells = &judge->cells;
    *cells = (struct rule_cells){scratch, fit->count, analysis->change_count, .sign = analysis->sign};
    cells->values = ARENA_NEW(scratch, double, fit->count);
    cells->changes = ARENA_NEW(scratch, uint16_t, fit->count * data->factor_count);
    cells->starts = ARENA_NEW(scratch, size_t, fit->count + 1);
    size_t *order = ARENA_NEW(scratch, size_t, fit->count);
    for (size_t place = 0; place < fit->count; place++)
        order[place] = place;
    if (fit->count > MAX_CELLS) {
        random_shuffle(&(struct random){1}, order, fit->count);
        cells->count = MAX_CELLS;
    }
    for (size_t place = 0, next = 0; place < fit->count; cells->starts[++place] = next) {
        const struct fitted_cell *cell = &fit->cells[order[place]];
        const uint16_t *levels = data->cells[cell->cell].levels;
        for (size_t f = 0; f < data->factor_count; f++)
            if (levels[f] != data->factors[f].baseline)
                cells->changes[next++] = (uint16_t)engine_change(analysis, f, levels[f]);
        cells->values[place] = analysis->linear ? log(cell->mean) : cell->mean;
        cells->centre += cells->values[place] / (double)fit->count;
        double variance =
            cell->count > 1 && analysis->method != METHOD_POOLED ? cell->noise / (double)cell->count : fit->noise;
        judge->noise += variance / (analysis->linear ? cell->mean * cell->mean : 1) / (double)fit->count;
    }
    for (size_t place = 0; place < fit->count; place++)
        cells->values[place] -= cells->centre;
    return isfinite(cells->centre);
}

static double free_cells(const struct judge *judge, const struct rule_fit *fit)
{
    return (double)judge->cells.count - 1 - (double)judge->cells.change_count - (fit->form == FORM_CAPPED) -
           (double)fit->exception_count;
}

/* The pair whose interaction the fit misses most, and by how much. */
static double worst_pair(const struct judge *judge, const struct rule_fit *fit, size_t pair[2])
{
    const struct rule_cells *cells = &judge->cells;
    size_t size = cells->change_count;
    double *sums = memory_new(size * size, sizeof *sums), *counts = memory_new(size * size, sizeof *counts), total = 0;
    for (size_t cell = 0; cell < cells->count; cell++) {
        total += fit->misses[cell];
        for (size_t i = cells->starts[cell]; i < cells->starts[cell + 1]; i++) {
            for (size_t j = i; j < cells->starts[cell + 1]; j++) {
                sums[cells->changes[i] * size + cells->changes[j]] += fit->misses[cell];
                counts[cells->changes[i] * size + cells->changes[j]]++;
            }
        }
    }
    double worst = 0;
    for (size_t a = 0; a < size; a++) {
        for (size_t b = a + 1; b < size; b++) {
            double both = counts[a * size + b], only_a = counts[a * size + a] - both,
                   only_b = counts[b * size + b] - both;
            double neither = (double)cells->count - both - only_a - only_b;
            double shared = sums[a * size + b], of_a = sums[a * size + a] - shared, of_b = sums[b * size + b] - shared;
            double miss =
                fabs(shared / both - of_a / only_a - of_b / only_b + (total - shared - of_a - of_b) / neither);
            if (both * only_a * only_b * neither > 0 && miss > worst) {
                worst = miss;
                pair[0] = a;
                pair[1] = b;
            }
        }
    }
    free(counts);
    free(sums);
    return worst;
}

static struct candidate fit_rule(const struct judge *judge, enum account account, struct rule_fit fit)
{
    size_t pair[2] = {0};
    while (fit.exception_count < RULE_MAX_EXCEPTIONS && worst_pair(judge, &fit, pair) > judge->margin) {
        struct rule_fit wider = rule_fit_except(&judge->cells, &fit, pair[0], pair[1]);
        if (!(fit.squares - wider.squares > COST_OF_AN_EXCEPTION * judge->noise))
            break;
        fit = wider;
    }
    double cost = COST_OF_AN_EXCEPTION * (double)fit.exception_count + (fit.form == FORM_CAPPED ? COST_OF_A_CAP : 0);
    return (struct candidate){account, fit, fit.squares / judge->noise + cost};
}

/* It may miss by chance, or by as much as one pair at the margin would: a quarter of the margin in every cell. */
static bool fits(const struct judge *judge, const struct rule_fit *fit)
{
    double df = fmax(free_cells(judge, fit), 1), allowed = (double)judge->cells.count * pow(judge->margin / 4, 2);
    double beyond = fit->squares - allowed;
    return beyond <= 0 ||
           (judge->repeated && distribution_f_beyond(beyond / df / judge->noise, df, judge->noise_df) > BY_CHANCE);
}

static int by_score(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->score != b->score ? (a->score > b->score) - (a->score < b->score) : (int)a->account - (int)b->account;
}

static size_t fit_rules(struct judge *judge, struct candidate *candidates)
{
    const struct analysis *analysis = judge->analysis;
    bool is_time = analysis->sign < 0 && analysis->metric->kind.sort == METRIC_TIME;
    /* A search crowds its cells at the top, which looks like a ceiling. */
    const struct {
        enum account account;
        enum rule_form form;
        bool applies;
    } rules[] = {
        {ACCOUNT_MULTIPLIES, FORM_LOGARITHMS_ADD, true},
        {is_time ? ACCOUNT_TIME_ADDS : ACCOUNT_UNITS_ADD, FORM_VALUES_ADD, true},
        {ACCOUNT_TIME_ADDS, FORM_INVERSES_ADD, analysis->sign > 0},
        {ACCOUNT_CEILING, FORM_CAPPED,
         judge->cells.count > judge->cells.change_count + 3 && !analysis->data->settings.chosen},
    };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!rules[i].applies)
            continue;
        struct rule_fit fit = rule_fit_of(&judge->cells, rules[i].form);
        /* A cap on one cell would explain any shortfall of that cell. */
        if (isfinite(fit.squares) &&
            (fit.form != FORM_CAPPED || rule_fit_count_capped(&judge->cells, &fit, judge->cells.count) > 1))
            candidates[count++] = (struct candidate){rules[i].account, fit, 0};
        if (!judge->repeated)
            judge->noise = fmin(i ? judge->noise : INFINITY, fit.squares / free_cells(judge, &fit));
    }
    judge->noise = fmax(judge->noise, 1e-10);
    for (size_t i = 0; i < count; i++)
        candidates[i] = fit_rule(judge, candidates[i].account, candidates[i].fit);
    qsort(candidates, count, sizeof *candidates, by_score);
    return count;
}

/* On the analysis's own scale; with LARGE, only beyond the margin. */
static bool shows_interaction(const struct analysis *analysis, bool large)
{
    double least = large ? quantities_margin(analysis) : 0;
    bool shown = false;
    for (size_t i = 0; i < analysis->change_count; i++)
        shown |= analysis->changes[i].conditions.leaf_count > 1;
    for (size_t i = 0; i < analysis->pair_count; i++)
        shown |= number_interacts(&analysis->pairs[i].interaction) && fabs(analysis->pairs[i].interaction.est) > least;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        shown |= number_interacts(&analysis->credits[f].gap) && fabs(analysis->credits[f].gap.est) > least;
    return shown;
}

/* The rule under which the analysis's scale has no interactions. */
static bool is_the_scales_own(const struct analysis *analysis, const struct rule_fit *fit)
{
    return fit->form == (analysis->linear ? FORM_VALUES_ADD : FORM_LOGARITHMS_ADD);
}

static enum account choose(const struct judge *judge, const struct candidate *candidates, size_t count)
{
    const struct analysis *analysis = judge->analysis;
    const struct rule_fit *best = &candidates->fit;
    enum account failing = shows_interaction(analysis, false) ? ACCOUNT_NONE : ACCOUNT_UNKNOWN;
    bool leads = count < 2 || candidates[1].score - candidates->score >= CLEAR_LEAD;
    /* A rule with exceptions must still explain more pairs than it fails to. */
    double pairs = (double)analysis_possible_pairs(analysis);
    if (best->exception_count &&
        (best->form == FORM_LOGARITHMS_ADD || !leads || 3 * (double)best->exception_count > pairs))
        return failing;
    if (!fits(judge, best))
        return failing;
    if (!leads || (is_the_scales_own(analysis, best) && !best->exception_count && shows_interaction(analysis, true)))
        return ACCOUNT_UNKNOWN;
    return candidates->account;
}

static void find_sizes(const struct judge *judge, const struct rule_fit *fit, struct explanation *out)
{
    const struct analysis *analysis = judge->analysis;
    size_t count = analysis->change_count;
    if (out->account == ACCOUNT_CEILING) {
        out->ceiling = exp(judge->cells.centre + fit->terms[1 + count]);
        out->cells_at_ceiling = rule_fit_count_capped(&judge->cells, fit, analysis->engine->fit.count);
    } else if (out->account == ACCOUNT_TIME_ADDS) {
        struct metric_kind kind = analysis->metric->kind;
        out->in_seconds = kind.unit_s > 0 && kind.sort == (analysis->sign > 0 ? METRIC_RATE : METRIC_TIME);
        double unit = out->in_seconds ? kind.unit_s * exp(-analysis->sign * judge->cells.centre) : 1 / fit->terms[0];
        out->baseline_time = unit * fit->terms[0];
        out->savings = ARENA_NEW(analysis->data->arena, double, count);
        for (size_t i = 0; i < count; i++)
            out->savings[i] = number_known(&analysis->changes[i].effect) ? -unit * fit->terms[1 + i] : NAN;
    }
}

static bool is_exception(const struct analysis *analysis, const struct rule_fit *fit, const struct pair *pair)
{
    for (size_t e = 0; e < fit->exception_count; e++)
        if (pair->a == analysis->changes + fit->exceptions[e].a && pair->b == analysis->changes + fit->exceptions[e].b)
            return true;
    return false;
}

/* FIT is that of the account, or NULL if none is named. */
static void explain_pairs(struct analysis *analysis, const struct rule_fit *fit)
{
    for (size_t i = 0; i < analysis->pair_count; i++) {
        struct pair *pair = &analysis->pairs[i];
        bool beyond = fit && is_exception(analysis, fit, pair);
        if (fit && number_known(&pair->interaction) && !beyond)
            pair->explained_by = analysis->explanation.account;
        else if (pair->interaction.verdict == VERDICT_INDEPENDENT)
            pair->explained_by = analysis->linear ? ACCOUNT_UNITS_ADD : ACCOUNT_MULTIPLIES;
        uint64_t both = pair_factors(pair);
        for (size_t c = 0; !beyond && c < analysis->change_count; c++)
            pair->in_group |= (analysis->changes[c].conditions.group & both) == both;
    }
}

void account_find(struct analysis *analysis)
{
    const struct fit *fit = &analysis->engine->fit;
    struct explanation *out = &analysis->explanation;
    struct arena scratch = {0};
    struct judge judge = {.analysis = analysis,
                          .margin = log1p(analysis->data->settings.margin),
                          .noise_df = fit->noise_df,
                          .repeated = fit->noise_df >= 1};
    struct candidate candidates[4];
    /* Without repeats the rules' own misses stand for the noise, and that takes several. */
    bool enough = fit->count > 1 + analysis->change_count + (judge.repeated ? 0 : 6);
    size_t count = enough && analysis->data->factor_count > 1 && analysis->change_count <= MAX_CHANGES &&
                           !analysis->metric->undirected && list_cells(&judge, &scratch)
                       ? fit_rules(&judge, candidates)
                       : 0;
    out->account = count ? choose(&judge, candidates, count) : ACCOUNT_UNKNOWN;
    bool named = analysis_has_account(analysis);
    if (named) {
        out->exceptions = candidates->fit.exception_count;
        find_sizes(&judge, &candidates->fit, out);
        for (size_t i = 0; i < analysis->change_count; i++)
            if (!analysis_tells_condition(analysis, &analysis->changes[i]))
                analysis->changes[i].conditions.group = 0;
    }
    explain_pairs(analysis, named ? &candidates->fit : NULL);
    arena_release(&scratch);
}
