/* What `runs` and `show` print: named tables, as text one under another, or as the members of one JSON object. */
#ifndef CMD_LISTING_H
#define CMD_LISTING_H

#include <jansson.h>

#include "experiments/report/table.h"
#include "store/store.h"

struct listing {
    struct arena *arena;
    json_t *json; /* NULL for text, which is printed as it comes */
    bool begun;
};

struct listing listing_begin(struct arena *arena, bool json);
/* A list of objects under KEY. As text, a table without rows is left out. */
void listing_table(struct listing *listing, const char *key, struct table *table);
/* TABLE has one row, whose fields become members of the object itself, or lines "Title: value". */
void listing_fields(struct listing *listing, const struct table *table);
/* Only for text: a heading, and bytes from a host with what would drive the terminal made harmless. */
void listing_log(struct listing *listing, const char *heading, const char *bytes, size_t length);
/* Prints the JSON if OK, and returns whether all went well. */
bool listing_end(struct listing *listing, bool ok, struct error *err);

/* A cell with a number that people will type, so its thousands are not parted. */
void listing_id(struct table *table, int64_t id);
/* A cell with a time in UTC, or a blank for 0. */
void listing_time(struct table *table, double since_1970_s);
/* The run's metric, or the first that its pattern covers. */
bool listing_main_metric(struct store *store, const struct store_run *run, struct arena *arena, const char **metric,
                         struct error *err);
/* The columns that describe a run, and one run's cells in them. */
void listing_run_columns(struct table *table);
bool listing_run_cells(struct table *table, struct store *store, const struct store_run *run, struct error *err);

#endif
