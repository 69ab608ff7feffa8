#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct error *err, const char *text)
{
    size_t used = strlen(err->message);
    size_t length = strnlen(text, sizeof err->message - used - 1);
    memcpy(err->message + used, text, length);
    err->message[used + length] = '\0';
}

/* Formats into a copy, so that the arguments may point into the error that is being replaced. */
static struct error formatted(enum error_kind kind, const char *format, va_list arguments)
{
    struct error result = {.kind = kind};
    vsnprintf(result.message, sizeof result.message, format, arguments);
    return result;
}

void error_fill(struct error *err, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *err = formatted(kind, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error result = formatted(err->kind, format, arguments);
    va_end(arguments);
    append(&result, ": ");
    append(&result, err->message);
    *err = result;
}

void error_suffix(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error cure = formatted(err->kind, format, arguments);
    va_end(arguments);
    append(err, "; ");
    append(err, cure.message);
}

bool error_merge(bool ok, struct error *err, bool later_ok, const struct error *later)
{
    if (!later_ok && (ok || (err->kind == ERROR_FAILED && later->kind != ERROR_FAILED)))
        *err = *later;
    return ok && later_ok;
}
