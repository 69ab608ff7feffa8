#include "server/load/report.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "server/net/json.h"

enum {
    MAX_DETAILED_SECONDS = 4096 /* beyond it only the rate is listed, to keep the result short */
};

/* The last second may be only part of one. */
static double per_second(const struct tally *tally, uint64_t step_ns, size_t second, uint64_t count)
{
    uint64_t length_ns = MIN(step_ns, tally->duration_ns - second * step_ns);
    return length_ns ? (double)count * 1e9 / (double)length_ns : 0;
}

static double rps_in_second(const struct tally *tally, uint64_t step_ns, size_t second)
{
    return per_second(tally, step_ns, second, tally->by_second[second].requests);
}

static void add_seconds(struct buffer *out, const struct tally *tally, uint64_t step_ns)
{
    static const char *const names[] = {"rps_by_second", "errors_by_second", "p50_us_by_second", "p99_us_by_second"};
    for (size_t list = 0; list < (tally->seconds > MAX_DETAILED_SECONDS ? 1 : COUNT_OF(names)); list++) {
        json_add_name(out, names[list]);
        buffer_add_char(out, '[');
        for (size_t i = 0; i < tally->seconds; i++) {
            const struct tally_second *second = &tally->by_second[i];
            const double values[] = {rps_in_second(tally, step_ns, i), per_second(tally, step_ns, i, second->errors),
                                     (double)second->p50_ns / 1e3, (double)second->p99_ns / 1e3};
            buffer_add_text(out, i ? "," : "");
            if (list >= 2 && !second->p99_ns)
                buffer_add_text(out, "null");
            else
                buffer_printf(out, "%.1f", values[list]);
        }
        buffer_add_char(out, ']');
    }
}

static void add_latencies(struct buffer *out, const struct histogram *latency)
{
    if (!latency->count)
        return;
    json_add_number(out, "mean_us", histogram_mean_ns(latency) / 1e3, 3);
    for (const struct histogram_metric *metric = histogram_metrics; metric->name; metric++)
        json_add_number(out, metric->name, (double)histogram_percentile_ns(latency, metric->percent) / 1e3, 3);
}

static void open_object(struct buffer *out, const char *name)
{
    json_add_name(out, name);
    buffer_add_char(out, '{');
}

static void close_with_histogram(struct buffer *out, const struct histogram *histogram)
{
    json_add_name(out, "histogram");
    buffer_add_char(out, '"');
    histogram_write(histogram, out);
    buffer_add_text(out, "\"}");
}

static void add_handshakes(struct buffer *out, const struct load_settings *settings, const struct tally *tally)
{
    json_add_number(out, "handshakes", (double)tally->handshake.count, 0);
    json_add_number(out, "handshakes_per_s", tally_rate(tally, tally->handshake.count), 3);
    if (settings->tls)
        json_add_number(out, "resumed_handshakes", (double)tally->resumed, 0);
    open_object(out, "connect");
    add_latencies(out, &tally->connect);
    close_with_histogram(out, &tally->connect);
    open_object(out, "handshake");
    add_latencies(out, &tally->handshake);
    close_with_histogram(out, &tally->handshake);
}

static void add_tls(struct buffer *out, const struct tls_facts *tls)
{
    if (!tls->version[0])
        return;
    open_object(out, "tls");
    json_add_text(out, "version", tls->version);
    json_add_text(out, "cipher", tls->cipher);
    json_add_text(out, "group", tls->group);
    json_add_text(out, "key_type", tls->key_type);
    buffer_add_char(out, '}');
}

static void add_mix(struct buffer *out, const struct tally *tally)
{
    open_object(out, "mix");
    for (const struct tally_entry *entry = tally->entries; entry < tally->entries + tally->entry_count; entry++) {
        open_object(out, entry->name);
        json_add_number(out, "requests", (double)entry->requests, 0);
        json_add_number(out, "errors", (double)entry->errors, 0);
        json_add_number(out, "rps", tally_rate(tally, entry->requests), 3);
        add_latencies(out, &entry->latency);
        close_with_histogram(out, &entry->latency);
    }
    buffer_add_char(out, '}');
}

