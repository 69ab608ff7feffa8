#include "experiments/trial/trial.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "experiments/bed/full_disk.h"
#include "experiments/matrix/digest.h"
#include "experiments/matrix/secrets.h"
#include "experiments/trial/counters/counters.h"
#include "experiments/trial/profile/profiler.h"
#include "experiments/trial/service_proof.h"
#include "experiments/trial/service_verify.h"
#include "experiments/trial/unsteady.h"
#include "experiments/trial/variables.h"

/* ---- Up to services that are ready ---- */

/* A host that did not come up as asked is no failure of one trial: every cell of its boot group would follow. */
static bool boot_if_due(struct trial *trial, struct error *err)
{
    if (!trial->order.boot || bed_boot(trial->bed, trial->settings, err))
        return true;
    if (err->kind == ERROR_FAILED)
        err->kind = ERROR_HOST_LOST;
    return false;
}

/* The environment lies above the stack, so its size moves the stack's start, even where the kernel would not. */
static void vary_layout(struct trial *trial, struct deployment *deployment)
{
    struct recorder *recorder = &trial->recorder;
    if (!deployment->build || !deployment->build->layout)
        return;
    const char *id =
        arena_printf(recorder->arena, "%s %zu %zu", recorder->trial.cell.name, trial->order.round, trial->order.repeat);
    unsigned long steps =
        strtoul(arena_copy(recorder->arena, digest_bytes(recorder->arena, id, strlen(id)), 2), NULL, 16);
    variables_set(recorder->arena, &deployment->variables, "PERFEXP_STACK_PADDING",
                  arena_printf(recorder->arena, "%0*d", 16 * (int)steps + 1, 0));
    recorder_add_evidence(
        recorder, (struct store_evidence){deployment->host->name, "before",
                                          arena_printf(recorder->arena, "%s.layout", deployment->build->role), NULL,
                                          arena_printf(recorder->arena, "%zu", deployment->build->layout), "observed"});
}

static bool deploy(struct trial *trial, struct error *err)
{
    struct arena *arena = trial->recorder.arena;
    const struct trial_order *order = &trial->order;
    const char *failure;
    if (!bed_deploy(trial->bed, &order->cell, trial->settings, order->round, arena, &trial->deployments, &failure, err))
        return false;
    variables_fill(trial->bed->plan->matrix, &order->cell, trial->settings, order->round, &trial->deployments, arena);
    for (size_t i = 0; !failure && i < trial->deployments.count; i++)
        vary_layout(trial, &trial->deployments.items[i]);
    return !failure || error_set(err, "%s", failure);
}

struct evidence_target {
    struct recorder *recorder;
    const char *phase;
};

static void record_tuning(void *context, const struct tuning_evidence *seen)
{
    const struct evidence_target *target = context;
    recorder_add_evidence(target->recorder,
                          (struct store_evidence){seen->host->name, target->phase, seen->setting, seen->wanted,
                                                  seen->observed, tuning_status_name(seen->status)});
    if (seen->status == TUNING_ADJUSTED)
        listener_note(target->recorder->listener, "The kernel of '%s' adjusted %s from %s to %s.", seen->host->name,
                      seen->setting, seen->wanted, seen->observed);
}

static void record_undone(void *context, const struct host *host, const char *setting, const char *observed)
{
    struct recorder *recorder = ((const struct evidence_target *)context)->recorder;
    const char *name = arena_printf(recorder->arena, "%s" EVIDENCE_NOT_SET, setting);
    recorder_add_evidence(recorder,
                          (struct store_evidence){host->name, EVIDENCE_UNDONE, name, NULL, observed, "observed"});
}

