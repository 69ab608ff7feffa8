#include "experiments/record/reader.h"

void origin_set_metric(struct origin *origin, const char *name)
{
    origin->metrics = ARENA_NEW(origin->arena, const char *, 1);
    origin->metrics[0] = name;
    origin->metric_count = 1;
}

struct dataset_note *origin_note(struct origin *origin, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct dataset_note *note = ARENA_PUSH(origin->arena, origin->record.notes, origin->record.note_count);
    *note = (struct dataset_note){.code = code, .text = arena_vprintf(origin->arena, format, arguments)};
    va_end(arguments);
    return note;
}
