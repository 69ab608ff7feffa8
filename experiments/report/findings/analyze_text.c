/* The screen of `analyze`. Its tables are the short forms of those that `export` writes in full. */
#include <math.h>
#include <sys/param.h>

#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"

enum {
    MOST_CHANGES = 10,
    MOST_ROWS = 12, /* of changes and pairs together, but for FEWEST_PAIRS */
    FEWEST_PAIRS = 3,
    MOST_LEVELS = 24,
    MOST_PART_COLUMNS = 3,
    MOST_CHANGE_COLUMNS = 5,
};

static void note_cut(struct table *table, size_t shown, size_t count, const char *name)
{
    if (shown < count)
        table_note(table, "The %zu largest of %zu; `perfexp export --table %s` has all.", shown, count, name);
}

/* Whichever says most of how much the change matters. */
static const struct number *weight_of(const struct analysis *part, const struct change *change)
{
    const struct credit *credit = &part->credits[change->factor];
    if (number_known(&change->effect) || credit->target != change)
        return &change->effect;
    return fabs(credit->last.est) > fabs(credit->first.est) ? &credit->last : &credit->first;
}

/* All of them in declared order or, if they are more than MOST, the largest first. */
static struct ranking changes_to_show(struct arena *arena, const struct analysis *part, size_t most)
{
    struct ranking changes = {0};
    for (size_t i = 0; i < part->change_count; i++)
        *ARENA_PUSH(arena, changes.items, changes.count) = (struct ranked){weight_of(part, &part->changes[i]), i};
    if (changes.count > most) {
        ranking_sort(&changes);
        changes.count = most;
    }
    return changes;
}

static void print_levels(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    const struct dataset_factor *factor = part->data->factors;
    struct table table = {.arena = screen->arena};
    table_column(&table, TABLE_TEXT, NULL, factor->name);
    table_column(&table, TABLE_ESTIMATE, NULL, part->metric->name);
    columns_gain(writeup, &table, NULL, "Effect", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    table_text(&table, factor->levels[factor->baseline]);
    table_value(&table, writeup_amount(part->baseline), part->baseline.tier);
    cells_gain(&table, part, NULL);
    table_text(&table, "baseline")->tone = TABLE_FAINT;

    struct ranking changes = changes_to_show(screen->arena, part, MOST_LEVELS);
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &part->changes[changes.items[i].index];
        size_t cell = dataset_find_cell(part->data, &(uint16_t){(uint16_t)change->level});
        table_text(&table, factor->levels[change->level]);
        if (cell == DATASET_NONE)
            table_blank(&table);
        else
            table_value(&table, writeup_amount(part->summaries[cell].mean), part->summaries[cell].mean.tier);
        cells_gain(&table, part, &change->effect);
        screen_verdict(&table, part, &change->effect);
    }
    note_cut(&table, changes.count, part->change_count, "effects");
    screen_table(screen, &table);
}

static void add_change(struct table *table, const struct analysis *part, const struct change *change)
{
    const struct credit *credit = &part->credits[change->factor];
    bool target = credit->target == change;
    table_text(table, change->name);
    if (!part->complete) {
        cells_gain(table, part, target ? &credit->first : NULL);
        cells_gain(table, part, target ? &credit->last : NULL);
        table_text(table, target ? verdict_name(credit->gap.verdict) : NULL);
        return;
    }
    cells_gain(table, part, &change->effect);
    screen_verdict(table, part, &change->effect);
    screen_brief_gain(table, part, target ? &credit->first : NULL);
    screen_brief_gain(table, part, target ? &credit->last : NULL);
    cells_gain(table, part, target ? &credit->shapley : NULL);
}

