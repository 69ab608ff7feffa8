/* Seeded experiments whose truth is known, and the noise that they have. */
#ifndef BENCH_SIMULATION_H
#define BENCH_SIMULATION_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "experiments/analysis/planning.h"
#include "experiments/dataset/origin.h"

static const double DRIFT = 0.05;

/* On the log scale. Normal noise comes with a drift between rounds; recorded noise is replayed in its own order. */
struct noise {
    struct random *random;
    double size;            /* a standard deviation */
    const double *recorded; /* with a mean of 0 and a standard deviation of 1; or NULL */
    size_t recorded_count;
};

struct truth {
    const char *shape; /* a digit for each factor: its number of levels */
    double (*value)(const uint16_t *levels, double parameter);
    double parameter;
    size_t rounds;
    double failing[2]; /* the chance that a trial fails, without and with the first change */
    bool noisy_cell;   /* the last cell has five times the noise */
};

struct experiment {
    const struct truth *truth;
    const struct noise *noise;
    struct dataset *data;
    size_t *order; /* of the cells in the latest round */
    size_t rounds, next_recorded;
    double drift; /* between rounds, with normal noise */
};

static inline void require(bool ok, const struct error *err)
{
    if (!ok) {
        fprintf(stderr, "%s\n", err->message);
        exit(1);
    }
}

/* Reads a CSV file with a `value` column, in time order. Returns its standard deviation in `size`. */
static inline struct noise noise_read(const char *path, struct random *random, struct arena *arena)
{
    struct origin *origin;
    struct dataset *data;
    struct error err;
    require(origin_open(&(struct origin_request){.source = path, .metric = "value"}, arena, &origin, &err), &err);
    require(origin_dataset(origin, NULL, &data, &err), &err);
    double *values = ARENA_NEW(arena, double, data->row_count), count = (double)data->row_count, mean = 0, squares = 0;
    for (size_t r = 0; r < data->row_count; r++)
        mean += (values[r] = log(data->metrics->values[r])) / count;
    for (size_t r = 0; r < data->row_count; r++)
        squares += (values[r] - mean) * (values[r] - mean);
    double size = sqrt(squares / count);
    for (size_t r = 0; r < data->row_count; r++)
        values[r] = (values[r] - mean) / size;
    origin_close(origin);
    return (struct noise){random, size, values, data->row_count};
}

/* Box and Muller's transform. */
static inline double normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* Every cell once in each round, shuffled, until there are ROUNDS. */
static inline void experiment_run(struct experiment *experiment, size_t rounds)
{
    const struct truth *truth = experiment->truth;
    const struct noise *noise = experiment->noise;
    struct dataset *data = experiment->data;
    for (; experiment->rounds < rounds; experiment->rounds++) {
        double drift = noise->recorded ? 0 : experiment->drift * normal(noise->random);
        random_shuffle(noise->random, experiment->order, data->cell_count);
        for (size_t i = 0; i < data->cell_count; i++) {
            size_t cell = experiment->order[i];
            const uint16_t *levels = data->cells[cell].levels;
            double miss = noise->recorded ? noise->recorded[experiment->next_recorded++ % noise->recorded_count]
                                          : normal(noise->random);
            miss *= noise->size * (truth->noisy_cell && cell + 1 == data->cell_count ? 5 : 1);
            double value = 1000 * truth->value(levels, truth->parameter) * exp(drift + miss);
            if (random_unit(noise->random) < truth->failing[levels[0] > 0])
                value = NAN;
            dataset_add_row(
                data,
                (struct dataset_row){.cell = (uint32_t)cell, .round = (uint32_t)experiment->rounds + 1, .boot = 1},
                &value);
        }
    }
}

/* Cell N has the levels that spell N, with the first factor as the lowest digit. */
static inline struct experiment experiment_of(const struct truth *truth, const struct noise *noise, struct arena *arena)
{
    static const char *names[] = {"a", "b", "c", "d", "e", "f"}, *levels[] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    struct dataset *data = dataset_new(arena, "simulation");
    size_t cell_count = 1;
    for (size_t f = 0; truth->shape[f]; f++) {
        size_t level_count = (size_t)(truth->shape[f] - '0');
        *ARENA_PUSH(arena, data->factors, data->factor_count) =
            (struct factor){.name = names[f], .levels = levels, .level_count = level_count};
        cell_count *= level_count;
    }
    *ARENA_PUSH(arena, data->metrics, data->metric_count) = dataset_metric_of("rps", metric_kind_of("rps"));
    struct experiment experiment = {truth, noise, data, .order = ARENA_NEW(arena, size_t, cell_count), .drift = DRIFT};
    for (size_t cell = 0; cell < cell_count; cell++) {
        uint16_t own[COUNT_OF(names)];
        for (size_t f = 0, rest = cell; f < data->factor_count; rest /= data->factors[f++].level_count)
            own[f] = (uint16_t)(rest % data->factors[f].level_count);
        experiment.order[cell] = dataset_add_cell(data, own);
    }
    if (noise->recorded)
        experiment.next_recorded = random_below(noise->random, noise->recorded_count);
    experiment_run(&experiment, truth->rounds);
    return experiment;
}

static inline const struct analysis *experiment_analyse(const struct experiment *experiment)
{
    struct analyses analyses;
    struct error err;
    require(analyses_run(experiment->data, &analyses, &err), &err);
    return analyses.parts;
}

#endif
