/* Levels that no cell has together, where neither a design nor chance explains that. */
#include "experiments/analysis/constraints.h"

#include <math.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/rules.h"

enum {
    MAX_LEVELS = 16,          /* a factor with more is a number, whose values are not expected to meet */
    MAX_FOR_TRIPLES = 200,    /* levels of all factors together */
    MAX_EXCLUSIONS = 1 << 10, /* more are a sign of a design */
};
static const double BY_CHANCE = 0.01;

/* A level, and the cells that have it. */
struct column {
    struct dataset_term term;
    uint64_t *cells;
    size_t count;
};

struct meetings {
    struct dataset *data;
    struct arena scratch;
    struct column *columns;
    size_t column_count, words;
    size_t *together; /* [i * column_count + j]: how many cells have both */
};

static size_t together(const struct meetings *self, size_t i, size_t j)
{
    return self->together[i * self->column_count + j];
}

static bool are_of_one_factor(const struct meetings *self, size_t i, size_t j)
{
    return self->columns[i].term.factor == self->columns[j].term.factor;
}

static bool never_meet(const struct meetings *self, size_t i, size_t j)
{
    return !are_of_one_factor(self, i, j) && together(self, i, j) == 0;
}

static bool is_change(const struct meetings *self, size_t column)
{
    struct dataset_term term = self->columns[column].term;
    return term.level != self->data->factors[term.factor].baseline;
}

static void add_column(struct meetings *self, struct dataset_term term)
{
    const struct dataset *data = self->data;
    struct column column = {term, ARENA_NEW(&self->scratch, uint64_t, self->words), 0};
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        uint64_t has = data->cells[cell].levels[term.factor] == term.level;
        column.cells[cell / 64] |= has << cell % 64;
        column.count += has;
    }
    if (column.count && column.count < data->cell_count)
        *ARENA_PUSH(&self->scratch, self->columns, self->column_count) = column;
}

static void count_meetings(struct meetings *self)
{
    const struct dataset *data = self->data;
    for (size_t f = 0; f < data->factor_count; f++)
        for (size_t level = 0; data->factors[f].level_count <= MAX_LEVELS && level < data->factors[f].level_count;
             level++)
            add_column(self, (struct dataset_term){f, level});
    size_t count = self->column_count;
    self->together = ARENA_NEW(&self->scratch, size_t, count * count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            size_t both = 0;
            for (size_t w = 0; w < self->words; w++)
                both += set_size(self->columns[i].cells[w] & self->columns[j].cells[w]);
            self->together[i * count + j] = self->together[j * count + i] = both;
        }
    }
}

static void exclude(struct meetings *self, const size_t *columns, size_t count)
{
    struct dataset *data = self->data;
    struct dataset_term *terms = ARENA_NEW(data->arena, struct dataset_term, count);
    for (size_t i = 0; i < count; i++)
        terms[i] = self->columns[columns[i]].term;
    *ARENA_PUSH(data->arena, data->exclusions, data->exclusion_count) = (struct dataset_exclusion){terms, count};
}

/* The logarithm of the chance that two levels, which A and B of TOTAL cells have, never meet. */
static double log_chance_apart(size_t total, size_t a, size_t b)
{
    return distribution_log_ways((double)(total - a), (double)b) - distribution_log_ways((double)total, (double)b);
}

/* Excludes the pairs that never meet, if the logarithm of the chance of that is below LIMIT. */
static void exclude_pairs(struct meetings *self, double limit)
{
    for (size_t i = 0; i < self->column_count; i++)
        for (size_t j = i + 1; j < self->column_count; j++)
            if (never_meet(self, i, j) &&
                log_chance_apart(self->data->cell_count, self->columns[i].count, self->columns[j].count) < limit)
                exclude(self, (size_t[]){i, j}, 2);
}

static bool is_unlikely_triple(const struct meetings *self, const size_t *three, double limit)
{
    for (size_t turn = 0; turn < 3; turn++) {
        size_t within = three[turn], a = three[(turn + 1) % 3], b = three[(turn + 2) % 3];
        if (!together(self, within, a) || !(log_chance_apart(self->columns[within].count, together(self, within, a),
                                                             together(self, within, b)) < limit))
            return false;
    }
    return true;
}

static bool three_meet(const struct meetings *self, const size_t *three)
{
    const struct column *columns = self->columns;
    for (size_t w = 0; w < self->words; w++)
        if (columns[three[0]].cells[w] & columns[three[1]].cells[w] & columns[three[2]].cells[w])
            return true;
    return false;
}

static void exclude_triples(struct meetings *self, double limit)
{
    for (size_t i = 0; i < self->column_count; i++)
        for (size_t j = i + 1; j < self->column_count; j++)
            for (size_t k = j + 1; together(self, i, j) && k < self->column_count; k++)
                if (!three_meet(self, (size_t[]){i, j, k}) && is_unlikely_triple(self, (size_t[]){i, j, k}, limit))
                    exclude(self, (size_t[]){i, j, k}, 3);
}

