#include "experiments/builds/cache.h"

#include <string.h>

#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/matrix/digest.h"
#include "remote/host/files.h"
#include "remote/host/process.h"

enum {
    KEY_DIGITS = 20,
    SUM_DIGITS = 64,
    QUOTED_LINES = 6,
    QUOTED_BYTES = 200
};

extern const struct embedded_file builds_files[];

struct attempt {
    struct arena *arena;
    const struct build_request *request;
    const struct build_spec *spec;
    const struct build_source *source;
    struct host *host;
    struct build *build;
    const char *what;   /* for messages */
    const char *entry;  /* quoted for the shell */
    const char *folder; /* this attempt's, or the published one */
    struct buffer log;
};

static const char *quoted(const struct attempt *attempt, const char *word)
{
    return shell_quote(attempt->arena, word);
}

/* Runs a script of cache.sh, as host_ask does. */
static bool ask(struct attempt *attempt, const char *script, int *status, char **out, struct error *err)
{
    struct host_call call = {.host = attempt->host,
                             .script = script,
                             .what = "keeping the cache of builds",
                             .timeout_s = 2 * attempt->request->deadline_s + HOST_TIMEOUT_S};
    return host_ask(call, attempt->arena, status, out, err);
}

static struct process_spec process_of(const struct attempt *attempt, const char *command)
{
    const struct build_spec *spec = attempt->spec;
    struct variables variables = {0};
    for (size_t i = 0; i < node_count(spec->env); i++)
        variables_set(attempt->arena, &variables, spec->env->items[i]->key, spec->env->items[i]->text);
    variables_set(attempt->arena, &variables, "CC", spec->cc);
    /* An empty CFLAGS is not the same as none: a configure script would drop its own -O2. */
    if (*spec->cflags)
        variables_set(attempt->arena, &variables, "CFLAGS", spec->cflags);
    if (*spec->ldflags)
        variables_set(attempt->arena, &variables, "LDFLAGS", spec->ldflags);
    if (spec->layout)
        variables_set(attempt->arena, &variables, "LAYOUT", arena_printf(attempt->arena, "%zu", spec->layout));
    if (attempt->build->folder)
        variables_set(attempt->arena, &variables, "BUILD_DIR", attempt->build->folder);
    return (struct process_spec){
        .command = arena_printf(attempt->arena, "exec 2>&1;%s%s %s", *spec->cflags ? "" : " unset CFLAGS;",
                                *spec->ldflags ? "" : " unset LDFLAGS;", command),
        .folder = attempt->build->folder,
        .variables = variables,

    };
}

static bool is_compiler_error(const char *line)
{
    return strstr(line, ": error: ") || strstr(line, ": fatal error: ") || strstr(line, ": undefined reference to ");
}

/* The lines of a log that best say what went wrong: from a compiler's first error if COMPILING, or else its last ones.
 * A test suite provokes errors on purpose, and sums up its failures at the end. */
static const char *failure_lines(struct arena *arena, const char *log, bool compiling)
{
    size_t count;
    char **lines = text_split(arena, log, "\r\n", &count);
    size_t first = count > QUOTED_LINES ? count - QUOTED_LINES : 0;
    for (size_t i = 0; compiling && i < first; i++)
        if (is_compiler_error(lines[i]))
            first = i;
    struct buffer text = {0};
    for (size_t i = first; i < count && i < first + QUOTED_LINES; i++)
        buffer_printf(&text, "%s\n    %.*s", i == first ? ":" : "", QUOTED_BYTES, lines[i]);
    return buffer_finish(&text, arena);
}

static void give_up(struct attempt *attempt, const char *cause)
{
    attempt->build->failure =
        arena_printf(attempt->arena, "the build of %s failed on '%s': %s", attempt->what, attempt->host->name, cause);
}

/* Software that is not C need not have `cc`, unless it names one. */
static bool find_compiler(struct attempt *attempt, const char **version, struct error *err)
{
    const struct build_spec *spec = attempt->spec;
    struct process_run run = {
        .journal = attempt->request->journal,
        .spec = process_of(attempt, "set -f; command -v ${CC%% *} >/dev/null || exit 127; LC_ALL=C $CC --version"),
        .timeout_s = HOST_TIMEOUT_S};
    if (!process_run(&run, 1, attempt->arena, err))
        return false;
    *version = process_succeeded(run.end) ? run.out : "";
    attempt->build->compiler = arena_copy(attempt->arena, *version, strcspn(*version, "\n"));
    bool needed = spec->own || node_get(spec->section, "cc") || node_get(spec->section, "cflags");
    if (!needed || run.end.code != 127)
        return true;
    const struct role *role = attempt->request->role;
    bool usual = text_equal(spec->cc, "cc") || text_equal(spec->cc, "gcc");
    const char *script = arena_printf(attempt->arena, "packages_cure %s", usual ? "cc" : "clang");
    char *cure = NULL;
    if ((usual || text_equal(spec->cc, "clang")) &&
        !host_ask((struct host_call){.host = attempt->host, .script = script}, attempt->arena, NULL, &cure, err))
        return false;
    give_up(attempt,
            arena_printf(attempt->arena, "the compiler '%s' is not installed; %s, or name its package in %s.packages",
                         spec->cc, cure ? text_trim(cure) : "install it there",
                         role->client                  ? "setup_client"
                         : role_is_named_service(role) ? arena_printf(attempt->arena, "%s.setup", role->key)
                                                       : "setup"));
    return true;
}

