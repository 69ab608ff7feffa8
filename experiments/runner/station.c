#include "experiments/runner/station.h"

#include <math.h>

#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/runner/builds/setup.h"
#include "experiments/runner/full_disk.h"
#include "experiments/runner/placement.h"
#include "experiments/runner/secrets.h"
#include "experiments/runner/sections.h"
#include "experiments/runner/server_settings.h"
#include "experiments/runner/tools/load.h"
#include "remote/host/journal_scripts.h"
#include "remote/testbeds/zone.h"

extern const struct embedded_file runner_files[];

static void tell(const struct station *station, void (*callback)(void *, const char *), const char *format,
                 va_list arguments)
{
    struct arena arena = {0};
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    callback(station->request.listener.context,
             secrets_mask(station->request.plan->matrix, buffer_finish(&text, &arena), &arena));
    arena_release(&arena);
}

void station_status(struct station *station, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(station, station->request.listener.status, format, arguments);
    va_end(arguments);
}

void station_note(struct station *station, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(station, station->request.listener.note, format, arguments);
    va_end(arguments);
}

static void pass_status(void *context, const char *text)
{
    station_status(context, "%s", text);
}

static void report_facts(const struct station *station, const char *host, const struct facts *facts)
{
    const struct station_listener *listener = &station->request.listener;
    for (size_t i = 0; listener->fact && i < facts->count; i++)
        listener->fact(listener->context, host, facts->items[i].name, facts->items[i].value);
}

/* The cell whose settings stand for those that no factor can change. */
static const struct node *first_settings(struct station *station)
{
    struct cell cell = plan_cell(station->request.plan, 0);
    return matrix_resolve(station->request.plan->matrix, &cell, &station->arena);
}

static const char *tune_section(size_t host_index)
{
    return host_index == 0 ? "tune" : "tune_client";
}

static bool take_host(struct station *station, size_t index, struct error *err)
{
    struct host *host = station->testbed.hosts[index];
    interrupt_hold(true); /* a host that is half taken would stay locked until its lease lapses */
    bool taken = journal_take(host, station->request.purpose, &station->journals[index], err);
    interrupt_hold(false);
    if (!taken)
        return false;
    const char *recovered = journal_recovered(station->journals[index]);
    if (*recovered)
        station_status(station, "Undid what an earlier run left on '%s':\n%s", host->name, recovered);
    double boot_s = node_seconds(node_get(first_settings(station), "deadlines"), "boot", 0);
    station->tuners[index] = tuner_open(station->journals[index], boot_s);
    station->rebooted[index] = sections_need_boots(station->request.plan, tune_section(index));
    host_load(host, embedded_text(runner_files, "experiments/runner/trial.sh"));
    struct facts facts = {0};
    if (!facts_gather(host, &station->arena, &facts, err))
        return false;
    report_facts(station, host->name, &facts);
    return true;
}

/* The folders go through the journal, since a file in them may hold a secret. */
static bool make_folders(struct post *post, struct error *err)
{
    struct arena arena = {0};
    const char *remove = arena_printf(&arena, "rm -rf %s", shell_quote(&arena, post->folder));
    /* If the hold ends meanwhile, the entry may have been replayed before the folders were there. */
    const char *make = arena_printf(&arena, "%s && mkdir -p %s %s && { %s || { %s; false; }; }", remove,
                                    shell_quote(&arena, post->files_folder), shell_quote(&arena, post->trial_folder),
                                    journal_script(post->journal, &arena, "true"), remove);
    /* The first try fails if a file arrives in the middle of it. */
    struct journal_entry entry = {
        .about = "the trials' folders", .command = arena_printf(&arena, "%s || %s", remove, remove), .lasting = true};
    placement_forget(post->placement);
    bool ok = journal_add(post->journal, &entry, NULL, err) &&
              host_do(post->host, HOST_USER, "making the trials' folders", make, NULL, err);
    arena_release(&arena);
    return ok;
}

bool station_remake_folders(struct station *station, const struct host *host, struct error *err)
{
    for (size_t i = 0; i < station->post_count; i++)
        if (station->posts[i].host == host && !make_folders(&station->posts[i], err))
            return false;
    return true;
}

static bool add_post(struct station *station, size_t host_index, const char *role, struct error *err)
{
    struct host *host = station->testbed.hosts[host_index];
    struct arena *arena = &station->arena;
    const char *folder = arena_printf(arena, "%s/%s-post", host->work, role);
    struct post *post = ARENA_PUSH(arena, station->posts, station->post_count);
    *post = (struct post){
        .host = host,
        .journal = station->journals[host_index],
        .folder = folder,
        .trial_folder = arena_printf(arena, "%s/trial", folder),
        .files_folder = arena_printf(arena, "%s/files", folder),
        .placement = placement_open(),
    };
    if (host_index == 0) /* one host has one TRIAL_DIR, so that its hooks, server and load can meet there */
        post->trial_folder = station->posts[0].trial_folder;
    return make_folders(post, err);
}

