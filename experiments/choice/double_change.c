/* Where each single change makes the best cell worse, the model supposes that two at once do so too, and never looks.
 * Real systems have optima that only two changes together reach. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/numeric.h"
#include "experiments/choice/turn.h"

enum {
    MAX_MOVES = 12
};
static const double HOPE = 3; /* standard deviations that a cell is given the benefit of */

/* One change from the best cell, which costs more than the margin. */
struct move {
    size_t factor;
    uint16_t level;
    double loss;
};

struct neighbours {
    struct turn *turn;
    const struct objective *objective;
    const uint16_t *best;
    double merit;
    struct move *moves;
    size_t move_count;
};

static bool offer(struct neighbours *self, struct move move)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    memcpy(levels, self->best, self->turn->data->factor_count * sizeof *levels);
    levels[move.factor] = move.level;
    move.loss = self->merit - model_cell_value(self->objective->merit, levels);
    if (move.loss > self->objective->margin)
        *ARENA_PUSH(self->turn->arena, self->moves, self->move_count) = move;
    return move.loss > self->objective->margin;
}

/* Of numbers, the nearest on each side. */
static void list_moves(struct neighbours *self, size_t f)
{
    const struct factor *factor = &self->turn->data->factors[f];
    struct level_order order = numeric_order(self->turn->arena, factor);
    for (size_t level = 0; !order.rising && level < factor->level_count; level++)
        offer(self, (struct move){f, .level = (uint16_t)level});
    for (int side = -1; order.rising && side <= 1; side += 2)
        for (int rank = order.ranks[self->best[f]] + side; rank >= 0 && rank < (int)factor->level_count; rank += side)
            if (offer(self, (struct move){f, .level = order.rising[rank]}))
                break;
}

static int by_loss(const void *left, const void *right)
{
    const struct move *a = left, *b = right;
    return (a->loss > b->loss) - (a->loss < b->loss);
}

void search_add_double_change(struct turn *turn, const struct objective *objective, const uint16_t *best)
{
    const struct dataset *data = turn->data;
    struct neighbours self = {turn, objective, best, .merit = model_cell_value(objective->merit, best)};
    for (size_t f = 0; f < data->factor_count; f++)
        if (!(turn->costly >> f & 1))
            list_moves(&self, f);
    if (self.move_count < 2)
        return;
    qsort(self.moves, self.move_count, sizeof *self.moves, by_loss);
    const struct move *end = self.moves + (self.move_count < MAX_MOVES ? self.move_count : MAX_MOVES);
    const uint16_t **cells = NULL;
    size_t count = 0;
    for (const struct move *a = self.moves; a < end; a++) {
        for (const struct move *b = a + 1; b < end; b++) {
            uint16_t *levels = arena_copy(turn->arena, best, data->factor_count * sizeof *best);
            levels[a->factor] = a->level;
            levels[b->factor] = b->level;
            const struct dataset_term both[] = {{a->factor, a->level}, {b->factor, b->level}};
            if (a->factor != b->factor && allowed_has(&turn->allowed, levels) && !turn_trials_of(turn, levels) &&
                !objective_tried(objective, best, both, 2, objective->knee / 2, SIZE_MAX))
                *ARENA_PUSH(turn->arena, cells, count) = levels;
        }
    }
    struct prospects all = count ? objective_rate(turn->arena, objective, cells, count) : (struct prospects){0};
    const uint16_t *chosen = NULL;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double hope = all.merits[i] + HOPE * sqrt(all.variances[i]);
        if (all.chances[i] > 0.5 && hope > most) {
            most = hope;
            chosen = cells[i];
        }
    }
    if (chosen)
        turn_add(turn, chosen);
}
