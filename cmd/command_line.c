#include "cmd/command_line.h"

#include "base/buffer.h"

const char *command_line(const struct invocation *call)
{
    struct buffer line = {0};
    buffer_add_text(&line, "perfexp");
    for (char **word = call->argv + 1; *word; word++) {
        buffer_add_char(&line, ' ');
        buffer_add_quoted(&line, *word);
    }
    return buffer_finish(&line, call->arena);
}
