/* The JSON of `analyze` and `orderings`. */
#include "experiments/report/findings/json.h"

#include <math.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/findings/gate.h"
#include "experiments/report/findings/values.h"

static json_t *factors_json(const struct analysis *part)
{
    json_t *factors = json_object();
    for (size_t f = 0; f < part->data->factor_count; f++) {
        const struct factor *factor = &part->data->factors[f];
        json_object_set_new(factors, factor->name,
                            json_pack("{ss ss}", "baseline", factor->levels[factor->baseline], "target",
                                      factor->levels[part->credits[f].target->level]));
    }
    return factors;
}

static json_t *effects_json(const struct analysis *part)
{

    json_t *effects = json_object();
    for (size_t i = 0; i < part->change_count; i++)
        json_object_set_new(effects, part->changes[i].name, value_judged(&part->changes[i].effect));
    return effects;
}

static json_t *pairs_json(const struct analysis *part)
{

    json_t *pairs = json_object();
    for (size_t i = 0; i < part->pair_count; i++) {
        const struct pair *pair = &part->pairs[i];
        json_t *object = value_judged(&pair->interaction);
        json_object_update_new(object, json_pack("{so so sb sb ss? sb}", "expected", value_number(&pair->expected),
                                                 "observed", value_number(&pair->observed), "by_construction",
                                                 pair->by_construction, "ruled_out", pair->ruled_out, "explained_by",
                                                 account_name(pair->explained_by), "in_group", pair->in_group));
        json_object_set_new(pairs, pair->name, object);
    }
    return pairs;
}

static json_t *shapley_json(const struct credit *credit)
{
    json_t *object = value_number(&credit->shapley);
    json_object_set_new(object, "share", value_real(credit->share));
    return object;
}

static json_t *credits_json(const struct analysis *part)
{
    json_t *first = json_object(), *last = json_object(), *gap = json_object(), *steps = json_object();
    json_t *shapley = json_object();
    for (size_t f = 0; f < part->data->factor_count; f++) {
        const char *name = part->data->factors[f].name;
        const struct credit *credit = &part->credits[f];
        json_object_set_new(first, name, value_number(&credit->first));
        json_object_set_new(last, name, value_number(&credit->last));
        json_object_set_new(gap, name, value_judged(&credit->gap));
        json_object_set_new(steps, name, value_number(&credit->step));
        json_object_set_new(shapley, name, shapley_json(credit));
    }
    return json_pack("{so so so so so}", "first", first, "last", last, "gap", gap, "shapley", shapley, "steps", steps);
}

static json_t *scored_json(const struct analysis *part, const struct ladder *ladder)
{
    if (!ladder)
        return json_null();
    return json_pack("{so so so sb}", "sequence", value_sequence(part, ladder), "score", value_real(ladder->score),
                     "firm", value_firmness(ladder), "fails", ladder_fails(ladder));
}

static json_t *order_json(const struct analysis *part)
{
    if (!part->best)
        return json_null();
    return json_pack("{ss so so so so}", "tier", tier_name(part->order_tier), "declared",
                     scored_json(part, part->declared), "best", scored_json(part, part->best), "worst",
                     scored_json(part, part->worst), "best_working", scored_json(part, part->best_working));
}

static json_t *smallest_json(const struct analysis *part, const struct smallest_set *smallest)
{
    if (!smallest)
        return json_null();
    return json_pack("{so so sb}", "factors", value_set(part, smallest->set), "reach", value_real(smallest->reach),
                     "fails", smallest->fails);
}

static json_t *failed_cells_json(const struct analysis *part)
{
    json_t *cells = json_array();
    for (size_t cell = 0; cell < part->data->cell_count; cell++)
        if (analysis_cell_fails(part, cell))
            json_array_append_new(cells, value_cell(part->data, part->data->cells[cell].levels));
    return cells;
}

static json_t *condition_json(const struct dataset *data, const struct condition *condition)
{
    return json_pack("{so so sI}", "when", value_when(data, condition->when, condition->when_count), "gain",
                     value_number(&condition->gain), "comparisons", (json_int_t)condition->comparisons);
}

static json_t *conditions_json(const struct analysis *part)
{
    json_t *changes = json_object();
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        json_t *list = json_array();
        for (size_t i = 0; i < change->conditions.leaf_count; i++)
            json_array_append_new(list, condition_json(part->data, change->conditions.leaves[i]));
        json_object_set_new(changes, change->name, list);
    }
    return changes;
}

static json_t *groups_json(const struct analysis *part)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < part->change_count; i++) {
        uint64_t group = part->changes[i].conditions.group;
        size_t first = 0;
        while (part->changes[first].conditions.group != group)
            first++;
        if (group && first == i)
            json_array_append_new(groups, value_set(part, group));
    }
    return groups;
}

static json_t *savings_json(const struct analysis *part)
{
    const struct explanation *explanation = &part->explanation;
    if (explanation->account != ACCOUNT_TIME_ADDS)
        return json_null();
    double scale = explanation->in_seconds ? 1e6 : 1;
    json_t *changes = json_object();
    for (size_t i = 0; i < part->change_count; i++)
        json_object_set_new(changes, part->changes[i].name, value_real(scale * explanation->savings[i]));
    return json_pack("{ss so so}", "unit", explanation->in_seconds ? "us" : "share", "baseline",
                     value_real(scale * explanation->baseline_time), "changes", changes);
}

