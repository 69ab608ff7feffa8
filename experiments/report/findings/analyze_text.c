/* The screen of `analyze`. Its tables are the short forms of those that `export` writes in full. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"
#include "experiments/report/when.h"

enum {
    MAX_CHANGES = 10,
    MAX_ROWS = 12, /* of changes and pairs together, but for MIN_PAIRS */
    MIN_PAIRS = 3,
    MAX_CONDITIONS = 5,
    MAX_LEVELS = 24,
    MAX_PART_COLUMNS = 3,
    MAX_CHANGE_COLUMNS = 5,
};

static void note_cut(struct table *table, size_t shown, size_t count, const char *name)
{
    if (shown < count)
        table_note(table, "The %zu of %zu that matter most; `perfexp export --table %s` has all.", shown, count, name);
}

/* Whichever says most of how much the change matters. */
static const struct number *weight_of(const struct analysis *part, const struct change *change)
{
    const struct credit *credit = &part->credits[change->factor];
    if (number_known(&change->effect) || credit->target != change)
        return &change->effect;
    return fabs(credit->last.est) > fabs(credit->first.est) ? &credit->last : &credit->first;
}

static int by_index(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

/* Of a sweep of commits, those nearest to a step matter most. */
static double nearness_to_step(const struct analysis *part, const struct change *change)
{
    double nearness = 1e-9;
    for (size_t i = 0; i < part->commit_step_count; i++)
        if (part->commit_steps[i].factor == change->factor)
            nearness = fmax(nearness, fabs(part->commit_steps[i].gain.est /
                                           ((double)change->level - (double)part->commit_steps[i].level + 0.5)));
    return nearness;
}

/* All of them in declared order or, if they are more than MOST, the largest first. Commits and numbers keep their
 * order, and of many numbers only the best is shown beside other factors. */
static struct ranking changes_to_show(struct arena *arena, const struct analysis *part, size_t most)
{
    struct ranking changes = {0};
    struct number *nearness = ARENA_NEW(arena, struct number, part->change_count);
    bool in_order = false;
    for (size_t i = 0; i < part->change_count; i++) {
        bool commit = analysis_sweeps_commits(part, part->changes[i].factor);
        const struct change *change = &part->changes[i];
        in_order |= commit || part->level_orders[change->factor].rising;
        if (part->data->factor_count > 1 && is_one_of_many(part, change) && !commit &&
            change != part->credits[change->factor].target)
            continue;
        if (commit &&
            !dataset_has_level(part->data, (struct dataset_term){part->changes[i].factor, part->changes[i].level}))
            continue;
        nearness[i].est = nearness_to_step(part, &part->changes[i]);
        *ARENA_PUSH(arena, changes.items, changes.count) =
            (struct ranked){commit ? &nearness[i] : weight_of(part, &part->changes[i]), i};
    }
    if (changes.count > most) {
        ranking_sort(&changes);
        changes.count = most;
    }
    if (in_order && changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, by_index);
    return changes;
}

/* CHANGE is NULL for the baseline. */
static void add_level(struct table *table, const struct analysis *part, const struct change *change)
{
    const struct factor *factor = part->data->factors;
    table_text(table, factor->levels[change ? change->level : factor->baseline]);
    size_t cell = change ? dataset_find_cell(part->data, &(uint16_t){(uint16_t)change->level}) : DATASET_NONE;
    struct amount value = cell == DATASET_NONE ? part->baseline : part->summaries[cell].mean;
    if (change && cell == DATASET_NONE)
        table_blank(table);
    else
        table_value(table, writeup_amount(value), value.tier);
    cells_gain(table, part, change ? &change->effect : NULL);
    if (change)
        cells_brief_verdict(table, part, &change->effect);
    else
        table_text(table, "baseline")->tone = TABLE_FAINT;
}

static void print_levels(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    const struct factor *factor = part->data->factors;
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, factor->name);
    table_column(&table, TABLE_ESTIMATE, NULL, part->metric->name);
    columns_gain(writeup, &table, NULL, "Effect", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    struct ranking changes = changes_to_show(screen->arena, part, MAX_LEVELS);
    const struct level_order *order = part->level_orders;
    size_t below = 0;
    for (size_t i = 0; order->rising && i < changes.count; i++)
        below += order->ranks[part->changes[changes.items[i].index].level] < order->ranks[factor->baseline];
    for (size_t i = 0; i <= changes.count; i++)
        add_level(&table, part, i == below ? NULL : &part->changes[changes.items[i - (i > below)].index]);
    note_cut(&table, changes.count, part->change_count, "effects");
    screen_table(screen, &table);
}

static void add_change(struct table *table, const struct analysis *part, const struct change *change)
{
    const struct credit *credit = &part->credits[change->factor];
    bool target = credit->target == change;
    table_text(table, change->name);
    cells_gain(table, part, &change->effect);
    cells_brief_verdict(table, part, &change->effect);
    cells_brief_gain(table, part, target ? &credit->first : NULL);
    cells_brief_gain(table, part, target ? &credit->last : NULL);
    cells_gain(table, part, target ? &credit->shapley : NULL);
}

static void print_changes(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, "Change");
    columns_gain(writeup, &table, NULL, "Average effect", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    columns_gain(writeup, &table, NULL, "Made first", NULL);
    columns_gain(writeup, &table, NULL, "Made last", NULL);
    columns_gain(writeup, &table, NULL, "Over all orders", NULL);
    struct ranking changes = changes_to_show(screen->arena, part, MAX_CHANGES);
    for (size_t i = 0; i < changes.count; i++)
        add_change(&table, part, &part->changes[changes.items[i].index]);
    note_cut(&table, changes.count, part->change_count, "effects");
    screen_table(screen, &table);
}

/* Each change's main condition, where no account explains them. Returns the number of rows. */
static size_t print_conditions(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    struct ranking changes = {0};
    struct number *spreads = ARENA_NEW(screen->arena, struct number, part->change_count);
    for (size_t i = 0; i < part->change_count && !analysis_has_account(part); i++) {
        const struct conditions *conditions = &part->changes[i].conditions;
        if (!conditions->main || part->changes[i].repeats_earlier)
            continue;
        spreads[i].est = conditions->main->gain.est - conditions->otherwise.est;
        *ARENA_PUSH(screen->arena, changes.items, changes.count) = (struct ranked){&spreads[i], i};
    }
    ranking_sort(&changes);
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, "Change");
    table_column(&table, TABLE_PROSE, NULL, "When");
    columns_gain(writeup, &table, NULL, "Average then", NULL);
    columns_gain(writeup, &table, NULL, "Otherwise", NULL);
    size_t shown = MIN(changes.count, MAX_CONDITIONS);
    for (size_t i = 0; i < shown; i++) {
        const struct change *change = &part->changes[changes.items[i].index];
        table_text(&table, change->name);
        table_text(&table, when_text(screen->arena, part, change->conditions.main));
        cells_gain(&table, part, &change->conditions.main->gain);
        cells_brief_gain(&table, part, &change->conditions.otherwise);
    }
    note_cut(&table, shown, changes.count, "conditions");
    if (shown)
        screen_table(screen, &table);
    return shown;
}

