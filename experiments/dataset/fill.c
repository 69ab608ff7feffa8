/* From an origin's record to the analysis's data set. */
#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/csv/words.h"
#include "experiments/dataset/origin.h"
#include "experiments/record/reader.h"

enum {
    LISTED_METRICS = 12,
};

struct filling {
    struct dataset *data;
    size_t *positions; /* of each of its metrics in the record; DATASET_NONE for one that no trial reported */
    double *values;
    bool *is_main;   /* for each of its metrics: whether the run's own `metric` chooses it */
    size_t *limited; /* the position of each limit's metric, likewise */
    const struct record *record;
    bool every_metric;
    const struct bottleneck_rules *bottlenecks; /* or NULL */
    bool main_needs_log;                        /* it is a run on the log scale */
    size_t cpu_use[2]; /* the positions of the client's and the server's, in a file that has no flags */
};

/* The data set has no negated terms, so an exclusion becomes one for each choice of levels that meets its terms.
 * CHOSEN holds the first DONE of them. */
static void add_exclusion(struct dataset *data, const struct store_exclusion *stored, struct dataset_term *chosen,
                          size_t done)
{
    if (done == stored->count) {
        struct dataset_exclusion exclusion = {arena_copy(data->arena, chosen, done * sizeof *chosen), done};
        *ARENA_PUSH(data->arena, data->exclusions, data->exclusion_count) = exclusion;
        return;
    }
    const struct factor_term *term = &stored->terms[done];
    for (size_t level = 0; level < data->factors[term->factor].level_count; level++) {
        chosen[done] = (struct dataset_term){term->factor, level};
        if ((level == term->level) != term->negated)
            add_exclusion(data, stored, chosen, done + 1);
    }
}

static void apply_run(const struct store_run *run, struct dataset *data)
{
    /* An imported run is still a file's rows: there is no matrix whose rounds or design could be changed. */
    data->stored = !run->imported;
    data->settings.linear = text_equal(run->scale, "linear");
    data->settings.chosen = text_equal(run->design, "search") || text_equal(run->design, "adaptive");
    data->settings.sequential = run->auto_rounds && !data->settings.chosen;
    data->settings.extensions = data->settings.chosen ? 0 : run->extensions;
    data->settings.layouts = run->layouts;
    if (run->alpha > 0) {
        data->settings.margin = run->margin;
        data->settings.alpha = run->alpha;
    }
    for (const struct store_exclusion *stored = run->exclusions; stored < run->exclusions + run->exclusion_count;
         stored++)
        add_exclusion(data, stored, ARENA_NEW(data->arena, struct dataset_term, stored->count), 0);
}

static struct metric_kind kind_of(const struct record *record, const char *name, size_t position)
{
    return position == DATASET_NONE ? metric_kind_of(name) : record->metric_kinds[position];
}

static bool is_main(const struct origin *origin, const char *name, size_t position)
{
    const struct record *record = &origin->record;
    const char *pattern = origin->run ? origin->run->metric : NULL;
    bool chosen = pattern && dataset_matches(pattern, name);
    for (size_t i = 0; chosen && i < record->metric_count && record->secondary && record->secondary[position]; i++)
        chosen = record->secondary[i] || !dataset_matches(pattern, record->metrics[i]);
    return chosen;
}

static void add_metric(const struct origin *origin, struct filling *filling, const char *name, size_t position)
{
    const struct store_run *run = origin->run;
    struct dataset *data = filling->data;
    filling->is_main[data->metric_count] = is_main(origin, name, position);
    bool stated = filling->is_main[data->metric_count] && run->better;
    struct dataset_metric metric = dataset_metric_of(name, kind_of(&origin->record, name, position));
    metric.unit =
        origin->record.metric_units && position != DATASET_NONE ? origin->record.metric_units[position] : NULL;
    if (stated)
        dataset_set_better(&metric, text_equal(run->better, "lower"));
    filling->positions[data->metric_count] = position;
    *ARENA_PUSH(data->arena, data->metrics, data->metric_count) = metric;
}

static bool refuse_metric(const struct origin *origin, const char *metric, struct error *err)
{
    const struct record *record = &origin->record;
    struct spelling spelling = {.typed = metric};
    for (size_t i = 0; i < record->metric_count; i++)
        spelling_offer(&spelling, record->metrics[i]);
    bool many = record->metric_count > LISTED_METRICS;
    return error_input(err, "%s has no metric '%s'; it has %s%s%s", record->source, metric,
                       text_join(origin->arena, record->metrics, many ? LISTED_METRICS : record->metric_count, ", "),
                       many ? " and more" : "", spelling_hint(&spelling, origin->arena));
}

