#include "experiments/inspect/hold.h"

#include "experiments/matrix/secrets.h"

static const double POLL_INTERVAL_S = 1;

/* True when the user has ended the hold, or a service has; trial_end tells those apart. */
static bool await_end(const struct deployments *all, struct error *err)
{
    struct process_end end = {PROCESS_RUNNING, 0};
    bool ok = true;
    while (ok && end.state == PROCESS_RUNNING) {
        ok = host_sleep(all->server->host, POLL_INTERVAL_S, err);
        for (size_t i = 0; ok && end.state == PROCESS_RUNNING && i < all->service_count; i++)
            ok = !all->items[i].process || process_poll(all->items[i].process, &end, err);
    }
    return ok || err->kind == ERROR_INTERRUPTED;
}

static bool hold_on(struct bed *bed, const struct cell *cell, const struct hold_listener *listener, struct arena *arena,
                    struct error *err)
{
    if (!bed_prepare(bed, cell, 1, err))
        return false;
    struct trial trial;
    bool ok = trial_begin(&trial, bed, &(struct trial_order){.round = 1, .cell = *cell}, arena, err);
    if (ok)
        listener->holding(listener->context, &trial);
    return trial_end(&trial, ok && await_end(&trial.deployments, err), err);
}

bool hold_cell(const struct plan *plan, const struct cell *cell, const struct hold_listener *listener,
               struct error *err)
{
    struct arena arena = {0};
    struct bed bed;
    struct bed_request request = {
        .plan = plan,
        .testbed = plan->matrix->testbeds[0],
        .purpose = arena_printf(&arena, "hold %s", plan->matrix->name),
        .builder = builder_open(),
        .listener = {.status = listener->status, .note = listener->warning, .context = listener->context},
    };
    bool ok =
        secrets_check(plan->matrix, err) && builder_pin(request.builder, plan, err) && bed_open(&bed, &request, err);
    if (ok) {
        struct error later;
        ok = hold_on(&bed, cell, listener, &arena, err);
        if (!bed_close(&bed, &later)) {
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
