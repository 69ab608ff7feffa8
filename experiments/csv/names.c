/* The roles that columns have by name: from the header's own marks, from --metric and from --factors. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "experiments/csv/sheet.h"

/* What follows PREFIX, in any letter case, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool pattern_covers(const char *pattern, const char *name)
{
    struct buffer left = {0}, right = {0};
    bool covers = dataset_matches(field_fold(pattern, &left), field_fold(name, &right));
    buffer_release(&left);
    buffer_release(&right);
    return covers;
}

bool sheet_is_wanted_metric(const struct sheet *sheet, const char *heading)
{
    const char *list = sheet->request->metric;
    if (after(heading, "metric:") || field_same(heading, list ? list : ORIGIN_USUAL_METRIC))
        return true;
    for (size_t i = 0; i < sheet->origin->metric_count; i++)
        if (*heading && !strpbrk(heading, ",;\t") && pattern_covers(sheet->origin->metrics[i], heading))
            return true;
    return false;
}

static void read_heading(struct sheet *sheet, struct column *column)
{
    const char *heading = sheet->header.fields[column->index];
    const char *metric = after(heading, "metric:"), *factor = after(heading, "factor:");
    column->name = heading;
    column->marked = metric || factor;
    if (metric) {
        column->role = COLUMN_METRIC;
        column->name = text_trim(arena_text(sheet->arena, metric));
    } else if (factor) {
        size_t length = strcspn(factor, "=");
        column->role = COLUMN_FACTOR;
        column->name = arena_copy(sheet->arena, factor, length);
        column->baseline = factor[length] ? factor + length + 1 : NULL;
    } else if (field_same(heading, "round")) {
        column->role = COLUMN_ROUND;
        sheet->round = column;
    } else if (field_same(heading, "trial:cause")) {
        column->role = COLUMN_CAUSE;
        sheet->cause = column;
    } else if (field_same(heading, "trial:flags")) {
        column->role = COLUMN_FLAGS;
        sheet->flags = column;
        sheet->origin->has_flags = true;
    } else if (field_same(heading, "trial:boot")) {
        column->role = COLUMN_BOOT;
        sheet->boot = column;
    } else if (field_same(heading, "trial") || after(heading, "trial:")) {
        column->role = COLUMN_IGNORED;
    }
    column->heading = heading_kind_of(column->name);
    column->declared = column->role == COLUMN_UNDECIDED && column->heading == HEADING_PARAMETER;
    sheet->has_parameters |= column->declared;
}

/* In a table that `export` wrote, all that stands between the round and the first metric is a factor. */
static void declare_exported(struct sheet *sheet)
{
    struct column *end = sheet->columns + sheet->header.count;
    for (struct column *column = sheet->round; column < end && column->role != COLUMN_METRIC; column++)
        column->declared = column->role == COLUMN_UNDECIDED && *column->name;
}

/* A factor and a metric may share a name if both are marked, and marked names may differ in case alone. */
static bool check_distinct(struct sheet *sheet, struct error *err)
{
    struct word_set seen = {.arena = sheet->arena};
    struct buffer scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < sheet->header.count; i++) {
        const struct column *column = &sheet->columns[i];
        const char *key = column->marked ? arena_printf(sheet->arena, "%d:%s", (int)column->role, column->name)
                                         : field_fold(column->name, &scratch);
        const struct word *earlier = word_set_find(&seen, key);
        if (earlier && *column->name)
            ok = sheet_refuse(sheet, sheet->header.number, i, err, "column %zu has this name too; rename one of them",
                              earlier->first_place + 1);
        else if (column->marked && !*column->name)
            ok = sheet_refuse(sheet, sheet->header.number, i, err, "a name must follow the colon");
        else if (!earlier)
            word_set_add(&seen, key, key)->first_place = i;
    }
    buffer_release(&scratch);
    return ok;
}

/* The column called NAME that has ROLE or could take it. One spelt exactly so comes first. */
static struct column *find_column(const struct sheet *sheet, const char *name, enum column_role role)
{
    struct column *found = NULL;
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        bool available = column->role == role || column->role == COLUMN_UNDECIDED;
        if (available && *name && field_same(column->name, name) && (!found || text_equal(column->name, name)))
            found = column;
    }
    return found;
}

