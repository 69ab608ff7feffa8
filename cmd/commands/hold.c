#include "experiments/inspect/hold.h"
#include "base/interrupt.h"
#include "cmd/cloud.h"
#include "cmd/experiment.h"
#include "cmd/running.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/matrix/secrets.h"
#include "experiments/report/table.h"

static const struct flag flags[] = {
    {.name = "cell",
     .value = "CELL",
     .help = "The levels, as a=on,b=off; factors that are left out stay at their baseline. Or recommended, from the "
             "matrix's latest run."},
    {0},
};

static void on_status(void *context, const char *text)
{
    (void)context;
    terminal_note("%s", text);
}

static void on_warning(void *context, const char *text)
{
    (void)context;
    terminal_warn("%s", text);
}

static void print_evidence(const struct trial *trial)
{
    const struct matrix *matrix = trial->bed->plan->matrix;
    struct table table = {.arena = trial->recorder.arena};
    table_column(&table, TABLE_TEXT, "host", "Host");
    table_column(&table, TABLE_TEXT, "setting", "Setting");
    table_column(&table, TABLE_PROSE, "observed", "Reads");
    table_column(&table, TABLE_TEXT, "status", "Status");
    for (size_t i = 0; i < trial->recorder.trial.evidence_count; i++) {
        const struct store_evidence *seen = &trial->recorder.trial.evidence[i];
        table_text(&table, seen->host);
        table_text(&table, seen->setting);
        table_text(&table, secrets_mask(matrix, seen->observed ? seen->observed : "", trial->recorder.arena));
        table_text(&table, seen->status);
    }
    if (trial->recorder.trial.evidence_count) {
        table_print(&table, stdout, terminal_style());
        putchar('\n');
    }
}

static void on_holding(void *context, const struct trial *trial)
{
    (void)context;
    struct testbed *testbed = &trial->bed->testbed;
    print_evidence(trial);
    for (size_t i = 0; i < testbed->host_count; i++) {
        printf("%s: %s, with TRIAL_DIR %s\n", testbed->hosts[i]->name, testbed->hosts[i]->target,
               trial->bed->hosts[i].trial_folder);
        const char *command;
        struct error why;
        if (!testbed_entry(testbed, i, &command, &why))
            terminal_warn("%s", why.message);
        else if (command)
            printf("  To log in: %s\n", command);
    }
    for (const struct deployment *each = trial->deployments.items; each <= trial->deployments.server; each++)
        if (each->process)
            printf("T%s answers on port %d of %s.\n", each->role->title + 1, each->role->port, each->host->address);
    printf("Holding %s. Ctrl-C restores the hosts.\n",
           *trial->recorder.trial.cell.name ? trial->recorder.trial.cell.name : "the base");
    fflush(stdout);
}

static bool run(struct invocation *call, struct error *err)
{
    const struct plan *plan;
    struct cell cell;
    const char *typed = flag_value(call, "cell", "");
    if (!experiment_load(call, &plan, err) || !source_resolve_cell(call, plan->matrix->name, &typed, err) ||
        !running_parse_cell(plan->matrix, typed, &cell, err) || !cloud_begin(call, plan, BILL_FIRST, err))
        return false;
    interrupt_catch();
    bool held = hold_cell(plan, &cell, &(struct hold_listener){on_status, on_warning, on_holding, NULL}, err);
    if (!cloud_end(call, held, err))
        return false;
    return error_as(err, ERROR_INTERRUPTED, "the hosts are as they were found");
}

const struct command hold_command = {
    .name = "hold",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Keep the hosts in one cell until Ctrl-C, to log in and look",
    .description = "Applies a cell, starts its services and its server, and waits. No load is sent and nothing is "
                   "stored. Ctrl-C stops them and restores the hosts.",
    .flags = {flags, cloud_flags, experiment_flags, db_flags},
    .run = run,
};
