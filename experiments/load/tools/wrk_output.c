/* The report of wrk and its forks. Values are found by their labels, since the forks add columns and rows. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/wrk.h"

struct scan {
    struct arena *arena;
    struct wrk_report *report;
    double answers, answers_per_s, bad_status;
    bool has_answers, has_rate;
    bool uncorrected; /* inside wrk2's second block, which repeats the first one's labels */
};

static bool is_count(const char *text, double *count)
{
    return units_parse_number(text, count) && *count >= 0;
}

static void scan_latency(struct scan *scan, const char *name, const char *text)
{
    if (!scan->uncorrected)
        reading_set_latency(scan->arena, &scan->report->reading, name, text);
}

/* "Latency AVG STDEV MAX [MIN] SHARE" */
static void scan_summary(struct scan *scan, char **words, size_t count)
{
    scan_latency(scan, "mean_us", words[1]);
    scan_latency(scan, "max_us", words[3]);
    if (count == 6)
        scan_latency(scan, "min_us", words[4]);
}

/* "99.00% 3.92ms" */
static void scan_percentile(struct scan *scan, char **words)
{
    double share;
    if (!units_parse_percent(words[0], &share))
        return;
    for (const struct histogram_metric *row = histogram_metrics; row->name; row++)
        if (share * 100 > row->percent - 1e-6 && share * 100 < row->percent + 1e-6)
            scan_latency(scan, row->name, words[1]);
}

/* "Socket errors: connect 0 read 6626 write 0 timeout 0" */
static bool scan_socket_errors(struct scan *scan, char **words, size_t count)
{
    for (size_t i = 2; i + 1 < count; i += 2) {
        double errors;
        if (!is_count(words[i + 1], &errors))
            return false;
        reading_add_errors(scan->arena, &scan->report->reading, words[i], errors);
        if (text_equal(words[i], "timeout"))
            scan->report->timeouts = errors;
    }
    return count > 2 && count % 2 == 0;
}

/* The script's lines come last, and replace figures that wrk cut to two decimals. */
static bool scan_exact(struct scan *scan, char **words)
{
    double value;
    if (!is_count(words[2], &value))
        return false;
    reading_set(scan->arena, &scan->report->reading, words[1], value);
    return true;
}

static bool scan_line(struct scan *scan, const char *line)
{
    size_t count;
    char **words = text_split(scan->arena, line, " \t\r,", &count);
    if (count < 2)
        return true;
    if (text_equal(words[0], "Latency") && text_equal(words[1], "Distribution"))
        scan->uncorrected = strstr(line, "Uncorrected") != NULL;
    else if (text_equal(words[0], "Latency") && count >= 5)
        scan_summary(scan, words, count);
    else if (text_ends(words[0], "%") && count == 2)
        scan_percentile(scan, words);
    else if (count >= 4 && text_equal(words[1], "requests") && text_equal(words[2], "in"))
        return scan->has_answers = is_count(words[0], &scan->answers);
    else if (text_equal(words[0], "Requests/sec:"))
        return scan->has_rate = is_count(words[1], &scan->answers_per_s);
    else if (text_equal(words[0], "Socket") && text_equal(words[1], "errors:"))
        return scan_socket_errors(scan, words, count);
    else if (text_equal(words[0], "Non-2xx"))
        return is_count(words[count - 1], &scan->bad_status);
    else if (text_equal(words[0], WRK_EXACT_LABEL) && count == 3 && scan->answers > 0)
        return scan_exact(scan, words);
    return true;
}

bool wrk_parse(struct arena *arena, const char *out, struct wrk_report *report, struct error *err)
{
    *report = (struct wrk_report){0};
    struct scan scan = {.arena = arena, .report = report};
    for (char **line = text_split(arena, out, "\n", NULL); *line; line++)
        if (!scan_line(&scan, *line))
            return error_set(err, "perfexp cannot read its line '%.200s'", text_trim(*line));
    if (!scan.has_answers || !scan.has_rate || scan.bad_status > scan.answers ||
        (scan.answers > 0 && scan.answers_per_s == 0))
        return error_set(err, "its output lacks a count of requests or their rate");

    /* wrk counts error replies among its requests. */
    struct reading *reading = &report->reading;
    reading->counted = true;
    reading->window_requests = scan.answers;
    reading->requests = scan.answers - scan.bad_status;
    reading_add_errors(arena, reading, "with a status above 399", scan.bad_status);
    if (scan.answers > 0) {
        reading->rps = scan.answers_per_s * (reading->requests / scan.answers);
        report->seconds = scan.answers / scan.answers_per_s;
    }
    return true;
}