static void print_changes(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    struct table table = {.arena = screen->arena};
    table_column(&table, TABLE_TEXT, NULL, "Change");
    if (part->complete) {
        columns_gain(writeup, &table, NULL, "Average effect", NULL);
        table_column(&table, TABLE_TEXT, NULL, "Verdict");
    }
    columns_gain(writeup, &table, NULL, "Made first", NULL);
    columns_gain(writeup, &table, NULL, "Made last", NULL);
    if (part->complete)
        columns_gain(writeup, &table, NULL, "Over all orders", NULL);
    else
        table_column(&table, TABLE_TEXT, NULL, "With the others");
    struct ranking changes = changes_to_show(screen->arena, part, MOST_CHANGES);
    for (size_t i = 0; i < changes.count; i++)
        add_change(&table, part, &part->changes[changes.items[i].index]);
    note_cut(&table, changes.count, part->change_count, part->complete ? "effects" : "credit");
    screen_table(screen, &table);
}

static void print_pairs(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    struct table table = {.arena = screen->arena};
    table_column(&table, TABLE_TEXT, NULL, "Pair");
    columns_gain(writeup, &table, NULL, "If independent", NULL);
    columns_gain(writeup, &table, NULL, "Together", NULL);
    columns_gain(writeup, &table, NULL, "Interaction", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    const struct pair **pairs = writeup_ranked_pairs(screen->arena, part);
    size_t most = MAX(FEWEST_PAIRS, MOST_ROWS - MIN(part->change_count, MOST_ROWS)), shown = 0;
    for (; shown < MIN(most, part->pair_count) && number_known(&pairs[shown]->interaction); shown++) {
        const struct pair *pair = pairs[shown];
        table_text(&table, pair->name);
        screen_brief_gain(&table, part, &pair->expected);
        screen_brief_gain(&table, part, &pair->observed);
        cells_gain(&table, part, &pair->interaction);
        table_printf(&table, "%s%s", verdict_name(pair->interaction.verdict),
                     pair->by_construction ? " (one overrides the other)" : "")
            ->tone = writeup_tone(part, &pair->interaction);
    }
    if (shown == most)
        note_cut(&table, shown, part->pair_count, "pairs");
    if (shown)
        screen_table(screen, &table);
}

static void print_parts_side_by_side(const struct screen *screen, const struct writeup *writeup, size_t count)
{
    const struct analysis *parts = writeup->analyses->parts;
    struct table table = {.arena = screen->arena};
    table_column(&table, TABLE_TEXT, NULL, "Change");
    for (size_t p = 0; p < count; p++) {
        columns_gain(writeup, &table, NULL, "Average effect", parts[p].label);
        table_column(&table, TABLE_TEXT, NULL, "Verdict")->group = parts[p].label;
    }
    struct ranking changes = changes_to_show(screen->arena, parts, MOST_CHANGES);
    for (const struct ranked *item = changes.items; item < changes.items + changes.count; item++) {
        table_text(&table, parts->changes[item->index].name);
        for (size_t p = 0; p < count; p++) {
            cells_gain(&table, &parts[p], &parts[p].changes[item->index].effect);
            screen_verdict(&table, &parts[p], &parts[p].changes[item->index].effect);
        }
    }
    note_cut(&table, changes.count, parts->change_count, "effects");
    screen_table(screen, &table);
}

static void print_several(const struct screen *screen, const struct writeup *writeup)
{
    const struct analyses *analyses = writeup->analyses;
    size_t changes = analyses->parts->change_count;
    bool by_part = !changes || (analyses->part_count > MOST_PART_COLUMNS && changes <= MOST_CHANGE_COLUMNS);
    struct table table = {.arena = screen->arena};
    struct error never;
    if (by_part && tables_metrics(writeup, &table, &never)) {
        table.title = NULL;
        screen_table(screen, &table);
    } else if (analyses->parts->complete) {
        print_parts_side_by_side(screen, writeup, MIN(analyses->part_count, MOST_PART_COLUMNS));
        if (analyses->part_count > MOST_PART_COLUMNS)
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
        print_pairs(screen, &writeup, part);
    }
}

void findings_print(const struct screen *screen, const struct analyses *analyses)
{
    struct findings findings = findings_of(screen->arena, analyses);
    screen_heading(screen, analyses->data->title, findings_basis(screen->arena, analyses));
    screen_findings(screen, findings, FINDING_RESULT, FINDING_CAUTION);
    print_tables(screen, analyses);
}
