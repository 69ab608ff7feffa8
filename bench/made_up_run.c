/* made_up_run FILE.db FACTORS ROUNDS full|bare: stores a full factorial run of random numbers, for the scripts here.
 * A full trial is as heavy as a real one: 14 metrics, every setting read back twice, and a latency histogram. A bare
 * one has two metrics. */
#include <math.h>
#include <stdio.h>

#include "base/artefact.h"
#include "base/cell_name.h"
#include "base/histogram.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "store/store.h"

static const char *levels[] = {"off", "on"};
static const char *const metrics[] = {"rps",
                                      "p99_us",
                                      "min_us",
                                      "mean_us",
                                      "p50_us",
                                      "p75_us",
                                      "p90_us",
                                      "p999_us",
                                      "p9999_us",
                                      "max_us",
                                      "server_cpu_pct",
                                      "client_cpu_pct",
                                      "server_cpu_per_request_us",
                                      "server_peak_memory_bytes"};

static void add_details(struct store_trial *trial, const struct store_run *run, struct arena *arena,
                        struct random *random)
{
    for (size_t i = 0; i < 2 * run->factor_count; i++) {
        const char *level = levels[trial->cell.levels[i / 2]];
        *ARENA_PUSH(arena, trial->evidence, trial->evidence_count) = (struct store_evidence){
            "server", i % 2 ? "after" : "before", run->factors[i / 2].name, level, level, "applied"};
    }
    struct histogram histogram = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < 500; i++)
        histogram_add(&histogram, (uint64_t)(5e4 * exp(4 * random_unit(random))), 1000);
    histogram_write(&histogram, &text);
    size_t length = text.length;
    const char *bytes = buffer_finish(&text, arena);
    *ARENA_PUSH(arena, trial->artefacts, trial->artefact_count) =
        (struct store_artefact){ARTEFACT_HISTOGRAM, bytes, length};
}

static bool add_trial(struct store *store, const struct store_run *run, size_t index, bool full, struct random *random,
                      struct error *err)
{
    struct arena arena = {0};
    struct buffer name = {0};
    uint16_t *cell = ARENA_NEW(&arena, uint16_t, run->factor_count);
    double gain = (index & 3) == 3 ? 0.1 : 0;
    for (size_t f = 0; f < run->factor_count; f++) {
        cell[f] = index >> f & 1;
        gain += 0.02 * (double)(f + 1) * cell[f];
        cell_name_add(&name, run->factors[f].name, levels[cell[f]]);
    }
    struct store_trial trial = {.round = (index >> run->factor_count) + 1,
                                .cell = {buffer_finish(&name, &arena), cell, run->factor_count},
                                .started_s = 1.7e9 + (double)index};
    for (size_t m = 0; m < (full ? COUNT_OF(metrics) : 2); m++)
        *ARENA_PUSH(&arena, trial.metrics, trial.metric_count) =
            (struct store_metric){metrics[m], 1e5 * exp((m ? -gain : gain) + 0.04 * random_unit(random)), false};
    if (full)
        add_details(&trial, run, &arena, random);
    bool ok = store_add_trial(store, run->id, &trial, err);
    arena_release(&arena);
    return ok;
}

int main(int argc, char **argv)
{
    int64_t factors, rounds;
    if (argc != 5 || !units_parse_integer(argv[2], &factors) || !units_parse_integer(argv[3], &rounds) || factors < 1 ||
        factors > 16) {
        fputs("usage: made_up_run FILE.db FACTORS ROUNDS full|bare\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct store_run run = {.identity = "made-up",
                            .name = "made-up",
                            .command = "made_up_run",
                            .rounds = (size_t)rounds,
                            .metric = "rps",
                            .scale = "log",
                            .margin = 0.05,
                            .alpha = 0.05};
    for (int64_t f = 1; f <= factors; f++)
        *ARENA_PUSH(&arena, run.factors, run.factor_count) =
            (struct factor){.name = arena_printf(&arena, "change-%d", (int)f),
                            .cost = 1,
                            .levels = levels,
                            .level_count = 2,
                            .target = 1};

    struct store *store = NULL;
    struct error err;
    struct random random = {1};
    bool ok = store_open(argv[1], STORE_WRITE, &store, &err) && store_begin(store, &err) &&
              store_add_run(store, &run, NULL, &err);
    for (size_t i = 0; ok && i < run.rounds << run.factor_count; i++)
        ok = add_trial(store, &run, i, text_equal(argv[4], "full"), &random, &err);
    ok = ok && store_finish_run(store, run.id, run.rounds, &err) && store_commit(store, &err);
    if (!ok)
        fprintf(stderr, "made_up_run: %s\n", err.message);
    store_close(store);
    arena_release(&arena);
    return !ok;
}
