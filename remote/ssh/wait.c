#include "remote/ssh/wait.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"

bool ssh_wait_for(const struct ssh_wait *wait, struct pollfd wanted, struct error *err)
{
    while (interrupt_check(err)) {
        if (clock_now_s() - wait->start_s > wait->timeout_s)
            return error_as(err, ERROR_HOST_LOST, "no answer in %s", units_duration(wait->timeout_s).text);
        if (poll(&wanted, 1, 100) > 0)
            return true;
        if (wait->idle)
            wait->idle(wait->context);
    }
    return false;
}
