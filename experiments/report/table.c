#include "experiments/report/table.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/report/formats/format.h"

/* One pass of a table's rows through a format. */
struct table_flow {
    struct table_writer writer;
    const struct table_format *format;
    FILE *out;
    bool measuring;
    size_t *sources;          /* for each of the writer's columns, the table's */
    struct table_cell *shown; /* a row as the writer sees it */
    bool tiers_seen[TIER_UNKNOWN + 1];

    struct table_cell *row; /* the streamed row that is being filled */
    size_t filled, rows_streamed;
    struct arena row_arena;
};

const char *table_tier_mark(enum tier tier)
{
    return tier == TIER_PREDICTED ? "†" : tier == TIER_ASSUMED ? "‡" : "";
}

const char *table_tier_note(enum tier tier)
{
    static const char *const notes[TIER_UNKNOWN + 1] = {
        [TIER_PREDICTED] =
            "† Predicted in part, for cells that were not run; its interval includes what the model does not know.",
        [TIER_ASSUMED] = "‡ Assumes that the changes do not interact; it was not measured.",
    };
    return notes[tier];
}

struct table_column *table_column(struct table *table, enum table_type type, const char *key, const char *title)
{
    assert(table->cell_count == 0);
    struct table_column *column = ARENA_PUSH(table->arena, table->columns, table->column_count);
    *column = (struct table_column){
        .type = type,
        .key = key ? arena_text(table->arena, key) : NULL,
        .title = title ? arena_text(table->arena, title) : NULL,
    };
    return column;
}

void table_end_names(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].names_rows = true;
}

void table_link_row(struct table *table, struct table_link link)
{
    assert(!table->flow && table->cell_count && table->cell_count % table->column_count == 0);
    const struct table_link *kept = arena_copy(table->arena, &link, sizeof link);
    for (size_t i = table->cell_count - table->column_count; i < table->cell_count; i++)
        table->cells[i].link = kept;
}

void table_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(table->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < table->note_count; i++)
        if (text_equal(table->notes[i], note))
            return;
    *ARENA_PUSH(table->arena, table->notes, table->note_count) = note;
}

static void flush(struct table_flow *flow)
{
    fwrite(buffer_text(&flow->writer.out), 1, flow->writer.out.length, flow->out);
    buffer_truncate(&flow->writer.out, 0);
}

static void pass_row(struct table_flow *flow, const struct table_cell *row)
{
    for (size_t i = 0; i < flow->writer.column_count; i++) {
        flow->shown[i] = row[flow->sources[i]];
        flow->tiers_seen[flow->shown[i].tier] = true;
    }
    if (flow->measuring) {
        flow->format->measure(&flow->writer, flow->shown);
        return;
    }
    flow->format->row(&flow->writer, flow->shown);
    flow->writer.rows_written++;
    flush(flow);
}

static void pass_streamed_row(struct table_flow *flow)
{
    pass_row(flow, flow->row);
    flow->filled = 0;
}

struct table_cell *table_blank(struct table *table)
{
    struct table_flow *flow = table->flow;
    if (flow && flow->filled == table->column_count) {
        pass_streamed_row(flow);
        /* Releasing after every row would spend more time on fresh blocks than on writing. */
        if (++flow->rows_streamed % 64 == 0)
            arena_release(&flow->row_arena);
    }
    struct table_cell *cell =
        flow ? &flow->row[flow->filled++] : ARENA_PUSH(table->arena, table->cells, table->cell_count);
    *cell = (struct table_cell){.number = {NAN, NAN, NAN}};
    return cell;
}

static struct arena *cell_arena(struct table *table)
{
    return table->flow ? &table->flow->row_arena : table->arena;
}

struct table_cell *table_text(struct table *table, const char *text)
{
    struct table_cell *cell = table_blank(table);
    cell->text = text ? arena_text(cell_arena(table), text) : NULL;
    return cell;
}

struct table_cell *table_printf(struct table *table, const char *format, ...)
{
    struct table_cell *cell = table_blank(table);
    va_list arguments;
    va_start(arguments, format);
    cell->text = arena_vprintf(cell_arena(table), format, arguments);
    va_end(arguments);
    return cell;
}

struct table_cell *table_shown(struct table *table, double value, const char *text)
{
    struct table_cell *cell = table_text(table, text);
    cell->number.value = value;
    return cell;
}

/* Rounding a million rows for readers who will not see it is worth skipping. */
static bool only_for_programs(const struct table *table)
{
    return table->flow && table->flow->format->for_programs;
}

