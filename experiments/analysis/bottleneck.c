#include "experiments/analysis/bottleneck.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/counter_names.h"
#include "base/text.h"

/* In percent. Between a pair of them, nothing is named. */
static const double BUSY = 90, IDLE = 60;
static const double STALLED = 20, UNHINDERED = 5;
static const double DISK_BUSY = 70, DISK_IDLE = 40;
static const double LOSSY = 1, LOSSLESS = 0.1;

static const double MOSTLY_OWN = 50;                      /* percent of its CPUs */
static const double MANY_FAULTS = 1000, SOME_FAULTS = 50; /* major ones, in a second */
static const double FEW_RETRANSMITS = 5;
static const double FULL_LINK_BYTES = 100e6; /* in a second: most of a gigabit */

struct role {
    const char *name, *cpu_name;
    size_t positions[COUNTER_COUNT];
};

struct bottleneck_rules {
    struct role *roles;
    size_t role_count;
    size_t window, offered, enough, rps, searched;
};

/* One trial. A comparison with a value that it lacks is false. */
struct diagnosis {
    const struct bottleneck_rules *rules;
    const double *values;
    struct arena *arena;
    struct bottleneck found;
};

static size_t position_of(const char *const *metrics, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(metrics[i], name))
            return i;
    return DATASET_NONE;
}

double bottleneck_enough_rps(double offered, double enough)
{
    return isnan(enough) ? BOTTLENECK_RATE_MET * offered : enough;
}

const struct bottleneck_rules *bottleneck_rules(struct arena *arena, const char *const *metrics, size_t count)
{
    struct bottleneck_rules rules = {.window = position_of(metrics, count, METRIC_WINDOW),
                                     .offered = position_of(metrics, count, METRIC_OFFERED),
                                     .enough = position_of(metrics, count, METRIC_ENOUGH),
                                     .rps = position_of(metrics, count, "rps"),
                                     .searched = position_of(metrics, count, "slo_rps")};
    const char *ending = counter_metric(arena, "", counter_names[COUNTER_SOFTIRQ]);
    for (size_t i = 0; i < count; i++) {
        if (!text_ends(metrics[i], ending))
            continue;
        struct role *role = ARENA_PUSH(arena, rules.roles, rules.role_count);
        role->name = arena_copy(arena, metrics[i], strlen(metrics[i]) - strlen(ending));
        role->cpu_name = arena_printf(arena, "%s-cpu", role->name);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            role->positions[counter] =
                position_of(metrics, count, counter_metric(arena, role->name, counter_names[counter]));
    }
    return rules.role_count && rules.window != DATASET_NONE ? arena_copy(arena, &rules, sizeof rules) : NULL;
}

static double value_at(const struct diagnosis *self, size_t position)
{
    return position == DATASET_NONE ? NAN : self->values[position];
}

static double counted(const struct diagnosis *self, const struct role *role, enum counter counter)
{
    return value_at(self, role->positions[counter]);
}

static double each_second(const struct diagnosis *self, const struct role *role, enum counter counter)
{
    return counted(self, role, counter) / value_at(self, self->rules->window);
}

/* What the hypervisor took was wanted too. */
static double demand(const struct diagnosis *self, const struct role *role)
{
    return counted(self, role, COUNTER_CPU) + fmax(counted(self, role, COUNTER_STEAL), 0);
}

static double lost_share(const struct diagnosis *self, const struct role *role)
{
    double retransmits = counted(self, role, COUNTER_RETRANSMITS);
    return retransmits < FEW_RETRANSMITS ? 0 : 100 * retransmits / counted(self, role, COUNTER_PACKETS_OUT);
}

static bool conclude(struct diagnosis *self, const char *name, const char *format, ...) PRINTF_LIKE(3);
static bool conclude(struct diagnosis *self, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    self->found = (struct bottleneck){name, self->arena ? arena_vprintf(self->arena, format, arguments) : NULL};
    va_end(arguments);
    return true;
}

/* ---- Rules, each true if it settles the matter ---- */

