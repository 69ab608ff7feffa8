#include "cmd/publishing.h"

#include <string.h>
#include <sys/stat.h>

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

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

bool publishing_check_target(const struct invocation *call, const char *path, struct error *err)
{
    struct stat target;
    if (!path || stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    const char *operand = source_operand(call), *colon = operand ? strrchr(operand, ':') : NULL;
    const char *database = colon ? arena_copy(call->arena, operand, (size_t)(colon - operand)) : NULL;
    if (is_same_file(operand, &target) || is_same_file(database, &target) || is_same_file(flag_db(call), &target))
        return error_input(err, "'%s' holds measurements, and would be overwritten; give -o another name", path);
    return true;
}
