#include "experiments/run/batches.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/dataset/origin.h"
#include "experiments/design/coverage.h"

#define SPENT_KEY "seconds spent"
#define ROUND_KEY "last batch"

struct held_batch {
    struct arena arena;
    struct batch batch;
    size_t round;
    size_t begun; /* how many of its cells were ordered; the last of those is running */
    double ordered_s;
    bool booted;       /* whether this test bed has had a boot since the run was started or resumed */
    size_t refused_at; /* one more than the trials that were done when there was last nothing for it */
};

struct batches {
    struct stored_run *run;
    const struct plan *plan;
    struct run_progress *progress;
    struct choice_memory memory;
    struct held_batch *held;
    size_t worker_count, last_round;
    uint64_t costly;
    size_t least; /* trials that can say anything */
    char outlook[400];

    /* For a budget of time. */
    double earlier_s;     /* spent before this start */
    double first_order_s; /* of this start, or 0 */
    size_t first_done;
    double booting_s; /* what the latest trial that began with a boot took */
};

static bool read_number(const struct batches *self, const char *key, double *number, struct error *err)
{
    const char *text;
    if (!store_get_state(self->run->store, self->run->row.id, key, self->run->arena, &text, err))
        return false;
    if (!text || !units_parse_number(text, number))
        *number = 0;
    return true;
}

bool batches_open(struct batches **batches, struct stored_run *run, size_t worker_count, struct run_progress *progress,
                  struct error *err)
{
    const struct plan *plan = run->request->plan;
    struct batches *self = *batches = ARENA_NEW(run->arena, struct batches, 1);
    *self = (struct batches){
        run,
        plan,
        progress,
        .held = ARENA_NEW(run->arena, struct held_batch, worker_count),
        .worker_count = worker_count,
        .costly = plan->reboot_factors | plan->build_factors,
        .least = choice_least_budget(plan->goal, plan_dataset(plan->matrix, run->arena)),
        .first_done = progress->done,
    };
    progress->total = plan->matrix->budget.trials ? plan->matrix->budget.trials : progress->done + self->least;
    double last_round;
    if (!read_number(self, SPENT_KEY, &self->earlier_s, err) || !read_number(self, ROUND_KEY, &last_round, err))
        return false;
    self->last_round = (size_t)last_round;
    return true;
}

static double spent_s(const struct batches *self)
{
    return self->earlier_s + clock_now_s() - self->run->opened_s;
}

static bool write_state(struct batches *self, struct error *err)
{
    struct store *store = self->run->store;
    int64_t run = self->run->row.id;
    bool ok = store_begin(store, err) && store_set_state(store, run, SPENT_KEY, units_exact(spent_s(self)).text, err) &&
              store_set_state(store, run, ROUND_KEY, units_exact((double)self->last_round).text, err);
    if (!ok)
        store_rollback(store);
    return ok && store_commit(store, err);
}

/* The budget in trials: a time is reckoned at the pace so far, with its boots, builds and test beds. */
static size_t trials_allowed(const struct batches *self, const struct dataset *data)
{
    struct matrix_budget budget = self->plan->matrix->budget;
    size_t done = self->progress->done, timed = done - self->first_done;
    double left_s = budget.seconds - spent_s(self);
    if (budget.trials || left_s <= 0)
        return budget.trials ? budget.trials : done;
    if (!timed && !done)
        return self->least;
    double pace_s = timed ? (clock_now_s() - self->first_order_s) / (double)timed : self->earlier_s / (double)done;
    if (self->plan->goal == CHOICE_SEARCH && self->plan->reboot_factors) { /* each confirming trial has a boot */
        size_t confirming = choice_confirming_trials(done + (size_t)(left_s / pace_s)) * choice_context_count(data);
        for (size_t r = data->row_count; confirming && r-- > 0 && data->rows[r].kind == TRIAL_CONFIRMING;)
            confirming--;
        double slow_s = fmax(self->booting_s / (double)self->worker_count, pace_s);
        double slow = fmin((double)confirming, left_s / slow_s);
        left_s -= slow * (slow_s - pace_s);
    }
    return done + (size_t)fmin(left_s / pace_s, MATRIX_MAX_CELLS);
}

static bool check_limits(const struct dataset *data, struct error *err)
{
    for (size_t i = 0; i < data->limit_count; i++) {
        bool worked = false, reported = false;
        for (size_t r = 0; r < data->row_count; r++) {
            worked |= dataset_row_worked(data, r);
            reported |= isfinite(data->rows[r].limited[i]) != 0;
        }
        if (worked && !reported)
            return error_input(err,
                               "no trial has the metric '%s', which `limits` names; 'perfexp show' lists those that "
                               "there are, and the run goes on once `limits` is corrected",
                               data->limits[i].metric);
    }
    return true;
}

