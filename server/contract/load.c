#include "server/contract/load.h"

#include <string.h>

bool load_is_entry_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return length > 0 && length <= LOAD_MAX_ENTRY_NAME && !name[length];
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

const char *load_next_path(const char *at, const char *end, size_t *length)
{
    if (end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    while (at < end && is_blank(*at))
        at++;
    const char *stop = at;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    while (stop > at && is_blank(stop[-1]))
        stop--;
    *length = (size_t)(stop - at);
    return at < end ? at : NULL;
}

size_t load_find_bad_path(const char *text, size_t size)
{
    size_t length, number = 1;
    const char *line = text;
    while ((line = load_next_path(line, text + size, &length)) && *line == '/' && !memchr(line, '\0', length))
        line += length;
    for (; line && text < line; text++)
        number += *text == '\n';
    return line ? number : 0;
}

double load_search_next(double met, double too_high)
{
    return too_high - met > 0.01 * too_high ? (met + too_high) / 2 : 0;
}
