#include "experiments/load/output_metrics.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/load/json_path.h"

/* ---- What the matrix says ---- */

/* POSIX has no \d, and in brackets none of these. */
static const char *posix_pattern(struct arena *arena, const char *pattern)
{
    static const char letters[] = "dsw";
    static const char *const classes[] = {"0-9", "[:space:]", "[:alnum:]_"};
    struct buffer out = {0};
    const char *set = NULL; /* the first member of the brackets that we are in */
    for (const char *at = pattern; *at; at++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        const char *class_end = set && text_starts(at, "[:") ? strstr(at, ":]") : NULL;
        size_t length = class_end ? (size_t)(class_end - at) + 2 : *at == '\\' && at[1] && (letter || !set) ? 2 : 1;
        if (letter)
            buffer_printf(&out, set ? "%s" : "[%s]", classes[letter - letters]);
        else
            buffer_add(&out, at, length);
        if (*at == '[' && !set)
            set = at + 1 + (at[1] == '^');
        else if (*at == ']' && set && at > set)
            set = NULL;
        at += length - 1;
    }
    return buffer_finish(&out, arena);
}

/* After true, call regfree. */
static bool compile(struct arena *arena, const char *pattern, regex_t *compiled, struct error *err)
{
    char cause[128];
    int status = regcomp(compiled, posix_pattern(arena, pattern), REG_EXTENDED);
    if (status != 0) {
        regerror(status, compiled, cause, sizeof cause);
        return error_set(err, "the pattern is no POSIX extended regular expression (%s)", cause);
    }
    if (compiled->re_nsub > 0)
        return true;
    regfree(compiled);
    return error_set(err, "the pattern does not say where the number is; put that part in parentheses, as ([0-9.]+)");
}

static void check_pattern(const struct node *pattern, struct problems *problems)
{
    regex_t compiled;
    struct error error;
    if (strstr(pattern->text, ".*?") || strstr(pattern->text, ".+?"))
        problems_add(problems, pattern->place, "a POSIX pattern always takes all that it can; write [^0-9]* for .*?");
    else if (strchr(pattern->text, '\n'))
        problems_add(problems, pattern->place, "a pattern is matched against each line; remove its line break");
    else if (compile(problems->arena, pattern->text, &compiled, &error))
        regfree(&compiled);
    else
        problems_add(problems, pattern->place, "%s", error.message);
}

static void check_path(const struct node *path, struct problems *problems)
{
    if (!json_path_steps(problems->arena, path->text))
        problems_add(problems, path->place,
                     "'%s' is no path in JSON; write one like jobs[0].read.iops, with a key that holds a dot as "
                     "[\"99.0\"]",
                     path->text);
}

static const struct schema metric_keys[] = {
    {"pattern", SCHEMA_TEXT, "A regular expression for one line, whose first parentheses hold the number.",
     .check = check_pattern},
    {"json", SCHEMA_TEXT, "The number's path in JSON output, such as jobs[0].read.iops.", .check = check_path},
    {"unit", SCHEMA_TEXT, .help = "What the command prints it in, such as ms; it is converted to the name's unit."},
    {"better", SCHEMA_CHOICE, "The good direction; by default what the unit or the name implies.",
     .choices = (const char *const[]){"higher", "lower", NULL}},
    {"take", SCHEMA_CHOICE, "Which number counts, where the output has several.",
     .choices = (const char *const[]){"first", "last", NULL}},
    {"default", SCHEMA_NUMBER, .help = "For a number that is left out when there is nothing to say, such as errors."},
    {0},
};

const struct schema output_metric_row = {.type = SCHEMA_MAP, .rows = metric_keys};

/* The first item of any `load.metrics` below NODE that has this name, with the top level's before the factors'. */
static const struct node *first_declared(const struct node *node, const char *name)
{
    const struct node *found = node_get(node_get(node_get(node, "load"), "metrics"), name);
    for (size_t i = 0; !found && i < node->count; i++)
        found = first_declared(node->items[i], name);
    return found;
}

