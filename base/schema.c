#include "base/schema.h"

#include <stdint.h>
#include <string.h>

#include "base/choices.h"
#include "base/cpus.h"
#include "base/text.h"
#include "base/units.h"

enum {
    MAX_QUOTE_BYTES = 60
};

struct checker {
    struct problems *problems;
    bool whole;           /* what is `required` must be there, and no tag may */
    const char *list_key; /* names the items of a list, which have no key of their own */
};

static void check(struct checker checker, const struct schema *row, const struct node *node);

const struct schema *schema_find(const struct schema *rows, const char *name)
{
    for (; rows && rows->type != SCHEMA_END; rows++)
        if (text_equal(rows->name, name))
            return rows;
    return NULL;
}

/* Whether NODE is YAML's null, which stands for an empty list or mapping where one is due. */
static bool schema_blank(const struct node *node)
{
    return node->type == NODE_SCALAR && (!*node->text || text_equal(node->text, "~") || text_equal(node->text, "null"));
}

bool schema_takes(const struct schema *row, enum node_type type)
{
    switch (row->type) {
    case SCHEMA_ANY:
        return true;
    case SCHEMA_LIST:
        return type == NODE_LIST;
    case SCHEMA_MAP:
    case SCHEMA_NAMED:
        return type == NODE_MAP;
    case SCHEMA_EITHER:
        for (const struct schema *form = row->rows; form->type != SCHEMA_END; form++)
            if (schema_takes(form, type))
                return true;
        return false;
    default:
        return type == NODE_SCALAR;
    }
}

static struct units_text bound_text(const struct schema *row, double bound)
{
    if (row->type == SCHEMA_DURATION)
        return units_duration(bound);
    if (row->type == SCHEMA_INTEGER)
        return units_grouped((int64_t)bound);
    return units_exact(row->type == SCHEMA_PERCENT ? bound * 100 : bound);
}

static bool bounded(const struct schema *row)
{
    return row->min != 0 || row->max != 0;
}

static const char *describe_number(const struct schema *row, const char *kind, struct arena *arena)
{
    const char *unit = row->type == SCHEMA_PERCENT ? "%" : "";
    if (!bounded(row))
        return kind;
    if (row->max < row->min || row->max >= (double)INT64_MAX)
        return arena_printf(arena, "%s, %s%s or more", kind, bound_text(row, row->min).text, unit);
    return arena_printf(arena, "%s from %s%s to %s%s", kind, bound_text(row, row->min).text, unit,
                        bound_text(row, row->max).text, unit);
}

/* "a, b or c", from the choices of a SCHEMA_CHOICE or the forms of a SCHEMA_EITHER. */
static const char *describe_options(const struct schema *row, struct arena *arena)
{
    const char **options = NULL;
    size_t count = 0;
    for (size_t i = 0; row->type == SCHEMA_CHOICE ? row->choices[i] != NULL : row->rows[i].type != SCHEMA_END; i++) {
        const char *option = row->type == SCHEMA_CHOICE ? row->choices[i] : schema_describe(&row->rows[i], arena);
        if (count == 0 || !text_equal(options[count - 1], option))
            *ARENA_PUSH(arena, options, count) = option;
    }
    if (count < 2)
        return text_join(arena, options, count, "");
    const char *last_joint = row->type == SCHEMA_CHOICE ? " or " : ", or ";
    return arena_printf(arena, "%s%s%s", text_join(arena, options, count - 1, ", "), last_joint, options[count - 1]);
}

const char *schema_describe(const struct schema *row, struct arena *arena)
{
    static const char *const kinds[] = {
        [SCHEMA_TEXT] = "text",
        [SCHEMA_PATH] = "a path",
        [SCHEMA_SWITCH] = "on or off",
        [SCHEMA_INTEGER] = "a whole number",
        [SCHEMA_NUMBER] = "a number",
        [SCHEMA_DURATION] = "a duration (such as 500ms, 10s or 5m)",
        [SCHEMA_PERCENT] = "a percentage (such as 5%)",
        [SCHEMA_CPUS] = "a set of CPUs (such as 0-3,8)",
        [SCHEMA_LIST] = "a list",
        [SCHEMA_MAP] = "a mapping",
        [SCHEMA_NAMED] = "a mapping",
        [SCHEMA_ANY] = "any value",
    };
    if (row->type == SCHEMA_CHOICE || row->type == SCHEMA_EITHER)
        return describe_options(row, arena);
    bool number = row->type >= SCHEMA_INTEGER && row->type <= SCHEMA_PERCENT;
    return number ? describe_number(row, kinds[row->type], arena) : kinds[row->type];
}

