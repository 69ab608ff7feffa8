#include "experiments/bed/files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/load/load.h"
#include "remote/host/files.h"

enum {
    MAX_EXPANDED_BYTES = 16 * 1024 * 1024
};

struct placed_folder {
    const char *role;
    struct arena arena;
    const struct node *files; /* from each name to text that stands for its content; NULL if that is unknown */
};

static const struct schema variable_row = {.type = SCHEMA_TEXT};

static const struct schema file_keys[] = {
    {"path", SCHEMA_PATH, .help = "A local file or folder."},
    {"text", SCHEMA_TEXT, .help = "The file's content."},
    {"expand", SCHEMA_LIST, "The variables whose ${NAME} is filled in; all other text stays.", .each = &variable_row},
    {0},
};

static const struct schema file_forms[] = {
    {.type = SCHEMA_PATH},
    {.type = SCHEMA_MAP, .rows = file_keys},
    {0},
};

const struct schema files_row = {.type = SCHEMA_EITHER, .rows = file_forms};

void files_check_names(const struct node *files, struct problems *problems)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->items[i]->key, *framed = arena_printf(problems->arena, "/%s/", name);
        if (strstr(framed, "//") || strstr(framed, "/../") || strstr(framed, "/./"))
            problems_add(problems, files->items[i]->key_place,
                         "'%s' is not a name inside $FILES_DIR; write one like server.conf or conf/site.conf", name);
    }
}

const struct node *files_local_path(const struct node *file)
{
    return file->type == NODE_SCALAR ? file : node_get(file, "path");
}

static void check_expanded(const struct node *name, const struct variables *variables, struct problems *problems)
{
    if (variables_get(variables, name->text))
        return;
    struct spelling spelling = {.typed = name->text};
    for (size_t i = 0; i < variables->count; i++)
        spelling_offer(&spelling, variables->items[i].name);
    problems_add(problems, name->place, "there is no variable '%s' to expand%s", name->text,
                 spelling.best ? spelling_hint(&spelling, problems->arena) : "; set it under 'env'");
}

static void check_file(const struct node *file, const struct variables *variables, struct problems *problems)
{
    const struct node *path = files_local_path(file), *expand = node_get(file, "expand");
    struct stat status;
    if (!path == !node_get(file, "text"))
        problems_add(problems, file->place,
                     "the file '%s' needs either 'path' or 'text'; a patch changes from one to the other with !replace",
                     file->key);
    else if (path && expand && stat(path->text, &status) == 0 && S_ISDIR(status.st_mode))
        problems_add(problems, expand->key_place, "a folder cannot be expanded; name the file in it that needs it");
    for (size_t i = 0; expand && i < expand->count; i++)
        check_expanded(expand->items[i], variables, problems);
}

void files_check(const struct node *files, const struct variables *variables, struct problems *problems)
{
    for (size_t i = 0; i < node_count(files); i++)
        check_file(files->items[i], variables, problems);
}

static void add_text(struct node *files, const char *name, const char *text, struct arena *arena)
{
    struct node *file = node_add(arena, files, name, node_new(arena, NODE_MAP, files->place));
    node_add(arena, file, "text", node_scalar(arena, text, files->place));
}

const struct node *files_of_role(const struct role *role, const struct certificate *certificate, struct arena *arena)
{
    struct node *files = load_client_files(role->client ? role->program : NULL, arena);
    if (certificate) {
        add_text(files, FILES_CERT, certificate->pem, arena);
        add_text(files, FILES_KEY, certificate->key_pem, arena);
    }
    for (size_t i = 0; i < node_count(role->files); i++)
        node_add(arena, files, role->files->items[i]->key, node_copy(arena, role->files->items[i]));
    return files;
}

static bool pin_variant(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell;
    struct local_files *local = context;
    struct arena arena = {0};
    struct roles roles = roles_of(settings, 1, &arena);
    bool ok = true;
    for (const struct role *role = roles.items; role < roles.items + roles.count; role++) {
        const struct node *files = files_of_role(role, NULL, &arena);
        for (size_t i = 0; ok && i < files->count; i++) {
            const struct node *path = files_local_path(files->items[i]);
            ok = !path || node_get(local->digests, path->text) || local_files_check(local, path->text, err);
        }
    }
    arena_release(&arena);
    return ok;
}

bool files_pin(const struct plan *plan, struct local_files *local, struct error *err)
{
    return plan_each_variant(plan, roles_factors(plan->matrix, ROLE_FILES), pin_variant, local, err);
}

/* If TEXT starts with ${NAME} for one of NAMES, returns that name. */
static const char *reference_at(const char *text, const struct node *names)
{
    for (size_t i = 0; i < node_count(names) && text_starts(text, "${"); i++) {
        const char *name = names->items[i]->text;
        if (text_starts(text + 2, name) && text[2 + strlen(name)] == '}')
            return name;
    }
    return NULL;
}

/* One pass, so that a value which holds ${...} stays as it is. */
static void expand(struct buffer *out, const struct buffer *in, const struct node *names,
                   const struct variables *variables)
{
    for (size_t i = 0; i < in->length;) {
        const char *name = reference_at(in->data + i, names), *value = name ? variables_get(variables, name) : NULL;
        buffer_add(out, value ? value : in->data + i, value ? strlen(value) : 1);
        i += value ? strlen(name) + strlen("${}") : 1;
    }
}

