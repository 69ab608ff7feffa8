#include "experiments/trial/container.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/trial/recorder.h"
#include "experiments/validate/service_rows.h"
#include "remote/host/files.h"

static const double LISTEN_PAUSE_S = 0.02;

extern const struct embedded_file trial_files[];

struct container {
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

static const struct node *container_section(const struct node *settings)
{
    return node_get(node_get(settings, "server"), "container");
}

static const char *setting(const struct trial *trial, const char *key, const char *fallback)
{
    return node_text(container_section(trial->settings), key, fallback);
}

static struct host *host_of(const struct trial *trial)
{
    return trial->posts[0].post->host;
}

/* Runs SCRIPT on the server's host. *OUTPUT is what it printed; on failure its errors, if it printed nothing else. */
static bool ask(struct trial *trial, const char *script, bool *held, char **output, struct error *err)
{
    struct host_call call = {.host = host_of(trial),
                             .script = script,
                             .what = "asking the container engine",
                             .timeout_s = trial_deadline_s(trial, "build")};
    int status;
    bool ok = host_ask(call, trial->arena, &status, output, err);
    *held = status == 0;
    return ok;
}

static void add_evidence(struct trial *trial, const char *key, const char *wanted, const char *observed, bool held)
{
    const char *status = !held ? "failed" : wanted ? "applied" : "observed";
    trial_add_evidence(trial, (struct store_evidence){host_of(trial)->name, "server",
                                                      arena_printf(trial->arena, "server.container.%s", key), wanted,
                                                      observed, status});
}

static bool find_engine(struct trial *trial, struct container *container, struct error *err)
{
    struct host *host = host_of(trial);
    const char *wanted = setting(trial, "engine", NULL);
    bool lab = host->traits.confined || host->traits.unisolated, found;
    if (host->traits.unisolated || (lab && text_equal(wanted, "docker")))
        return error_set(err, "the container would run in this machine's own network, outside the lab; use %s",
                         host->traits.unisolated ? "testbed: vm or real hosts" : "podman, testbed: vm or real hosts");
    const char *folder = shell_quote(trial->arena, arena_printf(trial->arena, "%s/containers", host->work));
    const char *script =
        lab ? arena_printf(trial->arena, "container_confine %s", folder)
            : arena_printf(trial->arena, "container_find_engine %s", wanted ? wanted : "docker podman");
    char *output;
    host_load(host, embedded_text(trial_files, "experiments/trial/container.sh"));
    if (!ask(trial, script, &found, &output, err))
        return false;
    size_t count;
    char **lines = text_split(trial->arena, output, "\n", &count);
    if (!found || count < 3)
        return error_set(err, "'%s' cannot run a container%s; %s", host->name, trial_last_words(trial, output),
                         lab ? "see docs/builds.md, or use real hosts"
                             : "install Docker or Podman, as setup.packages can");
    *container = (struct container){lines[0], lines[1], count > 3 ? lines[3] : "", .journalled = false};
    add_evidence(trial, "engine", wanted, lines[2], true);
    return true;
}

/* *FOUND is "ID DIGEST...", with the id as Docker writes it. */
static bool look_up_image(struct trial *trial, const struct container *container, const char *image, char ***found,
                          struct error *err)
{
    bool held;
    char *output;
    const char *script =
        arena_printf(trial->arena, "container_resolve %s %s", shell_quote(trial->arena, image), container->engine);
    if (!ask(trial, script, &held, &output, err))
        return false;
    *found = text_split(trial->arena, output, " \n", NULL);
    if (!held || !**found)
        return error_set(err, "'%s' does not have the image '%s', and cannot pull it%s", host_of(trial)->name, image,
                         trial_last_words(trial, output));
    if (!text_starts(**found, "sha256:"))
        **found = arena_printf(trial->arena, "sha256:%s", **found);
    return true;
}

/* The run keeps "ID DIGEST", so a tag that moves later changes nothing, after a resume or on another host. */
static bool resolve_image(struct trial *trial, struct container *container, struct error *err)
{
    const struct station_listener *listener = &trial->station->request.listener;
    const char *tag = setting(trial, "image", ""), *key = arena_printf(trial->arena, "image %s", tag);
    const char *known = listener->recall ? listener->recall(listener->context, key) : NULL;
    char **found, **pinned = text_split(trial->arena, known ? known : "", " ", NULL);
    if (!known)
        station_status(trial->station, "Finding the image %s on '%s'", tag, host_of(trial)->name);
    bool ok = false;
    for (char **name = pinned; !ok && *name; name++)
        if (!(ok = look_up_image(trial, container, *name, &found, err)) && err->kind != ERROR_FAILED)
            return false;
    if (!ok && !look_up_image(trial, container, tag, &found, err))
        return false;
    if (*pinned && !text_equal(*pinned, *found))
        return error_set(err, "this run began with the image %s, but on '%s' the name '%s' is now %s; run with --fresh",
                         *pinned, host_of(trial)->name, tag, *found);
    if (!known && listener->remember)
        listener->remember(listener->context, key,
                           arena_printf(trial->arena, "%s %s", found[0], found[1] ? found[1] : ""));
    container->image = *found;
    add_evidence(trial, "image", tag, *found, true);
    return true;
}

static bool enter_in_journal(struct trial *trial, struct container *container, struct error *err)
{
    container->name = arena_printf(trial->arena, "perfexp-%" PRIx64, (uint64_t)(clock_wall_s() * 1e6));
    struct journal_entry entry = {
        .about = arena_printf(trial->arena, "container %s", container->name),
        .command = arena_printf(trial->arena, "%s rm -f -v %s || ! %s container inspect %s >/dev/null 2>&1",
                                container->engine, container->name, container->engine, container->name),
        .lasting = true,
    };
    container->journalled = journal_add(trial->posts[0].post->journal, &entry, &container->entry, err);
    return container->journalled;
}

static void add_flag(struct buffer *command, const char *flag, const char *value)
{
    buffer_printf(command, " %s ", flag);
    buffer_add_quoted(command, value);
}

static void add_folders(struct trial *trial, struct buffer *command)
{
    const struct trial_post *post = &trial->posts[0];
    const char *folders[] = {post->post->trial_folder, post->post->files_folder,
                             post->build ? post->build->folder : NULL};
    for (size_t i = 0; i < COUNT_OF(folders) && folders[i]; i++)
        add_flag(command, "--volume", arena_printf(trial->arena, "%s:%s", folders[i], folders[i]));
    add_flag(command, "--workdir", post->post->trial_folder);
    add_flag(command, "--security-opt", "label=disable"); /* or SELinux would hide those folders */
}

/* The engine takes values from its own environment, so secrets stay off its command line. What is meant only for the
 * server, and would upset the engine, is taken out of that environment. */
static void add_variables(struct trial *trial, struct process_spec *spec, struct buffer *command)
{
    struct process_variable *kept = ARENA_NEW(trial->arena, struct process_variable, spec->variable_count);
    size_t count = 0;
    for (size_t i = 0; i < spec->variable_count; i++) {
        const char *name = spec->variables[i].name;
        if (text_starts(name, "LD_") || text_equal(name, "PATH") || text_equal(name, "HOME")) {
            add_flag(command, "--env", arena_printf(trial->arena, "%s=%s", name, spec->variables[i].value));
        } else {
            add_flag(command, "--env", name);
            kept[count++] = spec->variables[i];
        }
    }
    spec->variables = kept;
    spec->variable_count = count;
}

static bool add_isolation(struct trial *trial, struct buffer *command, struct error *err)
{
    const char *network = setting(trial, "network", "host"), *seccomp = setting(trial, "seccomp", "default");
    int port = server_port(trial->settings);
    add_flag(command, "--network", network);
    if (text_equal(network, "bridge"))
        buffer_printf(command, " --publish %d:%d", port, port);
    if (text_equal(seccomp, "default"))
        return true;
    bool file = !text_equal(seccomp, "unconfined");
    const char *placed = arena_printf(trial->arena, "%s/./.perfexp-seccomp.json", trial->posts[0].post->trial_folder);
    add_flag(command, "--security-opt", arena_printf(trial->arena, "seccomp=%s", file ? placed : seccomp));
    return !file || (host_upload_file(host_of(trial), seccomp, placed, err) &&
                     originals_check(&trial->station->originals, seccomp, NULL, err));
}

/* A container's first process ignores SIGTERM unless it handles it, so a user's command runs as a shell's child. */
static void add_program(struct trial *trial, const struct container *container, const struct process_spec *spec,
                        struct buffer *command)
{
    const struct node *args = node_get(container_section(trial->settings), "args");
    for (size_t i = 0; i < node_count(args); i++)
        buffer_printf(command, " %s", shell_quote(trial->arena, args->items[i]->text));
    if (spec->words)
        buffer_printf(command, " --entrypoint '' %s %s", container->image, spec->command);
    else
        buffer_printf(command, " --entrypoint /bin/sh %s -c %s", container->image,
                      shell_quote(trial->arena, arena_printf(trial->arena, "%s\nexit $?", spec->command)));
}

bool container_wrap(struct trial *trial, struct process_spec *spec, struct error *err)
{
    if (!container_section(trial->settings))
        return true;
    struct container *container = trial->container = ARENA_NEW(trial->arena, struct container, 1);
    if (!find_engine(trial, container, err) || !resolve_image(trial, container, err) ||
        !enter_in_journal(trial, container, err))
        return false;
    struct buffer command = {0};
    buffer_printf(&command,
                  "mkdir -p \"$FILES_DIR\"\nid=$(ulimit -S -w 2>/dev/null || ulimit -S -x)\n"
                  "%s create --name %s --stop-timeout 1 --ulimit \"locks=$id:-1\" %s",
                  container->engine, container->name, container->engine_flags);
    /* Podman's containers inherit the affinity of the command; Docker's come from its daemon. */
    if (spec->cpus && text_equal(container->engine_name, "docker"))
        add_flag(&command, "--cpuset-cpus", spec->cpus);
    add_folders(trial, &command);
    add_variables(trial, spec, &command);
    bool ok = add_isolation(trial, &command, err);
    add_program(trial, container, spec, &command);
    /* This shell outlasts a SIGTERM, so that a stop waits for the container, even one that is still starting. */
    buffer_printf(&command,
                  " >/dev/null || exit\ntrap : TERM\n"
                  "(ulimit -S -w unlimited 2>/dev/null || ulimit -S -x unlimited; exec %s start --attach %s)\nexit $?",
                  container->engine, container->name);
    spec->command = buffer_finish(&command, trial->arena);
    spec->words = false;
    return ok;
}

bool container_listens(struct trial *trial, const char **why_not, struct error *err)
{
    if (!trial->container)
        return true;
    bool listens;
    char *output;
    const char *script = arena_printf(trial->arena, "%s\ncontainer_listens %d $ids", process_ids_script(trial->server),
                                      server_port(trial->settings));
    if (!ask(trial, script, &listens, &output, err))
        return false;
    if (listens)
        return true;
    *why_not = ": nothing listens inside its container";
    return host_sleep(host_of(trial), LISTEN_PAUSE_S, err);
}

bool container_prove(struct trial *trial, struct error *err)
{
    if (!trial->container)
        return true;
    bool held;
    char *output;
    size_t count;
    if (!ask(trial, "container_observe", &held, &output, err))
        return false;
    char **seen = text_split(trial->arena, output, "\n", &count);
    if (!held || count != 2)
        return error_set(err, "cannot look into the container on '%s'%s", host_of(trial)->name,
                         trial_last_words(trial, output));
    const char *network = setting(trial, "network", "host"), *seccomp = setting(trial, "seccomp", "default");
    bool own_filter = node_switch(node_get(node_get(trial->settings, "server"), "options"), "seccomp", false);
    bool network_held = text_equal(network, seen[0]);
    bool seccomp_held = own_filter || text_equal(seccomp, "unconfined") == text_equal(seen[1], "unconfined");
    add_evidence(trial, "network", network, seen[0], network_held);
    add_evidence(trial, "seccomp", seccomp, seen[1], seccomp_held);
    if (network_held && seccomp_held)
        return true;
    return error_set(err,
                     "the container on '%s' has the network '%s' and is %s, though its network is to be '%s' and "
                     "its seccomp profile '%s'; see to its 'args' and the engine's own configuration",
                     host_of(trial)->name, seen[0], seen[1], network, seccomp);
}

bool container_remove(struct trial *trial, struct error *err)
{
    const struct container *container = trial->container;
    trial->container = NULL;
    if (!container || !container->journalled)
        return true;
    interrupt_hold(true);
    bool ok = journal_undo(trial->posts[0].post->journal, container->entry, err);
    interrupt_hold(false);
    return ok;
}
