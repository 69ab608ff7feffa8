/* `testbed: {ec2: ...}`: instances that are launched for the run, or were kept by an earlier one. */
#include "remote/testbeds/kind.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/testbeds/ec2/consent.h"
#include "remote/testbeds/ec2/inventory.h"
#include "remote/testbeds/ec2/login.h"
#include "remote/testbeds/ec2/options.h"

enum {
    SPARE_S = 15 * 60 /* that kept instances must have left, beyond the planned time */
};

struct cloud {
    struct arena *arena;
    struct testbed_request request;
    struct ec2_api api;
    struct ec2_plan plan;
    struct ec2_record record; /* held while the launch is this test bed's to remove */
    const struct node *instances;
    bool opened;
};

/* Equal for test beds that can take each other's instances. */
static const char *specification(const struct cloud *self)
{
    const struct node *options = self->plan.options;
    struct buffer text = {0};
    for (const struct schema *row = ec2_rows; row->type != SCHEMA_END; row++) {
        if (!node_get(options, row->name) || text_equal(row->name, "count"))
            continue;
        buffer_printf(&text, "%s: ", row->name);
        node_write(&text, node_get(options, row->name), true);
        buffer_add_char(&text, '\n');
    }
    for (size_t i = 0; i < node_count(self->request.services); i++)
        buffer_printf(&text, "service: %s\n", self->request.services->items[i]->key);
    return buffer_finish(&text, self->arena);
}

static bool is_kept_for_us(const struct cloud *self, const struct ec2_record *record)
{
    return ec2_record_get(record, "kept") && text_equal(ec2_record_get(record, "options"), specification(self)) &&
           text_equal(ec2_record_get(record, "subnet"), self->plan.site.subnet);
}

