#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cmd/help.h"
#include "cmd/terminal.h"

static const int exit_statuses[] = {
    [ERROR_FAILED] = 1, [ERROR_HOST_LOST] = 1, [ERROR_INPUT] = 2, [ERROR_GATE] = 3, [ERROR_INTERRUPTED] = 130,
};

static void *json_allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

static bool asks_for_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help");
}

static bool dispatch(int argc, char **argv, struct arena *arena, struct error *err)
{
    if (argc < 2) {
        help_overview(stderr);
        return error_input(err, "%s", "");
    }
    if (text_equal(argv[1], "--version")) {
        puts("perfexp " PERFEXP_VERSION);
        return true;
    }
    if (asks_for_help(argv[1])) {
        if (argc > 2 && !asks_for_help(argv[2]))
            return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL}, arena, err);
        help_overview(stdout);
        return true;
    }
    struct invocation call = {.arena = arena};
    if (!invocation_parse(&call, argc, argv, err))
        return false;
    if (!flag_given(&call, "help"))
        return call.command->run(&call, err);
    help_command(stdout, call.command, arena);
    return true;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the width of text; numbers keep the C locale */
    json_set_alloc_funcs(json_allocate, free);
    struct arena arena = {0};
    struct error err = {0};
    bool ok = dispatch(argc, argv, &arena, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_set(&err, "cannot write to standard output: %s", strerror(errno));
    if (!ok && *err.message)
        terminal_note("perfexp: %s", err.message);
    arena_release(&arena);
    return ok ? 0 : exit_statuses[err.kind];
}
