/* The coordinator: the one process that writes the store. It hears its workers, and answers each with its next order.
 */
#include "experiments/run/run.h"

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
    struct ledger ledger;
    struct crew crew;
    struct rounds rounds;
    struct errands errands;
    struct run_progress errand_progress;
    const struct member *errand_runner; /* once they have begun */
    struct futility futility;
    bool announced; /* the listener has been told that trials begin */
    bool stopping;  /* `error` says why; the workers are restoring their hosts */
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
static const char *worded(const struct coordinator *self, const struct member *member, const char *text,
                          struct arena *arena)
{
    text = secrets_mask(matrix_of(self), text, arena);
    return self->crew.count > 1 ? arena_printf(arena, "pair %zu: %s", member->index + 1, text) : text;
}

static void stop(struct coordinator *self, const struct error *why)
{
    if (self->stopping)
        return;
    self->stopping = true;
    self->error = *why;
    crew_interrupt(&self->crew);
    if (why->kind == ERROR_INTERRUPTED)
        self->request->listener.status(self->request->listener.context, "Stopping, and restoring the hosts");
}

static void report_progress(struct coordinator *self, const struct store_trial *trial)
{
    struct run_progress sum = {self->rounds.progress.done + self->errand_progress.done,
                               self->rounds.progress.total + self->errands.count,
                               self->rounds.progress.failed + self->errand_progress.failed};
    self->announced = true;
    self->outcome->failed = sum.failed;
    self->request->listener.progress(self->request->listener.context, sum, trial);
}

static bool store_facts(struct coordinator *self, struct member *member, struct error *err)
{
    size_t count = member->fact_count;
    member->fact_count = 0;
    return ledger_admit(&self->ledger, member->facts, count, err);
}

static bool on_opened(struct coordinator *self, struct member *member, struct error *err)
{
    member->moved = ledger_moved(&self->ledger, member->facts, member->fact_count);
    if (!store_facts(self, member, err))
        return false;
    self->outcome->run = self->ledger.run.id;
    if (self->request->measure && !self->rounds.ledger) {
        if (!rounds_open(&self->rounds, &self->ledger, &self->crew, err))
            return false;
        self->futility.anything_worked = self->rounds.progress.done > self->rounds.progress.failed;
    }
    struct message prepare = {.kind = MESSAGE_PREPARE};
    if (!self->request->measure)
        prepare.fields[0] = (struct message_field){(const char *)self->errands.cells,
                                                   self->errands.cell_count * sizeof *self->errands.cells};
    message_send(member->socket, &prepare);
    return true;
}

static bool on_trial(struct coordinator *self, struct member *member, const struct message_field *packed,
                     struct arena *arena, struct error *err)
{
    struct store_trial trial;
    if (!store_trial_unpack(packed->text, packed->length, arena, &trial, err))
        return false;
    trial.testbed = member->name;
    if (!store_add_trial(self->ledger.store, self->ledger.run.id, &trial, err))
        return false;
    bool measuring = trial.purpose == STORE_MEASURE;
    struct run_progress *progress = measuring ? &self->rounds.progress : &self->errand_progress;
    progress->done++;
    progress->failed += trial.cause != NULL;
    if (trial.purpose == STORE_PILOT)
        self->outcome->pilot[trial.repeat][trial.round - 1] = errands_pilot_value(matrix_of(self), &trial);
    report_progress(self, &trial);
    size_t cell_count = measuring ? self->request->plan->cell_count : self->errands.cell_count;
    return progress->done == (measuring ? progress->total : self->errands.count) ||
           stopping_futile(&self->futility, &trial, cell_count, self->arena, err);
}

static bool on_build(struct coordinator *self, const struct member *member, const struct message_field *fields,
                     struct arena *arena, struct error *err)
{
    struct store_build build = {member->name,   fields[0].text, fields[1].text, fields[2].text, fields[3].text,
                                fields[4].text, fields[5].text, fields[6].text, fields[7].text, fields[8].text};
    if (build.cause)
        warn(self, worded(self, member, build.cause, arena));
    return store_add_build(self->ledger.store, self->ledger.run.id, &build, err);
}

static bool on_recall(struct coordinator *self, const struct member *member, const char *key, struct arena *arena,
                      struct error *err)
{
    struct message reply = {.kind = MESSAGE_VALUE};
    bool ok = store_get_state(self->ledger.store, self->ledger.run.id, key, arena, &reply.fields[0].text, err);
    message_send(member->socket, &reply);
    return ok;
}

/* Of two test beds that find a value at the same time, the first decides. */
static bool on_remember(struct coordinator *self, const char *key, const char *value, struct arena *arena,
                        struct error *err)
{
    const char *known;
    return store_get_state(self->ledger.store, self->ledger.run.id, key, arena, &known, err) &&
           (known || store_set_state(self->ledger.store, self->ledger.run.id, key, value, err));
}

/* The run goes on without a test bed that is lost, if it has another. */
static bool on_failed(struct coordinator *self, struct member *member, const struct error *why, struct arena *arena,
                      struct error *err)
{
    member->failed = true;
    if (member->state != MEMBER_GONE)
        member->state = MEMBER_LEAVING;
    rounds_reclaim(&self->rounds, member);
    if (self->errand_runner == member)
        self->errand_runner = NULL;
    error_as(err, why->kind, "%s", worded(self, member, why->message, arena));
    bool others = crew_count(&self->crew, MEMBER_BUSY) + crew_count(&self->crew, MEMBER_IDLE) > 0;
    if (self->stopping || !others || why->kind == ERROR_INPUT || why->kind == ERROR_INTERRUPTED)
        return false;
    return ledger_note(&self->ledger, arena_printf(arena, "The other pairs took over the rounds of %s.", err->message),
                       err);
}

