#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cmd/show/show.h"
#include "cmd/stored_matrix.h"
#include "experiments/roles/host_tunings.h"
#include "remote/tunings/tuning.h"

static bool resolve_cell(const struct show *show, const struct node **settings, struct error *err)
{
    const struct matrix *matrix;
    struct cell cell;
    if (!stored_matrix_read(&show->run, show->cell, show->arena, &matrix, &cell, err))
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
    const struct role *asked, *end = roles.items + roles.count;
    if (!stored_matrix_role(&roles, host, show->arena, &asked, err))
        return false;
    const struct node *tune = NULL;
    for (const struct role *role = roles.items; role < end; role++)
        if (text_equal(role->host, asked->host))
            tune = host_tunings_join(tune, role->tune, show->arena);
    const char *tunings = tuning_script(show->arena, tune);
    if (strstr(tunings, "***") && node_count(node_get(settings, "secrets")))
        return stored_matrix_refuse_masked(&show->run, err);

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