static bool tune(struct trial *trial, struct error *err)
{
    struct recorder *recorder = &trial->recorder;
    struct evidence_target target = {recorder, "before"};
    bool ok =
        bed_tune(trial->bed, trial->settings, &(struct tuning_listener){record_tuning, &target, record_undone}, err);
    for (size_t i = 0; i < trial->bed->host_count; i++) {
        const char *id = arena_text(recorder->arena, tuner_boot_id(trial->bed->tuners[i]));
        struct store_boot boot = {trial->bed->hosts[i].host->name, id};
        *ARENA_PUSH(recorder->arena, recorder->trial.boots, recorder->trial.boot_count) = boot;
    }
    return ok;
}

static bool prepare_services(struct trial *trial, struct error *err)
{
    struct deployments *all = &trial->deployments;
    for (size_t i = 0; i < all->service_count; i++) {
        struct service *service = ARENA_PUSH(trial->recorder.arena, trial->services, trial->service_count);
        *service = (struct service){&all->items[i], all, &trial->recorder, .local_files = &trial->bed->local_files};
        if (!service_prepare(service, err))
            return false;
    }
    return true;
}

static bool start_services(struct trial *trial, struct error *err)
{
    for (size_t i = 0; i < trial->service_count; i++)
        if (!service_start(&trial->services[i], err))
            return false;
    return true;
}

static bool list_units(struct trial *trial, struct error *err)
{
    bool commands = trial->hooks.section != NULL;
    for (size_t i = 0; i < trial->deployments.count; i++) {
        const struct node *program = trial->deployments.items[i].role->program;
        commands |= node_get(program, "command") || node_get(program, "verify") || node_get(program, "ready");
    }
    return !(commands || trial->bed->left_units) || trial->bed->testbed.server->traits.confined ||
           bed_list_units(trial->bed, trial->recorder.arena, &trial->units, err);
}

bool trial_begin(struct trial *trial, struct bed *bed, const struct trial_order *order, struct arena *arena,
                 struct error *err)
{
    const struct matrix *matrix = bed->plan->matrix;
    const struct node *settings = matrix_resolve(matrix, &order->cell, arena);
    *trial = (struct trial){
        .bed = bed,
        .order = *order,
        .settings = order->brief ? load_shortened(arena, settings) : settings,
        .recorder = {arena,
                     &bed->listener,
                     {.purpose = order->purpose, .round = order->round, .repeat = order->repeat}},
        .hooks = {node_get(settings, "hooks"), &trial->deployments, .recorder = &trial->recorder},
    };
    const uint16_t *levels = arena_copy(arena, order->cell.levels, sizeof order->cell.levels);
    trial->recorder.trial.cell =
        (struct store_cell){cell_name(matrix, &order->cell, arena), levels, matrix->factor_count};
    if (order->confirming)
        recorder_add_flag(&trial->recorder, DATASET_CONFIRMING, NULL);
    if (!interrupt_check(err) || !boot_if_due(trial, err))
        return false;
    trial->recorder.trial.started_s = clock_wall_s();
    if (!deploy(trial, err) || !tune(trial, err) || !bed_place_files(bed, &trial->deployments, arena, err) ||
        !prepare_services(trial, err) || !list_units(trial, err))
        return false;
    trial->started = true;
    return hooks_run(&trial->hooks, "before_start", err) && start_services(trial, err) &&
           hooks_run(&trial->hooks, "after_ready", err);
}

/* ---- The load, and what is measured ---- */

static bool on_moment(void *context, enum load_moment moment, struct error *err)
{
    struct trial *trial = context;
    if (moment == LOAD_WARMED_UP)
        return hooks_run(&trial->hooks, "after_warmup", err);
    for (size_t i = 0; i < trial->observer_count; i++)
        if (!trial->observers[i]->edge(trial->observers[i], moment == LOAD_WINDOW_OPENS, err))
            return false;
    return true;
}

static bool on_schedule(void *context, struct load_schedule schedule, struct error *err)
{
    struct trial *trial = context;
    for (size_t i = 0; i < trial->observer_count; i++)
        if (trial->observers[i]->schedule && !trial->observers[i]->schedule(trial->observers[i], schedule, err))
            return false;
    return true;
}

