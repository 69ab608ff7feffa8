#include "remote/tunings/applied.h"

#include <string.h>

#include "base/text.h"

enum {
    MAX_REASON_BYTES = 600
};

struct readbacks readbacks_parse(struct arena *arena, const char *output)
{
    struct readbacks readbacks = {0};
    char *next = strstr(arena_printf(arena, "\n%s", output), "\n@\t");
    while (next) {
        char *rest = next + strlen("\n@\t");
        next = strstr(rest, "\n@\t");
        if (next)
            *next = '\0';
        struct readback readback = {.tag = strsep(&rest, "\t")};
        readback.setting = strsep(&rest, "\t");
        readback.item = strsep(&rest, "\t");
        if (!rest)
            continue;
        readback.value = text_trim(rest);
        *ARENA_PUSH(arena, readbacks.items, readbacks.count) = readback;
    }
    return readbacks;
}

void applied_init(struct applied *applied, const struct tuning_kind *kind, const struct node *node, const char *cpus)
{
    *applied = (struct applied){0};
    struct problems none = {.arena = &applied->arena};
    applied->recipe = (struct recipe){.arena = &applied->arena, .kind = kind, .problems = &none, .cpus = cpus};
    recipe_expand(&applied->recipe, node);
    applied->recipe.problems = NULL;
    struct buffer identity = {0};
    if (applied->recipe.count)
        node_write(&identity, node, true);
    applied->identity = buffer_finish(&identity, &applied->arena);
}

void applied_release(struct applied *applied)
{
    recipe_release(&applied->recipe);
    arena_release(&applied->arena);
    *applied = (struct applied){0};
}

const struct setting *applied_find(const struct applied *applied, const char *name)
{
    for (size_t i = 0; i < applied->recipe.count; i++)
        if (text_equal(applied->recipe.settings[i].name, name))
            return &applied->recipe.settings[i];
    return NULL;
}

/* ---- A setting's readbacks ---- */

static const char *single_spaced(struct arena *arena, const char *text)
{
    size_t count;
    char **words = text_split(arena, text, " \t\r\n", &count);
    return text_join(arena, (const char *const *)words, count, " ");
}

static struct readbacks values_of(const struct readbacks *readbacks, const struct setting *setting, const char *tag,
                                  struct arena *arena)
{
    struct readbacks values = {0};
    for (size_t i = 0; i < readbacks->count; i++) {
        const struct readback *readback = &readbacks->items[i];
        if (!text_equal(readback->tag, tag) || !text_equal(readback->setting, setting->name))
            continue;
        const char *value = setting->digest ? setting->digest(arena, readback->value) : readback->value;
        struct readback copy = {.item = arena_text(arena, readback->item), .value = single_spaced(arena, value)};
        *ARENA_PUSH(arena, values.items, values.count) = copy;
    }
    return values;
}

/* The first such readback's text on one line, or NULL. */
static const char *remark(const struct readbacks *readbacks, const struct setting *setting, const char *tag,
                          struct arena *arena)
{
    for (size_t i = 0; i < readbacks->count; i++) {
        const struct readback *readback = &readbacks->items[i];
        if (text_equal(readback->tag, tag) && text_equal(readback->setting, setting->name))
            return arena_printf(arena, "%.*s", MAX_REASON_BYTES, single_spaced(arena, readback->value));
    }
    return NULL;
}

static const char *item_value(const struct readbacks *values, const char *item, const char *fallback)
{
    for (size_t i = 0; i < values->count; i++)
        if (text_equal(values->items[i].item, item))
            return values->items[i].value;
    return fallback;
}

static bool same_values(const struct readbacks *a, const struct readbacks *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = text_equal(a->items[i].value, b->items[i].value);
    return same;
}

/* The one value of all the items, or each in turn. */
static const char *summary(const struct readbacks *values, struct arena *arena)
{
    const char **texts = ARENA_NEW(arena, const char *, values->count);
    bool uniform = values->count > 0;
    for (size_t i = 0; i < values->count; i++) {
        texts[i] = values->items[i].value;
        uniform &= text_equal(texts[i], texts[0]);
    }
    return text_join(arena, texts, uniform ? 1 : values->count, "; ");
}

/* ---- Verdicts ---- */

static bool all_items(const struct setting *setting, const struct readbacks *now, const struct readbacks *want,
                      bool (*agree)(const char *wanted, const char *observed))
{
    bool all = agree && now->count > 0 && now->count >= want->count;
    for (size_t i = 0; all && i < now->count; i++)
        all = agree(item_value(want, now->items[i].item, setting->wanted), now->items[i].value);
    return all;
}

