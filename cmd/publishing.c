#include "cmd/publishing.h"

#include <string.h>
#include <sys/stat.h>

#include "base/same_file.h"

struct writeup publishing_writeup(const struct invocation *call, const struct source *source)
{
    struct writeup writeup = {
        .arena = call->arena,
        .analyses = &source->analyses,
        .record = source->record,
        .pair = flag_value(call, "pair", NULL),
    };
    writeup.orders = flag_values(call, "order", &writeup.order_count);
    writeup.cells = flag_values(call, "cell", &writeup.cell_count);
    return writeup;
}

bool publishing_all_metrics(const struct source *source, const struct analyses **out, struct error *err)
{
    *out = &source->analyses;
    if (source->analyses.metric_count > 1 || source->record->metric_count < 2 || !source->analyses.parts[0].trials)
        return true;
    struct analyses *all = ARENA_NEW(source->call->arena, struct analyses, 1);
    *out = all;
    return source_analyse_all(source, all, err);
}

bool publishing_check_target(const struct invocation *call, const char *path, struct error *err)
{
    struct stat target;
    if (!path || stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    const char *operand = source_operand(call), *colon = operand ? strrchr(operand, ':') : NULL;
    const char *database = colon ? arena_copy(call->arena, operand, (size_t)(colon - operand)) : NULL;
    if (same_file(operand, path) || same_file(database, path) || same_file(flag_db(call), path))
        return error_input(err, "'%s' holds measurements, and would be overwritten; give -o another name", path);
    return true;
}
