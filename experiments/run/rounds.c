#include "experiments/run/rounds.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/analysis/planning.h"
#include "experiments/run/batches.h"
#include "experiments/run/stopping.h"

struct waiting_round {
    size_t number;
    const char *testbed; /* that ran part of it, or NULL */
};

struct held_round {
    size_t number; /* 0 for none */
    struct arena arena;
    struct round_order order;
    struct store_round stored;
    size_t position; /* of the next cell in the order */
    size_t group;    /* how many boot groups have begun */
    bool booted;     /* whether the latest of them has had its boot */
};

static const struct run_request *request_of(const struct rounds *rounds)
{
    return rounds->run->request;
}

static bool in_shard(const struct rounds *rounds, size_t number)
{
    const struct run_request *request = request_of(rounds);
    return request->shards == 0 || (number - 1) % request->shards == request->shard - 1;
}

static void count_total(struct rounds *rounds)
{
    const struct run_request *request = request_of(rounds);
    size_t own = request->shards ? (rounds->last + request->shards - request->shard) / request->shards : rounds->last;
    rounds->progress.total = own * request->plan->cell_count;
}

bool rounds_open(struct rounds *rounds, struct stored_run *run, const struct workers *workers, struct error *err)
{
    *rounds = (struct rounds){.run = run, .workers = workers, .last = run->row.rounds, .unseen = 1};
    rounds->held = ARENA_NEW(run->arena, struct held_round, workers->count);
    struct store_totals totals;
    if (!store_get_totals(run->store, run->row.id, &totals, err))
        return false;
    if (run->request->plan->goal) {
        rounds->progress = (struct run_progress){.done = totals.trials - totals.reused, .failed = totals.failed};
        return batches_open(&rounds->batches, run, workers->count, &rounds->progress, err);
    }
    /* A look that was passed before a resume is not taken again, with the later rounds in sight. */
    if (run->row.auto_rounds && totals.rounds < PLANNING_LAST_LOOK)
        rounds->last = planning_next_look(totals.rounds ? totals.rounds - 1 : 0);
    bool retry = run->request->retry_failed;
    rounds->progress.done = totals.trials - totals.reused_beside - (retry ? totals.failed : 0);
    rounds->progress.failed = retry ? 0 : totals.failed;
    count_total(rounds);
    return true;
}

static bool stays(const struct rounds *rounds, const struct store_outcome *outcome)
{
    return outcome && !outcome->repeat && !(outcome->failed && request_of(rounds)->retry_failed);
}

static bool read_round(struct rounds *rounds, size_t number, struct arena *arena, struct store_round *stored,
                       struct error *err)
{
    return store_get_round(rounds->run->store, rounds->run->row.id, STORE_MEASURE, number, arena, stored, err);
}

/* NULL if no test bed has begun the round. */
static const char *testbed_of(const struct store_round *stored)
{
    for (size_t i = 0; i < stored->count; i++)
        if (!text_equal(stored->outcomes[i].testbed, STORE_REUSED))
            return stored->outcomes[i].testbed;
    return NULL;
}

static void add_waiting(struct rounds *rounds, size_t number, const char *testbed)
{
    rounds->waiting = memory_resize(rounds->waiting, rounds->waiting_count + 1, sizeof *rounds->waiting);
    rounds->waiting[rounds->waiting_count++] = (struct waiting_round){number, testbed};
}

/* Looks at the next round, which waits if any of it is still to be run. */
static bool look_ahead(struct rounds *rounds, struct error *err)
{
    size_t number = rounds->unseen++, staying = 0;
    if (!in_shard(rounds, number))
        return true;
    struct arena arena = {0};
    struct store_round stored;
    bool ok = read_round(rounds, number, &arena, &stored, err);
    for (size_t i = 0; ok && i < stored.count; i++)
        staying += stays(rounds, &stored.outcomes[i]);
    if (ok && staying < request_of(rounds)->plan->cell_count)
        add_waiting(rounds, number,
                    staying && testbed_of(&stored) ? arena_text(rounds->run->arena, testbed_of(&stored)) : NULL);
    arena_release(&arena);
    return ok;
}

/* A round that is partly done is left to the test bed that began it, while that one is there. */
static bool is_open_to(const struct rounds *rounds, const struct waiting_round *round, const struct worker *worker)
{
    for (size_t i = 0; i < rounds->workers->count; i++) {
        const struct worker *other = &rounds->workers->items[i];
        if (other != worker && !other->failed && text_equal(other->name, round->testbed))
            return false;
    }
    return true;
}

static void forget_own(struct rounds *rounds, struct store_round *stored)
{
    size_t kept = 0;
    for (size_t i = 0; i < stored->count; i++) {
        if (text_equal(stored->outcomes[i].testbed, STORE_REUSED)) {
            stored->outcomes[kept++] = stored->outcomes[i];
        } else if (stays(rounds, &stored->outcomes[i])) {
            rounds->progress.done--;
            rounds->progress.failed -= stored->outcomes[i].failed;
        }
    }
    stored->count = kept;
}

