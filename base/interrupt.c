#include "base/interrupt.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

static volatile sig_atomic_t requests;
static int holds;

static void on_signal(int number)
{
    (void)number;
    if (++requests >= 3)
        _exit(130);
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaction(numbers[i], NULL, &before);
        /* Under nohup, a closed terminal must not end the run. */
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

bool interrupt_check(struct error *err)
{
    return !requests || holds > 0 || error_as(err, ERROR_INTERRUPTED, "interrupted");
}

void interrupt_hold(bool hold)
{
    holds += hold ? 1 : -1;
}

bool interrupt_sleep(double seconds, struct error *err)
{
    double end = clock_now_s() + seconds;
    while (interrupt_check(err)) {
        double left = end - clock_now_s();
        if (left <= 0)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = (long)(fmin(left, 0.1) * 1e9)}, NULL);
    }
    return false;
}
