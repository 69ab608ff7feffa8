#include "remote/tunings/cmdline.h"

#include <string.h>

#include "base/text.h"

static void add_word(struct cmdline *line, const char *word, struct arena *arena)
{
    *ARENA_PUSH(arena, line->words, line->count) = word;
}

/* Spaces between double quotes part nothing. The quotes go, as the kernel drops them too. */
static struct cmdline split(const char *text, struct arena *arena)
{
    struct cmdline line = {0};
    struct buffer word = {0};
    bool quoted = false;
    for (;; text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (*text && (quoted || !strchr(" \t\n", *text)))
            buffer_add_char(&word, *text);
        else if (word.length)
            add_word(&line, buffer_finish(&word, arena), arena);
        if (!*text)
            return line;
    }
}

/* To the kernel, - and _ in a name are the same. */
static bool is_named(const char *word, const char *name)
{
    for (; *name; word++, name++)
        if (*word != *name && !(*word && strchr("-_", *word) && strchr("-_", *name)))
            return false;
    return !*word || *word == '=';
}

static bool is_replaced(const char *word, const struct node *arguments)
{
    for (size_t i = 0; i < node_count(arguments); i++)
        if (is_named(word, arguments->items[i]->key))
            return true;
    return is_named(word, "BOOT_IMAGE") || is_named(word, "initrd");
}

static void add_value(struct cmdline *line, const char *name, const char *value, struct arena *arena)
{
    if (!*value || text_equal(value, "present"))
        add_word(line, name, arena);
    else if (!text_equal(value, "absent"))
        add_word(line, arena_printf(arena, "%s=%s", name, value), arena);
}

void cmdline_add_argument(struct cmdline *line, const struct node *argument, struct arena *arena)
{
    if (argument->type == NODE_SCALAR)
        add_value(line, argument->key, argument->text, arena);
    for (size_t i = 0; i < argument->count; i++)
        add_value(line, argument->key, argument->items[i]->text, arena);
}

struct cmdline cmdline_compose(const char *own, const struct node *arguments, const char *extra, struct arena *arena)
{
    struct cmdline old = split(own, arena), ours = split(extra, arena), line = {0};
    size_t at = 0;
    for (; at < old.count && !text_equal(old.words[at], "--"); at++)
        if (!is_replaced(old.words[at], arguments))
            add_word(&line, old.words[at], arena);
    for (size_t i = 0; i < node_count(arguments); i++)
        cmdline_add_argument(&line, arguments->items[i], arena);
    for (size_t i = 0; i < ours.count; i++)
        if (!is_replaced(ours.words[i], arguments))
            add_word(&line, ours.words[i], arena);
    for (; at < old.count; at++)
        add_word(&line, old.words[at], arena);
    return line;
}