static bool take_hosts(struct station *station, struct error *err)
{
    const struct testbed *testbed = &station->testbed;
    station->journals = ARENA_NEW(&station->arena, struct journal *, testbed->host_count);
    station->tuners = ARENA_NEW(&station->arena, struct tuner *, testbed->host_count);
    station->rebooted = ARENA_NEW(&station->arena, bool, testbed->host_count);
    for (size_t i = 0; i < testbed->host_count; i++)
        if (!take_host(station, i, err))
            return false;
    if (!add_post(station, 0, "server", err))
        return false;
    for (size_t i = testbed->host_count - testbed->client_count; i < testbed->host_count; i++) {
        station->one_machine |= i == 0 || journal_same_machine(station->journals[0], station->journals[i]);
        if (!add_post(station, i, testbed->hosts[i] == testbed->server ? "load" : testbed->hosts[i]->name, err))
            return false;
    }
    return true;
}

bool station_open(struct station *station, const struct station_request *request, struct error *err)
{
    *station = (struct station){.request = *request};
    struct testbed_request wanted = {
        .node = request->testbed, .pair = request->pair, .on_progress = pass_status, .context = station};
    if (!testbed_open(&station->testbed, &wanted, err))
        return false;
    if (!zone_check(&station->testbed, err)) {
        testbed_close(&station->testbed);
        return false;
    }
    if (!take_hosts(station, err) || !placement_pin(station, err)) {
        struct error later;
        full_disk_explain(&station->testbed, err);
        station_close(station, &later);
        return false;
    }
    report_facts(station, "", &station->testbed.facts);
    for (size_t i = 0; i < station->testbed.notice_count; i++)
        station_note(station, "%s", station->testbed.notices[i]);
    if (station->one_machine && server_wanted(first_settings(station)))
        station_note(station, "The server and the load ran on one host, so they competed for it and no network lay "
                              "between them.");
    return true;
}

bool station_measure_distance(struct station *station, struct error *err)
{
    const struct node *settings = first_settings(station);
    for (size_t i = 1; i < station->testbed.host_count; i++) {
        struct host *client = station->testbed.hosts[i];
        double seconds;
        if (!testbed_round_trip(&station->testbed, client, server_port(settings), &seconds, err)) {
            if (err->kind != ERROR_FAILED || server_wanted(settings))
                return false;
            continue; /* with no server, the port need not be open */
        }
        struct facts facts = {0};
        if (isfinite(seconds))
            facts_add(&facts, &station->arena, "round_trip_us", arena_printf(&station->arena, "%.1f", seconds * 1e6));
        report_facts(station, client->name, &facts);
    }
    return true;
}

bool station_set_up(struct station *station, struct error *err)
{
    const struct node *settings = first_settings(station);
    for (size_t i = 0; i < station->post_count; i++) {
        struct setup_request request = {
            .journal = station->posts[i].journal,
            .section = node_get(settings, i == 0 ? "setup" : "setup_client"),
            .deadline_s = node_seconds(node_get(settings, "deadlines"), "build", 0),
            .on_notice = pass_status,
            .context = station,
        };
        if (!setup_host(&request, err))
            return false;
    }
    return true;
}

struct building {
    struct station *station;
    enum build_role role;
    const char *cell_name;
};

static void announce_build(void *context, const struct host *host, const char *what)
{
    station_status(((struct building *)context)->station, "Building %s on '%s'", what, host->name);
}

static void warn_of_build(void *context, const char *text)
{
    station_note(((struct building *)context)->station, "%s", text);
}

static bool record_build(void *context, const struct host *host, const struct build *build, struct error *err)
{
    (void)err;
    const struct building *building = context;
    const struct station_listener *listener = &building->station->request.listener;
    struct store_build record = {
        .host = host->name,
        .key = build->key,
        .role = building->role == BUILD_SERVER ? "server" : "load",
        .cell = building->cell_name,
        .compiler = build->compiler,
        .flags = build->flags,
        .hash = build->hash,
        .cause = build->failure,
        .log = build->log,
    };
    if (listener->build)
        listener->build(listener->context, &record);
    return true;
}

bool station_build(struct station *station, const struct post *post, const struct cell *cell,
                   const struct node *settings, enum build_role role, const struct build **build, struct error *err)
{
    struct arena arena = {0};
    struct building building = {station, role, cell_name(station->request.plan->matrix, cell, &arena)};
    struct build_request request = {
        .journal = post->journal,
        .cell = settings,
        .role = role,
        .cell_name = building.cell_name,
        .deadline_s = node_seconds(node_get(settings, "deadlines"), "build", 0),
        .on_start = announce_build,
        .on_build = record_build,
        .on_warning = warn_of_build,
        .context = &building,
    };
    bool ok = builder_make(station->request.builder, &request, build, err);
    arena_release(&arena);
    return ok;
}

