#include "experiments/record/redactor.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/choices.h"
#include "base/names.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdefABCDEF"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IN_HOST LETTERS DIGITS "-_."
#define AFTER_PATH " \t\r\n\"'`,;:()[]{}<>|&="

struct redactor {
    struct arena *arena;
    struct names hidden, placeholders; /* by the same numbers */
    size_t counts[PRIVATE_KIND_COUNT];
    const char **words; /* that were added */
    size_t word_count;
    struct names ordinary_hosts;
};

/* A stretch of text that a rule knows. */
struct match {
    size_t length;
    enum private_kind kind;
    bool harmless; /* it stays, but for the added words in it */
};

struct redactor *redactor_new(struct arena *arena)
{
    struct redactor *redactor = ARENA_NEW(arena, struct redactor, 1);
    *redactor = (struct redactor){arena, .hidden = {.arena = arena}, .placeholders = {.arena = arena},
                                  .ordinary_hosts = {.arena = arena}};
    return redactor;
}

static bool has_ending(const char *text, const char *const *endings)
{
    while (*endings && !text_ends(text, *endings))
        endings++;
    return *endings != NULL;
}

static const char *hide_words(struct redactor *redactor, const char *text, bool by_form, struct arena *arena);

static const char *placeholder(struct redactor *redactor, enum private_kind kind, const char *text, bool keeps_name)
{
    static const char *const kinds[PRIVATE_KIND_COUNT] = {"HOST", "ADDRESS", "USER",       "PATH",
                                                          "URL",  "ID",      "KERNEL-ARGS"};
    if (names_find(&redactor->hidden, text) == NAMES_NONE) {
        const char *shown = keeps_name ? hide_words(redactor, basename(text), true, redactor->arena) : NULL;
        while (!shown || names_find(&redactor->placeholders, shown) != NAMES_NONE)
            shown = arena_printf(redactor->arena, "%s-%zu", kinds[kind], ++redactor->counts[kind]);
        names_add(&redactor->hidden, text);
        names_add(&redactor->placeholders, shown);
    }
    return redactor->placeholders.texts[names_find(&redactor->hidden, text)];
}

static void add_word(struct redactor *redactor, enum private_kind kind, const char *text, bool keeps_name)
{
    if (!text || !*text)
        return;
    placeholder(redactor, kind, text, keeps_name);
    *ARENA_PUSH(redactor->arena, redactor->words, redactor->word_count) = arena_text(redactor->arena, text);
}

void redactor_add(struct redactor *redactor, enum private_kind kind, const char *text)
{
    add_word(redactor, kind, text, false);
}

void redactor_add_ordinary_host(struct redactor *redactor, const char *name)
{
    names_add(&redactor->ordinary_hosts, name);
}

void redactor_add_file(struct redactor *redactor, const char *path)
{
    if (path && strchr(path, '/'))
        add_word(redactor, PRIVATE_PATH, path, *basename(path) != '\0');
}

/* ---- What is known by its form. Each rule looks at AT, where a word of TEXT begins ---- */

static bool in_word(char c)
{
    return isalnum((unsigned char)c);
}

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Without the full stop of a sentence. */
static size_t less_stop(const char *at, size_t length)
{
    while (length && at[length - 1] == '.')
        length--;
    return length;
}

static struct match match_url(const char *at)
{
    size_t scheme = strspn(at, LETTERS DIGITS "+");
    if (!scheme || !text_starts(at + scheme, "://"))
        return (struct match){0};
    return (struct match){less_stop(at, strcspn(at, " \t\r\n\"'`,;()<>")), PRIVATE_URL, at[scheme + 3] == '$'};
}

static struct match match_login(const char *at)
{
    size_t user = strspn(at, IN_HOST), host = user && at[user] == '@' ? strspn(at + user + 1, IN_HOST) : 0;
    bool is_image = host && text_starts(at + user, "@sha256:");
    return (struct match){host && !is_image ? less_stop(at, user + 1 + host) : 0, .kind = PRIVATE_HOST};
}

