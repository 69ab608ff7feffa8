#include "store/cells.h"

#include <stdlib.h>
#include <string.h>

int64_t cells_add(struct store *store, int64_t run, const struct store_cell *cell, bool planned)
{
    struct buffer levels = {0};
    for (size_t i = 0; i < cell->level_count; i++)
        buffer_printf(&levels, i ? " %u" : "%u", (unsigned)cell->levels[i]);
    int64_t id =
        SQL_INSERT(store, "INSERT INTO cells (run, name, levels, planned) VALUES (?, ?, ?, ?)", sql_integer(run),
                   sql_text(cell->name), sql_text(buffer_text(&levels)), sql_integer(planned));
    buffer_release(&levels);
    return id;
}

int64_t cells_find_or_add(struct store *store, int64_t run, const struct store_cell *cell)
{
    int64_t id =
        SQL_NUMBER(store, "SELECT id FROM cells WHERE run = ? AND name = ?", sql_integer(run), sql_text(cell->name));
    return id ? id : cells_add(store, run, cell, false);
}

struct store_cell cells_get(struct sql_rows *rows, struct arena *arena)
{
    struct store_cell cell = {.name = sql_or_empty(sql_get_text(rows, arena))};
    const char *text = sql_or_empty(sql_get_text(rows, arena));
    uint16_t *levels = ARENA_NEW(arena, uint16_t, strlen(text) / 2 + 1);
    for (char *end;; text = end) {
        unsigned long level = strtoul(text, &end, 10);
        if (end == text)
            break;
        levels[cell.level_count++] = (uint16_t)level;
    }
    cell.levels = levels;
    return cell;
}

bool store_each_planned_cell(struct store *store, int64_t run, store_cell_visitor *visit, void *context,
                             struct error *err)
{
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT name, levels FROM cells WHERE run = ? AND planned ORDER BY id", sql_integer(run));
    bool ok = true;
    while (ok && sql_next(&rows)) {
        struct arena arena = {0};
        struct store_cell cell = cells_get(&rows, &arena);
        ok = visit(context, &cell, err);
        arena_release(&arena);
    }
    sql_stop(&rows);
    return ok && sql_check(store, err);
}