static bool find_key(struct attempt *attempt, struct error *err)
{
    struct arena *arena = attempt->arena;
    const char *compiler;
    char *machine;
    if (!find_compiler(attempt, &compiler, err) || !ask(attempt, "cache_machine", NULL, &machine, err))
        return false;
    const char *all = arena_printf(arena, "%s\n%s\n%s\n%s", build_spec_text(arena, attempt->spec), attempt->source->id,
                                   compiler, machine);
    attempt->build->key = arena_copy(arena, digest_bytes(arena, all, strlen(all)), KEY_DIGITS);
    attempt->entry = quoted(attempt, arena_printf(arena, "%s/builds/%s", attempt->host->cache, attempt->build->key));
    return true;
}

static void enter(struct attempt *attempt, const char *folder)
{
    attempt->folder = folder;
    attempt->build->folder = arena_printf(attempt->arena, "%s/tree", folder);
    if (attempt->spec->own)
        attempt->build->program =
            arena_printf(attempt->arena, "%s/perfexp-%s", attempt->build->folder, attempt->spec->own);
}

/* Takes on the published build that SCRIPT prints as cache_find does, if there is one. A lone program's hash is its
 * own, so that sha256sum can confirm it. */
static bool adopt(struct attempt *attempt, const char *script, bool *found, struct error *err)
{
    char *out;
    if (!ask(attempt, script, NULL, &out, err))
        return false;
    char *sums = strchr(out, '\n');
    *found = sums != NULL;
    if (!sums)
        return true;
    *sums++ = '\0';
    enter(attempt, out);
    size_t length = strlen(sums);
    if (length > SUM_DIGITS && strcspn(sums, "\n") == length - 1)
        attempt->build->hash = arena_copy(attempt->arena, sums, SUM_DIGITS);
    else if (length)
        attempt->build->hash = digest_bytes(attempt->arena, sums, length);
    return true;
}

static bool place_source(struct attempt *attempt, struct error *err)
{
    struct arena *arena = attempt->arena;
    char *out;
    if (!ask(attempt, arena_printf(arena, "cache_begin %s", attempt->entry), NULL, &out, err))
        return false;
    enter(attempt, text_trim(out));
    const char *archive = arena_printf(arena, "%s/archive", attempt->folder);
    if (!source_upload(attempt->source, attempt->host, attempt->build->folder, archive, err))
        return false;
    int status = 0;
    if (attempt->source->kind == SOURCE_ARCHIVE &&
        !ask(attempt, arena_printf(arena, "cache_unpack %s", quoted(attempt, attempt->folder)), &status, &out, err))
        return false;
    if (status != 0)
        give_up(attempt,
                arena_printf(arena, "its archive cannot be unpacked there%s", failure_lines(arena, out, false)));
    return true;
}

/* STEP is "command" or "check". Does nothing once the build has failed. */
static bool run_step(struct attempt *attempt, const char *step, const char *command, struct error *err)
{
    struct arena *arena = attempt->arena;
    if (!command || attempt->build->failure)
        return true;
    struct process_run run = {.journal = attempt->request->journal,
                              .spec = process_of(attempt, command),
                              .timeout_s = attempt->request->deadline_s};
    if (!process_run(&run, 1, arena, err))
        return false;
    const char *output = arena_printf(arena, "%s%s", run.out, run.errors);
    buffer_printf(&attempt->log, "$ %s\n%s", command, output);
    if (run.end.state == PROCESS_TIMED_OUT)
        give_up(attempt, arena_printf(arena, "its %s was still running after %s; raise deadlines.build", step,
                                      units_duration(run.timeout_s).text));
    else if (!process_succeeded(run.end))
        give_up(attempt, arena_printf(arena, "its %s %s%s", step, process_describe(arena, run.end),
                                      failure_lines(arena, output, text_equal(step, "command"))));
    return true;
}

