#include "experiments/analysis/metric_kind.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/choices.h"

struct time_unit {
    const char *const *words;
    double seconds;
};

static const struct time_unit time_units[] = {
    {CHOICES("ns", "nsec", "nanos", "nanoseconds"), 1e-9},
    {CHOICES("us", "usec", "usecs", "micros", "microseconds"), 1e-6},
    {CHOICES("ms", "msec", "msecs", "millis", "milliseconds"), 1e-3},
    {CHOICES("s", "sec", "secs", "second", "seconds"), 1},
    {CHOICES("minute", "minutes"), 60},
    {CHOICES("hour", "hours"), 3600},
};

static const char *const *const faults =
    CHOICES("error", "errors", "failure", "failures", "failed", "timeouts", "drops", "dropped", "retransmits",
            "retries", "resent", "reconnects", "miss", "misses", "loss", "lost", "stalls", "faults", "allocs",
            "allocations", "alloc", "switches", "overflows");
static const char *const *const per_second =
    CHOICES("rps", "qps", "tps", "iops", "pps", "fps", "bps", "kbps", "mbps", "gbps", "flops", "mflops", "gflops");
static const char *const *const rates =
    CHOICES("throughput", "goodput", "bandwidth", "bw", "tpm", "nopm", "tpmc", "rpm");
static const char *const *const merits = CHOICES("speed", "speedup", "hit", "hits", "ipc", "accuracy", "efficiency");
static const char *const *const work =
    CHOICES("ops", "op", "operations", "requests", "reqs", "req", "queries", "transactions", "txns", "items", "events",
            "messages", "msgs", "rows", "frames", "packets", "tokens");
static const char *const *const times = CHOICES("time", "latency", "latencies", "lat", "duration", "elapsed", "delay",
                                                "runtime", "walltime", "wall", "rtt", "ttfb", "jitter", "pause");
static const char *const *const sizes =
    CHOICES("b", "bytes", "bits", "kb", "mb", "gb", "kib", "mib", "gib", "kbit", "mbit", "gbit");
static const char *const *const costs =
    CHOICES("memory", "mem", "rss", "size", "energy", "joules", "watts", "cost", "cycles", "instructions", "cpu");

struct words {
    char **items;
    size_t count;
};

char **metric_kind_words(struct arena *arena, const char *text, size_t *count)
{
    char *spaced = ARENA_NEW(arena, char, 5 * strlen(text) + 1), *out = spaced;
    for (const char *next = text; *next; next++) {
        int letter = (unsigned char)*next;
        /* Case alone tells MBps from Mbps, and Mb/s from MB/s. */
        bool after_prefix = next > text && strchr("kKMGi", next[-1]);
        if (after_prefix && text_starts(next, "Bps")) {
            out = stpcpy(out, "b per s");
            next += 2;
            continue;
        }
        if (after_prefix && isupper((unsigned char)next[-1]) && text_starts(next, "b/s")) {
            out = stpcpy(out, "bit");
            continue;
        }
        /* The B of KiB and kB starts no word. */
        if (isupper(letter) && next > text && islower((unsigned char)next[-1]) && isalpha((unsigned char)next[1]))
            *out++ = ' ';
        if (text_starts(next, "\u00b5") || text_starts(next, "\u03bc"))
            *out++ = 'u';
        else if (letter == '/' || letter == '%')
            out = stpcpy(out, letter == '/' ? " per " : " pct ");
        else if (letter < 0x80 || letter >= 0xc0) /* not the rest of a character */
            *out++ = (char)(isalnum(letter) ? tolower(letter) : ' ');
    }
    return text_split(arena, spaced, " ", count);
}

static struct words words_of(struct arena *arena, const char *text)
{
    struct words words;
    words.items = metric_kind_words(arena, text, &words.count);
    return words;
}

static bool has_any(struct words words, const char *const *choices)
{
    for (size_t i = 0; i < words.count; i++)
        if (choices_have(choices, words.items[i]))
            return true;
    return false;
}

static double seconds_in(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(time_units); i++)
        if (choices_have(time_units[i].words, word))
            return time_units[i].seconds;
    return 0;
}