static void print_pairs(const struct screen *screen, const struct writeup *writeup, const struct analysis *part,
                        size_t rows_above)
{
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, part->data->factor_count > 2 ? "Pair, on average" : "Pair");
    columns_gain(writeup, &table, NULL, "If independent", NULL);
    columns_gain(writeup, &table, NULL, "Together", NULL);
    columns_gain(writeup, &table, NULL, "Interaction", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    const struct pair **pairs = writeup_ranked_pairs(screen->arena, part);
    size_t most = MAX(MIN_PAIRS, MAX_ROWS - MIN(rows_above, MAX_ROWS)), count = 0;
    for (size_t i = 0; i < part->pair_count; i++) {
        const struct pair *pair = pairs[i];
        if (pair->in_group || !number_known(&pair->interaction) || count++ >= most)
            continue;
        bool explained = number_interacts(&pair->interaction) && pair->explained_by != ACCOUNT_UNKNOWN;
        table_text(&table, pair->name);
        cells_brief_gain(&table, part, &pair->expected);
        cells_brief_gain(&table, part, &pair->observed);
        cells_gain(&table, part, &pair->interaction);
        table_printf(&table, "%s%s", verdict_name(pair->interaction.verdict),
                     pair->by_construction ? " (one overrides the other)"
                     : explained           ? arena_printf(screen->arena, " (%s)", account_name(pair->explained_by))
                                           : "")
            ->tone = writeup_tone(part, &pair->interaction);
    }
    note_cut(&table, MIN(count, most), count, "pairs");
    if (count)
        screen_table(screen, &table);
}

