/* Whatever works on hosts neither prints nor opens the store. It tells a listener, which is the run's coordinator,
 * `check` or `hold`. */
#ifndef EXPERIMENTS_ROLES_LISTENER_H
#define EXPERIMENTS_ROLES_LISTENER_H

#include "experiments/matrix/matrix.h"
#include "remote/host/facts.h"

struct build;

/* Before a name, the key by which `recall` gives a fact of the test bed that a resumed run had. */
#define LISTENER_FACT_KEY "fact "

/* Text lasts until the callback returns. Only `status` and `note` are required. */
struct listener {
    const struct matrix *matrix; /* whose secrets are masked in a status and a note */
    /* A slow step begins. */
    void (*status)(void *context, const char *text);
    /* A warning for the user and for the findings. It may come many times with the same words. */
    void (*note)(void *context, const char *text);
    /* HOST is "" for a fact of the test bed. */
    void (*fact)(void *context, const char *host, const char *name, const char *value);
    /* Once for each distinct build on each host. */
    void (*build)(void *context, const struct build *build);
    /* What is found once for a whole run, and outlives a resume. `recall` gives NULL for an unknown key. */
    const char *(*recall)(void *context, const char *key);
    void (*remember)(void *context, const char *key, const char *value);
    void *context;
};

void listener_status(const struct listener *listener, const char *format, ...) PRINTF_LIKE(2);
void listener_note(const struct listener *listener, const char *format, ...) PRINTF_LIKE(2);
void listener_facts(const struct listener *listener, const char *host, const struct facts *facts);
const char *listener_recall(const struct listener *listener, const char *key);
void listener_remember(const struct listener *listener, const char *key, const char *value);

#endif
