/* The versions of the file's format, and the way from each to the next. */
#ifndef STORE_FORMAT_H
#define STORE_FORMAT_H

#include "base/embedded.h"
#include "store/store.h"

/* steps[N] names the file of SQL that turns format N into N + 1. Format 0 is an empty database. */
struct store_formats {
    const struct embedded_file *files;
    const char *const *steps;
    int latest;
};
extern const struct store_formats store_formats;

/* store_open, for a test that brings formats of its own. */
bool store_open_with(const char *path, enum store_mode mode, const struct store_formats *formats, struct store **store,
                     struct error *err);

/* Refuses a foreign or a newer file. */
bool format_identify(struct store *store, const struct store_formats *formats, int *version, struct error *err);
/* Brings the database to the latest format, in one transaction. */
bool format_migrate(struct store *store, const struct store_formats *formats, struct error *err);

#endif
