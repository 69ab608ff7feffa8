#include "experiments/load/tls.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "experiments/load/tool.h"
#include "server/contract/load.h"

#define CA_FILE ".perfexp-load-ca.pem"
#define CERT_FILE ".perfexp-load-cert.pem"
#define KEY_FILE ".perfexp-load-key.pem"
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static void check_names(const struct node *node, struct problems *problems)
{
    const char *framed = arena_printf(problems->arena, ":%s:", node->text);
    if (framed[strspn(framed, LETTERS_AND_DIGITS "-_:")] || strstr(framed, "::") || strstr(framed, ":-"))
        problems_add(problems, node->place,
                     "'%s' is not a list of names; write them in full and between colons, as OpenSSL has them",
                     node->text);
}

static void check_sni(const struct node *node, struct problems *problems)
{
    const char *name = node->text;
    if (name[strspn(name, LETTERS_AND_DIGITS "-_.")] || !name[strspn(name, "0123456789.")] || *name == '.' ||
        strlen(name) > 253)
        problems_add(problems, node->place, "'%s' is not a host's name; write one such as www.example.com", name);
}

static const struct schema ca_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"system", NULL}},
    {.type = SCHEMA_PATH},
    {0},
};

static const struct schema own_certificate_rows[] = {
    {"cert", SCHEMA_PATH, "A local PEM file with the certificate.", .required = true},
    {"key", SCHEMA_PATH, "A local PEM file with its private key.", .required = true},
    {0},
};
static const struct schema client_certificate_forms[] = {
    {.type = SCHEMA_SWITCH},
    {.type = SCHEMA_MAP, .rows = own_certificate_rows},
    {0},
};

const struct schema load_tls_rows[] = {
    {"version", SCHEMA_CHOICE, "The one version that is offered; by default both are.",
     .choices = (const char *const[]){"1.2", "1.3", NULL}},
    {"ciphers", SCHEMA_TEXT, "The ciphers that are offered, by OpenSSL's names, between colons.", .check = check_names},
    {"groups", SCHEMA_TEXT, "The groups that are offered for the key exchange, such as X25519:P-256.",
     .check = check_names},
    {"sni", SCHEMA_TEXT, "The server's name: it is sent in the handshake, and the certificate must have it.",
     .check = check_sni},
    {"resumption", SCHEMA_SWITCH, "A new connection resumes the session of the one that it replaces.",
     .fallback = "off"},
    {"client_certificate", SCHEMA_EITHER, "Show a certificate: on for $TLS_CERT, or {cert: FILE, key: FILE}.", "off",
     .rows = client_certificate_forms},
    {"ca", SCHEMA_EITHER, "A local PEM file to verify the server against, or system; by default the run's certificate.",
     .rows = ca_forms},
    {"verify", SCHEMA_SWITCH, "Check the server's certificate.", .fallback = "on"},
    {0},
};

const char *load_tls_ciphers(const char *ciphers, bool of_1_3, struct arena *arena)
{
    const char *list = NULL;
    for (char **name = text_split(arena, ciphers ? ciphers : "", ":", NULL); *name; name++)
        if (text_starts(*name, "TLS_") == of_1_3)
            list = list ? arena_printf(arena, "%s:%s", list, *name) : *name;
    return list;
}

static void check_own_server(const struct load_settings *settings, const struct node *cell, struct problems *problems)
{
    bool speaks = node_switch(node_get(node_get(cell, "server"), "options"), "tls", false);
    if (settings->own_server && settings->https != speaks)
        problems_add(problems, load_place(settings, "scheme"),
                     speaks ? "perfexp-server has `tls: on`, so it takes no plain requests; remove load.scheme"
                            : "perfexp-server does not speak TLS here; add `server: {options: {tls: on}}`");
}

void load_tls_check(const struct load_settings *settings, const struct node *cell, struct problems *problems)
{
    const struct tool *tool = settings->tool;
    const struct node *tls = node_get(settings->typed, "tls");
    check_own_server(settings, cell, problems);
    if (!node_count(tls) || !tool->tls_keys)
        return;
    if (!settings->https)
        problems_add(
            problems, tls->key_place,
            "'tls' has no effect on plain requests; add `scheme: https`, or remove it (in a patch, with !unset)");
    for (size_t i = 0; i < tls->count; i++)
        if (!choices_have(tool->tls_keys, tls->items[i]->key))
            problems_add(problems, tls->items[i]->key_place,
                         "%s cannot honour 'tls.%s'; remove the key (in a patch, with !unset), or use perfexp-load",
                         tool->name, tls->items[i]->key);
    if (node_get(tls, "ca") && !node_switch(tls, "verify", true))
        problems_add(problems, node_get(tls, "ca")->key_place, "'ca' has no effect with `verify: off`; keep one");
    const char *version = node_text(tls, "version", NULL), *ciphers = node_text(tls, "ciphers", NULL);
    if (version && ciphers && !load_tls_ciphers(ciphers, text_equal(version, "1.3"), problems->arena))
        problems_add(problems, node_get(tls, "ciphers")->place,
                     "none of these ciphers is for TLS %s; those of 1.3 are the ones that start with TLS_", version);
}

void load_tls_add_files(const struct node *load, struct node *files, struct arena *arena)
{
    const struct node *tls = node_get(load, "tls"), *own = node_get(tls, "client_certificate");
    if (!text_equal(node_text(tls, "ca", "system"), "system"))
        node_add(arena, files, CA_FILE, node_copy(arena, node_get(tls, "ca")));
    if (node_get(own, "cert") && node_get(own, "key")) {
        node_add(arena, files, CERT_FILE, node_copy(arena, node_get(own, "cert")));
        node_add(arena, files, KEY_FILE, node_copy(arena, node_get(own, "key")));
    }
}

