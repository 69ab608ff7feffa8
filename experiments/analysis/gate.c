/* comparison_gate: two builds as the levels of one factor, in one run. */
#include <math.h>
#include <string.h>

#include "experiments/analysis/comparison.h"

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

static const char *where(const struct analysis *part)
{
    return *part->label ? arena_printf(part->data->arena, " for %s", part->label) : "";
}

static bool check_change(const struct analysis *part, const struct change *change, struct error *err)
{
    const struct factor *factor = &part->data->factors[change->factor];
    const struct number *effect = &change->effect;
    if (breaks_a_cell(part, change))
        return error_as(err, ERROR_GATE, "gate failed%s: %s=%s always fails where %s works", where(part), factor->name,
                        factor->levels[change->level], factor->levels[factor->baseline]);
    if (effect->verdict != VERDICT_WORSE || fabs(effect->est) <= part->margin)
        return true;
    bool percent = isfinite(effect->pct);
    return error_as(err, ERROR_GATE, "gate failed%s: %s=%s is worse than %s, at %+.1f%s with a margin of %g%%",
                    where(part), factor->name, factor->levels[change->level], factor->levels[factor->baseline],
                    percent ? effect->pct : effect->est, percent ? "%" : "", 100 * part->data->settings.margin);
}

static bool check_evidence(const struct analysis *part, const struct change *change, struct error *err)
{
    if (number_has_interval(&change->effect))
        return true;
    const char *cure = "run more of its cells, as `design: full` does";
    if (!part->complete)
        cure = "effects need 16 factors or fewer";
    else if (part->method == METHOD_NONE)
        cure = "run two rounds or more";
    return error_input(err, "cannot gate on '%s'%s: its effect has no interval; %s", change->name, where(part), cure);
}

static bool check_all(const struct analyses *analyses, size_t factor,
                      bool (*check)(const struct analysis *, const struct change *, struct error *), struct error *err)
{
    for (const struct analysis *part = analyses->parts; part < analyses->parts + analyses->part_count; part++)
        for (size_t i = 0; i < part->change_count; i++)
            if (part->changes[i].factor == factor && !check(part, &part->changes[i], err))
                return false;
    return true;
}

bool comparison_find_gate(const struct analyses *analyses, const char *name, size_t *factor, struct error *err)
{
    if (!dataset_typed_factor(analyses->data, name, factor, err))
        return false;
    *factor = dataset_find_factor(analyses->parts->data, analyses->data->factors[*factor].name);
    return *factor != DATASET_NONE || error_input(err, "'%s' is a context or has one level, so it has no effect", name);
}

bool comparison_gate(const struct analyses *analyses, const size_t *factors, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!check_all(analyses, factors[i], check_change, err))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!check_all(analyses, factors[i], check_evidence, err))
            return false;
    return true;
}
