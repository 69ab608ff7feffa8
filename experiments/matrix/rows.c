#include "experiments/matrix/rows.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/choices.h"
#include "base/file.h"
#include "base/text.h"
#include "experiments/matrix/layers.h"

#define ROWS(...) ((const struct schema[]){__VA_ARGS__, {0}})
#define DEADLINE(key, default_text, help_text)                                                                  \
    {                                                                                                           \
        .name = (key), .type = SCHEMA_DURATION, .min = 0.001, .max = 7 * 24 * 3600, .fallback = (default_text), \
        .help = (help_text)                                                                                     \
    }

static void check_variable(const char *name, struct place place, struct problems *problems)
{
    static const char *const given[] = {"PORT", "SERVER_ADDR", "BUILD_DIR", "FILES_DIR", "TRIAL_DIR", "ROUND"};
    bool valid = *name && !isdigit((unsigned char)*name), taken = text_starts(name, "FACTOR_");
    for (const char *at = name; *at; at++)
        valid = valid && isascii((unsigned char)*at) && (isalnum((unsigned char)*at) || *at == '_');
    for (size_t i = 0; i < COUNT_OF(given); i++)
        taken = taken || text_equal(name, given[i]);
    if (!valid)
        problems_add(problems, place, "'%s' cannot name a variable; use letters, digits and _, and no digit first",
                     name);
    else if (taken)
        problems_add(problems, place, "perfexp sets the variable '%s' itself; choose another name", name);
}

void matrix_check_env(const struct node *env, struct problems *problems)
{
    for (size_t i = 0; i < env->count; i++)
        check_variable(env->items[i]->key, env->items[i]->key_place, problems);
}

static void check_secret(const struct node *name, struct problems *problems)
{
    check_variable(name->text, name->place, problems);
}

static void check_line(const struct node *node, struct problems *problems)
{
    bool plain = *node->text != '\0';
    for (const char *at = node->text; *at; at++)
        plain = plain && (unsigned char)*at >= ' ' && *at != '\x7f';
    if (!plain)
        problems_add(problems, node->place, "'%s' must be one line of text, and not empty", node->key);
}

static void check_version(const struct node *node, struct problems *problems)
{
    if (!text_equal(node->text, "1"))
        problems_add(problems, node->place, "this perfexp reads version 1 of the matrix language, not '%s'; upgrade it",
                     node->text);
}

static void refuse_in_patch(const struct node *node, struct problems *problems)
{
    problems_add(problems, node->key_place,
                 "'%s' is done once for each host, so no patch can hold it; move it to the "
                 "top level",
                 node->key);
}

static const struct schema text_row = {.type = SCHEMA_TEXT};

static const struct schema head_rows[] = {
    {.name = "name",
     .type = SCHEMA_TEXT,
     .required = true,
     .check = check_line,
     .help = "What runs of this matrix are called."},
    {.name = "about", .type = SCHEMA_TEXT, .help = "What the experiment is for; its first line describes a study."},
    {.name = "version",
     .type = SCHEMA_TEXT,
     .fallback = "1",
     .check = check_version,
     .help = "The version of the matrix language."},
    {0},
};

static const struct schema own_sections[] = {
    {.name = "env",
     .type = SCHEMA_NAMED,
     .each = &text_row,
     .check = matrix_check_env,
     .help = "Variables for the server, the services, the load and the hooks."},
    {.name = "deadlines",
     .type = SCHEMA_MAP,
     .help = "How long each step may take before it fails.",
     .rows = ROWS(DEADLINE("build", "1h", "For a build, and again for its check."),
                  DEADLINE("ready", "30s", "For the first right answer of the server, and of each service."),
                  DEADLINE("load", NULL, "For the load: by default its planned time and a minute, or 1h if unknown."),
                  DEADLINE("hook", "5m", "For each hook."),
                  DEADLINE("boot", "10m", "For a host to come back from a reboot."))},
    {0},
};

static const struct schema secret_rows[] = {
    {.name = "secrets",
     .type = SCHEMA_LIST,
     .each = &(const struct schema){.type = SCHEMA_TEXT, .check = check_secret},
     .help = "Variables of perfexp's own environment that commands may use. They are masked in all that is stored."},
    {0},
};

static void check_budget(const struct node *budget, struct problems *problems)
{
    if (!matrix_parse_budget(budget->text, &(struct matrix_budget){0}))
        problems_add(problems, budget->place, "a budget is a count of trials such as 200, or a time such as 8h");
}

