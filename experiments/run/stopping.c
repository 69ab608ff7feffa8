#include "experiments/run/stopping.h"

#include <ctype.h>

#include "base/text.h"
#include "experiments/analysis/planning.h"
#include "experiments/dataset/origin.h"

enum {
    MAX_FUTILE_TRIALS = 10
};

struct failure_cause {
    const char *gist;
    const char *cells[MAX_FUTILE_TRIALS]; /* each once */
    size_t cell_count, trial_count;
};

bool stopping_look(struct stored_run *run, size_t rounds, bool *stop, struct error *err)
{
    struct arena arena = {0};
    struct look look = {0};
    struct origin *origin;
    struct dataset *data;
    bool ok = origin_of_run(run->store, run->row.id, &arena, &origin, err) &&
              origin_dataset(origin, NULL, &data, err) && planning_look(data, rounds, &look, err);
    const char *text = look.undecided == 0 ? arena_printf(&arena, "After %zu rounds no verdict is undecided", rounds)
                                           : arena_printf(&arena, "After %zu rounds %zu verdict%s undecided", rounds,
                                                          look.undecided, look.undecided == 1 ? " is" : "s are");
    if (ok)
        run->request->listener.status(run->request->listener.context, text);
    arena_release(&arena);
    *stop = look.stop;
    return ok;
}

/* A cause without its numbers, since pids, times and counts differ between failures that are the same. */
static const char *gist_of(const char *cause, struct arena *arena)
{
    struct buffer gist = {0};
    for (; *cause; cause++)
        if (!isdigit((unsigned char)*cause))
            buffer_add_char(&gist, *cause);
    return buffer_finish(&gist, arena);
}

static struct failure_cause *find_cause(struct futility *futility, const char *gist, struct arena *arena)
{
    for (size_t i = 0; i < futility->count; i++)
        if (text_equal(futility->causes[i].gist, gist))
            return &futility->causes[i];
    struct failure_cause *cause = ARENA_PUSH(arena, futility->causes, futility->count);
    cause->gist = gist;
    return cause;
}

bool futility_check(struct futility *futility, const struct store_trial *trial, size_t cell_count, struct arena *arena,
                    struct error *err)
{
    futility->anything_worked |= !trial->cause;
    if (futility->anything_worked || !trial->cause)
        return true;
    struct failure_cause *cause = find_cause(futility, gist_of(trial->cause, arena), arena);
    size_t known = 0;
    while (known < cause->cell_count && !text_equal(cause->cells[known], trial->cell.name))
        known++;
    if (known == cause->cell_count && known < MAX_FUTILE_TRIALS)
        cause->cells[cause->cell_count++] = arena_text(arena, trial->cell.name);
    if (++cause->trial_count < MAX_FUTILE_TRIALS && cause->cell_count < cell_count)
        return true;
    return error_set(err, "stopping, since nothing has worked and %zu trial%s failed for one cause: %s",
                     cause->trial_count, text_plural(cause->trial_count), trial->cause);
}
