/* The matrix's rows as a JSON Schema, draft 7, which is what editors read.
 *
 * An editor's YAML reader gives types to scalars that perfexp keeps as text, so a row takes each type that its text
 * could be given. The schema must never refuse a good matrix; `plan` finds what it lets through. */
#include <jansson.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/manual/manual.h"

#define NUMBER_PATTERN "[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?"

static const char *const patterns[] = {
    [SCHEMA_SWITCH] = "^([oO][nN]|[oO][fF][fF]|[yY][eE][sS]|[nN][oO]|[tT][rR][uU][eE]|[fF][aA][lL][sS][eE])$",
    [SCHEMA_INTEGER] = "^" NUMBER_PATTERN " ?[kKMG]?$",
    [SCHEMA_NUMBER] = "^" NUMBER_PATTERN "$",
    [SCHEMA_DURATION] = "^(0|" NUMBER_PATTERN " ?(ns|us|ms|s|m|min|h))$",
    [SCHEMA_PERCENT] = "^(0|" NUMBER_PATTERN " ?%)$",
    [SCHEMA_CPUS] = "^[0-9]+(-[0-9]+)?(, ?[0-9]+(-[0-9]+)?)*$",
};

static json_t *convert(const struct schema *row, bool in_patch);

static json_t *typed_or_text(const struct schema *row, const char *type)
{
    return json_pack("{s:[s,s], s:s}", "type", type, "string", "pattern", patterns[row->type]);
}

static json_t *convert_number(const struct schema *row)
{
    json_t *schema = typed_or_text(row, row->type == SCHEMA_NUMBER ? "number" : "integer");
    if (row->type == SCHEMA_DURATION || row->type == SCHEMA_PERCENT) { /* only 0 goes without a unit */
        json_object_update_new(schema, json_pack("{s:i, s:i}", "minimum", 0, "maximum", 0));
    } else if (row->min != 0 || row->max != 0) {
        json_object_set_new(schema, "minimum", json_real(row->min));
        if (row->max >= row->min)
            json_object_set_new(schema, "maximum", json_real(row->max));
    }
    return schema;
}

static json_t *convert_choice(const struct schema *row)
{
    json_t *values = json_array();
    for (const char *const *choice = row->choices; *choice; choice++) {
        bool on;
        int64_t number;
        json_array_append_new(values, json_string(*choice));
        if (units_parse_switch(*choice, &on))
            json_array_append_new(values, json_boolean(on));
        if (units_parse_integer(*choice, &number))
            json_array_append_new(values, json_integer(number));
    }
    return json_pack("{s:o}", "enum", values);
}

/* The value of a key. In a patch it may be !unset, which an editor reads as null or as empty text. */
static json_t *convert_value(const struct schema *row, bool in_patch)
{
    json_t *schema = convert(row, in_patch);
    if (in_patch)
        schema = json_pack("{s:[o,{s:[n,s]}]}", "anyOf", schema, "enum", "");
    if (row->help)
        json_object_set_new(schema, "description", json_string(row->help));
    if (row->fallback)
        json_object_set_new(schema, "default", json_string(row->fallback));
    return schema;
}

static json_t *convert_map(const struct schema *row, bool in_patch)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct schema *key = row->rows; key->type != SCHEMA_END; key++) {
        if (in_patch && key->base_only)
            continue;
        json_object_set_new(properties, key->name, convert_value(key, in_patch || text_equal(key->name, "factors")));
        if (key->required && !in_patch)
            json_array_append_new(required, json_string(key->name));
    }
    return json_pack("{s:[s,s], s:o, s:o, s:b}", "type", "object", "null", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *convert_either(const struct schema *row, bool in_patch)
{
    json_t *forms = json_array();
    for (const struct schema *form = row->rows; form->type != SCHEMA_END; form++)
        json_array_append_new(forms, convert(form, in_patch));
    if (text_equal(row->name, "testbed")) /* or a file's path */
        json_array_append_new(forms, json_pack("{s:s}", "type", "string"));
    return json_pack("{s:o}", "anyOf", forms);
}

static json_t *convert(const struct schema *row, bool in_patch)
{
    switch (row->type) {
    case SCHEMA_TEXT:
    case SCHEMA_PATH:
        return json_pack("{s:[s,s,s,s]}", "type", "string", "number", "boolean", "null");
    case SCHEMA_CHOICE:
        return convert_choice(row);
    case SCHEMA_SWITCH:
        return typed_or_text(row, "boolean");
    case SCHEMA_CPUS:
        return typed_or_text(row, "integer");
    case SCHEMA_INTEGER:
    case SCHEMA_NUMBER:
    case SCHEMA_DURATION:
    case SCHEMA_PERCENT:
        return convert_number(row);
    case SCHEMA_LIST:
        return json_pack("{s:[s,s], s:o}", "type", "array", "null", "items", convert(row->each, false));
    case SCHEMA_MAP:
        return convert_map(row, in_patch);
    case SCHEMA_NAMED:
        return json_pack("{s:[s,s], s:o}", "type", "object", "null", "additionalProperties",
                         convert_value(row->each, in_patch));
    case SCHEMA_EITHER:
        return convert_either(row, in_patch);
    default:
        return json_object();
    }
}

void manual_write_schema(FILE *out, const struct manual *manual)
{
    json_t *schema = json_pack("{s:s, s:s, s:{s:{s:s}}}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                               "perfexp matrix", "patternProperties", "^\\.", "description", "Only holds anchors.");
    json_object_update_new(schema, convert(manual->matrix, false));
    json_object_set_new(schema, "type", json_string("object"));
    json_dumpf(schema, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(schema);
}