static const struct schema bound_rows[] = {
    {"min", SCHEMA_NUMBER, "The least that the metric may be.", .min = -1e300, .max = 1e300},
    {"max", SCHEMA_NUMBER, "The most that it may be.", .min = -1e300, .max = 1e300},
    {0},
};

static void check_bounds(const struct node *bounds, struct problems *problems)
{
    if (!bounds->count || node_number(bounds, "min", -INFINITY) > node_number(bounds, "max", INFINITY))
        problems_add(problems, bounds->place, "give this limit a `max`, a `min`, or a `min` below its `max`");
}

static const struct schema tail_rows[] = {
    {.name = "exclude",
     .type = SCHEMA_LIST,
     .each = &(const struct schema){.type = SCHEMA_NAMED, .each = &text_row},
     .help = "Combinations not to run, each as a mapping from factors to levels."},
    {.name = "rounds",
     .type = SCHEMA_EITHER,
     .fallback = "5",
     .rows =
         ROWS({.type = SCHEMA_INTEGER, .min = 1, .max = 1000000}, {.type = SCHEMA_CHOICE, .choices = CHOICES("auto")}),
     .help = "How often each cell is run; auto stops after 5, 10 or 20 rounds, once no verdict is undecided."},
    {.name = "budget",
     .type = SCHEMA_TEXT,
     .check = check_budget,
     .help = "The most that `design: search`, `design: adaptive` or `bisect` may spend: a count of trials, or a time "
             "such as 8h."},
    {.name = "limits",
     .type = SCHEMA_NAMED,
     .each = &(const struct schema){.type = SCHEMA_EITHER,
                                    .rows = ROWS({.type = SCHEMA_NUMBER, .min = -1e300, .max = 1e300},
                                                 {.type = SCHEMA_MAP, .rows = bound_rows, .check = check_bounds})},
     .help = "Bounds on other metrics, which a recommended cell must keep: the most of one that is better lower, and "
             "else the least."},
    {.name = "seed",
     .type = SCHEMA_INTEGER,
     .fallback = "1",
     .help = "Fixes the order of the trials, and the orders that a permutations design draws."},
    {.name = "metric",
     .type = SCHEMA_TEXT,
     .fallback = "rps",
     .check = check_line,
     .help = "The metric that the findings are about, or a pattern such as '*.rps' for several."},
    {.name = "better",
     .type = SCHEMA_CHOICE,
     .choices = CHOICES("higher", "lower"),
     .help = "The good direction: by default lower for errors, times and bytes, and otherwise higher."},
    {.name = "scale",
     .type = SCHEMA_CHOICE,
     .choices = CHOICES("log", "linear"),
     .fallback = "log",
     .help = "Whether independent changes multiply their percentages (log) or add their gains (linear)."},
    {.name = "margin",
     .type = SCHEMA_PERCENT,
     .min = 0.00001,
     .max = 1,
     .fallback = "5%",
     .help = "The largest difference that counts as none."},
    {.name = "alpha",
     .type = SCHEMA_NUMBER,
     .min = 0.000001,
     .max = 0.5,
     .fallback = "0.05",
     .help = "The accepted chance of a false finding; 0.05 gives 95% intervals."},
    {.name = "max_errors",
     .type = SCHEMA_PERCENT,
     .max = 1,
     .fallback = "0.1%",
     .help = "The share of requests that may fail before the trial does."},
    {0},
};

static const struct schema factor_rows[] = {
    {.name = "about", .type = SCHEMA_TEXT, .help = "What the change is, for reports."},
    {.name = "cost",
     .type = SCHEMA_NUMBER,
     .min = 0.001,
     .max = 1000000,
     .fallback = "1",
     .help = "The relative effort of making the change, for the best order."},
    {.name = "context",
     .type = SCHEMA_SWITCH,
     .fallback = "off",
     .help = "A condition, not an optimisation: analysed at each of its levels, and never ordered."},
    {.name = "set", .type = SCHEMA_TEXT, .help = "The key that a sweep replaces, such as load.connections."},
    {.name = "values", .type = SCHEMA_ANY, .help = "A sweep's list of values; the first is the baseline."},
    {.name = "range",
     .type = SCHEMA_MAP,
     .rows = range_rows,
     .help = "A span of numbers to sweep, in place of `values`."},
    {.name = "baseline", .type = SCHEMA_TEXT, .help = "The level or value to start from; by default the first."},
    {.name = "target", .type = SCHEMA_TEXT, .help = "The level that designs for two levels use; by default the last."},
    {.name = "requires",
     .type = SCHEMA_NAMED,
     .each = &text_row,
     .help = "The levels that other factors must have before this one leaves its baseline."},
    {.name = "overrides",
     .type = SCHEMA_LIST,
     .each = &text_row,
     .help = "The factors whose settings give way where this one sets the same key."},
    {0},
};