static struct match match_domain(const char *at)
{
    char name[256];
    size_t length = less_stop(at, strspn(at, IN_HOST));
    if (length >= sizeof name)
        return (struct match){0};
    *(char *)mempcpy(name, at, length) = '\0';
    bool known =
        has_ending(name, CHOICES(".com", ".org", ".net", ".io", ".edu", ".gov", ".cloud", ".internal", ".intranet",
                                 ".local", ".localdomain", ".lan", ".corp", ".example", ".invalid"));
    return (struct match){known ? length : 0, .kind = PRIVATE_HOST};
}

static bool is_address(int family, const char *at, size_t length)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr parsed;
    if (length >= sizeof text || in_word(at[length]))
        return false;
    *(char *)mempcpy(text, at, length) = '\0';
    return strpbrk(text, DIGITS) && inet_pton(family, text, &parsed) == 1;
}

/* In FORM, x is a hexadecimal digit. */
static size_t form_length(const char *at, const char *form)
{
    size_t i = 0;
    while (form[i] && (form[i] == 'x' ? is_among(at[i], HEX) : at[i] == form[i]))
        i++;
    return form[i] ? 0 : i;
}

static struct match match_address(const char *at)
{
    size_t v4 = less_stop(at, strspn(at, DIGITS ".")), v6 = less_stop(at, strspn(at, HEX ":."));
    if (v6 > 2 && at[v6 - 1] == ':' && at[v6 - 2] != ':')
        v6--;
    size_t length = is_address(AF_INET, at, v4)    ? v4
                    : is_address(AF_INET6, at, v6) ? v6
                                                   : form_length(at, "xx:xx:xx:xx:xx:xx");
    bool is_anyones = length == v4 && (text_starts(at, "127.") || text_starts(at, "0.0.0.0"));
    return (struct match){length, PRIVATE_ADDRESS, is_anyones};
}

static struct match match_uuid(const char *at)
{
    return (struct match){form_length(at, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), .kind = PRIVATE_ID};
}

static bool has_start(const char *text, const char *const *starts)
{
    while (*starts && !text_starts(text, *starts))
        starts++;
    return *starts != NULL;
}

/* A folder's name may hold a space. */
static size_t absolute_length(const char *at)
{
    size_t length = strcspn(at, AFTER_PATH);
    while (at[length] == ' ' && in_word(at[length + 1]) &&
           memchr(at + length + 1, '/', strcspn(at + length + 1, AFTER_PATH)))
        length += 1 + strcspn(at + length + 1, AFTER_PATH);
    return less_stop(at, length);
}

/* As sed's s/a/b/. */
static bool is_substitution(const char *at, size_t length)
{
    size_t slashes = 0;
    for (size_t i = 0; i < length; i++)
        slashes += at[i] == '/';
    return text_starts(at, "s/") && slashes == 3;
}

/* What a variable leads, as in "$FILES_DIR"/a/b, is the same for everyone. So are the system's own files, and a lone
 * /name is mostly a request's path. */
