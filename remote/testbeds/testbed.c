#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "remote/testbeds/kind.h"

/* Those that have a name in a test bed's mapping. The first is the default. */
static const struct testbed_kind *const named_kinds[] = {&lab_kind, &vm_kind, &ec2_kind};

/* The kinds that a name alone selects, ending with NULL. Any other scalar is a file's path. */
static const char *const testbed_names[] = {"lab", "vm", NULL};

static const char *const consents[] = {"reboot", "insecure", "cross-zone", "install", NULL};

static const struct schema testbed_rows[] = {
    {"server", SCHEMA_MAP, "The host that runs the server.", .rows = hosts_host_rows},
    {"services", SCHEMA_NAMED, "The host of each service, by the service's name.",
     .each = &(const struct schema){.type = SCHEMA_MAP, .rows = hosts_host_rows}},
    {"client", SCHEMA_MAP, "The host that sends the load; by default the server's.", .rows = hosts_host_rows},
    {"clients", SCHEMA_LIST, "Several hosts that send the load together.",
     .each = &(const struct schema){.type = SCHEMA_MAP, .rows = hosts_host_rows}},
    {"allow", SCHEMA_LIST, "What the owner of these hosts consents to.",
     .each = &(const struct schema){.type = SCHEMA_CHOICE, .choices = consents}},
    {"lab", SCHEMA_MAP, "Hosts in namespaces on this machine, made for the run.", .rows = lab_rows},
    {"vm", SCHEMA_MAP, "QEMU guests on this machine, made for the run.", .rows = vm_rows},
    {"ec2", SCHEMA_MAP, "EC2 instances, launched for the run.", .rows = ec2_rows},
    {0},
};

static const struct schema forms[] = {
    {.type = SCHEMA_CHOICE, .choices = testbed_names},
    {.type = SCHEMA_MAP, .rows = testbed_rows, .check = testbed_check},
    {0},
};

const struct schema testbed_schema = {
    "testbed",
    SCHEMA_EITHER,
    "Where to run: a kind of test bed, the path of a test bed file, or such a file's mapping.",
    "lab",
    .rows = forms,
};

static const struct testbed_kind *kind_of(const struct node *node, const struct node **options)
{
    *options = NULL;
    if (!node)
        return named_kinds[0];
    for (size_t i = 0; i < COUNT_OF(named_kinds); i++) {
        *options = node_get(node, named_kinds[i]->name);
        if (*options || (node->type == NODE_SCALAR && text_equal(node->text, named_kinds[i]->name)))
            return named_kinds[i];
    }
    *options = node;
    return &hosts_kind;
}

void testbed_check(const struct node *node, struct problems *problems)
{
    const struct node *options;
    const struct testbed_kind *kind = kind_of(node, &options);
    for (size_t i = 0; options && kind != &hosts_kind && i < node->count; i++) {
        const struct node *other = node->items[i];
        if (other != options)
            problems_add(problems, other->key_place, "'%s' does not go with '%s', %s; remove one of them", other->key,
                         kind->name,
                         text_equal(other->key, "allow") ? "whose hosts are perfexp's own and need no consent"
                                                         : "which makes its own hosts");
    }
    if (kind->check)
        kind->check(options, problems);
}

void testbed_outline_own(const struct node *options, struct testbed_outline *outline)
{
    outline->count = (size_t)node_integer(options, "count", 1);
    outline->clients = (size_t)node_integer(options, "clients", 1);
}

struct testbed_outline testbed_outline(const struct node *node)
{
    const struct node *options;
    const struct testbed_kind *kind = kind_of(node, &options);
    struct testbed_outline outline = {.kind = kind->name, .traits = kind->traits};
    kind->outline(options, &outline);
    return outline;
}

size_t testbed_total(const struct node *const *nodes, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += testbed_outline(nodes[i]).count;
    return total;
}

const char *testbed_client_name(struct arena *arena, size_t number)
{
    return number == 1 ? "client" : arena_printf(arena, "client-%zu", number);
}

