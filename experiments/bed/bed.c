#include "experiments/bed/bed.h"

#include "base/embedded.h"
#include "base/interrupt.h"
#include "experiments/bed/files.h"
#include "experiments/bed/full_disk.h"
#include "experiments/matrix/secrets.h"
#include "experiments/validate/service_rows.h"
#include "experiments/validate/validate.h"
#include "remote/host/journal_scripts.h"
#include "remote/testbeds/zone.h"

extern const struct embedded_file trial_files[];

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

void station_pass_status(void *context, const char *text)
{
    station_status(context, "%s", text);
}

void station_report_facts(const struct station *station, const char *host, const struct facts *facts)
{
    const struct station_listener *listener = &station->request.listener;
    for (size_t i = 0; listener->fact && i < facts->count; i++)
        listener->fact(listener->context, host, facts->items[i].name, facts->items[i].value);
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
    double boot_s = node_seconds(node_get(station->common, "deadlines"), "boot", 0);
    station->tuners[index] = tuner_open(station->journals[index], boot_s);
    station->rebooted[index] = sections_need_boots(station->request.plan, station_tune_section(index));
    host_load(host, embedded_text(trial_files, "experiments/trial/trial.sh"));
    struct facts facts = {0};
    if (!facts_gather(host, &station->arena, &facts, err))
        return false;
    station_report_facts(station, host->name, &facts);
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
    bool ok =
        journal_add(post->journal, &entry, NULL, err) && host_do(post->host, "making the trials' folders", make, err);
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
        .node = request->testbed, .pair = request->pair, .on_progress = station_pass_status, .context = station};
    if (!testbed_open(&station->testbed, &wanted, err))
        return false;
    if (!zone_check(&station->testbed, err)) {
        testbed_close(&station->testbed);
        return false;
    }
    struct cell first = plan_cell(request->plan, 0);
    station->common = matrix_resolve(request->plan->matrix, &first, &station->arena);
    if (!take_hosts(station, err) || !placement_pin(station, err)) {
        struct error later;
        full_disk_explain(&station->testbed, err);
        station_close(station, &later);
        return false;
    }
    station_report_facts(station, "", &station->testbed.facts);
    for (size_t i = 0; i < station->testbed.notice_count; i++)
        station_note(station, "%s", station->testbed.notices[i]);
    if (station->one_machine && server_wanted(station->common))
        station_note(station, "The server and the load ran on one host, so they competed for it and no network lay "
                              "between them.");
    return true;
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
