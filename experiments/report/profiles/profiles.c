#include "experiments/report/profiles/profiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/profile_names.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/report/selection.h"

enum {
    DEEPEST_STACK = 1024,
    FEW_SAMPLES = 500,
};

static const char kernel_mark[] = "_[k]";

struct loading {
    const struct writeup *writeup;
    struct profiles *profiles;
    const char *service;
};

struct cost cost_add(struct cost sum, double factor, struct cost cost)
{
    return (struct cost){sum.value + factor * cost.value, sum.variance + factor * factor * cost.variance};
}

struct cost cost_with_doubt(const struct profile *profile, struct cost cost)
{
    return (struct cost){cost.value, cost.variance + profile->total.variance / profile->samples};
}

double cost_clarity(struct cost cost)
{
    return cost.variance > 0 ? fabs(cost.value) / sqrt(cost.variance) : 0;
}

struct interval cost_interval(struct cost cost)
{
    double half = 1.96 * sqrt(cost.variance);
    return (struct interval){cost.value, cost.value - half, cost.value + half};
}

const struct profile *profiles_find(const struct record *record, const struct profiles *profiles,
                                    const uint16_t *levels)
{
    for (size_t i = 0; i < profiles->count; i++)
        if (!record->factor_count || !memcmp(profiles->items[i].levels, levels, record->factor_count * sizeof *levels))
            return &profiles->items[i];
    return NULL;
}

static double metric_of(const struct record_trial *trial, const char *name)
{
    for (size_t i = 0; i < trial->metric_count; i++)
        if (text_equal(trial->metrics[i].name, name))
            return trial->metrics[i].value;
    return 0;
}

static bool has_flag(const struct record_trial *trial, const char *name)
{
    for (size_t i = 0; i < trial->flag_count; i++)
        if (text_equal(trial->flags[i], name))
            return true;
    return false;
}

static const char *service_of(const struct record_trial *trial)
{
    for (size_t i = 0; i < trial->flag_count; i++)
        if (text_starts(trial->flags[i], PROFILE_SERVICE))
            return trial->flags[i] + strlen(PROFILE_SERVICE);
    return "server";
}

static bool note_service(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct loading *loading = context;
    if (!trial->cause && !text_equal(loading->service, service_of(trial)))
        loading->service = arena_text(loading->writeup->arena, service_of(trial));
    return true;
}

/* LINE is "root;callee;leaf COUNT", and is cut up. The cost stays in microseconds until every trial is read. */
static bool add_stack(struct profiles *profiles, struct profile *profile, char *line, double sample_us)
{
    struct arena *arena = profiles->functions.arena;
    char *space = strrchr(line, ' '), *rest;
    int64_t count;
    if (!space || !units_parse_integer(space + 1, &count) || count < 0)
        return false;
    *space = '\0';
    uint32_t frames[DEEPEST_STACK];
    size_t depth = 0;
    for (char *name = strtok_r(line, ";", &rest); name && depth < DEEPEST_STACK; name = strtok_r(NULL, ";", &rest))
        frames[depth++] = (uint32_t)names_add(&profiles->functions, name);
    struct cost cost = {(double)count * sample_us, (double)count * sample_us * sample_us};
    if (depth && count)
        *ARENA_PUSH(arena, profile->stacks, profile->stack_count) =
            (struct stack){arena_copy(arena, frames, depth * sizeof *frames), depth, cost};
    profile->samples += (double)count;
    return depth > 0;
}

static struct profile *profile_of(const struct loading *loading, const uint16_t *levels)
{
    const struct writeup *writeup = loading->writeup;
    struct profiles *profiles = loading->profiles;
    const struct profile *known = profiles_find(writeup->record, profiles, levels);
    if (known)
        return &profiles->items[known - profiles->items];
    struct profile *profile = ARENA_PUSH(writeup->arena, profiles->items, profiles->count);
    *profile = (struct profile){
        .name = selection_name(writeup, levels),
        .levels = arena_copy(writeup->arena, levels, writeup->record->factor_count * sizeof *levels),
    };
    return profile;
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    const struct loading *loading = context;
    double sample_us = metric_of(trial, PROFILE_SAMPLE_US), requests = metric_of(trial, PROFILE_REQUESTS);
    if (trial->cause || !trial->artefact || !*trial->artefact || !(sample_us > 0) ||
        !text_equal(service_of(trial), loading->service))
        return true;
    struct profile *profile = profile_of(loading, trial->levels);
    bool user_only = has_flag(trial, PROFILE_USER_ONLY), no_stacks = has_flag(trial, PROFILE_NO_STACKS);
    bool whole_host = has_flag(trial, PROFILE_WHOLE_HOST);
    /* Trials that saw different things cannot be added up. The later is the one taken after perf was put right. */
    if (user_only != profile->user_only || no_stacks != profile->no_stacks || whole_host != profile->whole_host)
        *profile = (struct profile){.name = profile->name,
                                    .levels = profile->levels,
                                    .user_only = user_only,
                                    .no_stacks = no_stacks,
                                    .whole_host = whole_host};
    profile->service = loading->service;
    profile->trials++;
    profile->requests += requests > 0 ? requests : NAN;

    struct arena scratch = {0};
    bool ok = true;
    for (char **line = text_split(&scratch, trial->artefact, "\n", NULL); ok && *line; line++)
        ok = add_stack(loading->profiles, profile, *line, sample_us);
    arena_release(&scratch);
    return ok || error_input(err, "the stacks of trial %jd are damaged", (intmax_t)trial->id);
}

