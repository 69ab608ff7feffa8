#include "experiments/report/sinks/push.h"

#include <assert.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/report/sinks/post.h"

enum {
    BATCH_BYTES = 512 * 1024, /* a few thousand lines, as InfluxDB advises, and under a proxy's usual limit */
};

static const struct sink *const sinks[] = {&influx_sink, &warp10_sink};
const char *const push_sinks[] = {"influx", "warp10", NULL};
static_assert(COUNT_OF(push_sinks) == COUNT_OF(sinks) + 1, "each sink has a name");
const char *const push_time_units[] = {"ms", "us", "ns", NULL};

struct push {
    const struct record *record;
    const struct push_request *request;
    const struct sink *sink;
    const char *time_unit;
    struct post post;
    struct arena arena;
    const char **factor_labels;
    struct sink_label *labels; /* the run's, then room for a trial's */
    size_t run_label_count;
    struct buffer source_texts[3]; /* of the trial in hand: its commits, their subjects, and its images */

    struct buffer lines;
    struct push_result pending, *written;
    bool encoded;
};

static bool is_taken(const struct push *push, const char *name, size_t factor)
{
    static const char *const ours[] = {"experiment", "run",           "label",          "round",
                                       "time",       "source_commit", "source_subject", "source_image"};
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (text_equal(name, ours[i]))
            return true;
    for (size_t i = 0; i < push->record->factor_count; i++)
        if (i != factor && text_equal(name, push->record->factors[i].name))
            return true;
    /* The servers keep such names for themselves. */
    return *name == '_' || *name == '.';
}

/* To both servers, a label that is missing and one that is empty are the same. */
static void add_label(struct push *push, size_t *count, const char *name, const char *value)
{
    if (value && *value)
        push->labels[(*count)++] = (struct sink_label){name, value};
}

static void name_labels(struct push *push)
{
    const struct record *record = push->record;
    push->factor_labels = ARENA_NEW(&push->arena, const char *, record->factor_count);
    for (size_t i = 0; i < record->factor_count; i++) {
        const char *name = record->factors[i].name;
        while (is_taken(push, name, i))
            name = arena_printf(&push->arena, "factor_%s", name);
        push->factor_labels[i] = name;
    }
    const struct sink_label own[] = {
        {"experiment", record->name},
        {"run", record->run ? arena_printf(&push->arena, "%lld", (long long)record->run) : NULL},
        {"label", record->label},
    };
    push->labels = ARENA_NEW(&push->arena, struct sink_label, COUNT_OF(own) + 4 + record->factor_count);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        add_label(push, &push->run_label_count, own[i].name, own[i].value);
}

/* A file's rows have no time. They get the file's, and a millisecond each, so that repeats do not overwrite each other.
 */
static int64_t time_of(const struct push *push, const struct record_trial *trial)
{
    int64_t us = trial->started_s > 0 ? llround(trial->started_s * 1e6)
                                      : llround(push->record->started_s) * 1000000 + trial->id * 1000;
    if (text_equal(push->time_unit, "ms"))
        return us / 1000;
    return text_equal(push->time_unit, "ns") ? us * 1000 : us;
}

static bool say_what_is_stored(const struct push *push, struct error *err)
{
    size_t all = push->record->trial_count - push->record->failed_count;
    error_suffix(err, "%s of %s trials had been stored", units_grouped((int64_t)push->written->trials).text,
                 units_grouped((int64_t)all).text);
    if (push->post.sent)
        error_suffix(err, "some of the next %s may be too", units_grouped((int64_t)push->pending.trials).text);
    return error_cure(err, "pushing again is harmless");
}

static bool flush(struct push *push, struct error *err)
{
    if (!push->lines.length)
        return true;
    if (push->request->dry_run)
        fputs(push->lines.data, push->request->dry_run);
    else if (!post_send(&push->post, &push->lines, err))
        return say_what_is_stored(push, err);
    push->written->trials += push->pending.trials;
    push->written->values += push->pending.values;
    push->pending = (struct push_result){0};
    buffer_truncate(&push->lines, 0);
    return true;
}

