/* Each context is an experiment of its own, with an even share of the budget. The one that has had least goes next. */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "experiments/analysis/numeric.h"
#include "experiments/analysis/rules.h"
#include "experiments/choice/turn.h"

enum {
    FEWEST_PAIRS = 4, /* that confirm a search's choice */
    MAX_PAIRS = 20,
    TRIALS_FOR_A_PAIR = 14,
};

struct context {
    const uint16_t *levels; /* of all factors, but only the contexts' count */
    size_t index, spent;
};

struct contexts {
    struct context *items;
    size_t count;
    size_t varied[DATASET_MAX_FACTORS], varied_count; /* the other factors */
};

/* Exclusions that also name other factors leave a context allowed. */
static bool allows_context(const struct dataset *data, const uint16_t *levels)
{
    for (const struct dataset_exclusion *rule = data->exclusions; rule < data->exclusions + data->exclusion_count;
         rule++) {
        bool own = true;
        for (size_t t = 0; t < rule->term_count; t++)
            own &= data->factors[rule->terms[t].factor].context;
        if (own && dataset_excluded(rule, 1, levels))
            return false;
    }
    return true;
}

static struct contexts list_contexts(const struct dataset *data)
{
    struct contexts contexts = {0};
    for (size_t f = 0; f < data->factor_count; f++)
        if (!data->factors[f].context)
            contexts.varied[contexts.varied_count++] = f;
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    size_t f;
    do {
        struct context next = {arena_copy(data->arena, levels, sizeof levels), .index = contexts.count};
        if (allows_context(data, levels))
            *ARENA_PUSH(data->arena, contexts.items, contexts.count) = next;
        for (f = 0;
             f < data->factor_count && (!data->factors[f].context || ++levels[f] == data->factors[f].level_count); f++)
            levels[f] = 0;
    } while (f < data->factor_count);
    return contexts;
}

size_t choice_context_count(const struct dataset *data)
{
    return list_contexts(data).count;
}

size_t choice_confirming_trials(size_t budget)
{
    size_t pairs = budget / TRIALS_FOR_A_PAIR;
    return 2 * (pairs < FEWEST_PAIRS ? FEWEST_PAIRS : pairs > MAX_PAIRS ? MAX_PAIRS : pairs);
}

size_t choice_least_budget(enum choice_goal goal, const struct dataset *data)
{
    size_t changes = 0;
    for (const struct factor *factor = data->factors; factor < data->factors + data->factor_count; factor++) {
        size_t own = factor->context ? 0 : factor->level_count - 1;
        changes += own > 2 && numeric_order(data->arena, factor).rising ? 2 : own;
    }
    size_t each = goal == CHOICE_SEARCH ? changes + 4 + 2 * FEWEST_PAIRS : 2 * changes + 6;
    return each * choice_context_count(data);
}

size_t choice_ample_budget(enum choice_goal goal, const struct dataset *data)
{
    return (goal == CHOICE_SEARCH ? 4 : 8) * choice_least_budget(goal, data);
}

size_t choice_costly_batches(enum choice_goal goal, const struct dataset *data, uint64_t costly, size_t trials)
{
    size_t contexts = choice_context_count(data);
    size_t alone = goal == CHOICE_SEARCH ? contexts * choice_confirming_trials(trials / contexts) : 0;
    size_t size = turn_size(&(struct turn){.data = (struct dataset *)data, .costly = costly}, 1, SIZE_MAX);
    return trials <= alone ? trials : alone + (trials - alone + size - 1) / size;
}

static bool is_in(const struct dataset *data, const struct context *context, const uint16_t *levels)
{
    for (size_t f = 0; f < data->factor_count; f++)
        if (data->factors[f].context && levels[f] != context->levels[f])
            return false;
    return true;
}

static void count_spent(const struct choice_request *request, struct context *context)
{
    const struct dataset *data = request->data;
    for (const struct dataset_row *row = data->rows; row < data->rows + data->row_count; row++)
        context->spent += row->kind != TRIAL_REUSED && is_in(data, context, data->cells[row->cell].levels);
    for (const struct batch *batch = request->running; batch < request->running + request->running_count; batch++)
        context->spent += batch->count && is_in(data, context, batch->cells[0]) ? batch->count : 0;
}

