#include "experiments/trial/data_inputs.h"

#include <ctype.h>
#include <string.h>

#include "base/choices.h"
#include "base/file.h"
#include "experiments/bed/files.h"
#include "experiments/matrix/digest.h"

enum {
    MAX_SCRIPT_BYTES = 256 * 1024 /* a larger file is rows to load, which name nothing */
};

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The next place in TEXT, from FROM on, where NAME is a whole word; or NULL. */
static const char *find_word(const char *text, const char *from, const char *name)
{
    for (const char *at = from; (at = strstr(at, name)); at++)
        if ((at == text || !in_word(at[-1])) && !in_word(at[strlen(name)]))
            return at;
    return NULL;
}

static bool names(const char *text, const char *name)
{
    return find_word(text, text, name) != NULL;
}

/* Whether TEXT uses FILES_DIR other than before a file's name, as in `cd $FILES_DIR` or a pattern for several. */
static bool may_use_any_file(const char *text, const struct node *files)
{
    for (const char *at = text; (at = find_word(text, at, "FILES_DIR")); at++) {
        const char *rest = at + strlen("FILES_DIR");
        rest += strspn(rest, "}\"/");
        bool known = false;
        for (size_t i = 0; i < node_count(files); i++) {
            const char *name = files->items[i]->key;
            known |= text_starts(rest, name) && strchr(" \t\n\"';)/", rest[strlen(name)]);
        }
        if (!known)
            return true;
    }
    return false;
}

static void add_content(struct buffer *texts, const char *path)
{
    struct buffer bytes = {0};
    struct error unreadable;
    if (file_read(path, MAX_SCRIPT_BYTES, &bytes, &unreadable))
        buffer_printf(texts, "\n%s", buffer_text(&bytes));
    buffer_release(&bytes);
}

static void add_text_of(struct buffer *texts, const struct node *file, const struct local_files *local)
{
    const char *path = files_local_path(file) ? files_local_path(file)->text : NULL;
    struct arena arena = {0};
    struct folder_digest folder = {0};
    struct error no_folder;
    if (!path)
        buffer_printf(texts, "\n%s", node_text(file, "text", ""));
    else if (!digest_folder(&arena, path, local->matrix_path, DIGEST_LINKS_FOLLOWED, &folder, &no_folder))
        add_content(texts, path);
    for (size_t i = 0; i < folder.count; i++)
        add_content(texts, arena_printf(&arena, "%s/%s", path, folder.paths[i]));
    arena_release(&arena);
}

/* Adds to TEXTS the files that it names until it names no more, and to DESCRIPTION what stands for each. */
static void add_files(struct buffer *texts, struct buffer *description, const struct node *files,
                      const struct local_files *local, struct arena *arena)
{
    bool *added = ARENA_NEW(arena, bool, node_count(files));
    for (bool more = true; more;) {
        bool any = may_use_any_file(buffer_text(texts), files);
        more = false;
        for (size_t i = 0; i < node_count(files); i++) {
            const struct node *file = files->items[i];
            if (added[i] || !(any || names(buffer_text(texts), basename(file->key))))
                continue;
            added[i] = more = true;
            add_text_of(texts, file, local);
            buffer_printf(description, "\nfile %s ", file->key);
            if (files_local_path(file))
                buffer_add_text(description, node_text(local->digests, files_local_path(file)->text, ""));
            for (size_t k = 0; k < file->count; k++)
                if (!text_equal(file->items[k]->key, "path"))
                    node_write(description, file->items[k], true);
        }
    }
}

struct data_inputs data_inputs_of(const struct deployment *service, const char *command,
                                  const struct local_files *local, struct arena *arena)
{
    struct data_inputs inputs = {0};
    struct buffer texts = {0}, description = {0};
    buffer_add_text(&texts, command);
    buffer_add_quoted(&description, command);
    add_files(&texts, &description, service->role->files, local, arena);
    for (size_t i = 0; i < service->variables.count; i++) {
        const char *name = service->variables.items[i].name, *value = service->variables.items[i].value;
        bool named = names(buffer_text(&texts), name);
        bool is_folder = choices_have(CHOICES("DATA_DIR", "TRIAL_DIR", "FILES_DIR", "BUILD_DIR"), name);
        if (!named && !is_folder && !choices_have(CHOICES("PATH", "LD_LIBRARY_PATH"), name))
            continue;
        variables_set(arena, &inputs.variables, name, value);
        if (!is_folder || (named && text_equal(name, "BUILD_DIR"))) /* which is one folder for each build */
            buffer_printf(&description, "\n%s=%s", name, shell_quote(arena, value));
    }
    buffer_release(&texts);
    inputs.text = buffer_finish(&description, arena);
    return inputs;
}
