/* The one table model: the terminal and every export format render it.
 *
 *     struct table table = {.arena = arena};
 *     table_column(&table, TABLE_TEXT, "change", "Change");
 *     table_column(&table, TABLE_ESTIMATE, "gain_pct", "Gain");
 *     table_text(&table, "o3");
 *     table_percent(&table, (struct interval){25.1, 22.3, 28.0}, TIER_MEASURED);
 *     table_print(&table, stdout, (struct table_style){0});
 *
 * Columns come first. Cells fill rows from left to right, and their text is copied. Text is always plain text: each
 * format escapes it. */
#ifndef EXPERIMENTS_REPORT_TABLE_H
#define EXPERIMENTS_REPORT_TABLE_H

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "experiments/analysis/number.h"
#include "experiments/report/digits.h"

enum table_type {
    TABLE_TEXT,     /* aligned left */
    TABLE_PROSE,    /* text that a terminal may wrap to fit */
    TABLE_NUMBER,   /* aligned right */
    TABLE_ESTIMATE, /* "+25% (+22 to +28)" for people; the fields KEY, KEY_lo, KEY_hi and KEY_tier for programs */
};

/* Emphasis where a format has it. It must repeat what the text says, never add to it. */
enum table_tone {
    TABLE_PLAIN,
    TABLE_GOOD,
    TABLE_BAD,
    TABLE_FAINT,
};

struct table_column {
    enum table_type type;
    const char *key;   /* its name in csv and json; NULL if it is only for people */
    const char *title; /* its heading, with the unit; NULL if it is only for programs */
    const char *group; /* a heading shared with the neighbours that have the same one, or NULL */
    bool names_rows;   /* see table_end_names */
    bool has_messages; /* its text is perfexp's own sentences */
};

/* What a page knows of a row beyond its cells. */
struct table_link {
    const char *name;  /* if it is shorter than the row's naming cells; else NULL */
    const char *cells; /* those that it rests on, as selection_pattern gives them */
    int64_t trial;     /* or 0 */
};

struct table_cell {
    const char *text;       /* for people; for programs too in a column of text. NULL is a blank */
    const char *range;      /* of an estimate, for people, or NULL */
    struct interval number; /* for programs; NAN where there is none */
    enum tier tier;
    enum table_tone tone;
    const struct table_link *link; /* of its row, or NULL */
};

struct table {
    struct arena *arena;
    const char *title; /* optional */
    bool times;        /* people read a change above +200% as "89 times" */
    /* Set while a report writes it, whose tables have more markup than those for pasting. */
    const struct code_spans *in_report;
    /* For a table too large to hold: adds the cells while the table is being written, and each row is let go once
     * the next begins. It may be called twice, and must add the same cells each time. */
    bool (*stream)(struct table *table, void *context, struct error *err);
    void *context;

    struct table_column *columns;
    size_t column_count;
    struct table_cell *cells;
    size_t cell_count;
    const char **notes;
    size_t note_count;
    struct table_flow *flow; /* while it streams */
};

/* The result lasts until the next column is added. */
struct table_column *table_column(struct table *table, enum table_type type, const char *key, const char *title);
/* Says that the columns so far name a row, so that a narrow page keeps them in sight. By default the first does. */
void table_end_names(struct table *table);
/* For the row that was just completed. */
void table_link_row(struct table *table, struct table_link link);
/* A sentence under the table. The same one is not added twice. */
void table_note(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* Each adds one cell and returns it, for setting its tone, until the next is added. */
struct table_cell *table_blank(struct table *table);
struct table_cell *table_text(struct table *table, const char *text); /* NULL is a blank */
struct table_cell *table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2);
struct table_cell *table_count(struct table *table, int64_t count);
/* A value with no interval, as digits_plain shows it. NAN is a blank. */
struct table_cell *table_number(struct table *table, double value);
/* A value that people see as TEXT, such as "2.5 s". */
struct table_cell *table_shown(struct table *table, double value, const char *text);
/* For TABLE_ESTIMATE: a change in percent, a change in the metric's unit, and a value in that unit. One that is
 * predicted or assumed gets a mark and a footnote. */
struct table_cell *table_percent(struct table *table, struct interval percent, enum tier tier);
struct table_cell *table_change(struct table *table, struct interval change, enum tier tier);
struct table_cell *table_value(struct table *table, struct interval value, enum tier tier);

/* The mark that follows a number of this tier ("" if none), and the footnote that explains it (NULL if none). */
const char *table_tier_mark(enum tier tier);
const char *table_tier_note(enum tier tier);

/* For the text format only. */
struct table_style {
    bool colour;   /* terminal_styled() */
    size_t width;  /* terminal_width(), to which prose is wrapped; 0 for no limit */
    size_t indent; /* spaces before each line */
};

struct table_format;

/* Fails only if the table's `stream` does. Errors of OUT are left in OUT, for whoever closes it. */
bool table_write(struct table *table, const struct table_format *format, FILE *out, struct table_style style,
                 struct error *err);
/* These are for a table that does not stream: the first writes it as text, and the second adds it to OUT. */
void table_print(struct table *table, FILE *out, struct table_style style);
void table_render(struct table *table, const struct table_format *format, struct buffer *out);

#endif