static int by_spent(const void *left, const void *right)
{
    const struct context *a = left, *b = right;
    return a->spent != b->spent ? (a->spent > b->spent) - (a->spent < b->spent)
                                : (a->index > b->index) - (a->index < b->index);
}

/* Of several metrics, a trial's one value is their geometric mean. */
static void join_metrics(struct dataset *data)
{
    for (size_t r = 0; data->metric_count > 1 && r < data->row_count; r++)
        data->metrics->values[r] = dataset_geometric_mean(data, r);
    data->metric_count = 1;
}

static void note_running(const struct choice_request *request, const struct contexts *contexts,
                         const struct context *context, struct turn *turn)
{
    for (const struct batch *batch = request->running; batch < request->running + request->running_count; batch++) {
        if (!batch->count || !is_in(request->data, context, batch->cells[0]))
            continue;
        for (size_t i = 0; i < batch->count; i++) {
            uint16_t *levels = ARENA_NEW(turn->arena, uint16_t, contexts->varied_count);
            for (size_t f = 0; f < contexts->varied_count; f++)
                levels[f] = batch->cells[i][contexts->varied[f]];
            *ARENA_PUSH(turn->arena, turn->running, turn->running_count) = levels;
        }
        turn->running_confirmations += batch->confirming ? batch->count : 0;
    }
}

static struct turn turn_of(const struct choice_request *request, const struct contexts *contexts,
                           const struct context *context)
{
    const struct dataset *data = request->data;
    struct dataset_term where[DATASET_MAX_FACTORS];
    size_t count = 0;
    for (size_t f = 0; f < data->factor_count; f++)
        if (data->factors[f].context)
            where[count++] = (struct dataset_term){f, context->levels[f]};
    struct turn turn = {dataset_select(data, contexts->varied, contexts->varied_count, where, count), data->arena,
                        .budget = (request->budget + contexts->count - 1 - context->index) / contexts->count,
                        .spent = context->spent, .random = {request->seed}};
    join_metrics(turn.data);
    turn.allowed = allowed_of(turn.data, NULL, 0);
    turn.random.state = random_next(&turn.random) + context->index + contexts->count * context->spent;
    turn.random.state = random_next(&turn.random);
    for (size_t f = 0; f < contexts->varied_count; f++)
        turn.costly |= (uint64_t)set_has(request->costly, contexts->varied[f]) << f;
    note_running(request, contexts, context, &turn);
    return turn;
}

static struct batch in_whole(const struct dataset *data, const struct contexts *contexts, const struct context *context,
                             struct batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        uint16_t *levels = arena_copy(data->arena, context->levels, data->factor_count * sizeof *levels);
        for (size_t f = 0; f < contexts->varied_count; f++)
            levels[contexts->varied[f]] = batch.cells[i][f];
        batch.cells[i] = levels;
    }
    for (size_t f = data->factor_count; batch.progress && f-- > 0;)
        if (data->factors[f].context)
            batch.progress = arena_printf(data->arena, "%s=%s: %s", data->factors[f].name,
                                          data->factors[f].levels[context->levels[f]], batch.progress);
    return batch;
}

bool choice_next(const struct choice_request *request, struct choice_memory *memory, struct batch *batch,
                 struct error *err)
{
    struct contexts contexts = list_contexts(request->data);
    if (!memory->contexts)
        *memory = (struct choice_memory){memory_new(contexts.count, sizeof *memory->contexts), contexts.count};
    for (size_t i = 0; i < contexts.count; i++)
        count_spent(request, &contexts.items[i]);
    if (contexts.count > 1)
        qsort(contexts.items, contexts.count, sizeof *contexts.items, by_spent);
    *batch = (struct batch){0};
    for (const struct context *context = contexts.items; !batch->count && context < contexts.items + contexts.count;
         context++) {
        struct turn turn = turn_of(request, &contexts, context);
        turn.memory = &memory->contexts[context->index];
        if (turn.spent >= turn.budget)
            continue;
        if (request->goal == CHOICE_SEARCH)
            search_choose(&turn);
        else if (!adaptive_choose(&turn, err))
            return false;
        *batch = in_whole(request->data, &contexts, context, turn.batch);
    }
    return true;
}

void choice_release(struct choice_memory *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        arena_release(&memory->contexts[i].arena);
    free(memory->contexts);
    *memory = (struct choice_memory){0};
}
