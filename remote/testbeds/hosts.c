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

/* The server is 0. */
static const struct node *host_node(const struct node *options, size_t index)
{
    const struct node *only = node_get(options, index == 0 ? "server" : "client");
    return only || index == 0 ? only : node_get(options, "clients")->items[index - 1];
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
}

static void check_zones(const struct node *options, struct problems *problems)
{
    const char *first_zone = NULL, *first_host = NULL;
    for (size_t i = 0; i <= client_count(options); i++) {
        const struct node *zone = node_get(host_node(options, i), "zone");
        const char *name = testbed_host_name(problems->arena, i);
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
    if (!allows(options, "cross-zone"))
        check_zones(options, problems);
}

static const char *path_in(struct arena *arena, const struct node *map, const char *key)
{
    const struct node *node = node_get(map, key);
    return node ? file_beside(arena, node->place.file, node->text) : NULL;
}

static bool open_host(struct testbed *testbed, struct host *host, const struct node *node, struct error *err)
{
    struct arena *arena = &testbed->arena;
    struct ssh_wish wish = {
        .typed = node_text(node, "ssh", NULL),
        .port = (int)node_integer(node, "port", 0),
        .identity = path_in(arena, node, "identity"),
        .known_hosts = path_in(arena, node, "known_hosts"),
    };
    struct ssh_target target;
    if (!ssh_target_resolve(&target, arena, &wish, err))
        return error_wrap(err, "cannot use '%s' (%s)", host->name, wish.typed);
    host->target = wish.typed;
    host->address = node_text(node, "address", NULL);
    host->zone = node_text(node, "zone", NULL);
    host->traits.local = ssh_target_is_loopback(&target);
    return host_open(host, &target, testbed_peer(testbed, host), 0, err);
}

/* Two connections to one host would wait for each other's lock. */
static bool merge_if_repeated(struct testbed *testbed, size_t clients, struct error *err)
{
    struct host *last = testbed->hosts[testbed->host_count - 1];
    for (struct host **earlier = testbed->hosts; *earlier != last; earlier++) {
        if (!host_is_same(*earlier, last))
            continue;
        if (clients > 1)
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
static bool try_the_rest(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                         size_t first, struct error *err)
{
    for (size_t i = first; i <= client_count(options) && testbed->hosts[0]->link && err->kind != ERROR_INTERRUPTED;
         i++) {
        struct error next;
        if (!open_host(testbed, testbed_add_host(testbed, request), host_node(options, i), &next))
            error_as(err, next.kind == ERROR_INTERRUPTED ? next.kind : err->kind, "%s\n%s", err->message, next.message);
    }
    return false;
}

static bool open_hosts(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                       struct error *err)
{
    size_t clients = client_count(options);
    for (size_t i = 0; i <= clients; i++) {
        if (!open_host(testbed, testbed_add_host(testbed, request), host_node(options, i), err))
            return try_the_rest(testbed, options, request, i + 1, err);
        if (!merge_if_repeated(testbed, clients, err))
            return false;
    }
    if (clients > 0 && testbed->host_count == 1)
        testbed_notice(testbed, "the server and the client are the same host, so the load shares the server's CPUs");
    return true;
}

const struct testbed_kind hosts_kind = {.name = "hosts", .outline = outline, .check = check, .open = open_hosts};
