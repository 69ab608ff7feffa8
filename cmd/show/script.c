#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cmd/experiment.h"
#include "cmd/show/show.h"
#include "experiments/roles/host_tunings.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"

static bool refuse_masked(const struct show *show, struct error *err)
{
    return error_input(err,
                       "the value of a secret was also text of the matrix of run %" PRId64
                       ", and was stored as ***, so "
                       "the script would be wrong; give the secret another value, and run the matrix again",
                       show->run.id);
}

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
    if (problems.count && strstr(run->matrix_text, "***"))
        return refuse_masked(show, err);
    if (problems.count)
        return error_input(err, "the matrix of run %" PRId64 " cannot be read here:\n%s", run->id,
                           problems_text(&problems));
    struct cell cell;
    if (!cell_parse(matrix, show->cell, &cell, err))
        return strstr(run->matrix_text, "***") && matrix->secret_count && refuse_masked(show, err);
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
static void add_reminder(struct buffer *script, const char *section, const struct node *node)
{
    if (!node_count(node))
        return;
    struct buffer line = {0};
    buffer_printf(&line, "Not set here: %s: ", section);
    node_write(&line, node, false);
    add_comment(script, line.data);
    buffer_release(&line);
}

static void add_reminders(struct buffer *script, const struct role *role, struct arena *arena)
{
    if (text_equal(role->name, "server"))
        add_reminder(script, "build", role->build);
    struct node *rest = node_new(arena, NODE_MAP, (struct place){0});
    for (size_t i = 0; i < node_count(role->program); i++)
        if (role->program->items[i] != role->tune)
            node_add(arena, rest, role->program->items[i]->key, role->program->items[i]);
    add_reminder(script, role->key, rest);
}

bool show_script(struct show *show, const char *host, struct error *err)
{
    const struct node *settings;
    if (!resolve_cell(show, &settings, err))
        return false;
    struct roles roles = roles_of(settings, 1, show->arena);
    const struct role *asked = roles_find(&roles, testbed_client_number(host) ? "client" : host),
                      *end = roles.items + roles.count;
    if (!asked)
        return error_input(err, "--host cannot be '%s'; give one of: %s", host, roles_names(&roles, show->arena));
    const struct node *tune = NULL;
    for (const struct role *role = roles.items; role < end; role++)
        if (text_equal(role->host, asked->host))
            tune = host_tunings_join(tune, role->tune, show->arena);
    const char *tunings = tuning_script(show->arena, tune);
    if (strstr(tunings, "***") && node_count(node_get(settings, "secrets")))
        return refuse_masked(show, err);

    struct buffer script = {0};
    buffer_add_text(&script, "#!/bin/sh\n");
    add_comment(&script, arena_printf(show->arena, "The %s's tunings in run %" PRId64 " (%s)%s%s", host, show->run.id,
                                      show->run.name, *show->cell ? ", cell " : "", show->cell));
    add_comment(&script, *tunings ? "Run it as root. Nothing undoes it." : "There are none.");
    for (const struct role *role = roles.items; role < end; role++)
        if (text_equal(role->host, asked->host))
            add_reminders(&script, role, show->arena);
    add_reminder(&script, "env", node_get(settings, "env"));
    for (const struct role *role = roles.items; text_equal(host, "server") && role < end; role++)
        if (!text_equal(role->host, asked->host) && node_count(role->tune))
            add_comment(&script, arena_printf(show->arena, "The %s has tunings too: add --host %s to see them.",
                                              role->name, role->name));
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
