/* Gauss and Newton's method. A cell has few of the terms, so the normal equations are summed here: GSL's fitting wants
 * the whole Jacobian, which for 65,536 cells takes seconds. */
#include "experiments/analysis/account_fit.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/sample.h"

enum {
    MAX_STEPS = 40,
    MAX_HALVINGS = 12,
    LONGEST_ROW = 2 + DATASET_MAX_FACTORS + RULE_MAX_EXCEPTIONS,
};

/* A cell's fitted value, and its slope in each of the terms that it has. */
struct cell_row {
    double value;
    size_t count, terms[LONGEST_ROW];
    double slopes[LONGEST_ROW];
    bool capped;
};

static size_t cap_term(const struct rule_cells *cells)
{
    return 1 + cells->change_count;
}

static size_t term_count(const struct rule_cells *cells)
{
    return cap_term(cells) + 1 + RULE_MAX_EXCEPTIONS;
}

static void add_term(struct cell_row *row, size_t term, double slope)
{
    row->terms[row->count] = term;
    row->slopes[row->count++] = slope;
}

static bool has_exception(const struct rule_cells *cells, size_t cell, struct rule_exception pair)
{
    size_t held = 0;
    for (size_t i = cells->starts[cell]; i < cells->starts[cell + 1]; i++)
        held += cells->changes[i] == pair.a || cells->changes[i] == pair.b;
    return held == 2;
}

/* Its terms come in rising order. */
static void find_row(const struct rule_cells *cells, const struct rule_fit *fit, size_t cell, struct cell_row *row)
{
    const double *terms = fit->terms;
    size_t cap = cap_term(cells), own[RULE_MAX_EXCEPTIONS], own_count = 0;
    double sum = terms[0];
    for (size_t i = cells->starts[cell]; i < cells->starts[cell + 1]; i++)
        sum += terms[1 + cells->changes[i]];
    for (size_t e = 0; e < fit->exception_count; e++) {
        if (!has_exception(cells, cell, fit->exceptions[e]))
            continue;
        own[own_count++] = e;
        sum += fit->exceptions[e].outside ? 0 : terms[cap + 1 + e];
    }

    double power = fit->form == FORM_VALUES_ADD ? 1 : fit->form == FORM_INVERSES_ADD ? -1 : 0;
    double slope = power != 0 ? power / sum : 1;
    row->capped = fit->form == FORM_CAPPED && cells->sign * sum > cells->sign * terms[cap];
    row->value = row->capped ? terms[cap] : power != 0 ? power * log(sum) : sum;
    row->count = 0;
    add_term(row, row->capped ? cap : 0, slope);
    for (size_t i = cells->starts[cell]; !row->capped && i < cells->starts[cell + 1]; i++)
        add_term(row, 1 + (size_t)cells->changes[i], slope);
    for (size_t i = 0; i < own_count; i++) {
        bool outside = fit->exceptions[own[i]].outside;
        add_term(row, cap + 1 + own[i], outside ? 1 : row->capped ? 0 : slope);
        row->value += outside ? terms[cap + 1 + own[i]] : 0;
    }
}

/* A sum below 0 has no logarithm, and then `squares` is NAN. */
static void measure(const struct rule_cells *cells, struct rule_fit *fit)
{
    fit->squares = 0;
    for (size_t cell = 0; cell < cells->count; cell++) {
        struct cell_row row;
        find_row(cells, fit, cell, &row);
        fit->misses[cell] = cells->values[cell] - row.value;
        fit->squares += fit->misses[cell] * fit->misses[cell];
    }
}

size_t rule_fit_count_capped(const struct rule_cells *cells, const struct rule_fit *fit, size_t count)
{
    size_t capped = 0;
    for (size_t cell = 0; cell < count; cell++) {
        struct cell_row row;
        find_row(cells, fit, cell, &row);
        capped += row.capped;
    }
    return capped;
}

