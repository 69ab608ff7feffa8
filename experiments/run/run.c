/* The coordinator: the one process that writes the store. It hears its workers, and answers each with its next order.
 */
#include "experiments/run/run.h"

#include <signal.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/analysis/planning.h"
#include "experiments/matrix/secrets.h"
#include "experiments/run/extra_trials.h"
#include "experiments/run/rounds.h"
#include "experiments/run/stopping.h"

struct coordinator {
    const struct run_request *request;
    struct arena *arena;
    struct run_outcome *outcome;
    struct stored_run run;
    struct workers workers;
    struct rounds rounds;
    struct extra_trials extras;
    struct run_progress extra_progress;
    const struct worker *extra_runner; /* once they have begun */
    struct futility futility;
    bool announced; /* the listener has been told that trials begin */
    bool stopping;  /* `error` says why; the workers are restoring their hosts */
    bool lapsed;    /* it stops only because hosts restored themselves while it was suspended */
    struct error error;
};

static const struct matrix *matrix_of(const struct coordinator *self)
{
    return self->request->plan->matrix;
}

static void warn(const struct coordinator *self, const char *text)
{
    self->request->listener.warning(self->request->listener.context, text);
}

/* TEXT as the user is told it: masked, and with its test bed where there are several. */
static const char *worded(const struct coordinator *self, const struct worker *worker, const char *text,
                          struct arena *arena)
{
    text = secrets_mask(matrix_of(self), text, arena);
    return self->workers.count > 1 ? arena_printf(arena, "test bed %zu: %s", worker->index + 1, text) : text;
}

static void stop(struct coordinator *self, const struct error *why)
{
    if (self->stopping)
        return;
    self->stopping = true;
    self->error = *why;
    workers_interrupt(&self->workers);
    if (why->kind == ERROR_INTERRUPTED)
        self->request->listener.status(self->request->listener.context, "Stopping, and restoring the hosts");
}

static void report_progress(struct coordinator *self, const struct store_trial *trial)
{
    struct run_progress sum = {self->rounds.progress.done + self->extra_progress.done,
                               self->rounds.progress.total + self->extras.count + self->extras.expected,
                               self->rounds.progress.failed + self->extra_progress.failed,
                               self->rounds.progress.outlook};
    self->announced = true;
    self->outcome->failed = sum.failed;
    self->request->listener.progress(self->request->listener.context, sum, trial);
}

static bool store_facts(struct coordinator *self, struct worker *worker, struct error *err)
{
    size_t count = worker->fact_count;
    worker->fact_count = 0;
    return stored_run_admit(&self->run, worker->facts, count, err);
}

static bool choose_more(struct coordinator *self, struct error *err)
{
    const struct run_chooser *chooser = self->request->chooser;
    return !chooser || chooser->choose(chooser->context, &self->run, &self->extras, err);
}

static bool on_opened(struct coordinator *self, struct worker *worker, struct error *err)
{
    stored_run_name_hosts(&self->run, worker);
    if (!store_facts(self, worker, err))
        return false;
    self->outcome->run = self->run.row.id;
    if (self->request->measure && !self->rounds.run) {
        if (!rounds_open(&self->rounds, &self->run, &self->workers, err))
            return false;
        self->futility.anything_worked = self->rounds.progress.done > self->rounds.progress.failed;
    }
    if (!self->extras.count && !choose_more(self, err))
        return false;
    struct message prepare = {MESSAGE_PREPARE, .cells = self->extras.cells,
                              .cell_count = self->request->measure ? 0 : self->extras.cell_count};
    struct cell first = plan_cell(self->request->plan, 0);
    if (self->rounds.batches) /* the other builds are made if they are chosen */
        prepare = (struct message){MESSAGE_PREPARE, .cells = &first, .cell_count = 1};
    message_send(worker->socket, &prepare);
    return true;
}

static bool on_trial(struct coordinator *self, struct worker *worker, struct store_trial trial, struct error *err)
{
    if (worker->suspended && !self->stopping) {
        worker->suspended = false;
        worker->state = WORKER_BUSY;
        message_send(worker->socket, &(struct message){MESSAGE_ORDER, .order = worker->order});
    }
    if (worker->suspended || worker->state == WORKER_BUSY)
        return true;
    trial.testbed = worker->name;
    if (!store_add_trial(self->run.store, self->run.row.id, &trial, err) || !stored_run_watch_files(&self->run, err))
        return false;
    bool measuring = trial.purpose == STORE_MEASURE && self->request->measure;
    struct run_progress *progress = measuring ? &self->rounds.progress : &self->extra_progress;
    progress->done++;
    progress->failed += trial.cause != NULL;
    if (trial.purpose == STORE_PILOT)
        self->outcome->pilot[trial.repeat][trial.round - 1] = extra_trials_value(matrix_of(self), &trial);
    if (!measuring && progress->done == self->extras.count && !choose_more(self, err))
        return false;
    report_progress(self, &trial);
    size_t cell_count = measuring ? self->request->plan->cell_count : self->extras.cell_count;
    return progress->done == (measuring ? progress->total : self->extras.count) ||
           futility_check(&self->futility, &trial, cell_count, self->arena, err);
}

