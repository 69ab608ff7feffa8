/* Reading the settings of a host that perfexp has not taken, and must not change. */
#include "remote/embedded.h"
#include "remote/tunings/tuner.h"

static void report(struct applied *applied, const struct readbacks *readbacks, const struct host *host,
                   const struct tuning_listener *listener)
{
    applied_prove(applied, readbacks);
    for (const struct proof *proof = applied->proofs; proof < applied->proofs + applied->recipe.count; proof++) {
        struct tuning_evidence evidence = proof->evidence;
        evidence.host = host;
        if (evidence.status == TUNING_APPLIED)
            evidence.status = TUNING_ALREADY;
        /* Its words would be those for a change that did not take. */
        if (evidence.status == TUNING_FAILED && proof->now.count && !proof->matches)
            evidence.problem = NULL;
        listener->evidence(listener->context, &evidence);
    }
}

bool tuning_read(struct host *host, const struct node *tune, const struct tuning_listener *listener, struct error *err)
{
    struct arena arena = {0};
    struct applied *kinds = ARENA_NEW(&arena, struct applied, TUNING_KIND_COUNT);
    struct buffer script = {0};
    buffer_printf(&script, "journal='' files_unwritten=yes now=now\ntuning_prepare %s no no\n",
                  shell_quote(&arena, host->address));
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        applied_init(&kinds[i], tuning_kinds[i], node_get(tune, tuning_kinds[i]->row.name), host->cpus);
        buffer_add_text(&script, buffer_text(&kinds[i].recipe.read));
    }
    buffer_add_text(&script, "files_read\ntrue");
    host_load(host, remote_script("remote/host/packages.sh"));
    tuner_load_libraries(host, tune);
    struct host_call call = {.host = host,
                             .shell = HOST_ROOT,
                             .script = buffer_finish(&script, &arena),
                             .what = "reading the settings",
                             .timeout_s = TUNER_TIMEOUT_S,
                             .cap = TUNER_OUTPUT_CAP};
    char *output = NULL;
    bool ok = host_become_root(host, err) && host_ask(call, &arena, NULL, &output, err);
    struct readbacks readbacks = readbacks_parse(&arena, ok ? output : "");
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        if (ok && kinds[i].recipe.count)
            report(&kinds[i], &readbacks, host, listener);
        applied_release(&kinds[i]);
    }
    arena_release(&arena);
    return ok;
}
