/* The programs' own part of an export: each role's variables, build flags and files. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/bed/files.h"
#include "experiments/matrix/digest.h"
#include "experiments/production/host_files.h"

enum {
    MAX_FILE_BYTES = 16 * 1024 * 1024,
    MAX_FOLDER_BYTES = 64 * 1024 * 1024,
};

/* In double quotes, which a shell and systemd's EnvironmentFile read alike; they differ over buffer_add_quoted's. */
static void add_assignment(struct buffer *out, const char *name, const char *value)
{
    buffer_printf(out, "%s=\"", name);
    for (; *value; value++) {
        if (strchr("\"\\$`", *value))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *value);
    }
    buffer_add_text(out, "\"\n");
}

/* REST, unless NULL, holds them too, among others that follow them. A file with none is written all the same, to take
 * the place of an earlier export's. */
static void add_variables(struct config_export *self, const struct role *role, enum setting_sort sort,
                          const struct variables *rest, const char *path)
{
    struct buffer text = {0};
    struct names written = {.arena = self->arena};
    export_heading(self, &text);
    for (struct cell_setting *each = self->settings.items; each < self->settings.items + self->settings.count; each++) {
        if (each->sort != sort || each->role != role)
            continue;
        export_claim(each, path, &text);
        add_assignment(&text, each->variable, each->value);
        names_add(&written, each->variable);
    }
    if (rest)
        buffer_add_text(&text, "\n# What perfexp itself gave the role's commands.\n");
    for (size_t i = 0; rest && i < rest->count; i++)
        if (names_find(&written, rest->items[i].name) == NAMES_NONE)
            add_assignment(&text, rest->items[i].name, rest->items[i].value);
    folder_add(&self->folder, path, 0644, &text);
}

static bool copy_file(struct folder *folder, const char *from, const char *to, size_t *total, struct error *err)
{
    struct stat status;
    if (stat(from, &status) != 0)
        return error_set(err, "'%s' is a link that leads nowhere", from);
    if (S_ISDIR(status.st_mode))
        return true;
    struct buffer content = {0};
    bool ok = file_read(from, MAX_FILE_BYTES, &content, err) &&
              ((*total += content.length) <= MAX_FOLDER_BYTES || error_set(err, "it is too large for an export"));
    if (ok)
        folder_add(folder, to, status.st_mode & 0777, &content);
    buffer_release(&content);
    return ok;
}

/* FROM is a file, or a folder, which is copied whole or not at all. */
static bool copy(struct config_export *self, const char *from, bool is_folder, const char *to, struct error *err)
{
    size_t before = self->folder.count, total = 0;
    if (!is_folder)
        return copy_file(&self->folder, from, to, &total, err);
    struct folder_digest digest;
    bool ok = digest_folder(self->arena, from, self->request->matrix->path, DIGEST_LINKS_FOLLOWED, &digest, err);
    for (size_t i = 0; ok && i < digest.count; i++)
        ok = copy_file(&self->folder, arena_printf(self->arena, "%s/%s", from, digest.paths[i]),
                       arena_printf(self->arena, "%s/%s", to, digest.paths[i]), &total, err);
    if (!ok)
        self->folder.count = before;
    return ok;
}

static void note_unfilled(struct config_export *self, struct cell_setting *setting, const struct variables *variables)
{
    const struct node *names = node_get(setting->file, "expand");
    struct word_list unfilled = {0};
    for (size_t i = 0; i < node_count(names); i++)
        if (!variables_get(variables, names->items[i]->text))
            words_add(self->arena, &unfilled, "${%s}", names->items[i]->text);
    if (unfilled.count)
        words_add(self->arena, &self->notes,
                  "Fill in %s in %s: secrets, addresses and a trial's own paths are not exported.",
                  words_join(self->arena, unfilled, unfilled.count), setting->written_to);
}

static bool add_file(struct config_export *self, const struct cell_setting *setting, const struct variables *variables,
                     const char *to, struct error *err)
{
    const struct export_request *request = self->request;
    const struct node *path = files_local_path(setting->file);
    struct stat status = {.st_mode = 0644};
    if (path && stat(path->text, &status) != 0)
        return error_set(err, "there is no '%s'; export from the folder in which the run was started", path->text);
    if (path && !request->check_file(request->context, path->text, err))
        return false;
    if (path && !node_get(setting->file, "expand"))
        return copy(self, path->text, S_ISDIR(status.st_mode), to, err);
    struct buffer text = {0};
    unsigned mode = status.st_mode & 0777;
    bool ok = files_render(setting->file, variables, &text, &mode, err);
    if (ok)
        folder_add(&self->folder, to, mode, &text);
    buffer_release(&text);
    return ok;
}

void host_files_add_roles(struct config_export *self, const char *prefix)
{
    struct arena *arena = self->arena;
    struct cell_settings *settings = &self->settings;
    for (const struct host_role *own = settings->roles; own < settings->roles + settings->role_count; own++) {
        const char *folder = arena_printf(arena, "%s" SETTINGS_FOLDER "/%s", prefix, own->role->name);
        add_variables(self, own->role, SETTING_VARIABLE, &own->variables, arena_printf(arena, "%s/run.env", folder));
        add_variables(self, own->role, SETTING_BUILD_VARIABLE, NULL, arena_printf(arena, "%s/build.env", folder));
        for (struct cell_setting *each = settings->items; each < settings->items + settings->count; each++) {
            if (each->sort != SETTING_FILE || each->role != own->role)
                continue;
            const char *to = arena_printf(arena, "%s/files/%s", folder, each->file->key);
            struct error why;
            if (!add_file(self, each, &own->variables, to, &why)) {
                each->left_out = arena_text(arena, why.message);
                continue;
            }
            each->written_to = to;
            note_unfilled(self, each, &own->variables);
        }
    }
}