static bool short_of_memory(struct diagnosis *self, const struct role *role)
{
    double faults = each_second(self, role, COUNTER_MAJOR_FAULTS);
    bool stalled =
        counted(self, role, COUNTER_MEMORY_PRESSURE) >= STALLED || counted(self, role, COUNTER_IOWAIT) >= STALLED;
    return (faults >= MANY_FAULTS || (faults >= SOME_FAULTS && stalled)) &&
           conclude(self, "memory", "the %s waited for pages from disk %.0f times a second", role->name, faults);
}

bool bottleneck_mostly_own(double own_pct, double softirq_pct, double steal_pct)
{
    return !(own_pct + softirq_pct + fmax(steal_pct, 0) < MOSTLY_OWN);
}

static bool is_saturated(const struct diagnosis *self, const struct role *role)
{
    return demand(self, role) >= BUSY &&
           bottleneck_mostly_own(counted(self, role, COUNTER_OWN_CPU), counted(self, role, COUNTER_SOFTIRQ),
                                 counted(self, role, COUNTER_STEAL));
}

static bool out_of_cpu(struct diagnosis *self, const struct role *role)
{
    if (counted(self, role, COUNTER_THROTTLED) >= STALLED)
        return conclude(self, role->cpu_name, "the %s's cgroup was throttled for %.0f%% of the time", role->name,
                        counted(self, role, COUNTER_THROTTLED));
    if (!is_saturated(self, role))
        return false;
    for (const struct role *other = role + 1; other < self->rules->roles + self->rules->role_count; other++)
        if (is_saturated(self, other))
            return conclude(self, BOTTLENECK_UNKNOWN, "the %s's CPUs were %.0f%% busy, and so were the %s's, at %.0f%%",
                            role->name, demand(self, role), other->name, demand(self, other));
    return conclude(self, role->cpu_name, "the %s's CPUs were %.0f%% busy: %.0f%% user, %.0f%% system, %.0f%% softirq",
                    role->name, demand(self, role), counted(self, role, COUNTER_USER),
                    counted(self, role, COUNTER_SYSTEM), counted(self, role, COUNTER_SOFTIRQ));
}

static bool on_one_cpu(struct diagnosis *self, const struct role *role)
{
    const char *name = text_equal(role->name, "client") ? role->cpu_name : "one-cpu";
    double all = demand(self, role), thread = counted(self, role, COUNTER_BUSIEST_THREAD);
    double busiest = counted(self, role, COUNTER_BUSIEST_CPU);
    if (!(all < BUSY))
        return false;
    if (thread >= BUSY)
        return conclude(self, name, "one thread of the %s ran for %.0f%% of the time, while its CPUs were %.0f%% busy",
                        role->name, thread, all);
    return busiest >= BUSY && all < IDLE && counted(self, role, COUNTER_SOFTIRQ) >= all / 3 &&
           conclude(self, name, "one CPU of the %s was %.0f%% busy and all were %.0f%%, with %.0f%% in interrupts",
                    role->name, busiest, all, counted(self, role, COUNTER_SOFTIRQ));
}

static bool crowded_out(struct diagnosis *self, const struct role *role)
{
    return demand(self, role) >= BUSY &&
           conclude(self, BOTTLENECK_UNKNOWN, "the %s's CPUs were %.0f%% busy, but it used only %.0f%% itself",
                    role->name, demand(self, role), counted(self, role, COUNTER_OWN_CPU));
}

static bool on_disk(struct diagnosis *self, const struct role *role)
{
    double busy = counted(self, role, COUNTER_DISK_BUSY);
    double waited = fmax(counted(self, role, COUNTER_IOWAIT), counted(self, role, COUNTER_IO_PRESSURE));
    return busy >= DISK_BUSY && waited >= STALLED &&
           conclude(self, "disk", "a disk of the %s was %.0f%% busy, and was waited for %.0f%% of the time", role->name,
                    busy, waited);
}

static bool losing_packets(struct diagnosis *self, const struct role *role)
{
    return lost_share(self, role) >= LOSSY &&
           conclude(self, "packet-loss", "%.1f%% of the %s's packets were sent again", lost_share(self, role),
                    role->name);
}

