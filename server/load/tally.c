#include "server/load/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "server/net/tls.h"

const char *const load_error_names[LOAD_ERROR_KINDS] = {"connect", "closed",    "timeout", "status",
                                                        "body",    "malformed", "tls"};

void load_error_describe(char *text, size_t size, enum load_error kind, int detail)
{
    static const char *const words[LOAD_ERROR_KINDS] = {
        [LOAD_ERROR_CONNECT] = "cannot connect",
        [LOAD_ERROR_CLOSED] = "the server closed the connection before it had answered",
        [LOAD_ERROR_TIMEOUT] = "no answer within the timeout",
        [LOAD_ERROR_BODY] = "a wrong body",
        [LOAD_ERROR_MALFORMED] = "a reply that is not valid HTTP/1.1, or that no request asked for",
    };
    if (kind == LOAD_ERROR_STATUS)
        snprintf(text, size, "status %d", detail);
    else if (kind == LOAD_ERROR_TLS)
        tls_describe(text, size, detail);
    else
        snprintf(text, size, "%s%s%s", words[kind], detail ? ": " : "", detail ? strerror(detail) : "");
}

bool load_error_suggests_tls(enum load_error kind, int detail)
{
    return kind == LOAD_ERROR_CLOSED || kind == LOAD_ERROR_MALFORMED || (kind == LOAD_ERROR_STATUS && detail == 400);
}

void tally_add_entry(struct tally *tally, const char *name)
{
    tally->entries = memory_resize(tally->entries, tally->entry_count + 1, sizeof *tally->entries);
    tally->entries[tally->entry_count++] = (struct tally_entry){.name = name};
}

static void merge_entries(struct tally *into, const struct tally *other)
{
    for (size_t i = 0; i < other->entry_count; i++) {
        const struct tally_entry *part = &other->entries[i];
        if (i == into->entry_count)
            tally_add_entry(into, part->name);
        into->entries[i].requests += part->requests;
        into->entries[i].late += part->late;
        into->entries[i].errors += part->errors;
        histogram_merge(&into->entries[i].latency, &part->latency);
    }
}

void tally_add_error(struct tally *tally, enum load_error kind, int detail, uint64_t count)
{
    if (count && !tally->first_error[0])
        load_error_describe(tally->first_error, sizeof tally->first_error, kind, detail);
    tally->errors[kind] += count;
    tally->suggests_tls |= load_error_suggests_tls(kind, detail);
}

void tally_reach_second(struct tally *tally, size_t seconds)
{
    if (seconds <= tally->seconds)
        return;
    tally->by_second = memory_resize(tally->by_second, seconds, sizeof *tally->by_second);
    while (tally->seconds < seconds)
        tally->by_second[tally->seconds++] = (struct tally_second){0};
}

void tally_merge(struct tally *into, const struct tally *other)
{
    into->requests += other->requests;
    into->late += other->late;
    for (size_t i = 0; i < LOAD_ERROR_KINDS; i++)
        into->errors[i] += other->errors[i];
    into->warmup_errors += other->warmup_errors;
    into->received_bytes += other->received_bytes;
    into->reconnects += other->reconnects;
    into->resent += other->resent;
    into->duration_ns = MAX(into->duration_ns, other->duration_ns);
    into->last_late_ns = MAX(into->last_late_ns, other->last_late_ns);
    into->cpu_ns += other->cpu_ns;
    into->busiest_share = MAX(into->busiest_share, other->busiest_share);
    tally_reach_second(into, other->seconds);
    for (size_t i = 0; i < other->seconds; i++) {
        struct tally_second *sum = &into->by_second[i], part = other->by_second[i];
        *sum = (struct tally_second){sum->requests + part.requests, sum->errors + part.errors,
                                     MAX(sum->p50_ns, part.p50_ns), MAX(sum->p99_ns, part.p99_ns)};
    }
    if (!into->first_error[0])
        memcpy(into->first_error, other->first_error, sizeof into->first_error);
    histogram_merge(&into->latency, &other->latency);
    into->suggests_tls |= other->suggests_tls;
    into->resumed += other->resumed;
    histogram_merge(&into->connect, &other->connect);
    histogram_merge(&into->handshake, &other->handshake);
    merge_entries(into, other);
}

uint64_t tally_errors(const struct tally *tally)
{
    uint64_t errors = 0;
    for (size_t i = 0; i < LOAD_ERROR_KINDS; i++)
        errors += tally->errors[i];
    return errors;
}

double tally_error_share(const struct tally *tally)
{
    uint64_t errors = tally_errors(tally);
    return errors ? (double)errors / (double)(errors + tally->requests + tally->late) : 0;
}

double tally_rate(const struct tally *tally, uint64_t count)
{
    return tally->duration_ns ? (double)count * 1e9 / (double)tally->duration_ns : 0;
}

double tally_rps(const struct tally *tally)
{
    return tally_rate(tally, tally->requests);
}

void tally_release(struct tally *tally)
{
    free(tally->by_second);
    free(tally->entries);
    memset(tally, 0, sizeof *tally);
}