static bool choose(struct batches *self, struct held_batch *held, struct error *err)
{
    struct origin *origin;
    struct dataset *data;
    if (!origin_of_run(self->run->store, self->run->row.id, &held->arena, &origin, err) ||
        !origin_dataset(origin, NULL, &data, err) || !check_limits(data, err))
        return false;
    struct batch *running = ARENA_NEW(&held->arena, struct batch, self->worker_count);
    for (size_t i = 0; i < self->worker_count; i++) {
        const struct held_batch *other = &self->held[i];
        if (other->batch.count)
            running[i] = (struct batch){other->batch.cells + other->begun - 1, other->batch.count - other->begun + 1,
                                        .confirming = other->batch.confirming};
    }
    self->progress->total = trials_allowed(self, data);
    struct choice_request request = {self->plan->goal,   data,         self->progress->total,   running,
                                     self->worker_count, self->costly, self->plan->matrix->seed};
    if (!choice_next(&request, &self->memory, &held->batch, err))
        return false;
    if (held->batch.progress) {
        snprintf(self->outlook, sizeof self->outlook, "%s", held->batch.progress);
        self->progress->outlook = self->outlook;
    }
    if (!held->batch.count)
        return true;
    for (size_t r = 0; r < data->row_count; r++) /* which may be reused ones */
        self->last_round = data->rows[r].round > self->last_round ? data->rows[r].round : self->last_round;
    held->round = ++self->last_round;
    return write_state(self, err);
}

void batches_drop(struct batches *batches, size_t worker)
{
    struct held_batch *held = &batches->held[worker];
    for (size_t i = 0; held->batch.count && i < batches->worker_count; i++)
        batches->held[i].refused_at = 0;
    arena_release(&held->arena);
    held->batch = (struct batch){0};
    held->begun = 0;
}

static bool begins_with_boot(const struct batches *self, const struct held_batch *held, size_t position)
{
    return self->plan->reboot_factors && (position == 0 || held->batch.confirming);
}

static struct trial_order next_order(struct batches *self, struct held_batch *held)
{
    size_t position = held->begun++, width = self->plan->matrix->factor_count * sizeof(uint16_t);
    struct trial_order order = {.purpose = STORE_MEASURE,
                                .round = held->round,
                                .boot = !held->booted || begins_with_boot(self, held, position),
                                .confirming = held->batch.confirming};
    memcpy(order.cell.levels, held->batch.cells[position], width);
    for (size_t i = 0; i < position; i++)
        order.repeat += !memcmp(held->batch.cells[i], order.cell.levels, width);
    held->booted = true;
    held->ordered_s = clock_now_s();
    self->first_order_s = self->first_order_s > 0 ? self->first_order_s : held->ordered_s;
    return order;
}

static bool conclude(struct batches *self, bool *complete, struct error *err)
{
    struct stored_run *run = self->run;
    size_t done = self->progress->done;
    if (done < self->least)
        run->request->listener.warning(
            run->request->listener.context,
            arena_printf(run->arena,
                         "the budget bought %zu trial%s, and these factors need %zu; raise `budget` and run again",
                         done, text_plural(done), self->least));
    self->progress->total = done;
    *complete = write_state(self, err) && store_finish_run(run->store, run->row.id, self->last_round, err);
    return *complete;
}

bool batches_next(struct batches *batches, size_t worker, struct trial_order *order, bool *found, bool *complete,
                  struct error *err)
{
    struct held_batch *held = &batches->held[worker];
    *found = false;
    if (*complete || held->refused_at == batches->progress->done + 1)
        return true;
    if (held->begun && begins_with_boot(batches, held, held->begun - 1))
        batches->booting_s = clock_now_s() - held->ordered_s;
    if (held->begun == held->batch.count) {
        batches_drop(batches, worker);
        if (!choose(batches, held, err))
            return false;
    }
    *found = held->batch.count > 0;
    if (*found) {
        *order = next_order(batches, held);
        return true;
    }
    held->refused_at = batches->progress->done + 1;
    for (size_t i = 0; i < batches->worker_count; i++)
        if (batches->held[i].batch.count)
            return true;
    return conclude(batches, complete, err);
}

void batches_close(struct batches *batches)
{
    for (size_t i = 0; i < batches->worker_count; i++)
        batches_drop(batches, i);
    choice_release(&batches->memory);
}