static void print_parts_side_by_side(const struct screen *screen, const struct writeup *writeup, size_t count)
{
    const struct analysis *parts = writeup->analyses->parts;
    struct table table = screen_new_table(screen);
    table_column(&table, TABLE_TEXT, NULL, "Change");
    for (size_t p = 0; p < count; p++) {
        columns_gain(writeup, &table, NULL, "Average effect", parts[p].label);
        table_column(&table, TABLE_TEXT, NULL, "Verdict")->group = parts[p].label;
    }
    struct ranking changes = changes_to_show(screen->arena, parts, MAX_CHANGES);
    for (const struct ranked *item = changes.items; item < changes.items + changes.count; item++) {
        table_text(&table, parts->changes[item->index].name);
        for (size_t p = 0; p < count; p++) {
            cells_gain(&table, &parts[p], &parts[p].changes[item->index].effect);
            cells_brief_verdict(&table, &parts[p], &parts[p].changes[item->index].effect);
        }
    }
    note_cut(&table, changes.count, parts->change_count, "effects");
    screen_table(screen, &table);
}

static void print_several(const struct screen *screen, const struct writeup *writeup)
{
    const struct analyses *analyses = writeup->analyses;
    size_t changes = analyses->parts->change_count;
    bool by_part = !changes || (analyses->part_count > MAX_PART_COLUMNS && changes <= MAX_CHANGE_COLUMNS);
    struct table table = screen_new_table(screen);
    struct error never;
    if (by_part && tables_metrics(writeup, &table, &never)) {
        table.title = NULL;
        screen_table(screen, &table);
    } else {
        print_parts_side_by_side(screen, writeup, MIN(analyses->part_count, MAX_PART_COLUMNS));
        if (analyses->part_count > MAX_PART_COLUMNS)
            screen_line(screen, "`perfexp export --table effects` has all %zu analyses.", analyses->part_count);
    }
}

static void print_tables(const struct screen *screen, const struct analyses *analyses)
{
    const struct writeup writeup = {.arena = screen->arena, .analyses = analyses};
    const struct analysis *part = analyses->parts;
    if (analyses->part_count > 1) {
        print_several(screen, &writeup);
    } else if (part->cells && part->data->factor_count == 1) {
        print_levels(screen, &writeup, part);
    } else if (part->cells && part->data->factor_count) {
        print_changes(screen, &writeup, part);
        print_pairs(screen, &writeup, part, part->change_count + print_conditions(screen, &writeup, part));
    }
}

void findings_print(const struct screen *screen, const struct analyses *analyses)
{
    struct findings findings = findings_of(screen->arena, analyses);
    struct findings rest = screen_lead(screen, findings);
    print_tables(screen, analyses);
    screen_findings(screen, rest);
    screen_footer(screen, analyses->data->title, findings_basis(screen->arena, analyses));
}
