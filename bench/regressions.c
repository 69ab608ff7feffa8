/* How often gates, histories and bisections are wrong, in seeded experiments whose truth is known. NOISE is as for
 * bench/verdicts.c. Exits 1 if a target is missed.
 *
 *     build/bench/regressions [EXPERIMENTS [NOISE]]
 */
#include "base/units.h"
#include "bench/simulation.h"
#include "experiments/analysis/bisection.h"
#include "experiments/analysis/comparison.h"
#include "experiments/analysis/history.h"

enum {
    RUNS = 30,
    PAST = 10,
    COMMITS = 128,
    BUDGET = 120,
};
static const double DAY = 0.03, TRIAL_NOISE = 0.02, BISECT_NOISE = 0.04;

/* Recorded noise is replayed at its own size, and brings its own days. */
struct setting {
    struct noise noise;
    struct arena *arena;
    size_t next_recorded;
};

static double next_miss(struct setting *setting, double size)
{
    const struct noise *noise = &setting->noise;
    return noise->recorded ? noise->size * noise->recorded[setting->next_recorded++ % noise->recorded_count]
                           : size * normal(noise->random);
}

static double level_of(const uint16_t *levels, double level)
{
    return level * (levels[1] ? 1.2 : 1);
}

static double with_one_bad_cell(const uint16_t *levels, double level)
{
    return level_of(levels, level) * (levels[0] && !levels[1] && levels[2] ? 0.7 : 1);
}

static struct experiment run_of(struct setting *setting, struct truth truth)
{
    size_t rounds = truth.rounds;
    truth.parameter *= setting->noise.recorded ? 1 : exp(DAY * normal(setting->noise.random));
    truth.rounds = 0;
    struct experiment experiment =
        experiment_of(arena_copy(setting->arena, &truth, sizeof truth), &setting->noise, setting->arena);
    experiment.next_recorded = setting->next_recorded;
    experiment.drift = 0.01;
    experiment_run(&experiment, rounds);
    setting->next_recorded = experiment.next_recorded;
    return experiment;
}

static double gate_fails(struct setting *setting, struct truth truth)
{
    struct experiment experiment = run_of(setting, truth);
    struct analyses analyses;
    struct gate gate;
    struct error err;
    require(analyses_run(experiment.data, &analyses, &err) &&
                gate_judge(&analyses, &(const char *){"a"}, 1, &gate, &err),
            &err);
    return gate.verdict == GATE_FAILED;
}

static double compare_fails(struct setting *setting, struct truth truth, size_t past_count)
{
    const struct dataset *runs[PAST + 1];
    for (size_t i = 0; i <= past_count; i++)
        runs[i] = run_of(setting, (struct truth){truth.shape, level_of, 1, .rounds = truth.rounds}).data;
    struct comparison_request request = {runs[past_count], run_of(setting, truth).data, runs, past_count};
    struct comparison comparison;
    struct error err;
    require(comparison_run(&request, &comparison, &err), &err);
    return comparison.verdict == GATE_FAILED;
}

static double two_runs_fail(struct setting *setting, struct truth truth)
{
    return compare_fails(setting, truth, 0);
}

static double fails_with_history(struct setting *setting, struct truth truth)
{
    return compare_fails(setting, truth, PAST);
}

/* Rounds are added five times, whatever the results, and any look may raise a false alarm. */
static double any_look_claims(struct setting *setting, struct truth truth)
{
    struct experiment experiment = run_of(setting, truth);
    for (size_t look = 0; look <= 5; look++) {
        experiment.data->settings.extensions = look;
        experiment_run(&experiment, truth.rounds + 3 * look);
        const struct analysis *found = experiment_analyse(&experiment);
        for (size_t i = 0; i < found->pair_count; i++)
            if (found->pairs[i].interaction.p_holm < found->alpha)
                return look > 0;
    }
    return 0;
}

