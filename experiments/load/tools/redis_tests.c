#include "experiments/load/tools/redis_tests.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

const struct redis_test redis_tests[REDIS_TEST_COUNT] = {
    {"PING_INLINE", "ping_inline", .group = "ping"},
    {"PING_MBULK", "ping_mbulk", .group = "ping"},
    {"SET", .flag = "set"},
    {"GET", .flag = "get"},
    {"INCR", .flag = "incr"},
    {"LPUSH", .flag = "lpush"},
    {"RPUSH", .flag = "rpush"},
    {"LPOP", "lpop", .drains = "LPUSH", .size_command = "llen mylist"},
    {"RPOP", "rpop", .drains = "RPUSH", .size_command = "llen mylist"},
    {"SADD", .flag = "sadd"},
    {"HSET", .flag = "hset"},
    {"SPOP", "spop", .drains = "SADD", .size_command = "scard myset"},
    {"ZADD", .flag = "zadd"},
    {"ZPOPMIN", "zpopmin", .drains = "ZADD", .size_command = "zcard myzset"},
    {REDIS_FILLER, .flag = "lpush"},
    {"LRANGE_100", "lrange_100", .group = "lrange"},
    {"LRANGE_300", "lrange_300", .group = "lrange"},
    {"LRANGE_500", "lrange_500", .group = "lrange"},
    {"LRANGE_600", "lrange_600", .group = "lrange"},
    {"MSET", .flag = "mset"},
    {"XADD", "xadd", .optional = true},
};

static bool selects(const char *word, const struct redis_test *test)
{
    if (text_equal(test->name, REDIS_FILLER))
        return strncasecmp(word, "lrange", 6) == 0;
    return strcasecmp(word, test->flag) == 0 || (test->group && strcasecmp(word, test->group) == 0);
}

bool redis_test_selected(const struct node *tests, const struct redis_test *test)
{
    for (size_t i = 0; i < node_count(tests); i++)
        if (selects(tests->items[i]->text, test))
            return true;
    return node_count(tests) == 0 && !test->optional;
}

/* redis-benchmark itself passes over a name that it does not know. */
void redis_test_check(const struct node *word, struct problems *problems)
{
    char *typed = arena_text(problems->arena, word->text);
    for (char *c = typed; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    struct spelling spelling = {.typed = typed};
    for (size_t i = 0; i < REDIS_TEST_COUNT; i++) {
        if (text_equal(typed, redis_tests[i].flag) || text_equal(typed, redis_tests[i].group))
            return;
        spelling_offer(&spelling, redis_tests[i].flag);
    }
    problems_add(problems, word->place, "redis-benchmark has no test '%s'%s", word->text,
                 spelling.best ? spelling_hint(&spelling, problems->arena)
                               : "; for a command of your own, put its words in load.args");
}
