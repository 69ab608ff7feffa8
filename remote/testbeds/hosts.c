/* Hosts that exist already, reached as ssh would reach them. */
#include <arpa/inet.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "remote/testbeds/kind.h"

static void check_ssh(const struct node *node, struct problems *problems)
{
    const char *text = node->text, *colon = strchr(text, ':');
    if (!*text || *text == '-' || strpbrk(text, " \t\n"))
        problems_add(problems, node->place,
                     "'%s' is not a host as ssh takes it; write user@host or an alias, and give options by 'port', "
                     "'identity' or ~/.ssh/config",
                     text);
    else if (colon && colon == strrchr(text, ':') && !text_starts(text, "ssh://"))
        problems_add(problems, node->place, "ssh takes no port after a colon; write 'ssh: %.*s' and 'port: %s'",
                     (int)(colon - text), text, colon + 1);
}

static void check_address(const struct node *node, struct problems *problems)
{
    static const char in_names[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._";
    struct in6_addr parsed;
    bool is_name = *node->text && *node->text != '-' && !node->text[strspn(node->text, in_names)];
    if (!is_name && inet_pton(AF_INET6, node->text, &parsed) != 1)
        problems_add(problems, node->place, "'%s' is not an address; write an IP address or a host name, with no port",
                     node->text);
}

const struct schema hosts_host_rows[] = {
    {"ssh", SCHEMA_TEXT, "Where to log in, as for ssh: user@host, or an alias from ~/.ssh/config.", .required = true,
     .check = check_ssh},
    {"port", SCHEMA_INTEGER, "The port of its sshd; by default ssh's choice.", .min = 1, .max = 65535},
    {"identity", SCHEMA_PATH, "The private key to log in with; by default ssh's keys.", .required = false},
    {"known_hosts", SCHEMA_PATH, "The file that holds its host key; by default ssh's.", .required = false},
    {"address", SCHEMA_TEXT, "Where load is sent; by default the host's own address on its default route.",
     .check = check_address},
    {"zone", SCHEMA_TEXT, "Its availability zone. Hosts in two zones are refused.", .required = false},
    {0},
};

static size_t client_count(const struct node *options)
{
    return node_get(options, "client") ? 1 : node_count(node_get(options, "clients"));
}

/* With no client of its own, "client" is the server. NULL if there is no such host. */
static const struct node *host_node(const struct node *options, const char *name)
{
    const struct node *clients = node_get(options, "clients");
    if (text_equal(name, "server") || (text_equal(name, "client") && client_count(options) == 0))
        return node_get(options, "server");
    size_t number = testbed_client_number(name);
    if (number == 0)
        return node_get(testbed_services(options), name);
    return number > client_count(options) ? NULL : clients ? clients->items[number - 1] : node_get(options, "client");
}

const struct node *testbed_services(const struct node *node)
{
    return node_get(node, "services");
}

bool testbed_same_host(const struct node *node, const char *a, const char *b)
{
    const struct node *of_a = host_node(node, a), *of_b = host_node(node, b);
    return text_equal(a, b) || (of_a && of_b && node_equal(node_get(of_a, "ssh"), node_get(of_b, "ssh")) &&
                                node_equal(node_get(of_a, "port"), node_get(of_b, "port")));
}

void testbed_check_services(const struct node *node, const struct node *services, struct problems *problems)
{
    for (size_t i = 0; node_get(node, "server") && i < node_count(services); i++) {
        const char *name = services->items[i]->key;
        if (!host_node(node, name))
            problems_add(problems, services->items[i]->key_place,
                         "the test bed has no host for the service '%s'; add 'services: {%s: {ssh: USER@HOST}}' to the "
                         "test bed, or 'host: server' to the service",
                         name, name);
    }
}

static bool allows(const struct node *options, const char *consent)
{
    const struct node *list = node_get(options, "allow");
    for (size_t i = 0; i < node_count(list); i++)
        if (text_equal(list->items[i]->text, consent))
            return true;
    return false;
}

static void outline(const struct node *options, struct testbed_outline *outline)
{
    outline->count = 1;
    outline->clients = client_count(options);
    outline->traits.allow_reboot = allows(options, "reboot");
    outline->traits.allow_insecure = allows(options, "insecure");
    outline->traits.allow_cross_zone = allows(options, "cross-zone");
    outline->traits.allow_install = allows(options, "install");
}

static void check_zones(const struct node *options, struct problems *problems)
{
    const char *first_zone = NULL, *first_host = NULL;
    size_t count;
    const char **names = testbed_host_names(problems->arena, testbed_services(options), client_count(options), &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i];
        const struct node *zone = node_get(host_node(options, name), "zone");
        if (zone && !first_zone) {
            first_zone = zone->text;
            first_host = name;
        } else if (zone && !text_equal(zone->text, first_zone)) {
            problems_add(problems, zone->place,
                         "'%s' is in zone '%s' and '%s' in zone '%s', so the numbers would measure the network between "
                         "them; move a host, or add 'allow: [cross-zone]' to the test bed",
                         first_host, first_zone, name, zone->text);
        }
    }
}

