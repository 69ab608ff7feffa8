#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/cloud.h"
#include "cmd/experiment.h"
#include "cmd/running.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/report/catalogue.h"
#include "experiments/report/formats/format.h"
#include "experiments/roles/role.h"

enum {
    MAX_REPEATS = 100
};

static const struct flag flags[] = {
    {.name = "cell",
     .value = "A=on,B=off",
     .help = "A cell to profile, baseline, or recommended. Factors that it leaves out stay at their baselines.",
     .repeatable = true},
    {.name = "pair", .value = "A,B", .help = "Profile the four combinations of two changes, and say where they meet."},
    {.name = "host", .value = "NAME", .help = "The service to sample, on its host (default: server)."},
    {.name = "repeats", .value = "N", .help = "Trials of each cell, whose samples are added up (default: 1)."},
    {0},
};

/* TEXT is FACTOR, for its target, or FACTOR=LEVEL. Adds it to CELL, and names it as the analysis does. */
static bool read_change(const struct matrix *matrix, const char *text, struct arena *arena, struct cell *cell,
                        const char **name, struct error *err)
{
    const char *equals = strchr(text, '=');
    size_t index, level;
    if (!matrix_find_factor(matrix, arena_copy(arena, text, strcspn(text, "=")), &index, err))
        return false;
    const struct matrix_factor *factor = &matrix->factors[index];
    level = factor->target;
    if (equals && !matrix_find_level(factor, equals + 1, &level, err))
        return false;
    if (level == 0 || cell->levels[index] || factor->context)
        return error_input(err, "--pair takes two changes of different factors, and '%s' is not one", text);
    cell->levels[index] = (uint16_t)level;
    *name =
        factor->level_count > 2 ? arena_printf(arena, "%s=%s", factor->name, factor->levels[level].name) : factor->name;
    return true;
}

static bool read_pair(const struct invocation *call, const struct matrix *matrix, struct cell cells[4],
                      const char **pair, struct error *err)
{
    size_t count;
    char **changes = text_split(call->arena, *pair, ",", &count);
    const char *names[2];
    if (count != 2)
        return error_input(err, "--pair cannot be '%s'; name two changes, as in --pair a,b", *pair);
    for (size_t i = 0; i < 2; i++)
        if (!read_change(matrix, changes[i], call->arena, &cells[3], &names[i], err) ||
            !read_change(matrix, changes[i], call->arena, &cells[1 + i], &names[i], err))
            return false;
    for (size_t i = 0; i < 4; i++)
        if (!running_parse_cell(matrix, cell_name(matrix, &cells[i], call->arena), &cells[i], err))
            return false;
    *pair = text_join(call->arena, names, 2, ",");
    return true;
}

static bool choose_cells(const struct invocation *call, struct run_request *request, const char **pair,
                         struct error *err)
{
    const struct matrix *matrix = request->plan->matrix;
    size_t count;
    const char **texts = flag_values(call, "cell", &count);
    if (count && *pair)
        return error_input(err, "--cell and --pair do not go together; keep one");
    if (!count && !*pair) {
        request->profiled = cell_ladder(matrix, call->arena, &request->profiled_count);
        return true;
    }
    request->profiled_count = *pair ? 4 : count;
    struct cell *cells = ARENA_NEW(call->arena, struct cell, request->profiled_count);
    request->profiled = cells;
    for (size_t i = 0; i < count; i++) {
        if (!source_resolve_cell(call, matrix->name, &texts[i], err) ||
            !running_parse_cell(matrix, texts[i], &cells[i], err))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (memcmp(&cells[earlier], &cells[i], sizeof *cells) == 0)
                return error_input(err, "--cell names '%s' twice; for more trials of it, give --repeats", texts[i]);
    }
    return !*pair || read_pair(call, matrix, cells, pair, err);
}

static bool read_repeats(const struct invocation *call, struct run_request *request, struct error *err)
{
    const char *text = flag_value(call, "repeats", "1");
    int64_t repeats;
    if (!units_parse_integer(text, &repeats) || repeats < 1 || repeats > MAX_REPEATS)
        return error_input(err, "--repeats cannot be '%s'; give a number from 1 to %d", text, MAX_REPEATS);
    request->profile_repeats = (size_t)repeats;
    return true;
}

static bool read_service(const struct invocation *call, struct run_request *request, struct error *err)
{
    const struct matrix *matrix = request->plan->matrix;
    const char *name = request->profiled_service = flag_value(call, "host", "server");
    for (const struct cell *cell = request->profiled; cell < request->profiled + request->profiled_count; cell++) {
        struct roles roles = roles_of(matrix_resolve(matrix, cell, call->arena), 1, call->arena);
        roles.count = roles.service_count;
        if (!roles_find(&roles, name))
            return error_input(err, "--host cannot be '%s', as %s has no such service; give one of: %s", name,
                               matrix->factor_count ? cell_name(matrix, cell, call->arena) : "the matrix",
                               roles_names(&roles, call->arena));
    }
    return true;
}

/* The pair's mechanism; or else the first cell against the last, or the only one. */
static bool print_functions(const struct invocation *call, const struct run_request *request, const char *run,
                            const char *pair, struct error *err)
{
    const struct matrix *matrix = request->plan->matrix;
    struct source source;
    if (!source_open(call, run, &source, err))
        return false;
    const char *ends[] = {cell_name(matrix, &request->profiled[0], call->arena),
                          cell_name(matrix, &request->profiled[request->profiled_count - 1], call->arena)};
    struct writeup writeup = {
        .arena = call->arena,
        .analyses = &source.analyses,
        .record = source.record,
        .format = flag_json(call) ? &table_format_json : &table_format_text,
        .cells = ends,
        .cell_count = request->profiled_count > 1 ? 2 : 1,
        .pair = pair,
    };
    struct table table = {.arena = call->arena};
    bool ok = catalogue_find(catalogue_tables, pair ? "mechanism" : "functions")->build(&writeup, &table, err) &&
              table_write(&table, writeup.format, stdout, terminal_style(), err);
    source_close(&source);
    return ok;
}

static bool profile(struct invocation *call, struct error *err)
{
    const struct plan *plan;
    if (!experiment_load(call, &plan, err))
        return false;
    struct run_request request = {.plan = plan};
    struct run_outcome outcome;
    const char *pair = flag_value(call, "pair", NULL);
    if (!choose_cells(call, &request, &pair, err) || !read_repeats(call, &request, err) ||
        !read_service(call, &request, err) || !running_perform(call, &request, &outcome, err) ||
        !running_verdict(&outcome, false, err))
        return false;
    const char *run = arena_printf(call->arena, "%" PRId64, outcome.run);
    if (!print_functions(call, &request, run, pair, err))
        return false;
    terminal_note("For the flame graphs: perfexp report %s%s%s",
                  flag_given(call, "db") ? shell_quote(call->arena, request.db) : "", flag_given(call, "db") ? ":" : "",
                  run);
    return true;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Sample cells with perf, for flame graphs",
    .description =
        "Runs extra trials with perf on the server's host, or a service's, and prints the functions whose CPU time per "
        "request "
        "differs between the first cell and the last. By default it takes the baseline and each rung of the "
        "ladder.\n\n"
        "The stacks are added to the matrix's latest run, or to a new one, and never touch a measured number. "
        "'report' and 'export' draw them.",
    .flags = {flags, cloud_flags, experiment_flags, db_flags, format_flags},
    .run = profile,
};
