/* Replays a design against a table that has the true value of every allowed cell, with noise added, and prints one line
 * of scores. bench/search runs it for all that docs/figures.md gives.
 *     replay TABLE.csv DESIGN TRIALS SEEDS NOISE [trend]
 * DESIGN is search, adaptive, random (TRIALS cells, once each) or a fixed one (in 5 rounds). NOISE is a percentage,
 * "stalls" (5%, and 3 trials in 100 are 30% slow), or a CSV file to replay. With `trend` the machine slows by 10%. */
#include "base/text.h"
#include "base/units.h"
#include "bench/chosen.h"
#include "experiments/analysis/sample.h"
#include "experiments/design/design.h"

struct replay {
    struct analyses truth;
    const char *design;
    size_t trials;
    struct noise noise;
    bool stalls, trend;
    size_t next_recorded;
};

struct tally {
    double sum, count;
};

struct scores {
    struct arena arena;
    struct tally held[4]; /* effects, pairs, credit, and the other numbers that are predicted */
    double *widths[4];
    size_t width_counts[4];
    struct tally false_pair, large_found, trials, shortfall, recommended_shortfall, error, gain_held;
};

static void count(struct tally *tally, double value)
{
    tally->sum += value;
    tally->count++;
}

static double percent(struct tally tally)
{
    return 100 * tally.sum / tally.count;
}

/* NAN for a cell that the table lacks. */
static double true_value(const struct replay *replay, const uint16_t *levels)
{
    const struct analysis *truth = replay->truth.parts;
    size_t cell = dataset_find_cell(truth->data, levels);
    return cell == DATASET_NONE ? NAN : truth->summaries[cell].mean.value;
}

static double measure(void *context, const struct dataset *data, const uint16_t *levels)
{
    struct replay *replay = context;
    const struct noise *noise = &replay->noise;
    double miss = noise->size * (noise->recorded ? noise->recorded[replay->next_recorded++ % noise->recorded_count]
                                                 : normal(noise->random));
    miss += replay->stalls && random_unit(noise->random) < 0.03 ? log(1.3) : 0;
    miss += replay->trend ? log(1.1) * (double)data->row_count / (double)replay->trials : 0;
    return true_value(replay, levels) * exp(-replay->truth.parts->sign * miss);
}

static void run_trial(struct replay *replay, struct dataset *data, const uint16_t *levels, struct dataset_row row)
{
    chosen_add_trial(data, levels, row, measure(replay, data, levels));
}

static void run_random(struct replay *replay, struct dataset *data)
{
    const struct dataset *table = replay->truth.parts->data;
    size_t *order = ARENA_NEW(data->arena, size_t, table->cell_count);
    for (size_t i = 0; i < table->cell_count; i++)
        order[i] = i;
    random_shuffle(replay->noise.random, order, table->cell_count);
    for (size_t i = 0; i < replay->trials && i < table->cell_count; i++)
        run_trial(replay, data, table->cells[order[i]].levels, (struct dataset_row){0});
}

/* The factors are switches, and are declared in a random order, which a fraction's generators follow. */
static void run_fixed(struct replay *replay, struct dataset *data)
{
    size_t order[DATASET_MAX_FACTORS] = {0};
    struct buffer text = {0};
    buffer_printf(&text, "name: replay\ndesign: %s\nseed: %zu\nfactors:\n", replay->design,
                  random_below(replay->noise.random, 1000000));
    for (size_t f = 0; f < data->factor_count; f++)
        buffer_printf(&text, "  f%zu: {levels: [off, on]}\n", order[f] = f);
    random_shuffle(replay->noise.random, order, data->factor_count);
    struct problems problems = {.arena = data->arena};
    struct matrix_request request = {"replay",
                                     buffer_finish(&text, data->arena),
                                     .sections = &(struct schema){0},
                                     .testbed = &(struct schema){.type = SCHEMA_ANY},
                                     .design = design_row(),
                                     .stored = true};
    const struct matrix *matrix = matrix_read(&request, &problems);
    const struct plan *plan = matrix ? plan_make(matrix, matrix->design, &problems) : NULL;
    struct error err;
    require(plan || error_set(&err, "%s", problems_text(&problems)), &err);
    for (uint32_t round = 1; round <= matrix->rounds; round++) {
        struct round_order turns = plan_round(plan, round, data->arena);
        for (size_t i = 0; i < plan->cell_count; i++) {
            struct cell cell = plan_cell(plan, turns.cells[i]);
            uint16_t levels[DATASET_MAX_FACTORS];
            for (size_t f = 0; f < data->factor_count; f++)
                levels[f] = cell.levels[order[f]] ? (uint16_t)replay->truth.parts->credits[f].target->level
                                                  : (uint16_t)data->factors[f].baseline;
            run_trial(replay, data, levels, (struct dataset_row){.round = round});
        }
    }
}

