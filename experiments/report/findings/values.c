#include "experiments/report/findings/values.h"

#include <math.h>

#include "experiments/analysis/rules.h"

json_t *value_real(double value)
{
    return isfinite(value) ? json_real(value + 0.0) : json_null(); /* the addition turns -0 into 0 */
}

json_t *value_number(const struct number *number)
{
    const struct {
        const char *key;
        double value;
    } fields[] = {
        {"est", number->est},       {"se", number->se},
        {"df", number->df},         {"lo", number->lo},
        {"hi", number->hi},         {"p", number->p},
        {"pct", number->pct},       {"pct_lo", number->pct_lo},
        {"pct_hi", number->pct_hi}, {"unmeasured", number->unmeasured},
    };
    json_t *object = json_pack("{ss}", "tier", tier_name(number->tier));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_set_new(object, fields[i].key, value_real(fields[i].value));
    return object;
}

json_t *value_judged(const struct number *number)
{
    json_t *object = value_number(number);
    json_t *rounds = number->rounds_needed ? json_integer((json_int_t)number->rounds_needed) : NULL;
    json_object_update_new(object, json_pack("{so ss? so?}", "p_holm", value_real(number->p_holm), "verdict",
                                             verdict_name(number->verdict), "rounds_needed", rounds));
    return object;
}

json_t *value_amount(struct amount amount)
{
    return json_pack("{ss so so so}", "tier", tier_name(amount.tier), "value", value_real(amount.value), "lo",
                     value_real(amount.lo), "hi", value_real(amount.hi));
}

json_t *value_set(const struct analysis *part, uint64_t set)
{
    json_t *names = json_array();
    for (size_t f = 0; f < part->data->factor_count; f++)
        if (set_has(set, f))
            json_array_append_new(names, json_string(part->data->factors[f].name));
    return names;
}

json_t *value_sequence(const struct analysis *part, const struct ladder *ladder)
{
    json_t *names = json_array();
    for (size_t i = 0; i < ladder->step_count; i++)
        json_array_append_new(names, json_string(part->data->factors[ladder->steps[i].factor].name));
    return names;
}

json_t *value_firmness(const struct ladder *ladder)
{
    json_t *firm = json_array();
    for (size_t i = 0; i + 1 < ladder->step_count; i++)
        json_array_append_new(firm, json_boolean(ladder->steps[i].firm));
    return firm;
}

json_t *value_cell(const struct dataset *data, const uint16_t *levels)
{
    json_t *cell = json_object();
    for (size_t f = 0; f < data->factor_count; f++)
        json_object_set_new(cell, data->factors[f].name, json_string(data->factors[f].levels[levels[f]]));
    return cell;
}

json_t *value_terms(const struct dataset *data, const struct dataset_term *terms, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        const struct factor *factor = &data->factors[terms[i].factor];
        json_object_set_new(object, factor->name, json_string(factor->levels[terms[i].level]));
    }
    return object;
}

json_t *value_when(const struct dataset *data, const struct level_set *sets, size_t count)
{
    json_t *when = json_object();
    for (size_t i = 0; i < count; i++) {
        const struct factor *factor = &data->factors[sets[i].factor];
        json_t *levels = json_array();
        for (size_t level = 0; level < sets[i].count; level++)
            json_array_append_new(levels, json_string(factor->levels[sets[i].levels[level]]));
        json_object_set_new(when, factor->name, levels);
    }
    return when;
}

json_t *value_sources(const struct store_source *sources, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{ss ss ss ss ss}", "kind", sources[i].kind, "name", sources[i].name, "ref",
                                        sources[i].ref, "id", sources[i].id, "subject", sources[i].subject));
    return list;
}

json_t *value_findings(struct findings findings)
{
    static const char *const kinds[] = {"result", "advice", "open", "caution"};
    json_t *list = json_array();
    for (size_t i = 0; i < findings.count; i++)
        json_array_append_new(list, json_pack("{ss ss ss}", "kind", kinds[findings.items[i].kind], "code",
                                              findings.items[i].code, "text", findings.items[i].text));
    return list;
}

json_t *value_heading(const struct dataset *whole, const struct analysis *part)
{
    json_t *context = value_terms(whole, part->context, part->context_count);
    return json_pack("{ss ss? sb so ss sb ss sf sf}", "metric", part->metric->name, "pattern", whole->pattern,
                     "geometric_mean", part->geometric_mean, "context", context, "better",
                     part->sign > 0 ? "higher" : "lower", "better_guessed", part->metric->better_guessed, "scale",
                     part->linear ? "linear" : "log", "alpha", part->alpha, "margin", whole->settings.margin);
}

json_t *value_parts(json_t *parts)
{
    json_t *first = json_copy(json_array_get(parts, 0));
    json_object_set(first, "parts", json_array_size(parts) > 1 ? parts : json_null());
    json_decref(parts);
    return first;
}