struct metric_kind output_metrics_main_kind(const struct matrix *matrix)
{
    const struct node *metric = first_declared(matrix->resolved, matrix->metric);
    return metric_kind_stated(matrix->metric, node_text(metric, "unit", NULL), node_text(metric, "better", NULL));
}

static void check_metric(const struct matrix *matrix, const struct node *metric, struct problems *problems)
{
    const char *name = metric->key, *unit = node_text(metric, "unit", NULL);
    if (!*name || strpbrk(name, " \t\r\n*?,"))
        problems_add(problems, metric->key_place, "'%s' cannot name a metric; write one word, such as p99_us", name);
    if (!node_get(metric, "pattern") == !node_get(metric, "json"))
        problems_add(problems, metric->key_place,
                     "the metric '%s' needs either 'pattern' or 'json'; a patch changes from one to the other with "
                     "!replace",
                     name);
    if (unit && isnan(metric_kind_conversion(unit, name)))
        problems_add(problems, node_get(metric, "unit")->place,
                     "perfexp cannot convert '%s' to the unit that the name '%s' says; give the metric another name",
                     unit, name);
    const struct node *first = first_declared(matrix->resolved, name);
    if (!text_equal(node_text(first, "better", NULL), node_text(metric, "better", NULL)))
        problems_add(problems, metric->key_place, "the metric '%s' has another 'better' in some cells; give it one",
                     name);
    if (!metric_kind_has_unit(name) && !text_equal(node_text(first, "unit", NULL), unit))
        problems_add(problems, metric->key_place,
                     "the metric '%s' has another 'unit' in some cells; end its name in a unit, as in p99_us, and "
                     "all are converted to that",
                     name);
}

void output_metrics_check(const struct matrix *matrix, const struct node *metrics, struct problems *problems)
{
    for (size_t i = 0; i < node_count(metrics); i++)
        check_metric(matrix, metrics->items[i], problems);
}

/* ---- Taking the number ---- */

struct search {
    struct arena arena;
    const struct node *metric;
    const char *unit;    /* of a number that is printed without one; or NULL */
    const char *why_not; /* if none is found */
    size_t found;
    double value;
};

static bool offer(struct search *search, double value, struct error *err)
{
    const char *take = node_text(search->metric, "take", NULL);
    if (search->found && !take && value != search->value)
        return error_set(err, "the output has both %s and %s; be more exact, or add `take: first` or `take: last`",
                         units_exact(search->value).text, units_exact(value).text);
    if (!search->found++ || text_equal(take, "last"))
        search->value = value;
    return true;
}

/* The powers of ten in a conversion are not exact, and 3 ms is to be 3000 us. */
static double converted(double value, double factor)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value * factor);
    return factor == 1 || !units_parse_number(text, &value) ? value * factor : value;
}

/* "1,234,567.8" loses its commas; any other text stays. */
static char *ungrouped(struct arena *arena, const char *text)
{
    static const char digits[] = "0123456789";
    char *plain = arena_text(arena, text), *at = plain + strspn(plain, digits);
    if (at == plain || at > plain + 3 || *plain == '0')
        return plain;
    for (; *at == ',' && strspn(at + 1, digits) == 3; at += 3)
        memmove(at, at + 1, strlen(at));
    return plain;
}

static bool offer_text(struct search *search, const char *printed, struct error *err)
{
    const char *name = search->metric->key,
               *text = ungrouped(&search->arena, text_trim(arena_text(&search->arena, printed)));
    double value, factor = search->unit ? metric_kind_conversion(search->unit, name) : 1;
    if (units_parse_number(text, &value))
        return offer(search, converted(value, factor), err);
    struct metric_kind kind = metric_kind_stated(name, search->unit, NULL);
    if (kind.sort == METRIC_TIME && kind.unit_s > 0 && units_parse_duration(text, &value))
        return offer(search, converted(value, 1 / kind.unit_s), err);
    return error_set(err, "'%.60s' is not a finite number", printed);
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* As `Rate.*([0-9]+)` takes only the last digit, and `([0-9]+)` the 1 of 1,024. */
static bool cuts_a_number(const char *line, regmatch_t whole, regmatch_t group)
{
    const char *start = line + group.rm_so, *end = line + group.rm_eo;
    bool after_digit = start > line && is_digit(start[-1]) && (is_digit(*start) || *start == '.');
    bool after_point = start > line + 1 && start[-1] == '.' && is_digit(start[-2]);
    bool goes_on = is_digit(*end) || (*end == '.' && is_digit(end[1]));
    bool may_go_on = (*end == ',' && strspn(end + 1, "0123456789") == 3) ||
                     ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '+' || end[1] == '-')]));
    bool may_begin_before = start > line && ((start[-1] == ',' && start > line + 1 && is_digit(start[-2])) ||
                                             (start[-1] == '-' && (start == line + 1 || start[-2] == ' ')));
    return (may_begin_before && whole.rm_so == group.rm_so) || after_digit || after_point || goes_on ||
           (may_go_on && whole.rm_eo == group.rm_eo);
}

