#include "experiments/analysis/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/engine.h"

const char *gate_verdict_name(enum gate_verdict verdict)
{
    static const char *const names[] = {"proved", "unproved", "failed"};
    return names[verdict];
}

double gate_worst_case(const struct analysis *part, const struct number *gain)
{
    return part->sign > 0 ? gain->lo : -gain->hi;
}

/* Whether some cell with this change always failed, though the same cell without it worked. */
static bool breaks_a_cell(const struct analysis *part, const struct change *change)
{
    const struct dataset *data = part->data;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (data->cells[cell].levels[change->factor] != change->level || !analysis_cell_fails(part, cell))
            continue;
        uint16_t levels[DATASET_MAX_FACTORS];
        memcpy(levels, data->cells[cell].levels, data->factor_count * sizeof *levels);
        levels[change->factor] = (uint16_t)data->factors[change->factor].baseline;
        size_t without = dataset_find_cell(data, levels);
        if (without != DATASET_NONE && part->summaries[without].trials)
            return true;
    }
    return false;
}

static void add_check(struct gate *gate, struct gate_check check)
{
    *ARENA_PUSH(check.part->data->arena, gate->checks, gate->check_count) = check;
    gate->verdict = check.verdict > gate->verdict ? check.verdict : gate->verdict;
}

/* SURE says that the gain is clear of 0, among all that were asked about. */
static void check_gain(struct gate *gate, struct gate_check check, bool sure)
{
    double margin = quantities_margin(check.part);
    check.subject = GATE_GAIN;
    check.verdict = sure && check.part->sign * check.gain->est < -margin ? GATE_FAILED
                    : gate_worst_case(check.part, check.gain) >= -margin ? GATE_PROVED
                                                                         : GATE_UNPROVED;
    add_check(gate, check);
}

static void check_change(struct gate *gate, const struct analysis *part, const struct change *change, double alpha)
{
    if (breaks_a_cell(part, change))
        add_check(gate, (struct gate_check){GATE_FAILED, GATE_BROKEN_CELL, part, .change = change});
    else if (change->failed && change->p_fails_more < alpha)
        add_check(gate, (struct gate_check){GATE_FAILED, GATE_FAILURES, part, .change = change});
    else if (change->failures_lopsided &&
             change->failed * change->tried_without > change->failed_without * change->tried)
        add_check(gate, (struct gate_check){GATE_UNPROVED, GATE_FAILURES, part, .change = change});

    const struct conditions *conditions = &change->conditions;
    struct gate_check check = {.part = part, .change = change, .gain = &change->effect};
    bool sure = change->effect.verdict == VERDICT_WORSE;
    if (!number_has_interval(check.gain) && conditions->root && number_has_interval(&conditions->root->gain)) {
        check.gain = &conditions->root->gain;
        sure = conditions->root->sure;
    }
    check_gain(gate, check, sure);
    for (size_t i = 0; conditions->main && i < conditions->leaf_count; i++) {
        check.condition = conditions->leaves[i];
        check.gain = &check.condition->gain;
        if (number_has_interval(check.gain))
            check_gain(gate, check, check.condition->sure);
    }
}

/* As a share of the margin, so that metrics in different units compare. */
static double badness(const struct gate_check *check)
{
    const struct analysis *part = check->part;
    double gain = check->verdict == GATE_FAILED ? part->sign * check->gain->est : gate_worst_case(part, check->gain);
    return isnan(gain) ? INFINITY : -gain / (quantities_margin(part) > 0 ? part->margin : 1);
}

static int worst_first(const void *left, const void *right)
{
    const struct gate_check *a = left, *b = right;
    if (a->verdict != b->verdict)
        return (int)b->verdict - (int)a->verdict;
    if (a->subject != b->subject)
        return (int)a->subject - (int)b->subject;
    if (a->subject != GATE_GAIN || badness(a) == badness(b))
        return (a->part > b->part) - (a->part < b->part);
    return badness(a) > badness(b) ? -1 : 1;
}

static bool find_factor(const struct analyses *analyses, const char *name, size_t *factor, struct error *err)
{
    if (!dataset_typed_factor(analyses->data, name, factor, err))
        return false;
    *factor = dataset_find_factor(analyses->parts->data, analyses->data->factors[*factor].name);
    return *factor != DATASET_NONE || error_input(err, "'%s' is a context or has one level, so it has no effect", name);
}

bool gate_judge(const struct analyses *analyses, const char *const *names, size_t count, struct gate *out,
                struct error *err)
{
    uint64_t gated = 0;
    size_t factor, changes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!find_factor(analyses, names[i], &factor, err))
            return false;
        gated |= set_of(factor);
    }
    for (size_t i = 0; i < analyses->parts->change_count; i++)
        changes += set_has(gated, analyses->parts->changes[i].factor);
    /* The gains' tests have half of alpha on the side of a loss. A trial fails for all of its metrics at once. */
    double alpha = analyses->parts->alpha / 2 / (double)(changes * analyses->context_count);
    *out = (struct gate){0};
    for (const struct analysis *part = analyses->parts; part < analyses->parts + analyses->part_count; part++)
        for (size_t i = 0; i < part->change_count; i++)
            if (set_has(gated, part->changes[i].factor))
                check_change(out, part, &part->changes[i], alpha);
    if (out->check_count)
        qsort(out->checks, out->check_count, sizeof *out->checks, worst_first);
    return true;
}

bool gate_check_evidence(const struct gate *gate, struct error *err)
{
    for (size_t i = 0; i < gate->check_count; i++) {
        const struct gate_check *check = &gate->checks[i];
        const struct analysis *part = check->part;
        if (check->subject == GATE_GAIN && !number_has_interval(check->gain))
            return error_input(err, "cannot gate on '%s'%s%s: its effect has no interval; %s", check->change->name,
                               *part->label ? " for " : "", part->label,
                               part->method == METHOD_NONE ? "run two rounds or more"
                                                           : "run more of its cells, as `design: full` does");
    }
    return true;
}