/* A source that is named by a factor's level belongs only to the trials at that level. */
static bool is_source_of(const struct record *record, const struct store_source *source,
                         const struct record_trial *trial)
{
    const char *name = *source->ref ? source->ref : source->name;
    bool is_level = false;
    for (size_t f = 0; f < record->factor_count; f++) {
        size_t level = dataset_find_level(&record->factors[f], name);
        if (level == trial->levels[f])
            return true;
        is_level |= level != DATASET_NONE;
    }
    return !is_level;
}

static void add_source_labels(struct push *push, const struct record_trial *trial, size_t *count)
{
    struct buffer *texts = push->source_texts;
    for (size_t i = 0; i < COUNT_OF(push->source_texts); i++)
        buffer_truncate(&texts[i], 0);
    for (size_t i = 0; i < push->record->source_count; i++) {
        const struct store_source *source = &push->record->sources[i];
        if (!is_source_of(push->record, source, trial))
            continue;
        struct buffer *id = text_equal(source->kind, "git") ? &texts[0] : &texts[2];
        buffer_printf(id, "%s%s", id->length ? " " : "", source->id);
        buffer_printf(&texts[1], "%s%s", texts[1].length && *source->subject ? "; " : "", source->subject);
    }
    add_label(push, count, "source_commit", buffer_text(&texts[0]));
    add_label(push, count, "source_subject", buffer_text(&texts[1]));
    add_label(push, count, "source_image", buffer_text(&texts[2]));
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    struct push *push = context;
    if (!trial->metric_count)
        return true;
    size_t count = push->run_label_count;
    struct units_text round;
    snprintf(round.text, sizeof round.text, "%zu", trial->round);
    add_label(push, &count, "round", trial->round ? round.text : NULL);
    for (size_t i = 0; i < push->record->factor_count; i++)
        add_label(push, &count, push->factor_labels[i], push->record->factors[i].levels[trial->levels[i]]);
    add_source_labels(push, trial, &count);
    struct sink_point point = {push->labels, count, trial->metrics, trial->metric_count, time_of(push, trial)};
    push->encoded |= push->sink->add_lines(&push->lines, &point);
    push->pending.trials++;
    push->pending.values += trial->metric_count;
    return push->lines.length < BATCH_BYTES || flush(push, err);
}

static bool prepare(struct push *push, struct error *err)
{
    const struct push_request *request = push->request;
    for (size_t i = 0; i < COUNT_OF(sinks); i++)
        if (text_equal(sinks[i]->name, request->sink))
            push->sink = sinks[i];
    assert(push->sink);
    push->time_unit = request->time_unit ? request->time_unit : push->sink->time_unit;
    if (!push->sink->other_units && !text_equal(push->time_unit, push->sink->time_unit))
        return error_input(err, "%s always takes times in %s; leave out --time-unit", push->sink->name,
                           push->sink->time_unit);
    name_labels(push);
    if (!request->dry_run && !post_open(&push->post, push->sink, request, err))
        return false;
    if (push->post.token_exposed)
        request->warn("the token travels unencrypted; use an https:// address");
    return true;
}

bool push_record(const struct record *record, const struct push_request *request, struct push_result *result,
                 struct error *err)
{
    *result = (struct push_result){0};
    struct push push = {.record = record, .request = request, .written = result};
    bool ok = prepare(&push, err) && record->each_trial(record, &(struct record_query){0}, add_trial, &push, err) &&
              flush(&push, err);
    if (push.encoded)
        request->warn("the line protocol cannot carry line ends and some backslashes, so they were written as %0A, "
                      "%0D and %5C");
    post_close(&push.post);
    buffer_release(&push.lines);
    for (size_t i = 0; i < COUNT_OF(push.source_texts); i++)
        buffer_release(&push.source_texts[i]);
    arena_release(&push.arena);
    return ok;
}
