/* One-shot boots. The host's default entry is never touched, so any later boot is the undo. */
#include <string.h>

#include "base/text.h"
#include "remote/embedded.h"
#include "remote/tunings/cmdline.h"
#include "remote/tunings/tuner.h"

/* A panic reboots into the default entry. So does the timer, if nobody takes the host after it is up. */
static const char OUR_WORDS[] = "panic=10 perfexp.boot=1 systemd.wants=perfexp-restore.timer";

static bool all_succeed(struct tuner_step *steps, size_t count, struct arena *arena, struct error *err)
{
    bool ok = tuner_steps_run(steps, count, NULL, arena, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = !steps[i].call.script || journal_succeeded(&steps[i].call, err);
    tuner_steps_release(steps, count);
    return ok;
}

static bool get_ready(struct tuner *tuner, struct error *err)
{
    struct host *host = tuner->host;
    if (!host->traits.allow_reboot || host->traits.confined || host->traits.unisolated)
        return error_set(err, "%s: this host may not be rebooted; see `allow: [reboot]`", host->name);
    host_load(host, remote_script("remote/tunings/boot.sh"));
    if (tuner->own_cmdline)
        return true;
    struct buffer out = {0};
    bool ok = journal_do(tuner->journal, HOST_USER, "reading the kernel's arguments", "cat /proc/cmdline", &out, err);
    if (ok)
        tuner->own_cmdline = text_trim(buffer_finish(&out, &tuner->arena));
    buffer_release(&out);
    return ok;
}

static const char *prepare_script(const struct tuner_step *step, struct arena *arena)
{
    const struct tuner *tuner = step->tuner;
    struct cmdline line = cmdline_compose(tuner->own_cmdline, node_get(step->tune, "kernel_args"), OUR_WORDS, arena);
    struct buffer script = {0};
    buffer_printf(&script, "boot_prepare %.0f", tuner->boot_timeout_s);
    for (size_t i = 0; i < line.count; i++)
        buffer_printf(&script, " %s", shell_quote(arena, line.words[i]));
    return buffer_finish(&script, arena);
}

/* The connection may close before the answer comes. */
static bool start_reboot(struct tuner_step *step, struct arena *arena, struct error *err)
{
    tuner_step_set(step, "rebooting", "boot_go", arena);
    if (tuner_steps_run(step, 1, NULL, arena, err))
        return journal_succeeded(&step->call, err);
    return err->kind == ERROR_HOST_LOST;
}

static bool await(struct tuner *tuner, struct error *err)
{
    tuner_forget_confirmed(tuner);
    if (journal_after_reboot(tuner->journal, tuner->boot_timeout_s, err))
        return true;
    tuner_forget(tuner);
    err->kind = ERROR_HOST_LOST;
    error_prefix(err, "%s did not come back from a reboot", tuner->host->name);
    return error_cure(err, "look at its console, or reset it: its next boot has its own kernel arguments. Then run the "
                           "same command to go on, with a longer `deadlines.boot` if it was only slow");
}

/* Reboots the hosts for which WANTED holds. Those that were set off are awaited, whatever became of the others. */
static bool reboot(struct tuner_step *steps, const bool *wanted, size_t count, struct arena *arena, struct error *err)
{
    size_t reached = 0;
    while (reached < count && (!wanted[reached] || start_reboot(&steps[reached], arena, err)))
        reached++;
    tuner_steps_release(steps, count);
    bool ok = reached == count;
    for (size_t i = 0; i < reached; i++) {
        struct error later;
        if (wanted[i])
            ok &= await(steps[i].tuner, ok ? err : &later);
    }
    return ok;
}

bool boot_into(struct tuner_step *steps, size_t count, struct error *err)
{
    struct arena arena = {0};
    bool *all = ARENA_NEW(&arena, bool, count);
    bool ok = tuner_undo(steps, count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = get_ready(steps[i].tuner, err);
    for (size_t i = 0; ok && i < count; i++) {
        tuner_step_set(&steps[i], "making a one-shot boot entry", prepare_script(&steps[i], &arena), &arena);
        all[i] = steps[i].tuner->has_boot_entries = true;
    }
    ok = ok && all_succeed(steps, count, &arena, err);

    for (size_t i = 0; ok && i < count; i++) {
        steps[i].tuner->on_our_boot = true;
        steps[i].tuner->boot_key = NULL;
    }
    ok = ok && reboot(steps, all, count, &arena, err);
    for (size_t i = 0; ok && i < count; i++)
        tuner_step_set(&steps[i], "checking the boot", "boot_arrived", &arena);
    ok = ok && all_succeed(steps, count, &arena, err);
    for (size_t i = 0; ok && i < count; i++)
        steps[i].tuner->boot_key = tuning_boot_key(&steps[i].tuner->arena, steps[i].tune);
    arena_release(&arena);
    return ok;
}

bool boot_back(struct tuner_step *steps, size_t count, struct error *err)
{
    struct arena arena = {0};
    bool *ours = ARENA_NEW(&arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        ours[i] = steps[i].tuner->on_our_boot;
        if (steps[i].tuner->has_boot_entries)
            tuner_step_set(&steps[i], "removing the one-shot boot entry", "boot_clear", &arena);
    }
    bool ok = all_succeed(steps, count, &arena, err) && reboot(steps, ours, count, &arena, err);
    for (size_t i = 0; ok && i < count; i++)
        if (ours[i])
            tuner_step_set(&steps[i], "checking the boot", "boot_is_own", &arena);
    ok = ok && all_succeed(steps, count, &arena, err);
    arena_release(&arena);
    return ok;
}
