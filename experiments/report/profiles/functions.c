/* Profiles compared function by function.
 *
 * Every caller of a function that changed has changed by as much, so ranking by size would list main and the system
 * call entry first. Ranking by clarity does not: a caller has the same change and more noise. */
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "experiments/report/profiles/align.h"
#include "experiments/report/profiles/views.h"
#include "experiments/report/selection.h"

enum {
    MAX_SIDES = 4,
    MIN_ROWS = 5,
};

struct function {
    uint32_t id;
    struct cost total[MAX_SIDES]; /* with its callees */
    struct cost own[MAX_SIDES];
    struct cost contrast, own_contrast; /* the weighted sums over the sides */
    const struct stack *last_seen;
};

struct comparison {
    const struct profile *sides[MAX_SIDES];
    double weights[MAX_SIDES];
    size_t side_count;
    struct function *functions; /* those that were seen, the clearest first */
    size_t count;
    struct function all;
};

static void tally(struct function *functions, const struct profile *profile, size_t side)
{
    for (const struct stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count; stack++) {
        for (size_t i = 0; i < stack->depth; i++) {
            struct function *function = &functions[stack->frames[i]];
            if (function->last_seen == stack) /* recursion counts once */
                continue;
            function->last_seen = stack;
            function->total[side] = cost_add(function->total[side], 1, stack->cost);
        }
        struct function *leaf = &functions[stack->frames[stack->depth - 1]];
        leaf->own[side] = cost_add(leaf->own[side], 1, stack->cost);
    }
}

/* Nothing, with no variance, if no side has any. */
static struct cost contrast_of(const struct comparison *comparison, const struct cost *costs)
{
    struct cost sum = {0};
    bool seen = false;
    for (size_t side = 0; side < comparison->side_count; side++) {
        sum = cost_add(sum, comparison->weights[side], cost_with_doubt(comparison->sides[side], costs[side]));
        seen |= costs[side].value > 0;
    }
    return seen ? sum : (struct cost){0};
}

static void weigh(const struct comparison *comparison, struct function *function)
{
    function->contrast = contrast_of(comparison, function->total);
    function->own_contrast = contrast_of(comparison, function->own);
}

static int clearer_first(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    double a_clarity = cost_clarity(a->contrast), b_clarity = cost_clarity(b->contrast);
    return a_clarity != b_clarity ? (a_clarity < b_clarity) - (a_clarity > b_clarity)
                                  : (a->id > b->id) - (a->id < b->id);
}

static int costlier_first(const void *left, const void *right)
{
    double a = ((const struct function *)left)->own[0].value, b = ((const struct function *)right)->own[0].value;
    return a != b ? (a < b) - (a > b) : clearer_first(left, right);
}

static void compare(struct arena *arena, const struct profiles *profiles, struct comparison *comparison)
{
    struct function *functions = ARENA_NEW(arena, struct function, profiles->functions.count);
    for (size_t side = 0; side < comparison->side_count; side++) {
        for (size_t i = 0; i < profiles->functions.count; i++)
            functions[i].last_seen = NULL;
        tally(functions, comparison->sides[side], side);
        comparison->all.total[side] = comparison->all.own[side] = comparison->sides[side]->total;
    }
    weigh(comparison, &comparison->all);
    comparison->functions = functions;
    for (size_t i = 0; i < profiles->functions.count; i++) {
        functions[i].id = (uint32_t)i;
        weigh(comparison, &functions[i]);
        if (functions[i].contrast.variance > 0)
            functions[comparison->count++] = functions[i];
    }
    qsort(functions, comparison->count, sizeof *functions, comparison->side_count > 1 ? clearer_first : costlier_first);
}

/* A column of costs has one number of decimals: enough for three digits of the whole, and one more. */
static void add_cost(struct table *table, const struct comparison *comparison, double value)
{
    int decimals = (int)fmin(fmax(3 - floor(log10(comparison->all.total[0].value)), 0), 6);
    table_shown(table, value, arena_printf(table->arena, "%.*f", decimals, value));
}

static void add_contrast(struct table *table, struct cost contrast)
{
    struct table_cell *cell =
        contrast.variance > 0 ? table_change(table, cost_interval(contrast), TIER_MEASURED) : table_blank(table);
    if (cost_clarity(contrast) >= COST_CLEAR)
        cell->tone = contrast.value < 0 ? TABLE_GOOD : TABLE_BAD;
}

