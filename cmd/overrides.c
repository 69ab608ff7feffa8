#include "cmd/overrides.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

static bool is_listed(const size_t *factors, size_t count, size_t factor)
{
    for (size_t i = 0; i < count; i++)
        if (factors[i] == factor)
            return true;
    return false;
}

bool overrides_select_factors(const struct invocation *call, struct dataset **data, struct error *err)
{
    const struct dataset *whole = *data;
    const char *list = flag_value(call, "factors", NULL);
    if (!list || !whole->stored)
        return true;
    size_t kept[DATASET_MAX_FACTORS], count = 0;
    for (char **name = text_split(call->arena, list, ",", NULL); *name; name++) {
        size_t factor;
        if (!dataset_typed_factor(whole, text_trim(*name), &factor, err))
            return error_wrap(err, "--factors");
        if (is_listed(kept, count, factor))
            return error_input(err, "--factors names '%s' twice", whole->factors[factor].name);
        kept[count++] = factor;
    }
    *data = dataset_select(whole, kept, count, NULL, 0);
    for (size_t f = 0; f < whole->factor_count; f++)
        if (!is_listed(kept, count, f) && whole->factors[f].level_count > 1)
            dataset_note(*data, "column-left-out",
                         "--factors leaves out %s, so every number is an average over its levels as they were run.",
                         whole->factors[f].name);
    return true;
}

static bool set_baseline(struct dataset *data, struct factor *factor, const char *value, struct error *err)
{
    size_t level = dataset_typed_level(factor, value);
    if (level == DATASET_NONE)
        return error_input(err, "%s has no level '%s'; its levels are %s", factor->name, value,
                           text_join(data->arena, factor->levels, factor->level_count, ", "));
    factor->baseline = level;
    factor->baseline_fixed = true;
    return true;
}

static bool set_cost(struct dataset *data, struct factor *factor, const char *value, struct error *err)
{
    (void)data;
    if (!units_parse_number(value, &factor->cost) || factor->cost < 1e-9 || factor->cost > 1e9)
        return error_input(err, "the cost of %s is '%s'; it must be a number from 1e-9 to 1e9, such as 2", factor->name,
                           value);
    return true;
}

/* A flag that takes FACTOR=VALUE,FACTOR=VALUE. */
struct assignment {
    const char *flag, *form;
    bool (*set)(struct dataset *data, struct factor *factor, const char *value, struct error *err);
};

static const struct assignment assignments[] = {
    {"baseline", "FACTOR=LEVEL", set_baseline},
    {"cost", "FACTOR=NUMBER", set_cost},
};

static bool assign(struct dataset *data, const struct assignment *assignment, const char *text, struct error *err)
{
    char *name = arena_text(data->arena, text), *equals = strchr(name, '=');
    if (!equals)
        return error_input(err, "'%s' must have the form %s", text, assignment->form);
    *equals = '\0';
    size_t factor;
    return dataset_typed_factor(data, text_trim(name), &factor, err) &&
           assignment->set(data, &data->factors[factor], text_trim(equals + 1), err);
}

static bool assign_list(struct dataset *data, const struct assignment *assignment, const char *list, struct error *err)
{
    /* A level may hold commas itself, as in cpus=0,1, so the whole text is tried first. */
    if (assign(data, assignment, list, err))
        return true;
    size_t count;
    char **items = text_split(data->arena, list, ",", &count);
    for (size_t i = 0; i < count; i++)
        if (!assign(data, assignment, items[i], err))
            return false;
    return count > 0;
}

static bool set_settings(const struct invocation *call, struct dataset *data, struct error *err)
{
    struct dataset_settings *settings = &data->settings;
    const char *margin = flag_value(call, "margin", NULL), *alpha = flag_value(call, "alpha", NULL);
    if (margin && !(units_parse_percent(margin, &settings->margin) && settings->margin >= 0))
        return error_input(err, "--margin is '%s'; it must be a percentage with its %% sign, such as 5%%", margin);
    if (alpha && !(units_parse_number(alpha, &settings->alpha) && settings->alpha >= 1e-9 && settings->alpha <= 0.5))
        return error_input(err, "--alpha is '%s'; it must be a chance from 1e-9 to 0.5, such as 0.05", alpha);
    if (flag_given(call, "scale"))
        settings->linear = text_equal(flag_value(call, "scale", NULL), "linear");
    for (size_t m = 0; flag_given(call, "better") && m < data->metric_count; m++)
        dataset_set_better(&data->metrics[m], text_equal(flag_value(call, "better", NULL), "lower"));
    return true;
}

/* A gate must not pass because the level that it guards became the baseline. */
static void keep_gated_baselines(const struct invocation *call, struct dataset *data)
{
    size_t count, factor;
    const char **names = flag_values(call, "gate", &count);
    struct error reported_by_the_gate;
    for (size_t i = 0; i < count; i++)
        if (dataset_typed_factor(data, names[i], &factor, &reported_by_the_gate))
            data->factors[factor].baseline_fixed = true;
}

bool overrides_apply(const struct invocation *call, struct dataset **data, struct error *err)
{
    if (!overrides_select_factors(call, data, err))
        return false;
    for (const struct assignment *row = assignments; row < assignments + COUNT_OF(assignments); row++) {
        size_t count;
        const char **lists = flag_values(call, row->flag, &count);
        for (size_t i = 0; i < count; i++)
            if (!assign_list(*data, row, lists[i], err))
                return error_wrap(err, "--%s", row->flag);
    }
    keep_gated_baselines(call, *data);
    return set_settings(call, *data, err);
}
