/* The tunings of a cell's roles, dealt out to their hosts. */
#include "experiments/bed/bed.h"
#include "experiments/roles/host_tunings.h"

/* One for each of the bed's hosts. */
static const struct node **tunings_of(const struct bed *bed, const struct node *settings, struct arena *arena)
{
    const struct node **tunes = ARENA_NEW(arena, const struct node *, bed->host_count);
    struct roles roles = bed_roles(bed, settings, arena);
    for (const struct role *role = roles.items; role < roles.items + roles.count; role++) {
        const struct bed_host *held = bed_host_of(bed, role);
        if (held)
            tunes[held - bed->hosts] = host_tunings_join(tunes[held - bed->hosts], role->tune, arena);
    }
    return tunes;
}

/* `plan` has refused the rest: only now is it known which names of hosts stand for one machine. */
static bool check_clashes(const struct bed *bed, const struct node *settings, struct error *err)
{
    struct arena arena = {0};
    struct problems problems = {.arena = &arena};
    struct roles roles = bed_roles(bed, settings, &arena);
    for (const struct role *b = roles.items; b < roles.items + roles.count; b++)
        for (const struct role *a = roles.items; a < b; a++)
            if (bed_host_of(bed, a) && bed_host_of(bed, b) &&
                journal_same_machine(bed_host_of(bed, a)->journal, bed_host_of(bed, b)->journal))
                host_tunings_check(a, b, &problems);
    bool ok = problems.count == 0 || error_input(err, "%s", text_trim(arena_text(&arena, problems_text(&problems))));
    arena_release(&arena);
    return ok;
}

bool bed_boot(struct bed *bed, const struct node *settings, struct error *err)
{
    if (!check_clashes(bed, settings, err))
        return false;
    struct arena arena = {0};
    struct tuner **rebooted = ARENA_NEW(&arena, struct tuner *, bed->host_count);
    for (size_t i = 0; i < bed->host_count; i++) {
        if (!bed->hosts[i].reboots)
            continue;
        listener_status(&bed->listener, "Rebooting '%s'", bed->hosts[i].host->name);
        rebooted[i] = bed->tuners[i];
    }
    bool ok = tuner_boot(rebooted, tunings_of(bed, settings, &arena), bed->host_count, err);
    arena_release(&arena);
    return ok;
}

bool bed_tune(struct bed *bed, const struct node *settings, const struct tuning_listener *listener, struct error *err)
{
    struct arena arena = {0};
    bool ok = check_clashes(bed, settings, err) &&
              tuner_move(bed->tuners, tunings_of(bed, settings, &arena), bed->host_count, listener, err);
    arena_release(&arena);
    return ok;
}

/* Why going from the baseline to CELL changes nothing, or NULL if it may change something. */
static const char *why_idle(const struct bed *bed, const struct cell *cell, struct arena *arena)
{
    const struct matrix *matrix = bed->plan->matrix;
    const struct node **before = tunings_of(bed, matrix_resolve(matrix, &(struct cell){{0}}, arena), arena);
    const struct node **after = tunings_of(bed, matrix_resolve(matrix, cell, arena), arena);
    const char *why = NULL;
    for (size_t i = 0; i < bed->host_count; i++)
        if (!node_equal(before[i], after[i]) &&
            !(why = tuner_changes_nothing(bed->tuners[i], before[i], after[i], arena)))
            return NULL;
    return why;
}

void bed_note_idle_factors(struct bed *bed)
{
    const struct matrix *matrix = bed->plan->matrix;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        const struct matrix_factor *factor = &matrix->factors[i];
        for (size_t level = 1; level < factor->level_count && roles_only_tuned_by(factor->levels[0].patch); level++) {
            struct arena arena = {0};
            struct cell cell = {{0}};
            cell.levels[i] = (uint16_t)level;
            const char *why = roles_only_tuned_by(factor->levels[level].patch) ? why_idle(bed, &cell, &arena) : NULL;
            if (why)
                listener_note(&bed->listener, "%s=%s changes nothing on this host: %s.", factor->name,
                              factor->levels[level].name, why);
            arena_release(&arena);
        }
    }
}