static void add_function(struct table *table, const struct profiles *profiles, const struct comparison *comparison,
                         const struct function *function)
{
    bool all = function == &comparison->all;
    table_text(table, all ? "(all)" : profiles_function_name(table->arena, profiles, function->id));
    table_text(table, all ? NULL : profiles_in_kernel(profiles, function->id) ? "kernel" : "user");
    size_t last = comparison->side_count - 1;
    if (last == 0) {
        double share = 100 * function->own[0].value / comparison->all.total[0].value;
        add_cost(table, comparison, function->total[0].value);
        add_cost(table, comparison, function->own[0].value);
        table_shown(table, share, arena_printf(table->arena, "%.1f%%", share));
        return;
    }
    for (size_t side = 0; side < last; side++)
        add_cost(table, comparison, function->total[side].value);
    if (comparison->side_count == MAX_SIDES)
        add_cost(table, comparison, function->total[last].value - function->contrast.value);
    add_cost(table, comparison, function->total[last].value);
    add_contrast(table, function->contrast);
    add_contrast(table, all ? (struct cost){0} : function->own_contrast);
}

/* Under a LIMIT, rows that show only noise are left out too, but for a few that show how much noise there is. */
static size_t row_count(const struct comparison *comparison, size_t limit)
{
    bool trims = limit != SIZE_MAX && comparison->side_count > 1;
    size_t count = 0;
    while (count < comparison->count && count < limit &&
           (!trims || count < MIN_ROWS || cost_clarity(comparison->functions[count].contrast) >= COST_CLEAR))
        count++;
    return count;
}

static void add_rows(struct table *table, const struct profiles *profiles, struct comparison *comparison, size_t limit)
{
    const char *alignment = align_profiles(table->arena, profiles, comparison->sides, comparison->side_count);
    compare(table->arena, profiles, comparison);
    size_t count = row_count(comparison, limit);
    add_function(table, profiles, comparison, &comparison->all);
    for (size_t i = 0; i < count; i++)
        add_function(table, profiles, comparison, &comparison->functions[i]);

    table_note(table, "A function's cost includes its callees, except under \"own code\". The %s come first%s.",
               comparison->side_count > 1 ? "clearest" : "costliest",
               count < comparison->count ? arena_printf(table->arena, ": %zu of %zu", count, comparison->count) : "");
    if (comparison->side_count > 1)
        table_note(table, "The 95%% intervals cover the noise of sampling, not that between trials.");
    if (alignment)
        table_note(table, "%s", alignment);
    table_note(table, "%s", profiles_limits(table->arena, comparison->sides, comparison->side_count));
}

static void columns_function(struct table *table)
{
    table_column(table, TABLE_TEXT, "function", "Function");
    table_column(table, TABLE_TEXT, "space", "In");
}

/* The key says the unit, which depends on the load. */
static void column_cost(struct table *table, const struct profiles *profiles, enum table_type type, const char *key,
                        const char *title)
{
    table_column(table, type, arena_printf(table->arena, "%s_%s", key, profiles->per_request ? "us" : "ms"), title);
}

void functions_list(struct table *table, const struct profiles *profiles, const struct profile *profile, size_t limit)
{
    table->title = arena_printf(table->arena, "The costliest functions, in %s: %s", profiles->unit, profile->name);
    columns_function(table);
    column_cost(table, profiles, TABLE_NUMBER, "total", "Cost");
    column_cost(table, profiles, TABLE_NUMBER, "own", "In its own code");
    table_column(table, TABLE_NUMBER, "own_pct", "Share");
    add_rows(table, profiles, &(struct comparison){.sides = {profile}, .weights = {1}, .side_count = 1}, limit);
}

void functions_compare(struct table *table, const struct profiles *profiles, const struct profile *before,
                       const struct profile *after, size_t limit)
{
    table->title =
        arena_printf(table->arena, "CPU time in %s, from %s to %s", profiles->unit, before->name, after->name);
    columns_function(table);
    column_cost(table, profiles, TABLE_NUMBER, "before", "Before");
    column_cost(table, profiles, TABLE_NUMBER, "after", "After");
    column_cost(table, profiles, TABLE_ESTIMATE, "change", "Change");
    column_cost(table, profiles, TABLE_ESTIMATE, "own_change", "In its own code");
    add_rows(table, profiles, &(struct comparison){.sides = {before, after}, .weights = {-1, 1}, .side_count = 2},
             limit);
}

