/* A run's identity. Stored runs are found by it, so what goes into the hash can never change. */
#include "base/text.h"
#include "experiments/matrix/digest.h"
#include "experiments/matrix/layers.h"

struct describer {
    const struct matrix *matrix;
    struct arena arena;
    struct buffer text;
    struct node *digests; /* of the paths read so far */
    struct error *err;
    bool ok;
};

/* A file counts by what it holds, so a checkout can move, and shards can run from different folders. */
static void replace_path(const struct schema *row, struct node *node, void *context)
{
    struct describer *describer = context;
    if (row->type != SCHEMA_PATH || !describer->ok)
        return;
    const char *hex = node_text(describer->digests, node->text, NULL);
    if (!hex) {
        describer->ok = digest_path(&describer->arena, node->text, describer->matrix->path, DIGEST_LINKS_KEPT, &hex,
                                    describer->err);
        if (!describer->ok)
            return;
        node_add(&describer->arena, describer->digests, node->text, node_scalar(&describer->arena, hex, node->place));
    }
    node->text = arena_printf(&describer->arena, "sha256:%s", hex);
}

static void describe_text(struct describer *describer, const char *label, const char *text)
{
    buffer_printf(&describer->text, "\n%s ", label);
    node_write(&describer->text, &(struct node){.text = text}, true);
}

static void describe_sections(struct describer *describer, const struct node *sections)
{
    const struct schema *row = &describer->matrix->layers->rows.base;
    struct node *copy = node_new(&describer->arena, NODE_MAP, sections->place);
    for (size_t i = 0; i < sections->count; i++)
        if (schema_find(row->rows, sections->items[i]->key)) /* which leaves out `secrets` */
            node_add(&describer->arena, copy, sections->items[i]->key,
                     node_copy(&describer->arena, sections->items[i]));
    schema_walk(row, copy, replace_path, describer);
    node_write(&describer->text, copy, true);
}

static void describe_level(struct describer *describer, const struct matrix_level *level)
{
    describe_text(describer, "level", level->name);
    describe_sections(describer, level->patch);
}

static void describe_factors(struct describer *describer)
{
    const struct matrix *matrix = describer->matrix;
    const struct matrix_layers *layers = matrix->layers;
    for (size_t i = 0; i < layers->count; i++) {
        describe_text(describer, "factor", layers->declared[i].name);
        buffer_printf(&describer->text, " layer %zu", layers->order[i]);
        if (layers->held[i]) {
            describe_level(describer, layers->held[i]);
            continue;
        }
        const struct matrix_factor *factor = &matrix->factors[layers->varying[i]];
        buffer_printf(&describer->text, " target %zu context %d", factor->target, factor->context);
        for (size_t level = 0; level < factor->level_count; level++)
            describe_level(describer, &factor->levels[level]);
    }
    for (size_t i = 0; i < matrix->exclusion_count; i++) {
        const struct matrix_exclusion *exclusion = &matrix->exclusions[i];
        buffer_add_text(&describer->text, "\nexclude");
        for (const struct factor_term *term = exclusion->terms; term < exclusion->terms + exclusion->count; term++)
            buffer_printf(&describer->text, " %zu%s%zu", term->factor, term->negated ? "!=" : "=", term->level);
    }
}

bool matrix_identity(const struct matrix *matrix, const char *pins, struct arena *arena, const char **identity,
                     struct error *err)
{
    struct describer describer = {.matrix = matrix, .err = err, .ok = true};
    describer.digests = node_new(&describer.arena, NODE_MAP, matrix->base->place);
    describe_text(&describer, "name", matrix->name);
    describe_text(&describer, "pins", pins);
    buffer_printf(&describer.text, "\nseed %llu\nmax_errors %.9g\ndesign ", (unsigned long long)matrix->seed,
                  matrix->max_errors);
    node_write(&describer.text, matrix->design, true);
    describe_sections(&describer, matrix->base);
    describe_factors(&describer);
    *identity = digest_bytes(arena, describer.text.data, describer.text.length);
    buffer_release(&describer.text);
    arena_release(&describer.arena);
    return describer.ok;
}
