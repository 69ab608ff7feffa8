#include "experiments/matrix/secrets.h"

#include <stdlib.h>
#include <string.h>

#include "base/mask.h"
#include "base/text.h"

bool secrets_check(const struct matrix *matrix, struct error *err)
{
    for (size_t i = 0; i < matrix->secret_count; i++)
        if (!*secrets_value(matrix, i))
            return error_input(err, "%s: the secret %s is not set; export it in the shell that runs perfexp",
                               matrix->path, matrix->secrets[i]);
    return true;
}

const char *secrets_warning(const struct matrix *matrix, struct arena *arena)
{
    const char *typed =
        arena_printf(arena, "%s\n%s", matrix->text, text_join(arena, matrix->sets, matrix->set_count, "\n"));
    struct buffer keyless = {0};
    mask_add(&keyless, typed, strlen(typed), NULL, 0);
    typed = buffer_finish(&keyless, arena);
    for (size_t i = 0; i < matrix->secret_count; i++) {
        struct buffer masked = {0};
        mask_add(&masked, typed, strlen(typed), (const char *[]){secrets_value(matrix, i)}, 1);
        if (!text_equal(buffer_finish(&masked, arena), typed))
            return arena_printf(arena,
                                "The value of the secret %s is also text of the matrix, so the stored matrix has *** "
                                "there, while the names of cells keep it. Give the secret a value that is no ordinary "
                                "word.",
                                matrix->secrets[i]);
    }
    return NULL;
}

const char *secrets_value(const struct matrix *matrix, size_t n)
{
    const char *value = getenv(matrix->secrets[n]);
    return value ? value : "";
}

const char *secrets_mask(const struct matrix *matrix, const char *text, struct arena *arena)
{
    if (matrix->secret_count == 0 && !mask_finds_key(text, strlen(text)))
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
