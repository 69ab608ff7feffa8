#include "cmd/stored.h"

#include "base/text.h"
#include "experiments/dataset/origin.h"

bool stored_open_to_change(const struct invocation *call, struct store **store, struct store_run *run,
                           struct error *err)
{
    const char *operand = call->operands[0];
    int64_t id;
    if (!origin_find_run(operand, flag_db(call), store, &id, err))
        return false;
    const char *path = arena_text(call->arena, store_path(*store));
    store_close(*store);
    if (text_equal(operand, path) || text_ends(operand, ":"))
        return error_input(err, "'%s' names no run; give its number too, as in %s:3", operand, path);
    if (store_open(path, STORE_WRITE, store, err) && store_get_run(*store, id, call->arena, run, err))
        return true;
    store_close(*store);
    return false;
}
