/* {"title": ..., "rows": [{KEY: VALUE, ...}, ...], "notes": [...]}, written a row at a time. */
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

/* Each field's key is escaped once, and kept as the state. */
static void begin(struct table_writer *writer)
{
    const char **keys = NULL;
    size_t count = 0;
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct table_column *column = &writer->columns[i];
        for (size_t part = 0; part < format_field_count(column); part++) {
            const char *suffix = format_field(column, &(struct table_cell){0}, part).suffix;
            struct buffer key = {0};
            buffer_add_text(&key, count ? ", " : "");
            escape_json(&key, arena_printf(&writer->arena, "%s%s", column->key, suffix));
            buffer_add_text(&key, ": ");
            *ARENA_PUSH(&writer->arena, keys, count) = buffer_finish(&key, &writer->arena);
        }
    }
    writer->state = keys;
    buffer_add_text(&writer->out, "{\n  \"title\": ");
    escape_json(&writer->out, writer->table->title);
    buffer_add_text(&writer->out, ",\n  \"rows\": [");
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    const char **key = writer->state;
    buffer_add_text(&writer->out, writer->rows_written ? ",\n    {" : "\n    {");
    for (size_t i = 0; i < writer->column_count; i++) {
        for (size_t part = 0; part < format_field_count(&writer->columns[i]); part++) {
            struct format_field field = format_field(&writer->columns[i], &cells[i], part);
            buffer_add_text(&writer->out, *key++);
            if (field.is_text)
                escape_json(&writer->out, field.text);
            else
                escape_json_number(&writer->out, field.number);
        }
    }
    buffer_add_char(&writer->out, '}');
}

static void end(struct table_writer *writer)
{
    buffer_add_text(&writer->out, "\n  ],\n  \"notes\": [");
    for (size_t i = 0; i < writer->note_count; i++) {
        buffer_add_text(&writer->out, i ? ", " : "");
        escape_json(&writer->out, writer->notes[i]);
    }
    buffer_add_text(&writer->out, "]\n}\n");
}

const struct table_format table_format_json = {
    .name = "json", .extension = ".json", .for_programs = true, .begin = begin, .row = row, .end = end};
