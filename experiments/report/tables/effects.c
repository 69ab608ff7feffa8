/* The tables with a row for each change, pair or factor. */
#include <math.h>

#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"
#include "experiments/report/when.h"

/* Whether a number about COUNT factors is an average over others. */
static bool is_averaged(const struct writeup *writeup, size_t count)
{
    return writeup->analyses->parts->data->factor_count > count;
}

/* Programs find them in the JSON of `analyze`, with their unit. */
static bool has_savings(const struct writeup *writeup)
{
    return writeup->analyses->parts->explanation.account == ACCOUNT_TIME_ADDS && !writeup_for_programs(writeup);
}

static void cells_saving(struct table *table, const struct analysis *part, size_t change)
{
    double saving = part->explanation.account == ACCOUNT_TIME_ADDS ? part->explanation.savings[change] : NAN;
    table_shown(table, saving, isnan(saving) ? NULL : writeup_time(table->arena, part, saving));
}

bool tables_effects(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    table->title = arena_printf(table->arena, "%s of each change on %s",
                                is_averaged(writeup, 1) ? "Average effect" : "Effect", columns_subject(writeup));
    columns_part(writeup, table);
    table_column(table, TABLE_TEXT, "change", "Change");
    table_end_names(table);
    table_column(table, TABLE_TEXT, "factor", NULL);
    table_column(table, TABLE_TEXT, "level", NULL);
    columns_gain(writeup, table, "effect", is_averaged(writeup, 1) ? "Average effect" : "Effect", NULL);
    columns_verdict(table);
    if (has_savings(writeup))
        table_column(table, TABLE_NUMBER, NULL,
                     arena_printf(table->arena, "Saves%s", writeup_per_work(table->arena, writeup->analyses->parts)));
    if (is_averaged(writeup, 1))
        table_note(table, "An effect is averaged over all settings of the other factors.");
    columns_note_basis(writeup, table);

    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &writeup->analyses->parts[p];
        for (size_t i = 0; i < part->change_count; i++) {
            const struct change *change = &part->changes[i];
            const struct factor *factor = &part->data->factors[change->factor];
            cells_part(writeup, table, part);
            table_text(table, change->name);
            table_text(table, factor->name);
            table_text(table, factor->levels[change->level]);
            cells_gain(table, part, &change->effect);
            cells_verdict(table, part, &change->effect);
            if (has_savings(writeup))
                cells_saving(table, part, i);
        }
    }
    return true;
}

bool tables_conditions(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    table->title = arena_printf(table->arena, "When each change pays, in %s", columns_subject(writeup));
    columns_part(writeup, table);
    table_column(table, TABLE_TEXT, "change", "Change");
    table_column(table, TABLE_PROSE, "when", "When");
    table_end_names(table);
    columns_gain(writeup, table, "gain", "Average gain", NULL);
    table_column(table, TABLE_NUMBER, "comparisons", "Comparisons");
    table_note(table, "A comparison is two measured cells that differ in that change alone.");
    columns_note_basis(writeup, table);

    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &writeup->analyses->parts[p];
        for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
            for (size_t i = 0; i < change->conditions.leaf_count; i++) {
                const struct condition *leaf = change->conditions.leaves[i];
                cells_part(writeup, table, part);
                table_text(table, change->name);
                table_text(table, when_text(table->arena, part, leaf));
                cells_gain(table, part, &leaf->gain);
                table_count(table, (int64_t)leaf->comparisons);
                if (!leaf->comparisons)
                    table_note(table, "Where there are none, the model gives the gain.");
            }
        }
    }
    return true;
}