static void score_number(struct scores *scores, size_t sort, const struct number *number, const struct number *truth)
{
    if (!number_has_interval(number) || truth->tier != TIER_MEASURED || (sort == 3 && number->tier != TIER_PREDICTED))
        return;
    count(&scores->held[sort], number->lo <= truth->est && truth->est <= number->hi);
    *ARENA_PUSH(&scores->arena, scores->widths[sort], scores->width_counts[sort]) = (number->hi - number->lo) / 2;
}

static void score_explanation(const struct analysis *truth, const struct analysis *found, struct scores *scores)
{
    bool false_pair = false, same_targets = true;
    for (size_t i = 0; i < found->change_count; i++)
        score_number(scores, 0, &found->changes[i].effect, &truth->changes[i].effect);
    for (const struct pair *real = truth->pairs; real < truth->pairs + truth->pair_count; real++) {
        const struct pair *pair = found->pairs;
        while (pair < found->pairs + found->pair_count && !text_equal(pair->name, real->name))
            pair++;
        if (pair == found->pairs + found->pair_count)
            continue;
        double size = real->interaction.est;
        score_number(scores, 1, &pair->interaction, &real->interaction);
        false_pair |=
            number_interacts(&pair->interaction) && (fabs(size) < log(1.02) || size * pair->interaction.est < 0);
        if (fabs(size) > log(1.1))
            count(&scores->large_found, number_interacts(&pair->interaction));
    }
    count(&scores->false_pair, false_pair);
    for (size_t f = 0; f < found->data->factor_count; f++)
        same_targets &= found->credits[f].target->level == truth->credits[f].target->level;
    for (size_t f = 0; same_targets && f < found->data->factor_count; f++) {
        const struct credit *credit = &found->credits[f], *real = &truth->credits[f];
        score_number(scores, 2, &credit->shapley, &real->shapley);
        score_number(scores, 3, &credit->first, &real->first);
        score_number(scores, 3, &credit->last, &real->last);
        score_number(scores, 3, &credit->gap, &real->gap);
        score_number(scores, 3, &credit->step, &real->step);
    }
}

static double shortfall_of(const struct replay *replay, const uint16_t *levels)
{
    const struct analysis *truth = replay->truth.parts;
    return expm1(truth->sign * log(truth->best_measured->value.value / true_value(replay, levels)));
}

static void score_search(const struct replay *replay, const struct analysis *found, struct scores *scores)
{
    const struct priced_cell *best = found->confirmed;
    struct error err;
    require(best || error_set(&err, "a search ended with no best cell"), &err);
    double gain = log(true_value(replay, best->levels) / true_value(replay, found->reference.levels));
    count(&scores->shortfall, shortfall_of(replay, best->levels));
    count(&scores->recommended_shortfall, shortfall_of(replay, found->recommended->cell.levels));
    count(&scores->error, expm1(found->sign * (best->gain.est - gain)));
    count(&scores->gain_held, best->gain.lo <= gain && gain <= best->gain.hi);
}

