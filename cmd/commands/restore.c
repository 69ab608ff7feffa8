#include "base/interrupt.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cmd/experiment.h"
#include "cmd/terminal.h"
#include "remote/host/journal.h"
#include "remote/testbeds/testbed.h"

#include <string.h>

struct restoration {
    struct arena *arena;
    json_t *hosts; /* NULL for text, which is printed as it comes */
    size_t failures;
};

static json_t *json_text(struct arena *arena, const char *text)
{
    return json_string(utf8_repaired(arena, text, strlen(text)));
}

static void report(struct restoration *self, const struct host *host, const char *recovered, const char *failure)
{
    char **undone = text_split(self->arena, recovered, "\n", NULL);
    self->failures += failure != NULL;
    if (failure)
        terminal_note("%s", failure);
    if (self->hosts) {
        json_t *list = json_array();
        for (; *undone; undone++)
            json_array_append_new(list, json_text(self->arena, *undone));
        json_array_append_new(self->hosts, json_pack("{ss so so so}", "host", host->name, "ssh",
                                                     json_text(self->arena, host->target), "undone", list, "error",
                                                     failure ? json_text(self->arena, failure) : json_null()));
        return;
    }
    if (!*undone && !failure)
        printf("%s (%s): nothing to undo\n", host->name, host->target);
    for (; *undone; undone++)
        printf("%s (%s): undid %s\n", host->name, host->target, *undone);
}

/* Taking a host replays its journal. One that fails does not keep the others from being restored. */
static bool restore_hosts(struct restoration *self, const struct testbed *testbed, struct error *err)
{
    for (size_t i = 0; i < testbed->host_count; i++) {
        struct journal *journal;
        bool ok = journal_take(testbed->hosts[i], "restore", &journal, err);
        const char *recovered = arena_text(self->arena, ok ? journal_recovered(journal) : "");
        ok = ok && journal_release(journal, err);
        if (!ok && (err->kind == ERROR_INTERRUPTED || err->kind == ERROR_INPUT))
            return false;
        report(self, testbed->hosts[i], recovered, ok ? NULL : err->message);
    }
    return true;
}

static bool restore_testbed(struct restoration *self, const struct node *node, struct error *err)
{
    const char *kind = testbed_outline(node).kind;
    if (!text_equal(kind, "hosts")) {
        terminal_note("the hosts of the test bed '%s' are made for each run, so there are none to restore%s", kind,
                      text_equal(kind, "ec2") ? "; see `perfexp ec2 --help` for instances that were left behind" : "");
        return true;
    }
    struct testbed testbed;
    if (!testbed_open(&testbed, &(struct testbed_request){.node = node, .services = testbed_services(node)}, err))
        return false;
    bool ok = restore_hosts(self, &testbed, err);
    testbed_close(&testbed);
    return ok;
}

static bool run(struct invocation *call, struct error *err)
{
    const char *path = call->operand_count ? call->operands[0] : NULL;
    if (!path && !flag_given(call, "testbed"))
        return error_input(err, "name the hosts to restore: give the MATRIX, or --testbed FILE");
    const struct node **testbeds;
    size_t count;
    if (!experiment_load_testbeds(call, path, &testbeds, &count, err))
        return false;
    struct restoration self = {.arena = call->arena, .hosts = flag_json(call) ? json_array() : NULL};
    interrupt_catch();
    for (size_t i = 0; i < count; i++) {
        if (!restore_testbed(&self, testbeds[i], err)) {
            json_decref(self.hosts);
            return false;
        }
    }
    if (self.hosts && !terminal_json(json_pack("{sb so}", "ok", self.failures == 0, "hosts", self.hosts), err))
        return false;
    return self.failures == 0 ||
           error_set(err, "%zu host%s could not be restored", self.failures, text_plural(self.failures));
}

static const struct flag flags[] = {
    {.name = "testbed",
     .value = "FILE",
     .help = "Restore this test bed's hosts instead of the matrix's.",
     .repeatable = true},
    {0},
};

const struct command restore_command = {
    .name = "restore",
    .operands = "[MATRIX]",
    .most = 1,
    .summary = "Undo what a run left on its hosts",
    .description =
        "Replays the journal on each host of the test bed, and says what it undid. Hosts do this by themselves "
        "when a run dies, and every run does it first, so it is needed only after that was prevented too, as "
        "by a power cut, or to make sure.\n\nA host that a live run holds is left alone.",
    .flags = {flags, format_flags},
    .run = run,
};