/* Switches of which exactly one is on in every cell cannot all be off. */
static void exclude_no_alternative(struct meetings *self)
{
    const struct dataset *data = self->data;
    uint64_t taken = 0;
    for (size_t first = 0; first < self->column_count; first++) {
        size_t on[DATASET_MAX_FACTORS], off[DATASET_MAX_FACTORS], count = 0, cells = 0;
        uint64_t members = 0;
        for (size_t next = first; next < self->column_count; next++) {
            struct dataset_term term = self->columns[next].term;
            bool joins = data->factors[term.factor].level_count == 2 && is_change(self, next) &&
                         !set_has(taken, term.factor) && (count || next == first);
            for (size_t i = 0; joins && i < count; i++)
                joins = never_meet(self, on[i], next);
            if (!joins)
                continue;
            off[count] = term.level ? next - 1 : next + 1;
            on[count++] = next;
            members |= set_of(term.factor);
            cells += self->columns[next].count;
        }
        if (count > 2 && cells == data->cell_count) {
            exclude(self, off, count);
            taken |= members;
        }
    }
}

static void forget(struct dataset *data)
{
    data->exclusions = NULL;
    data->exclusion_count = 0;
}

/* A small file shows its constraints by lacking nothing else. A ladder and one change at a time do that too, but they
 * leave no factor free. */
static bool is_grid_less_constraints(struct meetings *self)
{
    struct dataset *data = self->data;
    exclude_pairs(self, INFINITY);
    uint64_t bound = 0;
    bool alternatives = true;
    for (const struct dataset_exclusion *pair = data->exclusions;
         pair && pair < data->exclusions + data->exclusion_count; pair++) {
        for (size_t i = 0; i < 2; i++) {
            bound |= set_of(pair->terms[i].factor);
            alternatives &= pair->terms[i].level != data->factors[pair->terms[i].factor].baseline;
        }
    }
    double grid = dataset_combinations(data), columns = (double)self->column_count;
    double log_chance = (double)data->exclusion_count * log(columns * columns / 2) -
                        distribution_log_ways(grid, (double)data->cell_count);
    bool any_free = false;
    for (size_t i = 0; i < self->column_count; i++)
        any_free |= !set_has(bound, self->columns[i].term.factor);
    exclude_no_alternative(self);
    return bound && any_free && (alternatives || log_chance < log(5 * BY_CHANCE)) && dataset_is_full(data);
}

/* A fraction has every two levels together exactly as often as their shares make likely. */
static bool is_fraction(const struct meetings *self)
{
    for (size_t i = 0; i < self->column_count; i++)
        for (size_t j = 0; j < i; j++)
            if (!are_of_one_factor(self, i, j) &&
                together(self, i, j) * self->data->cell_count != self->columns[i].count * self->columns[j].count)
                return false;
    return true;
}

/* Along ladders the changes come on together, so their number varies far more than if each came on by itself. */
static bool is_made_of_ladders(const struct meetings *self)
{
    double cells = (double)self->data->cell_count, apart = 0, shared = 0, changes = 0;
    for (size_t i = 0; i < self->column_count; i++) {
        double share = (double)self->columns[i].count / cells;
        if (!is_change(self, i))
            continue;
        changes++;
        apart += share * (1 - share);
        for (size_t j = 0; j < i; j++)
            if (is_change(self, j))
                *(are_of_one_factor(self, i, j) ? &apart : &shared) +=
                    2 * ((double)together(self, i, j) - share * (double)self->columns[j].count) / cells;
    }
    return cells <= 2 * (changes + 1) || shared > apart;
}

static void find_unlikely_gaps(struct meetings *self)
{
    if (is_fraction(self) || is_made_of_ladders(self))
        return;
    double columns = (double)self->column_count;
    exclude_pairs(self, log(BY_CHANCE / (columns * columns / 2)));
    if (self->column_count <= MAX_FOR_TRIPLES)
        exclude_triples(self, log(BY_CHANCE / (columns * columns * columns / 6)));
    if (self->data->exclusion_count)
        exclude_no_alternative(self);
}

bool constraints_find(struct dataset *data)
{
    if ((double)data->cell_count == dataset_combinations(data))
        return false;
    struct meetings self = {.data = data, .words = (data->cell_count + 63) / 64};
    count_meetings(&self);
    if (!is_grid_less_constraints(&self)) {
        forget(data);
        find_unlikely_gaps(&self);
    }
    if (data->exclusion_count > MAX_EXCLUSIONS)
        forget(data);
    arena_release(&self.scratch);
    return data->exclusion_count > 0;
}
