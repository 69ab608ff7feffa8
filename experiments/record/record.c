#include "experiments/record/record.h"

#include "base/text.h"

const struct store_source *record_source_of_ref(const struct record *record, const char *ref)
{
    for (size_t i = 0; *ref && i < record->source_count; i++)
        if (text_equal(record->sources[i].ref, ref))
            return &record->sources[i];
    return NULL;
}

int64_t record_trial_number(const struct record *record, const struct record_trial *trial)
{
    return record->imported ? (int64_t)trial->repeat : trial->id;
}

size_t record_find_metric(const struct record *record, const char *name)
{
    for (size_t i = 0; i < record->metric_count; i++)
        if (text_equal(record->metrics[i], name))
            return i;
    return DATASET_NONE;
}

struct row_walk {
    size_t row, count;
    record_row_visitor *visit;
    void *context;
};

static bool visit_row(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct row_walk *walk = context;
    if (walk->row < walk->count)
        walk->visit(walk->context, walk->row, trial);
    walk->row++;
    return true;
}

bool record_each_row(const struct record *record, const struct dataset *data, struct record_query query,
                     record_row_visitor *visit, void *context, struct error *err)
{
    struct row_walk walk = {0, data->row_count, visit, context};
    return record->each_trial(record, &query, visit_row, &walk, err) &&
           (walk.row == walk.count || error_set(err, "%s gained trials while it was read; try again", data->title));
}