struct table_cell *table_count(struct table *table, int64_t count)
{
    return table_shown(table, (double)count, only_for_programs(table) ? NULL : units_grouped(count).text);
}

struct table_cell *table_number(struct table *table, double value)
{
    return table_shown(table, value, !isfinite(value) || only_for_programs(table) ? NULL : digits_plain(value).value);
}

static struct table_cell *add_estimate(struct table *table, struct interval number, struct digits digits,
                                       enum tier tier)
{
    if (!isfinite(number.value))
        tier = TIER_UNKNOWN;
    struct table_cell *cell = table_printf(table, "%s%s", digits.value, table_tier_mark(tier));
    cell->range = *digits.range ? arena_printf(cell_arena(table), "(%s)", digits.range) : NULL;
    cell->number = number;
    cell->tier = tier;
    return cell;
}

struct table_cell *table_percent(struct table *table, struct interval percent, enum tier tier)
{
    return add_estimate(table, percent, (table->times ? digits_percent_or_times : digits_percent)(percent), tier);
}

struct table_cell *table_change(struct table *table, struct interval change, enum tier tier)
{
    return add_estimate(table, change, digits_change(change), tier);
}

struct table_cell *table_value(struct table *table, struct interval value, enum tier tier)
{
    return add_estimate(table, value, digits_value(value), tier);
}

static void choose_columns(struct table_flow *flow, const struct table *table)
{
    struct table_writer *writer = &flow->writer;
    struct table_column *columns = ARENA_NEW(&writer->arena, struct table_column, table->column_count);
    flow->sources = ARENA_NEW(&writer->arena, size_t, table->column_count);
    flow->shown = ARENA_NEW(&writer->arena, struct table_cell, table->column_count);
    flow->row = ARENA_NEW(&writer->arena, struct table_cell, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!(flow->format->for_programs ? table->columns[i].key : table->columns[i].title))
            continue;
        flow->sources[writer->column_count] = i;
        columns[writer->column_count++] = table->columns[i];
    }
    writer->columns = columns;
}

static bool pass_rows(struct table_flow *flow, struct table *table, struct error *err)
{
    for (size_t first = 0; first < table->cell_count; first += table->column_count)
        pass_row(flow, table->cells + first);
    if (!table->stream)
        return true;
    table->flow = flow;
    bool ok = table->stream(table, table->context, err);
    table->flow = NULL;
    assert(!ok || flow->filled % table->column_count == 0);
    if (ok && flow->filled)
        pass_streamed_row(flow);
    return ok;
}

static void gather_notes(struct table_flow *flow, const struct table *table)
{
    struct table_writer *writer = &flow->writer;
    for (size_t i = 0; i < table->note_count; i++)
        *ARENA_PUSH(&writer->arena, writer->notes, writer->note_count) = table->notes[i];
    for (enum tier tier = TIER_MEASURED; tier <= TIER_UNKNOWN; tier++)
        if (flow->tiers_seen[tier] && table_tier_note(tier))
            *ARENA_PUSH(&writer->arena, writer->notes, writer->note_count) = table_tier_note(tier);
}

bool table_write(struct table *table, const struct table_format *format, FILE *out, struct table_style style,
                 struct error *err)
{
    assert(table->column_count && table->cell_count % table->column_count == 0);
    struct table_flow flow = {
        .writer = {.table = table, .style = style},
        .format = format,
        .out = out,
        .measuring = format->measure != NULL,
    };
    choose_columns(&flow, table);
    bool ok = !flow.measuring || pass_rows(&flow, table, err);
    flow.measuring = false;
    if (ok) {
        format->begin(&flow.writer);
        ok = pass_rows(&flow, table, err);
    }
    if (ok) {
        gather_notes(&flow, table);
        if (format->end)
            format->end(&flow.writer);
        flush(&flow);
    }
    arena_release(&flow.row_arena);
    arena_release(&flow.writer.arena);
    buffer_release(&flow.writer.out);
    return ok;
}

void table_print(struct table *table, FILE *out, struct table_style style)
{
    assert(!table->stream);
    table_write(table, &table_format_text, out, style, NULL);
}

void table_render(struct table *table, const struct table_format *format, struct buffer *out)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    assert(!table->stream);
    if (!stream || !table_write(table, format, stream, (struct table_style){0}, NULL) || ferror(stream) ||
        fclose(stream))
        memory_exhausted();
    buffer_add(out, text, length);
    free(text);
}
