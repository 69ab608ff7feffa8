#include "experiments/trial/service_verify.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "experiments/matrix/secrets.h"

static const struct schema comparison_keys[] = {
    {"command", SCHEMA_TEXT, "A command that prints the setting that is in force.", .required = true},
    {"expect", SCHEMA_TEXT, .help = "What it must print, with each $VARIABLE filled in."},
    {0},
};

static const struct schema command_forms[] = {
    {.type = SCHEMA_TEXT},
    {.type = SCHEMA_MAP, .rows = comparison_keys},
    {0},
};

static const struct schema command_row = {.type = SCHEMA_EITHER, .rows = command_forms};

const struct schema service_verify_forms[] = {
    {.type = SCHEMA_TEXT},
    {.type = SCHEMA_NAMED, .each = &command_row},
    {0},
};

struct proof {
    const char *setting; /* "services.db.verify.buffers" */
    const char *command;
    const struct node *expect; /* or NULL */
};

static struct proof proof_of(const char *setting, const struct node *node)
{
    return (struct proof){setting, node->type == NODE_SCALAR ? node->text : node_text(node, "command", ""),
                          node_get(node, "expect")};
}

static bool is_one_proof(const struct node *verify)
{
    return verify->type == NODE_SCALAR ||
           (verify->count == 2 && node_text(verify, "command", NULL) && node_text(verify, "expect", NULL));
}

static struct proof *proofs_of(const struct role *service, struct arena *arena, size_t *count)
{
    const struct node *verify = node_get(service->program, "verify");
    const char *key = arena_printf(arena, "%s.verify", service->key);
    struct proof *proofs = NULL;
    *count = 0;
    if (verify && is_one_proof(verify))
        *ARENA_PUSH(arena, proofs, *count) = proof_of(key, verify);
    for (size_t i = 0; verify && !is_one_proof(verify) && i < verify->count; i++)
        *ARENA_PUSH(arena, proofs, *count) =
            proof_of(arena_printf(arena, "%s.%s", key, verify->items[i]->key), verify->items[i]);
    return proofs;
}

void service_verify_check(const struct role *service, const struct variables *variables, struct problems *problems)
{
    struct arena arena = {0};
    size_t count;
    const struct proof *proofs = proofs_of(service, &arena, &count);
    for (size_t i = 0; i < count; i++) {
        struct spelling spelling = {0};
        if (!proofs[i].expect || variables_expand(&arena, variables, proofs[i].expect->text, &spelling.typed))
            continue;
        for (size_t v = 0; v < variables->count; v++)
            spelling_offer(&spelling, variables->items[v].name);
        problems_add(problems, proofs[i].expect->place, "there is no variable '%s' to expect%s", spelling.typed,
                     spelling.best ? spelling_hint(&spelling, &arena) : "; set it under 'env', or write $$ for a $");
    }
    arena_release(&arena);
}

/* A whole number with an optional k, M, G or T, then an optional B or iB. Servers count those in powers of 1024. */
static bool parse_size(const char *text, double *bytes)
{
    static const char prefixes[] = "kmgt";
    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + (text[digits] == ' '),
               *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    *bytes = ldexp(strtod(text, NULL), prefix ? 10 * (int)(prefix - prefixes + 1) : 0);
    unit += prefix != NULL;
    return digits > 0 && digits < 16 &&
           (!*unit || strcasecmp(unit, "b") == 0 || (prefix && strcasecmp(unit, "ib") == 0));
}

/* A server may print a value in its own unit, as PostgreSQL gives 1024MB back as 1GB. */
static bool agree(const char *wanted, const char *observed)
{
    double a, b;
    bool on, also_on;
    return text_equal(wanted, observed) || (parse_size(wanted, &a) && parse_size(observed, &b) && a == b) ||
           (units_parse_switch(wanted, &on) && units_parse_switch(observed, &also_on) && on == also_on) ||
           (units_parse_duration(wanted, &a) && units_parse_duration(observed, &b) && fabs(a - b) <= 1e-12 * fabs(a));
}

static bool prove(const struct deployment *service, struct recorder *recorder, const struct proof *proof, bool again,
                  struct error *err)
{
    struct arena *arena = recorder->arena;
    struct process_run run = {.journal = service->journal,
                              .spec = deployment_spec(service, proof->command),
                              .timeout_s = deployment_deadline_s(service, "hook")};
    if (!process_run(&run, 1, arena, err))
        return false;
    const char *observed = text_trim(arena_text(arena, run.out)), *wanted = proof->command, *unknown;
    if (proof->expect)
        wanted = text_trim(variables_expand(arena, &service->variables, proof->expect->text, &unknown));
    bool ran = process_succeeded(run.end), held = ran && (!proof->expect || agree(wanted, observed));
    recorder_add_evidence(recorder,
                          (struct store_evidence){service->host->name, again ? "after" : "server", proof->setting,
                                                  wanted, observed, held ? "applied" : "failed"});
    if (!ran)
        return error_set(err, "%s on '%s' %s%s", proof->setting, service->host->name, process_describe(arena, run.end),
                         recorder_last_words(recorder, *run.errors ? run.errors : run.out));
    return held || error_set(err, "%s on '%s' printed '%s', not '%s'; %s", proof->setting, service->host->name,
                             text_last_words(arena, secrets_mask(recorder->listener->matrix, observed, arena)), wanted,
                             again ? "something changed the setting during the trial"
                                   : "see that the setting reaches the program, or correct 'expect'");
}

static bool prove_all(const struct deployment *service, struct recorder *recorder, bool again, struct error *err)
{
    size_t count;
    const struct proof *proofs = proofs_of(service->role, recorder->arena, &count);
    for (size_t i = 0; i < count; i++)
        if ((!again || proofs[i].expect) && !prove(service, recorder, &proofs[i], again, err))
            return false;
    return true;
}

bool service_verify(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    return prove_all(service, recorder, false, err);
}

bool service_verify_again(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    return prove_all(service, recorder, true, err);
}