static bool add_metrics(const struct origin *origin, const char *metric, struct filling *filling, struct error *err)
{
    const struct record *record = &origin->record;
    struct dataset *data = filling->data;
    for (size_t i = 0; i < record->metric_count && !data->metric_count; i++)
        if (text_equal(record->metrics[i], metric))
            add_metric(origin, filling, metric, i);
    if (data->metric_count)
        return true;

    /* Names from a CSV file match in any letter case. */
    bool any_case = !origin->run || origin->run->imported;
    struct buffer pattern = {0}, name = {0};
    for (int secondary = 0; secondary < 2 && (!data->metric_count || filling->every_metric); secondary++)
        for (size_t i = 0; i < record->metric_count; i++)
            if ((record->secondary && record->secondary[i]) == secondary &&
                (any_case ? dataset_matches(field_fold(metric, &pattern), field_fold(record->metrics[i], &name))
                          : dataset_matches(metric, record->metrics[i])))
                add_metric(origin, filling, record->metrics[i], i);
    buffer_release(&pattern);
    buffer_release(&name);
    if (data->metric_count && dataset_is_pattern(metric))
        data->pattern = metric;
    /* A run in which nothing worked has no metrics, and its findings are its failures. */
    if (!record->metric_count)
        add_metric(origin, filling, metric, DATASET_NONE);
    return data->metric_count || refuse_metric(origin, metric, err);
}

static enum trial_kind kind_named(const char *flag)
{
    return text_equal(flag, DATASET_REUSED)       ? TRIAL_REUSED
           : text_equal(flag, DATASET_CONFIRMING) ? TRIAL_CONFIRMING
                                                  : TRIAL_ORDINARY;
}

static enum trial_kind trial_kind_of(const struct record_trial *trial)
{
    enum trial_kind kind = TRIAL_ORDINARY;
    for (size_t i = 0; i < trial->flag_count && kind == TRIAL_ORDINARY; i++)
        kind = kind_named(trial->flags[i]);
    return kind;
}

static uint32_t flags_of(const struct filling *filling, const struct record_trial *trial)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < trial->flag_count; i++)
        flags |= kind_named(trial->flags[i]) == TRIAL_ORDINARY ? dataset_flag(filling->data, trial->flags[i]) : 0;
    if (filling->cpu_use[0] != DATASET_NONE && filling->cpu_use[1] != DATASET_NONE &&
        trial->values[filling->cpu_use[0]] >= 90 && trial->values[filling->cpu_use[1]] < 90)
        flags |= dataset_flag(filling->data, "client-bound");
    return flags;
}

/* The runner fails a trial whose main metric has no logarithm, but a run of an earlier release may hold one. */
static double value_of(const struct filling *filling, const struct record_trial *trial, size_t metric)
{
    double value = filling->positions[metric] == DATASET_NONE ? NAN : trial->values[filling->positions[metric]];
    bool impossible = value <= 0 && filling->main_needs_log && filling->is_main[metric];
    return impossible ? NAN : value;
}

static const double *limited_values(const struct filling *filling, const struct record_trial *trial)
{
    const struct dataset *data = filling->data;
    double *values = data->limit_count ? ARENA_NEW(data->arena, double, data->limit_count) : NULL;
    for (size_t i = 0; i < data->limit_count; i++)
        values[i] = filling->limited[i] == DATASET_NONE ? NAN : trial->values[filling->limited[i]];
    return values;
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct filling *filling = context;
    struct dataset *data = filling->data;
    size_t cell = dataset_add_cell(data, trial->levels);
    for (size_t i = 0; i < data->metric_count; i++)
        filling->values[i] = value_of(filling, trial, i);
    struct dataset_row row = {
        .cell = (uint32_t)cell,
        .round = (uint32_t)trial->round,
        .trial = record_trial_number(filling->record, trial),
        .boot = (uint32_t)trial->boot,
        .flags = flags_of(filling, trial),
        .limited = limited_values(filling, trial),
        .bottleneck = filling->bottlenecks ? bottleneck_find(filling->bottlenecks, trial->values, NULL).name : NULL,
        .kind = trial_kind_of(trial),
    };
    dataset_add_row(data, row, filling->values);
    data->settings.chosen |= row.kind == TRIAL_CONFIRMING; /* in a file too */
    if (trial->cause && !text_equal(trial->cause, data->cells[cell].cause))
        data->cells[cell].cause = arena_text(data->arena, trial->cause);
    return true;
}