static void mark_failed(struct tuning_evidence *evidence, enum tuning_status status, const char *reason,
                        const char *cure, struct arena *arena)
{
    evidence->status = status;
    evidence->problem =
        arena_printf(arena, "%s%s: %s%s%s", evidence->setting, status == TUNING_UNSUPPORTED ? " is unsupported" : "",
                     reason, cure ? "; " : "", cure ? cure : "");
}

static void prove(struct proof *proof, const struct setting *setting, const struct readbacks *readbacks,
                  struct arena *arena)
{
    struct readbacks want = values_of(readbacks, setting, "want", arena);
    const char *unsupported = remark(readbacks, setting, "unsupported", arena);
    const char *failed = remark(readbacks, setting, "failed", arena), *note = remark(readbacks, setting, "note", arena);
    proof->old = values_of(readbacks, setting, "old", arena);
    proof->now = values_of(readbacks, setting, "now", arena);
    proof->inert = remark(readbacks, setting, "inert", arena);

    const char *observed = summary(&proof->now, arena);
    struct tuning_evidence *evidence = &proof->evidence;
    *evidence = (struct tuning_evidence){.setting = setting->name, .wanted = setting->wanted};
    evidence->observed = note ? arena_printf(arena, "%s (%s)", observed, note) : observed;
    bool matches = proof->matches = all_items(setting, &proof->now, &want, setting->matches);
    proof->unchanged = same_values(&proof->old, &proof->now);
    bool already = matches && proof->unchanged;
    /* Nothing is lost by a refused write of the value that a knob has anyway. */
    bool excused = already && !setting->indirect;

    if (unsupported && !excused)
        mark_failed(evidence, TUNING_UNSUPPORTED, unsupported, NULL, arena);
    else if (failed && !excused)
        mark_failed(evidence, TUNING_FAILED, failed, NULL, arena);
    else if (matches)
        evidence->status = proof->inert ? TUNING_NO_EFFECT : already ? TUNING_ALREADY : TUNING_APPLIED;
    else if (all_items(setting, &proof->now, &want, setting->near))
        evidence->status = TUNING_ADJUSTED;
    else
        mark_failed(evidence, TUNING_FAILED, arena_printf(arena, "it reads '%s', not '%s'", observed, setting->wanted),
                    setting->cure, arena);
}

void applied_prove(struct applied *applied, const struct readbacks *readbacks)
{
    applied->proofs = ARENA_NEW(&applied->arena, struct proof, applied->recipe.count);
    for (size_t i = 0; i < applied->recipe.count; i++)
        prove(&applied->proofs[i], &applied->recipe.settings[i], readbacks, &applied->arena);
}

struct tuning_evidence applied_recheck(const struct applied *applied, size_t index, const struct readbacks *readbacks,
                                       struct arena *arena)
{
    const struct setting *setting = &applied->recipe.settings[index];
    const struct proof *proof = &applied->proofs[index];
    struct tuning_evidence evidence = proof->evidence;
    if (evidence.problem)
        return evidence;
    struct readbacks now = values_of(readbacks, setting, "now", arena);
    const char *failed = remark(readbacks, setting, "failed", arena);
    if (!same_values(&now, &proof->now)) {
        evidence.observed = summary(&now, arena);
        mark_failed(&evidence, TUNING_FAILED,
                    arena_printf(arena, "something changed it from '%s' to '%s' after it was set",
                                 summary(&proof->now, arena), evidence.observed),
                    setting->cure ? setting->cure : "stop whatever else manages it", arena);
    } else if (failed) {
        mark_failed(&evidence, TUNING_FAILED, failed, NULL, arena);
    }
    return evidence;
}

const char *applied_undone_value(const struct setting *setting, const struct readbacks *readbacks, struct arena *arena)
{
    struct readbacks values = values_of(readbacks, setting, "undone", arena);
    return values.count ? summary(&values, arena) : NULL;
}

bool applied_check_undone(const struct applied *applied, const struct readbacks *readbacks, struct error *err)
{
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && applied->proofs && i < applied->recipe.count; i++) {
        const struct setting *setting = &applied->recipe.settings[i];
        const struct readbacks *old = &applied->proofs[i].old;
        struct readbacks undone = values_of(readbacks, setting, "undone", &arena);
        if (!setting->drifts && old->count && undone.count && !same_values(old, &undone))
            ok = error_set(err, "%s was '%s' before it was set, but is '%s' after its undo; set it back by hand",
                           setting->name, summary(old, &arena), summary(&undone, &arena));
    }
    arena_release(&arena);
    return ok;
}
