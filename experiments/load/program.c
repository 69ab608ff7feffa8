#include "experiments/load/program.h"

#include "base/text.h"

static const char *const build_folders[] = {"", "/bin", "/src"};

/* Shell that sets $tool to the program's path, or to nothing. */
static void write_search(struct arena *arena, struct buffer *script, const struct tool *tool,
                         const struct deployment *client)
{
    if (!client->build) {
        const char *path = variables_get(&client->variables, "PATH");
        if (path)
            buffer_printf(script, "PATH=%s\n", shell_quote(arena, path));
        buffer_printf(script, "tool=$(command -v %s || command -v %s)\n", tool->name,
                      tool->other_name ? tool->other_name : tool->name);
        return;
    }
    buffer_add_text(script, "for tool in");
    for (size_t i = 0; i < COUNT_OF(build_folders); i++) {
        const char *folder = shell_quote(arena, arena_printf(arena, "%s%s", client->build->folder, build_folders[i]));
        buffer_printf(script, " %s/%s", folder, tool->name);
        if (tool->built_name)
            buffer_printf(script, " %s/%s", folder, tool->built_name);
    }
    buffer_add_text(script, " ''; do [ -f \"$tool\" ] && [ -x \"$tool\" ] && break; done\n");
}

bool program_find(struct arena *arena, const struct tool *tool, const struct deployment *client,
                  struct program *program, struct error *err)
{
    *program = (struct program){.path = client->build ? client->build->program : NULL};
    if (program->path || !tool->version_flag)
        return true;
    struct host *host = client->host;
    struct buffer script = {0};
    buffer_add_text(&script, "(\n");
    write_search(arena, &script, tool, client);
    /* Some exit with 1 after printing their version. */
    buffer_printf(&script, "[ -z \"$tool\" ] || { printf '%%s\\n' \"$tool\"; \"$tool\" %s 2>&1; }\nexit 0\n)",
                  tool->version_flag);
    struct host_call call = {
        .host = host, .what = "looking for the load tool", .script = buffer_finish(&script, arena)};
    char *out;
    bool ok = host_ask(call, arena, NULL, &out, err);
    size_t count;
    char **lines = text_split(arena, out, "\n", &count);
    if (!ok)
        return false;
    if (count == 0 && client->build)
        return error_set(err,
                         "load.build made no program '%s' on '%s'; have its command leave one in BUILD_DIR, or "
                         "in bin/ or src/ there",
                         tool->name, host->name);
    if (count == 0) {
        call.script = arena_printf(arena, "packages_cure %s", tool->name);
        if (!tool->how_to_get && !host_ask(call, arena, NULL, &out, err))
            return false;
        return error_set(err, "the load tool '%s' is not installed on '%s'; %s", tool->name, host->name,
                         tool->how_to_get
                             ? tool->how_to_get
                             : arena_printf(arena, "%s, or name that in setup_client.packages", text_trim(out)));
    }
    *program = (struct program){lines[0], count > 1 ? text_trim(lines[1]) : tool->name};
    return true;
}
