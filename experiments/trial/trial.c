#include "experiments/trial/trial.h"

#include "base/clock.h"
#include "base/cpus.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/analysis/dataset.h"
#include "experiments/bed/files.h"
#include "experiments/bed/full_disk.h"
#include "experiments/matrix/secrets.h"
#include "experiments/trial/container.h"
#include "experiments/trial/counters.h"
#include "experiments/trial/hooks.h"
#include "experiments/trial/recorder.h"
#include "experiments/trial/service.h"
#include "experiments/trial/variables.h"
#include "experiments/validate/service_rows.h"

static const struct matrix *matrix_of(const struct trial *trial)
{
    return trial->station->request.plan->matrix;
}

/* Of two errors, the first is kept, unless only the second ends the run. */
static bool merge_outcomes(bool ok, struct error *err, bool later_ok, const struct error *later)
{
    if (!later_ok && (ok || (err->kind == ERROR_FAILED && later->kind != ERROR_FAILED)))
        *err = *later;
    return ok && later_ok;
}

struct witness {
    struct trial *trial;
    const char *phase;
};

static void add_tuning_evidence(void *context, const struct tuning_evidence *seen)
{
    const struct witness *witness = context;
    trial_add_evidence(witness->trial,
                       (struct store_evidence){seen->host->name, witness->phase, seen->setting, seen->wanted,
                                               seen->observed, tuning_status_name(seen->status)});
    if (seen->status == TUNING_ADJUSTED)
        station_note(witness->trial->station, "The kernel of '%s' adjusted %s from %s to %s.", seen->host->name,
                     seen->setting, seen->wanted, seen->observed);
}

static bool apply_tunings(struct trial *trial, struct error *err)
{
    struct station *station = trial->station;
    struct witness witness = {trial, "before"};
    bool ok = station_tune(station, trial->settings, &(struct tuning_listener){add_tuning_evidence, &witness}, err);
    for (size_t i = 0; i < station->testbed.host_count; i++) {
        struct store_boot boot = {station->testbed.hosts[i]->name,
                                  arena_text(trial->arena, tuner_boot_id(station->tuners[i]))};
        *ARENA_PUSH(trial->arena, trial->record.boots, trial->record.boot_count) = boot;
    }
    return ok;
}

static bool verify_tunings(struct trial *trial, struct error *err)
{
    struct witness witness = {trial, "after"};
    return tuner_verify(trial->station->tuners, trial->station->testbed.host_count,
                        &(struct tuning_listener){add_tuning_evidence, &witness}, err);
}

static bool staff_posts(struct trial *trial, struct error *err)
{
    struct station *station = trial->station;
    trial->posts = ARENA_NEW(trial->arena, struct trial_post, station->post_count);
    for (size_t i = 0; i < station->post_count; i++) {
        struct trial_post *post = &trial->posts[i];
        post->post = &station->posts[i];
        if (!station_build(station, post->post, &trial->order.cell, trial->settings, i == 0 ? BUILD_SERVER : BUILD_LOAD,
                           &post->build, err))
            return false;
        if (post->build && post->build->failure)
            return error_set(err, "%s", post->build->failure);
        variables_fill(trial, post);
    }
    return true;
}

static bool prepare_folders(struct trial *trial, struct error *err)
{
    size_t count = trial->station->testbed.host_count;
    struct host_call *calls = ARENA_NEW(trial->arena, struct host_call, count);
    for (size_t i = 0; i < count; i++) {
        const struct post *post = trial->posts[i].post;
        const char *script =
            arena_printf(trial->arena, "if [ -d %s ]; then trial_empty %s; else echo gone; fi",
                         shell_quote(trial->arena, post->files_folder), shell_quote(trial->arena, post->trial_folder));
        calls[i] = (struct host_call){.host = post->host, .script = script, .what = "emptying $TRIAL_DIR"};
    }
    bool ok = host_run_all(calls, count, err);
    for (size_t i = 0; i < count; i++) {
        ok = ok && host_succeeded(&calls[i], err) &&
             (calls[i].out.length == 0 || station_remake_folders(trial->station, calls[i].host, err));
        host_call_release(&calls[i]);
    }
    for (size_t i = 0; ok && i < trial->station->post_count; i++)
        ok = placement_apply(trial->station, &trial->posts[i],
                             node_get(trial->settings, i == 0 ? "files" : "files_client"), err);
    return ok;
}

