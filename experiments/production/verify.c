#include "experiments/production/verify.h"

#include <assert.h>

#include "base/names.h"
#include "base/text.h"
#include "experiments/design/design.h"
#include "remote/tunings/tuning.h"

struct trial_walk {
    const struct matrix *matrix;
    const char *role;
    struct arena *arena;
    struct expectation *expected;
    struct names seen; /* cells */
};

static bool was_in_force(const struct store_evidence *evidence)
{
    return evidence->observed && !text_equal(evidence->status, tuning_status_name(TUNING_FAILED)) &&
           !text_equal(evidence->status, tuning_status_name(TUNING_UNSUPPORTED));
}

/* Evidence names a role's host, unless the test bed gave it one that another role had. */
static const char *observed_in(const struct record_trial *trial, const char *host, const char *setting)
{
    const char *elsewhere = NULL;
    for (const struct store_evidence *each = trial->evidence; each < trial->evidence + trial->evidence_count; each++) {
        if (!text_equal(each->setting, setting) || !was_in_force(each))
            continue;
        if (text_equal(each->host, host))
            return each->observed;
        elsewhere = each->observed;
    }
    return elsewhere;
}

/* Any cell that asks for the same will do, so that one which was never run can be verified too. */
static bool note_measured(void *context, const struct record_trial *trial, struct error *err)
{
    struct trial_walk *self = context;
    if (trial->cause || names_find(&self->seen, trial->cell) != NAMES_NONE)
        return true;
    names_add(&self->seen, trial->cell);
    struct cell cell;
    if (!cell_parse(self->matrix, trial->cell, &cell, err))
        return true; /* a secret has masked one of its levels */
    struct arena scratch = {0};
    struct cell_settings theirs = cell_settings_of(self->matrix, &cell, self->role, &scratch);
    const struct cell_settings *ours = &self->expected->settings;
    for (size_t i = 0; i < ours->count && ours->items[i].tuning; i++) {
        const struct cell_setting *same = cell_settings_find(&theirs, ours->items[i].name);
        if (self->expected->measured[i] || !same || !text_equal(same->asked, ours->items[i].asked))
            continue;
        const char *observed = observed_in(trial, theirs.roles->role->host, same->name);
        self->expected->measured[i] = observed ? arena_text(self->arena, observed) : NULL;
    }
    arena_release(&scratch);
    return true;
}

bool verify_expect(const struct matrix *matrix, const struct cell *cell, const char *role, const struct record *record,
                   struct arena *arena, struct expectation *expected, struct error *err)
{
    expected->settings = cell_settings_traced(matrix, cell, role, arena);
    expected->measured = ARENA_NEW(arena, const char *, expected->settings.count);
    struct trial_walk self = {matrix, role, arena, expected, {.arena = arena}};
    return !expected->settings.tune ||
           record->each_trial(record, &(struct record_query){.evidence = true}, note_measured, &self, err);
}

struct judge {
    const struct expectation *expected;
    struct arena *arena;
    struct verified *results;
    size_t count;
};

/* Rules read back rewritten, so only the run's own reading can say whether these are the same. */
static void judge_rules(struct arena *arena, const char *measured, struct verified *result)
{
    result->wanted = measured ? measured : result->wanted;
    if (!measured) {
        result->status = VERIFY_UNKNOWN;
        result->why = arena_printf(arena, "%s: no trial had these rules, so there is no checksum to compare with",
                                   result->setting);
    } else if (!text_equal(measured, result->observed)) {
        result->status = VERIFY_DIFFERS;
        result->why = arena_printf(arena, "%s: these are other rules, or another release of the tool prints them",
                                   result->setting);
    }
}

static void judge(void *context, const struct tuning_evidence *evidence)
{
    struct judge *self = context;
    struct arena *arena = self->arena;
    const struct cell_settings *settings = &self->expected->settings;
    const struct cell_setting *setting = cell_settings_find(settings, evidence->setting);
    assert(setting);
    const char *measured = self->expected->measured[setting - settings->items];
    /* A value that is merely near counts only if the kernel rounded to just that in the run. */
    bool same = evidence->status == TUNING_ALREADY || evidence->status == TUNING_NO_EFFECT ||
                (evidence->status == TUNING_ADJUSTED && text_equal(evidence->observed, measured));
    struct verified result = {setting->name, setting->value, arena_text(arena, evidence->observed),
                              same ? VERIFY_SAME : VERIFY_DIFFERS,
                              evidence->problem ? arena_text(arena, evidence->problem) : NULL};
    if (same && setting->tuning->rule_set && !text_equal(setting->value, "absent"))
        judge_rules(arena, measured, &result);
    *ARENA_PUSH(arena, self->results, self->count) = result;
}

bool verify_host(struct host *host, const struct expectation *expected, struct arena *arena, struct verified **results,
                 size_t *count, struct error *err)
{
    struct judge self = {expected, .arena = arena};
    bool ok = tuning_read(host, expected->settings.tune, &(struct tuning_listener){judge, .context = &self}, err);
    *results = self.results;
    *count = self.count;
    return ok;
}
