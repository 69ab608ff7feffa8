#include "experiments/production/verify.h"
#include "base/choices.h"
#include "base/interrupt.h"
#include "base/names.h"
#include "base/text.h"
#include "cmd/experiment.h"
#include "cmd/listing.h"
#include "cmd/stored_matrix.h"
#include "cmd/terminal.h"
#include "remote/testbeds/testbed.h"

/* The roles that share a host, by the first of them. */
struct group {
    const struct role *role;
    struct expectation expected;
    bool read; /* on some host */
};

struct verification {
    struct arena *arena;
    struct group *groups;
    size_t group_count;
    struct table table;
    size_t counts[VERIFY_UNKNOWN + 1];
    struct names unread; /* settings */
};

static bool find_groups(struct verification *self, const struct invocation *call, const struct stored_cell *stored,
                        struct error *err)
{
    const struct role *only = NULL;
    if (flag_given(call, "host") &&
        !stored_matrix_role(&stored->roles, flag_value(call, "host", NULL), self->arena, &only, err))
        return false;
    struct names hosts = {.arena = self->arena};
    for (const struct role *role = stored->roles.items; role < stored->roles.items + stored->roles.count; role++) {
        if ((only && role != only) || names_add(&hosts, role->host) < self->group_count)
            continue;
        struct group *group = ARENA_PUSH(self->arena, self->groups, self->group_count);
        group->role = role;
        if (!stored_cell_check(stored, role->name, self->arena, err) ||
            !verify_expect(stored->matrix, &stored->cell, role->name, stored->source.record, self->arena,
                           &group->expected, err))
            return false;
    }
    return true;
}

static void add_columns(struct table *table)
{
    table_column(table, TABLE_TEXT, "host", NULL);
    table_column(table, TABLE_TEXT, "ssh", "Host");
    table_column(table, TABLE_TEXT, "setting", "Setting");
    table_column(table, TABLE_PROSE, "wanted", "Wanted");
    table_column(table, TABLE_PROSE, "observed", "Found");
    table_column(table, TABLE_TEXT, "status", "Status");
    table_column(table, TABLE_TEXT, "why", NULL);
}

static bool read_host(struct verification *self, struct group *group, struct host *host, struct error *err)
{
    static const char *const statuses[] = {
        [VERIFY_SAME] = "same", [VERIFY_DIFFERS] = "differs", [VERIFY_UNKNOWN] = "unknown"};
    struct verified *results;
    size_t count;
    group->read = true;
    if (!verify_host(host, &group->expected, self->arena, &results, &count, err))
        return false;
    for (const struct verified *each = results; each < results + count; each++) {
        const char *texts[] = {host->name, host->target, each->setting, each->wanted, each->observed};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            table_text(&self->table, texts[i]);
        table_text(&self->table, statuses[each->status])->tone = each->status == VERIFY_SAME ? TABLE_PLAIN : TABLE_BAD;
        table_text(&self->table, each->why);
        if (each->why)
            table_note(&self->table, "%s: %s.", host->target, each->why);
        self->counts[each->status]++;
    }
    return true;
}

static bool has_tunings(const struct group *group)
{
    return group->expected.settings.count && group->expected.settings.items->tuning;
}

/* A test bed with no client is taken to have none, and not to run it on the server. */
static bool read_group(struct verification *self, struct group *group, const struct testbed *testbed, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < testbed->name_count; i++) {
        const char *name = testbed->names[i];
        if (text_equal(name, group->role->host) ||
            (testbed_client_number(name) && text_equal(group->role->host, "client")))
            ok = read_host(self, group, testbed_host(testbed, name), err);
    }
    return ok;
}

static bool read_testbed(struct verification *self, const struct node *node, struct error *err)
{
    const char *kind = testbed_outline(node).kind;
    if (!text_equal(kind, "hosts"))
        return error_input(err, "the hosts of the test bed '%s' are made for each run; name hosts of your own", kind);
    struct testbed testbed;
    struct testbed_request request = {.node = node, .services = testbed_services(node), .only_reads = true};
    if (!testbed_open(&testbed, &request, err))
        return false;
    bool ok = true;
    for (struct group *group = self->groups; ok && group < self->groups + self->group_count; group++)
        ok = !has_tunings(group) || read_group(self, group, &testbed, err);
    testbed_close(&testbed);
    return ok;
}