static void add_counts(struct buffer *out, const struct tally *tally)
{
    json_add_number(out, "requests", (double)tally->requests, 0);
    json_add_number(out, "errors", (double)tally_errors(tally), 0);
    json_add_number(out, "rps", tally_rps(tally), 3);
    json_add_number(out, "duration_s", (double)tally->duration_ns / 1e9, 9);
    json_add_number(out, "received_bytes", (double)tally->received_bytes, 0);
    add_latencies(out, &tally->latency);
    json_add_number(out, "cpu_s", (double)tally->cpu_ns / 1e9, 6);
    json_add_number(out, "busiest_thread_share", tally->busiest_share, 3);
    json_add_number(out, "reconnects", (double)tally->reconnects, 0);
    json_add_number(out, "resent", (double)tally->resent, 0);
    json_add_number(out, "warmup_errors", (double)tally->warmup_errors, 0);
}

static void add_errors(struct buffer *out, const struct tally *tally)
{
    open_object(out, "errors_by_kind");
    for (size_t i = 0; i < LOAD_ERROR_KINDS; i++)
        json_add_number(out, load_error_names[i], (double)tally->errors[i], 0);
    buffer_add_char(out, '}');
    json_add_text(out, "first_error", tally->first_error[0] ? tally->first_error : NULL);
}

static void add_search(struct buffer *out, const struct search *search)
{
    if (search->rate > 0)
        json_add_number(out, "slo_rps", search->rate, 3);
    json_add_name(out, "slo_steps");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < search->count; i++) {
        const struct search_step *step = &search->steps[i];
        buffer_add_text(out, i ? ",{" : "{");
        json_add_number(out, "rate", step->rate, 3);
        json_add_number(out, "rps", step->rps, 3);
        json_add_number(out, "errors", (double)step->errors, 0);
        json_add_number(out, "p50_us", (double)step->p50_ns / 1e3, 3);
        json_add_number(out, "p99_us", (double)step->p99_ns / 1e3, 3);
        json_add_name(out, "met");
        buffer_add_text(out, step->met ? "true}" : "false}");
    }
    buffer_add_char(out, ']');
}

static void add_settings(struct buffer *out, const struct run *run)
{
    const struct load_settings *settings = run->settings;
    open_object(out, "settings");
    if (run->backend)
        json_add_text(out, "backend", run->backend);
    json_add_text(out, "threads", units_exact((double)settings->threads).text);
    json_add_text(out, "connections", units_exact((double)settings->connections).text);
    json_add_text(out, "pipeline", units_exact((double)settings->pipeline).text);
    json_add_text(out, "pin", settings->pin ? "on" : "off");
    buffer_add_char(out, '}');
}

static void print_json(const struct run *run, const struct tally *tally, const struct search *search,
                       const char *failure)
{
    struct buffer out = {0};
    buffer_add_char(&out, '{');
    json_add_text(&out, "failure", failure);
    add_counts(&out, tally);
    add_errors(&out, tally);
    add_seconds(&out, tally, run->settings->step_ns);
    if (run->settings->goal_count)
        add_search(&out, search);
    if (run->settings->tls || run->settings->requests_per_connection)
        add_handshakes(&out, run->settings, tally);
    add_tls(&out, &run->tls);
    if (tally->entry_count)
        add_mix(&out, tally);
    add_settings(&out, run);
    close_with_histogram(&out, &tally->latency);
    puts(out.data);
    buffer_release(&out);
}

static struct units_text grouped(double value)
{
    return units_grouped((int64_t)(value + 0.5));
}

static void print_latency(const struct histogram *latency)
{
    printf("Latency     mean    %12.1f us\n", histogram_mean_ns(latency) / 1e3);
    for (const struct histogram_metric *metric = histogram_metrics; metric->name; metric++) {
        char label[16];
        if (metric->name[0] == 'p')
            snprintf(label, sizeof label, "p%g", metric->percent);
        else
            snprintf(label, sizeof label, "%.3s", metric->name);
        printf("            %-7s %12.1f us\n", label, (double)histogram_percentile_ns(latency, metric->percent) / 1e3);
    }
}

static void print_throughput(const struct tally *tally, uint64_t step_ns)
{
    double duration_s = (double)tally->duration_ns / 1e9;
    printf("Throughput  %s requests/s (%s right answers in %s, %.1f MB read)\n", grouped(tally_rps(tally)).text,
           grouped((double)tally->requests).text, units_duration(duration_s).text, (double)tally->received_bytes / 1e6);
    size_t whole_seconds = (size_t)(tally->duration_ns / step_ns);
    double least = tally_rps(tally), most = 0;
    for (size_t i = 0; i < whole_seconds; i++) {
        least = i ? MIN(least, rps_in_second(tally, step_ns, i)) : rps_in_second(tally, step_ns, i);
        most = MAX(most, rps_in_second(tally, step_ns, i));
    }
    if (whole_seconds > 1)
        printf("            from %s to %s in single %s\n", grouped(least).text, grouped(most).text,
               step_ns == NS_PER_S ? "seconds" : "steps");
}

