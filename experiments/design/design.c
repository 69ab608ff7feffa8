/* From what `design` says to the planned cells. */
#include "experiments/design/design.h"

#include "base/text.h"
#include "base/units.h"
#include "experiments/design/coverage.h"
#include "experiments/design/kind.h"

/* ROW(NAME) stands for NAME_design, in kinds/. */
#define DESIGNS(ROW)    \
    ROW(full)           \
    ROW(one_at_a_time)  \
    ROW(ladder)         \
    ROW(first_and_last) \
    ROW(fraction)       \
    ROW(permutations)   \
    ROW(pair)           \
    ROW(adaptive)       \
    ROW(search)

#define DECLARE(name) extern const struct design_kind name##_design;
#define ADDRESS(name) &name##_design,
DESIGNS(DECLARE)
static const struct design_kind *const kinds[] = {DESIGNS(ADDRESS)};

const char *const *design_names(void)
{
    static const char *names[COUNT_OF(kinds) + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->alone)
            names[count++] = kinds[i]->name;
    return names;
}

const struct schema *design_row(void)
{
    static struct schema arguments[COUNT_OF(kinds) + 1], one[3], forms[4];
    static const struct schema item = {.type = SCHEMA_EITHER, .rows = one};
    static const struct schema row = {
        .name = "design",
        .type = SCHEMA_EITHER,
        .rows = forms,
        .fallback = "full",
        .help = "Which cells to run. A list of designs runs the cells of all of them.",
    };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->argument.type == SCHEMA_END)
            continue;
        arguments[count] = kinds[i]->argument;
        arguments[count].help = kinds[i]->help;
        arguments[count++].name = kinds[i]->name;
    }
    forms[0] = one[0] = (struct schema){.type = SCHEMA_CHOICE, .choices = design_names()};
    forms[1] = one[1] = (struct schema){.type = SCHEMA_MAP, .rows = arguments};
    forms[2] = (struct schema){.type = SCHEMA_LIST, .each = &item};
    return &row;
}

/* One design of the list. */
struct part {
    const struct design_kind *kind;
    struct design_argument argument;
};

struct planner {
    const struct matrix *matrix;
    struct part *parts;
    size_t part_count;
    struct buffer title;
    struct cell_set cells;
    struct problems *problems;
};

static void read_factor(const struct matrix *matrix, const struct node *name, struct design_argument *argument,
                        struct problems *problems)
{
    struct error err;
    size_t factor;
    if (!matrix_find_factor(matrix, name->text, &factor, &err)) {
        if (!matrix_held_level(matrix, name->text)) /* --without takes a factor out of the designs too */
            problems_add(problems, name->place, "%s", err.message);
        argument->incomplete = true;
        return;
    }
    size_t i = 0;
    while (i < argument->count && argument->factors[i] != factor)
        i++;
    if (i < argument->count)
        problems_add(problems, name->place, "this design names '%s' twice; keep one", name->text);
    else if (matrix->factors[factor].context)
        problems_add(problems, name->place,
                     "'%s' is a context factor, which every design runs at each of its levels; "
                     "leave it out here",
                     name->text);
    else
        argument->factors[argument->count++] = factor;
}

/* ARGUMENT is NULL for a name alone. */
static void read_part(struct planner *planner, const char *name, const struct node *argument, struct place place)
{
    struct part part = {.kind = kinds[0], .argument.place = place};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        part.kind = text_equal(kinds[i]->name, name) ? kinds[i] : part.kind;
    buffer_printf(&planner->title, "%s%s", planner->title.length ? " + " : "", name);
    int64_t number;
    if (argument && argument->text && units_parse_count(argument->text, &number)) {
        part.argument.number = (size_t)number;
        buffer_printf(&planner->title, " %s", argument->text);
    }
    for (size_t i = 0; i < node_count(argument); i++) {
        read_factor(planner->matrix, argument->items[i], &part.argument, planner->problems);
        buffer_printf(&planner->title, "%s%s", i ? "," : " ", argument->items[i]->text);
    }
    *ARENA_PUSH(planner->problems->arena, planner->parts, planner->part_count) = part;
}

static void read_parts(struct planner *planner, const struct node *design)
{
    if (design->type == NODE_SCALAR)
        read_part(planner, design->text, NULL, design->place);
    for (size_t i = 0; i < design->count; i++) {
        const struct node *item = design->items[i];
        if (design->type == NODE_LIST)
            read_parts(planner, item);
        else
            read_part(planner, item->key, item, item->place);
    }
}

