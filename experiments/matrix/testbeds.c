/* The ways to name a test bed: a word, a mapping, or a file that holds either. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/matrix/layers.h"
#include "experiments/matrix/yaml.h"

/* Whether ROW lists WORD as a choice. */
static bool is_word(const struct schema *row, const char *word, struct spelling *spelling)
{
    bool found = false;
    for (size_t i = 0; row->type == SCHEMA_CHOICE && row->choices[i]; i++) {
        spelling_offer(spelling, row->choices[i]);
        found = found || text_equal(row->choices[i], word);
    }
    for (size_t i = 0; row->type == SCHEMA_EITHER && row->rows[i].type != SCHEMA_END; i++)
        found = is_word(&row->rows[i], word, spelling) || found;
    return found;
}

/* A matrix will do as the file, so that any command can be pointed at its hosts. */
static struct node *testbed_of_matrix(const struct node *file, struct arena *arena)
{
    const struct node *own = node_get(file, "testbed");
    return own ? (struct node *)own : node_scalar(arena, DEFAULT_TESTBED, file->place);
}

static struct node *read_named(struct node *name, const struct schema *row, struct problems *problems)
{
    struct spelling spelling = {.typed = name->text};
    if (is_word(row, name->text, &spelling))
        return name;
    const char *path = file_beside(problems->arena, name->place.file, name->text), *text;
    if (access(path, F_OK) == 0) {
        struct node *content = yaml_read_file(path, name->place, &text, problems);
        return content && node_get(content, "name") ? testbed_of_matrix(content, problems->arena) : content;
    }
    problems_add(problems, name->place, "there is no test bed or file '%s'%s", path,
                 spelling.best ? spelling_hint(&spelling, problems->arena)
                               : "; give lab, vm, a mapping, or the path of a test bed file");
    return NULL;
}

const struct node *testbed_from_node(struct node *node, const struct schema *row, struct problems *problems)
{
    /* Twice: a matrix that stands for its test bed may itself name a file. */
    for (int hops = 0; hops < 2 && node && node->type == NODE_SCALAR; hops++)
        node = read_named(node, row, problems);
    if (!node)
        return NULL;
    node->key = "testbed";
    yaml_drop_anchor_holders(node, problems->arena);
    rows_settle(row, node, false, problems);
    return schema_check(row, node, problems) ? node : NULL;
}

const struct node *matrix_read_testbed(const char *value, const struct schema *row, struct problems *problems)
{
    const struct place place = {.file = "--testbed"};
    struct node *node = *value == '{' ? yaml_read(place.file, value, strlen(value), problems)
                                      : node_scalar(problems->arena, value, place);
    return testbed_from_node(node, row, problems);
}
