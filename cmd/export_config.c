#include "cmd/export_config.h"

#include "base/text.h"
#include "cmd/publishing.h"
#include "cmd/stored_matrix.h"
#include "experiments/production/export.h"
#include "experiments/production/readme.h"
#include "experiments/production/wrapping.h"
#include "experiments/run/edits.h"

static bool check_flags(const struct invocation *call, struct error *err)
{
    static const char *const others[] = {"table", "chart", "format", "order", "pair", "x", "by", "public"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (flag_given(call, others[i]))
            return error_input(err, "--config takes no --%s", others[i]);
    size_t cells;
    flag_values(call, "cell", &cells);
    if (cells > 1)
        return error_input(err, "--config writes one cell; give its levels in one --cell, as in a=on,b=on");
    const char *folder = flag_value(call, "output", "");
    return (*folder && !text_equal(folder, "-")) ||
           error_input(err, "--config writes several files; name their folder with -o");
}

static bool check_file(void *context, const char *path, struct error *err)
{
    const struct stored_cell *stored = context;
    struct arena arena = {0};
    struct edits edits = {.arena = &arena};
    const char *changed = NULL;
    bool ok = edits_add_declared(&edits, stored->matrix, path, err) &&
              edits_since(&edits, stored->store, &stored->run, NULL, &changed, err) &&
              (!changed || error_set(err, "%s has changed since the run; put it back, and export again", changed));
    arena_release(&arena);
    return ok;
}

static void print_line(const char *prefix, const char *text)
{
    struct buffer out = {0};
    wrapping_add(&out, prefix, text);
    fputs(buffer_text(&out), stdout);
    buffer_release(&out);
}

static void print_summary(const struct config_export *export, const char *folder)
{
    struct arena *arena = export->arena;
    const struct cell_setting *first = export->settings.items, *end = first + export->settings.count;
    struct word_list insecure = {0};
    size_t written = 0;
    for (const struct cell_setting *each = first; each < end; each++) {
        written += each->written_to != NULL;
        if (cell_setting_may_lower_security(each))
            words_add(arena, &insecure, "%s", each->name);
    }
    print_line("", arena_printf(arena,
                                "Wrote %zu setting%s of the cell %s of %s. %s/" README_NAME " says how to install %s.",
                                written, text_plural(written), export->request->cell_name,
                                export->request->writeup->analyses->data->title, folder, written == 1 ? "it" : "them"));
    for (size_t i = 0; i < export->overview.count; i++)
        print_line("", export->overview.items[i]);
    if (insecure.count)
        print_line("", arena_printf(arena, "WARNING: %s may lower the host's security.",
                                    words_join(arena, insecure, insecure.count)));
    if (written < export->settings.count)
        puts("\nLeft for you to do:");
    for (const struct cell_setting *each = first; each < end; each++)
        if (!each->written_to)
            print_line("  ", arena_printf(arena, "%s: %s", each->name, export_why_left_out(export, each)));
    for (size_t i = 0; i < export->notes.count; i++) {
        fputs(i ? "" : "\n", stdout);
        print_line("", export->notes.items[i]);
    }
}

static bool write_folder(const struct invocation *call, struct stored_cell *stored, struct error *err)
{
    const struct role *role;
    if (!stored_matrix_role(&stored->roles, flag_value(call, "host", "server"), call->arena, &role, err) ||
        !stored_cell_check(stored, role->name, call->arena, err))
        return false;
    struct writeup writeup = publishing_writeup(call, &stored->source);
    struct export_request request = {
        .writeup = &writeup,
        .matrix = stored->matrix,
        .cell = stored->cell,
        .cell_name = stored->name,
        .role = role->name,
        .format = flag_value(call, "config", NULL),
        .check_file = check_file,
        .context = stored,
    };
    struct config_export export;
    export_make(&request, &export);
    const char *folder = flag_value(call, "output", NULL);
    if (!folder_write(&export.folder, folder, err))
        return false;
    print_summary(&export, folder);
    return true;
}

bool export_config(const struct invocation *call, struct error *err)
{
    struct stored_cell stored;
    if (!check_flags(call, err) || !stored_cell_open(call, &stored, err))
        return false;
    bool ok = write_folder(call, &stored, err);
    stored_cell_close(&stored);
    return ok;
}