static bool add_limit(const struct origin *origin, struct filling *filling, char *text, struct dataset_limit *limit,
                      struct error *err)
{
    const struct record *record = &origin->record;
    char *equals = strrchr(text, '=');
    double bound;
    if (!equals || equals == text || !units_parse_number(text_trim(equals + 1), &bound))
        return error_input(err, "the limit '%s' must have the form p99_us=2000, 'p99_us<=2000' or 'rps>=500'", text);
    int side = strchr("<>", equals[-1]) ? *--equals : '=';
    *equals = '\0';
    const char *name = text_trim(text);
    size_t position = filling->limited[filling->data->limit_count++] = record_find_metric(record, name);
    bool lower = metric_kind_lower_is_better(kind_of(record, name, position));
    bool is_max = side == '<' || (side == '=' && lower);
    *limit = (struct dataset_limit){name, is_max ? -INFINITY : bound, is_max ? bound : INFINITY};
    if (position != DATASET_NONE || !record->metric_count)
        return true;
    if (origin->limits_asked)
        return refuse_metric(origin, name, err);
    dataset_note(filling->data, "limits", "No trial has the metric %s, so its limit cannot be checked.", name)
        ->serious = true;
    return true;
}

static bool add_limits(const struct origin *origin, struct filling *filling, struct error *err)
{
    size_t count;
    char **texts = text_split(origin->arena, origin->limits ? origin->limits : "", ",", &count);
    struct dataset_limit *limits = ARENA_NEW(origin->arena, struct dataset_limit, count);
    filling->data->limits = limits;
    filling->limited = ARENA_NEW(origin->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        if (!add_limit(origin, filling, texts[i], &limits[i], err))
            return false;
    return true;
}

static bool fill(const struct origin *origin, const char *metric, bool every_metric, struct dataset **data,
                 struct error *err)
{
    const struct record *record = &origin->record;
    struct filling filling = {
        .data = *data = dataset_new(origin->arena, origin->title),
        .positions = ARENA_NEW(origin->arena, size_t, record->metric_count + 1),
        .is_main = ARENA_NEW(origin->arena, bool, record->metric_count + 1),
        .values = ARENA_NEW(origin->arena, double, record->metric_count + 1),
        .record = record,
        .every_metric = every_metric,
        .bottlenecks = bottleneck_rules(origin->arena, record->metrics, record->metric_count),
    };
    bool is_file = !origin->run || origin->run->imported, unflagged = is_file && !origin->has_flags;
    filling.cpu_use[0] = unflagged ? record_find_metric(record, "client_cpu_pct") : DATASET_NONE;
    filling.cpu_use[1] = record_find_metric(record, "server_cpu_pct");
    filling.main_needs_log = !is_file && !text_equal(origin->run->scale, "linear") && !origin->linear;
    (*data)->constraints_unstated = is_file;
    for (size_t i = 0; i < record->factor_count; i++) {
        struct factor factor = record->factors[i];
        factor.commits |= is_file && field_among(factor.name, CHOICES("commit", "revision", "rev", "sha"));
        *ARENA_PUSH(origin->arena, (*data)->factors, (*data)->factor_count) = factor;
    }
    if (origin->run)
        apply_run(origin->run, *data);
    for (size_t i = 0; i < record->note_count; i++)
        *ARENA_PUSH(origin->arena, (*data)->notes, (*data)->note_count) = record->notes[i];
    return add_metrics(origin, metric ? metric : origin->metrics[0], &filling, err) &&
           add_limits(origin, &filling, err) &&
           record->each_trial(record, &(struct record_query){.boots = true}, add_trial, &filling, err);
}

bool origin_dataset(const struct origin *origin, const char *metric, struct dataset **data, struct error *err)
{
    return fill(origin, metric, false, data, err);
}

bool origin_dataset_of_all(const struct origin *origin, struct dataset **data, struct error *err)
{
    return fill(origin, "*", true, data, err);
}