static bool refuse_name(const struct sheet *sheet, const char *name, const char *flag, struct error *err)
{
    struct spelling spelling = {.typed = name};
    struct buffer names = {0};
    for (size_t i = 0; i < sheet->header.count && names.length < 400; i++) {
        const char *heading = sheet->columns[i].name;
        if (!field_same(heading, name))
            spelling_offer(&spelling, heading);
        if (*heading)
            buffer_printf(&names, "%s%.60s", names.length ? ", " : "", heading);
    }
    return error_input(err, "%s: row %zu: the header has no column '%s' to use for %s; it names %s%s", sheet->file.name,
                       sheet->header.number, name, flag, buffer_finish(&names, sheet->arena),
                       spelling_hint(&spelling, sheet->arena));
}

/* The column takes the spelling that was asked for, so that results read the same whatever case the header has. */
static struct column *claim(struct sheet *sheet, const char *name, enum column_role role)
{
    struct column *column = find_column(sheet, name, role);
    if (column) {
        column->role = role;
        column->name = name;
    }
    return column;
}

static bool name_factors(struct sheet *sheet, struct error *err)
{
    size_t count, *listed = &sheet->origin->record.factor_count;
    char **names = text_split(sheet->arena, sheet->request->factors, ",", &count);
    for (size_t i = 0; i < count; i++) {
        struct column *column = claim(sheet, text_trim(names[i]), COLUMN_FACTOR);
        if (!column)
            return refuse_name(sheet, text_trim(names[i]), "--factors", err);
        for (size_t j = 0; j < *listed; j++)
            if (sheet->factors[j] == column)
                return error_input(err, "--factors names '%s' twice", column->name);
        *ARENA_PUSH(sheet->arena, sheet->factors, *listed) = column;
    }
    return true;
}

static const char *own_metric(const struct sheet *sheet)
{
    if (!find_column(sheet, ORIGIN_USUAL_METRIC, COLUMN_METRIC))
        for (size_t i = 0; i < sheet->header.count; i++)
            if (sheet->columns[i].role == COLUMN_METRIC)
                return sheet->columns[i].name;
    return ORIGIN_USUAL_METRIC;
}

static bool claim_pattern(struct sheet *sheet, const char *pattern)
{
    bool any = false, any_marked = false;
    for (size_t i = 0; i < sheet->header.count; i++)
        any_marked |= sheet->columns[i].marked && sheet->columns[i].role == COLUMN_METRIC;
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        bool available = column->role == COLUMN_METRIC || (column->role == COLUMN_UNDECIDED && !any_marked);
        if (available && *column->name && pattern_covers(pattern, column->name)) {
            column->role = COLUMN_METRIC;
            any = true;
        }
    }
    return any;
}

static bool name_metrics(struct sheet *sheet, struct error *err)
{
    struct origin *origin = sheet->origin;
    const char *list = sheet->request->metric;
    /* A heading may hold a comma itself: "latency, ms". */
    if (!list || find_column(sheet, list, COLUMN_METRIC))
        origin_set_metric(origin, list ? list : own_metric(sheet));
    for (size_t i = 0; i < origin->metric_count; i++) {
        const char *bare = after(origin->metrics[i], "metric:");
        const char *name = origin->metrics[i] = bare ? bare : origin->metrics[i];
        if (!claim(sheet, name, COLUMN_METRIC) && !(dataset_is_pattern(name) && claim_pattern(sheet, name)))
            return refuse_name(sheet, name, "--metric", err);
    }
    return true;
}

bool sheet_name_columns(struct sheet *sheet, struct error *err)
{
    for (size_t i = 0; i < sheet->header.count; i++)
        read_heading(sheet, &sheet->columns[i]);
    if (sheet->round && sheet->cause && sheet->flags)
        declare_exported(sheet);
    return check_distinct(sheet, err) && (!sheet->request->factors || name_factors(sheet, err)) &&
           name_metrics(sheet, err);
}
