#include "experiments/matrix/inputs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "experiments/matrix/layers.h"

static const char WORD_ENDS[] = " \t\r\n'\"`;|&<>(){}=,:";

/* Whether a command's output is redirected to the word at WORD. */
static bool is_written(const char *text, const char *word)
{
    while (word > text && strchr(" \t'\"", word[-1]))
        word--;
    return word > text && word[-1] == '>';
}

static void add_named(struct names *named, const char *text)
{
    for (const char *word = text; *(word += strspn(word, WORD_ENDS)); word += strcspn(word, WORD_ENDS)) {
        if (*word != '/' || text_starts(word, "/proc/") || text_starts(word, "/sys/") || is_written(text, word))
            continue;
        const char *path = arena_copy(named->arena, word, strcspn(word, WORD_ENDS));
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            names_add(named, path);
    }
}

static void add_node(const struct schema *row, struct node *node, void *context)
{
    struct matrix_inputs *inputs = context;
    if (row->type == SCHEMA_PATH)
        names_add(&inputs->declared, node->text);
    else if (node->type == NODE_SCALAR && node->text)
        add_named(&inputs->named, node->text);
}

static void add_sections(const struct matrix *matrix, const struct node *sections, struct matrix_inputs *inputs)
{
    const struct schema *row = &matrix->layers->rows.base;
    struct arena *arena = inputs->named.arena;
    struct node *copy = node_new(arena, NODE_MAP, sections->place);
    for (size_t i = 0; i < sections->count; i++) {
        const struct node *section = sections->items[i];
        /* What a tuning names is changed by the run itself. */
        if (schema_find(row->rows, section->key) && !text_starts(section->key, "tune"))
            node_add(arena, copy, section->key, node_copy(arena, section));
    }
    schema_walk(row, copy, add_node, inputs);
}

struct matrix_inputs matrix_inputs(const struct matrix *matrix, struct arena *arena)
{
    struct matrix_inputs inputs = {{.arena = arena}, {.arena = arena}};
    add_sections(matrix, matrix->base, &inputs);
    for (size_t i = 0; i < matrix->layers->count; i++)
        if (matrix->layers->held[i])
            add_sections(matrix, matrix->layers->held[i]->patch, &inputs);
    for (const struct matrix_factor *factor = matrix->factors; factor < matrix->factors + matrix->factor_count;
         factor++)
        for (size_t level = 0; level < factor->level_count; level++)
            add_sections(matrix, factor->levels[level].patch, &inputs);
    return inputs;
}