static void add_pair(const struct writeup *writeup, struct table *table, const struct analysis *part,
                     const struct pair *pair)
{
    cells_part(writeup, table, part);
    table_text(table, pair->a->name);
    table_text(table, pair->b->name);
    cells_brief_gain(table, part, &pair->a_alone);
    cells_brief_gain(table, part, &pair->b_alone);
    cells_brief_gain(table, part, &pair->expected);
    cells_brief_gain(table, part, &pair->observed);
    cells_gain(table, part, &pair->interaction);
    cells_verdict(table, part, &pair->interaction);
    table_text(table, account_name(pair->explained_by));
    if (pair->in_group)
        table_note(table, "%s is only an average: other changes act together with those two. See the conditions.",
                   pair->name);
    if (pair->by_construction)
        table_note(table, "%s and %s overlap by construction: one overrides a setting of the other.", pair->a->name,
                   pair->b->name);
    if (pair->ruled_out)
        table_note(table, "The constraints rule out a combination of %s and %s.", pair->a->name, pair->b->name);
}

bool tables_pairs(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    table->title = arena_printf(table->arena, "Pairs of changes, and their effect on %s", columns_subject(writeup));
    columns_part(writeup, table);
    table_column(table, TABLE_TEXT, "a", "A");
    table_column(table, TABLE_TEXT, "b", "B");
    table_end_names(table);
    const char *group = is_averaged(writeup, 2) ? "Averaged over the other factors" : NULL;
    columns_gain(writeup, table, "a_alone", "A without B", group);
    columns_gain(writeup, table, "b_alone", "B without A", group);
    columns_gain(writeup, table, "expected", "If independent", group);
    columns_gain(writeup, table, "observed", "Together", group);
    columns_gain(writeup, table, "interaction", "Interaction", group);
    columns_verdict(table);
    table_column(table, TABLE_TEXT, "explained_by", "Explained by");
    table_note(table, "The interaction is how far the two together lie from what they would give if independent.");
    columns_note_basis(writeup, table);
    if (writeup->analyses->parts[0].pairs_omitted)
        table_note(table, "The pairs are too many, so these are those of the changes that matter most.");

    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &writeup->analyses->parts[p];
        const struct pair **pairs = writeup_ranked_pairs(table->arena, part);
        for (size_t i = 0; i < part->pair_count; i++)
            add_pair(writeup, table, part, pairs[i]);
    }
    return true;
}

static void add_credit(const struct writeup *writeup, struct table *table, const struct analysis *part,
                       const struct credit *credit)
{
    cells_part(writeup, table, part);
    table_text(table, credit->target->name);
    cells_gain(table, part, &credit->first);
    cells_gain(table, part, &credit->last);
    cells_gain(table, part, &credit->gap);
    cells_brief_verdict(table, part, &credit->gap);
    table_number(table, credit->least_pct);
    table_number(table, credit->most_pct);
    cells_gain(table, part, &credit->shapley);
    /* Adding 0 turns a rounded -0 into 0. */
    table_shown(table, credit->share,
                isfinite(credit->share) ? arena_printf(table->arena, "%.0f%%", round(100 * credit->share) + 0.0)
                                        : NULL);
}

bool tables_credit(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    table->title =
        arena_printf(table->arena, "What each change is worth to %s, by its place", columns_subject(writeup));
    columns_part(writeup, table);
    table_column(table, TABLE_TEXT, "change", "Change");
    table_end_names(table);
    columns_gain(writeup, table, "first", "Made first", NULL);
    columns_gain(writeup, table, "last", "Made last", NULL);
    columns_gain(writeup, table, "gap", "Gap", NULL);
    table_column(table, TABLE_TEXT, "verdict", "Verdict");
    table_column(table, TABLE_NUMBER, "least_pct", NULL);
    table_column(table, TABLE_NUMBER, "most_pct", NULL);
    columns_gain(writeup, table, "shapley", "Order-free", NULL);
    table_column(table, TABLE_NUMBER, "share", "Share");
    table_note(table, "The gap is last against first. Order-free credit is the gain averaged over all orders (the "
                      "Shapley value), and the share is its part of the total.");
    columns_note_basis(writeup, table);

    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &writeup->analyses->parts[p];
        for (size_t i = 0; i < part->data->factor_count; i++)
            add_credit(writeup, table, part, &part->credits[i]);
    }
    return true;
}