static void check(const struct node *options, struct problems *problems)
{
    const struct node *clients = node_get(options, "clients");
    if (!node_get(options, "server"))
        problems_add(problems, options->place, "the test bed has no server; add 'server: {ssh: USER@HOST}'");
    if (clients && node_get(options, "client"))
        problems_add(problems, clients->key_place, "the test bed has both 'client' and 'clients'; keep one of them");
    else if (clients && clients->count == 0)
        problems_add(problems, clients->place, "'clients' is empty; leave it out to send load from the server's host");
    const struct node *services = testbed_services(options);
    for (size_t i = 0; i < node_count(services); i++)
        if (text_equal(services->items[i]->key, "server") || testbed_client_number(services->items[i]->key))
            problems_add(problems, services->items[i]->key_place,
                         "'%s' is no service; give its host as 'server', 'client' or 'clients'",
                         services->items[i]->key);
    if (!allows(options, "cross-zone"))
        check_zones(options, problems);
}

static const char *path_in(struct arena *arena, const struct node *map, const char *key)
{
    const struct node *node = node_get(map, key);
    return node ? file_beside(arena, node->place.file, node->text) : NULL;
}

static bool open_host(struct testbed *testbed, const struct testbed_request *request, const char *name,
                      struct error *err)
{
    struct arena *arena = &testbed->arena;
    struct host *host = testbed_add_host(testbed, request, name);
    const struct node *node = host_node(request->node, name);
    struct ssh_request wanted = {
        .typed = node_text(node, "ssh", NULL),
        .port = (int)node_integer(node, "port", 0),
        .identity = path_in(arena, node, "identity"),
        .known_hosts = path_in(arena, node, "known_hosts"),
    };
    struct ssh_target target;
    if (!ssh_target_resolve(&target, arena, &wanted, err))
        return error_wrap(err, "cannot use '%s' (%s)", host->name, wanted.typed);
    host->target = wanted.typed;
    host->address = node_text(node, "address", NULL);
    if (request->only_reads)
        host->work = host->cache = "/";
    host->zone = node_text(node, "zone", NULL);
    host->traits.local = ssh_target_is_loopback(&target);
    return host_open(host, &target, testbed_peer(testbed, host), 0, err);
}

/* Two connections to one host would wait for each other's lock. */
static bool merge_if_repeated(struct testbed *testbed, struct error *err)
{
    struct host *last = testbed->hosts[testbed->host_count - 1];
    for (struct host **earlier = testbed->hosts; *earlier != last; earlier++) {
        if (!host_is_same(*earlier, last))
            continue;
        if (testbed->client_count > 1 && testbed_client_number(last->name))
            return error_input(err, "'%s' (%s) and '%s' (%s) are the same host; name each host once", (*earlier)->name,
                               (*earlier)->target, last->name, last->target);
        testbed_add_alias(testbed, last->name, (*earlier)->name);
        host_close(last);
        testbed->host_count--;
        break;
    }
    return true;
}

/* Fresh hosts tend to fail alike, so ERR gets a line for each of those from FIRST on that fails too. Returns false. */
static bool try_the_rest(struct testbed *testbed, const struct testbed_request *request, size_t first,
                         struct error *err)
{
    for (size_t i = first; i < testbed->name_count && testbed->hosts[0]->link && err->kind != ERROR_INTERRUPTED; i++) {
        struct error next;
        if (!open_host(testbed, request, testbed->names[i], &next))
            error_as(err, next.kind == ERROR_INTERRUPTED ? next.kind : err->kind, "%s\n%s", err->message, next.message);
    }
    return false;
}

static bool open_hosts(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                       struct error *err)
{
    (void)options;
    for (size_t i = 0; i < testbed->name_count; i++) {
        if (!open_host(testbed, request, testbed->names[i], err))
            return try_the_rest(testbed, request, i + 1, err);
        if (!merge_if_repeated(testbed, err))
            return false;
    }
    if (testbed->client_count > 0 && testbed_host(testbed, "client") == testbed->hosts[0])
        testbed_notice(testbed, "the server and the client are the same host, so the load shares the server's CPUs");
    return true;
}

const struct testbed_kind hosts_kind = {.name = "hosts", .outline = outline, .check = check, .open = open_hosts};
