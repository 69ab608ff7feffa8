#include "experiments/report/history/history.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cmd/publishing.h"
#include "cmd/terminal.h"
#include "experiments/dataset/run_history.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/selection.h"

static const struct flag flags[] = {
    {.name = "cell", .value = "CELL", .help = "Follow one cell, such as a=on,b=off, baseline or recommended."},
    {.name = "change", .value = "CHANGE", .help = "Follow the gain of one change, such as o3 or backend=uring."},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "Write the chart to FILE.svg, or the findings, chart and table to FILE.html or FILE.md."},
    {0},
};

static bool list_runs(const struct invocation *call, struct store *store, struct run_history_request *request,
                      struct error *err)
{
    const char *name = call->operands[0];
    struct store_run *runs;
    int64_t other;
    if (!run_history_list(store, name, call->arena, &runs, &request->count, err))
        return false;
    request->runs = runs;
    if (request->count)
        return true;
    return store_find_run(store, name, &other, err) &&
           error_input(
               err,
               "'%s' stands for one run, and a history is of a matrix's or a file's name; `perfexp runs` lists them",
               name);
}

/* The latest run that has numbers says which factors there are, and gives the metric and the settings. */
static bool open_frame(const struct invocation *call, struct store *store, const struct run_history_request *request,
                       struct source *source, struct error *err)
{
    size_t latest = request->count - 1;
    for (struct store_totals totals; latest > 0; latest--) {
        if (!store_get_totals(store, request->runs[latest].id, &totals, err))
            return false;
        if (request->runs[latest].finished && totals.trials > totals.failed)
            break;
    }
    return source_open(call, arena_printf(call->arena, "%" PRId64, request->runs[latest].id), source, err);
}

static bool choose_cell(const struct invocation *call, const struct source *source, struct run_history_request *request,
                        struct run_history *past, struct error *err)
{
    struct writeup writeup = publishing_writeup(call, source);
    struct selection cell;
    if (!selection_parse(&writeup, flag_value(call, "cell", ""), &cell, err))
        return false;
    for (size_t f = 0; f < source->record->factor_count; f++)
        cell.levels[f] = cell.levels[f] == SELECTION_ANY ? 0 : cell.levels[f];
    request->cell = cell.levels;
    past->subject = text_equal(cell.name, "baseline") ? "the baseline" : cell.name;
    return true;
}

static bool choose_change(const struct invocation *call, struct run_history_request *request, struct run_history *past,
                          struct error *err)
{
    const char *typed = flag_value(call, "change", ""), *equals = strchr(typed, '=');
    struct dataset_term *change = ARENA_NEW(call->arena, struct dataset_term, 1);
    if (!dataset_typed_factor(request->frame, arena_copy(call->arena, typed, strcspn(typed, "=")), &change->factor,
                              err))
        return error_wrap(err, "--change");
    const struct factor *factor = &request->frame->factors[change->factor];
    change->level = equals                     ? dataset_typed_level(factor, equals + 1)
                    : factor->level_count == 2 ? !factor->baseline
                                               : DATASET_NONE;
    if (change->level == DATASET_NONE || change->level == factor->baseline)
        return error_input(err, "--change: '%s' is no change; give %s=LEVEL with a level other than %s, of %s", typed,
                           factor->name, factor->levels[factor->baseline],
                           text_join(call->arena, factor->levels, factor->level_count, ", "));
    request->change = change;
    past->subject = arena_printf(call->arena, "the gain of %s", typed);
    return true;
}

static bool choose_subject(const struct invocation *call, const struct source *source,
                           struct run_history_request *request, struct run_history *past, struct error *err)
{
    request->frame = source->data;
    if (source->data->metric_count > 1 && !source->analyses.parts->geometric_mean)
        return error_input(err, "a history follows one number, and these metrics have no mean; give one to --metric");
    if (flag_given(call, "cell"))
        return choose_cell(call, source, request, past, err);
    return !flag_given(call, "change") || choose_change(call, request, past, err);
}

static bool read_series(const struct invocation *call, struct store *store, struct run_history *past, struct error *err)
{
    struct run_history_request request = {0};
    struct source source;
    *past = (struct run_history){.name = call->operands[0]};
    if (!list_runs(call, store, &request, err) || !open_frame(call, store, &request, &source, err))
        return false;
    bool ok = choose_subject(call, &source, &request, past, err) &&
              (run_history_read(store, &request, past, err) || error_wrap(err, "no history of '%s'", past->name));
    source_close(&source);
    if (ok && !past->subject)
        past->subject = past->history.cell_count > 1
                            ? arena_printf(call->arena, "the mean of %s",
                                           words_count(call->arena, past->history.cell_count, "cell"))
                        : request.frame->factor_count ? "the one cell that the runs share"
                                                      : "";
    return ok;
}

static bool write_file(const struct invocation *call, const struct run_history *past, const char *path,
                       struct error *err)
{
    if (text_ends(path, ".svg")) {
        struct svg svg = {.arena = call->arena, .width = SVG_WIDE};
        struct buffer text = {0};
        history_draw(past, &svg);
        svg_finish(&svg, true, &text);
        bool ok = file_write(path, text.data, text.length, err);
        buffer_release(&text);
        return ok;
    }
    struct page_request request = {.command = command_line(call)};
    struct page_file *files;
    size_t count;
    if (!publishing_choose_format(call->arena, path, &request, err))
        return error_cure(err, "or in .svg, for the chart alone");
    history_page(call->arena, past, &request, &files, &count);
    return publishing_write_files(call->arena, path, files, count, err);
}

static bool history(struct invocation *call, struct error *err)
{
    if (flag_given(call, "cell") && flag_given(call, "change"))
        return error_input(err, "--cell and --change follow different numbers; give one");
    if (flag_given(call, "factors"))
        return error_input(err, "a history keeps every factor; in place of --factors, give --cell or --change");
    const char *path = flag_value(call, "output", NULL);
    struct store *store;
    struct run_history past;
    bool ok = store_open(flag_db(call), STORE_READ, &store, err) && publishing_check_target(call, path, err) &&
              read_series(call, store, &past, err);
    store_close(store);
    if (!ok || (path && !write_file(call, &past, path, err)))
        return false;
    if (text_equal(path, "-"))
        return true;
    if (flag_json(call))
        return terminal_json(history_json(call->arena, &past), err);
    struct screen screen = source_screen(call);
    history_print(&screen, &past);
    return true;
}

const struct command history_command = {
    .name = "history",
    .operands = "NAME",
    .least = 1,
    .most = 1,
    .summary = "Follow a number through the runs of one name, and mark its steps",
    .description =
        "Lists the runs of the matrix or the imported files called NAME, by default with the mean of their cells. It "
        "marks lasting steps, tells them from single bad runs, and says where the source, the hosts or the matrix "
        "changed at the same run. The latest run gives the metric and the settings.",
    .flags = {flags, source_flags, db_flags, markdown_format_flags},
    .run = history,
};
