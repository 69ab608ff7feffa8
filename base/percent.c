#include "base/percent.h"

#include <ctype.h>
#include <string.h>

void percent_encode(struct buffer *out, const char *text, const char *kept)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (isalnum(*byte) || strchr(kept, *byte))
            buffer_add_char(out, (char)*byte);
        else
            buffer_printf(out, "%%%02X", *byte);
    }
}