/* A host that did not come up as asked is no failure of one trial: every cell of its boot group would follow. */
static bool boot_if_due(struct trial *trial, struct error *err)
{
    if (!trial->order.boot || station_boot(trial->station, trial->settings, err))
        return true;
    if (err->kind == ERROR_FAILED)
        err->kind = ERROR_HOST_LOST;
    return false;
}

bool trial_begin(struct trial *trial, struct station *station, const struct trial_order *order, struct arena *arena,
                 struct error *err)
{
    *trial = (struct trial){.arena = arena, .station = station, .order = *order};
    const struct matrix *matrix = matrix_of(trial);
    trial->settings = matrix_resolve(matrix, &order->cell, arena);
    if (order->brief)
        trial->settings = load_shortened(arena, trial->settings);
    trial->record = (struct store_trial){
        .purpose = order->purpose,
        .round = order->round,
        .repeat = order->repeat,
        .cell = {cell_name(matrix, &order->cell, arena), trial->order.cell.levels, matrix->factor_count},
    };
    if (!interrupt_check(err) || !boot_if_due(trial, err))
        return false;
    trial->record.started_s = clock_wall_s();
    if (!staff_posts(trial, err) || !apply_tunings(trial, err) || !prepare_folders(trial, err))
        return false;
    trial->started = true;
    return hooks_run(trial, "before_start", err) && server_start(trial, err) && hooks_run(trial, "after_ready", err);
}

bool trial_end(struct trial *trial, bool ok, struct error *err)
{
    struct error later;
    bool died, stopped = server_stop(trial, &died, &later);
    ok = merge_outcomes(ok || (died && err->kind == ERROR_FAILED), err, stopped, &later);
    ok = merge_outcomes(ok, err, container_remove(trial, &later), &later);
    if (trial->started && (ok || err->kind != ERROR_HOST_LOST)) {
        interrupt_hold(true); /* these hooks are the user's clean-up */
        ok = merge_outcomes(ok, err, hooks_run(trial, "after_stop", &later), &later);
        interrupt_hold(false);
    }
    ok = merge_outcomes(ok, err, hooks_stop(trial, &later), &later);
    return ok || full_disk_explain(&trial->station->testbed, err) || secrets_mask_error(matrix_of(trial), err);
}

static bool observe(struct trial *trial, bool (*callback)(void *, struct trial *, struct error *), struct error *err)
{
    return !callback || callback(trial->observer->context, trial, err);
}

static bool on_moment(void *context, enum load_moment moment, struct error *err)
{
    struct trial *trial = context;
    switch (moment) {
    case LOAD_WARMED_UP:
        return hooks_run(trial, "after_warmup", err);
    case LOAD_WINDOW_OPENS:
        return counters_read(trial, err) && observe(trial, trial->observer->window_opens, err);
    case LOAD_WINDOW_CLOSES:
        return counters_read(trial, err) && observe(trial, trial->observer->window_closes, err);
    }
    return true;
}

static const char *recall(void *context, const char *key)
{
    const struct station_listener *listener = &((struct trial *)context)->station->request.listener;
    return listener->recall ? listener->recall(listener->context, key) : NULL;
}

static bool remember(void *context, const char *key, const char *value, struct error *err)
{
    (void)err;
    const struct station_listener *listener = &((struct trial *)context)->station->request.listener;
    if (listener->remember)
        listener->remember(listener->context, key, value);
    return true;
}

