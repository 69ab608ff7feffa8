/* perfexp-load, as perfexp sees it. `sh server/build.sh load OUTPUT` builds it. A flag's value is the next word, or
 * follows `=`. Exit status: 0 done, 1 failed, 2 bad usage, 130 interrupted; all but 0 come with a line
 * "perfexp-load: CAUSE" on stderr.
 *
 * PROBING
 *
 *     perfexp-load --probe tcp|http [--expect BODY] [--timeout 30s] [--samples N] [--format json] URL
 *
 * Retries, at first every 0.2 ms, until a connection is made (tcp) or a right answer comes (http: status 2xx, and BODY
 * if given). At the timeout it says why not: refused, no answer, the status, a wrong body. URL is http://HOST:PORT/PATH
 * for both. On success it prints the least round-trip time of N (1) TCP handshakes: {"rtt_us":41.2}
 *
 * With an https:// URL, tcp includes the TLS handshake, the flags of TLS apply, and "tls" is printed as below. What
 * waiting does not cure, such as a refused certificate, ends a probe at once, with LOAD_UNUSABLE before the cause.
 *
 * LOADING
 *
 *     perfexp-load [-t N|auto] [-c 64] [-d 10s | --requests N] [--warmup 0] [--timeout 2s] [--pipeline 1]
 *                  [--backend auto|epoll|io_uring] [--pin[=on|off]] [--method GET] [--body TEXT | --body-file FILE]
 *                  [-H 'Name: value']... [--secret-header Name=VARIABLE]... [--expect BODY] [--expect-status N]
 *                  [--rate PER_SECOND | --slo p99=1ms... [--slo-steps 10]] [--max-errors 0.1%] [--step 1s]
 *                  [--announce] [--start-at UNIX_SECONDS | --wait-signal] [--format text|json]
 *                  [--arrivals even|poisson] [--requests-per-connection N] [--seed 1] [--path PATH | --path-file FILE]
 *                  [--tls-version 1.2|1.3] [--ciphers A:B] [--groups A:B] [--sni NAME] [--resumption]
 *                  [--cert FILE --key FILE] [--ca FILE | --insecure] [--entry NAME [--weight 1] [FLAG]...]... URL
 *
 * It connects first. Then --start-at waits for that time, and --wait-signal prints LOAD_READY_LINE and waits for
 * SIGUSR1. --announce flushes LOAD_START_LINE and LOAD_END_LINE at the measured window's edges. After the window it
 * waits, at most --timeout, for the answers still owed. --slo runs up to 1 + --slo-steps loads, each with its warm-up
 * and duration, inside one announced window; its goals are pNN (p50, p99, p99.9...) or max.
 *
 * The last line of stdout is the result, on failure too (but not on bad usage):
 *
 *     {"failure":null,            or the cause: no right answer, more errors than --max-errors, no rate meets --slo
 *      "requests":91234,          right answers in the window
 *      "errors":0,"rps":91234.0,"duration_s":1.0,"received_bytes":13320164,
 *      "mean_us":..,"min_us":..,"p50_us":..,"p75_us":..,"p90_us":..,"p99_us":..,"p999_us":..,"p9999_us":..,"max_us":..,
 *                                 as histogram_metrics names them; absent when nothing was timed
 *      "cpu_s":0.8,"busiest_thread_share":0.8,     its own CPU use in the window; near 1, the client was the limit
 *      "reconnects":0,"resent":0,"warmup_errors":0,
 *      "errors_by_kind":{"connect":0,"closed":0,"timeout":0,"status":0,"body":0,"malformed":0,"tls":0},
 *      "first_error":null,        or, for example, "status 503"
 *      "rps_by_second":[91234.0],"errors_by_second":[0.0],"p50_us_by_second":[650.2],"p99_us_by_second":[1210.0],
 *                                 one for each --step; a percentile is null where nothing was timed
 *      "slo_rps":52000.0,"slo_steps":[{"rate":..,"rps":..,"errors":..,"p50_us":..,"p99_us":..,"met":true},..],
 *                                 only with --slo; all other numbers are then those of the load at slo_rps
 *      "handshakes":912,"handshakes_per_s":912.0,"resumed_handshakes":0,"connect":{TIMES},"handshake":{TIMES},
 *                                 with TLS or --requests-per-connection; resumed_handshakes only with TLS. TIMES are
 *                                 the latencies and "histogram", of TCP's handshake and of the whole
 *      "tls":{"version":"1.3","cipher":"TLS_AES_256_GCM_SHA384","group":"X25519","key_type":"ecdsa-256"},
 *      "mix":{"NAME":{"requests":..,"errors":..,"rps":..,TIMES},..},
 *      "settings":{"backend":"io_uring","threads":"1","connections":"64","pipeline":"1","pin":"off"},
 *      "histogram":"ns 20100 ..."}                 for histogram_parse
 */
#ifndef SERVER_CONTRACT_LOAD_H
#define SERVER_CONTRACT_LOAD_H

#include <stdbool.h>
#include <stddef.h>

#define LOAD_UNUSABLE "cannot be used: "
#define LOAD_BAD_PATH "this line is not a path; start each with /, and save the file as UTF-8"
#define LOAD_READY_LINE "READY"
#define LOAD_START_LINE "WINDOW start"
#define LOAD_END_LINE "WINDOW end"

enum {
    LOAD_MAX_THREADS = 1024,
    LOAD_MAX_CONNECTIONS = 1000000,
    LOAD_MAX_PIPELINE = 4096,
    LOAD_SLO_STEPS = 10,
    LOAD_MAX_ENTRIES = 32,
    LOAD_MAX_ENTRY_NAME = 32,
};

bool load_is_entry_name(const char *name);
/* In a --path-file: the first line from AT on that is not empty, without its blanks; or NULL. */
const char *load_next_path(const char *at, const char *end, size_t *length);
/* The number of that file's first line that is no path, or 0. */
size_t load_find_bad_path(const char *text, size_t size);
/* The rate that a search tries between the highest that MET its goals, at first 0, and the lowest that did not. 0 once
 * those are within 1%. */
double load_search_next(double met, double too_high);

#endif