/* The tunings of hosts that no test bed has, and the cell's changes that are no tunings. */
static bool find_unread(struct verification *self, bool host_named, struct error *err)
{
    for (const struct group *group = self->groups; group < self->groups + self->group_count; group++) {
        const struct cell_settings *settings = &group->expected.settings;
        if (has_tunings(group) && !group->read && (host_named || self->table.cell_count == 0))
            return error_input(err, "no test bed has the host '%s'; add it, under `services` if it is a service's",
                               group->role->host);
        for (const struct cell_setting *each = settings->items; each < settings->items + settings->count; each++) {
            if (each->tuning && !group->read)
                names_add(&self->unread, arena_printf(self->arena, "%s on '%s'", each->name, group->role->host));
            else if (!each->tuning && each->factors)
                names_add(&self->unread, each->name);
        }
    }
    return true;
}

static bool conclude(struct verification *self, const struct stored_cell *stored, bool json, struct error *err)
{
    size_t differing = self->counts[VERIFY_DIFFERS], unknown = self->counts[VERIFY_UNKNOWN];
    size_t all = self->counts[VERIFY_SAME] + differing + unknown;
    const char *cell = arena_printf(self->arena, "the cell %s of %s", stored->name, stored->source.data->title);
    struct listing listing = listing_begin(self->arena, json);
    if (json) {
        json_t *unread = json_array();
        for (size_t i = 0; i < self->unread.count; i++)
            json_array_append_new(unread, json_string(self->unread.texts[i]));
        json_object_update_new(listing.json,
                               json_pack("{sb sI ss so}", "ok", differing + unknown == 0, "run",
                                         (json_int_t)stored->run.id, "cell", stored->name, "unread", unread));
    }
    listing_table(&listing, "settings", &self->table);
    if (!listing_end(&listing, true, err))
        return false;
    fflush(stdout);
    if (self->unread.count)
        terminal_note("Not read: %s.", text_join(self->arena, self->unread.texts, self->unread.count, ", "));
    if (differing)
        return error_as(err, ERROR_GATE, "%zu of %zu readings differ%s from %s", differing, all,
                        differing == 1 ? "s" : "", cell);
    if (unknown)
        return error_set(err, "%zu of %zu readings cannot be compared with %s", unknown, all, cell);
    terminal_note(all ? "Every tuning that was read is as in %s." : "There is no tuning to read in %s.", cell);
    return true;
}

static bool run(struct invocation *call, struct error *err)
{
    if (!flag_given(call, "testbed"))
        return error_input(err, "name the hosts to read with --testbed FILE");
    const struct node **testbeds;
    size_t count;
    struct stored_cell stored;
    if (!experiment_load_testbeds(call, NULL, &testbeds, &count, err) || !stored_cell_open(call, &stored, err))
        return false;
    struct verification self = {call->arena, .table.arena = call->arena, .unread.arena = call->arena};
    add_columns(&self.table);
    interrupt_catch();
    bool ok = find_groups(&self, call, &stored, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_testbed(&self, testbeds[i], err);
    ok = ok && find_unread(&self, flag_given(call, "host"), err) && conclude(&self, &stored, flag_json(call), err);
    stored_cell_close(&stored);
    return ok;
}

static const struct flag flags[] = {
    {.name = "cell", .value = "CELL", .help = "Such as a=on,b=off, or baseline (default: recommended)."},
    {.name = "testbed",
     .value = "FILE",
     .help = "The hosts to read: a test bed file, or a mapping in braces.",
     .repeatable = true},
    {.name = "host",
     .value = "ROLE",
     .help = "Read only this role's host: server, client, or a service.",
     .choices = CHOICES("server", "client"),
     .takes_others = true},
    {0},
};

const struct command verify_command = {
    .name = "verify",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Check that hosts have the tunings of a cell",
    .description = "Reads each tuning of a cell on the hosts of a test bed, as a trial does, and exits with 3 if any "
                   "differs. It needs root or password-less sudo there, and changes nothing.\n\n" SOURCE_HELP,
    .flags = {flags, source_flags, db_flags, format_flags},
    .run = run,
};
