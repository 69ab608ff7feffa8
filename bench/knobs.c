/* How often a search of 25 knobs, of which five matter, recommends those and at most one other.
 *     knobs [RUNS [BUDGET]]
 * s3 gives 20% and s7 10%, and the two 15% more together; s11 costs 12%; n2 has a peak at 16; n4 has a slope of 16%. */
#include "base/units.h"
#include "bench/chosen.h"

enum {
    SWITCHES = 20,
    NUMBERS = 5,
    S3 = 2,
    S7 = 6,
    S11 = 10,
    N2 = SWITCHES + 1,
    N4 = SWITCHES + 3,
};

static double measure(void *random, const struct dataset *data, const uint16_t *levels)
{
    (void)data;
    return pow(1.2, levels[S3]) * pow(1.1, levels[S7]) * pow(1.15, levels[S3] * levels[S7]) * pow(0.88, levels[S11]) *
           exp(-pow(2 * levels[N2] - 4, 2) / 15.25) * (1 + 0.04 * levels[N4]) * exp(0.02 * normal(random));
}

int main(int argc, char **argv)
{
    int64_t runs = 40, budget = 150;
    if ((argc > 1 && !units_parse_count(argv[1], &runs)) || (argc > 2 && !units_parse_count(argv[2], &budget))) {
        fputs("usage: knobs [RUNS [BUDGET]]\n", stderr);
        return 2;
    }
    int right = 0, lean = 0, both = 0;
    for (int64_t run = 1; run <= runs; run++) {
        struct arena arena = {0};
        struct random random = {(uint64_t)run << 32};
        struct dataset *data = knobs_dataset(&arena, SWITCHES, NUMBERS);
        chosen_run(data, CHOICE_SEARCH, (size_t)budget, random_next(&random), measure, &random);
        struct analyses found;
        struct error err;
        require(analyses_run(data, &found, &err), &err);
        const uint16_t *levels = found.parts->recommended->cell.levels;
        int useless = 0;
        for (size_t f = 0; f < data->factor_count; f++)
            useless += levels[f] && f != S3 && f != S7 && f != S11 && f != N2 && f != N4;
        bool has_all = levels[S3] && levels[S7] && !levels[S11] && levels[N2] == 2 && levels[N4] >= 3;
        right += has_all;
        lean += useless <= 1;
        both += has_all && useless <= 1;
        arena_release(&arena);
    }
    printf("Of %d runs: the five are right in %d, at most one other is changed in %d, and both in %d\n", (int)runs,
           right, lean, both);
    return 0;
}
