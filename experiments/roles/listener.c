#include "experiments/roles/listener.h"

#include "experiments/matrix/secrets.h"

static void tell(const struct listener *listener, void (*callback)(void *, const char *), const char *format,
                 va_list arguments)
{
    struct arena arena = {0};
    callback(listener->context, secrets_mask(listener->matrix, arena_vprintf(&arena, format, arguments), &arena));
    arena_release(&arena);
}

void listener_status(const struct listener *listener, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(listener, listener->status, format, arguments);
    va_end(arguments);
}

void listener_note(const struct listener *listener, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(listener, listener->note, format, arguments);
    va_end(arguments);
}

void listener_facts(const struct listener *listener, const char *host, const struct facts *facts)
{
    for (size_t i = 0; listener->fact && i < facts->count; i++)
        listener->fact(listener->context, host, facts->items[i].name, facts->items[i].value);
}

const char *listener_recall(const struct listener *listener, const char *key)
{
    return listener->recall ? listener->recall(listener->context, key) : NULL;
}

void listener_remember(const struct listener *listener, const char *key, const char *value)
{
    if (listener->remember)
        listener->remember(listener->context, key, value);
}