static bool prepare_post(struct station *station, size_t index, const struct cell *cell, const struct node *settings,
                         const struct build **failure, struct error *err)
{
    const struct post *post = &station->posts[index];
    const struct build *build, *probe = NULL;
    if (!station_build(station, post, cell, settings, index == 0 ? BUILD_SERVER : BUILD_LOAD, &build, err))
        return false;
    if (index == 1 && server_is_probed(settings) &&
        !station_build(station, post, cell, settings, BUILD_PROBE, &probe, err))
        return false;
    const struct build *failed = build && build->failure ? build : probe && probe->failure ? probe : NULL;
    if (failed && !*failure)
        *failure = failed;
    struct load_client client = {.journal = post->journal, .trial_folder = post->host->work, .build = build};
    return index == 0 || failed || load_find_tool(settings, &client, err);
}

bool station_prepare_cell(struct station *station, const struct cell *cell, const struct build **failure,
                          struct error *err)
{
    struct arena arena = {0};
    const struct node *settings = matrix_resolve(station->request.plan->matrix, cell, &arena);
    bool ok = true;
    *failure = NULL;
    for (size_t i = 0; ok && i < station->post_count; i++)
        ok = prepare_post(station, i, cell, settings, failure, err);
    arena_release(&arena);
    return ok;
}

static bool prepare_variant(void *context, const struct cell *cell, const struct node *settings, struct error *err)
{
    (void)settings;
    const struct build *failure;
    return station_prepare_cell(context, cell, &failure, err);
}

bool station_prepare(struct station *station, const struct cell *cells, size_t count, struct error *err)
{
    if (!station_set_up(station, err) || !station_measure_distance(station, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!prepare_variant(station, &cells[i], NULL, err))
            return false;
    const struct plan *plan = station->request.plan;
    return count || sections_each_variant(plan, sections_program_factors(plan->matrix), prepare_variant, station, err);
}

bool station_boot(struct station *station, const struct node *settings, struct error *err)
{
    struct arena arena = {0};
    struct tuner **tuners = ARENA_NEW(&arena, struct tuner *, station->testbed.host_count);
    const struct node **tunes = ARENA_NEW(&arena, const struct node *, station->testbed.host_count);
    size_t count = 0;
    for (size_t i = 0; i < station->testbed.host_count; i++) {
        if (!station->rebooted[i])
            continue;
        station_status(station, "Rebooting '%s'", station->testbed.hosts[i]->name);
        tuners[count] = station->tuners[i];
        tunes[count++] = node_get(settings, tune_section(i));
    }
    bool ok = count == 0 || tuner_boot(tuners, tunes, count, err);
    arena_release(&arena);
    return ok;
}

bool station_tune(struct station *station, const struct node *settings, const struct tuning_listener *listener,
                  struct error *err)
{
    struct arena arena = {0};
    const struct node **tunes = ARENA_NEW(&arena, const struct node *, station->testbed.host_count);
    for (size_t i = 0; i < station->testbed.host_count; i++)
        tunes[i] = node_get(settings, tune_section(i));
    bool ok = tuner_move(station->tuners, tunes, station->testbed.host_count, listener, err);
    arena_release(&arena);
    return ok;
}

/* Why going from the cell FROM to the cell TO changes nothing, or NULL if it may change something. */
static const char *why_idle(const struct station *station, const struct node *from, const struct node *to,
                            struct arena *arena)
{
    const char *why = NULL;
    for (size_t i = 0; i < station->testbed.host_count; i++) {
        const struct node *before = node_get(from, tune_section(i)), *after = node_get(to, tune_section(i));
        if (node_equal(before, after))
            continue;
        why = tuner_changes_nothing(station->tuners[i], before, after, arena);
        if (!why)
            return NULL;
    }
    return why;
}

static bool only_tunes(const struct node *patch)
{
    return node_count(patch) == (size_t)(node_get(patch, "tune") != NULL) + (node_get(patch, "tune_client") != NULL);
}

void station_note_idle_factors(struct station *station)
{
    const struct matrix *matrix = station->request.plan->matrix;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        const struct matrix_factor *factor = &matrix->factors[i];
        for (size_t level = 1; level < factor->level_count && only_tunes(factor->levels[0].patch); level++) {
            if (!only_tunes(factor->levels[level].patch))
                continue;
            struct arena arena = {0};
            struct cell from = {{0}}, to = {{0}};
            to.levels[i] = (uint16_t)level;
            const char *why =
                why_idle(station, matrix_resolve(matrix, &from, &arena), matrix_resolve(matrix, &to, &arena), &arena);
            if (why)
                station_note(station, "%s=%s changes nothing on this host: %s.", factor->name,
                             factor->levels[level].name, why);
            arena_release(&arena);
        }
    }
}

bool station_close(struct station *station, struct error *err)
{
    interrupt_hold(true);
    bool ok = tuner_close(station->tuners, station->testbed.host_count, err);
    for (size_t i = station->testbed.host_count; i-- > 0;) {
        struct error later;
        ok = journal_release(station->journals[i], ok ? err : &later) && ok;
    }
    testbed_close(&station->testbed);
    for (size_t i = 0; i < station->post_count; i++)
        placement_close(station->posts[i].placement);
    arena_release(&station->originals.arena);
    arena_release(&station->arena);
    interrupt_hold(false);
    return ok;
}
