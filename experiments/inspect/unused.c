#include "experiments/inspect/unused.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/word_list.h"
#include "experiments/matrix/digest.h"
#include "experiments/matrix/inputs.h"

enum {
    MAX_FILE_BYTES = 16 * 1024 * 1024,
    MAX_WORD_BYTES = 80
};

/* Variables that the loader, an allocator, a language's runtime or a build reads. */
static bool is_well_known(const char *name)
{
    static const char *const starts[] = {"LD_",  "MALLOC", "GLIBC_", "MIMALLOC_", "TCMALLOC_", "OMP_",  "GO",
                                         "JAVA", "JDK_",   "NODE_",  "PYTHON",    "RUBY",      "RUST",  "DOTNET_",
                                         "UV_",  "LC_",    "LANG",   "PATH",      "TZ",        "TMPDIR"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(name, starts[i]))
            return true;
    return false;
}

static void add_words(struct names *words, const char *bytes, size_t length)
{
    char word[MAX_WORD_BYTES + 1];
    size_t size = 0;
    for (size_t i = 0; i <= length; i++) {
        if (i < length && (isalnum((unsigned char)bytes[i]) || bytes[i] == '_')) {
            if (size < MAX_WORD_BYTES)
                word[size++] = bytes[i];
        } else if (size) {
            word[size] = '\0';
            names_add(words, word);
            size = 0;
        }
    }
}

/* A name in `expand` is used only if the file has it too. */
static void add_values(struct names *words, const struct node *node)
{
    if (text_equal(node->key, "expand") || text_equal(node->key, "about"))
        return;
    if (node->type == NODE_SCALAR && node->text)
        add_words(words, node->text, strlen(node->text));
    for (size_t i = 0; i < node->count; i++)
        add_values(words, node->items[i]);
}

static void add_file(struct names *words, const char *path)
{
    struct buffer bytes = {0};
    struct error unreadable;
    if (file_read(path, MAX_FILE_BYTES, &bytes, &unreadable))
        add_words(words, buffer_text(&bytes), bytes.length);
    buffer_release(&bytes);
}

struct names unused_gather_words(const struct matrix *matrix, struct arena *arena)
{
    struct names words = {.arena = arena};
    struct matrix_inputs inputs = matrix_inputs(matrix, arena);
    add_values(&words, matrix->resolved);
    for (size_t i = 0; i < inputs.named.count; i++)
        add_file(&words, inputs.named.texts[i]);
    for (size_t i = 0; i < inputs.declared.count; i++) {
        const char *path = inputs.declared.texts[i];
        struct folder_digest folder;
        struct error no_folder;
        if (!digest_folder(arena, path, matrix->path, DIGEST_LINKS_FOLLOWED, &folder, &no_folder))
            add_file(&words, path);
        for (size_t j = 0; j < folder.count; j++)
            add_file(&words, arena_printf(arena, "%s/%s", path, folder.paths[j]));
        for (size_t j = 0; j < folder.linked_count; j++)
            add_file(&words, arena_printf(arena, "%s/%s", path, folder.linked[j]));
    }
    return words;
}

struct difference {
    struct arena *arena;
    const char **variables;
    size_t count;
    bool other; /* in more than variables */
};

/* Adds what A has and B has not, or has with another value. IN_ENV is whether their keys are variables. */
static void add_differences(struct difference *found, const struct node *a, const struct node *b, bool in_env)
{
    for (size_t i = 0; i < node_count(a); i++) {
        const struct node *own = a->items[i], *other = node_get(b, own->key);
        bool env = text_equal(own->key, "env");
        if (node_equal(own, other))
            continue;
        if (in_env)
            *ARENA_PUSH(found->arena, found->variables, found->count) = own->key;
        else if (own->type == NODE_MAP && (env || (other && other->type == NODE_MAP)))
            add_differences(found, own, other, env);
        else
            found->other = true;
    }
}

const char *unused_explain(const struct matrix *matrix, const struct cell *cell, size_t factor,
                           const struct names *words, struct arena *arena)
{
    struct cell without = *cell;
    without.levels[factor] = 0;
    const struct node *on = matrix_resolve(matrix, cell, arena), *off = matrix_resolve(matrix, &without, arena);
    struct difference found = {.arena = arena};
    add_differences(&found, on, off, false);
    add_differences(&found, off, on, false);
    add_differences(&found, matrix_variables(matrix, cell, arena), matrix_variables(matrix, &without, arena), true);
    struct names distinct = {.arena = arena};
    struct word_list names = {0};
    if (found.count == 0)
        return NULL;
    struct spelling spelling = {.typed = found.variables[0]};
    for (size_t i = 0; i < found.count; i++) {
        const char *name = found.variables[i];
        found.other |= is_well_known(name) || names_find(words, name) != NAMES_NONE;
        if (names_add(&distinct, name) == names.count)
            words_add(arena, &names, "%s", name);
    }
    if (found.other)
        return NULL;
    for (size_t i = 0; i < words->count; i++)
        if (isupper((unsigned char)*words->texts[i]))
            spelling_offer(&spelling, words->texts[i]);
    const struct matrix_factor *varied = &matrix->factors[factor];
    return arena_printf(arena,
                        "%s=%s changes only %s, which no command or file of the matrix uses. Unless a program reads "
                        "its environment for that, it changes nothing%s",
                        varied->name, varied->levels[cell->levels[factor]].name, words_join(arena, names, names.count),
                        spelling.best ? spelling_hint(&spelling, arena) : ".");
}
