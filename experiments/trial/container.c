#include "experiments/trial/container.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/builds/build.h"
#include "remote/host/files.h"
#include "store/rows/source.h"

static const double LISTEN_PAUSE_S = 0.02;

extern const struct embedded_file trial_files[];

struct container {
    const struct deployment *service;
    struct recorder *recorder;
    struct arena *arena;
    const struct node *section;
    const char *engine_name;
    const char *engine, *engine_flags; /* shell words */
    const char *image, *name;
    bool journalled;
    size_t entry;
};

static void check_image(const struct node *image, struct problems *problems)
{
    if (!*image->text || *image->text == '-' || strpbrk(image->text, " \t\r\n"))
        problems_add(problems, image->place, "'%s' is not an image's name, such as docker.io/library/redis:7",
                     image->text);
}

static const struct schema word_row = {.type = SCHEMA_TEXT};
static const struct schema seccomp_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"default", "unconfined", NULL}},
    {.type = SCHEMA_PATH},
    {0},
};

const struct schema container_rows[] = {
    {"image", SCHEMA_TEXT, "The image; its tag is resolved once for a run.", .required = true, .check = check_image},
    {"engine", SCHEMA_CHOICE, "By default the first of the two that works on the host.",
     .choices = (const char *const[]){"docker", "podman", NULL}},
    {"network", SCHEMA_CHOICE, "The host's own network, or the engine's bridge with $PORT published.", "host",
     .choices = (const char *const[]){"host", "bridge", NULL}},
    {"seccomp", SCHEMA_EITHER, "The engine's default profile, unconfined, or a local file that holds a profile.",
     "default", .rows = seccomp_forms},
    {"args", SCHEMA_LIST, "More words for the engine's `create`.", .each = &word_row},
    {0},
};

struct container *container_open(const struct deployment *service, struct recorder *recorder)
{
    struct container container = {service, recorder, recorder->arena, .section = service->role->container};
    return container.section ? arena_copy(recorder->arena, &container, sizeof container) : NULL;
}

/* Runs SCRIPT on the service's host. *OUTPUT is what it printed; on failure its errors, if it printed nothing else. */
static bool ask(struct container *container, const char *script, bool *held, char **output, struct error *err)
{
    struct host_call call = {.host = container->service->host,
                             .script = script,
                             .what = "asking the container engine",
                             .timeout_s = deployment_deadline_s(container->service, "build")};
    int status;
    bool ok = host_ask(call, container->arena, &status, output, err);
    *held = status == 0;
    return ok;
}

static void add_evidence(struct container *container, const char *key, const char *wanted, const char *observed,
                         bool held)
{
    service_add_proof(container->service, container->recorder, arena_printf(container->arena, "container.%s", key),
                      wanted, observed, held);
}

static bool find_engine(struct container *container, struct error *err)
{
    struct host *host = container->service->host;
    const char *wanted = node_text(container->section, "engine", NULL);
    bool lab = host->traits.confined || host->traits.unisolated, found;
    if (host->traits.unisolated || (lab && text_equal(wanted, "docker")))
        return error_set(err, "the container would run in this machine's own network, outside the lab; use %s",
                         host->traits.unisolated ? "testbed: vm or real hosts" : "podman, testbed: vm or real hosts");
    const char *folder = shell_quote(container->arena, arena_printf(container->arena, "%s/containers", host->work));
    const char *script =
        lab ? arena_printf(container->arena, "container_confine %s", folder)
            : arena_printf(container->arena, "container_find_engine %s", wanted ? wanted : "docker podman");
    char *output;
    host_load(host, embedded_text(trial_files, "experiments/trial/service_proof.sh"));
    host_load(host, embedded_text(trial_files, "experiments/trial/container.sh"));
    if (!ask(container, script, &found, &output, err))
        return false;
    size_t count;
    char **lines = text_split(container->arena, output, "\n", &count);
    if (!found || count < 3)
        return error_set(
            err, "'%s' cannot run a container%s; %s", host->name, recorder_last_words(container->recorder, output),
            lab ? "see docs/servers.md, or use real hosts" : "install Docker or Podman, as setup.packages can");
    container->engine_name = lines[0];
    container->engine = lines[1];
    container->engine_flags = count > 3 ? lines[3] : "";
    add_evidence(container, "engine", wanted, lines[2], true);
    return true;
}

