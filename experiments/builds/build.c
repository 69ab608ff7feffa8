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
    const char *key; /* its host, and its plan key */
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

static bool pin_variant(void *builder, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)cell;
    struct arena arena = {0};
    struct roles roles = roles_of(settings, 1, &arena);
    bool ok = true;
    for (size_t i = 0; ok && i < roles.count; i++) {
        struct build_spec spec = build_spec_of(&arena, &roles.items[i]);
        ok = source_of(builder, &spec, &(struct build_source){0}, err);
    }
    arena_release(&arena);
    return ok;
}

bool builder_pin(struct builder *builder, const struct plan *plan, struct error *err)
{
    return plan_each_variant(plan, roles_factors(plan->matrix, ROLE_PROGRAM), pin_variant, builder, err);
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
        if (pinned->source.commit.id)
            lines[count++] = arena_printf(&builder->arena, "%s %s", pinned->text, pinned->source.commit.id);
    }
    qsort(lines, count, sizeof *lines, by_text);
    return text_join(&builder->arena, lines, count, "\n");
}

const struct store_source *builder_commits(struct builder *builder, size_t *count)
{
    struct store_source *commits = NULL;
    *count = 0;
    for (size_t i = 0; i < builder->source_count; i++)
        if (builder->sources[i].source.commit.id)
            *ARENA_PUSH(&builder->arena, commits, *count) = builder->sources[i].source.commit;
    return commits;
}

static void note_same_binary(const struct builder *builder, const struct listener *listener, const struct build *build)
{
    for (size_t i = 0; *build->hash && i < builder->build_count; i++) {
        const struct build *other = &builder->builds[i]->build;
        if (!text_equal(other->host, build->host) || !text_equal(other->role, build->role) ||
            !text_equal(other->hash, build->hash) || text_equal(other->cell, build->cell) || build->layout > 1)
            continue;
        listener_note(listener,
                      "The builds for %s and %s gave the same binary, so a difference between them can only come from "
                      "other files, such as scripts or configuration.",
                      other->cell, build->cell);
        return;
    }
}

/* EARLIER has the layouts before BUILD's. */
static void prove_layout(struct arena *arena, struct build *build, const struct build *const *earlier)
{
    for (size_t i = 0; !build->failure && i + 1 < build->layout; i++)
        if (text_equal(earlier[i]->code, build->code))
            build->failure = arena_printf(arena,
                                          "layouts %zu and %zu of the build on '%s' have the same machine code; have "
                                          "its command move the code by $LAYOUT, or remove 'layouts'",
                                          i + 1, build->layout, build->host);
}

static bool make(struct builder *builder, const struct build_request *request, const struct build_spec *spec,
                 const struct build *const *earlier, struct made *made, struct error *err)
{
    struct build_source source;
    const struct listener *listener = request->listener;
    if (!source_of(builder, spec, &source, err) ||
        !cache_obtain(&made->arena, request, spec, &source, &made->build, err)) {
        arena_release(&made->arena);
        return false;
    }
    made->build.host = arena_text(&made->arena, journal_host(request->journal)->name);
    made->build.role = arena_text(&made->arena, request->role->client ? "load" : request->role->name);
    made->build.cell = arena_text(&made->arena, request->cell_name);
    prove_layout(&made->arena, &made->build, earlier);
    note_same_binary(builder, listener, &made->build);
    *ARENA_PUSH(&builder->arena, builder->builds, builder->build_count) = made;
    if (listener->build)
        listener->build(listener->context, &made->build);
    return true;
}

/* Adds SPEC's layout to LAYOUTS, which has those before it. */
static bool find_layout(struct builder *builder, const struct build_request *request, const struct build_spec *spec,
                        const char *key, const struct build **layouts, struct error *err)
{
    const struct build **build = &layouts[spec->layout ? spec->layout - 1 : 0];
    for (size_t i = 0; i < builder->build_count; i++)
        if (text_equal(builder->builds[i]->key, key) && builder->builds[i]->build.layout == spec->layout) {
            *build = &builder->builds[i]->build;
            return true;
        }
    struct made *made = ARENA_NEW(&builder->arena, struct made, 1);
    made->key = arena_text(&builder->arena, key);
    *build = &made->build;
    return make(builder, request, spec, layouts, made, err);
}

static bool find_or_make(struct builder *builder, const struct build_request *request, struct arena *scratch,
                         const struct build **build, struct error *err)
{
    const struct role *role = request->role;
    struct build_spec spec = build_spec_of(scratch, role);
    if (!spec.wanted) {
        if (node_count(spec.section))
            listener_note(request->listener,
                          "In some cells `%s` has no effect: they run none of perfexp's own programs, and it has no "
                          "source or command.",
                          text_equal(role->key, "server") ? "build" : arena_printf(scratch, "%s.build", role->key));
        return true;
    }
    const struct host *host = journal_host(request->journal);
    const char *key =
        arena_printf(scratch, "%s %s %s\n%s", host->name, host->target, host->work, build_plan_key(scratch, role));
    const struct build **layouts = ARENA_NEW(scratch, const struct build *, spec.layouts);
    for (size_t i = 0; i < spec.layouts; i++, spec.layout++) {
        if (!find_layout(builder, request, &spec, key, layouts, err))
            return false;
        *build = layouts[i];
        if (layouts[i]->failure)
            return true;
    }
    *build = layouts[request->round && spec.layouts > 1 ? (request->round - 1) % spec.layouts : 0];
    return true;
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
