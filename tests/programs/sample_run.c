/* sample_run FILE.db: stores a made-up run with all that a write-up can show, and with numbers that tests know.
 *
 * `fast` requires `tuned`; `firewall` and `tuned` interact; `clients` is a context. Every latency is 100 us or, for
 * one request in fifty, 5 ms. In the profiles both `firewall` and `tuned` remove nf_hook_slow's 2 us of each request,
 * and `tuned` inlines a function. With a second argument, the stacks of `tuned` also lack their callers ("unwalked"),
 * or end in other functions than the rest, as those of a short profile do ("sparse"). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/artefact.h"
#include "base/cell_name.h"
#include "base/histogram.h"
#include "base/profile_names.h"
#include "base/random.h"
#include "base/text.h"
#include "store/store.h"

enum {
    FIREWALL,
    TUNED,
    FAST,
    CLIENTS,
    FACTOR_COUNT,
    SECONDS = 6,
};

static const char hostile[] = "a|b =1+1 <b>50%_& </script> ``` 优化\nsecond line";
static const char *switches[] = {"off", "on"}, *counts[] = {"64", "256"};
static struct factor factors[] = {
    {.name = "firewall", .about = hostile, .cost = 1, .levels = switches, .level_count = 2, .target = 1},
    {.name = "tuned", .cost = 3, .levels = switches, .level_count = 2, .target = 1},
    {.name = "fast", .cost = 1, .levels = switches, .level_count = 2, .target = 1},
    {.name = "clients", .cost = 1, .context = true, .levels = counts, .level_count = 2, .target = 1},
};
static struct arena arena;
static struct error err;

static void require(bool ok)
{
    if (!ok) {
        fprintf(stderr, "sample_run: %s\n", err.message);
        exit(1);
    }
}

static struct store_trial new_trial(enum store_purpose purpose, size_t round, unsigned bits)
{
    uint16_t *levels = ARENA_NEW(&arena, uint16_t, FACTOR_COUNT);
    struct buffer name = {0};
    for (size_t f = 0; f < FACTOR_COUNT; f++) {
        levels[f] = bits >> f & 1;
        cell_name_add(&name, factors[f].name, factors[f].levels[levels[f]]);
    }
    return (struct store_trial){.purpose = purpose,
                                .round = round,
                                .cell = {buffer_finish(&name, &arena), levels, FACTOR_COUNT},
                                .started_s = 1.7e9 + 600 * (double)round + 20 * bits};
}

static void add_metric(struct store_trial *trial, const char *name, double value)
{
    *ARENA_PUSH(&arena, trial->metrics, trial->metric_count) = (struct store_metric){name, value, false};
}

static void add_artefact(struct store_trial *trial, const char *name, struct buffer *text)
{
    size_t length = text->length;
    const char *bytes = buffer_finish(text, &arena);
    *ARENA_PUSH(&arena, trial->artefacts, trial->artefact_count) = (struct store_artefact){name, bytes, length};
}

static void add_seconds(struct store_trial *trial, const char *host, const char *metric, double value)
{
    struct store_series series = {host, metric, 1, ARENA_NEW(&arena, double, SECONDS), SECONDS};
    for (size_t i = 0; i < SECONDS; i++)
        series.values[i] = i ? value : value / 2;
    *ARENA_PUSH(&arena, trial->series, trial->series_count) = series;
}

static struct store_trial measured(size_t round, unsigned bits, struct random *random)
{
    struct store_trial trial = new_trial(STORE_MEASURE, round, bits);
    const uint16_t *on = trial.cell.levels;
    double gain = 0.3 * (on[FIREWALL] || on[TUNED]) + 0.05 * on[TUNED] + 0.1 * on[FAST] + 0.2 * on[CLIENTS];
    double rps = 1e5 * exp(gain + 0.02 * random_unit(random));
    add_metric(&trial, "rps", rps);
    add_metric(&trial, "p99_us", 5e8 / rps);
    add_metric(&trial, "errors", 0);
    add_seconds(&trial, "client", "rps", rps);
    add_seconds(&trial, "server", "server_cpu_pct", 99);
    add_seconds(&trial, "client", "client_cpu_pct", rps / 4000);
    trial.cause = round == 2 && bits == 0 ? hostile : NULL;

    struct histogram histogram = {0};
    struct buffer text = {0};
    histogram_add(&histogram, 100000, 49000);
    histogram_add(&histogram, 5000000, 1000);
    histogram_write(&histogram, &text);
    add_artefact(&trial, ARTEFACT_HISTOGRAM, &text);
    static const char *const phases[] = {"before", "after"};
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        *ARENA_PUSH(&arena, trial.evidence, trial.evidence_count) = (struct store_evidence){
            "server", phases[i], "sysctl.tuned", switches[on[TUNED]], switches[on[TUNED]], "applied"};
    struct store_evidence more[] = {
        {"server", "server", "server.reported.requests", NULL, arena_printf(&arena, "%zu", 1000 * round + bits),
         "observed"},
        on[FIREWALL] ? (struct store_evidence){"server", EVIDENCE_UNDONE, "nftables.wall" EVIDENCE_NOT_SET, NULL,
                                               "absent", "observed"}
                     : (struct store_evidence){"server", "before", "nftables.wall", "loaded", "2 rules", "applied"},
    };
    for (size_t i = 0; i < (on[FIREWALL] && round % 2 ? 1 : COUNT_OF(more)); i++)
        *ARENA_PUSH(&arena, trial.evidence, trial.evidence_count) = more[i];
    return trial;
}

static struct store_trial profiled(unsigned bits, const char *fault)
{
    struct store_trial trial = new_trial(STORE_PROFILE, 1, bits);
    struct buffer text = {0};
    if (text_equal(fault, "unwalked") && trial.cell.levels[TUNED])
        buffer_add_text(&text, "httpd;[unknown];parse 200\nhttpd;send;ip_output_[k] 600\n");
    else if (text_equal(fault, "sparse"))
        buffer_add_text(&text, trial.cell.levels[TUNED] ? "httpd;main;reply;send;tcp_sendmsg_[k];memset_[k] 20000\n"
                                                        : "httpd;main;inlined;reply;send;tcp_sendmsg_[k];kmalloc_[k] "
                                                          "30000\nhttpd;main;log;write;vfs_write_[k] 9000\n");
    else
        buffer_printf(
            &text,
            "httpd;main;%sparse 1000\nhttpd;main;operator<</script>|=1+1 500\nhttpd;main;send;ip_output_[k] 3000\n",
            trial.cell.levels[TUNED] ? "" : "inlined;");
    if (bits == 0)
        buffer_add_text(&text, "httpd;main;send;ip_output_[k];nf_hook_slow_[k] 500\n"
                               "httpd;main;send;ip_output_[k];nf_hook_slow_[k];nft_do_chain_[k] 1500\n");
    add_artefact(&trial, ARTEFACT_STACKS, &text);
    add_metric(&trial, PROFILE_SAMPLE_US, 1000);
    add_metric(&trial, PROFILE_REQUESTS, 1e6);
    return trial;
}

int main(int argc, char **argv)
{
    struct factor_term fast_untuned[] = {{FAST, 1, false}, {TUNED, 0, false}};
    struct store_run run = {
        .identity = "sample",
        .name = "sample",
        .about = hostile,
        .design = "full",
        .factors = factors,
        .factor_count = FACTOR_COUNT,
        .exclusions = &(struct store_exclusion){fast_untuned, COUNT_OF(fast_untuned)},
        .exclusion_count = 1,
        .command = "perfexp run sample.yaml",
        .matrix_path = "sample.yaml",
        .matrix_text = "name: sample # </code></pre> ```\n",
        .rounds = 5,
        .metric = "rps",
        .scale = "log",
        .margin = 0.05,
        .alpha = 0.05,
    };
    struct store *store = NULL;
    struct random random = {1};
    require(argc >= 2 && store_open(argv[1], STORE_WRITE, &store, &err) && store_begin(store, &err) &&
            store_add_run(store, &run, NULL, &err) && store_add_note(store, run.id, NULL, hostile, &err) &&
            store_add_facts(store, run.id, &(struct store_fact){NULL, "server", "kernel", "6.1.0-made-up"}, 1, &err));
    for (size_t round = 1; round <= run.rounds; round++) {
        for (unsigned bits = 0; bits < 1U << FACTOR_COUNT; bits++) {
            struct store_trial trial = measured(round, bits, &random);
            if (trial.cell.levels[TUNED] || !trial.cell.levels[FAST])
                require(store_add_trial(store, run.id, &trial, &err));
        }
    }
    for (unsigned bits = 0; bits < 4; bits++) {
        struct store_trial trial = profiled(bits, argv[2]);
        require(store_add_trial(store, run.id, &trial, &err));
    }
    require(store_finish_run(store, run.id, run.rounds, &err) && store_commit(store, &err));
    store_close(store);
    arena_release(&arena);
    return 0;
}