/* *FOUND is "ID DIGEST...", with the id as Docker writes it. */
static bool look_up_image(struct container *container, const char *image, char ***found, struct error *err)
{
    bool held;
    char *output;
    const char *script = arena_printf(container->arena, "container_resolve %s %s", shell_quote(container->arena, image),
                                      container->engine);
    if (!ask(container, script, &held, &output, err))
        return false;
    *found = text_split(container->arena, output, " \n", NULL);
    if (!held || !**found)
        return error_set(err, "'%s' does not have the image '%s', and cannot pull it%s", container->service->host->name,
                         image, recorder_last_words(container->recorder, output));
    if (!text_starts(**found, "sha256:"))
        **found = arena_printf(container->arena, "sha256:%s", **found);
    return true;
}

/* The run keeps "ID DIGEST", so a tag that moves later changes nothing, after a resume or on another host. */
static bool resolve_image(struct container *container, struct error *err)
{
    const struct listener *listener = container->recorder->listener;
    const char *tag = node_text(container->section, "image", ""),
               *key = arena_printf(container->arena, "image %s", tag);
    const char *known = listener_recall(listener, key);
    char **found, **pinned = text_split(container->arena, known ? known : "", " ", NULL);
    if (!known)
        listener_status(listener, "Finding the image %s on '%s'", tag, container->service->host->name);
    bool ok = false;
    for (char **name = pinned; !ok && *name; name++)
        if (!(ok = look_up_image(container, *name, &found, err)) && err->kind != ERROR_FAILED)
            return false;
    if (!ok && !look_up_image(container, tag, &found, err))
        return false;
    if (*pinned && !text_equal(*pinned, *found))
        return error_set(err, "this run began with the image %s, but on '%s' the name '%s' is now %s; run with --fresh",
                         *pinned, container->service->host->name, tag, *found);
    if (!known) {
        /* An image that no registry has given out has only its id. */
        const char *at = found[1] ? strchr(found[1], '@') : NULL;
        struct store_source source = {"image", tag, "", at ? at + 1 : found[0], ""};
        listener_remember(listener, store_source_key(container->arena, &source),
                          store_source_value(container->arena, &source));
        listener_remember(listener, key, arena_printf(container->arena, "%s %s", found[0], found[1] ? found[1] : ""));
    }
    container->image = *found;
    add_evidence(container, "image", tag, *found, true);
    return true;
}

static bool enter_in_journal(struct container *container, struct error *err)
{
    container->name = arena_printf(container->arena, "perfexp-%" PRIx64, (uint64_t)(clock_wall_s() * 1e6));
    struct journal_entry entry = {
        .about = arena_printf(container->arena, "container %s", container->name),
        .command = arena_printf(container->arena, "%s rm -f -v %s || ! %s container inspect %s >/dev/null 2>&1",
                                container->engine, container->name, container->engine, container->name),
        .lasting = true,
    };
    container->journalled = journal_add(container->service->journal, &entry, &container->entry, err);
    return container->journalled;
}

static void add_flag(struct buffer *command, const char *flag, const char *value)
{
    buffer_printf(command, " %s ", flag);
    buffer_add_quoted(command, value);
}

static void add_folders(struct container *container, struct buffer *command)
{
    const struct deployment *service = container->service;
    const char *folders[] = {service->trial_folder, service->files_folder,
                             service->build ? service->build->folder : NULL};
    for (size_t i = 0; i < COUNT_OF(folders) && folders[i]; i++)
        add_flag(command, "--volume", arena_printf(container->arena, "%s:%s", folders[i], folders[i]));
    add_flag(command, "--workdir", service->trial_folder);
    add_flag(command, "--security-opt", "label=disable"); /* or SELinux would hide those folders */
}

/* The engine takes values from its own environment, so secrets stay off its command line. What is meant only for the
 * service, and would upset the engine, is taken out of that environment. */
static void add_variables(struct container *container, struct process_spec *spec, struct buffer *command)
{
    struct variables kept = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        const char *name = spec->variables.items[i].name, *value = spec->variables.items[i].value;
        if (text_starts(name, "LD_") || text_equal(name, "PATH") || text_equal(name, "HOME")) {
            add_flag(command, "--env", arena_printf(container->arena, "%s=%s", name, value));
        } else {
            add_flag(command, "--env", name);
            variables_set(container->arena, &kept, name, value);
        }
    }
    spec->variables = kept;
}

static bool add_isolation(struct container *container, struct local_files *local_files, struct buffer *command,
                          struct error *err)
{
    const char *network = node_text(container->section, "network", "host"),
               *seccomp = node_text(container->section, "seccomp", "default");
    int port = container->service->role->port;
    add_flag(command, "--network", network);
    if (text_equal(network, "bridge"))
        buffer_printf(command, " --publish %d:%d", port, port);
    if (text_equal(seccomp, "default"))
        return true;
    bool file = !text_equal(seccomp, "unconfined");
    const char *placed = arena_printf(container->arena, "%s/./.perfexp-seccomp.json", container->service->trial_folder);
    add_flag(command, "--security-opt", arena_printf(container->arena, "seccomp=%s", file ? placed : seccomp));
    return !file || (host_upload_file(container->service->host, seccomp, placed, err) &&
                     local_files_check(local_files, seccomp, err));
}

