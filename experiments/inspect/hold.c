#include "experiments/inspect/hold.h"

#include "experiments/matrix/secrets.h"
#include "experiments/validate/validate.h"

static const double WATCH_INTERVAL_S = 1;

/* True when the user has ended the hold, or the server has; trial_end tells those apart. */
static bool watch(struct trial *trial, struct error *err)
{
    struct process_status status = {.end.state = PROCESS_RUNNING};
    bool ok = true;
    while (ok && status.end.state == PROCESS_RUNNING)
        ok = host_sleep(trial->station->testbed.server, WATCH_INTERVAL_S, err) &&
             (!trial->server || process_poll(trial->server, false, &status, err));
    return ok || err->kind == ERROR_INTERRUPTED;
}

static bool hold_on(struct station *station, const struct cell *cell, const struct hold_listener *listener,
                    struct arena *arena, struct error *err)
{
    if (!station_prepare(station, cell, 1, err))
        return false;
    struct trial trial;
    bool ok = trial_begin(&trial, station, &(struct trial_order){.round = 1, .cell = *cell}, arena, err);
    if (ok)
        listener->holding(listener->context, &trial);
    return trial_end(&trial, ok && watch(&trial, err), err);
}

bool hold_cell(const struct plan *plan, const struct cell *cell, const struct hold_listener *listener,
               struct error *err)
{
    struct arena arena = {0};
    struct station station;
    struct station_request request = {
        .plan = plan,
        .testbed = plan->matrix->testbeds[0],
        .purpose = arena_printf(&arena, "hold %s", plan->matrix->name),
        .builder = builder_open(),
        .listener = {.status = listener->status, .note = listener->warning, .context = listener->context},
    };
    bool ok = sections_pin(plan, request.builder, err) &&
              builder_pin(request.builder, matrix_resolve(plan->matrix, cell, &arena), err) &&
              station_open(&station, &request, err);
    if (ok) {
        struct error later;
        ok = hold_on(&station, cell, listener, &arena, err);
        if (!station_close(&station, &later)) {
            if (!ok)
                listener->warning(listener->context, err->message);
            *err = later;
            ok = false;
        }
    }
    builder_close(request.builder);
    arena_release(&arena);
    return ok || secrets_mask_error(plan->matrix, err);
}