static bool parse_quantity(enum schema_type type, const char *text, double *value)
{
    if (type == SCHEMA_NUMBER)
        return units_parse_number(text, value);
    if (type == SCHEMA_DURATION)
        return units_parse_duration(text, value);
    if (type == SCHEMA_PERCENT)
        return units_parse_percent(text, value);
    int64_t integer;
    if (!units_parse_integer(text, &integer) && !units_parse_count(text, &integer))
        return false;
    *value = (double)integer;
    return true;
}

static bool scalar_fits(const struct schema *row, const char *text)
{
    bool on;
    cpu_set_t cpus;
    double value;
    switch (row->type) {
    case SCHEMA_TEXT:
    case SCHEMA_ANY:
        return true;
    case SCHEMA_PATH:
        return *text != '\0';
    case SCHEMA_CHOICE:
        return choices_have(row->choices, text);
    case SCHEMA_SWITCH:
        return units_parse_switch(text, &on);
    case SCHEMA_CPUS:
        return *text && cpus_parse(text, &cpus);
    case SCHEMA_INTEGER:
    case SCHEMA_NUMBER:
    case SCHEMA_DURATION:
    case SCHEMA_PERCENT:
        return parse_quantity(row->type, text, &value) &&
               (!bounded(row) || (value >= row->min && (value <= row->max || row->max < row->min)));
    default:
        return false;
    }
}

static size_t count_problems(struct checker checker, const struct schema *row, const struct node *node)
{
    struct arena scratch = {0};
    struct problems found = {.arena = &scratch};
    checker.problems = &found;
    check(checker, row, node);
    arena_release(&scratch);
    return found.count;
}

/* Whether NODE is of ROW's kind. What lies inside a list or a mapping does not count. */
static bool kind_fits(const struct schema *row, const struct node *node)
{
    if (row->type == SCHEMA_EITHER) {
        for (const struct schema *form = row->rows; form->type != SCHEMA_END; form++)
            if (kind_fits(form, node))
                return true;
        return false;
    }
    if (node->type != NODE_SCALAR)
        return schema_takes(row, node->type);
    return schema_takes(row, NODE_SCALAR) ? scalar_fits(row, node->text) : schema_blank(node);
}

/* The first form that fits, else the one that comes closest, so that the problems are those of the form meant. */
static const struct schema *pick_form(struct checker checker, const struct schema *row, const struct node *node)
{
    const struct schema *best = NULL;
    size_t fewest = SIZE_MAX;
    for (const struct schema *form = row->rows; form->type != SCHEMA_END && fewest > 0; form++) {
        if (!kind_fits(form, node))
            continue;
        if (best && fewest == SIZE_MAX) /* counted only now: most often there is one candidate */
            fewest = count_problems(checker, best, node);
        size_t count = best && fewest > 0 ? count_problems(checker, form, node) : SIZE_MAX;
        if (!best || count < fewest) {
            best = form;
            fewest = count;
        }
    }
    return best;
}

static void offer_choices(const struct schema *row, struct spelling *spelling)
{
    for (size_t i = 0; row->type == SCHEMA_CHOICE && row->choices[i]; i++)
        spelling_offer(spelling, row->choices[i]);
    for (size_t i = 0; row->type == SCHEMA_EITHER && row->rows[i].type != SCHEMA_END; i++)
        offer_choices(&row->rows[i], spelling);
}

static void report_kind(struct checker checker, const struct schema *row, const struct node *node)
{
    struct arena arena = {0};
    const char *found = node->type == NODE_LIST ? "a list" : "a mapping", *cure = "";
    if (node->type == NODE_SCALAR) {
        bool brief = strlen(node->text) <= MAX_QUOTE_BYTES && !strchr(node->text, '\n');
        found = !*node->text ? "empty" : brief ? arena_printf(&arena, "'%s'", node->text) : "this text";
        struct spelling spelling = {.typed = node->text};
        offer_choices(row, &spelling);
        cure = spelling_hint(&spelling, &arena);
        if (row->type == SCHEMA_LIST && brief && schema_takes(row->each, NODE_SCALAR))
            cure = arena_printf(&arena, "; write [%s]", node->text);
    } else if (row->type == SCHEMA_TEXT) {
        cure = "; put it in quotes if it is meant as text";
    }
    const char *subject = node->key          ? arena_printf(&arena, "'%s'", node->key)
                          : checker.list_key ? arena_printf(&arena, "an item of '%s'", checker.list_key)
                                             : "this";
    problems_add(checker.problems, node->place, "%s must be %s, not %s%s", subject, schema_describe(row, &arena), found,
                 cure);
    arena_release(&arena);
}

