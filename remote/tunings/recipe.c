#include "remote/tunings/kind.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "remote/tunings/values.h"

void recipe_expand(struct recipe *recipe, const struct node *node)
{
    if (node_count(node))
        recipe->kind->expand(recipe, node);
}

void recipe_release(struct recipe *recipe)
{
    buffer_release(&recipe->apply);
    buffer_release(&recipe->read);
    buffer_release(&recipe->plain);
}

const char *recipe_add(struct recipe *recipe, struct setting setting)
{
    setting.name = arena_printf(recipe->arena, "%s.%s", recipe->kind->row.name, setting.name);
    setting.wanted = arena_text(recipe->arena, setting.wanted ? setting.wanted : setting.node->text);
    struct buffer asked = {0};
    buffer_add_text(&asked, recipe->context ? recipe->context : "");
    node_write(&asked, setting.node, true);
    setting.asked = buffer_finish(&asked, recipe->arena);
    setting.plain_at = recipe->plain.length;
    if (!setting.matches)
        setting.matches = values_match;
    *ARENA_PUSH(recipe->arena, recipe->settings, recipe->count) = setting;
    return setting.name;
}

static void add_line(struct buffer *out, const char *stem, const char *ending, va_list words)
{
    va_list own;
    va_copy(own, words);
    buffer_printf(out, "%s%s", stem, ending);
    for (const char *word; (word = va_arg(own, const char *));) {
        buffer_add_char(out, ' ');
        buffer_add_quoted(out, word);
    }
    buffer_add_char(out, '\n');
    va_end(own);
}

void recipe_line(struct buffer *out, const char *function, ...)
{
    va_list words;
    va_start(words, function);
    add_line(out, function, "", words);
    va_end(words);
}

void recipe_call(struct recipe *recipe, const char *stem, ...)
{
    va_list words;
    va_start(words, stem);
    add_line(&recipe->apply, stem, "_apply", words);
    add_line(&recipe->read, stem, "_read", words);
    va_end(words);
}

void recipe_gather(struct recipe *recipe, const char *function, ...)
{
    va_list words;
    va_start(words, function);
    add_line(&recipe->apply, function, "", words);
    add_line(&recipe->read, function, "", words);
    va_end(words);
}

void recipe_declare(struct recipe *recipe, enum tuning_form form, const char *key, const char *value)
{
    struct setting *setting = &recipe->settings[recipe->count - 1];
    *ARENA_PUSH(recipe->arena, setting->declarations, setting->declaration_count) =
        (struct tuning_declaration){form, key, value};
}

void recipe_needs(struct recipe *recipe, const char *program)
{
    if (recipe->programs)
        names_add(recipe->programs, program);
}

void recipe_refuse(struct recipe *recipe, const struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(recipe->arena, format, arguments);
    va_end(arguments);
    problems_add(recipe->problems, node->key_place.file ? node->key_place : node->place, "%s", message);
}

static bool is_name(const char *text, const char *punctuation)
{
    if (!*text || *text == '-' || strstr(text, ".."))
        return false;
    while (isalnum((unsigned char)*text) || (*text && strchr(punctuation, *text)))
        text++;
    return !*text;
}

bool recipe_check_name(struct recipe *recipe, const struct node *node, const char *punctuation, const char *thing)
{
    if (is_name(node->key, punctuation))
        return true;
    recipe_refuse(recipe, node, "'%s' is not the name of %s; use letters, digits and '%s'", node->key, thing,
                  punctuation);
    return false;
}

bool recipe_check_line(struct recipe *recipe, const struct node *node)
{
    if (!strpbrk(node->text, "\r\n"))
        return true;
    recipe_refuse(recipe, node, "the value of '%s' holds a line break; write it on one line, without '|'", node->key);
    return false;
}

const char *recipe_interface(struct recipe *recipe, const struct node *node)
{
    const struct node *named = node_get(node, "interface");
    if (!named) {
        buffer_add_text(&recipe->plain,
                        "dev=${DEV:-$(ip route show default | sed -n '1s/.* dev \\([^ ]*\\).*/\\1/p')}\n");
        if (!text_equal(recipe->kind->row.name, "dhcp_client")) /* as tuning_queue_interface */
            buffer_add_text(&recipe->plain,
                            "if readlink \"/sys/class/net/$dev/device/driver\" | grep -q hv_netvsc; then\n"
                            "    for vf in \"/sys/class/net/$dev\"/lower_*; do [ ! -e \"$vf\" ] || "
                            "dev=${vf##*/lower_}; done\nfi\n");
        return "";
    }
    if (!is_name(named->text, "._-@"))
        recipe_refuse(recipe, named, "'%s' is not the name of an interface; `ip link` lists them", named->text);
    buffer_printf(&recipe->plain, "dev=%s\n", shell_quote(recipe->arena, named->text));
    recipe->context = named->text;
    return named->text;
}

bool name_among(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}
