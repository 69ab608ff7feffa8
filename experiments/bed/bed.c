#include "experiments/bed/bed.h"

#include "base/embedded.h"
#include "base/interrupt.h"
#include "experiments/bed/full_disk.h"
#include "experiments/roles/boots.h"
#include "remote/host/journal_scripts.h"
#include "remote/testbeds/zone.h"

extern const struct embedded_file bed_files[];

struct roles bed_roles(const struct bed *bed, const struct node *settings, struct arena *arena)
{
    return roles_of(settings, bed->testbed.client_count, arena);
}

struct bed_host *bed_host_of(const struct bed *bed, const struct role *role)
{
    for (size_t i = 0; i < bed->host_count; i++)
        if (bed->hosts[i].host == testbed_host(&bed->testbed, role->host))
            return &bed->hosts[i];
    return NULL;
}

/* The folders go through the journal, since a file in them may hold a secret. */
static bool make_folders(struct bed_host *held, struct error *err)
{
    struct arena arena = {0};
    const char *remove = arena_printf(&arena, "rm -rf %s", shell_quote(&arena, held->folder));
    /* If the hold ends meanwhile, the entry may have been replayed before the folders were there. */
    const char *make =
        arena_printf(&arena, "%s && mkdir -p %s && { %s || { %s; false; }; }", remove,
                     shell_quote(&arena, held->trial_folder), journal_script(held->journal, &arena, "true"), remove);
    /* The first try fails if a file arrives in the middle of it. */
    struct journal_entry entry = {
        .about = "the trials' folders", .command = arena_printf(&arena, "%s || %s", remove, remove), .lasting = true};
    files_forget(&held->files);
    bool ok =
        journal_add(held->journal, &entry, NULL, err) && host_do(held->host, "making the trials' folders", make, err);
    arena_release(&arena);
    return ok;
}

/* A host that has restored itself, as after a lock-out, has lost its folders, and gets them again. */
static bool empty_trial_folders(struct bed *bed, struct arena *arena, struct error *err)
{
    struct host_call *calls = ARENA_NEW(arena, struct host_call, bed->host_count);
    for (size_t i = 0; i < bed->host_count; i++) {
        const struct bed_host *held = &bed->hosts[i];
        const char *script = arena_printf(arena, "if [ -d %s ]; then folder_empty %s; else echo gone; fi",
                                          shell_quote(arena, held->folder), shell_quote(arena, held->trial_folder));
        calls[i] = (struct host_call){.host = held->host, .script = script, .what = "emptying $TRIAL_DIR"};
    }
    bool ok = host_run_all(calls, bed->host_count, err);
    for (size_t i = 0; i < bed->host_count; i++) {
        ok = ok && host_succeeded(&calls[i], err) && (calls[i].out.length == 0 || make_folders(&bed->hosts[i], err));
        host_call_release(&calls[i]);
    }
    return ok;
}

bool bed_place_files(struct bed *bed, const struct deployments *deployments, struct arena *arena, struct error *err)
{
    bool ok = empty_trial_folders(bed, arena, err);
    for (const struct deployment *each = deployments->items; ok && each < deployments->items + deployments->count;
         each++)
        ok = files_place(&bed_host_of(bed, each->role)->files, each, &bed->local_files, err);
    return ok;
}

static bool take_host(struct bed *bed, struct bed_host *held, const struct node *settings, const char *purpose,
                      struct error *err)
{
    struct host *host = held->host;
    interrupt_hold(true); /* a host that is half taken would stay locked until its lease lapses */
    bool taken = journal_take(host, purpose, &held->journal, err);
    interrupt_hold(false);
    if (!taken)
        return false;
    const char *recovered = journal_recovered(held->journal);
    if (*recovered)
        listener_status(&bed->listener, "Undid what an earlier run left on '%s':\n%s", host->name, recovered);
    bed->tuners[held - bed->hosts] =
        tuner_open(held->journal, node_seconds(node_get(settings, "deadlines"), "boot", 0));
    held->reboots = boots_needed(bed->plan->matrix, &bed->testbed, host);
    held->folder = arena_printf(&bed->arena, "%s/current", host->work);
    held->trial_folder = arena_printf(&bed->arena, "%s/trial", held->folder);
    host_load(host, embedded_text(bed_files, "experiments/bed/folders.sh"));
    struct facts facts = {0};
    if (!facts_gather(host, &bed->arena, &facts, err))
        return false;
    listener_facts(&bed->listener, host->name, &facts);
    bool can_reap;
    if (!process_can_reap(held->journal, &can_reap, err))
        return false;
    if (!can_reap)
        listener_note(&bed->listener,
                      "'%s' has neither perl nor python3, so what a command starts there through sudo or su can "
                      "outlive its trial unseen; install either.",
                      host->name);
    return true;
}