static size_t change_count(const struct profile *profile, size_t factor_count)
{
    size_t count = 0;
    for (size_t f = 0; f < factor_count; f++)
        count += profile->levels[f] != 0;
    return count;
}

static int fewer_changes_first(const void *left, const void *right, void *factor_count)
{
    const struct profile *a = left, *b = right;
    size_t a_count = change_count(a, *(size_t *)factor_count), b_count = change_count(b, *(size_t *)factor_count);
    return a_count != b_count ? (a_count > b_count) - (a_count < b_count) : strcmp(a->name, b->name);
}

bool profiles_load(const struct writeup *writeup, struct profiles *out, struct error *err)
{
    const struct record *record = writeup->record;
    const struct record_query query = {.purpose = STORE_PROFILE, .artefact = ARTEFACT_STACKS};
    *out = (struct profiles){.functions = {.arena = writeup->arena}, .per_request = true};
    struct loading loading = {writeup, out, "server"};
    if (record->run &&
        (!record->each_trial(record, &(struct record_query){.purpose = STORE_PROFILE}, note_service, &loading, err) ||
         !record->each_trial(record, &query, add_trial, &loading, err)))
        return false;
    for (size_t i = 0; i < out->count; i++)
        out->per_request &= out->items[i].requests > 0;
    out->unit = out->per_request ? "µs per request" : "ms per trial";
    for (size_t i = 0; i < out->count; i++) {
        struct profile *profile = &out->items[i];
        double divisor = out->per_request ? profile->requests : 1e3 * (double)profile->trials;
        for (size_t s = 0; s < profile->stack_count; s++) {
            profile->stacks[s].cost = cost_add((struct cost){0}, 1 / divisor, profile->stacks[s].cost);
            profile->total = cost_add(profile->total, 1, profile->stacks[s].cost);
        }
    }
    if (out->count)
        qsort_r(out->items, out->count, sizeof *out->items, fewer_changes_first, &(size_t){record->factor_count});
    return true;
}

bool profiles_choose(const struct writeup *writeup, struct profiles *out, struct error *err)
{
    if (!profiles_load(writeup, out, err))
        return false;
    if (out->count == 0)
        return error_input(err, "%s has no profiles; take them with `perfexp profile MATRIX` or `run --profile`",
                           writeup->record->source);
    struct profile *chosen = ARENA_NEW(writeup->arena, struct profile, writeup->cell_count);
    for (size_t i = 0; i < writeup->cell_count; i++) {
        struct selection cell;
        if (!selection_parse(writeup, writeup->cells[i], &cell, err))
            return false;
        const struct profile *profile = profiles_find(writeup->record, out, cell.levels);
        if (!profile)
            return error_input(err, "%s has no profile of %s; take one with `perfexp profile MATRIX --cell %s`",
                               writeup->record->source, cell.name, shell_quote(writeup->arena, cell.name));
        chosen[i] = *profile;
    }
    if (writeup->cell_count) {
        out->items = chosen;
        out->count = writeup->cell_count;
    }
    return true;
}

bool profiles_keep_two(const struct writeup *writeup, struct profiles *chosen, struct error *err)
{
    if (writeup->cell_count != 0 && writeup->cell_count != 2)
        return error_input(err, "a comparison takes --cell twice, as in --cell baseline --cell a=on");
    if (chosen->count < 2)
        return error_input(err, "only %s has a profile, and a comparison needs two", chosen->items[0].name);
    chosen->items[1] = chosen->items[chosen->count - 1];
    chosen->count = 2;
    return profiles_comparable(&chosen->items[0], &chosen->items[1], err);
}

bool profiles_comparable(const struct profile *a, const struct profile *b, struct error *err)
{
    return (a->user_only == b->user_only && a->no_stacks == b->no_stacks && a->whole_host == b->whole_host) ||
           error_input(err, "perf could not see the same things in %s and in %s; profile both again", a->name, b->name);
}

bool profiles_in_kernel(const struct profiles *profiles, uint32_t function)
{
    return text_ends(profiles->functions.texts[function], kernel_mark);
}

const char *profiles_function_name(struct arena *arena, const struct profiles *profiles, uint32_t function)
{
    const char *name = profiles->functions.texts[function];
    return profiles_in_kernel(profiles, function) ? arena_copy(arena, name, strlen(name) - strlen(kernel_mark)) : name;
}

static const char *what_was_sampled(struct arena *arena, const struct profile *profile)
{
    const char *service = profile->service;
    if (profile->no_stacks)
        return arena_printf(
            arena, "perf could not be used on the %s's host, so this only parts user time from kernel time.", service);
    if (profile->user_only)
        return arena_printf(
            arena, "Kernel stacks were not permitted on the %s's host, so the kernel's time is one block.", service);
    if (profile->whole_host)
        return arena_printf(arena, "Every CPU of the %s's host was sampled.", service);
    return arena_printf(
        arena, "Only the %s's processes were sampled, so packets that the kernel received on other tasks are missing.",
        service);
}

const char *profiles_limits(struct arena *arena, const struct profile *const *sides, size_t count)
{
    const struct profile *thinnest = sides[0];
    for (size_t i = 1; i < count; i++)
        thinnest = sides[i]->samples < thinnest->samples ? sides[i] : thinnest;
    if (thinnest->samples >= FEW_SAMPLES || thinnest->no_stacks)
        return what_was_sampled(arena, sides[0]);
    return arena_printf(arena, "%s There are only %.0f samples of %s; a longer load or --repeats would give more.",
                        what_was_sampled(arena, sides[0]), thinnest->samples, thinnest->name);
}
