#include "experiments/record/record.h"

#include "base/text.h"

const struct store_source *record_source_of_ref(const struct record *record, const char *ref)
{
    for (size_t i = 0; *ref && i < record->source_count; i++)
        if (text_equal(record->sources[i].ref, ref))
            return &record->sources[i];
    return NULL;
}
