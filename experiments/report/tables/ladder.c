/* Orders as ladders: one order with its metrics side by side, or several orders side by side. */
#include <math.h>

#include "base/text.h"
#include "experiments/analysis/rules.h"
#include "experiments/report/selection.h"
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"

/* Rung 0 is the baseline, and rung N follows the Nth step. */
static const char *rung_name(const struct analysis *part, const struct ladder *ladder, size_t rung)
{
    return rung ? part->credits[ladder->steps[rung - 1].factor].target->name : "baseline";
}

static void columns_rung(const struct writeup *writeup, struct table *table, const char *prefix, const char *title,
                         const char *group)
{
    table_column(table, TABLE_ESTIMATE, arena_printf(table->arena, "%svalue", prefix), title)->group = group;
    columns_gain(writeup, table, arena_printf(table->arena, "%sgain", prefix), "Gain", group);
}

/* BRIEF leaves the value's interval to programs. */
static void cells_rung(struct table *table, const struct analysis *part, const struct ladder *ladder, size_t rung,
                       bool brief)
{
    const struct ladder_step *step = rung ? &ladder->steps[rung - 1] : NULL;
    struct amount value = step ? step->value : part->baseline;
    struct table_cell *cell = table_value(table, writeup_amount(value), value.tier);
    if (brief)
        cell->range = NULL;
    if (step ? step->fails : analysis_fails(part, 0)) {
        cell->text = arena_printf(table->arena, "%s !", isfinite(value.value) ? cell->text : "failed");
        cell->tone = TABLE_BAD;
        table_note(table, "! Every trial of this combination failed, so it may not work at all.");
    }
    if (step && step->ruled_out)
        table_note(table, "The constraints rule out the combination that %s leads to.", rung_name(part, ladder, rung));
    cells_gain(table, part, step ? &step->gain : NULL);
}

/* The same steps for another metric. They must lead through the same cells, or a row would mix two configurations. */
static bool follow(const struct writeup *writeup, const struct analysis *lead, const struct ladder *ladder,
                   const struct analysis *part, const struct ladder **out, struct error *err)
{
    size_t *sequence = ARENA_NEW(writeup->arena, size_t, ladder->step_count);
    for (size_t i = 0; i < ladder->step_count; i++) {
        sequence[i] = ladder->steps[i].factor;
        const struct change *led = lead->credits[sequence[i]].target, *own = part->credits[sequence[i]].target;
        if (led->level != own->level)
            return error_input(err, "%s is best with %s and %s with %s, so they share no ladder; export one at a time",
                               lead->metric->name, led->name, part->metric->name, own->name);
    }
    *out = analysis_ladder(part, sequence, ladder->step_count);
    return true;
}

/* A pattern may match a hundred metrics, so its ladder is that of their geometric mean. */
static size_t ladder_metric_count(const struct analyses *analyses)
{
    return analyses->parts[0].geometric_mean ? 1 : analyses->metric_count;
}

static bool add_ladder(const struct writeup *writeup, struct table *table, const struct analysis *lead,
                       struct named_order order, struct error *err)
{
    size_t count = ladder_metric_count(writeup->analyses), stride = writeup->analyses->context_count;
    const struct ladder **ladders = ARENA_NEW(table->arena, const struct ladder *, count);
    ladders[0] = order.ladder;
    for (size_t m = 1; m < count; m++)
        if (!follow(writeup, lead, order.ladder, &lead[m * stride], &ladders[m], err))
            return false;
    uint64_t set = 0;
    for (size_t rung = 0; rung <= order.ladder->step_count; rung++) {
        cells_context(writeup, table, lead);
        table_text(table, order.name);
        table_count(table, (int64_t)rung);
        table_text(table, rung_name(lead, order.ladder, rung));
        for (size_t m = 0; m < count; m++) {
            cells_rung(table, &lead[m * stride], ladders[m], rung, count > 1);
            cells_gain(table, &lead[m * stride], rung ? &ladders[m]->steps[rung - 1].cumulative : NULL);
        }
        set |= rung ? set_of(order.ladder->steps[rung - 1].factor) : 0;
        if (writeup->traceable)
            table_link_row(table, (struct table_link){
                                      .cells = selection_pattern(writeup, selection_of_set(writeup, lead, set, NULL))});
    }
    return true;
}

