/* Each commit has a chance of being the one, which every round revises. A round measures the two ends beside the
 * commits that part those chances into thirds. At last the likeliest is measured against the commit before it. */
#include "experiments/analysis/bisection.h"

#include <math.h>

#include "experiments/analysis/bisection_ends.h"
#include "experiments/analysis/engine.h"

enum {
    ROUNDS_TO_PLACE = 10, /* after so many, the cells in which it shows are taken as they seem */
    MAX_ROUNDS = 20,
    FEWEST_PAIRS = 5,
    MAX_PAIRS = 20,
    SEARCHED_CELLS = 2,
    MAX_RETRIED = 3, /* suspects that failed once */
    MAX_GRID_POINTS = 1000,
};
static const double LIKELY = 0.9, SURE = 0.99, TAIL_DF = 4;

struct search {
    struct ends ends;
    struct bisection *out;
    size_t *failures; /* of each commit */
    double *chances;  /* of each commit that is not skipped: that the step lies after the one before, and up to it */
};

static size_t last_commit(const struct search *search)
{
    return search->ends.request->commit_count - 1;
}

static void add_slot(const struct search *search, size_t commit, size_t cell)
{
    struct bisection *out = search->out;
    for (size_t i = 0; i < out->next_count; i++)
        if (out->next[i].commit == commit && out->next[i].cell == cell)
            return;
    *ARENA_PUSH(search->ends.arena, out->next, out->next_count) = (struct bisection_slot){commit, cell};
}

/* Returns whether any commit between the ends was tried. */
static bool find_skipped(struct search *search)
{
    const struct bisection_request *request = search->ends.request;
    bool *worked = ARENA_NEW(search->ends.arena, bool, request->commit_count), begun = false;
    search->failures = ARENA_NEW(search->ends.arena, size_t, request->commit_count);
    search->out->skipped = ARENA_NEW(search->ends.arena, bool, request->commit_count);
    for (size_t i = 0; i < request->trial_count; i++) {
        size_t commit = request->trials[i].slot.commit;
        worked[commit] |= isfinite(search->ends.values[i]);
        search->failures[commit] += isfinite(search->ends.values[i]) ? 0 : 1;
        begun |= commit > 0 && commit < last_commit(search);
    }
    for (size_t commit = 0; commit < request->commit_count; commit++)
        search->out->skipped[commit] = search->failures[commit] && !worked[commit];
    return begun;
}

static bool ends_are_the_same(const struct ends *ends)
{
    double margin = quantities_margin(ends->basis);
    for (size_t cell = 0; cell < ends->request->plan->cell_count; cell++) {
        struct number difference = ends_number(ends, ends->cells[cell]);
        if (number_known(&difference) && !(-margin <= difference.lo && difference.hi <= margin))
            return false;
    }
    return true;
}

/* It may be generous, since a commit is blamed only on later trials. */
static enum bisection_state confirm(const struct search *search, bool begun)
{
    const struct ends *ends = &search->ends;
    const struct number *total = &search->out->total;
    bool real = total->p * ends->choices < ends->basis->alpha / 2;
    if (begun && total->p < 2 * ends->basis->alpha)
        return BISECTION_SEARCHING;
    if (ends->rounds >= 2 && !number_known(total))
        return BISECTION_END_FAILS;
    if (ends->rounds < BISECTION_FEWEST_ROUNDS)
        return BISECTION_CONFIRMING;
    if (real && fabs(total->est) > quantities_margin(ends->basis) && (ends->settled || ends->rounds >= ROUNDS_TO_PLACE))
        return BISECTION_SEARCHING;
    if (ends->rounds > BISECTION_FEWEST_ROUNDS && ends_are_the_same(ends))
        return BISECTION_SAME;
    return ends->rounds < MAX_ROUNDS ? BISECTION_CONFIRMING : real ? BISECTION_SEARCHING : BISECTION_UNCONFIRMED;
}

/* The logarithm of the likelihood of trials FROM up to TO, which share a round and a cell, if the step is at commit
 * STEP. The round's own level is unknown. Student's t has long tails, so that one wild trial counts for little. */
