/* What a station does once, before its first trial: distances, setup and builds. */
#include <math.h>

#include "experiments/bed/bed.h"
#include "experiments/bed/setup.h"
#include "experiments/load/load.h"
#include "experiments/validate/service_rows.h"
#include "experiments/validate/validate.h"

bool station_measure_distance(struct station *station, struct error *err)
{
    const struct node *settings = station->common;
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
        station_report_facts(station, client->name, &facts);
    }
    return true;
}

bool station_set_up(struct station *station, struct error *err)
{
    const struct node *settings = station->common;
    for (size_t i = 0; i < station->post_count; i++) {
        struct setup_request request = {
            .journal = station->posts[i].journal,
            .section = node_get(settings, i == 0 ? "setup" : "setup_client"),
            .deadline_s = node_seconds(node_get(settings, "deadlines"), "build", 0),
            .on_notice = station_pass_status,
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