static bool take_hosts(struct bed *bed, const struct node *settings, const char *purpose, struct error *err)
{
    bed->host_count = bed->testbed.host_count;
    bed->hosts = ARENA_NEW(&bed->arena, struct bed_host, bed->host_count);
    bed->tuners = ARENA_NEW(&bed->arena, struct tuner *, bed->host_count);
    bool ok = true;
    for (size_t i = 0; ok && i < bed->host_count; i++) {
        bed->hosts[i].host = bed->testbed.hosts[i];
        ok = take_host(bed, &bed->hosts[i], settings, purpose, err);
    }
    for (size_t i = 0; ok && i < bed->host_count; i++)
        ok = make_folders(&bed->hosts[i], err);
    return ok;
}

static void report_testbed(struct bed *bed, const struct node *settings)
{
    listener_facts(&bed->listener, "", &bed->testbed.facts);
    for (size_t i = 0; i < bed->testbed.notice_count; i++)
        listener_note(&bed->listener, "%s", bed->testbed.notices[i]);
    struct roles roles = bed_roles(bed, settings, &bed->arena);
    struct role server = role_of_server(settings);
    for (size_t i = roles.service_count; server.runs && i < roles.count; i++)
        if (journal_same_machine(bed_host_of(bed, &server)->journal, bed_host_of(bed, &roles.items[i])->journal))
            listener_note(&bed->listener, "The server and the load ran on one host, so they competed for it and no "
                                          "network lay between them.");
}

static void report_progress(void *listener, const char *text)
{
    listener_status(listener, "%s", text);
}

static const char *past_fact(void *listener, const char *name)
{
    struct arena arena = {0};
    const char *value = listener_recall(listener, arena_printf(&arena, LISTENER_FACT_KEY "%s", name));
    arena_release(&arena);
    return value;
}

bool bed_open(struct bed *bed, const struct bed_request *request, struct error *err)
{
    const struct plan *plan = request->plan;
    *bed = (struct bed){.plan = plan,
                        .builder = request->builder,
                        .listener = request->listener,
                        .local_files.matrix_path = plan->matrix->path};
    bed->listener.matrix = plan->matrix;
    struct testbed_request wanted = {.node = request->testbed,
                                     .index = request->index,
                                     .services = plan->service_hosts,
                                     .on_progress = report_progress,
                                     .past_fact = past_fact,
                                     .context = &bed->listener};
    if (!testbed_open(&bed->testbed, &wanted, err))
        return false;
    if (!zone_check(&bed->testbed, err)) {
        testbed_close(&bed->testbed);
        return false;
    }
    struct cell first = plan_cell(plan, 0);
    const struct node *settings = matrix_resolve(plan->matrix, &first, &bed->arena);
    if (!take_hosts(bed, settings, request->purpose, err) || !files_pin(plan, &bed->local_files, err)) {
        struct error later;
        full_disk_explain(&bed->testbed, err);
        bed_close(bed, &later);
        return false;
    }
    report_testbed(bed, settings);
    return true;
}

bool bed_close(struct bed *bed, struct error *err)
{
    interrupt_hold(true);
    bool ok = tuner_close(bed->tuners, bed->host_count, err);
    for (size_t i = bed->host_count; i-- > 0;) {
        struct error later;
        ok = journal_release(bed->hosts[i].journal, ok ? err : &later) && ok;
        files_forget(&bed->hosts[i].files);
    }
    testbed_close(&bed->testbed);
    arena_release(&bed->local_files.arena);
    arena_release(&bed->arena);
    interrupt_hold(false);
    return ok;
}
