#include "remote/tunings/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

enum {
    MAX_RANGE_MEMBERS = 65536, /* lists of ranges hold CPUs or ports */
    TICK_MS = 10,              /* the longest that a jiffy can be */
};

/* long double holds every value of both signed and unsigned 64-bit knobs on the machines that matter. */
static bool parse_number(const char *word, long double *value)
{
    char *end;
    errno = 0;
    *value = *word == '-' ? (long double)strtoll(word, &end, 0) : (long double)strtoull(word, &end, 0);
    return end != word && !*end && errno == 0;
}

static bool parse_ranges(const char *text, bool *members)
{
    while (isdigit((unsigned char)*text)) {
        char *end;
        unsigned long first = strtoul(text, &end, 10), last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (last < first || last >= MAX_RANGE_MEMBERS)
            return false;
        memset(members + first, true, last - first + 1);
        text = end + (*end == ',');
    }
    return !*text;
}

static bool same_ranges(struct arena *arena, const char *a, const char *b)
{
    bool *in_a = ARENA_NEW(arena, bool, MAX_RANGE_MEMBERS), *in_b = ARENA_NEW(arena, bool, MAX_RANGE_MEMBERS);
    return parse_ranges(a, in_a) && parse_ranges(b, in_b) && memcmp(in_a, in_b, MAX_RANGE_MEMBERS) == 0;
}

static bool same_word(struct arena *arena, const char *wanted, const char *observed)
{
    long double a, b;
    if (text_equal(wanted, observed))
        return true;
    if (parse_number(wanted, &a) && parse_number(observed, &b))
        return a == b;
    if (text_equal(observed, "Y"))
        return text_equal(wanted, "1") || text_equal(wanted, "y") || text_equal(wanted, "on");
    if (text_equal(observed, "N"))
        return text_equal(wanted, "0") || text_equal(wanted, "n") || text_equal(wanted, "off");
    return same_ranges(arena, wanted, observed);
}

static bool near_word(struct arena *arena, const char *wanted, const char *observed)
{
    long double a, b;
    if (same_word(arena, wanted, observed))
        return true;
    if (!parse_number(wanted, &a) || !parse_number(observed, &b) || a <= 0 || b <= 0)
        return false;
    return (b < 2 * a && a < 2 * b) || (a < b && b <= TICK_MS);
}

static bool all_words(const char *wanted, const char *observed,
                      bool (*agree)(struct arena *, const char *, const char *))
{
    struct arena arena = {0};
    size_t count, observed_count;
    char **words = text_split(&arena, wanted, " \t\n", &count);
    char **observed_words = text_split(&arena, observed, " \t\n", &observed_count);
    long double number;
    bool same = count == observed_count ||
                (count > 0 && count < observed_count && parse_number(observed_words[count], &number));
    for (size_t i = 0; same && i < count; i++)
        same = agree(&arena, words[i], observed_words[i]);
    arena_release(&arena);
    return same;
}

bool values_match(const char *wanted, const char *observed)
{
    return all_words(wanted, observed, same_word);
}

bool values_near(const char *wanted, const char *observed)
{
    return all_words(wanted, observed, near_word);
}

bool values_present(const char *wanted, const char *observed)
{
    return text_equal(wanted, "absent") == text_equal(observed, "absent");
}

const char *values_rule_summary(struct arena *arena, size_t chains, size_t rules, const char *text)
{
    return arena_printf(arena, "%zu chain%s, %zu rule%s, checksum %08llx", chains, text_plural(chains), rules,
                        text_plural(rules), (unsigned long long)(hash_text(text) >> 32));
}
