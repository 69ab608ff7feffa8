#include "experiments/analysis/movement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/counter_names.h"
#include "base/text.h"
#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

static const double FEWEST_EVENTS = 20; /* in a trial; rarer ones can repeat exactly by chance */
static const double LEAST_SIZE = 0.02;

/* Two rows of one round. */
struct match {
    uint32_t round;
    size_t before, after;
};

struct matches {
    struct match *items; /* by round */
    size_t count;
};

static int by_round(const void *left, const void *right, void *rows)
{
    uint32_t a = ((const struct dataset_row *)rows)[*(const size_t *)left].round;
    uint32_t b = ((const struct dataset_row *)rows)[*(const size_t *)right].round;
    return (a > b) - (a < b);
}

static struct matches match_rows(const struct dataset *data, const size_t *befores)
{
    size_t *order = memory_new(data->row_count, sizeof *order), count = 0;
    for (size_t r = 0; r < data->row_count; r++)
        if (dataset_row_worked(data, r))
            order[count++] = r;
    qsort_r(order, count, sizeof *order, by_round, data->rows);
    struct matches matches = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint32_t round = data->rows[order[start]].round;
        while (end < count && data->rows[order[end]].round == round)
            end++;
        for (size_t after = start; after < end; after++) {
            size_t wanted = befores[data->rows[order[after]].cell];
            for (size_t before = start; wanted != DATASET_NONE && before < end; before++)
                if (data->rows[order[before]].cell == wanted)
                    *ARENA_PUSH(data->arena, matches.items, matches.count) =
                        (struct match){round, order[before], order[after]};
        }
    }
    free(order);
    return matches;
}

static struct movement measure(const struct dataset_metric *metric, struct matches matches)
{
    struct movement movement = {metric, text_ends(metric->name, "_pct"), .difference = number_unknown()};
    double *differences = memory_new(matches.count, sizeof *differences);
    size_t rounds = 0;
    for (size_t start = 0, end = 0; start < matches.count; start = end) {
        double before = 0, after = 0, count = 0;
        for (; end < matches.count && matches.items[end].round == matches.items[start].round; end++) {
            double a = metric->values[matches.items[end].before], b = metric->values[matches.items[end].after];
            if (!isfinite(a) || !isfinite(b))
                continue;
            before += a;
            after += b;
            count++;
        }
        if (count == 0)
            continue;
        movement.before += before / count;
        movement.after += after / count;
        differences[rounds++] = (after - before) / count;
    }
    movement.before /= (double)rounds;
    movement.after /= (double)rounds;
    movement.difference.tier = TIER_MEASURED;
    movement.difference.est = movement.after - movement.before;
    if (rounds > 1) {
        movement.difference.df = (double)rounds - 1;
        movement.difference.se = sqrt(sample_squares(differences, rounds) / (double)(rounds * (rounds - 1)));
    }
    movement.size = fabs(movement.difference.est) /
                    fmax(movement.share ? 100 : 0, fmax(fabs(movement.before), fabs(movement.after)));
    free(differences);
    return movement;
}

static bool is_worth_testing(const struct dataset *data, const struct dataset_metric *metric, struct matches matches)
{
    const char *name = metric->name;
    enum counter_form form = counter_form_of(name, NULL);
    if (text_equal(name, METRIC_WINDOW) || text_equal(name, METRIC_ENOUGH) ||
        (form == COUNTER_TOTAL &&
         dataset_find_metric(data, arena_printf(data->arena, "%s" COUNTER_PER_REQUEST, name)) != DATASET_NONE))
        return false;
    if (form == COUNTER_EACH)
        name = arena_copy(data->arena, name, strlen(name) - strlen(COUNTER_PER_REQUEST));
    size_t total = form == COUNTER_EACH || form == COUNTER_TOTAL ? dataset_find_metric(data, name) : DATASET_NONE;
    if (total == DATASET_NONE)
        return true;
    struct movement events = measure(&data->metrics[total], matches);
    return fmax(events.before, events.after) >= FEWEST_EVENTS;
}

static int clearest_first(const void *left, const void *right)
{
    const struct movement *a = left, *b = right;
    if (a->sure != b->sure)
        return b->sure - a->sure;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->metric > b->metric) - (a->metric < b->metric);
}

struct movements movements_find(const struct dataset *data, const size_t *befores)
{
    struct matches matches = match_rows(data, befores);
    struct movements all = {0};
    for (size_t i = 0; i < matches.count; i++)
        all.rounds += !i || matches.items[i].round != matches.items[i - 1].round;
    for (const struct dataset_metric *metric = data->metrics; metric < data->metrics + data->metric_count; metric++) {
        struct movement movement = measure(metric, matches);
        if (isfinite(movement.size) && is_worth_testing(data, metric, matches))
            *ARENA_PUSH(data->arena, all.items, all.count) = movement;
    }
    for (size_t i = 0; i < all.count; i++) {
        struct movement *each = &all.items[i];
        struct number *difference = &each->difference;
        if (!isnan(difference->se))
            number_infer(difference, data->settings.alpha / (double)all.count, 0);
        number_add_percentages(difference, true, each->before != 0 ? fabs(each->before) : NAN);
        each->sure = (difference->lo > 0 || difference->hi < 0) && each->size >= LEAST_SIZE;
        all.sure_count += each->sure;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, clearest_first);
    return all;
}