bool files_render(const struct node *file, const struct variables *variables, struct buffer *out, unsigned *mode,
                  struct error *err)
{
    struct buffer raw = {0};
    const struct node *path = files_local_path(file);
    buffer_add_text(&raw, node_text(file, "text", ""));
    bool ok = !path || file_read(path->text, MAX_EXPANDED_BYTES, &raw, err);
    expand(out, &raw, node_get(file, "expand"), variables);
    if (text_starts(buffer_text(out), "#!"))
        *mode |= 0111;
    buffer_release(&raw);
    return ok;
}

static bool send_text(const struct deployment *deployment, const struct node *file, const char *remote, unsigned mode,
                      struct error *err)
{
    struct buffer filled = {0};
    bool ok = files_render(file, &deployment->variables, &filled, &mode, err) &&
              host_upload(deployment->host, buffer_text(&filled), filled.length, remote, mode, err);
    buffer_release(&filled);
    return ok;
}

static bool send_file(const struct deployment *deployment, const struct node *file, const char *remote,
                      struct error *err)
{
    const struct node *path = files_local_path(file);
    /* A container's user is none of the host's, and has to read the key too. */
    bool private = text_equal(file->key, FILES_KEY) && !deployment->role->container;
    struct stat status = {.st_mode = private ? 0600 : 0644};
    if (path && stat(path->text, &status) != 0)
        return error_input(err, "'%s' has gone since the run began", path->text);
    if (path && S_ISDIR(status.st_mode))
        return host_upload_tree(deployment->host, path->text, NULL, 0, remote, err);
    if (path && !node_get(file, "expand"))
        return host_upload_file(deployment->host, path->text, remote, err);
    return send_text(deployment, file, remote, status.st_mode & 0777, err);
}

/* From each name to text that changes whenever the file's content would. */
static struct node *describe(const struct deployment *deployment, struct arena *arena)
{
    const struct node *files = deployment->role->files;
    struct node *described = node_new(arena, NODE_MAP, (struct place){0});
    for (size_t i = 0; i < node_count(files); i++) {
        const struct node *file = files->items[i], *names = node_get(file, "expand");
        struct buffer text = {0};
        node_write(&text, file, true);
        for (size_t j = 0; j < node_count(names); j++) {
            const char *value = variables_get(&deployment->variables, names->items[j]->text);
            buffer_add_quoted(&text, value ? value : "");
            buffer_add_char(&text, ' ');
        }
        node_add(arena, described, arena_text(arena, file->key),
                 node_scalar(arena, buffer_finish(&text, arena), file->place));
    }
    return described;
}

static bool differs(const struct node *before, const struct node *after, const char *name)
{
    return !node_equal(node_get(before, name), node_get(after, name));
}

/* Whether one name is a folder that holds the other, so that replacing either disturbs both. */
static bool any_nested(const struct node *a, const struct node *b)
{
    for (size_t i = 0; i < node_count(a); i++)
        for (size_t j = 0; j < node_count(b); j++)
            if (text_starts(a->items[i]->key, b->items[j]->key) && a->items[i]->key[strlen(b->items[j]->key)] == '/')
                return true;
    return false;
}

/* With no BEFORE, what the folder holds is unknown and all of it goes. */
static bool remove_stale(const struct deployment *deployment, const struct node *before, const struct node *after,
                         struct arena *arena, struct error *err)
{
    struct buffer script = {0};
    const char *folder = shell_quote(arena, deployment->files_folder);
    if (!before)
        buffer_printf(&script, "folder_empty %s\n", folder);
    for (size_t i = 0; before && i < before->count; i++)
        if (differs(before, after, before->items[i]->key))
            buffer_printf(&script, "%srm -rf %s/%s", script.length ? " && " : "", folder,
                          shell_quote(arena, before->items[i]->key));
    bool ok = !script.length || host_do(deployment->host, "removing files", script.data, err);
    buffer_release(&script);
    return ok;
}

static struct placed_folder *folder_of(struct placed_files *placed, const char *role)
{
    for (size_t i = 0; i < placed->count; i++)
        if (text_equal(placed->folders[i].role, role))
            return &placed->folders[i];
    struct placed_folder *folder = ARENA_PUSH(&placed->arena, placed->folders, placed->count);
    folder->role = arena_text(&placed->arena, role);
    return folder;
}

bool files_place(struct placed_files *placed, const struct deployment *deployment, struct local_files *local,
                 struct error *err)
{
    const struct role *role = deployment->role;
    struct placed_folder *folder = folder_of(placed, role->name), next = {.role = folder->role};
    const struct node *before = folder->files, *wanted = describe(deployment, &next.arena);
    if (!node_equal(before, wanted) && (any_nested(before, before) || any_nested(wanted, wanted)))
        before = NULL;
    bool ok = remove_stale(deployment, before, wanted, &next.arena, err);
    for (size_t i = 0; ok && i < node_count(role->files); i++) {
        const struct node *file = role->files->items[i], *path = files_local_path(file);
        const char *remote = arena_printf(&next.arena, "%s/./%s", deployment->files_folder, file->key);
        if (differs(before, wanted, file->key) &&
            (!send_file(deployment, file, remote, err) || (path && !local_files_check(local, path->text, err))))
            ok = error_wrap(err, "cannot place the file '%s'", file->key);
    }
    next.files = ok ? wanted : NULL;
    arena_release(&folder->arena);
    *folder = next;
    return ok;
}

void files_forget(struct placed_files *placed)
{
    for (size_t i = 0; i < placed->count; i++)
        arena_release(&placed->folders[i].arena);
    arena_release(&placed->arena);
    *placed = (struct placed_files){0};
}
