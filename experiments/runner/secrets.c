#include "experiments/runner/secrets.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

bool secrets_check(const struct matrix *matrix, struct error *err)
{
    for (size_t i = 0; i < matrix->secret_count; i++)
        if (!*secrets_value(matrix, i))
            return error_input(err, "%s: the secret %s is not set; export it in the shell that runs perfexp",
                               matrix->path, matrix->secrets[i]);
    return true;
}

const char *secrets_value(const struct matrix *matrix, size_t n)
{
    const char *value = getenv(matrix->secrets[n]);
    return value ? value : "";
}

/* The length of the longest secret with which TEXT starts, as one secret may begin another. */
static size_t secret_at(const struct matrix *matrix, const char *text)
{
    size_t longest = 0;
    for (size_t i = 0; i < matrix->secret_count; i++) {
        const char *value = secrets_value(matrix, i);
        if (text_starts(text, value) && strlen(value) > longest)
            longest = strlen(value);
    }
    return longest;
}

const char *secrets_mask(const struct matrix *matrix, const char *text, struct arena *arena)
{
    if (matrix->secret_count == 0)
        return text;
    struct buffer masked = {0};
    while (*text) {
        size_t length = secret_at(matrix, text);
        buffer_add(&masked, length ? "***" : text, length ? 3 : 1);
        text += length ? length : 1;
    }
    return buffer_finish(&masked, arena);
}

bool secrets_mask_error(const struct matrix *matrix, struct error *err)
{
    struct arena arena = {0};
    error_as(err, err->kind, "%s", secrets_mask(matrix, err->message, &arena));
    arena_release(&arena);
    return false;
}