/* The last one that is named. */
static double time_unit_of(struct words words)
{
    double unit_s = 0;
    for (size_t i = words.count; unit_s == 0 && i-- > 0;)
        unit_s = seconds_in(words.items[i]);
    return unit_s;
}

static bool has_percentile(struct words words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] == 'p' && strlen(word) > 2 && !word[1 + strspn(word + 1, "0123456789")])
            return true;
        if (text_equal(word, "percentile") || (i && text_equal(word, "line") && text_equal(words.items[i - 1], "pct")))
            return true;
    }
    return false;
}

/* Of words that hold no "per". */
static struct metric_kind kind_of_quantity(struct words words)
{
    double unit_s = time_unit_of(words);
    bool ends_in_unit = words.count && seconds_in(words.items[words.count - 1]) > 0;
    struct words before_unit = {words.items + words.count - 2 * (words.count > 1), words.count > 1};
    /* ops_s and mb_sec leave the "per" out, but request_ms is a time. */
    if (ends_in_unit && unit_s == 1 && !has_any(words, times) && !has_percentile(words) &&
        (has_any(before_unit, work) || has_any(before_unit, sizes)))
        return (struct metric_kind){METRIC_RATE, has_any(before_unit, work)};
    if (ends_in_unit)
        return (struct metric_kind){METRIC_TIME, unit_s};
    if (has_any(words, per_second))
        return (struct metric_kind){METRIC_RATE, 1};
    if (has_any(words, rates))
        return (struct metric_kind){METRIC_RATE, 0};
    if (has_any(words, merits))
        return (struct metric_kind){METRIC_MERIT, 0};
    if (unit_s > 0 || has_any(words, times) || has_percentile(words))
        return (struct metric_kind){METRIC_TIME, unit_s};
    if ((words.count > 1 && has_any(words, sizes)) || has_any(words, CHOICES("bytes")) || has_any(words, costs))
        return (struct metric_kind){METRIC_COST, 0};
    if (has_any(words, CHOICES("rate")))
        return (struct metric_kind){METRIC_RATE, 0};
    return (struct metric_kind){has_any(words, work) ? METRIC_MERIT : METRIC_UNKNOWN, 0};
}

static struct metric_kind kind_of_ratio(struct words above, struct words below)
{
    struct metric_kind top = kind_of_quantity(above);
    double per_s = text_equal(below.items[0], "min") ? 60 : seconds_in(below.items[0]);
    if (per_s > 0 && top.sort != METRIC_TIME)
        return (struct metric_kind){METRIC_RATE, has_any(above, sizes) ? 0 : per_s};
    if (per_s > 0)
        return (struct metric_kind){METRIC_COST, 0};
    if (time_unit_of(below) > 0) /* cpu_per_request_us */
        return (struct metric_kind){METRIC_TIME, time_unit_of(below)};
    if (has_any(below, CHOICES("cycle", "watt", "joule", "dollar")))
        return (struct metric_kind){METRIC_MERIT, 0};
    if (has_any(above, sizes))
        return (struct metric_kind){METRIC_COST, 0};
    return top.sort == METRIC_RATE ? (struct metric_kind){METRIC_MERIT, 0} : top;
}

static struct metric_kind kind_of_words(struct words words)
{
    if (has_any(words, faults))
        return (struct metric_kind){METRIC_COST, 0};
    if (has_any(words, CHOICES("cpu", "steal")) && has_any(words, CHOICES("pct", "percent", "util", "utilization")))
        return (struct metric_kind){METRIC_CPU_USE, 0};
    for (size_t i = 1; i + 1 < words.count; i++)
        if (text_equal(words.items[i], "per"))
            return kind_of_ratio((struct words){words.items, i},
                                 (struct words){words.items + i + 1, words.count - i - 1});
    return kind_of_quantity(words);
}

