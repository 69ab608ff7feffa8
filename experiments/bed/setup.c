#include "experiments/bed/setup.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "experiments/matrix/digest.h"
#include "remote/host/host.h"
#include "remote/host/process.h"

static void check_package(const struct node *package, struct problems *problems)
{
    bool plain = isalnum((unsigned char)package->text[0]);
    for (const char *c = package->text; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("+-._:=~@", *c);
    /* To apt, "name-" means that the package is to be removed. */
    if (!plain || text_ends(package->text, "-"))
        problems_add(problems, package->place, "'%s' is not a package's name; list each package on its own",
                     package->text);
}

static const struct schema package_row = {.type = SCHEMA_TEXT, .check = check_package};
static const struct schema command_row = {.type = SCHEMA_TEXT};

static const struct schema manager_rows[] = {
    {"apt", SCHEMA_LIST, "Packages for Debian and Ubuntu.", .each = &package_row},
    {"dnf", SCHEMA_LIST, "Packages for Fedora, RHEL and Amazon Linux.", .each = &package_row},
    {"yum", SCHEMA_LIST, "Packages for hosts with yum; by default those of dnf.", .each = &package_row},
    {"pacman", SCHEMA_LIST, "Packages for Arch.", .each = &package_row},
    {0},
};

static const struct schema package_forms[] = {
    {.type = SCHEMA_LIST, .each = &package_row},
    {.type = SCHEMA_MAP, .rows = manager_rows},
    {0},
};

const struct schema setup_rows[] = {
    {"packages", SCHEMA_EITHER, "Packages to install: a list, or a list for each package manager.",
     .rows = package_forms},
    {"commands", SCHEMA_LIST, "Commands that each host runs once, as its login user.", .each = &command_row},
    {0},
};

struct setup {
    struct journal *journal;
    struct host *host;
    double deadline_s;
    const struct listener *listener;
    bool on_controller; /* the host's files are this machine's */
    struct arena arena;
};

static bool ask(struct setup *setup, const char *script, char **answer, struct error *err)
{
    struct host_call call = {.host = setup->host, .what = "the setup", .script = script};
    bool ok = host_ask(call, &setup->arena, NULL, answer, err);
    *answer = text_trim(*answer);
    return ok;
}

/* NAMES have passed check_package, so they need no quoting. */
static bool install(struct setup *setup, const char *manager, const char *names, struct error *err)
{
    const char *host = setup->host->name;
    if (setup->on_controller)
        return error_set(
            err, "'%s' lacks the packages %s, and the lab installs nothing on this machine; run: sudo %s %s", host,
            names, text_equal(manager, "pacman") ? "pacman -S" : arena_printf(&setup->arena, "%s install", manager),
            names);
    listener_status(setup->listener, "Installing %s on '%s'", names, host);
    struct host_call call = {.host = setup->host,
                             .shell = HOST_ROOT,
                             .script = arena_printf(&setup->arena, "packages_install %s %s", manager, names),
                             .what = arena_printf(&setup->arena, "installing %s", names),
                             .timeout_s = setup->deadline_s};
    if (!host_become_root(setup->host, err))
        return error_wrap(err, "cannot install %s", names);
    bool ok = host_run(&call, err) && host_succeeded(&call, err);
    host_call_release(&call);
    return ok;
}

static bool install_printed(struct setup *setup, const char *manager, const char *script, struct error *err)
{
    char *missing;
    if (!ask(setup, script, &missing, err))
        return false;
    for (char *end = missing; (end = strchr(end, '\n'));)
        *end = ' ';
    return !*missing || install(setup, manager, missing, err);
}

static const struct node *packages_for(const struct node *packages, const char *manager)
{
    if (packages->type == NODE_LIST)
        return packages;
    const struct node *list = node_get(packages, manager);
    return !list && text_equal(manager, "yum") ? node_get(packages, "dnf") : list;
}

static bool provide_packages(struct setup *setup, const struct node *packages, struct error *err)
{
    char *manager;
    if (!ask(setup, "packages_manager", &manager, err))
        return false;
    if (!*manager)
        return error_set(err, "'%s' has none of apt, dnf, yum and pacman; install the packages with setup's 'commands'",
                         setup->host->name);
    const struct node *list = packages_for(packages, manager);
    if (!list)
        return error_set(err, "'%s' uses %s, for which setup's 'packages' has no list; add one", setup->host->name,
                         manager);
    struct buffer script = {0};
    buffer_printf(&script, "packages_missing %s", manager);
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&script, " %s", list->items[i]->text);
    return install_printed(setup, manager, buffer_finish(&script, &setup->arena), err);
}

static bool provide_programs(struct setup *setup, const struct names *programs, struct error *err)
{
    char *manager;
    if (!ask(setup, "packages_manager", &manager, err))
        return false;
    const char *words = text_join(&setup->arena, programs->texts, programs->count, " ");
    return !*manager ||
           install_printed(setup, manager, arena_printf(&setup->arena, "packages_lacking %s %s", manager, words), err);
}

/* A file on the host says that it has succeeded, so a command need not be harmless to repeat. */
static bool run_once(struct setup *setup, const char *command, struct error *err)
{
    struct arena *arena = &setup->arena;
    const char *folder = shell_quote(arena, arena_printf(arena, "%s/setup", setup->host->work));
    const char *mark = arena_printf(arena, "%s/%s", folder, digest_bytes(arena, command, strlen(command)));
    char *done;
    if (!ask(setup, arena_printf(arena, "[ ! -e %s ] || echo done", mark), &done, err))
        return false;
    if (*done)
        return true;
    const char *first_line = arena_copy(arena, command, strcspn(command, "\n"));
    listener_status(setup->listener, "Running '%s' on '%s'", first_line, setup->host->name);
    struct process_run run = {.journal = setup->journal,
                              .spec.command = arena_printf(arena, "exec 2>&1; cd; %s", command),
                              .spec.no_reaper = true, /* a daemon that it starts through sudo is meant to stay */
                              .timeout_s = setup->deadline_s};
    if (!process_run(&run, 1, arena, err))
        return false;
    if (process_succeeded(run.end))
        return ask(setup, arena_printf(arena, "mkdir -p %s && true >%s", folder, mark), &done, err);

    return error_set(err, "the setup command '%s' on '%s' %s", first_line, setup->host->name,
                     process_outcome(arena, &run));
}

bool setup_host(struct journal *journal, const struct node *section, const struct names *programs, double deadline_s,
                const struct listener *listener, struct error *err)
{
    struct host *host = journal_host(journal);
    struct setup setup = {journal, host, deadline_s, listener,
                          .on_controller = host->traits.confined || host->traits.unisolated};
    const struct node *packages = node_get(section, "packages"), *commands = node_get(section, "commands");
    bool ok = !node_count(packages) || provide_packages(&setup, packages, err);
    if (ok && node_count(commands) && setup.on_controller)
        listener_status(listener, "The lab runs no setup commands, as its hosts share this machine's files");
    for (size_t i = 0; ok && !setup.on_controller && i < node_count(commands); i++)
        ok = run_once(&setup, commands->items[i]->text, err);
    ok = ok && (programs->count == 0 || provide_programs(&setup, programs, err));
    arena_release(&setup.arena);
    return ok;
}