static bool in_between(struct diagnosis *self, const struct role *role)
{
    const struct {
        double value, most;
        const char *before, *after;
    } signs[] = {
        {demand(self, role), IDLE, "CPUs were", "% busy"},
        {counted(self, role, COUNTER_BUSIEST_CPU), IDLE, "busiest CPU was", "% busy"},
        {counted(self, role, COUNTER_BUSIEST_THREAD), IDLE, "busiest thread was", "% busy"},
        {counted(self, role, COUNTER_THROTTLED), UNHINDERED, "cgroup was throttled for", "% of the time"},
        {counted(self, role, COUNTER_MEMORY_PRESSURE), UNHINDERED, "host waited for memory for", "% of the time"},
        {counted(self, role, COUNTER_DISK_BUSY), DISK_IDLE, "disk was", "% busy"},
        {lost_share(self, role), LOSSLESS, "host sent", "% of its packets again"},
        {fmax(each_second(self, role, COUNTER_BYTES_IN), each_second(self, role, COUNTER_BYTES_OUT)) / 1e6,
         FULL_LINK_BYTES / 1e6, "link carried", " MB a second"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].value >= signs[i].most)
            return conclude(self, BOTTLENECK_UNKNOWN, "nothing was surely full, but the %s's %s %.*f%s", role->name,
                            signs[i].before, signs[i].value < 10, signs[i].value, signs[i].after);
    return false;
}

static void conclude_idle(struct diagnosis *self)
{
    const struct role *busiest = NULL;
    for (const struct role *role = self->rules->roles; role < self->rules->roles + self->rules->role_count; role++)
        if (isfinite(demand(self, role)) && (!busiest || demand(self, role) > demand(self, busiest)))
            busiest = role;
    if (busiest)
        conclude(self, "waiting",
                 "nothing was busy, the %s's CPUs most at %.0f%%: too few connections, a lock or a sleep",
                 busiest->name, demand(self, busiest));
}

struct bottleneck bottleneck_find(const struct bottleneck_rules *rules, const double *values, struct arena *arena)
{
    static bool (*const in_order[])(struct diagnosis *, const struct role *) = {
        short_of_memory, out_of_cpu, on_one_cpu, crowded_out, on_disk, losing_packets, in_between};
    struct diagnosis self = {rules, values, .arena = arena};
    double offered = value_at(&self, rules->offered), rps = value_at(&self, rules->rps);
    if (!isnan(value_at(&self, rules->searched)))
        conclude(&self, BOTTLENECK_UNKNOWN, "its counters are of a whole search, at many rates");
    else if (rps >= bottleneck_enough_rps(offered, value_at(&self, rules->enough)))
        conclude(&self, "rate", "%.0f of the %.0f requests a second that were offered were answered", rps, offered);
    if (self.found.name)
        return self.found;
    for (size_t i = 0; i < COUNT_OF(in_order); i++)
        for (const struct role *role = rules->roles; role < rules->roles + rules->role_count; role++)
            if (in_order[i](&self, role))
                return self.found;
    conclude_idle(&self);
    return self.found;
}

/* Boyer and Moore's vote finds the only one that can have a majority, and a second pass counts it. */
const char **bottleneck_of_cells(const struct dataset *data)
{
    const char **names = ARENA_NEW(data->arena, const char *, data->cell_count);
    long *leads = memory_new(data->cell_count, sizeof *leads);
    for (int pass = 0; pass < 2; pass++) {
        memset(leads, 0, data->cell_count * sizeof *leads);
        for (size_t r = 0; r < data->row_count; r++) {
            const struct dataset_row *row = &data->rows[r];
            if (!row->bottleneck)
                continue;
            if (pass == 0 && leads[row->cell] == 0)
                names[row->cell] = row->bottleneck;
            leads[row->cell] += text_equal(names[row->cell], row->bottleneck) ? 1 : -1;
        }
    }
    for (size_t cell = 0; cell < data->cell_count; cell++)
        if (names[cell] && leads[cell] <= 0)
            names[cell] = BOTTLENECK_UNKNOWN;
    free(leads);
    return names;
}

const char *bottleneck_words(struct arena *arena, const char *name)
{
    static const char *const words[][2] = {
        {"one-cpu", "one busy CPU"},
        {"disk", "the disk"},
        {"packet-loss", "packet loss"},
        {"rate", "the load's fixed rate"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal(name, words[i][0]))
            return words[i][1];
    return text_ends(name, "-cpu") ? arena_printf(arena, "the %.*s's CPU", (int)(strlen(name) - strlen("-cpu")), name)
                                   : name;
}
