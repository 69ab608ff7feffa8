/* perfexp's own locks on a database, beside SQLite's. They are byte ranges of the file itself, so they need no second
 * file, and the kernel drops them when their holder dies. */
#ifndef STORE_LOCKS_H
#define STORE_LOCKS_H

#include <stdbool.h>
#include <stddef.h>

struct locks;

/* With WRITABLE it creates a missing file. NULL, with errno set, on failure. */
struct locks *locks_open(const char *path, bool writable);
/* Takes NULL too. Close the SQLite connection first. */
void locks_close(struct locks *locks);
/* The safe way to read the file's first bytes: closing a descriptor of one's own would drop SQLite's locks. */
bool locks_read_start(const struct locks *locks, void *bytes, size_t length);

/* False, with errno set, if it cannot be had: EAGAIN means that another holds it. */
bool locks_claim(struct locks *locks, const char *identity, size_t shard);
bool locks_is_claimed(const struct locks *locks, const char *identity, size_t shard);

/* While a reader has frozen the database, writers add to the write-ahead log but move nothing from it into the file.
 * False, with errno set, as for locks_claim. */
bool locks_freeze(struct locks *locks);
void locks_thaw(struct locks *locks);
bool locks_is_frozen(const struct locks *locks);

#endif