static bool run_check(struct attempt *attempt, struct error *err)
{
    int status = 0;
    const char *script = arena_printf(attempt->arena, "cache_intact %s", quoted(attempt, attempt->folder));
    if (!run_step(attempt, "check", attempt->spec->check, err) ||
        (attempt->spec->check && !attempt->build->failure && !ask(attempt, script, &status, NULL, err)))
        return false;
    if (status != 0)
        give_up(attempt, "its check replaced or removed a program that its command had made; run the tests without "
                         "building again, or with the same settings");
    return true;
}

static bool make(struct attempt *attempt, struct error *err)
{
    struct arena *arena = attempt->arena;
    const char *own = attempt->spec->own;
    const char *command = own ? arena_printf(arena, "%ssh server/build.sh %s perfexp-%s%s",
                                             attempt->spec->without_tls ? "PERFEXP_TLS=off " : "", own, own,
                                             attempt->spec->layout ? " $LAYOUT" : "")
                              : attempt->spec->command;
    if (!place_source(attempt, err) || !run_step(attempt, "command", command, err))
        return false;
    if (attempt->build->failure)
        return true;
    const char *folder = quoted(attempt, attempt->folder);
    if (!ask(attempt, arena_printf(arena, "cache_sum %s", folder), NULL, NULL, err) || !run_check(attempt, err))
        return false;
    if (attempt->build->failure)
        return true;
    bool found;
    return host_upload(attempt->host, buffer_text(&attempt->log), attempt->log.length,
                       arena_printf(arena, "%s/log", attempt->folder), 0644, err) &&
           adopt(attempt, arena_printf(arena, "cache_publish %s %s", attempt->entry, folder), &found, err) &&
           (found || error_set(err, "cannot add a build to the cache '%s' of '%s'; empty that folder",
                               attempt->host->cache, attempt->host->name));
}

static bool find_or_make(struct attempt *attempt, bool *cached, struct error *err)
{
    struct arena *arena = attempt->arena;
    const char *find = arena_printf(arena, "cache_find %s", attempt->entry);
    if (!adopt(attempt, find, cached, err))
        return false;
    if (*cached)
        return true;
    /* Before the lock, which may be a long wait. */
    listener_status(attempt->request->listener, "Building %s on '%s'", attempt->what, attempt->host->name);
    bool ok = adopt(attempt, arena_printf(arena, "cache_lock %s && %s", attempt->entry, find), cached, err) &&
              (*cached || make(attempt, err));
    struct error later;
    interrupt_hold(true);
    bool unlocked = ask(attempt, "cache_unlock", NULL, NULL, ok ? err : &later);
    interrupt_hold(false);
    return ok && unlocked;
}

static const char *describe(struct arena *arena, const struct build_request *request, const struct build_spec *spec)
{
    const char *name = spec->own ? arena_printf(arena, "perfexp-%s", spec->own) : request->role->title;
    bool varies = spec->section && *request->cell_name;
    if (spec->layout)
        name = arena_printf(arena, "%s (layout %zu of %zu)", name, spec->layout, spec->layouts);
    return varies ? arena_printf(arena, "%s for %s", name, request->cell_name) : name;
}

static bool hash_code(struct attempt *attempt, struct error *err)
{
    int status;
    char *code;
    if (!ask(attempt, arena_printf(attempt->arena, "cache_code %s", quoted(attempt, attempt->folder)), &status, &code,
             err))
        return false;
    attempt->build->code = code;
    if (status != 0)
        give_up(attempt, "proving that its layouts differ takes readelf; install binutils there");
    return true;
}

bool cache_obtain(struct arena *arena, const struct build_request *request, const struct build_spec *spec,
                  const struct build_source *source, struct build *build, struct error *err)
{
    struct attempt attempt = {
        arena, request, spec, source, journal_host(request->journal), build, .what = describe(arena, request, spec)};
    const char *flags =
        arena_printf(arena, "%s%s%s", spec->cflags, *spec->cflags && *spec->ldflags ? " " : "", spec->ldflags);
    if (spec->layout)
        flags = arena_printf(arena, "%s%s(layout %zu)", flags, *flags ? " " : "", spec->layout);
    *build = (struct build){.flags = flags, .hash = "", .layout = spec->layout};
    host_load(attempt.host, embedded_text(builds_files, "experiments/builds/cache.sh"));
    bool cached = false, ok = find_key(&attempt, err) && (build->failure || find_or_make(&attempt, &cached, err));
    char *log = buffer_finish(&attempt.log, arena);
    if (ok && cached)
        ok = ask(&attempt, arena_printf(arena, "cat %s/log", quoted(&attempt, attempt.folder)), NULL, &log, err);
    build->log = log;
    return ok && (build->failure || spec->layouts < 2 || hash_code(&attempt, err));
}
