/* What of a round is done, for resuming. */
#include <stdlib.h>
#include <string.h>

#include "store/sql.h"

bool store_get_round(struct store *store, int64_t run, enum store_purpose purpose, size_t number, struct arena *arena,
                     struct store_round *round, struct error *err)
{
    *round = (struct store_round){0};
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT name, testbed, repeat, attempt, cause NOTNULL"
                                    " FROM trials t INDEXED BY trials_by_slot CROSS JOIN cells c ON c.id = cell"
                                    " WHERE t.run = ? AND purpose = ? AND round = ? AND NOT replaced"
                                    " ORDER BY name, repeat",
                                    sql_integer(run), sql_text(store_purpose_name(purpose)), sql_integer(number));
    while (sql_next(&rows)) {
        struct store_outcome *outcome = ARENA_PUSH(arena, round->outcomes, round->count);
        outcome->cell = sql_get_text(&rows, arena);
        outcome->testbed = sql_get_text(&rows, arena);
        outcome->repeat = sql_get_size(&rows);
        outcome->attempt = sql_get_size(&rows);
        outcome->failed = sql_get_integer(&rows);
    }
    return sql_check(store, err);
}

static int compare_outcomes(const void *left, const void *right)
{
    const struct store_outcome *a = left, *b = right;
    int order = strcmp(a->cell, b->cell);
    return order ? order : (a->repeat > b->repeat) - (a->repeat < b->repeat);
}

const struct store_outcome *store_round_find(const struct store_round *round, const char *cell, size_t repeat)
{
    struct store_outcome wanted = {.cell = cell, .repeat = repeat};
    return round->count ? bsearch(&wanted, round->outcomes, round->count, sizeof wanted, compare_outcomes) : NULL;
}