/* The rows of every table in TABLES, which ends with NULL, as one table. */
static struct schema *join(struct arena *arena, const struct schema *const *tables)
{
    struct schema *rows = NULL;
    size_t count = 0;
    for (; *tables; tables++)
        for (const struct schema *row = *tables; row->type != SCHEMA_END; row++)
            *ARENA_PUSH(arena, rows, count) = *row;
    *ARENA_PUSH(arena, rows, count) = (struct schema){0};
    return rows;
}
#define JOIN(arena, ...) join(arena, (const struct schema *const[]){__VA_ARGS__, NULL})

static struct schema map_of(const struct schema *rows)
{
    return (struct schema){.type = SCHEMA_MAP, .rows = rows};
}

static const struct schema *kept(struct arena *arena, struct schema row)
{
    return arena_copy(arena, &row, sizeof row);
}

static struct schema factors_row(struct schema patch, struct arena *arena)
{
    const struct schema *forms =
        ROWS({.type = SCHEMA_NAMED, .each = kept(arena, patch)}, {.type = SCHEMA_LIST, .each = &text_row});
    const struct schema *levels =
        ROWS({.name = "levels",
              .type = SCHEMA_EITHER,
              .rows = JOIN(arena, forms),
              .help = "Named levels, each a patch, or only their names; the first is the baseline."});
    return (struct schema){
        .name = "factors",
        .type = SCHEMA_NAMED,
        .each = kept(arena, map_of(JOIN(arena, factor_rows, levels, patch.rows))),
        .help = "What varies, in the declared order. A factor that holds sections itself is a switch: off and on.",
    };
}

struct matrix_rows rows_join(const struct matrix_request *request, struct arena *arena)
{
    const struct schema *sections = JOIN(arena, request->sections, own_sections);
    struct schema *patchable = JOIN(arena, sections);
    for (struct schema *row = patchable; row->type != SCHEMA_END; row++)
        if (row->base_only)
            *row = (struct schema){.name = row->name, .type = SCHEMA_ANY, .check = refuse_in_patch, .base_only = true};
    struct schema testbed[2] = {*request->testbed},
                  varying[3] = {factors_row(map_of(patchable), arena), *request->design};
    testbed[0].name = "testbed";
    testbed[0].fallback = DEFAULT_TESTBED;
    return (struct matrix_rows){
        .file = map_of(JOIN(arena, head_rows, testbed, sections, secret_rows, varying, tail_rows)),
        .paths_exist = !request->stored,
        .base = map_of(sections),
        .patch = map_of(patchable),
        .cell = map_of(JOIN(arena, sections, secret_rows)),
    };
}

const struct schema *matrix_schema(const struct matrix_request *request, struct arena *arena)
{
    return kept(arena, rows_join(request, arena).file);
}

void rows_fill_defaults(const struct schema *rows, struct node *map, struct arena *arena)
{
    for (const struct schema *row = rows; row->type != SCHEMA_END; row++)
        if (row->fallback && !node_get(map, row->name))
            node_add(arena, map, row->name, node_scalar(arena, row->fallback, map->place));
}

struct settling {
    bool paths_exist;
    struct problems *problems;
};

static void settle_path(struct node *node, const struct settling *settling)
{
    struct arena *arena = settling->problems->arena;
    const char *path = file_beside(arena, node->place.file, node->text);
    if (settling->paths_exist && access(path, R_OK) != 0)
        problems_add(settling->problems, node->place,
                     "cannot read '%s': %s; a path is relative to the file that "
                     "holds it",
                     path, strerror(errno));
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    node->text = folder ? arena_printf(arena, "%s/%s", folder, path) : path;
    free(folder);
}

static void settle(const struct schema *row, struct node *node, void *settling)
{
    if (row->type == SCHEMA_PATH) {
        settle_path(node, settling);
    } else if (node->type == NODE_SCALAR && !schema_takes(row, NODE_SCALAR)) {
        node->type = row->type == SCHEMA_LIST ? NODE_LIST : NODE_MAP;
        node->text = NULL;
    }
}

void rows_settle(const struct schema *row, struct node *node, bool paths_exist, struct problems *problems)
{
    schema_walk(row, node, settle, &(struct settling){paths_exist, problems});
}