struct load_tls load_tls_of(const struct deployment *client, struct arena *arena)
{
    const struct node *typed = node_get(client->role->program, "tls");
    const char *ca = node_text(typed, "ca", NULL);
    struct load_tls tls = {
        .version = node_text(typed, "version", NULL),
        .ciphers = node_text(typed, "ciphers", NULL),
        .groups = node_text(typed, "groups", NULL),
        .sni = node_text(typed, "sni", NULL),
        .resumption = node_switch(typed, "resumption", false),
        .verifies = node_switch(typed, "verify", true),
    };
    if (ca && !text_equal(ca, "system"))
        tls.ca = deployment_file(client, CA_FILE, arena);
    else if (!ca && client->role->gets_certificate)
        tls.ca = variables_get(&client->variables, "TLS_CERT");
    if (node_count(node_get(typed, "client_certificate"))) {
        tls.cert = deployment_file(client, CERT_FILE, arena);
        tls.key = deployment_file(client, KEY_FILE, arena);
    } else if (node_switch(typed, "client_certificate", false)) {
        tls.cert = variables_get(&client->variables, "TLS_CERT");
        tls.key = variables_get(&client->variables, "TLS_KEY");
    }
    return tls;
}

const char *load_tls_flags(const struct load_tls *tls, struct arena *arena)
{
    const char *const flags[][2] = {
        {"tls-version", tls->version},
        {"ciphers", tls->ciphers},
        {"groups", tls->groups},
        {"sni", tls->sni},
        {"cert", tls->cert},
        {"key", tls->key},
        {"ca", tls->verifies ? tls->ca : NULL},
        {"insecure", tls->verifies ? NULL : "on"},
        {"resumption", tls->resumption ? "on" : NULL},
    };
    struct buffer words = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1])
            buffer_printf(&words, " --%s=%s", flags[i][0], shell_quote(arena, flags[i][1]));
    return buffer_finish(&words, arena);
}

/* A server that is ready may ask a client for a certificate, and should not seem deaf for want of one. */
const char *load_probe_flags(const struct deployment *client, bool of_server, struct arena *arena)
{
    struct load_tls load = of_server ? load_tls_of(client, arena) : (struct load_tls){0};
    struct load_tls tls = {.sni = load.sni, .cert = load.cert, .key = load.key};
    if (!tls.cert && client->role->gets_certificate) {
        tls.cert = variables_get(&client->variables, "TLS_CERT");
        tls.key = variables_get(&client->variables, "TLS_KEY");
    }
    return load_tls_flags(&tls, arena);
}

/* *SAID is the probe's result, or else its complaint. */
static bool shake_hands(struct job *job, const struct load_tls *tls, double timeout_s, bool *agreed, char **said,
                        struct error *err)
{
    struct arena *arena = job->arena;
    const struct load_request *request = job->request;
    struct host_call call = {
        .host = job->clients[0].host,
        .script = arena_printf(arena, "%s --probe=tcp --format=json --timeout=%.3f%s %s",
                               shell_quote(arena, request->probe), timeout_s, load_tls_flags(tls, arena),
                               shell_quote(arena, load_url(true, request->address, request->port, "/", arena))),
        .what = "trying a TLS handshake",
        .timeout_s = timeout_s + HOST_TIMEOUT_S,
    };
    int status;
    bool ok = host_ask(call, arena, &status, said, err);
    *agreed = ok && status == 0;
    return ok;
}

bool load_tls_try(struct job *job, struct error *err)
{
    const struct job_client *client = &job->clients[0];
    struct load_tls tls = load_tls_of(client->deployment, job->arena);
    bool agreed;
    char *said;
    if (!shake_hands(job, &tls, fmax(job->settings.timeout_s, 5), &agreed, &said, err))
        return false;
    if (!agreed)
        return error_set(err, "a handshake from '%s' failed: %s", client->host->name, text_trim(said));
    json_t *json = json_loads(said, 0, NULL), *value;
    const char *name;
    json_object_foreach(json_object_get(json, "tls"), name, value)
    {
        if (json_is_string(value))
            job_evidence(job, client, arena_printf(job->arena, "tls.probe.%s", name), NULL,
                         arena_text(job->arena, json_string_value(value)));
    }
    json_decref(json);
    return true;
}

void load_tls_explain(struct job *job, struct error *err)
{
    bool agreed;
    char *said;
    if (job->request->probe && shake_hands(job, &(struct load_tls){0}, 0.5, &agreed, &said, &(struct error){0}) &&
        agreed)
        error_suffix(err, "the server speaks TLS on this port, so add `scheme: https` to the load");
}

bool load_tls_prove(struct job *job, const struct job_client *client, const struct node *agreed, struct error *err)
{
    const struct node *typed = node_get(job->settings.typed, "tls");
    for (size_t i = 0; i < node_count(agreed); i++) {
        const char *name = agreed->items[i]->key, *observed = agreed->items[i]->text;
        const char *wanted = node_text(typed, name, node_text(typed, arena_printf(job->arena, "%ss", name), NULL));
        /* A group has several names, and no tool lets a server choose one that was not offered. */
        if (wanted && !text_equal(name, "group") &&
            !choices_have((const char *const *)text_split(job->arena, wanted, ":", NULL), observed))
            return error_set(err,
                             "it agreed on the %s %s, not on %s; have the server allow only that version of TLS, or "
                             "use perfexp-load",
                             name, observed, wanted);
        job_evidence(job, client, arena_printf(job->arena, "tls.%s", name), wanted, observed);
    }
    return true;
}