static bool on_build(struct coordinator *self, const struct worker *worker, struct store_build build,
                     struct arena *arena, struct error *err)
{
    build.testbed = worker->name;
    if (build.cause)
        warn(self, worded(self, worker, build.cause, arena));
    return store_add_build(self->run.store, self->run.row.id, &build, err);
}

static bool on_recall(struct coordinator *self, const struct worker *worker, const char *key, struct arena *arena,
                      struct error *err)
{
    struct message reply = {.kind = MESSAGE_VALUE};
    bool ok = store_get_state(self->run.store, self->run.row.id, key, arena, &reply.text, err);
    for (size_t i = 0; text_starts(key, LISTENER_FACT_KEY) && i < self->run.past_fact_count; i++)
        if (!*self->run.past_facts[i].host && text_equal(self->run.past_facts[i].name, key + strlen(LISTENER_FACT_KEY)))
            reply.text = self->run.past_facts[i].value;
    message_send(worker->socket, &reply);
    return ok;
}

/* Of two test beds that find a value at the same time, the first decides. */
static bool on_remember(struct coordinator *self, const char *key, const char *value, struct arena *arena,
                        struct error *err)
{
    const char *known;
    return store_get_state(self->run.store, self->run.row.id, key, arena, &known, err) &&
           (known || store_set_state(self->run.store, self->run.row.id, key, value, err));
}

/* The run goes on without a test bed that is lost, if it has another. */
static bool on_failed(struct coordinator *self, struct worker *worker, const struct error *why, struct arena *arena,
                      struct error *err)
{
    worker->failed = true;
    if (worker->state != WORKER_GONE)
        worker->state = WORKER_LEAVING;
    rounds_reclaim(&self->rounds, worker);
    if (self->extra_runner == worker)
        self->extra_runner = NULL;
    error_as(err, why->kind, "%s", worded(self, worker, why->message, arena));
    if (worker->suspended && !self->stopping && why->kind == ERROR_HOST_LOST) {
        self->lapsed = true;
        return false;
    }
    bool others = workers_count(&self->workers, WORKER_BUSY) + workers_count(&self->workers, WORKER_IDLE) > 0;
    if (self->stopping || !others || why->kind == ERROR_INPUT || why->kind == ERROR_INTERRUPTED)
        return false;
    return stored_run_note(&self->run,
                           arena_printf(arena, "The other test beds took over the rounds of %s.", err->message), err);
}

/* WHY is NULL if its hosts are as they were found. */
static bool on_closed(struct coordinator *self, struct worker *worker, const struct error *why, struct arena *arena,
                      struct error *err)
{
    if (!why)
        return true;
    if (!worker->failed && !worker->dismissed)
        return on_failed(self, worker, why, arena, err);
    const char *text = worded(self, worker, why->message, arena);
    if (!worker->failed && !self->stopping)
        return error_as(err, why->kind, "%s", text);
    warn(self, text);
    return true;
}

static bool hear(struct coordinator *self, struct worker *worker, const struct message *message, struct arena *arena,
                 struct error *err)
{
    const struct store_fact *fact = &message->fact;
    switch (message->kind) {
    case MESSAGE_STATUS:
        self->request->listener.status(self->request->listener.context, worded(self, worker, message->text, arena));
        return true;
    case MESSAGE_NOTE:
        return stored_run_note(&self->run, message->text, err);
    case MESSAGE_FACT:
        *ARENA_PUSH(self->arena, worker->facts, worker->fact_count) =
            (struct store_fact){worker->name, arena_text(self->arena, fact->host), arena_text(self->arena, fact->name),
                                arena_text(self->arena, fact->value)};
        return true;
    case MESSAGE_BUILD:
        return on_build(self, worker, message->build, arena, err);
    case MESSAGE_RECALL:
        return on_recall(self, worker, message->key, arena, err);
    case MESSAGE_REMEMBER:
        return on_remember(self, message->key, message->text, arena, err);
    case MESSAGE_OPENED:
        return self->stopping || on_opened(self, worker, err);
    case MESSAGE_PREPARED:
        worker->state = WORKER_IDLE;
        if (!self->announced)
            report_progress(self, NULL);
        return store_facts(self, worker, err);
    case MESSAGE_TRIAL:
        worker->state = WORKER_IDLE;
        return on_trial(self, worker, message->trial, err);
    case MESSAGE_FAILED:
        return on_failed(self, worker, message->error, arena, err);
    default:
        return on_closed(self, worker, message->error, arena, err);
    }
}

