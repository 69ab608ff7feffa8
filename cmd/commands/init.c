#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cmd/experiment.h"
#include "cmd/terminal.h"
#include "experiments/report/table.h"
#include "experiments/studies/studies.h"

#define DEFAULT_FILE "matrix.yaml"

static const struct matrix *read_study(const struct study *study, struct arena *arena)
{
    struct matrix_request request = validate_rows();
    request.path = study->name;
    request.text = study->text;
    return matrix_read(&request, &(struct problems){.arena = arena});
}

/* The first line of its `about`. */
static const char *study_summary(const struct study *study, struct arena *arena)
{
    const struct matrix *matrix = read_study(study, arena);
    return matrix && matrix->about ? arena_copy(arena, matrix->about, strcspn(matrix->about, "\n")) : "";
}

static bool list_studies(const struct invocation *call, struct error *err)
{
    if (call->operand_count || flag_given(call, "server") || flag_given(call, "client") ||
        flag_given(call, "service") || flag_given(call, "output"))
        return error_input(err,
                           "--list writes no matrix; leave out the study, --server, --service, --client and --output");
    size_t count;
    const struct study *studies = studies_all(call->arena, &count);
    if (flag_json(call)) {
        json_t *list = json_array();
        for (size_t i = 0; i < count; i++)
            json_array_append_new(list, json_pack("{s:s, s:s}", "name", studies[i].name, "about",
                                                  study_summary(&studies[i], call->arena)));
        return terminal_json(json_pack("{s:o}", "studies", list), err);
    }
    struct table table = {.arena = call->arena};
    table_column(&table, TABLE_TEXT, "name", "Study");
    table_column(&table, TABLE_PROSE, "about", "About");
    for (size_t i = 0; i < count; i++) {
        table_text(&table, studies[i].name);
        table_text(&table, study_summary(&studies[i], call->arena));
    }
    table_print(&table, stdout, terminal_style());
    return true;
}

static bool find_study(const char *name, struct arena *arena, const struct study **study, struct error *err)
{
    size_t count;
    const struct study *studies = studies_all(arena, &count);
    struct spelling spelling = {.typed = name};
    for (*study = studies; *study < studies + count; ++*study) {
        if (text_equal((*study)->name, name))
            return true;
        spelling_offer(&spelling, (*study)->name);
    }
    error_input(err, "there is no study '%s'", name);
    if (text_ends(name, ".yaml") || text_ends(name, ".yml"))
        return error_cure(err, "to name the file, write --output %s", name);
    if (spelling.best)
        return error_cure(err, "did you mean '%s'?", spelling.best);
    return error_cure(err, "'perfexp init --list' describes them");
}

static bool check_host(const char *host, struct error *err)
{
    if (!*host || *host == '-' || strpbrk(host, " \t\r\n") || utf8_valid_length(host, strlen(host)) < strlen(host))
        return error_input(err, "'%s' is no host; write it as for ssh, such as admin@server-1", host);
    return true;
}

/* Fills HOSTS with a host for each of the study's services. */
static bool place_services(const struct invocation *call, const struct study *study, const char *server,
                           struct node *hosts, struct error *err)
{
    const struct matrix *matrix = read_study(study, call->arena);
    const struct node *services = matrix ? node_get(matrix->base, "services") : NULL;
    for (size_t i = 0; services && i < services->count; i++)
        node_add(call->arena, hosts, services->items[i]->key, node_scalar(call->arena, server, hosts->place));
    size_t count;
    const char **given = flag_values(call, "service", &count);
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(given[i], "=");
        struct node *host = (struct node *)node_get(hosts, arena_copy(call->arena, given[i], length));
        if (hosts->count == 0)
            return error_input(err, "the study '%s' has no services; leave out --service", study->name);
        if (!host || !given[i][length])
            return error_input(err, "--service cannot be '%s'; write %s=HOST", given[i], hosts->items[0]->key);
        host->text = given[i] + length + 1;
        if (!check_host(host->text, err))
            return false;
    }
    return true;
}

static bool choose_text(const struct invocation *call, const struct study *study, const char **text, struct error *err)
{
    size_t client_count;
    const char *server = flag_value(call, "server", NULL), **clients = flag_values(call, "client", &client_count);
    *text = study->text;
    if (!server && (client_count > 0 || flag_given(call, "service")))
        return error_input(err, "--%s needs --server too", client_count > 0 ? "client" : "service");
    if (!server)
        return true;
    for (size_t i = 0; i <= client_count; i++)
        if (!check_host(i < client_count ? clients[i] : server, err))
            return false;
    struct node *services = node_new(call->arena, NODE_MAP, (struct place){0});
    if (!place_services(call, study, server, services, err))
        return false;
    *text = study_on_hosts(study, server, services, clients, client_count, call->arena);
    return true;
}

/* Creating with "x" fails on anything that is there, a dangling link too, and leaves no moment for a race. */
static bool write_new_file(const char *path, const char *text, struct error *err)
{
    FILE *stream = fopen(path, "wxe");
    if (!stream && errno == EEXIST)
        return error_input(err,
                           "'%s' already exists, and is left as it is; remove it, or name another file with "
                           "--output",
                           path);
    if (!stream)
        return error_set(err, "cannot write '%s': %s", path, strerror(errno));
    bool written = fputs(text, stream) >= 0;
    if (fclose(stream) == 0 && written)
        return true;
    error_set(err, "cannot write '%s': %s", path, strerror(errno));
    remove(path);
    return false;
}

static bool run_init(struct invocation *call, struct error *err)
{
    if (flag_given(call, "list"))
        return list_studies(call, err);
    if (flag_given(call, "format"))
        return error_input(err, "--format goes with --list; a matrix is always YAML");
    const struct study *study;
    const char *text, *path = flag_value(call, "output", DEFAULT_FILE);
    if (!find_study(call->operand_count ? call->operands[0] : DEFAULT_STUDY, call->arena, &study, err) ||
        !choose_text(call, study, &text, err))
        return false;
    if (text_equal(path, "-"))
        return file_write(NULL, text, strlen(text), err);
    if (!write_new_file(path, text, err))
        return false;
    const char *word = shell_quote(call->arena, path);
    terminal_note("Wrote %s. Next:\n  perfexp plan %s\n  perfexp %s %s", path, word,
                  flag_given(call, "server") ? "check" : "run", word);
    return true;
}

static const struct flag init_flags[] = {
    {.name = "server", .value = "HOST", .help = "The server's host, as for ssh, in place of the study's test bed."},
    {.name = "service",
     .value = "NAME=HOST",
     .help = "The host of one of the study's services (default: the server's).",
     .repeatable = true},
    {.name = "client",
     .value = "HOST",
     .help = "A host that sends the load (default: the server's).",
     .repeatable = true},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "The file to write, or - for standard output (default: " DEFAULT_FILE ")."},
    {.name = "list", .help = "Describe the studies."},
    {0},
};

const struct command init_command = {
    .name = "init",
    .operands = "[STUDY]",
    .most = 1,
    .summary = "Write a commented matrix to start from",
    .description = "Writes a commented matrix: a small one to edit, or a ready study. It never overwrites a file.",
    .flags = {init_flags, format_flags},
    .run = run_init,
};
