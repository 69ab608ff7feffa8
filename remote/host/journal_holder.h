/* The record on a host of who holds it: lines of a name, a space and a value. */
#ifndef REMOTE_HOST_JOURNAL_HOLDER_H
#define REMOTE_HOST_JOURNAL_HOLDER_H

#include "base/arena.h"

/* This process's record, with the lines token, controller and about. */
const char *holder_record(struct arena *arena, const char *token, const char *purpose);
/* The value of the line NAME in RECORD, or "". */
const char *holder_field(struct arena *arena, const char *record, const char *name);
/* Whether the holder was a process on this machine that is gone. A host cannot tell that from a silent connection. */
bool holder_is_dead(struct arena *arena, const char *record);
/* TEXT with its line breaks made spaces. */
const char *holder_one_line(struct arena *arena, const char *text);

#endif