/* A container's first process ignores SIGTERM unless it handles it, so a user's command runs as a shell's child. */
static void add_program(struct container *container, const struct process_spec *spec, struct buffer *command)
{
    const struct node *args = node_get(container->section, "args");
    for (size_t i = 0; i < node_count(args); i++)
        buffer_printf(command, " %s", shell_quote(container->arena, args->items[i]->text));
    if (spec->words)
        buffer_printf(command, " --entrypoint '' %s %s", container->image, spec->command);
    else
        buffer_printf(command, " --entrypoint /bin/sh %s -c %s", container->image,
                      shell_quote(container->arena, arena_printf(container->arena, "%s\nexit $?", spec->command)));
}

bool container_wrap(struct container *container, struct local_files *local_files, struct process_spec *spec,
                    struct error *err)
{
    if (!container)
        return true;
    if (!find_engine(container, err) || !resolve_image(container, err) || !enter_in_journal(container, err))
        return false;
    struct buffer command = {0};
    buffer_printf(&command,
                  "mkdir -p \"$FILES_DIR\"\nid=$(ulimit -S -w 2>/dev/null || ulimit -S -x)\n"
                  "%s create --name %s --stop-timeout 1 --ulimit \"locks=$id:-1\" %s",
                  container->engine, container->name, container->engine_flags);
    /* Podman's containers inherit the affinity of the command; Docker's come from its daemon. */
    if (spec->cpus && text_equal(container->engine_name, "docker"))
        add_flag(&command, "--cpuset-cpus", spec->cpus);
    add_folders(container, &command);
    add_variables(container, spec, &command);
    bool ok = add_isolation(container, local_files, &command, err);
    add_program(container, spec, &command);
    /* This shell outlasts a SIGTERM, so that a stop waits for the container, even one that is still starting. */
    buffer_printf(&command,
                  " >/dev/null || exit\ntrap : TERM\n"
                  "(ulimit -S -w unlimited 2>/dev/null || ulimit -S -x unlimited; exec %s start --attach %s)\nexit $?",
                  container->engine, container->name);
    spec->command = buffer_finish(&command, container->arena);
    spec->words = false;
    spec->no_reaper = true; /* the engine's own processes are not the server's */
    return ok;
}

bool container_listens(struct container *container, const char **why_not, struct error *err)
{
    if (!container)
        return true;
    bool listens;
    char *output;
    const char *script = arena_printf(container->arena, "%s\ncontainer_listens %d $ids",
                                      process_ids_script(container->service->process), container->service->role->port);
    if (!ask(container, script, &listens, &output, err))
        return false;
    if (listens)
        return true;
    *why_not = ": nothing listens inside its container";
    return host_sleep(container->service->host, LISTEN_PAUSE_S, err);
}

bool container_prove(struct container *container, struct error *err)
{
    if (!container)
        return true;
    bool held;
    char *output;
    size_t count;
    if (!ask(container, "container_observe", &held, &output, err))
        return false;
    char **seen = text_split(container->arena, output, "\n", &count);
    if (!held || count != 2)
        return error_set(err, "cannot look into the container on '%s'%s", container->service->host->name,
                         recorder_last_words(container->recorder, output));
    const char *network = node_text(container->section, "network", "host"),
               *seccomp = node_text(container->section, "seccomp", "default");
    bool own_filter = node_switch(node_get(container->service->role->program, "options"), "seccomp", false);
    bool network_held = text_equal(network, seen[0]);
    bool seccomp_held = own_filter || text_equal(seccomp, "unconfined") == text_equal(seen[1], "unconfined");
    add_evidence(container, "network", network, seen[0], network_held);
    add_evidence(container, "seccomp", seccomp, seen[1], seccomp_held);
    if (network_held && seccomp_held)
        return true;
    return error_set(err,
                     "the container on '%s' has the network '%s' and is %s, though its network is to be '%s' and "
                     "its seccomp profile '%s'; see to its 'args' and the engine's own configuration",
                     container->service->host->name, seen[0], seen[1], network, seccomp);
}

bool container_remove(struct container *container, struct error *err)
{

    if (!container || !container->journalled)
        return true;
    interrupt_hold(true);
    bool ok = journal_undo(container->service->journal, container->entry, err);
    interrupt_hold(false);
    return ok;
}
