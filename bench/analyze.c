/* The time and memory of `perfexp analyze`, from a CSV file to its text, as the cells grow. Sizes take turns, and each
 * reports its median. Exits 1 unless 65,536 cells take at most 10 s and 500 MB, and at most 40 times as long as 4,096.
 *
 *     build/bench/analyze build/perfexp
 */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "experiments/analysis/sample.h"

enum {
    ROUNDS = 3,
    REPEATS = 3
};

struct workload {
    size_t factors;
    bool failures; /* one trial in a hundred fails, and one cell always does, so that most numbers are predicted */
    FILE *file;
    double seconds[REPEATS], megabytes;
};

static void write_trial(const struct workload *workload, size_t round, size_t cell, struct random *random)
{
    double value = 1000 * (1 + 0.04 * random_unit(random)) * ((cell & 3) == 3 ? 1.12 : 1);
    fprintf(workload->file, "%zu,", round);
    for (size_t f = 0; f < workload->factors; f++) {
        fputs(cell >> f & 1 ? "on," : "off,", workload->file);
        value *= cell >> f & 1 ? 1 + 0.02 * (double)f : 1;
    }
    if (!workload->failures || (cell != 5 && random_below(random, 100)))
        fprintf(workload->file, "%.1f", value);
    fputc('\n', workload->file);
}

static bool write_trials(struct workload *workload)
{
    workload->file = tmpfile();
    if (!workload->file)
        return false;
    fputs("round,", workload->file);
    for (size_t f = 0; f < workload->factors; f++)
        fprintf(workload->file, "f%zu,", f + 1);
    fputs("rps\n", workload->file);

    struct random random = {1};
    size_t count = (size_t)1 << workload->factors, *cells = memory_new(count, sizeof *cells);
    for (size_t cell = 0; cell < count; cell++)
        cells[cell] = cell;
    for (size_t round = 1; round <= ROUNDS; round++) {
        random_shuffle(&random, cells, count);
        for (size_t i = 0; i < count; i++)
            write_trial(workload, round, cells[i], &random);
    }
    free(cells);
    return fflush(workload->file) == 0;
}

static bool measure(const char *perfexp, struct workload *workload, size_t repeat)
{
    rewind(workload->file);
    double start = clock_now_s();
    pid_t child = fork();
    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        if (nowhere >= 0 && dup2(fileno(workload->file), STDIN_FILENO) >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
            execl(perfexp, perfexp, "analyze", "-", "--metric", "rps", (char *)NULL);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        return false;
    workload->seconds[repeat] = clock_now_s() - start;
    workload->megabytes = fmax(workload->megabytes, (double)usage.ru_maxrss * 1024 / 1e6);
    return true;
}

static double median_seconds(struct workload *workload)
{
    sample_sort(workload->seconds, REPEATS);
    return sample_median(workload->seconds, REPEATS);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: analyze PERFEXP\n", stderr);
        return 2;
    }
    struct workload workloads[] = {{.factors = 9},
                                   {.factors = 12},
                                   {.factors = 16},
                                   {.factors = 12, .failures = true},
                                   {.factors = 16, .failures = true}};
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        for (struct workload *workload = workloads; workload < workloads + COUNT_OF(workloads); workload++) {
            if ((repeat || write_trials(workload)) && measure(argv[1], workload, repeat))
                continue;
            fprintf(stderr, "analyze: cannot run %s on %zu factors\n", argv[1], workload->factors);
            return 1;
        }
    }

    bool met = true;
    puts("Cells x 3 rounds  Failures  Seconds  Peak MB  Against 4,096 cells");
    for (struct workload *workload = workloads; workload < workloads + COUNT_OF(workloads); workload++) {
        double seconds = median_seconds(workload);
        printf("%16s  %-8s  %7.3f  %7.0f", units_grouped((int64_t)1 << workload->factors).text,
               workload->failures ? "yes" : "no", seconds, workload->megabytes);
        if (workload->factors == 16) {
            double ratio = seconds / median_seconds(workload - 1);
            printf("  %.1f times", ratio);
            met = met && seconds <= 10 && workload->megabytes <= 500 && ratio <= 40;
        }
        putchar('\n');
    }
    printf("\nTargets (10 s, 500 MB, 40 times): %s\n", met ? "met" : "MISSED");
    return !met;
}
