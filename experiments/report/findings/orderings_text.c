/* The screen of `orderings`. */
#include <math.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/findings/screen.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"

static void add_extreme(struct table *table, const struct analysis *part, const struct credit *credit, uint64_t before)
{
    if (isnan(credit->least_pct)) {
        cells_gain(table, part, NULL);
        return;
    }
    struct number gain = analysis_gain(part, before, before | set_of(credit->target->factor));
    screen_brief_gain(table, part, &gain);
}

static void print_movement(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    /* Extremes that are assumed would only repeat the assumption, that the place makes no difference. */
    bool extremes = part->order_tier <= TIER_PREDICTED && !part->no_order;
    struct table table = {.arena = screen->arena, .title = "How each change's gain moves with its place"};
    table_column(&table, TABLE_TEXT, NULL, "Change");
    columns_gain(writeup, &table, NULL, "First", NULL);
    columns_gain(writeup, &table, NULL, "Last", NULL);
    columns_gain(writeup, &table, NULL, "Gap", NULL);
    table_column(&table, TABLE_TEXT, NULL, "Verdict");
    if (extremes) {
        columns_gain(writeup, &table, NULL, "Lowest", NULL);
        columns_gain(writeup, &table, NULL, "Highest", NULL);
        table_note(&table, "The gap is last against first. Lowest and highest are over every place in every order; "
                           "noise pushes them apart.");
    }
    if (part->complete)
        columns_gain(writeup, &table, NULL, "Over all orders", NULL);
    for (const struct credit *credit = part->credits; credit < part->credits + part->data->factor_count; credit++) {
        bool moves = credit->before_first != credit->before_last;
        table_text(&table, credit->target->name);
        screen_brief_gain(&table, part, &credit->first);
        screen_brief_gain(&table, part, &credit->last);
        cells_gain(&table, part, moves ? &credit->gap : NULL);
        if (moves)
            screen_verdict(&table, part, &credit->gap);
        else
            table_text(&table, "one place only");
        if (extremes) {
            add_extreme(&table, part, credit, credit->before_least);
            add_extreme(&table, part, credit, credit->before_most);
        }
        if (part->complete)
            cells_gain(&table, part, &credit->shapley);
    }
    screen_table(screen, &table);
}

static struct findings findings_on_order(struct arena *arena, const struct analysis *part)
{
    struct findings findings = {0};
    struct speaker speaker = {arena, &findings, part, *part->label ? part->label : NULL, ANALYSIS_MAX_FACTORS};
    if (part->data->factor_count < 2) {
        say(&speaker, FINDING_RESULT, "With fewer than two changes there is only one order.");
        return findings;
    }
    say_best_order(&speaker);
    if (!part->best && !part->no_order && part->complete)
        say(&speaker, FINDING_OPEN, "These cells cannot tell which order is best; run `design: first-and-last`.");
    speaker.most = 4;
    say_order_dependence(&speaker);
    say_unknown_gaps(&speaker);
    return findings;
}

bool orderings_print(const struct screen *screen, const struct writeup *writeup, struct error *err)
{
    const struct analyses *all = writeup->analyses;
    /* A pattern may match a hundred metrics, so its orders are those of their geometric mean. */
    size_t count = all->parts->geometric_mean ? all->context_count : all->part_count;
    struct table *ladders = ARENA_NEW(screen->arena, struct table, count);
    for (size_t p = 0; p < count; p++) {
        struct writeup one = *writeup;
        one.analyses = &(struct analyses){all->data, &all->parts[p], 1, 1, 1};
        ladders[p].arena = screen->arena;
        if (!tables_orderings(&one, &ladders[p], err))
            return false;
    }

    screen_heading(screen, all->data->title, findings_basis(screen->arena, all));
    for (size_t p = 0; p < count; p++) {
        const struct analysis *part = &all->parts[p];
        screen_findings(screen, findings_on_order(screen->arena, part), FINDING_RESULT, FINDING_OPEN);
        screen_table(screen, &ladders[p]);
        if (part->data->factor_count > 1)
            print_movement(screen, writeup, part);
    }
    screen_findings(screen, findings_of(screen->arena, all), FINDING_CAUTION, FINDING_CAUTION);
    return true;
}