void functions_explain(struct table *table, const struct profiles *profiles, const struct pair *pair,
                       struct square square, size_t limit)
{
    struct comparison comparison = {
        .sides = {square.neither, square.a, square.b, square.both}, .weights = {1, -1, -1, 1}, .side_count = MAX_SIDES};
    table->title = arena_printf(table->arena, "Where %s and %s meet: CPU time in %s", pair->a->name, pair->b->name,
                                profiles->unit);
    columns_function(table);
    column_cost(table, profiles, TABLE_NUMBER, "neither", "Neither");
    column_cost(table, profiles, TABLE_NUMBER, "a", pair->a->name);
    column_cost(table, profiles, TABLE_NUMBER, "b", pair->b->name);
    column_cost(table, profiles, TABLE_NUMBER, "expected", "If they add");
    column_cost(table, profiles, TABLE_NUMBER, "both", "Both");
    column_cost(table, profiles, TABLE_ESTIMATE, "departure", "Departure");
    column_cost(table, profiles, TABLE_ESTIMATE, "own_departure", "In its own code");
    table_note(table,
               "The departure is from two savings that add up; above zero, both changes remove the same work. "
               "With neither, the cell is %s.",
               square.neither->name);
    add_rows(table, profiles, &comparison, limit);
    if (!comparison.count || cost_clarity(comparison.functions[0].contrast) < COST_CLEAR)
        table_note(table, "No function departs clearly. Savings that just add up still reinforce each other as "
                          "percentages, since each is a larger share of what the other leaves.");
}

static const struct profile *with_level(const struct writeup *writeup, const struct profiles *profiles,
                                        const struct profile *profile, struct dataset_term term)
{
    if (!profile)
        return NULL;
    uint16_t *levels = arena_copy(writeup->arena, profile->levels, writeup->record->factor_count * sizeof *levels);
    levels[term.factor] = (uint16_t)term.level;
    return profiles_find(writeup->record, profiles, levels);
}

/* The command that profiles the four cells next to the baseline. */
static const char *square_command(const struct writeup *writeup, struct selection base, struct dataset_term a,
                                  struct dataset_term b)
{
    struct buffer command = {0};
    buffer_add_text(&command, writeup->commands.profile ? writeup->commands.profile : "perfexp profile MATRIX");
    for (unsigned corner = 0; corner < 4; corner++) {
        uint16_t *levels = arena_copy(writeup->arena, base.levels, writeup->record->factor_count * sizeof *levels);
        levels[a.factor] = corner & 1 ? (uint16_t)a.level : levels[a.factor];
        levels[b.factor] = corner & 2 ? (uint16_t)b.level : levels[b.factor];
        buffer_printf(&command, " --cell %s", shell_quote(writeup->arena, selection_name(writeup, levels)));
    }
    return buffer_finish(&command, writeup->arena);
}

bool functions_find_square(const struct writeup *writeup, const struct analysis *part, const struct pair *pair,
                           const struct profiles *profiles, struct square *out, struct error *err)
{
    const struct record *record = writeup->record;
    struct dataset_term a = selection_term(record, &part->data->factors[pair->a->factor], pair->a->level);
    struct dataset_term b = selection_term(record, &part->data->factors[pair->b->factor], pair->b->level);
    /* The other factors may be anywhere, but for the context. */
    struct selection base = selection_of_set(writeup, part, 0, NULL),
                     neither = selection_of_set(writeup, part, 0, NULL);
    for (size_t f = 0; f < part->data->factor_count; f++)
        if (f != pair->a->factor && f != pair->b->factor)
            selection_set_any(writeup, neither, &part->data->factors[f]);

    for (size_t i = 0; i < profiles->count; i++) {
        *out = (struct square){.neither = &profiles->items[i]};
        out->a = with_level(writeup, profiles, out->neither, a);
        out->b = with_level(writeup, profiles, out->neither, b);
        out->both = with_level(writeup, profiles, out->a, b);
        if (out->b && out->both && selection_matches(record, neither, out->neither->levels))
            return profiles_comparable(out->neither, out->a, err) && profiles_comparable(out->neither, out->b, err) &&
                   profiles_comparable(out->neither, out->both, err);
    }
    return error_input(err, "the four combinations of %s and %s have not all been profiled; run `%s`", pair->a->name,
                       pair->b->name, square_command(writeup, base, a, b));
}
