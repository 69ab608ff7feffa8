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
    cells_brief_gain(table, part, &gain);
}

static void print_movement(const struct screen *screen, const struct writeup *writeup, const struct analysis *part)
{
    /* Extremes that are assumed would only repeat the assumption, that the place makes no difference. */
    bool extremes = part->order_tier <= TIER_PREDICTED && !part->no_order;
    struct table table = screen_new_table(screen);
    table.title = "How each change's gain moves with its place";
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
    columns_gain(writeup, &table, NULL, "Over all orders", NULL);
    for (const struct credit *credit = part->credits; credit < part->credits + part->data->factor_count; credit++) {
        bool moves = credit->before_first != credit->before_last;
        table_text(&table, credit->target->name);
        cells_brief_gain(&table, part, &credit->first);
        cells_brief_gain(&table, part, &credit->last);
        cells_gain(&table, part, moves ? &credit->gap : NULL);
        if (moves)
            cells_brief_verdict(&table, part, &credit->gap);
        else
            table_text(&table, "one place only");
        if (extremes) {
            add_extreme(&table, part, credit, credit->before_least);
            add_extreme(&table, part, credit, credit->before_most);
        }
        cells_gain(&table, part, &credit->shapley);
    }
    screen_table(screen, &table);
}

static void say_of_order(struct speaker speaker)
{
    const struct analysis *part = speaker.part;
    if (part->data->factor_count < 2) {
        say(&speaker, TOPIC_ORDER_MATTERS, "With fewer than two changes there is only one order.");
        return;
    }
    say_best_order(&speaker);
    if (!part->best && !part->no_order && part->data->factor_count <= ANALYSIS_MAX_FACTORS)
        say(&speaker, TOPIC_DESIGN, "These cells cannot tell which order is best; run `design: first-and-last`.");
    speaker.most = 4;
    say_order_dependence(&speaker);
    say_unknown_gaps(&speaker);
}

static struct findings findings_on_order(struct arena *arena, const struct analyses *all, size_t count)
{
    struct findings findings = {0}, general = findings_of(arena, all);
    for (const struct analysis *part = all->parts; part < all->parts + count; part++)
        say_of_order(speaker_of(arena, &findings, part, part->label, ANALYSIS_MAX_FACTORS));
    for (size_t i = 0; i < general.count; i++)
        if (general.items[i].kind == FINDING_CAUTION || general.items[i].topic == TOPIC_CEILING)
            *ARENA_PUSH(arena, findings.items, findings.count) = general.items[i];
    return findings_sorted(arena, findings);
}

bool orderings_print(const struct screen *screen, const struct writeup *writeup, struct error *err)
{
    const struct analyses *all = writeup->analyses;
    /* A pattern may match a hundred metrics, so its orders are those of their geometric mean. */
    size_t count = all->parts->geometric_mean ? all->context_count : all->part_count;
    struct table *ladders = ARENA_NEW(screen->arena, struct table, count);
    for (size_t p = 0; p < count; p++) {
        struct writeup one = *writeup;
        one.analyses = &(struct analyses){all->data, &all->parts[p], 1, 1, .context_count = 1};
        ladders[p] = screen_new_table(screen);
        if (!tables_orderings(&one, &ladders[p], err))
            return false;
    }

    struct findings rest = screen_lead(screen, findings_on_order(screen->arena, all, count));
    for (size_t p = 0; p < count; p++) {
        const struct analysis *part = &all->parts[p];
        screen_table(screen, &ladders[p]);
        if (part->data->factor_count > 1)
            print_movement(screen, writeup, part);
    }
    screen_findings(screen, rest);
    screen_footer(screen, all->data->title, findings_basis(screen->arena, all));
    return true;
}
