/* The CPU time that search and adaptive take to choose a cell among 30 factors, and the most memory that they use.
 *     choice
 * The trials so far are of random cells, which is the slow case. Each design first chooses once, as it has in a run. */
#include <sys/resource.h>
#include <time.h>

#include "bench/chosen.h"

enum {
    SWITCHES = 24,
    NUMBERS = 6,
    BATCHES = 3,
};

static double measure(void *random, const struct dataset *data, const uint16_t *levels)
{
    double value =
        0.02 * normal(random) + 0.15 * levels[1] * levels[3] - 0.05 * pow(levels[data->factor_count - 1] - 2, 2);
    for (size_t f = 0; f < SWITCHES; f += 2)
        value += 0.6 / (double)(f + 6) * levels[f];
    return exp(value);
}

static void time_choices(enum choice_goal goal, size_t trials)
{
    struct arena arena = {0};
    struct random random = {1};
    struct dataset *data = knobs_dataset(&arena, SWITCHES, NUMBERS);
    data->settings.margin = 0.002; /* so that verdicts stay open */
    for (uint32_t round = 1; round <= trials; round++) {
        uint16_t levels[SWITCHES + NUMBERS] = {0};
        for (size_t f = 0; f < data->factor_count; f++)
            levels[f] = (uint16_t)random_below(&random, data->factors[f].level_count);
        chosen_add_trial(data, levels, (struct dataset_row){.round = round}, measure(&random, data, levels));
    }
    struct choice_memory memory = {0};
    struct choice_request request = {goal, .budget = 2 * trials, .seed = 1};
    chosen_run_batch(data, request, &memory, measure, &random);
    double start = (double)clock() / CLOCKS_PER_SEC, cells = 0;
    for (size_t batch = 0; batch < BATCHES; batch++)
        cells += (double)chosen_run_batch(data, request, &memory, measure, &random);
    double seconds = (double)clock() / CLOCKS_PER_SEC - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%-8s at %4zu trials: %6.1f ms for each cell, in batches of %.0f; at most %ld MB so far\n",
           goal == CHOICE_SEARCH ? "search" : "adaptive", trials, 1000 * seconds / cells, cells / BATCHES,
           usage.ru_maxrss / 1024);
    choice_release(&memory);
    arena_release(&arena);
}

int main(void)
{
    time_choices(CHOICE_SEARCH, 200);
    time_choices(CHOICE_ADAPTIVE, 200);
    time_choices(CHOICE_SEARCH, 2000);
    time_choices(CHOICE_ADAPTIVE, 2000);
    return 0;
}
