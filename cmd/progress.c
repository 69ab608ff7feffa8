#include "cmd/progress.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/units.h"
#include "cmd/terminal.h"

enum {
    BAR_WIDTH = 24,
    MAX_FAILURES_TOLD = 10,
};

static const double REDRAW_S = 0.1;
static const double LONGEST_SILENCE_S = 60;

static void describe(const struct progress *progress, struct buffer *line)
{
    const struct run_progress *now = &progress->latest;
    size_t done = MIN(now->done, now->total),
           timed = now->done > progress->first_done ? now->done - progress->first_done : 0;
    double each_s = timed ? (clock_now_s() - progress->began_s) / (double)timed : progress->planned_s;
    buffer_printf(line, "%s of %s trials", units_grouped((int64_t)done).text, units_grouped((int64_t)now->total).text);
    if (now->failed)
        buffer_printf(line, ", %zu failed", now->failed);
    if (each_s > 0 && done < now->total)
        buffer_printf(line, ", %s left", units_duration(ceil(each_s * (double)(now->total - done))).text);
    if (now->outlook && done < now->total)
        buffer_printf(line, ". %s", now->outlook);
}

static void draw(struct progress *progress)
{
    struct buffer line = {0};
    if (progress->redrawn) {
        size_t filled = BAR_WIDTH * progress->latest.done / MAX(progress->latest.total, 1);
        buffer_add_char(&line, '[');
        for (size_t i = 0; i < BAR_WIDTH; i++)
            buffer_add_char(&line, i < filled ? '#' : '.');
        buffer_add_text(&line, "] ");
        describe(progress, &line);
        fprintf(stderr, "\r%.*s\033[K", (int)terminal_width(stderr) - 1, line.data);
        progress->shown = true;
    } else {
        describe(progress, &line);
        terminal_note("%s", line.data);
    }
    progress->drawn_s = clock_now_s();
    buffer_release(&line);
}

static void on_status(void *context, const char *text)
{
    struct progress *progress = context;
    terminal_note("%s", text);
    if (progress->shown)
        draw(progress);
}

static void on_warning(void *context, const char *text)
{
    struct progress *progress = context;
    terminal_warn("%s", text);
    if (progress->shown)
        draw(progress);
}

static void tell_failure(struct progress *progress, const struct store_trial *trial)
{
    if (progress->failures_told < MAX_FAILURES_TOLD && *trial->cell.name)
        terminal_warn("a trial of %s failed: %s", trial->cell.name, trial->cause);
    else if (progress->failures_told < MAX_FAILURES_TOLD)
        terminal_warn("a trial failed: %s", trial->cause);
    else if (progress->failures_told == MAX_FAILURES_TOLD)
        terminal_warn("more trials are failing; 'perfexp show' lists them all");
    progress->failures_told++;
}

static size_t tenths(struct run_progress progress)
{
    return 10 * progress.done / MAX(progress.total, 1);
}

static void on_progress(void *context, struct run_progress now, const struct store_trial *trial)
{
    struct progress *progress = context;
    bool new_tenth = tenths(now) != tenths(progress->latest), failed = trial && trial->cause;
    progress->latest = now;
    if (!trial) {
        progress->began_s = clock_now_s();
        progress->first_done = now.done;
    }
    if (failed)
        tell_failure(progress, trial);
    double silent_s = clock_now_s() - progress->drawn_s;
    if (!trial || new_tenth || (progress->redrawn ? failed || silent_s >= REDRAW_S : silent_s >= LONGEST_SILENCE_S))
        draw(progress);
}

struct run_listener progress_listener(struct progress *progress)
{
    progress->redrawn = terminal_styled(stderr);
    return (struct run_listener){on_status, on_warning, on_progress, progress};
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