/* Holds a kept launch, if there is one. Another worker may take it between the first look and the lock. */
static bool claim_kept(struct cloud *self, struct error *err)
{
    struct ec2_record *records;
    size_t count;
    if (!ec2_records(self->arena, &records, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (is_kept_for_us(self, &records[i]) && ec2_record_hold(&records[i]) && is_kept_for_us(self, &records[i])) {
            self->record = records[i];
            return ec2_record_set(&self->record, "consent", ec2_consent_id(), err) &&
                   ec2_record_set(&self->record, "kept", "", err);
        }
        ec2_record_release(&records[i]);
    }
    return true;
}

/* Leaves the record held if the kept instances will do, and removes them if not. */
static bool resume_kept(struct cloud *self, struct error *err)
{
    struct ec2_record *record = &self->record;
    double left_s = ec2_record_deadline_s(record) - clock_wall_s();
    bool usable = (left_s > fmax(ec2_consent()->planned_s, 0) + SPARE_S || error_set(err, "their deadline is near")) &&
                  ec2_await(&self->api, record, false, &self->instances, err);
    if (!usable && err->kind == ERROR_INTERRUPTED)
        return false;
    if (!usable) {
        testbed_progress(&self->request, arena_printf(self->arena, "replacing the kept instances: %s", err->message));
        return ec2_remove_held(&self->api, record, err);
    }
    testbed_progress(&self->request, arena_printf(self->arena, "using the kept instances, which end themselves in %s",
                                                  units_duration(left_s).text));
    return ssh_key_read(&self->plan.user_key, self->arena, ec2_record_path(record, "key"), err) &&
           ssh_key_read(&self->plan.host_key, self->arena, ec2_record_path(record, "host_key.pub"), err);
}

static bool create_record(struct cloud *self, struct error *err)
{
    struct arena *arena = self->arena;
    const struct ec2_plan *plan = &self->plan;
    const char *host_key = ssh_key_line(arena, plan->host_key.blob);
    struct facts fields = {0};
    facts_add(&fields, arena, "region", plan->order.region);
    facts_add(&fields, arena, "profile", self->api.credentials.profile);
    facts_add(&fields, arena, "subnet", plan->site.subnet);
    facts_add(&fields, arena, "options", specification(self));
    facts_add(&fields, arena, "consent", ec2_consent_id());
    facts_add(&fields, arena, "deadline", arena_printf(arena, "%.0f", clock_wall_s() + plan->order.lifetime_s));
    facts_add(&fields, arena, "key", ssh_key_private_text(&plan->user_key, arena));
    facts_add(&fields, arena, "host_key.pub", host_key);
    facts_add(&fields, arena, "known_hosts", arena_printf(arena, "* %s\n", host_key));
    return ec2_record_create(&self->record, &fields, arena, err);
}

static bool launch_anew(struct cloud *self, struct error *err)
{
    struct ec2_plan *plan = &self->plan;
    if (!ssh_key_generate(&plan->user_key, self->arena, err) || !ssh_key_generate(&plan->host_key, self->arena, err) ||
        !create_record(self, err))
        return false;
    testbed_progress(&self->request,
                     arena_printf(self->arena, "launching %zu instances in %s, as launch %s",
                                  1 + plan->order.services + plan->order.clients, plan->site.zone, self->record.id));
    return ec2_launch(&self->api, plan, &self->record, err) &&
           ec2_await(&self->api, &self->record, true, &self->instances, err);
}

static void tell_login(const struct cloud *self, const struct host *server)
{
    struct arena *arena = self->arena;
    testbed_progress(&self->request,
                     arena_printf(arena, "to log in to the server: ssh -i %s -o UserKnownHostsFile=%s %s",
                                  shell_quote(arena, ec2_record_path(&self->record, "key")),
                                  shell_quote(arena, ec2_record_path(&self->record, "known_hosts")), server->target));
}

static bool open_cloud(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                       struct error *err)
{
    struct cloud *self = testbed->state = ARENA_NEW(&testbed->arena, struct cloud, 1);
    if (!ec2_consent())
        return error_input(err, "only run, check, hold and profile launch EC2 instances");
    *self = (struct cloud){.arena = &testbed->arena, .request = *request};
    struct ec2_plan *plan = &self->plan;
    *plan = (struct ec2_plan){.options = options,
                              .order = ec2_order(options, testbed->service_count, ec2_consent()->planned_s)};
    if (!ec2_api_open(&self->api, plan->order.region, node_text(options, "profile", NULL), self->arena, err) ||
        !ec2_site_find(&plan->site, &self->api, options, &plan->order, request, err) || !claim_kept(self, err) ||
        (self->record.held && !resume_kept(self, err)) || (!self->record.held && !launch_anew(self, err)))
        return false;
    testbed_progress(request, "waiting for the instances to take a login");
    self->opened = ec2_log_in(testbed, request, plan, self->instances, err);
    if (self->opened)
        tell_login(self, testbed->hosts[0]);
    return self->opened;
}

/* A failure leaves the record, from which the command tries again and reports what is left. */
static void close_cloud(struct testbed *testbed)
{
    struct cloud *self = testbed->state;
    struct error ignored;
    interrupt_hold(true);
    bool kept = self->opened && ec2_consent()->keep && ec2_record_set(&self->record, "kept", "yes", &ignored);
    if (self->record.held && !kept) {
        testbed_progress(&self->request, "removing the instances, which takes a minute or more");
        ec2_remove_held(&self->api, &self->record, &ignored);
    }
    interrupt_hold(false);
    ec2_record_release(&self->record);
    ec2_api_close(&self->api);
    ssh_key_release(&self->plan.user_key);
    ssh_key_release(&self->plan.host_key);
}

const struct testbed_kind ec2_kind = {
    .name = "ec2",
    .traits = {.allow_reboot = true, .allow_insecure = true, .allow_install = true},
    .outline = testbed_outline_own,
    .check = ec2_options_check,
    .open = open_cloud,
    .close = close_cloud,
};
