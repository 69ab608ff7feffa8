#include <inttypes.h>

#include "base/text.h"
#include "cmd/experiment.h"
#include "cmd/show/show.h"
#include "remote/tunings/tuning.h"

static bool resolve_cell(const struct show *show, const struct node **settings, struct error *err)
{
    const struct store_run *run = &show->run;
    if (!run->matrix_text)
        return error_input(err, "run %" PRId64 " was imported, so it has no matrix to make a script from", run->id);
    struct matrix_request request = validate_rows();
    request.path = run->matrix_path;
    request.text = run->matrix_text;
    request.sets = run->sets;
    request.set_count = run->set_count;
    request.withouts = run->withouts;
    request.without_count = run->without_count;
    request.stored = true;
    struct problems problems = {.arena = show->arena};
    const struct matrix *matrix = matrix_read(&request, &problems);
    if (problems.count)
        return error_input(err, "the matrix of run %" PRId64 " cannot be read here:\n%s", run->id,
                           problems_text(&problems));
    struct cell cell;
    if (!cell_parse(matrix, show->cell, &cell, err))
        return false;
    *settings = matrix_resolve(matrix, &cell, show->arena);
    return true;
}

/* A line end in TEXT must not end the comment. */
static void add_comment(struct buffer *script, const char *text)
{
    buffer_add_text(script, "# ");
    for (; *text; text++)
        buffer_add(script, (unsigned char)*text < ' ' ? " " : text, 1);
    buffer_add_char(script, '\n');
}

/* What the cell also sets, and no command can give a host. */
static void add_reminder(struct buffer *script, const struct node *settings, const char *section)
{
    const struct node *node = node_get(settings, section);
    if (!node_count(node))
        return;
    struct buffer line = {0};
    buffer_printf(&line, "Not set here: %s: ", section);
    node_write(&line, node, false);
    add_comment(script, line.data);
    buffer_release(&line);
}

bool show_script(struct show *show, const char *host, struct error *err)
{
    const struct node *settings;
    if (!resolve_cell(show, &settings, err))
        return false;
    bool server = text_equal(host, "server");
    const char *tunings = tuning_script(show->arena, node_get(settings, server ? "tune" : "tune_client"));

    struct buffer script = {0};
    buffer_add_text(&script, "#!/bin/sh\n");
    add_comment(&script, arena_printf(show->arena, "The %s's tunings in run %" PRId64 " (%s)%s%s", host, show->run.id,
                                      show->run.name, *show->cell ? ", cell " : "", show->cell));
    add_comment(&script, *tunings ? "Run it as root. Nothing undoes it." : "There are none.");
    add_reminder(&script, settings, server ? "build" : "load");
    if (server)
        add_reminder(&script, settings, "server");
    add_reminder(&script, settings, "env");
    if (server && node_count(node_get(settings, "tune_client")))
        add_comment(&script, "The client has tunings too: add --host client to see them.");
    if (*tunings)
        buffer_printf(&script, "set -e\n\n%s", tunings);

    if (show->listing.json)
        json_object_update_new(show->listing.json, json_pack("{sI ss ss ss}", "run", (json_int_t)show->run.id, "cell",
                                                             show->cell, "host", host, "script", script.data));
    else
        fputs(script.data, stdout);
    buffer_release(&script);
    return true;
}