static bool take_round(struct rounds *rounds, size_t index, const struct worker *worker, struct error *err)
{
    struct held_round *held = &rounds->held[worker->index];
    held->number = rounds->waiting[index].number;
    memmove(&rounds->waiting[index], &rounds->waiting[index + 1],
            (--rounds->waiting_count - index) * sizeof *rounds->waiting);
    held->order = plan_round(request_of(rounds)->plan, held->number, &held->arena);
    if (!read_round(rounds, held->number, &held->arena, &held->stored, err))
        return false;
    /* A round has a record of its hosts only if they are not its test bed's first. */
    const struct stored_run *run = rounds->run;
    const char *key = arena_printf(&held->arena, "hosts of round %zu", held->number), *hosts;
    if (!store_get_state(run->store, run->row.id, key, &held->arena, &hosts, err))
        return false;
    bool same_hosts = text_equal(hosts ? hosts : worker->first_hosts, worker->hosts);
    const char *testbed = testbed_of(&held->stored);
    if (testbed && !(same_hosts && text_equal(testbed, worker->name))) {
        forget_own(rounds, &held->stored);
        if (!store_void_round(run->store, run->row.id, held->number, err))
            return false;
    }
    return same_hosts || store_set_state(run->store, run->row.id, key, worker->hosts, err);
}

/* Leaves WORKER with no round if there is none for it. */
static bool find_round(struct rounds *rounds, const struct worker *worker, struct error *err)
{
    for (size_t i = 0;; i++) {
        while (i == rounds->waiting_count && rounds->unseen <= rounds->last)
            if (!look_ahead(rounds, err))
                return false;
        if (i == rounds->waiting_count)
            return true;
        if (is_open_to(rounds, &rounds->waiting[i], worker))
            return take_round(rounds, i, worker, err);
    }
}

static void drop_round(struct held_round *held)
{
    arena_release(&held->arena);
    *held = (struct held_round){0};
}

static bool is_stored(const struct rounds *rounds, const struct held_round *held, const struct cell *cell)
{
    if (held->stored.count == 0)
        return false;
    struct arena arena = {0};
    const char *name = cell_name(request_of(rounds)->plan->matrix, cell, &arena);
    bool stored = stays(rounds, store_round_find(&held->stored, name, 0));
    arena_release(&arena);
    return stored;
}

static bool next_of_round(const struct rounds *rounds, struct held_round *held, struct trial_order *order)
{
    const struct plan *plan = request_of(rounds)->plan;
    while (held->number && held->position < plan->cell_count) {
        if (held->group < held->order.group_count && held->position == held->order.group_starts[held->group]) {
            held->group++;
            held->booted = false;
        }
        struct cell cell = plan_cell(plan, held->order.cells[held->position++]);
        if (is_stored(rounds, held, &cell))
            continue;
        *order =
            (struct trial_order){.purpose = STORE_MEASURE, .round = held->number, .cell = cell, .boot = !held->booted};
        held->booted = true;
        return true;
    }
    drop_round(held);
    return false;
}

static bool any_unfinished(const struct rounds *rounds)
{
    for (size_t i = 0; i < rounds->workers->count; i++)
        if (rounds->held[i].number)
            return true;
    return rounds->waiting_count > 0 || rounds->unseen <= rounds->last;
}

/* Every round up to `last` is done: either more are allowed, or the run is finished. */
static bool conclude(struct rounds *rounds, struct error *err)
{
    struct stored_run *run = rounds->run;
    bool stop = true;
    if (run->row.auto_rounds && !stopping_look(run, rounds->last, &stop, err))
        return false;
    if (stop) {
        rounds->complete = store_finish_run(run->store, run->row.id, rounds->last, err);
        return rounds->complete;
    }
    rounds->last = planning_next_look(rounds->last);
    count_total(rounds);
    return true;
}

bool rounds_next(struct rounds *rounds, const struct worker *worker, struct trial_order *order, bool *found,
                 struct error *err)
{
    if (rounds->batches)
        return batches_next(rounds->batches, worker->index, order, found, &rounds->complete, err);
    struct held_round *held = &rounds->held[worker->index];
    while (!(*found = next_of_round(rounds, held, order)) && !rounds->complete) {
        if (!find_round(rounds, worker, err))
            return false;
        if (held->number)
            continue;
        if (any_unfinished(rounds))
            return true;
        if (!conclude(rounds, err))
            return false;
    }
    return true;
}

void rounds_reclaim(struct rounds *rounds, const struct worker *worker)
{
    if (rounds->batches)
        batches_drop(rounds->batches, worker->index);
    if (!rounds->held || !rounds->held[worker->index].number)
        return;
    add_waiting(rounds, rounds->held[worker->index].number, NULL);
    drop_round(&rounds->held[worker->index]);
}

void rounds_close(struct rounds *rounds)
{
    for (size_t i = 0; rounds->held && i < rounds->workers->count; i++)
        drop_round(&rounds->held[i]);
    free(rounds->waiting);
    if (rounds->batches)
        batches_close(rounds->batches);
}
