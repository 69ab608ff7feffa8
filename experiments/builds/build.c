#include "experiments/builds/build.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "experiments/builds/cache.h"

struct pinned {
    const char *text; /* of the source's node */
    struct build_source source;
};

struct made {
    const char *host, *plan_key, *cell_name;
    struct arena arena;
    struct build build;
};

struct builder {
    struct arena arena;
    struct build_source own;
    struct pinned *sources;
    size_t source_count;
    struct made **builds;
    size_t build_count;
};

struct builder *builder_open(void)
{
    struct builder *builder = memory_new(1, sizeof *builder);
    builder->own = source_own(&builder->arena);
    return builder;
}

void builder_close(struct builder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->build_count; i++)
        arena_release(&builder->builds[i]->arena);
    arena_release(&builder->arena);
    free(builder);
}

static bool source_of(struct builder *builder, const struct build_spec *spec, struct build_source *source,
                      struct error *err)
{
    *source = builder->own;
    if (spec->own)
        return true;
    struct buffer text = {0};
    node_write(&text, spec->source, true);
    for (size_t i = 0; i < builder->source_count; i++)
        if (text_equal(builder->sources[i].text, text.data)) {
            *source = builder->sources[i].source;
            buffer_release(&text);
            return true;
        }
    struct pinned pinned = {.text = buffer_finish(&text, &builder->arena)};
    if (!source_pin(&builder->arena, spec->source, &pinned.source, err))
        return false;
    *ARENA_PUSH(&builder->arena, builder->sources, builder->source_count) = pinned;
    *source = pinned.source;
    return true;
}

bool builder_pin(struct builder *builder, const struct node *cell, struct error *err)
{
    struct arena arena = {0};
    struct build_source source;
    struct build_spec server = build_spec_of(&arena, cell, BUILD_SERVER),
                      load = build_spec_of(&arena, cell, BUILD_LOAD);
    bool ok = source_of(builder, &server, &source, err) && source_of(builder, &load, &source, err);
    arena_release(&arena);
    return ok;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Folders and checksums are part of the matrix's own hash; only a ref can move while the matrix stays as it is. */
const char *builder_identity(struct builder *builder)
{
    const char **lines = ARENA_NEW(&builder->arena, const char *, builder->source_count);
    size_t count = 0;
    for (size_t i = 0; i < builder->source_count; i++) {
        const struct pinned *pinned = &builder->sources[i];
        if (pinned->source.commit)
            lines[count++] = arena_printf(&builder->arena, "%s %s", pinned->text, pinned->source.commit);
    }
    qsort(lines, count, sizeof *lines, by_text);
    return text_join(&builder->arena, lines, count, "\n");
}

static void warn_of_twin(const struct builder *builder, const struct build_request *request, struct made *made)
{
    for (size_t i = 0; request->on_warning && *made->build.hash && i < builder->build_count; i++) {
        const struct made *other = builder->builds[i];
        if (!text_equal(other->host, made->host) || !text_equal(other->build.hash, made->build.hash) ||
            text_equal(other->cell_name, made->cell_name))
            continue;
        request->on_warning(request->context,
                            arena_printf(&made->arena,
                                         "The builds for %s and %s gave the same binary, so nothing that "
                                         "is measured can come from the difference between them.",
                                         other->cell_name, made->cell_name));
        return;
    }
}

static bool make(struct builder *builder, const struct build_request *request, const struct build_spec *spec,
                 struct made *made, struct error *err)
{
    struct build_source source;
    if (!source_of(builder, spec, &source, err) ||
        !cache_obtain(&made->arena, request, spec, &source, &made->build, err)) {
        arena_release(&made->arena);
        return false;
    }
    warn_of_twin(builder, request, made);
    *ARENA_PUSH(&builder->arena, builder->builds, builder->build_count) = made;
    return !request->on_build || request->on_build(request->context, journal_host(request->journal), &made->build, err);
}

static bool find_or_make(struct builder *builder, const struct build_request *request, struct arena *scratch,
                         const struct build **build, struct error *err)
{
    struct build_spec spec = build_spec_of(scratch, request->cell, request->role);
    if (!spec.wanted) {
        if (node_count(spec.section) && request->on_warning)
            request->on_warning(request->context,
                                arena_printf(scratch,
                                             "In some cells `%s` has no effect: they run none of perfexp's own "
                                             "programs, and it has no source or command.",
                                             request->role == BUILD_SERVER ? "build" : "load.build"));
        return true;
    }
    const struct host *host = journal_host(request->journal);
    const char *where = arena_printf(scratch, "%s %s %s", host->name, host->target, host->work);
    const char *plan_key = build_plan_key(scratch, request->cell, request->role);
    for (size_t i = 0; i < builder->build_count; i++)
        if (text_equal(builder->builds[i]->host, where) && text_equal(builder->builds[i]->plan_key, plan_key)) {
            *build = &builder->builds[i]->build;
            return true;
        }
    struct made *made = ARENA_NEW(&builder->arena, struct made, 1);
    made->host = arena_text(&builder->arena, where);
    made->plan_key = arena_text(&builder->arena, plan_key);
    made->cell_name = arena_text(&builder->arena, request->cell_name ? request->cell_name : "");
    *build = &made->build;
    return make(builder, request, &spec, made, err);
}

bool builder_make(struct builder *builder, const struct build_request *request, const struct build **build,
                  struct error *err)
{
    struct arena scratch = {0};
    *build = NULL;
    bool ok = find_or_make(builder, request, &scratch, build, err);
    arena_release(&scratch);
    return ok;
}