/* Only the cells whose values are no better than LIMIT count. A little damping holds still what they leave free. */
static bool find_step(const struct rule_cells *cells, const struct rule_fit *fit, double limit, double *step)
{
    size_t size = term_count(cells);
    double *products = memory_new(size * size, sizeof *products);
    memset(step, 0, size * sizeof *step);
    for (size_t cell = 0; cell < cells->count; cell++) {
        if (cells->sign * cells->values[cell] > limit)
            continue;
        struct cell_row row;
        find_row(cells, fit, cell, &row);
        for (size_t i = 0; i < row.count; i++) {
            step[row.terms[i]] += row.slopes[i] * (cells->values[cell] - row.value);
            for (size_t j = 0; j <= i; j++)
                products[row.terms[i] * size + row.terms[j]] += row.slopes[i] * row.slopes[j];
        }
    }
    for (size_t i = 0; i < size; i++)
        products[i * size + i] += 1e-9 * (1 + products[i * size + i]);
    gsl_set_error_handler_off();
    gsl_matrix_view matrix = gsl_matrix_view_array(products, size, size);
    gsl_vector_view vector = gsl_vector_view_array(step, size);
    bool solved = gsl_linalg_cholesky_decomp1(&matrix.matrix) == GSL_SUCCESS &&
                  gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector) == GSL_SUCCESS;
    free(products);
    return solved;
}

static void move(const struct rule_cells *cells, struct rule_fit *fit, const double *step, double share)
{
    for (size_t i = 0; i < term_count(cells); i++)
        fit->terms[i] += share * step[i];
    measure(cells, fit);
}

static void improve(const struct rule_cells *cells, struct rule_fit *fit)
{
    double *step = ARENA_NEW(cells->arena, double, term_count(cells));
    measure(cells, fit);
    for (size_t steps = 0; steps < MAX_STEPS && find_step(cells, fit, INFINITY, step); steps++) {
        double before = fit->squares, share = 1;
        move(cells, fit, step, share);
        for (size_t halvings = 0; !(fit->squares <= before) && halvings < MAX_HALVINGS; halvings++)
            move(cells, fit, step, -(share /= 2));
        if (!(fit->squares <= before))
            move(cells, fit, step, -share);
        /* What is left to gain is a small part of one cell's share. */
        if (!(before - fit->squares > 0.01 * before / (double)cells->count))
            break;
    }
}

static struct rule_fit flat_fit(const struct rule_cells *cells, enum rule_form form)
{
    struct rule_fit fit = {.form = form,
                           .terms = ARENA_NEW(cells->arena, double, term_count(cells)),
                           .misses = ARENA_NEW(cells->arena, double, cells->count)};
    fit.terms[0] = form == FORM_VALUES_ADD || form == FORM_INVERSES_ADD;
    return fit;
}

/* Starts from the guess that the cells better than LIMIT are those at the cap. */
static struct rule_fit capped_fit(const struct rule_cells *cells, double limit, double cap)
{
    struct rule_fit fit = flat_fit(cells, FORM_LOGARITHMS_ADD);
    double *step = ARENA_NEW(cells->arena, double, term_count(cells));
    if (find_step(cells, &fit, limit, step))
        fit.terms = step;
    fit.form = FORM_CAPPED;
    fit.terms[cap_term(cells)] = cells->sign * cap;
    improve(cells, &fit);
    return fit;
}

struct rule_fit rule_fit_of(const struct rule_cells *cells, enum rule_form form)
{
    struct rule_fit best = flat_fit(cells, form);
    if (form != FORM_CAPPED) {
        improve(cells, &best);
        return best;
    }
    double *merits = ARENA_NEW(cells->arena, double, cells->count);
    for (size_t cell = 0; cell < cells->count; cell++)
        merits[cell] = cells->sign * cells->values[cell];
    sample_sort(merits, cells->count);
    static const double shares_below[] = {0.25, 0.5, 0.75};
    for (size_t i = 0; i < COUNT_OF(shares_below); i++) {
        size_t below = (size_t)(shares_below[i] * (double)cells->count);
        struct rule_fit fit = capped_fit(cells, merits[below], sample_median(merits + below, cells->count - below));
        if (!i || fit.squares < best.squares)
            best = fit;
    }
    return best;
}

static struct rule_fit widen(const struct rule_cells *cells, const struct rule_fit *fit,
                             struct rule_exception exception)
{
    struct rule_fit wider = *fit;
    wider.terms = arena_copy(cells->arena, fit->terms, term_count(cells) * sizeof *fit->terms);
    wider.misses = ARENA_NEW(cells->arena, double, cells->count);
    wider.exceptions[wider.exception_count++] = exception;
    improve(cells, &wider);
    return wider;
}

struct rule_fit rule_fit_except(const struct rule_cells *cells, const struct rule_fit *fit, size_t a, size_t b)
{
    struct rule_fit inside = widen(cells, fit, (struct rule_exception){a, b, false});
    if (fit->form == FORM_LOGARITHMS_ADD)
        return inside;
    struct rule_fit outside = widen(cells, fit, (struct rule_exception){a, b, true});
    return outside.squares < inside.squares ? outside : inside;
}
