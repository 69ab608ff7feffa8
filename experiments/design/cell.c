/* The names of cells. */
#include <string.h>

#include "base/cell_name.h"
#include "base/text.h"
#include "experiments/design/design.h"

const char *cell_name(const struct matrix *matrix, const struct cell *cell, struct arena *arena)
{
    struct buffer name = {0};
    for (size_t i = 0; i < matrix->factor_count; i++)
        cell_name_add(&name, matrix->factors[i].name, matrix->factors[i].levels[cell->levels[i]].name);
    return buffer_finish(&name, arena);
}

/* Only what a name encodes, so that any other % can be typed as it is. */
static const char *decoded(const char *text, struct arena *arena)
{
    struct buffer level = {0};
    while (*text) {
        const char *plain = *text == '%' ? "%,=" : "";
        while (*plain && strncasecmp(text, arena_printf(arena, "%%%02X", *plain), 3) != 0)
            plain++;
        buffer_add(&level, *plain ? plain : text, 1);
        text += *plain ? 3 : 1;
    }
    return buffer_finish(&level, arena);
}

static bool parse_part(const struct matrix *matrix, char *part, struct cell *cell, uint64_t *named, struct arena *arena,
                       struct error *err)
{
    char *equals = strchr(part, '=');
    if (!equals)
        return error_input(err, "'%s' names no level; write FACTOR=LEVEL, as in a=on,b=off", part);
    *equals = '\0';
    size_t factor, level;
    if (!matrix_find_factor(matrix, text_trim(part), &factor, err))
        return false;
    if (*named & FACTOR_BIT(factor))
        return error_input(err, "the cell names '%s' twice; keep one", matrix->factors[factor].name);
    /* As it stands first, since a level may itself start or end with a space. */
    if (!matrix_find_level(&matrix->factors[factor], decoded(equals + 1, arena), &level, err) &&
        !matrix_find_level(&matrix->factors[factor], decoded(text_trim(equals + 1), arena), &level, err))
        return false;
    *named |= FACTOR_BIT(factor);
    cell->levels[factor] = (uint16_t)level;
    return true;
}

bool cell_parse(const struct matrix *matrix, const char *text, struct cell *cell, struct error *err)
{
    *cell = (struct cell){0};
    if (text_equal(text, "baseline"))
        return true;
    struct arena arena = {0};
    uint64_t named = 0;
    bool ok = true;
    for (char **part = text_split(&arena, text, ",", NULL); ok && *part; part++)
        ok = parse_part(matrix, *part, cell, &named, &arena, err);
    arena_release(&arena);
    return ok;
}

struct cell cell_all_on(const struct matrix *matrix)
{
    struct cell cell = {0};
    for (size_t i = 0; i < matrix->factor_count; i++)
        cell.levels[i] = matrix->factors[i].context ? 0 : (uint16_t)matrix->factors[i].target;
    return cell;
}
