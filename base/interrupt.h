/* Ctrl-C, SIGTERM and SIGHUP as a request to stop, for commands that have hosts to restore first. */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include <stdbool.h>

#include "base/error.h"

/* From now on those signals make blocking calls return EINTR and set the request; a third one ends the process.
 * SIGPIPE is ignored. */
void interrupt_catch(void);
/* False, with ERROR_INTERRUPTED, if a stop was requested and interrupts are not held. Every wait calls it at least
 * ten times a second. */
bool interrupt_check(struct error *err);
/* Clean-up runs between interrupt_hold(true) and interrupt_hold(false), which nest. */
void interrupt_hold(bool hold);
/* Sleeps, unless or until interrupted. */
bool interrupt_sleep(double seconds, struct error *err);

#endif
