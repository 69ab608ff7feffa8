/* --set KEY=VALUE. */
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "experiments/matrix/key_path.h"
#include "experiments/matrix/layers.h"
#include "experiments/matrix/yaml.h"

/* VALUE is YAML only where it opens a list or a mapping that the key can take. All else stays as typed, so that a
 * command keeps its colons, quotes and # signs. */
static struct node *read_value(const struct schema *row, const char *text, struct place place,
                               struct problems *problems)
{
    bool structured = (*text == '[' && schema_takes(row, NODE_LIST)) || (*text == '{' && schema_takes(row, NODE_MAP));
    if (structured || text_starts(text, "!replace "))
        return yaml_read(place.file, text, strlen(text), problems);
    struct node *value = node_scalar(problems->arena, text, place);
    value->tag = text_equal(text, "!unset") ? NODE_UNSET : NODE_PLAIN;
    return value;
}

void set_apply(const struct schema *row, struct node *file, const char *assignment, struct problems *problems)
{
    const struct place place = {.file = "--set"};
    if (utf8_valid_length(assignment, strlen(assignment)) < strlen(assignment)) {
        problems_add(problems, place, "this is not UTF-8 text; use a UTF-8 locale");
        return;
    }
    size_t length = strcspn(assignment, "=");
    if (!assignment[length]) {
        problems_add(problems, place, "'%s' has no value; write KEY=VALUE, as in load.duration=5s", assignment);
        return;
    }
    struct key_path path;
    if (!key_path_parse(row, arena_copy(problems->arena, assignment, length), place, &path, problems))
        return;
    /* A mistyped name would otherwise make a new factor, and double the run. */
    if (path.count > 2 && text_equal(path.keys[0], "factors") && !node_get(node_get(file, "factors"), path.keys[1])) {
        problems_add(problems, place, "there is no factor '%s'; to add it, write factors.%s={...}", path.keys[1],
                     path.keys[1]);
        return;
    }
    struct node *value = read_value(path.row, assignment + length + 1, place, problems);
    if (value)
        key_path_assign(&path, file, value, problems->arena);
}
