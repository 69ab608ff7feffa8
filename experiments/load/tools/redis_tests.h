/* The tests of redis-benchmark, in the order in which it runs them. */
#ifndef EXPERIMENTS_LOAD_TOOLS_REDIS_TESTS_H
#define EXPERIMENTS_LOAD_TOOLS_REDIS_TESTS_H

#include "base/problems.h"

/* The LPUSH that fills the list for the LRANGE tests: the second of the two rows that begin "LPUSH". */
#define REDIS_FILLER "LPUSH_LRANGE"

struct redis_test {
    const char *name;         /* as metrics have it */
    const char *flag;         /* the word for -t that runs it */
    const char *group;        /* a word for -t that runs it among others, or NULL */
    const char *drains;       /* the test whose elements it removes, or NULL */
    const char *size_command; /* with `drains`: what tells Redis to count those elements */
    bool optional;            /* not among the twenty, as only later releases have it */
};

enum {
    REDIS_TEST_COUNT = 21
};
extern const struct redis_test redis_tests[REDIS_TEST_COUNT];

/* Whether `load.tests`, which may be NULL, has redis-benchmark print a row for TEST. */
bool redis_test_selected(const struct node *tests, const struct redis_test *test);
/* The schema's check of one word of `load.tests`. */
void redis_test_check(const struct node *word, struct problems *problems);

#endif