static struct match match_path(const char *text, const char *at)
{
    size_t length = less_stop(at, strcspn(at, AFTER_PATH));
    const char *slash = memrchr(at, '/', length), *dot = memrchr(at, '.', length);
    bool led =
        at > text && (is_among(at[-1], "$}") || (at > text + 1 && at[-1] == '"' && is_among(at[-2], "}" LETTERS)));
    if (!slash || is_among(*at, "-$#!"))
        return (struct match){0};
    if (led || is_substitution(at, length) || (slash == at && !text_starts(at, "/root")) ||
        (slash == at + 1 && *at == '.') ||
        has_start(at, CHOICES("/proc/", "/sys/", "/dev/", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/")))
        return (struct match){length, PRIVATE_PATH, true};
    if (has_start(at, CHOICES("/", "~", "../", "./")))
        return (struct match){absolute_length(at), .kind = PRIVATE_PATH};
    bool is_file = dot && dot > slash && isalpha((unsigned char)dot[1]);
    return (struct match){is_file || memchr(at, '/', (size_t)(slash - at)) ? length : 0, .kind = PRIVATE_PATH};
}

/* As YAML, JSON and --set write it. */
static bool is_value_of(const char *key, const char *text, const char *at)
{
    while (at > text && is_among(at[-1], " \"'"))
        at--;
    if (at == text || !is_among(*--at, ":="))
        return false;
    at -= at > text && at[-1] == '"';
    size_t before = (size_t)(at - text), length = strlen(key);
    return before >= length && text_starts(at - length, key) &&
           (before == length || !in_word(text[before - length - 1]));
}

static struct match match_ordinary_host(const struct redactor *redactor, const char *text, const char *at)
{
    size_t length = less_stop(at, strspn(at, IN_HOST));
    for (size_t i = 0; i < redactor->ordinary_hosts.count; i++) {
        const char *name = redactor->ordinary_hosts.texts[i];
        if (strlen(name) == length && text_starts(at, name) &&
            (is_value_of("ssh", text, at) || is_value_of("address", text, at)))
            return (struct match){length, .kind = PRIVATE_HOST};
    }
    return (struct match){0};
}

static struct match match_form(const struct redactor *redactor, const char *text, const char *at)
{
    const struct match matches[] = {match_url(at),
                                    match_login(at),
                                    match_uuid(at),
                                    match_address(at),
                                    match_domain(at),
                                    match_path(text, at),
                                    match_ordinary_host(redactor, text, at)};
    struct match longest = {0};
    for (size_t i = 0; i < COUNT_OF(matches); i++)
        longest = matches[i].length > longest.length ? matches[i] : longest;
    return longest;
}

/* ---- Replacing ---- */

static size_t added_length(const struct redactor *redactor, const char *at)
{
    size_t longest = 0;
    for (size_t i = 0; i < redactor->word_count; i++) {
        size_t length = *at == *redactor->words[i] ? strlen(redactor->words[i]) : 0;
        if (length > longest && strncmp(at, redactor->words[i], length) == 0 && !in_word(at[length]))
            longest = length;
    }
    return longest;
}

/* A path also begins right after a compiler's flag, as in -I/opt/include. */
static bool begins_word(const char *text, const char *at)
{
    bool after_flag = at >= text + 2 && at[-2] == '-' && *at == '/' && (at == text + 2 || !in_word(at[-3]));
    bool is_flag = at > text && at[-1] == '-' && in_word(*at) && at[1] == '/';
    return at == text || after_flag || (!in_word(at[-1]) && !is_flag);
}

static const char *hide_words(struct redactor *redactor, const char *text, bool by_form, struct arena *arena)
{
    struct buffer out = {0}, word = {0};
    const char *copied = text, *harmless_until = text;
    for (const char *at = text; *at; at++) {
        if (!begins_word(text, at))
            continue;
        struct match match = by_form && at >= harmless_until ? match_form(redactor, text, at) : (struct match){0};
        size_t added = added_length(redactor, at);
        if (match.harmless)
            harmless_until = at + match.length;
        if (match.harmless || added >= match.length)
            match = (struct match){.length = added};
        if (!match.length)
            continue;
        buffer_truncate(&word, 0);
        buffer_add(&word, at, match.length);
        bool keeps_name = match.kind == PRIVATE_PATH && has_ending(word.data, CHOICES(".db", ".html", ".md"));
        buffer_add(&out, copied, (size_t)(at - copied));
        buffer_add_text(&out, placeholder(redactor, match.kind, word.data, keeps_name));
        copied = at + match.length;
        at = copied - 1;
    }
    buffer_release(&word);
    if (copied == text)
        return text;
    buffer_add_text(&out, copied);
    return buffer_finish(&out, arena);
}

const char *redact(struct redactor *redactor, const char *text)
{
    return redactor && text ? hide_words(redactor, text, true, redactor->arena) : text;
}

const char *redact_words(struct redactor *redactor, const char *text, struct arena *arena)
{
    return hide_words(redactor, text, false, arena);
}