static bool sweeps_rate(const struct matrix *matrix)
{
    for (const struct matrix_factor *factor = matrix->factors; factor < matrix->factors + matrix->factor_count;
         factor++) {
        size_t rates = 0;
        for (size_t level = 0; level < factor->level_count; level++)
            rates += node_get(node_get(factor->levels[level].patch, "load"), "rate") != NULL;
        if (rates > 1)
            return true;
    }
    return false;
}

static bool run_load(struct trial *trial, struct load_result *result, struct error *err)
{
    const struct matrix *matrix = trial->bed->plan->matrix;
    const struct deployments *all = &trial->deployments;
    struct roles roles = bed_roles(trial->bed, trial->settings, trial->recorder.arena);
    struct load_request request = {
        .cell = trial->settings,
        .clients = all->clients,
        .client_count = all->client_count,
        .address = all->server->host->address,
        .port = all->server->role->port,
        .probe = all->probe ? all->probe->program : NULL,
        .seed = matrix->seed * 1000003 + trial->order.round,
        .metric = counters_leave_to_load(matrix->metric, &roles),
        .max_errors = matrix->max_errors,
        .rate_swept = sweeps_rate(matrix),
        .deadline_s = node_seconds(all->clients->deadlines, "load", load_default_deadline_s(trial->settings)),
        .pause_after_warmup = node_count(node_get(trial->hooks.section, "after_warmup")) > 0,
        .on_moment = on_moment,
        .on_schedule = on_schedule,
        .slow_link_s = deployments_slow_link_s(all),
        .context = trial,
        .listener = trial->recorder.listener,
    };
    bool ok = load_run(trial->recorder.arena, &request, result, err);
    trial->load_failed_s = !ok && result->artefact_count > 0 ? clock_now_s() : 0;
    return ok;
}

static void record_load(struct recorder *recorder, const struct load_result *load, bool users_names)
{
    for (size_t i = 0; i < load->metric_count; i++) {
        const struct store_metric *metric = &load->metrics[i];
        const char *name =
            users_names ? secrets_mask(recorder->listener->matrix, metric->name, recorder->arena) : metric->name;
        (metric->secondary ? recorder_add_secondary : recorder_add_metric)(recorder, name, metric->value);
    }
    for (size_t i = 0; i < load->series_count; i++)
        recorder_add_series(recorder, load->series[i]);
    for (size_t i = 0; i < load->artefact_count; i++)
        recorder_add_artefact(recorder, load->artefacts[i].name, load->artefacts[i].bytes, load->artefacts[i].length);
    for (size_t i = 0; i < load->evidence_count; i++)
        recorder_add_evidence(recorder, load->evidence[i]);
    for (size_t i = 0; i < load->flag_count; i++)
        recorder_add_flag(recorder, load->flags[i].name, load->flags[i].detail);
}

static bool add_observer(struct trial *trial, struct observer *observer, struct error *err)
{
    *ARENA_PUSH(trial->recorder.arena, trial->observers, trial->observer_count) = observer;
    return !observer->begin || observer->begin(observer, err);
}

static bool begin_observers(struct trial *trial, struct error *err)
{
    const struct deployments *all = &trial->deployments;
    return add_observer(trial, counters_observer(trial->settings, all, &trial->recorder), err) &&
           (trial->order.purpose != STORE_PROFILE ||
            add_observer(trial, profiler_observer(deployments_find(all, trial->order.profiled), all, &trial->recorder),
                         err));
}

static bool require_metric(const struct trial *trial, struct error *err)
{
    const struct store_trial *result = &trial->recorder.trial;
    const struct matrix *matrix = trial->bed->plan->matrix;
    bool given = false;
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct store_metric *metric = &result->metrics[i];
        if (!recorded_metric_is_main(result, metric, matrix->metric))
            continue;
        if (metric->value <= 0 && !text_equal(matrix->scale, "linear"))
            return error_set(err,
                             "%s was %g, and the log scale needs a value above 0; if that is a true result, set "
                             "`scale: linear`",
                             metric->name, metric->value);
        given = true;
    }
    if (!given && trial->metric_lacking)
        return error_set(err, "%s", trial->metric_lacking);
    return given || error_set(err,
                              "the trial gave no %s; that needs a server, a measured window of 100 ms or more, and a "
                              "host that counts it",
                              matrix->metric);
}