static json_t *explanation_json(const struct analysis *part)
{
    const struct explanation *explanation = &part->explanation;
    return json_pack("{so so ss? so so}", "conditions", conditions_json(part), "groups", groups_json(part), "account",
                     account_name(explanation->account), "savings", savings_json(part), "ceiling",
                     value_real(explanation->account == ACCOUNT_CEILING ? explanation->ceiling : NAN));
}

/* The cell names the context too, so that it can be given to any command. */
static json_t *priced_json(const struct dataset *whole, const struct analysis *part, const struct priced_cell *cell)
{
    if (!cell || !cell->levels)
        return json_null();
    json_t *levels = value_cell(part->data, cell->levels);
    json_object_update_new(levels, value_terms(whole, part->context, part->context_count));
    return json_pack("{so so so}", "cell", levels, "gain", value_number(&cell->gain), "value",
                     value_amount(cell->value));
}

static json_t *recommended_json(const struct dataset *whole, const struct analysis *part)
{
    const struct recommendation *recommended = part->recommended;
    if (!recommended)
        return json_null();
    json_t *object = priced_json(whole, part, &recommended->cell), *adds = json_object();
    for (size_t f = 0; f < part->data->factor_count; f++)
        if (set_has(recommended->changed, f))
            json_object_set_new(adds, analysis_change(part, f, recommended->cell.levels[f])->name,
                                value_number(&recommended->adds[f]));
    json_object_set_new(object, "adds", adds);
    return object;
}

static json_t *shapes_json(const struct analysis *part)
{
    json_t *shapes = json_object();
    for (const struct factor_shape *shape = part->shapes; shape < part->shapes + part->shape_count; shape++) {
        const struct factor *factor = &part->data->factors[shape->factor];
        json_object_set_new(shapes, factor->name,
                            json_pack("{ss ss ss ss so so}", "shape", shape_name(shape->kind), "best",
                                      factor->levels[shape->best], "from", factor->levels[shape->from], "to",
                                      factor->levels[shape->to], "over_least", value_number(&shape->over[0]),
                                      "over_greatest", value_number(&shape->over[1])));
    }
    return shapes;
}

static json_t *model_json(const struct analysis *part)
{
    const struct model *model = analysis_model(part);
    if (!model)
        return json_null();
    return json_pack("{sI so so so so}", "cells", (json_int_t)model->check.cells, "error",
                     value_real(model->check.error), "error_pct", value_real(analysis_pct(part, model->check.error)),
                     "explained", value_real(model->check.explained), "held", value_real(model->check.held));
}

static json_t *reused_json(const struct reuse *reuse)
{
    if (!reuse->trials)
        return json_null();
    return json_pack("{sI sI sI so}", "trials", (json_int_t)reuse->trials, "cells", (json_int_t)reuse->cells,
                     "measured_again", (json_int_t)reuse->measured_again, "shift", value_number(&reuse->shift));
}

static json_t *commit_steps_json(const struct analysis *part)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < part->commit_step_count; i++) {
        const struct commit_step *step = &part->commit_steps[i];
        const struct factor *factor = &part->data->factors[step->factor];
        json_array_append_new(steps, json_pack("{ss ss ss so}", "factor", factor->name, "level",
                                               factor->levels[step->level], "after", factor->levels[step->level_before],
                                               "gain", value_number(&step->gain)));
    }
    return steps;
}

static json_t *flagged_json(const struct analysis *part)
{
    json_t *flags = json_object();
    for (size_t f = 0; f < part->flagged_count; f++) {
        const struct flagged *flagged = &part->flagged[f];
        json_t *cells = json_array(), *doubted = json_array();
        for (size_t i = 0; i < flagged->cell_count; i++)
            json_array_append_new(cells, value_cell(part->data, part->data->cells[flagged->cells[i]].levels));
        for (size_t i = 0; i < part->change_count; i++)
            if (flagged->doubted[i])
                json_array_append_new(doubted, json_string(part->changes[i].name));
        json_object_set_new(
            flags, flagged->name,
            json_pack("{sI so so}", "trials", (json_int_t)flagged->trials, "cells", cells, "doubted", doubted));
    }
    return flags;
}

static json_t *never_together_json(const struct analyses *analyses)
{
    const struct dataset *data = analyses->data;
    json_t *list = json_array();
    for (size_t i = 0; analyses->constraints_found && i < data->exclusion_count; i++)
        json_array_append_new(list, value_terms(data, data->exclusions[i].terms, data->exclusions[i].term_count));
    return list;
}

