#include "experiments/validate/bill.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/validate/estimate.h"
#include "remote/testbeds/ec2/ec2.h"
#include "remote/testbeds/testbed.h"

static const double HOUR_S = 3600;

static void add_testbed(struct bill *bill, struct buffer *text, const struct node *options, size_t services,
                        size_t count)
{
    struct ec2_order order = ec2_order(options, services, bill->planned_s);
    size_t servers = count * (1 + services), clients = count * order.clients;
    bill->instances += servers + clients;
    bill->most_hours += (double)(servers + clients) * order.lifetime_s / HOUR_S;
    buffer_printf(text, "EC2 in %s: %zu %s server%s and %zu %s client%s, which end themselves after %s.\n",
                  order.region, servers, order.server_type, text_plural(servers), clients, order.client_type,
                  text_plural(clients), units_duration(order.lifetime_s).text);
    if (order.lifetime_s < bill->planned_s)
        buffer_add_text(text, "That is before the run can finish; raise 'lifetime', or resume the run afterwards.\n");
}

struct bill bill_of(const struct plan *plan, enum bill_scope scope, struct arena *arena)
{
    const struct matrix *matrix = plan->matrix;
    struct bill bill = {.planned_s = NAN};
    struct buffer text = {0};
    for (size_t i = 0; i < (scope == BILL_FIRST ? 1 : matrix->testbed_count); i++) {
        const struct node *options = node_get(matrix->testbeds[i], "ec2");
        if (options && scope == BILL_ROUNDS && bill.instances == 0)
            bill.planned_s = estimate_plan(plan).seconds;
        if (options)
            add_testbed(&bill, &text, options, node_count(plan->service_hosts),
                        scope == BILL_ROUNDS ? testbed_outline(matrix->testbeds[i]).count : 1);
    }
    if (bill.instances == 0)
        return bill;
    bill.instance_hours = (double)bill.instances * bill.planned_s / HOUR_S;
    buffer_add_text(&text, "Instance-hours: ");
    if (!isnan(bill.instance_hours))
        buffer_printf(&text, "about %.1f, not counting launches and builds, and ", ceil(bill.instance_hours * 10) / 10);
    buffer_printf(&text, "at most %.1f.", ceil(bill.most_hours * 10) / 10);
    bill.text = buffer_finish(&text, arena);
    return bill;
}