static double weigh_round(const struct search *search, size_t from, size_t to, size_t step)
{
    const struct ends *ends = &search->ends;
    double size = search->out->total.est, noise = fmax(sqrt(ends->variance / 2), fabs(size) / 6);
    double least = INFINITY, most = -INFINITY, sum = 0;
    for (size_t i = from; i < to; i++) {
        least = fmin(least, ends->values[i] - fabs(size) - 2 * noise);
        most = fmax(most, ends->values[i] + fabs(size) + 2 * noise);
    }
    double points = fmin(ceil((most - least) / noise * 2), MAX_GRID_POINTS);
    for (int point = 0; point <= (int)points; point++) {
        double level = least + (most - least) * point / points, likelihood = 1;
        for (size_t i = from; i < to; i++) {
            double miss = (ends->values[i] - level - (ends->request->trials[i].slot.commit >= step ? size : 0)) / noise;
            likelihood *= isfinite(miss) ? pow(1 + miss * miss / TAIL_DF, -(TAIL_DF + 1) / 2) : 1;
        }
        sum += likelihood;
    }
    return log(sum);
}

static void add_round(struct search *search, size_t from, size_t to)
{
    const struct bisection_trial *trials = search->ends.request->trials;
    size_t worked = 0;
    for (size_t i = from; i < to; i++)
        worked += isfinite(search->ends.values[i]) ? 1 : 0;
    if (worked < 2 || !search->ends.shows[trials[from].slot.cell])
        return;
    double weight = 0;
    for (size_t step = 1; step <= last_commit(search); step++) {
        bool differs = step == 1;
        for (size_t i = from; i < to; i++)
            differs |= trials[i].slot.commit + 1 == step;
        weight = differs ? weigh_round(search, from, to, step) : weight;
        search->chances[step] += weight;
    }
}

static void find_chances(struct search *search)
{
    const struct bisection_request *request = search->ends.request;
    const struct bisection_trial *trials = request->trials;
    double *chances = search->chances = ARENA_NEW(search->ends.arena, double, request->commit_count), most = -INFINITY,
           sum = 0;
    for (size_t from = 0, to = 0; from < request->trial_count; from = to) {
        while (to < request->trial_count && trials[to].round == trials[from].round &&
               trials[to].slot.cell == trials[from].slot.cell)
            to++;
        add_round(search, from, to);
    }
    for (size_t step = 1; step < request->commit_count; step++)
        most = fmax(most, chances[step]);
    for (size_t step = 1; step < request->commit_count; step++)
        sum += chances[step] = exp(chances[step] - most);
    for (size_t step = 1; step < request->commit_count; step++)
        chances[step] /= sum;
    for (size_t step = 1; step < last_commit(search); step++) {
        chances[step + 1] += search->out->skipped[step] ? chances[step] : 0;
        chances[step] = search->out->skipped[step] ? 0 : chances[step];
    }
}

/* The first commit by which the chances add up to SHARE. */
static size_t quantile(const struct search *search, double share)
{
    size_t commit = 1;
    for (double sum = search->chances[1]; sum < share && commit < last_commit(search);)
        sum += search->chances[++commit];
    return commit;
}

static size_t working_before(const struct search *search, size_t commit)
{
    do
        commit--;
    while (commit > 0 && search->out->skipped[commit]);
    return commit;
}

/* The commit whose trial would part the chances nearest to SHARE. */
static size_t probe_at(const struct search *search, double share)
{
    size_t after = quantile(search, share);
    double sum = 0;
    for (size_t commit = 1; commit <= after; commit++)
        sum += search->chances[commit];
    return sum - share < share - (sum - search->chances[after]) ? after : working_before(search, after);
}

/* The cells that show it most take turns. */
static size_t cell_in_turn(const struct search *search)
{
    const struct ends *ends = &search->ends;
    const struct bisection_request *request = ends->request;
    size_t turn = request->trials[request->trial_count - 1].round % SEARCHED_CELLS, chosen = DATASET_NONE;
    double limit = INFINITY, sign = copysign(1, search->out->total.est);
    for (size_t rank = 0; rank <= turn; rank++) {
        double most = rank ? fabs(search->out->total.est) / 2 : -INFINITY;
        for (size_t cell = 0; cell < request->plan->cell_count; cell++) {
            double size = sign * ends->cells[cell].sum / ends->cells[cell].count;
            chosen = ends->shows[cell] && size > most && size < limit ? cell : chosen;
            most = chosen == cell && size < limit ? size : most;
        }
        limit = most;
    }
    return chosen;
}

