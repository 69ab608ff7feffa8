#include "experiments/trial/account.h"

#include <string.h>

#include "base/embedded.h"
#include "remote/host/journal_scripts.h"

extern const struct embedded_file trial_files[];

struct account {
    const struct deployment *service;
    struct arena *arena;
    const char *home;
    const char *prefix; /* the words before the command; NULL if the account is the login's own */
    bool journalled;
    size_t entry;
};

static const char *quoted_variable(const struct account *account, const char *name)
{
    return shell_quote(account->arena, variables_get(&account->service->variables, name));
}

/* *FIELDS are those that account_find prints. */
static bool find(const struct account *account, char ***fields, struct error *err)
{
    const struct deployment *service = account->service;
    const char *script =
        arena_printf(account->arena, "account_find %s", shell_quote(account->arena, service->role->user));
    char *output;
    int status;
    size_t count;
    if (!host_ask((struct host_call){.host = service->host, .script = script, .what = "looking for an account"},
                  account->arena, &status, &output, err))
        return false;
    *fields = text_split(account->arena, output, "\n", &count);
    return (status == 0 && count == 4) ||
           error_set(err, "'%s' has no account '%s' for %s; make it in the setup, or correct %s.user",
                     service->host->name, service->role->user, service->role->title, service->role->key);
}

static bool make_folder(struct account *account, bool as_root, const char *script, char **output, struct error *err)
{
    const struct deployment *service = account->service;
    const char *remove = arena_printf(account->arena, "rm -rf %s", quoted_variable(account, "TRIAL_DIR"));
    struct journal_entry entry = {.about = arena_printf(account->arena, "the folder of %s", service->role->title),
                                  .command = remove,
                                  .privileged = as_root,
                                  .lasting = true};
    struct buffer out = {0};
    account->journalled = journal_add(service->journal, &entry, &account->entry, err);
    bool ok = account->journalled && journal_do(service->journal, as_root ? HOST_ROOT : HOST_USER,
                                                "preparing the account's folders", script, &out, err);
    *output = text_trim(buffer_finish(&out, account->arena));
    return ok;
}

bool account_open(const struct deployment *service, struct recorder *recorder, struct account **opened,
                  struct error *err)
{
    *opened = NULL;
    if (!service->role->user)
        return true;
    struct arena *arena = recorder->arena;
    struct account *account = *opened = ARENA_NEW(arena, struct account, 1);
    *account = (struct account){service, .arena = arena};
    const char *library = embedded_text(trial_files, "experiments/trial/account.sh");
    host_load(service->host, library);
    char **fields, *output;
    if (!find(account, &fields, err))
        return false;
    const char *uid = fields[0], *gid = fields[1], *trial = quoted_variable(account, "TRIAL_DIR");
    account->home = fields[2];
    if (text_equal(uid, fields[3]))
        return make_folder(account, false, arena_printf(arena, "mkdir -p %s", trial), &output, err);
    const char *words = arena_printf(arena, "%s %s %s %s %s", shell_quote(arena, uid), shell_quote(arena, gid), trial,
                                     quoted_variable(account, "FILES_DIR"), quoted_variable(account, "BUILD_DIR"));
    if (!host_become_root(service->host, err) ||
        !make_folder(account, true, arena_printf(arena, "account_prepare %s", words), &output, err))
        return error_wrap(err, "cannot run %s as '%s'", service->role->title, service->role->user);
    const char *unshare = strsep(&output, "\n"), *script = arena_printf(arena, "%s\naccount_enter \"$@\"", library);
    account->prefix =
        arena_printf(arena, "%s --mount --propagation slave /bin/sh -c %s sh %s %s", shell_quote(arena, unshare),
                     shell_quote(arena, script), shell_quote(arena, output ? output : ""), words);
    return true;
}

void account_wrap(const struct account *account, struct process_spec *spec)
{
    if (!account || !account->prefix)
        return;
    struct arena *arena = account->arena;
    const char *user = account->service->role->user;
    const struct variable usual[] = {{"HOME", account->home}, {"USER", user}, {"LOGNAME", user}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!variables_get(&spec->variables, usual[i].name))
            variables_set(arena, &spec->variables, usual[i].name, usual[i].value);
    const char *command =
        spec->words ? spec->command : arena_printf(arena, "/bin/sh -c %s", shell_quote(arena, spec->command));
    spec->command = arena_printf(arena, "%s %s", account->prefix, command);
    spec->words = true;
    spec->as_root = true;
}

bool account_close(struct account *account, struct error *err)
{
    return !account || !account->journalled || journal_undo(account->service->journal, account->entry, err);
}