static bool search_lines(struct search *search, const char *pattern, const char *text, struct error *err)
{
    regex_t compiled;
    if (!compile(&search->arena, pattern, &compiled, err))
        return false;
    bool ok = true;
    regmatch_t at[2];
    for (char **line = text_split(&search->arena, text, "\r\n", NULL); ok && *line; line++) {
        if (regexec(&compiled, *line, COUNT_OF(at), at, 0) != 0 || at[1].rm_so < 0)
            continue;
        const char *number = arena_copy(&search->arena, *line + at[1].rm_so, (size_t)(at[1].rm_eo - at[1].rm_so));
        if (cuts_a_number(*line, at[0], at[1]))
            ok = error_set(err, "the pattern takes '%.60s', which is only a part of the number in '%.120s'", number,
                           *line);
        else
            ok = offer_text(search, number, err);
    }
    regfree(&compiled);
    search->why_not = arena_printf(&search->arena, "no line matches '%s'", pattern);
    return ok;
}

static bool offer_json(struct search *search, const json_t *value, struct error *err)
{
    if (json_is_number(value))
        return offer_text(search, units_exact(json_number_value(value)).text, err);
    if (json_is_string(value))
        return offer_text(search, json_string_value(value), err);
    return error_set(err, "its path leads to %s, not to a number",
                     json_is_object(value)  ? "a mapping"
                     : json_is_array(value) ? "a list"
                     : json_is_null(value)  ? "null"
                                            : "true or false");
}

/* A document starts a line, and other text may lie around it. */
static bool search_documents(struct search *search, const char *path, const char *text, struct error *err)
{
    const char **steps = json_path_steps(&search->arena, path), *end = text + strlen(text);
    bool ok = true;
    for (const char *at = text; ok && at < end; at = strchrnul(at, '\n') + 1) {
        json_error_t error;
        json_t *document =
            *at == '{' || *at == '['
                ? json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error)
                : NULL;
        if (!document && *at == '{' && !search->why_not)
            search->why_not = arena_printf(&search->arena, "the JSON is broken: %s", error.text);
        if (!document)
            continue;
        const json_t *value = json_path_follow(&search->arena, document, steps, &search->why_not);
        ok = !value || offer_json(search, value, err);
        json_decref(document);
        at += error.position;
    }
    return ok;
}

static bool search_text(struct search *search, const char *text, struct error *err)
{
    const char *path = node_text(search->metric, "json", NULL);
    return path ? search_documents(search, path, text, err)
                : search_lines(search, node_text(search->metric, "pattern", ""), text, err);
}

bool output_metric_take(const struct node *metric, const char *out, const char *errors, double *value,
                        struct error *err)
{
    struct search search = {.metric = metric, .unit = node_text(metric, "unit", NULL)};
    bool ok = search_text(&search, out, err) && (search.found || search_text(&search, errors, err));
    *value = search.found ? search.value : node_number(metric, "default", NAN);
    if (ok && isnan(*value))
        ok = error_set(err, "%s", search.why_not ? search.why_not : "no line starts a JSON document");
    arena_release(&search.arena);
    return ok || error_wrap(err, "its output gave no '%s' for load.metrics", metric->key);
}
