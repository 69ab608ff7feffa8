/* Whether the store and the CSV reader keep their cost per trial as runs grow: `bench/store FOLDER [write|merge|csv]`.
 * FOLDER, on the disk to be measured, gets up to 1 GB of files, which are removed. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "experiments/dataset/origin.h"
#include "store/merge.h"

enum {
    FACTORS = 4,
    CELLS = 1 << FACTORS,
    SHARDS = 4,
    BLOCK = 1000,
    LOG_BYTES = 2048,
};

static struct arena arena;
static struct error err;

static void require(bool ok)
{
    if (!ok) {
        fprintf(stderr, "store: %s\n", *err.message ? err.message : "a system call failed");
        exit(1);
    }
}

static long peak_kb(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static struct store_cell cell_at(void *unused, size_t index)
{
    (void)unused;
    static uint16_t levels[FACTORS];
    static char name[64];
    for (size_t i = 0; i < FACTORS; i++)
        levels[i] = index >> i & 1;
    snprintf(name, sizeof name, "a=%u,b=%u,c=%u,d=%u", levels[0], levels[1], levels[2], levels[3]);
    return (struct store_cell){name, levels, FACTORS};
}

static struct store *begin_run(const char *path, size_t trials, size_t shard, size_t shards)
{
    static const char *levels[] = {"0", "1"}, *const names[FACTORS] = {"a", "b", "c", "d"};
    struct factor factors[FACTORS];
    for (size_t i = 0; i < FACTORS; i++)
        factors[i] = (struct factor){.name = names[i], .levels = levels, .level_count = 2};
    struct store_run run = {.identity = "bench",
                            .shard = shard,
                            .shards = shards,
                            .factors = factors,
                            .factor_count = FACTORS,
                            .rounds = trials / CELLS};
    struct store *store;
    require(store_open(path, STORE_WRITE, &store, &err) &&
            store_add_run(store, &run, &(struct store_plan){CELLS, cell_at, NULL}, &err));
    return store;
}

static struct store_metric metrics[] = {{"rps", 1234.5, false}, {"p99_us", 250, false}, {"errors", 0, false}};

/* It has one metric and nothing else. */
static struct store_trial trial_at(size_t index)
{
    return (struct store_trial){
        .round = 1 + index / CELLS, .cell = cell_at(NULL, index % CELLS), .metrics = metrics, .metric_count = 1};
}

/* Each trial alternates with its peer, the least that a durable record can cost: an append and an fdatasync. */
static void bench_write(void)
{
    static const char log[LOG_BYTES];
    struct store *store = begin_run("write.db", 10 * BLOCK, 0, 0);
    int peer = open("peer", O_WRONLY | O_CREAT | O_APPEND, 0644);
    double ours_s = 0, peer_s = 0;
    for (size_t done = 1; done <= 10 * BLOCK; done++) {
        struct store_trial trial = trial_at(done - 1);
        trial.artefacts = &(struct store_artefact){"load.log", log, sizeof log};
        trial.evidence =
            &(struct store_evidence){"server", "before", "sysctl.net.core.somaxconn", "4096", "4096", "applied"};
        trial.artefact_count = trial.evidence_count = 1;
        trial.metric_count = COUNT_OF(metrics);
        double start = clock_now_s();
        require(store_add_trial(store, 1, &trial, &err));
        double between = clock_now_s();
        require(write(peer, log, sizeof log) == sizeof log && fdatasync(peer) == 0);
        ours_s += between - start;
        peer_s += clock_now_s() - between;
        if (done == BLOCK || done == 10 * BLOCK)
            printf(
                "write: the 1,000 trials up to %5zu: %.3f ms each, %.2f times an append with fdatasync; peak %ld kB\n",
                done, 1e3 * ours_s / BLOCK, ours_s / peer_s, peak_kb());
        if (done % BLOCK == 0)
            ours_s = peer_s = 0;
    }
    close(peer);
    store_close(store);
}

static double time_merge(size_t trials)
{
    const char *paths[SHARDS];
    for (size_t shard = 0; shard < SHARDS; shard++) {
        paths[shard] = arena_printf(&arena, "%zu-%zu.db", trials, shard);
        struct store *store = begin_run(paths[shard], trials, shard + 1, SHARDS);
        require(store_begin(store, &err));
        for (size_t i = 0; i < trials; i++) {
            if (i / CELLS % SHARDS != shard)
                continue;
            struct store_trial trial = trial_at(i);
            require(store_add_trial(store, 1, &trial, &err));
        }
        require(store_commit(store, &err));
        store_close(store);
    }
    struct merge_result result;
    double start = clock_now_s();
    require(store_merge(arena_printf(&arena, "%zu.db", trials), paths, SHARDS, &arena, &result, &err));
    require(result.finished && result.totals.trials == trials);
    return clock_now_s() - start;
}

static double time_csv(size_t trials)
{
    FILE *file = fopen("trials.csv", "w");
    require(file);
    fputs("round,a,b,c,d,rps\n", file);
    for (size_t i = 0; i < trials; i++) {
        const uint16_t *on = cell_at(NULL, i % CELLS).levels;
        fprintf(file, "%zu,%u,%u,%u,%u,%zu.25\n", 1 + i / CELLS, on[0], on[1], on[2], on[3], 100000 + i * 7919 % 9973);
    }
    require(fclose(file) == 0);
    struct origin *origin;
    struct dataset *data;
    double start = clock_now_s();
    require(origin_open(&(struct origin_request){.source = "trials.csv"}, &arena, &origin, &err) &&
            origin_dataset(origin, NULL, &data, &err) && data->row_count == trials);
    origin_close(origin);
    return clock_now_s() - start;
}

static void compare_sizes(const char *name, double (*time_of)(size_t trials))
{
    double small = time_of(100000), large = time_of(1000000);
    printf("%s: 100,000 trials in %.2f s, 1,000,000 in %.2f s: %.1f times as long; peak %ld kB\n", name, small, large,
           large / small, peak_kb());
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: store FOLDER [write|merge|csv]\n", stderr);
        return 2;
    }
    char *folder = arena_printf(&arena, "%s/perfexp-bench-XXXXXX", argv[1]);
    require(mkdtemp(folder) && chdir(folder) == 0);
    if (!argv[2] || text_equal(argv[2], "write"))
        bench_write();
    if (!argv[2] || text_equal(argv[2], "merge"))
        compare_sizes("merge", time_merge);
    if (!argv[2] || text_equal(argv[2], "csv"))
        compare_sizes("csv", time_csv);
    require(chdir("..") == 0);
    file_remove_tree(basename(folder));
    arena_release(&arena);
    return 0;
}