static void print_errors(const struct tally *tally)
{
    printf("Errors      %s", grouped((double)tally_errors(tally)).text);
    for (size_t i = 0; i < LOAD_ERROR_KINDS; i++) {
        if (tally->errors[i])
            printf(", %s %s", load_error_names[i], grouped((double)tally->errors[i]).text);
    }
    printf("%s%s\n", tally->first_error[0] ? "; the first: " : "", tally->first_error);
    if (tally->warmup_errors)
        printf("            %s before the window\n", grouped((double)tally->warmup_errors).text);
    if (tally->reconnects)
        printf("Reconnects  %s; requests sent again: %s\n", grouped((double)tally->reconnects).text,
               grouped((double)tally->resent).text);
}

static void print_times(const struct histogram *times)
{
    if (times->count)
        printf(", p50 %.1f us, p99 %.1f us", (double)histogram_percentile_ns(times, 50) / 1e3,
               (double)histogram_percentile_ns(times, 99) / 1e3);
    putchar('\n');
}

static void print_mix(const struct tally *tally)
{
    int width = 0;
    for (size_t i = 0; i < tally->entry_count; i++)
        width = MAX(width, (int)strlen(tally->entries[i].name));
    for (size_t i = 0; i < tally->entry_count; i++) {
        const struct tally_entry *entry = &tally->entries[i];
        printf("%-11s %-*s %9s requests/s, %s error%s", i ? "" : "Mix", width, entry->name,
               grouped(tally_rate(tally, entry->requests)).text, grouped((double)entry->errors).text,
               text_plural((size_t)entry->errors));
        print_times(&entry->latency);
    }
}

static void print_tls(const struct tls_facts *tls)
{
    if (tls->version[0])
        printf("TLS         %s, %s, group %s, key %s\n", tls->version, tls->cipher, tls->group, tls->key_type);
}

static void print_handshakes(const struct load_settings *settings, const struct tally *tally)
{
    if (!tally->handshake.count)
        return;
    printf("Handshakes  %s a second", grouped(tally_rate(tally, tally->handshake.count)).text);
    if (settings->tls)
        printf(", %.0f%% resumed", 100 * (double)tally->resumed / (double)tally->handshake.count);
    print_times(&tally->handshake);
}

static void print_text(const struct run *run, const struct tally *tally, const struct search *search)
{
    const struct load_settings *settings = run->settings;
    printf("%s: %zu connection%s on %zu thread%s, pipeline %zu, %s\n", settings->url.text, settings->connections,
           text_plural(settings->connections), settings->threads, text_plural(settings->threads), settings->pipeline,
           run->backend ? run->backend : "not started");
    print_tls(&run->tls);
    for (size_t i = 0; i < search->count; i++)
        printf("%-11s %s requests/s %s the goal\n", i ? "" : "Search", grouped(search->steps[i].rate).text,
               search->steps[i].met ? "meets" : "misses");
    if (search->rate > 0)
        printf("Highest     %s requests/s, at which:\n", grouped(search->rate).text);
    print_throughput(tally, settings->step_ns);
    if (tally->latency.count)
        print_latency(&tally->latency);
    print_mix(tally);
    print_handshakes(settings, tally);
    print_errors(tally);
    printf("Own CPU     %s; the busiest thread used %.0f%% of one%s\n",
           units_duration((double)tally->cpu_ns / 1e9).text, 100 * tally->busiest_share,
           tally->busiest_share > 0.9 ? ", so this client may have been the limit" : "");
}

void report_print(const struct run *run, const struct tally *tally, const struct search *search, const char *failure)
{
    if (run->settings->json)
        print_json(run, tally, search, failure);
    else
        print_text(run, tally, search);
}

void report_print_probe(const struct load_settings *settings, const struct probe_result *result)
{
    if (!settings->json) {
        printf("ready; a handshake took %.1f us\n", (double)result->rtt_ns / 1e3);
        print_tls(&result->tls);
        return;
    }
    struct buffer out = {0};
    buffer_printf(&out, "{\"rtt_us\":%.1f", (double)result->rtt_ns / 1e3);
    add_tls(&out, &result->tls);
    printf("%s}\n", out.data);
    buffer_release(&out);
}
