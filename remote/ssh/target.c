#include "remote/ssh/target.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/text.h"
#include "base/units.h"

enum {
    DEFAULT_PORT = 22,
    CONFIG_TIMEOUT_S = 30,
};

struct resolver {
    struct arena *arena;
    struct ssh_target *target;
    const char *ssh; /* the program */
    char **lines;    /* what `ssh -G` printed */
};

static const char *value_of(const char *line, const char *keyword)
{
    size_t length = strlen(keyword);
    return text_starts(line, keyword) && line[length] == ' ' ? line + length + 1 : NULL;
}

/* NULL if it is not set. */
static const char *setting(const struct resolver *resolver, const char *keyword)
{
    for (char **line = resolver->lines; *line; line++) {
        const char *value = value_of(*line, keyword);
        if (value)
            return value;
    }
    return NULL;
}

static int number_setting(const struct resolver *resolver, const char *keyword)
{
    const char *text = setting(resolver, keyword);
    int64_t value;
    return text && units_parse_integer(text, &value) ? (int)value : 0;
}

/* One of ssh_config's TOKENS, or NULL. Like ssh, this takes the home folder from the account and not from $HOME. */
static const char *token(const struct resolver *resolver, char letter)
{
    const struct ssh_target *target = resolver->target;
    const struct passwd *account = getpwuid(getuid());
    const char *alias = setting(resolver, "hostkeyalias");
    const struct {
        char letter;
        const char *value;
    } tokens[] = {
        {'%', "%"},
        {'d', account ? account->pw_dir : NULL},
        {'h', target->hostname},
        {'i', arena_printf(resolver->arena, "%u", getuid())},
        {'k', alias ? alias : setting(resolver, "host")},
        {'n', setting(resolver, "host")},
        {'p', setting(resolver, "port")},
        {'r', target->user},
        {'u', account ? account->pw_name : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        if (tokens[i].letter == letter)
            return tokens[i].value;
    return NULL;
}

/* A path may also start with ~/ and hold ${VARIABLE}; in a command those are left to the shell. */
static const char *expand(const struct resolver *resolver, const char *text, bool is_path)
{
    struct buffer out = {0};
    if (is_path && text_starts(text, "~/"))
        text = arena_printf(resolver->arena, "%%d%s", text + 1);
    while (*text) {
        const char *value = NULL, *rest = text + 1;
        if (*text == '%') {
            value = token(resolver, text[1]);
            rest = text + 2;
        } else if (is_path && text_starts(text, "${") && strchr(text, '}')) {
            rest = strchr(text, '}') + 1;
            value = getenv(arena_copy(resolver->arena, text + 2, (size_t)(rest - text) - 3));
        }
        if (value) {
            buffer_add_text(&out, value);
            text = rest;
        } else {
            buffer_add_char(&out, *text++);
        }
    }
    return buffer_finish(&out, resolver->arena);
}

static void add_path(struct arena *arena, struct ssh_paths *paths, const char *path)
{
    *ARENA_PUSH(arena, paths->items, paths->count) = path;
}

static void find_identities(const struct resolver *resolver, const struct ssh_request *request)
{
    struct ssh_target *target = resolver->target;
    if (request->identity)
        add_path(resolver->arena, &target->identities, request->identity);
    for (char **line = resolver->lines; *line && !request->identity; line++) {
        const char *path = value_of(*line, "identityfile");
        if (path)
            add_path(resolver->arena, &target->identities, expand(resolver, path, true));
    }
    target->identities_only = text_equal(setting(resolver, "identitiesonly"), "yes");

    const char *agent = setting(resolver, "identityagent");
    if (!agent || text_equal(agent, "SSH_AUTH_SOCK"))
        agent = getenv("SSH_AUTH_SOCK");
    else if (agent[0] == '$' && agent[1] != '{')
        agent = getenv(agent + 1);
    else
        agent = text_equal(agent, "none") ? NULL : expand(resolver, agent, true);
    target->agent = agent && *agent ? agent : NULL;
}

static void add_known_hosts(const struct resolver *resolver, const char *keyword)
{
    const char *paths = setting(resolver, keyword);
    for (char **path = text_split(resolver->arena, paths ? paths : "", " ", NULL); *path; path++)
        add_path(resolver->arena, &resolver->target->known_hosts, expand(resolver, *path, true));
}

static void find_known_hosts(const struct resolver *resolver, const struct ssh_request *request)
{
    struct ssh_target *target = resolver->target;
    if (request->known_hosts)
        add_path(resolver->arena, &target->known_hosts, request->known_hosts);
    else
        add_known_hosts(resolver, "userknownhostsfile");
    add_known_hosts(resolver, "globalknownhostsfile");

    target->known_as = setting(resolver, "hostkeyalias");
    if (!target->known_as && target->port == DEFAULT_PORT)
        target->known_as = target->hostname;
    else if (!target->known_as)
        target->known_as = arena_printf(resolver->arena, "[%s]:%d", target->hostname, target->port);
}

/* The last hop carries the connection, and is itself reached through those before it. */
static const char *const *jump_command(const struct resolver *resolver, const char *hops)
{
    struct arena *arena = resolver->arena;
    const char *comma = strrchr(hops, ','), *last = comma ? comma + 1 : hops;
    const char *argv[] = {
        resolver->ssh,
        "-oBatchMode=yes",
        "-oServerAliveInterval=15",
        "-W",
        arena_printf(arena, "[%s]:%d", resolver->target->hostname, resolver->target->port),
        text_starts(last, "ssh://") ? last : arena_printf(arena, "ssh://%s", last),
        comma ? arena_printf(arena, "-J%.*s", (int)(comma - hops), hops) : NULL,
        NULL,
    };
    return arena_copy(arena, argv, sizeof argv);
}

static const char *const *proxy_command(const struct resolver *resolver)
{
    const char *hops = setting(resolver, "proxyjump"), *command = setting(resolver, "proxycommand");
    if (hops)
        return jump_command(resolver, hops);
    if (!command)
        return NULL;
    const char *argv[] = {"/bin/sh", "-c", expand(resolver, command, false), NULL};
    return arena_copy(resolver->arena, argv, sizeof argv);
}

static const char *options_for_cures(struct arena *arena, const struct ssh_request *request)
{
    struct buffer options = {0};
    if (request->port)
        buffer_printf(&options, " -p %d", request->port);
    if (request->known_hosts) {
        /* ssh splits this option at spaces. */
        const char *quote = strchr(request->known_hosts, ' ') ? "\"" : "";
        const char *path = arena_printf(arena, "%s%s%s", quote, request->known_hosts, quote);
        buffer_printf(&options, " -o UserKnownHostsFile=%s", shell_quote(arena, path));
    }
    if (request->identity)
        buffer_printf(&options, " -i %s", shell_quote(arena, request->identity));
    return buffer_finish(&options, arena);
}

static bool ask_ssh(struct resolver *resolver, const struct ssh_request *request, struct error *err)
{
    if (!child_find(resolver->arena, "ssh", "openssh-client", &resolver->ssh, err))
        return false;
    const char *port = request->port ? arena_printf(resolver->arena, "-p%d", request->port) : "-T";
    struct buffer out = {0};
    bool ok = child_run((const char *[]){resolver->ssh, "-G", "-T", port, "--", request->typed, NULL}, CONFIG_TIMEOUT_S,
                        &out, NULL, err);
    resolver->lines = text_split(resolver->arena, buffer_text(&out), "\n", NULL);
    buffer_release(&out);
    return ok;
}

bool ssh_target_resolve(struct ssh_target *target, struct arena *arena, const struct ssh_request *request,
                        struct error *err)
{
    *target = (struct ssh_target){.typed = request->typed, .options = options_for_cures(arena, request)};
    struct resolver resolver = {.arena = arena, .target = target};
    if (!ask_ssh(&resolver, request, err))
        return false;
    target->user = setting(&resolver, "user");
    target->hostname = setting(&resolver, "hostname");
    target->port = number_setting(&resolver, "port");
    if (!target->user || !target->hostname || !target->port)
        return error_set(err, "'%s -G' did not print a user, a host name and a port; perfexp needs OpenSSH's ssh",
                         resolver.ssh);
    if (text_equal(setting(&resolver, "proxyusefdpass"), "yes"))
        return error_set(err, "perfexp does not support ProxyUseFdpass; give this host a plain ProxyCommand");
    const char *family = setting(&resolver, "addressfamily");
    target->family = text_equal(family, "inet") ? AF_INET : text_equal(family, "inet6") ? AF_INET6 : AF_UNSPEC;
    target->timeout_s = number_setting(&resolver, "connecttimeout");
    target->proxy = proxy_command(&resolver);
    find_identities(&resolver, request);
    find_known_hosts(&resolver, request);
    return true;
}

bool ssh_target_is_loopback(const struct ssh_target *target)
{
    struct in_addr address;
    if (target->proxy)
        return false;
    if (inet_pton(AF_INET, target->hostname, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal(target->hostname, "localhost") || text_equal(target->hostname, "::1");
}

const char *ssh_target_command(const struct ssh_target *target, struct arena *arena, const char *extra)
{
    return arena_printf(arena, "ssh%s%s %s", extra, target->options ? target->options : "",
                        shell_quote(arena, target->typed));
}
