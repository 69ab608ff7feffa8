#include "experiments/validate/service_rows.h"

#include <string.h>

#include "base/choices.h"
#include "experiments/bed/files.h"
#include "experiments/bed/setup.h"
#include "experiments/builds/build.h"
#include "experiments/trial/container.h"
#include "experiments/trial/service_data.h"
#include "experiments/trial/service_verify.h"
#include "remote/testbeds/testbed.h"
#include "remote/tunings/tuning.h"
#include "server/contract/server.h"

enum {
    LONGEST_NAME = 32,
    MAX_SERVICES = 32,
};

static void check_user(const struct node *user, struct problems *problems)
{
    if (!*user->text || *user->text == '-' || strpbrk(user->text, " \t\r\n:/"))
        problems_add(problems, user->place, "'%s' is not the name of an account, such as postgres", user->text);
}

static void check_http_path(const struct node *path, struct problems *problems)
{
    if (*path->text != '/' || strpbrk(path->text, " \t\r\n"))
        problems_add(problems, path->place, "'%s' is not a path; start it with / and use no spaces", path->text);
}

static void check_library(const struct node *library, struct problems *problems)
{
    if (!*library->text || strpbrk(library->text, " :\n"))
        problems_add(problems, library->place,
                     "LD_PRELOAD cannot hold '%s'; give a name with no space or colon, or a list of them",
                     library->text);
}

static const struct schema ready_rows[] = {
    {"http", SCHEMA_TEXT, "A path that answers with status 2xx once the server is ready.", .check = check_http_path},
    {"https", SCHEMA_TEXT, "The same over TLS, which `http` also uses if the load does.", .check = check_http_path},
    {"command", SCHEMA_TEXT,
     .help = "A command that is run until it exits with 0: on the client for the server, and on a service's own host."},
    {0},
};

static const struct schema ready_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = CHOICES("tcp")},
    {.type = SCHEMA_MAP, .rows = ready_rows},
    {0},
};

static const struct schema library_row = {.type = SCHEMA_TEXT, .check = check_library};
static const struct schema preload_forms[] = {
    {.type = SCHEMA_TEXT, .check = check_library},
    {.type = SCHEMA_LIST, .each = &library_row},
    {0},
};

static const struct schema command_row = {.type = SCHEMA_TEXT};

static const struct schema user_rows[] = {
    {"if_root", SCHEMA_TEXT, "The account for a program that refuses to run as root, where the login is root.",
     .required = true, .check = check_user},
    {0},
};

static const struct schema user_forms[] = {
    {.type = SCHEMA_TEXT, .check = check_user},
    {.type = SCHEMA_MAP, .rows = user_rows},
    {0},
};

static const struct schema server_rows[] = {
    {"options", SCHEMA_MAP, "Options of perfexp-server.", .rows = server_option_rows},
    {"command", SCHEMA_TEXT, .help = "Your own server: a command that stays in the foreground and listens on $PORT."},
    {"port", SCHEMA_INTEGER, "The port that the server listens on.", "8080", .min = 1, .max = 65535},
    {"ready", SCHEMA_EITHER, "How the client tells that the server is ready: tcp, {http: PATH} or {command: COMMAND}.",
     "tcp", .rows = ready_forms},
    {"cpus", SCHEMA_CPUS, .help = "The CPUs that the server runs on, such as 0-3; by default all of its host's."},
    {"preload", SCHEMA_EITHER, "Libraries on the host for LD_PRELOAD; a relative path starts at $BUILD_DIR.",
     .rows = preload_forms},
    {"verify", SCHEMA_EITHER,
     "A command, or named ones, that must exit with 0 on the server's host; with `expect`, it must print that.",
     .rows = service_verify_forms},
    {"data", SCHEMA_EITHER, "A command that fills $DATA_DIR once; each trial gets a fresh copy.",
     .rows = service_data_forms},
    {"user", SCHEMA_EITHER, "The account that it runs as, or {if_root: ACCOUNT}; by default the login's.",
     .rows = user_forms},
    {"container", SCHEMA_MAP, "Run the server in a container, with Docker or Podman.", .rows = container_rows},
    {0},
};

const struct schema server_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = CHOICES("none")},
    {.type = SCHEMA_MAP, .rows = server_rows},
    {0},
};

/* A name is also that of a host, a log and two variables. */
static void check_names(const struct node *services, struct problems *problems)
{
    for (size_t i = 0; i < services->count; i++) {
        const char *name = services->items[i]->key;
        struct place place = services->items[i]->key_place;
        if (*name < 'a' || *name > 'z' || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] ||
            strlen(name) > LONGEST_NAME)
            problems_add(
                problems, place,
                "'%s' cannot name a service; use at most %d small letters, digits, - and _, with a letter first", name,
                LONGEST_NAME);
        else if (choices_have(CHOICES("server", "load", "hooks"), name) || testbed_client_number(name))
            problems_add(problems, place, "the name '%s' is taken by perfexp itself; choose another, such as backend",
                         name);
        else if (i == MAX_SERVICES)
            problems_add(problems, place, "there can be at most %d services; remove some", MAX_SERVICES);
    }
}

struct schema services_row(void)
{
    const struct schema own[] = {
        {"host", SCHEMA_TEXT,
         .help = "Whose host it shares: server, client or another service; by default it has its own."},
        {"build", SCHEMA_EITHER, "How to build it, or none.", .rows = build_forms},
        {"tune", SCHEMA_MAP, "Settings of its host, by kind.", .rows = tuning_rows()},
        {"files", SCHEMA_NAMED, "Files to place in its $FILES_DIR.", .each = &files_row, .check = files_check_names},
        {"env", SCHEMA_NAMED, "More variables for its commands.", .each = &command_row, .check = matrix_check_env},
        {"setup", SCHEMA_MAP, "Packages and commands for its host, once.", .rows = setup_rows},
    };
    static struct schema rows[COUNT_OF(own) + COUNT_OF(server_rows)];
    static const struct schema service = {.type = SCHEMA_MAP, .rows = rows, .dotless = true};
    memcpy(rows, own, sizeof own);
    memcpy(rows + COUNT_OF(own), server_rows, sizeof server_rows);
    return (struct schema){"services", SCHEMA_NAMED,
                           "What the server needs, such as a database, by name. They start in this order, before it.",
                           .each = &service, .check = check_names};
}

void service_check(const struct role *service, struct problems *problems)
{
    const struct node *options = node_get(service->program, "options"), *ready = node_get(service->program, "ready");
    if (node_count(options) && !role_is_perfexp_server(service))
        problems_add(problems, options->key_place,
                     "'options' are perfexp-server's, but this cell runs another server; put them in its command, or "
                     "remove them with 'options: !unset'");
    for (const char *const *name = server_tls_options; *name; name++)
        if (node_get(options, *name) && !node_switch(options, "tls", false))
            problems_add(problems, node_get(options, *name)->key_place,
                         "'%s' has no effect without TLS; add `tls: on` to the options", *name);
    if (service->user && node_get(service->program, "container"))
        problems_add(problems, node_get(service->program, "user")->key_place,
                     "'user' is an account of the host, not of a container; give the container 'args: [--user=%s]'",
                     service->user);
    if (ready && ready->type == NODE_MAP && ready->count != 1)
        problems_add(problems, ready->place,
                     "'ready' takes one of 'http', 'https' and 'command'; in a patch, write 'ready: !replace {...}'");
}