static void run_once(struct replay *replay, struct scores *scores)
{
    struct arena arena = {0};
    const struct dataset *table = replay->truth.parts->data;
    struct dataset *data = dataset_new(&arena, "replay");
    data->factors = table->factors;
    data->factor_count = table->factor_count;
    data->exclusions = table->exclusions;
    data->exclusion_count = table->exclusion_count;
    struct dataset_metric metric = *table->metrics;
    metric.values = NULL;
    *ARENA_PUSH(&arena, data->metrics, data->metric_count) = metric;
    replay->next_recorded = random_below(replay->noise.random, replay->noise.recorded_count + 1);
    bool search = text_equal(replay->design, "search");
    if (search || text_equal(replay->design, "adaptive"))
        chosen_run(data, search ? CHOICE_SEARCH : CHOICE_ADAPTIVE, replay->trials, random_next(replay->noise.random),
                   measure, replay);
    else
        (text_equal(replay->design, "random") ? run_random : run_fixed)(replay, data);
    count(&scores->trials, (double)data->row_count);
    struct analyses found;
    struct error err;
    require(analyses_run(data, &found, &err), &err);
    if (search)
        score_search(replay, found.parts, scores);
    else
        score_explanation(replay->truth.parts, found.parts, scores);
    arena_release(&arena);
}

static void print_scores(struct scores *scores)
{
    static const char *const sorts[] = {"effects", "pairs", "credit", "other"};
    printf("trials=%.0f", percent(scores->trials) / 100);
    if (scores->shortfall.count > 0)
        printf(" shortfall=%.2f recommended=%.2f error=%+.2f held=%.0f", percent(scores->shortfall),
               percent(scores->recommended_shortfall), percent(scores->error), percent(scores->gain_held));
    for (size_t sort = 0; sort < COUNT_OF(sorts); sort++) {
        if (!scores->width_counts[sort])
            continue;
        sample_sort(scores->widths[sort], scores->width_counts[sort]);
        printf(" %s_held=%.1f %s_width=%.2f", sorts[sort], percent(scores->held[sort]), sorts[sort],
               100 * sample_median(scores->widths[sort], scores->width_counts[sort]));
    }
    if (scores->width_counts[1])
        printf(" false_pair=%.0f", percent(scores->false_pair));
    if (scores->width_counts[1] && scores->large_found.count > 0)
        printf(" large_found=%.0f", percent(scores->large_found));
    putchar('\n');
}

static const char *last_column(const char *path, struct arena *arena)
{
    char header[4096] = "";
    FILE *file = fopen(path, "r");
    struct error err;
    require((file && fgets(header, sizeof header, file) && strchr(header, ',')) ||
                error_set(&err, "%s is no table", path),
            &err);
    fclose(file);
    return text_trim(arena_text(arena, strrchr(header, ',') + 1));
}

int main(int argc, char **argv)
{
    int64_t trials, seeds;
    if (argc < 6 || !units_parse_count(argv[3], &trials) || !units_parse_count(argv[4], &seeds)) {
        fputs("usage: replay TABLE.csv DESIGN TRIALS SEEDS NOISE [trend]\n", stderr);
        return 2;
    }
    struct scores scores = {0};
    struct random random;
    struct replay replay = {.design = argv[2],
                            .trials = (size_t)trials,
                            .noise = {&random, .size = 0.05},
                            .stalls = text_equal(argv[5], "stalls"),
                            .trend = argc > 6};
    if (!replay.stalls && !units_parse_percent(argv[5], &replay.noise.size))
        replay.noise = noise_read(argv[5], &random, &scores.arena);
    struct origin *origin;
    struct dataset *table;
    struct error err;
    require(origin_open(&(struct origin_request){.source = argv[1], .metric = last_column(argv[1], &scores.arena)},
                        &scores.arena, &origin, &err) &&
                origin_dataset(origin, NULL, &table, &err) && analyses_run(table, &replay.truth, &err),
            &err);
    for (int64_t seed = 1; seed <= seeds; seed++) {
        random.state = ((uint64_t)seed << 32) + table->row_count * table->factor_count;
        run_once(&replay, &scores);
    }
    print_scores(&scores);
    origin_close(origin);
    arena_release(&scores.arena);
    return 0;
}