static void note_crowded_client(struct trial *trial)
{
    cpu_set_t cpus;
    cpus_parse(node_text(node_get(trial->settings, "load"), "cpus", trial->posts[1].post->host->cpus), &cpus);
    size_t cpu_count = (size_t)CPU_COUNT(&cpus);
    if (trial->load.workers > cpu_count)
        station_note(trial->station, "The load ran %zu threads on %zu CPU%s, so they took turns.", trial->load.workers,
                     cpu_count, text_plural(cpu_count));
}

static void record_load(struct trial *trial)
{
    const struct load_result *load = &trial->load;
    for (size_t i = 0; i < load->metric_count; i++)
        trial_add_metric(trial, load->metrics[i].name, load->metrics[i].value);
    for (size_t i = 0; i < load->artefact_count; i++)
        trial_add_artefact(trial, load->artefacts[i].name, load->artefacts[i].bytes, load->artefacts[i].length);
    for (size_t i = 0; i < load->evidence_count; i++) {
        const struct load_evidence *seen = &load->evidence[i];
        trial_add_evidence(trial, (struct store_evidence){seen->host, "load", seen->setting, seen->wanted,
                                                          seen->observed, seen->wanted ? "applied" : "observed"});
    }
    for (size_t i = 0; i < load->warning_count; i++)
        station_note(trial->station, "%s", load->warnings[i]);
    note_crowded_client(trial);
}

static bool run_load(struct trial *trial, struct error *err)
{
    const struct matrix *matrix = matrix_of(trial);
    size_t count = trial->station->post_count - 1;
    struct load_client *clients = ARENA_NEW(trial->arena, struct load_client, count);
    for (size_t i = 0; i < count; i++) {
        const struct trial_post *post = &trial->posts[i + 1];
        clients[i] = (struct load_client){post->post->journal, post->post->trial_folder, post->variables,
                                          post->variable_count, post->build};
    }
    struct load_request request = {
        .cell = trial->settings,
        .clients = clients,
        .client_count = count,
        .address = trial->station->testbed.server->address,
        .port = server_port(trial->settings),
        .metric = counters_give(matrix->metric) ? NULL : matrix->metric,
        .max_errors = matrix->max_errors,
        .deadline_s =
            node_seconds(node_get(trial->settings, "deadlines"), "load", load_default_deadline_s(trial->settings)),
        .pause_after_warmup = hooks_exist(trial, "after_warmup"),
        .on_moment = on_moment,
        .recall = recall,
        .remember = remember,
        .context = trial,
    };
    bool ok = load_run(trial->arena, &request, &trial->load, err);
    if (ok)
        counters_record(trial);
    record_load(trial); /* last, so that a metric of the user's keeps its name */
    return ok;
}

static bool require_metric(const struct trial *trial, struct error *err)
{
    for (size_t i = 0; i < trial->record.metric_count; i++)
        if (dataset_matches(matrix_of(trial)->metric, trial->record.metrics[i].name))
            return true;
    return error_set(err, "the trial gave no %s; that needs a server and a measured window of 100 ms or more",
                     matrix_of(trial)->metric);
}

static bool measure(struct trial *trial, struct error *err)
{
    struct error later;
    bool ok = observe(trial, trial->observer->server_ready, err) && run_load(trial, err);
    ok = merge_outcomes(ok, err, observe(trial, trial->observer->server_stopping, &later), &later);
    return ok && verify_tunings(trial, err) && require_metric(trial, err);
}

bool trial_run(struct trial *trial, struct station *station, const struct trial_order *order,
               const struct trial_observer *observer, struct arena *arena, struct error *err)
{
    static const struct trial_observer nobody;
    bool ok = trial_begin(trial, station, order, arena, err);
    trial->observer = observer ? observer : &nobody;
    ok = trial_end(trial, ok && measure(trial, err), err);
    trial->record.duration_s = clock_wall_s() - trial->record.started_s;
    /* The signal that stops perfexp may have reached the server or the load too, as it does under a scheduler. */
    if (!ok && err->kind == ERROR_FAILED && interrupt_check(err))
        trial->record.cause = arena_text(arena, err->message);
    return ok || trial->record.cause;
}