/* WHY is NULL if its hosts are as they were found. */
static bool on_closed(struct coordinator *self, struct member *member, const struct error *why, struct arena *arena,
                      struct error *err)
{
    if (!why)
        return true;
    if (!member->failed && !member->dismissed)
        return on_failed(self, member, why, arena, err);
    const char *text = worded(self, member, why->message, arena);
    if (!member->failed && !self->stopping)
        return error_as(err, why->kind, "%s", text);
    warn(self, text);
    return true;
}

static bool hear(struct coordinator *self, struct member *member, const struct message *message, struct arena *arena,
                 struct error *err)
{
    const struct message_field *fields = message->fields;
    const struct error *why = (const void *)fields[0].text;
    switch (message->kind) {
    case MESSAGE_STATUS:
        self->request->listener.status(self->request->listener.context, worded(self, member, fields[0].text, arena));
        return true;
    case MESSAGE_NOTE:
        return ledger_note(&self->ledger, fields[0].text, err);
    case MESSAGE_FACT:
        *ARENA_PUSH(self->arena, member->facts, member->fact_count) =
            (struct store_fact){member->name, arena_text(self->arena, fields[0].text),
                                arena_text(self->arena, fields[1].text), arena_text(self->arena, fields[2].text)};
        return true;
    case MESSAGE_BUILD:
        return on_build(self, member, fields, arena, err);
    case MESSAGE_RECALL:
        return on_recall(self, member, fields[0].text, arena, err);
    case MESSAGE_REMEMBER:
        return on_remember(self, fields[0].text, fields[1].text, arena, err);
    case MESSAGE_OPENED:
        return self->stopping || on_opened(self, member, err);
    case MESSAGE_PREPARED:
        member->state = MEMBER_IDLE;
        if (!self->announced)
            report_progress(self, NULL);
        return store_facts(self, member, err);
    case MESSAGE_TRIAL:
        member->state = MEMBER_IDLE;
        return on_trial(self, member, &fields[0], arena, err);
    case MESSAGE_FAILED:
        return on_failed(self, member, why, arena, err);
    default:
        return on_closed(self, member, why, arena, err);
    }
}

/* Sends an idle member its next trial, or home when there can be no more for it. */
static bool direct(struct coordinator *self, struct member *member, struct error *err)
{
    struct trial_order order;
    bool found = false;
    if (self->request->measure && !rounds_next(&self->rounds, member, &order, &found, err))
        return false;
    if (!found && self->request->measure && !self->rounds.complete)
        return true;
    if (!found && self->errand_progress.done < self->errands.count) {
        if (self->errand_runner && self->errand_runner != member)
            return true;
        self->errand_runner = member;
        order = self->errands.orders[self->errand_progress.done];
        found = true;
    }
    member->dismissed = !found;
    member->state = found ? MEMBER_BUSY : MEMBER_LEAVING;
    struct message message = {found ? MESSAGE_ORDER : MESSAGE_DISMISS,
                              {{found ? (const char *)&order : NULL, sizeof order}}};
    message_send(member->socket, &message);
    return true;
}

static bool take_turn(struct coordinator *self, struct arena *arena, struct error *err)
{
    struct message message;
    struct member *member = crew_listen(&self->crew, arena, &message);
    if ((member && !hear(self, member, &message, arena, err)) || !interrupt_check(err))
        return false;
    for (size_t i = 0; !self->stopping && i < self->crew.count; i++)
        if (self->crew.members[i].state == MEMBER_IDLE && !direct(self, &self->crew.members[i], err))
            return false;
    return true;
}

static void coordinate(struct coordinator *self, struct builder *builder)
{
    struct station_request request = {
        .plan = self->request->plan,
        .purpose = arena_printf(self->arena, "run %s", matrix_of(self)->name),
        .builder = builder,
    };
    struct error err;
    if (!crew_start(&self->crew, &request, self->request->measure ? crew_size(matrix_of(self)) : 1, self->arena, &err))
        stop(self, &err);
    while (crew_count(&self->crew, MEMBER_GONE) < self->crew.count) {
        struct arena arena = {0};
        if (!take_turn(self, &arena, &err))
            stop(self, &err);
        arena_release(&arena);
    }
}

bool run_experiment(const struct run_request *request, struct arena *arena, struct run_outcome *outcome,
                    struct error *err)
{
    *outcome = (struct run_outcome){0};
    for (size_t label = 0; label < 2; label++)
        outcome->pilot[label] = ARENA_NEW(arena, double, PILOT_ROUNDS);
    struct coordinator self = {.request = request, .arena = arena, .outcome = outcome};
    self.errands = errands_plan(request, arena);
    struct builder *builder = builder_open();
    if (ledger_open(&self.ledger, request, builder, arena, &self.error))
        coordinate(&self, builder);
    else
        self.stopping = true;
    outcome->finished = self.rounds.complete;
    rounds_close(&self.rounds);
    ledger_close(&self.ledger);
    builder_close(builder);
    *err = self.error;
    return !self.stopping || secrets_mask_error(matrix_of(&self), err);
}