static bool plan_context(const struct cell *context, void *state)
{
    struct planner *planner = state;
    struct arena arena = {0};
    const struct cell targets = cell_all_on(planner->matrix);
    struct space space = space_new(planner->matrix, context, &targets, &planner->cells, &arena);
    for (size_t i = 0; i < planner->part_count && !space.overflowed; i++)
        planner->parts[i].kind->add(&space, &planner->parts[i].argument, planner->problems);
    arena_release(&arena);
    return !space.overflowed;
}

static void choose_cells(struct planner *planner, struct place place)
{
    const struct cell baseline = {0};
    uint64_t contexts = 0;
    for (size_t i = 0; i < planner->matrix->factor_count; i++)
        contexts |= planner->matrix->factors[i].context ? FACTOR_BIT(i) : 0;
    bool fits = combinations_visit(planner->matrix, contexts, 0, &baseline, plan_context, planner);
    if (fits)
        cell_set_sort(&planner->cells);
    if (!fits || planner->cells.count > MATRIX_MAX_CELLS)
        problems_add(planner->problems, place,
                     "the design '%s' passes the limit of %s cells; choose a smaller one, "
                     "such as `design: first-and-last`, or hold factors with --without",
                     buffer_text(&planner->title), units_grouped(MATRIX_MAX_CELLS).text);
    else if (planner->cells.count == 0 && planner->problems->count == 0)
        problems_add(planner->problems, place,
                     "this design has no cell that the constraints allow; choose another, "
                     "such as `design: full`, or loosen 'exclude' and 'requires'");
}

static void check_budget(const struct matrix *matrix, const struct design_kind *kind, struct place place,
                         struct problems *problems)
{
    const struct node *budget = node_get(matrix->resolved, "budget");
    size_t least = choice_least_budget(kind->goal, plan_dataset(matrix, problems->arena));
    if (!plan_size_of(matrix).changes)
        problems_add(problems, place, "`design: %s` has no factor to vary; add one, or use `design: full`", kind->name);
    else if (!budget)
        problems_add(problems, place,
                     "`design: %s` needs a `budget`: a count of trials, here %zu or more, or a time such as 8h",
                     kind->name, least);
    else if (matrix->budget.trials && matrix->budget.trials < least)
        problems_add(problems, budget->place,
                     "a budget of %zu trials is too small to say anything of these factors; give %zu or more, or vary "
                     "fewer with --only",
                     matrix->budget.trials, least);
}

static void check_chosen(const struct planner *planner, struct place place)
{
    for (const struct part *part = planner->parts; part < planner->parts + planner->part_count; part++) {
        if (part->kind->goal && planner->part_count > 1)
            problems_add(
                planner->problems, place,
                "'%s' chooses its own cells, so it cannot stand in a list; run it after the others, with --reuse",
                part->kind->name);
        else if (part->kind->goal)
            check_budget(planner->matrix, part->kind, place, planner->problems);
    }
}

struct plan *plan_make(const struct matrix *matrix, const struct node *design, struct problems *problems)
{
    struct problems found = {.arena = problems->arena};
    struct planner planner = {.matrix = matrix, .cells = cell_set_new(matrix), .problems = &found};
    schema_check(design_row(), design, &found);
    if (found.count == 0)
        read_parts(&planner, design);
    if (found.count == 0)
        check_chosen(&planner, design->place);
    if (found.count == 0)
        choose_cells(&planner, design->place);
    for (size_t i = 0; i < found.count; i++)
        problems_add(problems, found.items[i].place, "%s", found.items[i].message);
    const char *title = buffer_finish(&planner.title, problems->arena);
    if (found.count > 0) {
        cell_set_release(&planner.cells);
        return NULL;
    }
    struct plan *plan = ARENA_NEW(problems->arena, struct plan, 1);
    *plan = (struct plan){
        .matrix = matrix, .design = title, .goal = planner.parts->kind->goal, .cell_count = planner.cells.count};
    plan->cells = cell_set_keep(&planner.cells, problems->arena);
    for (const struct part *part = planner.parts; part < planner.parts + planner.part_count; part++)
        if (part->kind == &pair_design && part->argument.count == 2)
            *ARENA_PUSH(problems->arena, plan->asked_pairs, plan->asked_pair_count) =
                (struct asked_pair){{part->argument.factors[0], part->argument.factors[1]}};
    return plan;
}