static void try_suspects_again(const struct search *search, size_t cell)
{
    const size_t *suspects = search->out->suspects;
    for (size_t commit = suspects[0]; suspects[1] - suspects[0] <= MAX_RETRIED && commit < suspects[1]; commit++)
        if (search->failures[commit] == 1)
            add_slot(search, commit, cell);
}

static void verify(const struct search *search, size_t likeliest, size_t cell)
{
    struct bisection *out = search->out;
    size_t before = working_before(search, likeliest);
    const struct paired *pairs = ends_pair(&search->ends, before, likeliest);
    for (size_t i = 0; i < search->ends.request->plan->cell_count; i++)
        out->pairs += search->ends.shows[i] ? (size_t)pairs[i].count : 0;
    out->gain = ends_mean(&search->ends, pairs, true);
    bool real = out->gain.p < out->basis.alpha && out->gain.est * out->total.est > 0;
    if (real && search->chances[likeliest] >= SURE && out->pairs >= FEWEST_PAIRS) {
        out->suspects[0] = before + 1;
        out->suspects[1] = likeliest;
        try_suspects_again(search, cell);
        if (!out->next_count) {
            out->state = before + 1 == likeliest ? BISECTION_FOUND : BISECTION_RANGE;
            return;
        }
    } else if (out->pairs >= MAX_PAIRS) {
        /* No one commit does it, so the loss may be spread over all of them. */
        *out = (struct bisection){
            out->basis,     BISECTION_RANGE,          .when = out->when, out->when_count,        out->total,
            out->otherwise, {1, last_commit(search)}, out->total,        .skipped = out->skipped};
        return;
    }
    add_slot(search, before, cell);
    add_slot(search, likeliest, cell);
}

static void go_on_searching(struct search *search)
{
    struct bisection *out = search->out;
    find_chances(search);
    size_t likeliest = quantile(search, 0.5), cell = cell_in_turn(search);
    out->suspects[0] = working_before(search, quantile(search, (1 - SURE) / 2)) + 1;
    out->suspects[1] = quantile(search, (1 + SURE) / 2);
    if (search->chances[likeliest] >= LIKELY) {
        verify(search, likeliest, cell);
        return;
    }
    const size_t commits[] = {0, probe_at(search, 1.0 / 3), probe_at(search, 2.0 / 3), last_commit(search)};
    for (size_t i = 0; i < COUNT_OF(commits); i++)
        add_slot(search, commits[i], cell);
    /* Where nearly all lies on one commit, the thirds may fall on the ends. */
    if (out->next_count == 2) {
        add_slot(search, working_before(search, likeliest), cell);
        add_slot(search, likeliest, cell);
    }
}

struct bisection bisection_of(struct arena *arena, const struct bisection_request *request)
{
    const struct dataset *plan = request->plan;
    struct bisection out = {.basis = {.data = plan,
                                      .metric = plan->metrics,
                                      .label = "",
                                      .linear = plan->settings.linear,
                                      .sign = plan->metrics->lower_is_better ? -1 : 1,
                                      .alpha = plan->settings.alpha},
                            .suspects = {1, request->commit_count - 1},
                            .gain = number_unknown()};
    struct search search = {ends_of(arena, request, &out), .out = &out};
    out.state = confirm(&search, find_skipped(&search));
    if (out.state == BISECTION_SEARCHING)
        go_on_searching(&search);
    for (size_t cell = 0; out.state == BISECTION_CONFIRMING && cell < plan->cell_count; cell++) {
        *ARENA_PUSH(arena, out.next, out.next_count) = (struct bisection_slot){0, cell};
        *ARENA_PUSH(arena, out.next, out.next_count) = (struct bisection_slot){request->commit_count - 1, cell};
    }
    return out;
}