bool tables_ladder(const struct writeup *writeup, struct table *table, struct error *err)
{
    const struct analyses *analyses = writeup->analyses;
    size_t count = ladder_metric_count(analyses);
    table->title = "The changes, one after another";
    columns_context(writeup, table);
    table_column(table, TABLE_TEXT, "order", writeup->order_count > 1 ? "Order" : NULL);
    table_column(table, TABLE_NUMBER, "step", "Step");
    table_column(table, TABLE_TEXT, "change", "Change");
    table_end_names(table);
    for (size_t m = 0; m < count; m++) {
        const char *metric = analyses->parts[m * analyses->context_count].metric->name;
        const char *prefix = count > 1 ? arena_printf(table->arena, "%s:", metric) : "";
        columns_rung(writeup, table, prefix, count > 1 ? "Value" : metric, count > 1 ? metric : NULL);
        columns_gain(writeup, table, arena_printf(table->arena, "%stotal", prefix), count > 1 ? NULL : "So far", NULL);
    }
    table_note(table, "Each gain is over the step before, so it holds only for this order.");
    columns_note_basis(writeup, table);

    for (size_t c = 0; c < analyses->context_count; c++) {
        struct named_orders orders;
        if (!writeup_orders(writeup, &analyses->parts[c], false, &orders, err))
            return false;
        for (size_t i = 0; i < orders.count; i++)
            if (!add_ladder(writeup, table, &analyses->parts[c], orders.items[i], err))
                return false;
    }
    return true;
}

static void add_orders_in_turn(const struct writeup *writeup, struct table *table, const struct analysis *part,
                               struct named_orders orders)
{
    for (size_t i = 0; i < orders.count; i++) {
        const struct ladder *ladder = orders.items[i].ladder;
        for (size_t rung = 0; rung <= ladder->step_count; rung++) {
            cells_part(writeup, table, part);
            table_text(table, orders.items[i].name);
            table_count(table, (int64_t)rung);
            table_text(table, rung_name(part, ladder, rung));
            cells_rung(table, part, ladder, rung, false);
            cells_gain(table, part, rung ? &ladder->steps[rung - 1].cumulative : NULL);
            table_number(table, ladder->score_pct);
        }
    }
}

static void columns_in_turn(const struct writeup *writeup, struct table *table)
{
    table_column(table, TABLE_TEXT, "order", "Order");
    table_column(table, TABLE_NUMBER, "step", "Step");
    table_column(table, TABLE_TEXT, "change", "Change");
    table_end_names(table);
    columns_rung(writeup, table, "", "Value", NULL);
    columns_gain(writeup, table, "total", "So far", NULL);
    table_column(table, TABLE_NUMBER, "score_pct", NULL);
}

static void add_side_by_side(const struct writeup *writeup, struct table *table, const struct analysis *part,
                             struct named_orders orders)
{
    table_column(table, TABLE_NUMBER, NULL, "Step");
    table_end_names(table);
    for (size_t i = 0; i < orders.count; i++) {
        table_column(table, TABLE_TEXT, NULL, "Change")->group = orders.items[i].name;
        columns_rung(writeup, table, "", part->metric->name, orders.items[i].name);
    }
    for (size_t rung = 0; rung <= part->declared->step_count; rung++) {
        cells_part(writeup, table, part);
        table_count(table, (int64_t)rung);
        for (size_t i = 0; i < orders.count; i++) {
            const struct ladder *ladder = orders.items[i].ladder;
            table_text(table, rung_name(part, ladder, rung));
            cells_rung(table, part, ladder, rung, true);
        }
    }
}

static void note_scores(struct table *table, const struct analysis *part, struct named_orders orders)
{
    const char **scores = NULL;
    size_t count = 0;
    for (size_t i = 0; i < orders.count; i++) {
        const struct ladder *ladder = orders.items[i].ladder;
        struct digits score = writeup_score(part, ladder);
        if (isfinite(ladder->score))
            *ARENA_PUSH(table->arena, scores, count) =
                arena_printf(table->arena, "%s %s", orders.items[i].name, score.value);
    }
    if (count && part->data->factor_count > 1)
        table_note(table, "%s%sMean gain in hand while the work is under way: %s.", part->label,
                   *part->label ? ": " : "", text_join(table->arena, scores, count, "; "));
}

bool tables_orderings(const struct writeup *writeup, struct table *table, struct error *err)
{
    const struct analyses *analyses = writeup->analyses;
    /* Parts need not have the same orders, so only one part's can be columns. */
    bool side_by_side = analyses->part_count == 1 && !writeup_for_programs(writeup);
    table->title = "The same changes in different orders";
    columns_part(writeup, table);
    if (!side_by_side)
        columns_in_turn(writeup, table);
    table_note(table, "Every order ends at the same place; a good one collects the gain early.");
    for (size_t p = 0; p < analyses->part_count; p++) {
        struct named_orders orders;
        if (!writeup_orders(writeup, &analyses->parts[p], true, &orders, err))
            return false;
        (side_by_side ? add_side_by_side : add_orders_in_turn)(writeup, table, &analyses->parts[p], orders);
        note_scores(table, &analyses->parts[p], orders);
    }
    columns_note_basis(writeup, table);
    return true;
}