/* From run STEP on, the level is the truth's parameter. In run ODD it is 30% lower. */
static struct history history_of(struct setting *setting, struct truth truth, size_t step, size_t odd)
{
    const struct dataset *runs[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        struct truth own = truth;
        own.parameter = (i >= step ? truth.parameter : 1) * (i == odd ? 0.7 : 1);
        runs[i] = run_of(setting, own).data;
    }
    struct history history;
    struct error err;
    require(history_find(&(struct history_request){runs, .count = RUNS}, &history, &err), &err);
    return history;
}

static double shows_step(struct setting *setting, struct truth truth)
{
    return history_of(setting, truth, 0, RUNS).step_count > 0;
}

static double takes_night_for_step(struct setting *setting, struct truth truth)
{
    return history_of(setting, truth, 0, random_below(setting->noise.random, RUNS)).step_count > 0;
}

static double places_step(struct setting *setting, struct truth truth)
{
    size_t step = 3 + random_below(setting->noise.random, RUNS - 5);
    struct history history = history_of(setting, truth, step, RUNS);
    return history.step_count == 1 && history.steps->point + 1 >= step && history.steps->point <= step + 1;
}

struct search {
    struct bisection result;
    size_t guilty;
};

/* The truth's parameter is the step, which shows in the cells with the first change, if there is one. Of the commits,
 * its `failing[0]` do not build; of the trials, `failing[1]` are 30% slow. */
static struct search bisect(struct setting *setting, struct truth truth, size_t budget)
{
    struct random *random = setting->noise.random;
    const struct dataset *plan =
        experiment_of(&(struct truth){.shape = truth.shape}, &setting->noise, setting->arena).data;
    struct search search = {.guilty = 1 + random_below(random, COMMITS)};
    bool broken[COMMITS + 1] = {0};
    for (size_t commit = 1; commit < COMMITS; commit++)
        broken[commit] =
            random_unit(random) < truth.failing[0] && commit != search.guilty && commit + 1 != search.guilty;
    struct bisection_trial *trials = NULL;
    size_t count = 0;
    for (size_t round = 1;; round++) {
        search.result = bisection_of(setting->arena, &(struct bisection_request){plan, COMMITS + 1, trials, count});
        if (!search.result.next_count || count + search.result.next_count > budget)
            return search;
        double drift = setting->noise.recorded ? 0 : DRIFT * normal(random);
        for (size_t i = 0; i < search.result.next_count; i++) {
            struct bisection_slot slot = search.result.next[i];
            bool hit = slot.commit >= search.guilty && (!plan->factor_count || plan->cells[slot.cell].levels[0]);
            double value = 1000 * (hit ? truth.parameter : 1) * exp(drift + next_miss(setting, BISECT_NOISE)) *
                           (random_unit(random) < truth.failing[1] ? 0.7 : 1);
            *ARENA_PUSH(setting->arena, trials, count) =
                (struct bisection_trial){slot, round, broken[slot.commit] ? NAN : value};
        }
    }
}

static double finds_commit(struct setting *setting, struct truth truth)
{
    struct search search = bisect(setting, truth, BUDGET);
    return search.result.state == BISECTION_FOUND && search.result.suspects[1] == search.guilty;
}

static double finds_condition(struct setting *setting, struct truth truth)
{
    struct search search = bisect(setting, truth, BUDGET);
    return search.result.state == BISECTION_FOUND && search.result.suspects[1] == search.guilty &&
           search.result.when_count == 1 && search.result.when->factor == 0;
}

static double blames_wrongly(struct setting *setting, struct truth truth)
{
    struct search search = bisect(setting, truth, (size_t)3 * BUDGET);
    return search.result.state == BISECTION_FOUND &&
           (truth.parameter == 1 || search.result.suspects[1] != search.guilty);
}