static bool prove_services_again(struct trial *trial, struct error *err)
{
    for (size_t i = 0; i < trial->service_count; i++)
        if (!service_prove_cpus_kept(trial->services[i].deployment, &trial->recorder, err) ||
            !service_verify_again(trial->services[i].deployment, &trial->recorder, err))
            return false;
    return true;
}

static bool measure(struct trial *trial, struct error *err)
{
    struct load_result load = {0};
    struct error later;
    bool ok = begin_observers(trial, err) && run_load(trial, &load, err);
    for (size_t i = 0; i < trial->observer_count; i++)
        ok = error_merge(ok, err, trial->observers[i]->end(trial->observers[i], ok ? &load : NULL, &later), &later);
    /* Last, so that a metric of the user's keeps its name. */
    record_load(&trial->recorder, &load, node_get(trial->deployments.clients->role->program, "command") != NULL);
    unsteady_review(&trial->recorder, trial->settings);
    trial->measured = true;
    trial->metric_lacking = load.metric_lacking;
    struct evidence_target target = {&trial->recorder, "after"};
    return ok && prove_services_again(trial, err) &&
           tuner_verify(trial->bed->tuners, trial->bed->host_count,
                        &(struct tuning_listener){record_tuning, &target, NULL}, err);
}

/* ---- The end ---- */

static bool flag_left_units(struct trial *trial, struct error *err)
{
    struct bed *bed = trial->bed;
    const char *earlier = bed->left_units;
    if (!bed_find_left_units(bed, trial->units, trial->recorder.arena, err))
        return false;
    if (earlier && bed->left_units)
        recorder_add_flag(&trial->recorder, "disturbed",
                          arena_printf(trial->recorder.arena, "an earlier trial left %s running", earlier));
    return true;
}

bool trial_end(struct trial *trial, bool ok, struct error *err)
{
    struct error later;
    for (size_t i = trial->service_count; i-- > 0;) {
        bool died, stopped = service_stop(&trial->services[i], trial->load_failed_s, &died, &later);
        ok = error_merge(ok || (died && err->kind == ERROR_FAILED), err, stopped, &later);
    }
    if (trial->started && (ok || err->kind != ERROR_HOST_LOST)) {
        interrupt_hold(true); /* these hooks are the user's clean-up */
        ok = error_merge(ok, err, hooks_run(&trial->hooks, "after_stop", &later), &later);
        interrupt_hold(false);
    }
    ok = error_merge(ok, err, hooks_stop(&trial->hooks, &later), &later);
    for (size_t i = trial->service_count; i-- > 0;)
        ok = error_merge(ok, err, service_clean_up(&trial->services[i], &later), &later);
    if (trial->units && (ok || err->kind == ERROR_FAILED))
        ok = error_merge(ok, err, flag_left_units(trial, &later), &later);
    ok = ok && (!trial->measured || require_metric(trial, err));
    return ok || full_disk_explain(&trial->bed->testbed, err) || secrets_mask_error(trial->bed->plan->matrix, err);
}

bool trial_run(struct bed *bed, const struct trial_order *order, struct arena *arena, struct store_trial *result,
               struct error *err)
{
    struct trial trial;
    bool ok = trial_begin(&trial, bed, order, arena, err);
    ok = trial_end(&trial, ok && measure(&trial, err), err);
    *result = trial.recorder.trial;
    store_series_thin(result->series, result->series_count);
    result->duration_s = clock_wall_s() - result->started_s;
    /* The signal that stops perfexp may have reached a service or the load too, as it does under a scheduler. */
    if (!ok && err->kind == ERROR_FAILED && interrupt_check(err))
        result->cause = arena_text(arena, err->message);
    return ok || result->cause;
}
