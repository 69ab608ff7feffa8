#include "base/cell_name.h"

#include <string.h>

static void add_encoded(struct buffer *name, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "%,=");
        buffer_add(name, text, plain);
        text += plain;
        if (*text)
            buffer_printf(name, "%%%02X", (unsigned)*text++);
    }
}

void cell_name_add(struct buffer *name, const char *factor, const char *level)
{
    if (name->length)
        buffer_add_char(name, ',');
    add_encoded(name, factor);
    buffer_add_char(name, '=');
    add_encoded(name, level);
}