struct metric_kind metric_kind_of(const char *text)
{
    /* In GET.rps, what stands before the dot names a test, and may be any word. */
    struct arena arena = {0};
    const char *dot = strrchr(text, '.');
    struct metric_kind kind = kind_of_words(words_of(&arena, dot ? dot + 1 : text));
    if (dot && kind.sort == METRIC_UNKNOWN)
        kind = kind_of_words(words_of(&arena, text));
    arena_release(&arena);
    return kind;
}

/* Each is 0 where the text says nothing of it. */
struct dimensions {
    double bytes, seconds, per_seconds;
    bool multiple; /* as in "kops/s" */
};

static double bytes_in(const char *word)
{
    static const struct {
        const char *word;
        double bytes;
    } units[] = {{"b", 1},        {"byte", 1},      {"bytes", 1},     {"kb", 1e3},      {"mb", 1e6},
                 {"gb", 1e9},     {"kib", 0x1p10},  {"mib", 0x1p20},  {"gib", 0x1p30},  {"bit", 0.125},
                 {"bits", 0.125}, {"kbit", 125},    {"mbit", 1.25e5}, {"gbit", 1.25e8}, {"bps", 0.125},
                 {"kbps", 125},   {"mbps", 1.25e5}, {"gbps", 1.25e8}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(units[i].word, word))
            return units[i].bytes;
    return 0;
}

static struct dimensions dimensions_of(const char *text)
{
    struct arena arena = {0};
    const char *dot = strrchr(text, '.');
    struct words words = words_of(&arena, dot ? dot + 1 : text);
    struct metric_kind kind = kind_of_words(words);
    struct dimensions found = {.seconds = kind.sort == METRIC_TIME ? kind.unit_s : 0};
    if (kind.sort == METRIC_RATE)
        found.per_seconds = kind.unit_s > 0 ? kind.unit_s : time_unit_of(words);
    for (size_t i = 0; i < words.count && kind.sort != METRIC_TIME; i++) {
        const char *word = words.items[i];
        found.bytes = fmax(found.bytes, bytes_in(word));
        found.multiple |= strchr("kmg", *word) && (!word[1] || choices_have(work, word + 1));
    }
    arena_release(&arena);
    return found;
}

bool metric_kind_has_unit(const char *text)
{
    struct dimensions found = dimensions_of(text);
    return found.bytes > 0 || found.seconds > 0 || found.per_seconds > 0;
}

static double ratio_of(double above, double below)
{
    return above == below ? 1 : above > 0 && below > 0 ? above / below : NAN;
}

double metric_kind_conversion(const char *unit, const char *name)
{
    if (!metric_kind_has_unit(name))
        return 1;
    struct dimensions from = dimensions_of(unit), to = dimensions_of(name);
    return from.multiple != to.multiple ? NAN
                                        : ratio_of(from.bytes, to.bytes) * ratio_of(from.seconds, to.seconds) *
                                              ratio_of(to.per_seconds, from.per_seconds);
}

struct metric_kind metric_kind_stated(const char *name, const char *unit, const char *better)
{
    struct metric_kind kind = metric_kind_of(name), of_unit = metric_kind_of(unit ? unit : "");
    if (unit && of_unit.sort == METRIC_UNKNOWN && kind.sort == METRIC_UNKNOWN && dimensions_of(unit).bytes > 0)
        kind.sort = METRIC_COST;
    bool agree = metric_kind_lower_is_better(kind) == metric_kind_lower_is_better(of_unit);
    if (of_unit.sort != METRIC_UNKNOWN && !metric_kind_has_unit(name) && (kind.sort == METRIC_UNKNOWN || agree))
        kind = of_unit;
    bool lower = text_equal(better, "lower"), open = kind.sort == METRIC_UNKNOWN || kind.sort == METRIC_CPU_USE;
    if (better && (open || lower != metric_kind_lower_is_better(kind)))
        kind = (struct metric_kind){lower ? METRIC_COST : METRIC_MERIT, 0};
    return kind;
}

bool metric_kind_lower_is_better(struct metric_kind kind)
{
    return kind.sort >= METRIC_TIME;
}

bool metric_kind_is_percentile(const char *text)
{
    struct arena arena = {0};
    bool found = has_percentile(words_of(&arena, text));
    arena_release(&arena);
    return found;
}