size_t testbed_client_number(const char *name)
{
    if (!text_starts(name, "client-"))
        return text_equal(name, "client");
    const char *digits = name + strlen("client-");
    return digits[strspn(digits, "0123456789")] ? 0 : strtoul(digits, NULL, 10);
}

const char **testbed_host_names(struct arena *arena, const struct node *services, size_t clients, size_t *count)
{
    const char **names = NULL;
    *count = 0;
    *ARENA_PUSH(arena, names, *count) = "server";
    for (size_t i = 0; i < node_count(services); i++)
        *ARENA_PUSH(arena, names, *count) = services->items[i]->key;
    for (size_t number = 1; number <= clients; number++)
        *ARENA_PUSH(arena, names, *count) = testbed_client_name(arena, number);
    return names;
}

struct host *testbed_host(const struct testbed *testbed, const char *name)
{
    for (size_t i = 0; i < testbed->host_count; i++)
        if (text_equal(testbed->hosts[i]->name, node_text(testbed->aliases, name, name)))
            return testbed->hosts[i];
    return NULL;
}

void testbed_add_alias(struct testbed *testbed, const char *name, const char *other)
{
    node_add(&testbed->arena, testbed->aliases, name, node_scalar(&testbed->arena, other, (struct place){0}));
}

struct host *testbed_add_host(struct testbed *testbed, const struct testbed_request *request, const char *name)
{
    struct host *host = ARENA_NEW(&testbed->arena, struct host, 1);
    host->name = name;
    host->target = testbed->kind;
    host->traits = testbed_outline(request->node).traits;
    *ARENA_PUSH(&testbed->arena, testbed->hosts, testbed->host_count) = host;
    return host;
}

struct host *testbed_peer(const struct testbed *testbed, const struct host *host)
{
    return host == testbed->hosts[0] ? NULL : testbed->hosts[0];
}

void testbed_notice(struct testbed *testbed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *notice = arena_vprintf(&testbed->arena, format, arguments);
    va_end(arguments);
    *ARENA_PUSH(&testbed->arena, testbed->notices, testbed->notice_count) = notice;
}

void testbed_progress(const struct testbed_request *request, const char *text)
{
    if (request->on_progress)
        request->on_progress(request->context, text);
}

const char *testbed_cached_path(struct arena *arena, const char *folder, const char *name, const char *recipe)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)recipe, strlen(recipe), hash);
    return arena_printf(arena, "%s/%s-%02x%02x%02x%02x", folder, name, hash[0], hash[1], hash[2], hash[3]);
}

bool testbed_open(struct testbed *testbed, const struct testbed_request *request, struct error *err)
{
    const struct node *options;
    const struct testbed_kind *kind = kind_of(request->node, &options);
    *testbed =
        (struct testbed){.kind = kind->name, .client_count = testbed_outline(request->node).clients, .driver = kind};
    testbed->service_count = node_count(request->services);
    testbed->names =
        testbed_host_names(&testbed->arena, request->services, testbed->client_count, &testbed->name_count);
    testbed->aliases = node_new(&testbed->arena, NODE_MAP, (struct place){0});
    if (testbed->client_count == 0)
        testbed_add_alias(testbed, "client", "server");
    facts_add(&testbed->facts, &testbed->arena, "kind", kind->name);
    if (!kind->open(testbed, options, request, err)) {
        testbed_close(testbed);
        return false;
    }
    testbed->server = testbed->hosts[0];
    return true;
}

bool testbed_entry(struct testbed *testbed, size_t index, const char **command, struct error *err)
{
    *command = NULL;
    return !testbed->driver->entry || testbed->driver->entry(testbed, index, command, err);
}

void testbed_close(struct testbed *testbed)
{
    for (size_t i = 0; i < testbed->host_count; i++)
        host_close(testbed->hosts[i]);
    if (testbed->driver && testbed->driver->close)
        testbed->driver->close(testbed);
    arena_release(&testbed->arena);
    *testbed = (struct testbed){0};
}