static json_t *part_json(struct arena *arena, const struct analyses *analyses, const struct analysis *part)
{
    const struct dataset *whole = analyses->data;
    const struct analysis_flags *flags = &part->flags;
    json_t *object = value_heading(whole, part);
    json_object_update_new(object, json_pack("{ss sI sI sI sI}", "method", method_name(part->method), "trials",
                                             (json_int_t)part->trials, "failed", (json_int_t)part->failed, "cells",
                                             (json_int_t)part->cells, "rounds", (json_int_t)part->rounds));
    json_object_set_new(object, "factors", factors_json(part));
    json_object_set_new(object, "baseline", value_real(part->baseline.value));
    json_object_set_new(object, "total", value_number(&part->total));
    json_object_set_new(object, "recommended", recommended_json(whole, part));
    json_object_update_new(object, json_pack("{so so so so}", "best", priced_json(whole, part, part->confirmed),
                                             "shapes", shapes_json(part), "model", model_json(part), "reused",
                                             reused_json(&part->reuse)));
    json_object_set_new(object, "reference", priced_json(whole, part, &part->reference));
    json_object_set_new(object, "effects", effects_json(part));
    json_object_update_new(object, explanation_json(part));
    json_object_set_new(object, "commit_steps", commit_steps_json(part));
    json_object_set_new(object, "pairs", pairs_json(part));
    json_object_update_new(object, credits_json(part));
    json_object_set_new(object, "order", order_json(part));
    json_object_set_new(object, "smallest_set", smallest_json(part, part->smallest));
    json_object_set_new(object, "smallest_working_set", smallest_json(part, part->smallest_working));
    json_object_set_new(object, "failed_cells", failed_cells_json(part));
    json_object_set_new(object, "never_together", never_together_json(analyses));
    json_object_set_new(object, "flagged", flagged_json(part));
    json_object_set_new(object, "flags",
                        json_pack("{sb sb sb sb sb sb sb}", "rounds_ignored", flags->rounds_ignored, "dropped",
                                  flags->dropped, "drift", flags->drift, "outlier",
                                  flags->outlier || flags->stall_count, "bimodal", flags->bimodal, "few_rounds",
                                  flags->few_rounds, "fixed_order", flags->fixed_order));
    json_object_set_new(object, "findings", value_findings(findings_of_part(arena, part)));
    return object;
}

json_t *findings_json(struct arena *arena, const struct analyses *analyses)
{
    json_t *parts = json_array();
    for (size_t p = 0; p < analyses->part_count; p++)
        json_array_append_new(parts, part_json(arena, analyses, &analyses->parts[p]));
    json_t *object = value_parts(parts);
    json_object_set_new(object, "gate", analyses->gate ? gate_json(gate_words_of(arena, analyses->gate)) : json_null());
    json_object_set_new(object, "findings", value_findings(findings_of(arena, analyses)));
    return object;
}

static json_t *ladder_json(const struct analysis *part, const struct named_order *ordering)
{
    const struct ladder *ladder = ordering->ladder;
    json_t *steps = json_array();
    for (size_t i = 0; i < ladder->step_count; i++) {
        const struct ladder_step *step = &ladder->steps[i];
        json_array_append_new(steps, json_pack("{ss so so so sb sb}", "factor", part->data->factors[step->factor].name,
                                               "value", value_amount(step->value), "gain", value_number(&step->gain),
                                               "cumulative", value_number(&step->cumulative), "fails", step->fails,
                                               "ruled_out", step->ruled_out));
    }
    json_t *object = json_pack("{ss ss}", "name", ordering->name, "tier", tier_name(ladder->tier));
    json_object_update_new(object, scored_json(part, ladder));
    json_object_set_new(object, "steps", steps);
    return object;
}

static json_t *movement_json(const struct analysis *part)
{
    json_t *credits = json_object();
    for (size_t f = 0; f < part->data->factor_count; f++) {
        const struct credit *credit = &part->credits[f];
        json_object_set_new(credits, part->data->factors[f].name,
                            json_pack("{so so so so so so}", "first", value_number(&credit->first), "last",
                                      value_number(&credit->last), "gap", value_judged(&credit->gap), "shapley",
                                      shapley_json(credit), "least_pct", value_real(credit->least_pct), "most_pct",
                                      value_real(credit->most_pct)));
    }
    return credits;
}

bool orderings_json(const struct writeup *writeup, json_t **out, struct error *err)
{
    const struct analyses *analyses = writeup->analyses;
    struct named_orders *orders = ARENA_NEW(writeup->arena, struct named_orders, analyses->part_count);
    for (size_t p = 0; p < analyses->part_count; p++)
        if (!writeup_orders(writeup, &analyses->parts[p], true, &orders[p], err))
            return false;

    json_t *parts = json_array();
    for (size_t p = 0; p < analyses->part_count; p++) {
        const struct analysis *part = &analyses->parts[p];
        json_t *object = value_heading(analyses->data, part), *ladders = json_array();
        for (size_t i = 0; i < orders[p].count; i++)
            json_array_append_new(ladders, ladder_json(part, &orders[p].items[i]));
        json_object_set_new(object, "baseline", value_real(part->baseline.value));
        json_object_set_new(object, "orders", ladders);
        json_object_set_new(object, "credit", movement_json(part));
        json_array_append_new(parts, object);
    }
    *out = value_parts(parts);
    return true;
}
