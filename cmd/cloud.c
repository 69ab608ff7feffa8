#include "cmd/cloud.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/terminal.h"
#include "remote/testbeds/ec2/ec2.h"

const struct flag cloud_flags[] = {
    {.name = "yes", .help = "Launch an EC2 test bed's instances without asking."},
    {.name = "keep", .help = "Leave the EC2 instances running for the next command, until their deadline."},
    {0},
};

static bool confirm(struct error *err)
{
    if (!isatty(STDIN_FILENO))
        return error_input(err, "instances cost money, and there is no terminal to ask at; add --yes to launch them");
    return terminal_confirm("Launch them?") || error_set(err, "nothing was launched");
}

bool cloud_begin(const struct invocation *call, const struct plan *plan, enum bill_scope scope, struct error *err)
{
    struct bill bill = bill_of(plan, scope, call->arena);
    if (bill.instances == 0)
        return !flag_given(call, "keep") || error_input(err, "--keep holds EC2 instances, and none would be launched");
    struct ec2_launches earlier = {0};
    if (!ec2_recorded(&earlier, call->arena, err))
        return false;
    for (size_t i = 0; i < earlier.count; i++)
        if (earlier.items[i].use == EC2_LEFT)
            terminal_warn("the launch %s in %s was left behind; 'perfexp ec2 down %s' removes it", earlier.items[i].id,
                          earlier.items[i].region, earlier.items[i].id);
    terminal_note("%s", bill.text);
    if (!flag_given(call, "yes") && !confirm(err))
        return false;
    ec2_consent_give((struct ec2_consent){.keep = flag_given(call, "keep"), .planned_s = bill.planned_s});
    return true;
}

/* False if something may be left against the user's will. */
static bool settle(const struct ec2_launch *launch)
{
    if (launch->use == EC2_KEPT)
        terminal_note(
            "The instances of launch %s are kept, and billed, for up to %s more; 'perfexp ec2 down' ends them.",
            launch->id, units_duration(fmax(launch->deadline_s - clock_wall_s(), 0)).text);
    struct error why;
    if (launch->use != EC2_LEFT || ec2_remove(launch, &why))
        return true;
    terminal_warn("%s", why.message);
    return false;
}

bool cloud_end(const struct invocation *call, bool ok, struct error *err)
{
    struct ec2_launches launches = {0};
    struct error unread; /* cloud_begin has reported it, if EC2 is used at all */
    ec2_recorded(&launches, call->arena, &unread);
    bool clean = true;
    interrupt_hold(true);
    for (size_t i = 0; i < launches.count; i++)
        if (launches.items[i].ours_now && !settle(&launches.items[i]))
            clean = false;
    interrupt_hold(false);
    if (clean)
        return ok;
    if (!ok && *err->message)
        terminal_note("perfexp: %s", err->message);
    return error_set(err, "EC2 instances may still be running, until their deadline; run 'perfexp ec2 down'");
}
