#include "experiments/matrix/secrets.h"

#include <stdlib.h>
#include <string.h>

#include "base/mask.h"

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

const char *secrets_mask(const struct matrix *matrix, const char *text, struct arena *arena)
{
    if (matrix->secret_count == 0)
        return text;
    const char **values = ARENA_NEW(arena, const char *, matrix->secret_count);
    for (size_t i = 0; i < matrix->secret_count; i++)
        values[i] = secrets_value(matrix, i);
    struct buffer masked = {0};
    mask_add(&masked, text, strlen(text), values, matrix->secret_count);
    return buffer_finish(&masked, arena);
}

bool secrets_mask_error(const struct matrix *matrix, struct error *err)
{
    struct arena arena = {0};
    error_as(err, err->kind, "%s", secrets_mask(matrix, err->message, &arena));
    arena_release(&arena);
    return false;
}
