#include "experiments/bed/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/trial/variables.h"
#include "experiments/validate/validate.h"
#include "remote/host/files.h"

enum {
    MOST_EXPANDED_BYTES = 16 * 1024 * 1024
};

struct placement {
    struct arena arena;
    struct node *placed; /* from each name to text that stands for its content */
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

const struct schema placement_row = {.type = SCHEMA_EITHER, .rows = file_forms};

void placement_check_names(const struct node *files, struct problems *problems)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->items[i]->key, *framed = arena_printf(problems->arena, "/%s/", name);
        if (strstr(framed, "//") || strstr(framed, "/../") || strstr(framed, "/./"))
            problems_add(problems, files->items[i]->key_place,
                         "'%s' is not a name inside $FILES_DIR; write one like server.conf or conf/site.conf", name);
    }
}

static const struct node *local_path(const struct node *file)
{
    return file->type == NODE_SCALAR ? file : node_get(file, "path");
}

static void check_expanded(const struct node *name, const char **known, struct problems *problems)
{
    struct spelling spelling = {.typed = name->text};
    for (; *known; known++) {
        if (text_equal(*known, name->text))
            return;
        spelling_offer(&spelling, *known);
    }
    problems_add(problems, name->place, "there is no variable '%s' to expand%s", name->text,
                 spelling.best ? spelling_hint(&spelling, problems->arena) : "; set it under 'env'");
}

static void check_file(const struct node *file, const char **variables, struct problems *problems)
{
    const struct node *path = local_path(file), *expand = node_get(file, "expand");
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

void placement_check(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                     struct problems *problems)
{
    struct arena arena = {0};
    const char **variables = variables_names(matrix, cell, settings, &arena);
    const struct node *sections[] = {node_get(settings, "files"), node_get(settings, "files_client")};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        for (size_t j = 0; j < node_count(sections[i]); j++)
            check_file(sections[i]->items[j], variables, problems);
    arena_release(&arena);
}

struct placement *placement_open(void)
{
    return memory_new(1, sizeof(struct placement));
}

void placement_forget(struct placement *placement)
{
    placement->placed = NULL;
}

void placement_close(struct placement *placement)
{
    arena_release(&placement->arena);
    free(placement);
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
static void expand(struct buffer *out, const struct buffer *in, const struct node *names, const struct trial_post *post)
{
    for (size_t i = 0; i < in->length;) {
        const char *name = reference_at(in->data + i, names), *value = name ? variables_get(post, name) : NULL;
        buffer_add(out, value ? value : in->data + i, value ? strlen(value) : 1);
        i += value ? strlen(name) + strlen("${}") : 1;
    }
}

static bool send_text(const struct trial_post *post, const struct node *file, const char *remote, unsigned mode,
                      struct error *err)
{
    struct buffer raw = {0}, filled = {0};
    const struct node *path = local_path(file);
    buffer_add_text(&raw, node_text(file, "text", ""));
    bool ok = !path || file_read(path->text, MOST_EXPANDED_BYTES, &raw, err);
    expand(&filled, &raw, node_get(file, "expand"), post);
    if (text_starts(buffer_text(&filled), "#!"))
        mode |= 0111;
    ok = ok && host_upload(post->post->host, buffer_text(&filled), filled.length, remote, mode, err);
    buffer_release(&raw);
    buffer_release(&filled);
    return ok;
}

static bool send_file(const struct trial_post *post, const struct node *file, const char *remote, struct error *err)
{
    const struct node *path = local_path(file);
    struct stat status = {.st_mode = 0644};
    if (path && stat(path->text, &status) != 0)
        return error_input(err, "'%s' has gone since the run began", path->text);
    if (path && S_ISDIR(status.st_mode))
        return host_upload_tree(post->post->host, path->text, NULL, 0, remote, err);
    if (path && !node_get(file, "expand"))
        return host_upload_file(post->post->host, path->text, remote, err);
    return send_text(post, file, remote, status.st_mode & 0777, err);
}

static bool check_original(struct station *station, const struct node *file, struct error *err)
{
    const struct node *path = local_path(file);
    return !path || originals_check(&station->originals, path->text, station->request.plan->matrix->path, err);
}

static bool pin_variant(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell;
    struct station *station = context;
    const struct node *sections[] = {node_get(settings, "files"), node_get(settings, "files_client")};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        for (size_t j = 0; j < node_count(sections[i]); j++) {
            const struct node *file = sections[i]->items[j], *path = local_path(file);
            if (path && !node_get(station->originals.digests, path->text) && !check_original(station, file, err))
                return false;
        }
    }
    return true;
}

bool placement_pin(struct station *station, struct error *err)
{
    const struct plan *plan = station->request.plan;
    uint64_t factors = matrix_factors_of(plan->matrix, "files") | matrix_factors_of(plan->matrix, "files_client");
    return sections_each_variant(plan, factors, pin_variant, station, err);
}

/* From each name to text that changes whenever the file's content would. */
static struct node *describe(const struct trial_post *post, const struct node *files, struct arena *arena)
{
    struct node *described = node_new(arena, NODE_MAP, (struct place){0});
    for (size_t i = 0; i < node_count(files); i++) {
        const struct node *file = files->items[i], *names = node_get(file, "expand");
        struct buffer text = {0};
        node_write(&text, file, true);
        for (size_t j = 0; j < node_count(names); j++) {
            const char *value = variables_get(post, names->items[j]->text);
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
static bool remove_stale(const struct post *post, const struct node *before, const struct node *after,
                         struct arena *arena, struct error *err)
{
    struct buffer script = {0};
    const char *folder = shell_quote(arena, post->files_folder);
    if (!before)
        buffer_printf(&script, "trial_empty %s\n", folder);
    for (size_t i = 0; before && i < before->count; i++)
        if (differs(before, after, before->items[i]->key))
            buffer_printf(&script, "%srm -rf %s/%s", script.length ? " && " : "", folder,
                          shell_quote(arena, before->items[i]->key));
    bool ok = !script.length || host_do(post->host, "removing files", script.data, err);
    buffer_release(&script);
    return ok;
}

bool placement_apply(struct station *station, const struct trial_post *post, const struct node *files,
                     struct error *err)
{
    struct placement *placement = post->post->placement;
    struct placement next = {0};
    next.placed = describe(post, files, &next.arena);
    const struct node *before = placement->placed;
    if (!node_equal(before, next.placed) && (any_nested(before, before) || any_nested(next.placed, next.placed)))
        before = NULL;
    bool ok = remove_stale(post->post, before, next.placed, &next.arena, err);
    for (size_t i = 0; ok && i < node_count(files); i++) {
        const char *name = files->items[i]->key;
        const char *remote = arena_printf(&next.arena, "%s/./%s", post->post->files_folder, name);
        if (!differs(before, next.placed, name))
            continue;
        if (!send_file(post, files->items[i], remote, err) || !check_original(station, files->items[i], err))
            ok = error_wrap(err, "cannot place the file '%s'", name);
    }
    if (!ok)
        next.placed = NULL;
    arena_release(&placement->arena);
    *placement = next;
    return ok;
}