/* Sends an idle worker its next trial, or dismisses it when there can be no more for it. */
static bool direct(struct coordinator *self, struct worker *worker, struct error *err)
{
    struct trial_order order = {0};
    bool found = false;
    if (self->request->measure && !rounds_next(&self->rounds, worker, &order, &found, err))
        return false;
    if (!found && self->request->measure && !self->rounds.complete)
        return true;
    if (!found && self->extra_progress.done < self->extras.count) {
        if (self->extra_runner && self->extra_runner != worker)
            return true;
        self->extra_runner = worker;
        order = self->extras.orders[self->extra_progress.done];
        found = true;
    }
    worker->dismissed = !found;
    worker->order = order;
    worker->state = found ? WORKER_BUSY : WORKER_LEAVING;
    message_send(worker->socket, &(struct message){found ? MESSAGE_ORDER : MESSAGE_DISMISS, .order = order});
    return true;
}

static bool take_turn(struct coordinator *self, struct arena *arena, struct error *err)
{
    struct message message;
    workers_suspend_if_asked(&self->workers);
    struct worker *worker = workers_listen(&self->workers, arena, &message);
    if ((worker && !hear(self, worker, &message, arena, err)) || !interrupt_check(err))
        return false;
    for (size_t i = 0; !self->stopping && i < self->workers.count; i++)
        if (self->workers.items[i].state == WORKER_IDLE && !direct(self, &self->workers.items[i], err))
            return false;
    return true;
}

static void coordinate(struct coordinator *self, struct builder *builder)
{
    const struct matrix *matrix = matrix_of(self);
    struct bed_request request = {
        .plan = self->request->plan,
        .purpose = arena_printf(self->arena, "run %s", matrix->name),
        .builder = builder,
    };
    struct error err;
    if (!workers_start(&self->workers, &request,
                       self->request->measure ? testbed_total(matrix->testbeds, matrix->testbed_count) : 1, self->arena,
                       &err))
        stop(self, &err);
    while (workers_count(&self->workers, WORKER_GONE) < self->workers.count) {
        struct arena arena = {0};
        if (!take_turn(self, &arena, &err))
            stop(self, &err);
        arena_release(&arena);
    }
    signal(SIGTSTP, SIG_DFL);
}

static bool attempt(const struct run_request *request, struct arena *arena, struct run_outcome *outcome, bool *lapsed,
                    struct error *err)
{
    *outcome = (struct run_outcome){0};
    for (size_t label = 0; label < 2; label++)
        outcome->pilot[label] = ARENA_NEW(arena, double, PILOT_ROUNDS);
    struct coordinator self = {.request = request, .arena = arena, .outcome = outcome};
    self.extras = extra_trials_plan(request, arena);
    struct builder *builder = builder_open();
    if (stored_run_open(&self.run, request, builder, arena, &self.error))
        coordinate(&self, builder);
    else
        self.stopping = true;
    if (self.stopping && self.error.kind != ERROR_INTERRUPTED && !self.rounds.complete)
        stored_run_record_failure(&self.run, self.error.message);
    struct error later;
    if (self.run.begun && self.stopping) /* for what the trial that was cut short wrote */
        stored_run_watch_files(&self.run, &later);
    outcome->finished = self.rounds.complete;
    rounds_close(&self.rounds);
    stored_run_close(&self.run);
    builder_close(builder);
    *err = self.error;
    *lapsed = self.lapsed;
    return !self.stopping || secrets_mask_error(matrix_of(&self), err);
}

bool run_experiment(const struct run_request *request, struct arena *arena, struct run_outcome *outcome,
                    struct error *err)
{
    struct run_request own = *request;
    for (bool lapsed; !attempt(&own, arena, outcome, &lapsed, err);) {
        if (!lapsed || outcome->finished || !interrupt_check(err))
            return false;
        request->listener.status(request->listener.context,
                                 "The hosts restored themselves while the run was suspended");
        own.fresh &= !outcome->run;
    }
    return true;
}