static void report_unknown_key(const struct schema *rows, const struct node *node, struct problems *problems)
{
    struct spelling spelling = {.typed = node->key};
    struct buffer known = {0};
    const char *owner = NULL;
    for (const struct schema *row = rows; row->type != SCHEMA_END; row++) {
        spelling_offer(&spelling, row->name);
        buffer_printf(&known, "%s%s", known.length ? ", " : "", row->name);
        if (!owner && row->type == SCHEMA_MAP && schema_find(row->rows, node->key))
            owner = row->name;
    }
    if (owner)
        problems_add(problems, node->key_place, "unknown key '%s'; did you mean to put it inside '%s'?", node->key,
                     owner);
    else if (spelling.best)
        problems_add(problems, node->key_place, "unknown key '%s'; did you mean '%s'?", node->key, spelling.best);
    else
        problems_add(problems, node->key_place, "unknown key '%s'; the keys here are: %s", node->key,
                     buffer_text(&known));
    buffer_release(&known);
}

static void check_required(struct checker checker, const struct schema *rows, const struct node *node)
{
    for (const struct schema *row = rows; row->type != SCHEMA_END; row++)
        if (row->required && !node_get(node, row->name))
            problems_add(checker.problems, node->place, "'%s' is missing here; add it%s%s", row->name,
                         row->help ? ". " : "", row->help ? row->help : "");
}

static void check_items(struct checker checker, const struct schema *row, const struct node *node)
{
    if (row->type == SCHEMA_LIST) {
        checker.whole = true; /* no patch reaches inside an item */
        checker.list_key = node->key ? node->key : checker.list_key;
    }
    for (size_t i = 0; i < node->count && !checker.problems->overflowed; i++) {
        const struct node *item = node->items[i];
        const struct schema *item_row = row->type == SCHEMA_MAP ? schema_find(row->rows, item->key) : row->each;
        if (item_row)
            check(checker, item_row, item);
        else if (row->type == SCHEMA_MAP)
            report_unknown_key(row->rows, item, checker.problems);
    }
    if (row->type == SCHEMA_MAP && checker.whole)
        check_required(checker, row->rows, node);
}

static struct node *without_unset(const struct node *node, struct arena *arena)
{
    struct node *kept = arena_copy(arena, node, sizeof *node);
    kept->items = NULL;
    kept->count = 0;
    for (size_t i = 0; i < node->count; i++)
        if (node->items[i]->tag != NODE_UNSET)
            node_add(arena, kept, node->items[i]->key, without_unset(node->items[i], arena));
    return kept;
}

static void check(struct checker checker, const struct schema *row, const struct node *node)
{
    if (node->tag != NODE_PLAIN && checker.whole)
        problems_add(checker.problems, node->place, "%s works only on a key of a factor's patch; remove it",
                     node->tag == NODE_UNSET ? "!unset" : "!replace");
    if (node->tag == NODE_UNSET)
        return;
    if (!kind_fits(row, node)) {
        report_kind(checker, row, node);
        return;
    }
    /* Counted apart, since a problem that was already known is not added again and would go unseen. */
    bool sound = true;
    if (row->check) {
        struct schema shape = *row;
        shape.check = NULL;
        sound = count_problems(checker, &shape, node) == 0;
    }
    if (row->check && sound)
        row->check(checker.whole ? node : without_unset(node, checker.problems->arena), checker.problems);
    else if (row->type == SCHEMA_EITHER)
        check(checker, pick_form(checker, row, node), node);
    else if (row->type != SCHEMA_ANY)
        check_items(checker, row, node);
}

bool schema_check(const struct schema *row, const struct node *node, struct problems *problems)
{
    struct checker checker = {.problems = problems, .whole = true};
    if (count_problems(checker, row, node) == 0)
        return true;
    check(checker, row, node);
    return false;
}

void schema_check_part(const struct schema *row, const struct node *node, struct problems *problems)
{
    check((struct checker){.problems = problems}, row, node);
}

void schema_walk(const struct schema *row, struct node *node,
                 void (*visit)(const struct schema *row, struct node *node, void *context), void *context)
{
    if (!row || node->tag == NODE_UNSET || !kind_fits(row, node))
        return;
    if (row->type == SCHEMA_EITHER) {
        schema_walk(pick_form((struct checker){0}, row, node), node, visit, context);
        return;
    }
    visit(row, node, context);
    for (size_t i = 0; i < node->count && row->type != SCHEMA_ANY; i++) {
        struct node *item = node->items[i];
        schema_walk(row->type == SCHEMA_MAP ? schema_find(row->rows, item->key) : row->each, item, visit, context);
    }
}
