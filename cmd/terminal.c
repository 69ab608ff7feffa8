#include "cmd/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

bool terminal_styled(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb");
}

size_t terminal_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 100;
}

struct table_style terminal_style(void)
{
    return (struct table_style){.colour = terminal_styled(stdout), .width = terminal_width(stdout)};
}

static void say(const char *label, const char *format, va_list arguments)
{
    fflush(stdout);
    if (terminal_styled(stderr)) /* over the progress bar, if there is one */
        fprintf(stderr, "\r\033[K\033[33m%s\033[0m", label);
    else
        fputs(label, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void terminal_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

void terminal_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("warning: ", format, arguments);
    va_end(arguments);
}

bool terminal_json(json_t *value, struct error *err)
{
    bool ok = value && json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0;
    json_decref(value);
    putchar('\n');
    return ok || error_set(err, "cannot write the result as JSON");
}

bool terminal_confirm(const char *question)
{
    if (!isatty(STDIN_FILENO))
        return false;
    fprintf(stderr, "%s [y/N] ", question);
    char line[64];
    const char *answer = fgets(line, sizeof line, stdin) ? text_trim(line) : "";
    return text_equal(answer, "y") || text_equal(answer, "Y") || text_equal(answer, "yes");
}
