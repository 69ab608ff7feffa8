#include "experiments/trial/service_user.h"

#include <string.h>

#include "base/embedded.h"
#include "remote/host/journal_scripts.h"

extern const struct embedded_file trial_files[];

struct service_user {
    const struct deployment *service;
    struct arena *arena;
    const char *home, *owner;
    const char *prefix; /* the words before the command; NULL if the account is the login's own */
    bool journalled;
    size_t entry;
};

static const char *quoted_variable(const struct service_user *user, const char *name)
{
    return shell_quote(user->arena, variables_get(&user->service->variables, name));
}

/* *FIELDS are those that user_find prints. */
static bool find(const struct service_user *user, char ***fields, struct error *err)
{
    const struct deployment *service = user->service;
    const char *script = arena_printf(user->arena, "user_find %s%s", shell_quote(user->arena, service->role->user),
                                      service->role->user_if_root ? " if-root" : "");
    char *output;
    int status;
    size_t count;
    if (!host_ask((struct host_call){.host = service->host, .script = script, .what = "looking for an account"},
                  user->arena, &status, &output, err))
        return false;
    *fields = text_split(user->arena, output, "\n", &count);
    return (status == 0 && count == 5) ||
           error_set(err, "'%s' has no account '%s' for %s; make it in the setup, or correct %s.user",
                     service->host->name, service->role->user, service->role->title, service->role->key);
}

static bool make_folder(struct service_user *user, bool as_root, const char *script, char **output, struct error *err)
{
    const struct deployment *service = user->service;
    const char *remove = arena_printf(user->arena, "rm -rf %s", quoted_variable(user, "TRIAL_DIR"));
    struct journal_entry entry = {.about = arena_printf(user->arena, "the folder of %s", service->role->title),
                                  .command = remove,
                                  .privileged = as_root,
                                  .lasting = true};
    struct buffer out = {0};
    user->journalled = journal_add(service->journal, &entry, &user->entry, err);
    bool ok = user->journalled && journal_do(service->journal, as_root ? HOST_ROOT : HOST_USER,
                                             "preparing the account's folders", script, &out, err);
    *output = text_trim(buffer_finish(&out, user->arena));
    return ok;
}

bool service_user_open(struct deployment *service, struct recorder *recorder, struct service_user **opened,
                       struct error *err)
{
    *opened = NULL;
    if (!service->role->user)
        return true;
    struct arena *arena = recorder->arena;
    struct service_user *user = *opened = ARENA_NEW(arena, struct service_user, 1);
    *user = (struct service_user){service, .arena = arena};
    const char *library = embedded_text(trial_files, "experiments/trial/service_user.sh");
    host_load(service->host, library);
    char **fields, *output;
    if (!find(user, &fields, err))
        return false;
    const char *uid = fields[0], *gid = fields[1], *trial = quoted_variable(user, "TRIAL_DIR");
    user->home = fields[2];
    service->account = fields[4];
    if (text_equal(uid, fields[3]))
        return make_folder(user, false, arena_printf(arena, "mkdir -p %s", trial), &output, err);
    user->owner = arena_printf(arena, "%s:%s", uid, gid);
    const char *words = arena_printf(arena, "%s %s %s %s %s", shell_quote(arena, uid), shell_quote(arena, gid), trial,
                                     quoted_variable(user, "FILES_DIR"), quoted_variable(user, "BUILD_DIR"));
    if (!host_become_root(service->host, err) ||
        !make_folder(user, true, arena_printf(arena, "user_prepare %s", words), &output, err))
        return error_wrap(err, "cannot run %s as '%s'", service->role->title, service->role->user);
    const char *unshare = strsep(&output, "\n"), *script = arena_printf(arena, "%s\nuser_enter \"$@\"", library);
    user->prefix =
        arena_printf(arena, "%s --mount --propagation slave /bin/sh -c %s sh %s %s", shell_quote(arena, unshare),
                     shell_quote(arena, script), shell_quote(arena, output ? output : ""), words);
    return true;
}

const char *service_user_owner(const struct service_user *user)
{
    return user && user->owner ? user->owner : "";
}

void service_user_wrap(const struct service_user *user, struct process_spec *spec)
{
    if (!user || !user->prefix)
        return;
    struct arena *arena = user->arena;
    const char *name = user->service->role->user;
    const struct variable usual[] = {{"HOME", user->home}, {"USER", name}, {"LOGNAME", name}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!variables_get(&spec->variables, usual[i].name))
            variables_set(arena, &spec->variables, usual[i].name, usual[i].value);
    const char *command =
        spec->words ? spec->command : arena_printf(arena, "/bin/sh -c %s", shell_quote(arena, spec->command));
    spec->command = arena_printf(arena, "%s %s", user->prefix, command);
    spec->words = true;
    spec->as_root = true;
}

bool service_user_close(struct service_user *user, struct error *err)
{
    return !user || !user->journalled || journal_undo(user->service->journal, user->entry, err);
}
