#include "experiments/dataset/origin.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "experiments/csv/open.h"
#include "experiments/dataset/stored.h"
#include "experiments/record/public.h"

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* Whether DB has a run that NAME stands for. */
static bool is_run(const char *name, const char *db)
{
    struct store *store;
    struct error ignored;
    int64_t run;
    bool found = store_open(db, STORE_READ, &store, &ignored) && store_find_run(store, name, &run, &ignored);
    store_close(store);
    return found;
}

static bool is_csv(const char *source, const char *db)
{
    if (!source)
        return false;
    if (text_equal(source, "-") || has_extension(source, ".csv") || has_extension(source, ".tsv"))
        return true;
    /* A matrix is often named after a program that lies in the same folder. ./NAME is always the file. */
    return is_file(source) && !store_is_database(source) && !has_extension(source, ".db") && !is_run(source, db);
}

bool origin_find_run(const char *source, const char *db, struct store **store, int64_t *run, struct error *err)
{
    struct arena arena = {0};
    const char *name = source, *colon = source ? strrchr(source, ':') : NULL;
    const char *before = colon ? arena_copy(&arena, source, (size_t)(colon - source)) : NULL;
    if (source && (store_is_database(source) || has_extension(source, ".db"))) {
        db = source;
        name = NULL;
    } else if (before && (is_file(before) || has_extension(before, ".db"))) {
        db = before;
        name = colon[1] ? colon + 1 : NULL;
    }
    bool found = store_open(db, STORE_READ, store, err) && store_find_run(*store, name, run, err);
    if (!found && !*store && name && name == source)
        error_prefix(err, "cannot find '%s'", source);
    if (!found) {
        store_close(*store);
        *store = NULL;
    }
    arena_release(&arena);
    return found;
}

bool origin_open(const struct origin_request *request, struct arena *arena, struct origin **origin, struct error *err)
{
    struct origin *opened = ARENA_NEW(arena, struct origin, 1);
    opened->arena = arena;
    opened->linear = text_equal(request->scale, "linear");
    opened->limits = request->limits;
    opened->limits_asked = request->limits != NULL;
    *origin = NULL;
    if (request->metric) {
        for (char **part = text_split(arena, request->metric, ",", NULL); *part; part++)
            *ARENA_PUSH(arena, opened->metrics, opened->metric_count) = text_trim(*part);
        if (!opened->metric_count)
            return error_input(err, "--metric needs a metric's name");
    }
    int64_t run;
    bool ok = is_csv(request->source, request->db)
                  ? sheet_open(opened, request, err)
                  : origin_find_run(request->source, request->db, &opened->store, &run, err) &&
                        stored_read(opened, run, request->metric, err);
    if (ok && request->public) {
        record_make_public(&opened->record, arena);
        opened->title = redact(opened->record.redactor, opened->title);
    }
    if (ok)
        *origin = opened;
    else
        origin_close(opened);
    return ok;
}

bool origin_of_run(struct store *store, int64_t run, struct arena *arena, struct origin **origin, struct error *err)
{
    *origin = ARENA_NEW(arena, struct origin, 1);
    **origin = (struct origin){.arena = arena, .store = store};
    return stored_read(*origin, run, NULL, err);
}

void origin_close(struct origin *origin)
{
    if (!origin)
        return;
    if (origin->stream)
        fclose(origin->stream);
    store_close(origin->store);
    origin->stream = NULL;
    origin->store = NULL;
}

const struct record *origin_record(const struct origin *origin)
{
    return &origin->record;
}

const char **origin_metrics(const struct origin *origin, size_t *count)
{
    *count = origin->metric_count;
    return origin->metrics;
}