static const struct rate {
    const char *title;
    struct truth truth;
    double (*count)(struct setting *setting, struct truth truth);
    double least, most; /* in percent */
} rates[] = {
    {"--gate fails with no loss", {"222", level_of, 1, .rounds = 5}, gate_fails, 0, 5},
    {"  where 10% of all trials fail", {"222", level_of, 1, .rounds = 5, .failing = {0.1, 0.1}}, gate_fails, 0, 5},
    {"--gate fails where one cell loses 30%", {"222", with_one_bad_cell, 1, .rounds = 5}, gate_fails, 90, 100},
    {"compare fails with no loss", {"222", level_of, 1, .rounds = 5}, two_runs_fail, 0, 100},
    {"  after 10 more past runs", {"222", level_of, 1, .rounds = 5}, fails_with_history, 0, 5},
    {"compare fails where one cell loses 30%", {"222", with_one_bad_cell, 1, .rounds = 5}, two_runs_fail, 90, 100},
    {"  after 10 more past runs", {"222", with_one_bad_cell, 1, .rounds = 5}, fails_with_history, 90, 100},
    {"Five later looks add a false pair", {"222", level_of, 1, .rounds = 5}, any_look_claims, 0, 2.5},
    {"A history shows a false step", {"22", level_of, 1, .rounds = 3}, shows_step, 0, 5},
    {"  with one bad night", {"22", level_of, 1, .rounds = 3}, takes_night_for_step, 0, 5},
    {"A 10% step is placed within one run", {"22", level_of, 0.9, .rounds = 3}, places_step, 85, 100},
    {"bisect finds a 10% step", {"", .parameter = 0.9}, finds_commit, 95, 100},
    {"  where a fifth of commits do not build", {"", .parameter = 0.9, .failing = {0.2, 0}}, finds_commit, 0, 100},
    {"  where 3% of trials are 30% slow", {"", .parameter = 0.9, .failing = {0, 0.03}}, finds_commit, 0, 100},
    {"  in one cell of 2, with its condition", {"2", .parameter = 0.9}, finds_condition, 0, 100},
    {"  of 18%, in 2 cells of 4, likewise", {"22", .parameter = 0.82}, finds_condition, 95, 100},
    {"bisect blames a commit with no step", {"", .parameter = 1}, blames_wrongly, 0, 5},
    {"  among 4 cells", {"22", .parameter = 1}, blames_wrongly, 0, 5},
    {"bisect blames the wrong commit", {"", .parameter = 0.9, .failing = {0, 0.03}}, blames_wrongly, 0, 5},
};

static double percent_of(const struct rate *rate, struct noise noise, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        struct arena arena = {0};
        struct setting setting = {noise, &arena, noise.recorded ? random_below(noise.random, noise.recorded_count) : 0};
        sum += rate->count(&setting, rate->truth);
        arena_release(&arena);
    }
    return 100 * sum / (double)count;
}

int main(int argc, char **argv)
{
    int64_t count = 1000;
    if (argc > 3 || (argc > 1 && (!units_parse_count(argv[1], &count) || count < 1))) {
        fputs("usage: regressions [EXPERIMENTS [NOISE]]\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct random random = {1};
    struct noise noises[2] = {{&random, .size = TRIAL_NOISE}};
    if (argc == 3)
        noises[1] = noise_read(argv[2], &random, &arena);
    printf("%s experiments for each rate; ! marks a miss\n\n%40s   Normal%s  Target\n", units_grouped(count).text, "",
           argc == 3 ? "      Real" : "");
    bool all_met = true;
    for (const struct rate *rate = rates; rate < rates + COUNT_OF(rates); rate++) {
        printf("%-40s", rate->title);
        for (int n = 0; n < (argc == 3 ? 2 : 1); n++) {
            double percent = percent_of(rate, noises[n], count);
            bool met = rate->least <= percent && percent <= rate->most;
            printf("  %6.1f%%%c", percent, met ? ' ' : '!');
            all_met &= met;
        }
        if (rate->least > 0 || rate->most < 100)
            printf("  %g to %g%%", rate->least, rate->most);
        putchar('\n');
        fflush(stdout);
    }
    printf("\nTargets: %s\n", all_met ? "met" : "MISSED");
    arena_release(&arena);
    return !all_met;
}
